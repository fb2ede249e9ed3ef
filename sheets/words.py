"""Counts and lists in English sentences."""

from collections.abc import Sequence
from decimal import Decimal


def plural(number: float | Decimal, one: str, many: str | None = None) -> str:
    """The form that goes with `number`. `many` is by default `one` with an s."""
    return one if number == 1 else many or f"{one}s"


def count(number: int, noun: str, many: str | None = None) -> str:
    return f"{number:,} {plural(number, noun, many)}"


def some(names: Sequence[str], limit: int = 4) -> str:
    if len(names) > limit:
        return f"{', '.join(names[: limit - 1])} and {len(names) - limit + 1} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
