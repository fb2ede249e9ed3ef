"""Some of a purchase's gates and their evidence, with no price, mark or other gate.

Counsel's page, its endpoint and the packet for an outside firm all show this and nothing more.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from core.db.prefetching import prefetch
from procurement.models import Offer, Purchase
from procurement.models.rfp import EvidenceRequest
from procurement.rules.questions import Kind, Question
from procurement.selectors import answers, gate_reviews, offer_eligibility

#: Provenance and permissions.
LEGAL_GATES = (7, 8)
PRICE_CRITERION = "price"


@dataclass(frozen=True)
class GateMaterial:
    line: gate_reviews.GateLine
    answers: list[answers.Answer]
    requests: list[EvidenceRequest]


@dataclass(frozen=True)
class OfferMaterial:
    offer: Offer
    #: Whether, and never why: the cause may be another gate or a red flag.
    ruled_out: bool
    gates: list[GateMaterial]

    @property
    def is_stale(self) -> bool:
        return any(each.line.stale for each in self.gates)


def material(
    purchase: Purchase, offers: Iterable[Offer], gates: Collection[int]
) -> list[OfferMaterial]:
    """`offers` come from `access.loaded_offers`. Without a gate there is nothing to show."""
    if not gates:
        return []
    prefetch([purchase], *offer_eligibility.PURCHASE_PREFETCH)
    lookups = (*gate_reviews.PREFETCH, *offer_eligibility.OFFER_PREFETCH, "evidence_requests")
    return [
        OfferMaterial(
            offer,
            bool(offer_eligibility.eligibility(offer).excluded),
            [
                _of_gate(line)
                for line in gate_reviews.gate_review(offer).lines
                if line.gate.number in gates
            ],
        )
        for offer in prefetch(offers, *lookups)
    ]


def unpriced_answers(offer: Offer, gate: int) -> list[answers.Answer]:
    """A team's own questions can put any answer beside a gate, its prices too."""
    found = []
    for answer in answers.offer_answers(offer, gate=gate):
        prices = _price_labels(answer.question)
        if len(prices) < len({part.label for part in answer.question.parts}):
            lines = [line for line in answer.lines if line.label not in prices]
            found.append(replace(answer, lines=lines))
    return found


def _price_labels(question: Question) -> set[str]:
    """Beside a sum of money, a percentage is a discount or a surcharge."""
    if PRICE_CRITERION in question.criteria:
        return {part.label for part in question.parts}
    if all(part.kind != Kind.MONEY for part in question.parts):
        return set()
    return {part.label for part in question.parts if part.kind in (Kind.MONEY, Kind.PERCENTAGE)}


def _of_gate(line: gate_reviews.GateLine) -> GateMaterial:
    number = line.gate.number
    requests = [each for each in line.offer.evidence_requests.all() if each.gate == number]
    return GateMaterial(line, unpriced_answers(line.offer, number), requests)
