"""What a mark rests on: the vendor's answers, their files and, for price, the cost."""

from dataclasses import dataclass

from procurement.models import Evidence, Offer
from procurement.rules.cost import Cost
from procurement.selectors import answers, costs
from scorecards.rules.rubric import PRICE, Criterion, Rubric
from scorecards.rules.suggestions import SuggestedLevel
from scorecards.selectors.suggested_levels import suggested_level

PREFETCH = ("evidence__file", *costs.OFFER_PREFETCH)


@dataclass(frozen=True)
class MarkEvidence:
    answers: list[answers.Answer]
    files: list[Evidence]
    cost: Cost | None
    suggestion: int | None
    #: For a criterion other than price.
    level: SuggestedLevel | None = None


def evidence_for(offer: Offer, rubric: Rubric, criterion: Criterion) -> MarkEvidence:
    given = answers.offer_answers(offer, criterion=criterion.key)
    keys = {item.question.key for item in given}
    gates = {gate for item in given for gate in item.question.gates}
    files = [item for item in offer.evidence.all() if item.question in keys or item.gate in gates]
    cost = costs.offer_costing(offer).cost if criterion.key == PRICE else None
    price = price_mark(rubric, cost) if cost else None
    return MarkEvidence(given, files, cost, price, suggested_level(offer, criterion))


def price_mark(rubric: Rubric, cost: Cost) -> int | None:
    per_hour = cost.per_usable_hour
    return None if per_hour is None else rubric.suggested_price_mark(per_hour)
