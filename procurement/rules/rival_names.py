"""Finds another vendor's name in text that one vendor is to read."""

import re
from collections.abc import Iterable

#: A shorter first word, such as "Data" or "Tote", is too likely to be an ordinary one.
SHORTEST_NAME = 5


def named_rival(text: str, own: str, rivals: Iterable[str]) -> str | None:
    """A rival that the text names in full, or by a distinctive first word, in any case."""
    for rival in rivals:
        rest = text
        if rival.casefold() in own.casefold():
            rest = re.sub(re.escape(own), "", text, flags=re.IGNORECASE)
        first = rival.split()[0]
        distinctive = len(first) >= SHORTEST_NAME and not _names(own, first)
        if _names(rest, rival) or (distinctive and _names(rest, first)):
            return rival
    return None


def _names(text: str, name: str) -> bool:
    words = r"[\s_-]*".join(map(re.escape, name.split()))
    # Not \b: Japanese puts no space around a name.
    return bool(re.search(rf"(?<![A-Za-z0-9]){words}(?![A-Za-z0-9])", text, re.IGNORECASE))
