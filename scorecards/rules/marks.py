"""Marks: what a scorecard needs to be submitted, and what a difference needs to be settled."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import combinations

from core.documents import Document, Number
from scorecards.rules.rubric import Criterion, Level, Rubric
from scorecards.rules.totals import rounded

WIDE_GAP = 2


class Mark(Document):
    #: None is a blank, which is not a zero.
    mark: Level | None = None
    note: str = ""


class Settlement(Document):
    """What the scorers agree on one criterion. What is left out stays as it is."""

    mark: Level | None = None
    #: For the team.
    reason: str | None = None
    #: Meant for the vendor.
    comment: str | None = None


class ScorerAgreement(Document):
    """How closely the blind marks agreed, over each pair of marks on the same thing."""

    pairs: int
    equal: int
    within_one: int
    mean_gap: Number


def lack(rubric: Rubric, criterion: Criterion, given: Mark) -> str:
    """What stops this mark from being submitted, or "" if nothing does."""
    if given.mark is None:
        return "Needs a mark"
    if any(character.isalpha() for character in given.note):
        return ""
    needs = "Needs a note in words" if given.note else "Needs a note"
    if criterion.knocks_out(given.mark):
        return f"{needs}, because it is under the knock-out"
    if rubric.notes_required:
        return needs
    return ""


def gap(marks: Collection[int]) -> int:
    return max(marks) - min(marks) if marks else 0


def flags(criterion: Criterion, marks: Collection[int]) -> list[str]:
    found = [f"A gap of {gap(marks)}"] if gap(marks) >= WIDE_GAP else []
    if len({criterion.knocks_out(mark) for mark in marks}) > 1:
        found.append("Both sides of the knock-out")
    return found


def needs_reason(criterion: Criterion, marks: Collection[int], agreed: int) -> bool:
    return bool(flags(criterion, marks)) or not min(marks) <= agreed <= max(marks)


def agreement(lines: Iterable[Sequence[int]]) -> ScorerAgreement | None:
    gaps = [gap(pair) for marks in lines for pair in combinations(marks, 2)]
    if not gaps:
        return None
    return ScorerAgreement(
        pairs=len(gaps),
        equal=gaps.count(0),
        within_one=sum(size <= 1 for size in gaps),
        mean_gap=rounded(Fraction(sum(gaps), len(gaps))),
    )
