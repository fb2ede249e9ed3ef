"""Everything that a vendor submits at once: what a receipt lists, and a seal commits to."""

from typing import Literal, NamedTuple

from core.documents import Document
from procurement.rules.questions import Answers, Bank, Question


class Enclosure(Document):
    name: str
    size: int
    sha256: str
    #: The gate that it is evidence for, or else the key of the question that it answers.
    gate: int | None = None
    question: str = ""


class Bid(Document):
    format: Literal["tengate-bid/1"] = "tengate-bid/1"
    spec_version: int
    answers: Answers
    files: list[Enclosure] = []


class ListedAnswer(NamedTuple):
    question: Question
    #: Each stated part's label, and its value in words.
    lines: list[tuple[str, str]]
    withheld: bool


def listing(answers: Answers, bank: Bank) -> list[ListedAnswer]:
    """The answers as they were given, with no judgement of the team's beside them."""
    return [
        ListedAnswer(
            question,
            [(p.label, answers.shown(p)) for p in question.parts if p.key in answers.values],
            question.key in answers.withheld,
        )
        for question in bank.questions
    ]


def differences(old: Answers, new: Answers, bank: Bank) -> list[tuple[str, str, str]]:
    """The label of each part that changed, with what it was and what it is."""
    shown = [(part.label, old.shown(part), new.shown(part)) for part in bank.parts]
    return [(label, was, now) for label, was, now in shown if was != now]


Listed = ListedAnswer
