"""Telling an interest from a way of saying that there is none."""

import re

from sheets.columns import fold

_NOTHING = re.compile(
    "|(ihave)?(no|none|nil|nope|nothing|na|notapplicable|0)"
    "(known)?(conflicts?)?(of)?(interests?)?(atall|todeclare|thatiknowof)?"
)


def described(text: str) -> str:
    """The interest, or "" for words such as "None" and "n/a"."""
    return "" if _NOTHING.fullmatch(fold(text)) else text.strip()
