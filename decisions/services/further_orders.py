"""Ordering more on a running contract's terms. It is signed and sealed as any proposal is."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from core.rules import versions
from core.templatetags.display import day
from decisions.models import Decision
from decisions.rules import further_orders as rules
from decisions.rules.further_orders import FurtherOrder, FurtherOrderContent, NamedRecord
from decisions.rules.snapshot import Order
from decisions.selectors import contract_history, decision_content
from decisions.services import proposals
from procurement.models import Offer, Purchase, Role
from procurement.selectors import contracts
from procurement.services.transactions import begin, require_reason


def blocker(offer: Offer) -> str:
    """Why no more can be ordered from this vendor now, or "" if it can."""
    if not (contracts.running(offer) and contract_history.awards(offer)):
        return f"No contract with {offer} is in force."
    if offer.purchase.state != Purchase.State.DECIDED:
        return "The purchase is reopened. Change the hours in the superseding record."
    if not rules.accepted_hours(contract_history.decided_lots(offer)):
        return f"A further order rests on accepted lots, and {offer} has none yet."
    return ""


def compose(author: User, offer: Offer, request: FurtherOrder) -> FurtherOrderContent:
    """What would be signed. Nothing is stored."""
    if cause := blocker(offer):
        raise DomainError(cause)
    today = timezone.localdate()
    require_reason(request.reason)
    if not round(request.usable_hours, 2):
        raise DomainError.at("usable_hours", "Order at least 0.01 hours.")
    if request.end_date and request.end_date < today:
        raise DomainError.at("end_date", f"The end date, {day(request.end_date)}, has passed.")
    contract, record = contracts.running(offer), decision_content.record_in_force(offer.purchase)
    assert contract is not None
    assert record is not None
    recorded = record.decision.content.basis.offer(offer.pk)
    assert recorded is not None
    before, lots = contract.terms, contract_history.decided_lots(offer)
    after = rules.extended(before, request, rules.accepted_hours(lots), today)
    award, added = rules.costed(recorded, lots, before, after)
    return FurtherOrderContent(
        rules=versions.current(),
        purchase=str(offer.purchase.chain.uuid),
        title=offer.purchase.title,
        author=decision_content.signatory(author),
        proposed_on=today,
        rests_on=NamedRecord(reference=record.decision.reference, sha256=record.file.sha256),
        offer=recorded,
        contract=contract.pk,
        before=before,
        lots=lots,
        request=request,
        award=award,
        added_cost=added,
        risks=list(rules.list_risks(lots, before, after, today)),
    )


@transaction.atomic
def propose(*, actor: User, offer: Offer, request: FurtherOrder) -> Decision:
    """Freeze the order with the lots that it rests on, and ask every approver to sign."""
    purchase = offer.purchase
    begin(actor, purchase, Role.LEAD, after_decision=True)
    offer = purchase.offers.get(pk=offer.pk)
    content = compose(actor, offer, request)
    proposals.require_none_waiting(purchase)
    if gaps := proposals.signer_gaps(actor, purchase):
        raise DomainError(" ".join(gaps))
    so_far = contract_history.sealed(purchase)[-1].order
    running = {each.pk for each in purchase.offers.all() if contracts.running(each)}
    awards = [
        content.award
        if each.offer == offer.pk
        # A lead may have ended another contract of the split since the last record.
        else each.model_copy(update={"ended": each.offer not in running})
        for each in so_far.awards
    ]
    order = Order.from_awards(so_far.currency, awards)
    return proposals.freeze(
        actor, purchase, content, order, kind=Decision.Kind.FURTHER_ORDER, warnings=content.warnings
    )
