"""An offer's answers, laid out for reading: on its page, beside a gate, beside a criterion."""

from dataclasses import dataclass

from procurement import standing
from procurement.models import Offer
from procurement.rules import limits
from procurement.rules.questions import Question
from procurement.rules.spec import Requirement


@dataclass(frozen=True)
class Line:
    label: str
    #: With its unit; blank where nothing was stated.
    value: str
    requirement: Requirement | None
    meets: bool | None


@dataclass(frozen=True)
class Answer:
    number: int
    question: Question
    #: What was stated, and what the spec has a limit for even if it was not.
    lines: list[Line]
    withheld: bool
    stale: bool


def of(offer: Offer, *, gate: int | None = None, criterion: str | None = None) -> list[Answer]:
    """For `<c-answers>`. The caller has the offer from `access`, with the right to read it."""
    given, spec = offer.answers, offer.purchase.spec
    if given is None or spec is None:
        return []
    stale = standing.stale_questions(offer)
    answers = []
    for number, question in enumerate(offer.purchase.bank.questions, start=1):
        if (gate and gate not in question.gates) or (
            criterion and criterion not in question.criteria
        ):
            continue
        lines = []
        for part in question.parts:
            limit = spec.document.requirement(part.requirement)
            meets = limits.meets(limit, given.claim(part), part.claim_unit) if limit else None
            if limit or part.key in given.values:
                lines.append(Line(part.label, given.shown(part), limit, meets))
        withheld = question.key in given.withheld
        answers.append(Answer(number, question, lines, withheld, question.key in stale))
    return answers
