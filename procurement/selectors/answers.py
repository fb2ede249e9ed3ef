"""An offer's answers, laid out for reading: on its page, beside a gate, beside a criterion."""

from dataclasses import dataclass

from procurement.models import Offer
from procurement.rules import limits
from procurement.rules.questions import Question
from procurement.rules.spec import Requirement
from procurement.selectors import offer_eligibility


@dataclass(frozen=True)
class AnswerLine:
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
    lines: list[AnswerLine]
    withheld: bool
    stale: bool


def offer_answers(
    offer: Offer, *, gate: int | None = None, criterion: str | None = None
) -> list[Answer]:
    """For `<c-answers>`. The caller has the offer from `access`, with the right to read it."""
    given, spec = offer.answers, offer.purchase.spec
    if given is None or spec is None:
        return []
    stale = offer_eligibility.stale_questions(offer)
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
                lines.append(AnswerLine(part.label, given.shown(part), limit, meets))
        withheld = question.key in given.withheld
        answers.append(Answer(number, question, lines, withheld, question.key in stale))
    return answers
