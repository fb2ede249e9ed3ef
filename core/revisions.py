"""Refusing a write that was made without seeing the latest one."""

from core import canonical
from core.errors import StaleEdit


def revision_of(*values: object) -> int:
    """For what keeps no count of its saves: a number that follows its content, 0 while empty."""
    return int(canonical.digest(values)[:7], 16) + 1 if any(values) else 0


def require_revision(seen: int | None, current: int, what: str) -> None:
    """None is for a caller that replaces nothing that it has read, such as the demo."""
    if seen is not None and seen != current:
        raise StaleEdit(
            f"{what} was changed elsewhere after you opened it, so this was not saved. "
            "Open it in a new tab to compare."
        )


def is_repeat(seen: int | None, current: int, what: str, *, unchanged: bool) -> bool:
    """As `require_revision`, but true for a stale write that asks for just what is stored.

    That is how a retry looks when the first reply was lost. It succeeds, and changes nothing.
    """
    if not unchanged:
        require_revision(seen, current, what)
    return seen not in (None, current)
