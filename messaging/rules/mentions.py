"""Finding whom a comment mentions."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from core.errors import DomainError


class Candidate(NamedTuple):
    pk: int
    name: str
    email: str


def find(text: str, people: Iterable[Candidate], team: Collection[int]) -> list[int]:
    """After an @ comes a name or an email address. For the team, a first name is enough."""
    spellings: dict[str, set[int]] = {}
    first_names: dict[str, set[int]] = {}
    for person in people:
        for spelling in (person.name, person.email):
            spellings.setdefault(_folded(spelling), set()).add(person.pk)
        if person.pk in team:
            first_names.setdefault(_folded(person.name).partition(" ")[0], set()).add(person.pk)
    spellings = first_names | spellings
    longest_first = sorted(filter(None, spellings), key=len, reverse=True)
    if not longest_first:
        return []
    pattern = rf"(?<![\w@])@({'|'.join(map(re.escape, longest_first))})(?![\w@]|-\w)"
    found: list[int] = []
    for spelling in re.findall(pattern, _folded(text)):
        meant = spellings[spelling].intersection(team) or spellings[spelling]
        if len(meant) > 1:
            raise DomainError.at(
                "text",
                f"“@{spelling}” fits several people. Write the full name or the email address.",
            )
        found += meant
    return list(dict.fromkeys(found))


def is_attempted(text: str) -> bool:
    """Whether an @ begins a name, whoever that may be. "@ 30 fps" and "@30" do not."""
    return bool(re.search(r"(?<![\w@])@[^\W\d]", text))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
