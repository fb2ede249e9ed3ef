"""Totals, knock-outs and ranks. An offer's total rests on its own marks alone."""

from bisect import bisect_right
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from scorecards.rules.rubric import TOP, Rubric

K = TypeVar("K")
#: By the key of the criterion.
Marks = Mapping[str, int]
Weights = Mapping[str, Decimal]


def contributions(weights: Weights, marks: Marks) -> dict[str, Decimal]:
    """A blank adds nothing and keeps its weight, so that leaving it out never helps."""
    return {key: weight * marks.get(key, 0) / TOP for key, weight in weights.items()}


def total(weights: Weights, marks: Marks) -> Decimal:
    return sum(contributions(weights, marks).values(), Decimal(0))


def knock_outs(rubric: Rubric, marks: Marks) -> list[str]:
    """The causes, in words."""
    return [
        f"{item.name} is marked {marks[item.key]}, under the knock-out of {item.knock_out}"
        for item in rubric.scored
        if item.key in marks and item.knocks_out(marks[item.key])
    ]


def ranks(totals: Mapping[K, Decimal]) -> dict[K, int]:
    """Equal totals share a rank, and the next is skipped: 1, 1, 3."""
    rising = sorted(totals.values())
    return {key: 1 + len(rising) - bisect_right(rising, own) for key, own in totals.items()}


def rounded(value: Fraction, places: int = 4) -> Decimal:
    """For a figure that is only reported. Nothing is judged on it."""
    return Decimal(round(value * 10**places)).scaleb(-places)
