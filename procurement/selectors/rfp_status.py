"""Where the RFP stands. Everything reads through `.all()`, and tells nothing sealed."""

from procurement.models import Offer, Purchase, Stage
from procurement.models.rfp import Clarification, EvidenceRequest, Rfp
from procurement.rules.gates import Gate
from procurement.selectors import defaults


def gates(purchase: Purchase) -> list[tuple[Gate, str]]:
    """The gates that go out with the request, each with its level once that is locked."""
    levels = purchase.criteria.gate_levels if purchase.criteria else {}
    return [
        (gate, levels[gate.number].label if levels else "")
        for gate in defaults.gates()
        if purchase.has_stage(Stage.GATES)
    ]


def may_be_opened(purchase: Purchase) -> bool:
    """True after the deadline, or before it once no vendor can still submit or revise."""
    rfp, offers = Rfp.for_purchase(purchase), purchase.offers.all()
    if not rfp or rfp.opened_at:
        return False
    return not rfp.takes_offers or (bool(offers) and all(map(_has_finished, offers)))


def _has_finished(offer: Offer) -> bool:
    if offer.state == Offer.State.SEALED:
        return list(offer.submissions.all())[-1].is_final
    return offer.state != Offer.State.AWAITED


def unanswered_questions(purchase: Purchase) -> list[Clarification]:
    asked = [item for offer in purchase.offers.all() for item in offer.clarifications.all()]
    return [item for item in asked if not item.answer and not item.is_set_aside]


def unjudged_replies(offer: Offer) -> list[EvidenceRequest]:
    """Requests that the vendor has answered since their gate was last judged."""
    judged = {item.gate: item.judged_at for item in offer.judgements.all()}
    return [
        item
        for item in offer.evidence_requests.all()
        if item.answered_at and item.answered_at > judged.get(item.gate, item.requested_at)
    ]
