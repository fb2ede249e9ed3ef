"""Finds another vendor's name in text that one vendor is to read."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

#: A shorter first word, such as "Data" or "Tote", is too likely to be an ordinary one.
SHORTEST_NAME = 5


class Mention(NamedTuple):
    rival: str
    #: As the text spells it, where one word alone was found. It may be meant as an ordinary one.
    word: str = ""


def mentions(text: str, own: str, rivals: Iterable[str]) -> Iterator[Mention]:
    """Each rival that the text names in full, or by a distinctive first word, in any case."""
    for rival in rivals:
        rest = text
        if rival.casefold() in own.casefold():
            rest = re.sub(re.escape(own), "", text, flags=re.IGNORECASE)
        first, *more = rival.split()
        is_distinctive = len(first.rstrip(",.")) >= SHORTEST_NAME and not _found(own, first)
        if more and _found(rest, first, *more):
            yield Mention(rival)
        elif is_distinctive or not more:
            yield from (Mention(rival, word) for word in dict.fromkeys(_found(rest, first)))


def named_rival(text: str, own: str, rivals: Iterable[str]) -> str | None:
    return next((each.rival for each in mentions(text, own, rivals)), None)


def _found(text: str, *words: str) -> list[str]:
    # A text may leave out the comma and the point of "Kestrel, Inc.".
    bare = [word.rstrip(",.") or word for word in words]
    gaps = [r"[\s_-]*" if a == b else r"[\s_,.-]*" for a, b in zip(words, bare, strict=True)]
    name = "".join(re.escape(word) + gap for word, gap in zip(bare, [*gaps[:-1], ""], strict=True))
    # Not \b: Japanese puts no space around a name.
    return re.findall(rf"(?<![A-Za-z0-9]){name}(?![A-Za-z0-9])", text, re.IGNORECASE)
