from django.urls import reverse

from core.templatetags.display import when
from procurement.models import Approach, Offer, Purchase, Role, Stage
from procurement.models.rfp import Rfp, VendorLink
from procurement.progress import prerequisites
from procurement.progress.steps import Priority, Progress, State, Step
from procurement.rules import gates
from procurement.selectors import gate_holders, offer_eligibility, rfp_status

PREFETCH = (
    "rfp",
    "offers__link",
    "offers__submissions",
    "offers__clarifications",
    "offers__evidence_requests",
)
AWAITED = Priority.AWAITED


def stage(purchase: Purchase) -> Progress:
    url, rfp = reverse("offers", args=[purchase.pk]), Rfp.for_purchase(purchase)
    needs_lock = purchase.has_stage(Stage.CRITERIA) and not purchase.criteria
    if not purchase.spec:
        return Progress(Stage.OFFERS, State.LATER, "Starts when the spec is published", url)
    if needs_lock and not rfp:
        return Progress(Stage.OFFERS, State.LATER, "Starts when the criteria are locked", url)
    offers, received = purchase.offers.all(), offer_eligibility.received(purchase)
    summary = f"{len(received)} of {len(offers)} received" if offers else "No vendors yet"
    todo = [] if offers else [_for_leads(purchase, "Add the vendors", "vendors_add")]
    todo += _run_rfp(purchase, rfp, needs_lock) if rfp else _collect(purchase)
    todo += [
        _for_leads(offer, f"Ask {offer} to reconfirm their answers", "offer_reconfirm")
        for offer in received
        if offer_eligibility.stale_questions(offer)
    ]
    sealed = rfp is not None and not rfp.opened_at
    if rfp and sealed:
        count = sum(offer.state == Offer.State.SEALED for offer in offers) + len(received)
        closes = "closes" if rfp.takes_offers else "closed"
        summary = f"{count} of {len(offers)} received · {closes} {when(rfp.deadline)}"
    done = received and not (purchase.is_open and (todo or sealed))
    todo += [
        _for_leads(offer, f"Pass the request for evidence on to {offer}", "offer_link", AWAITED)
        for offer in received
        if _has_unsent_request(offer)
    ]
    steps = todo + _judge_replies(received) if purchase.is_open else []
    return Progress(Stage.OFFERS, State.DONE if done else State.ACTIVE, summary, url, steps)


def _for_leads(
    subject: Purchase | Offer, text: str, route: str, priority: Priority = Priority.NORMAL
) -> Step:
    purchase = subject.purchase if isinstance(subject, Offer) else subject
    url = reverse(route, args=[subject.pk])
    return Step(text, url, purchase.holders(Role.LEAD), priority=priority)


def _awaited(purchase: Purchase) -> list[Offer]:
    return [offer for offer in purchase.offers.all() if offer.state == Offer.State.AWAITED]


def _collect(purchase: Purchase) -> list[Step]:
    awaited = _awaited(purchase)
    by_rfp = purchase.approach in (Approach.HYBRID, Approach.RFP)
    if awaited and by_rfp and not offer_eligibility.received(purchase):
        return [_for_leads(purchase, "Issue the RFP, or enter the offers", "offers")]
    return [_for_leads(o, f"Enter the offer from {o}", "offer_enter") for o in awaited]


def _run_rfp(purchase: Purchase, rfp: Rfp, needs_lock: bool) -> list[Step]:
    todo = []
    if rfp_status.may_be_opened(purchase) and not needs_lock:
        todo.append(_for_leads(purchase, "Open the sealed offers", "rfp_open"))
    if rfp.takes_offers:
        if rfp_status.unanswered_questions(purchase):
            text = "Answer the vendors' questions"
            todo.append(_for_leads(purchase, text, "clarifications", AWAITED))
        for offer in _awaited(purchase):
            link = VendorLink.for_offer(offer)
            reached = link and (link.passphrase_hash or link.mailed == VendorLink.Mailed.SENT)
            if not reached:
                todo.append(_for_leads(offer, f"Give {offer} their link", "offer_link", AWAITED))
    return todo


def _has_unsent_request(offer: Offer) -> bool:
    """A lead who asks is shown the link at once. Nobody else may read it."""
    link, leads = VendorLink.for_offer(offer), offer.purchase.holders(Role.LEAD)
    waiting = [item for item in offer.evidence_requests.all() if not item.answered_at]
    askers = {item.requested_by_id for item in waiting} - {lead.pk for lead in leads}
    return bool(askers and link and link.mailed != VendorLink.Mailed.SENT)


def _judge_replies(received: list[Offer]) -> list[Step]:
    return [
        Step(
            f"Judge the new evidence from {offer} on {gates.in_words(numbers)}",
            reverse("gate", args=[offer.pk, numbers[0]]),
            able,
            priority=AWAITED,
        )
        for offer in received
        for people, numbers in gate_holders.grouped(
            offer.purchase, (item.gate for item in rfp_status.unjudged_replies(offer))
        ).items()
        if (able := prerequisites.readers(people, offer))
    ]
