"""Deliveries under a contract."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from pilots.models import Delivery, Episode
from pilots.selectors import next_lot, orders
from pilots.services import annexes, chunks, copies, measurements, plans, results
from pilots.services.transactions import begin, log
from procurement.models import Contract, Offer, Role
from procurement.selectors import rivals
from procurement.services import notices, transactions


@transaction.atomic
def open_lot(*, actor: User, offer: Offer, is_replacement: bool = False) -> Delivery:
    """Its plan is the contract's terms, with the checks of the lot or the pilot before it."""
    purchase = offer.purchase
    transactions.begin(actor, purchase, Role.LEAD, after_decision=True)
    offer.refresh_from_db()
    offer.purchase = purchase
    contract, last = _in_force(offer), plans.latest(offer, Delivery.Kind.LOT)
    if last and last.state == Delivery.State.OPEN and not last.batches.exists():
        raise DomainError(f"{last.as_subject} is still waiting for its data.")
    annexes.send_if_new(actor, offer)
    lot = next_lot.draft(offer, contract)
    lot.locked_by = actor
    opened = plans.open_delivery(actor, lot, lot.plan)
    return mark_replacement(actor=actor, lot=opened) if is_replacement else opened


@transaction.atomic
def mark_replacement(*, actor: User, lot: Delivery, is_replacement: bool = True) -> Delivery:
    """A replacement clears hours owed, and is paid like any lot. An accepted lot can be marked."""
    transactions.begin(actor, lot.purchase, Role.LEAD, after_decision=True)
    lot.refresh_from_db()
    if not lot.is_lot or lot.state == Delivery.State.SENT_BACK:
        raise DomainError("Only an open or an accepted lot can replace hours that are owed.")
    if lot.is_replacement == is_replacement:
        return lot
    if is_replacement and not orders.offer_order(lot.offer).line(lot).owed_before:
        message = f"{lot.offer} owed no hours before this lot, so it has none to replace."
        raise DomainError.at("is_replacement", message)
    lot.is_replacement = is_replacement
    lot.save(update_fields=["is_replacement"])
    kind = "a replacement for hours owed" if is_replacement else "no replacement"
    summary = f"marked {lot.in_words} as {kind}"
    log(actor, lot, "lot.marked", summary, is_replacement=is_replacement)
    return lot


@transaction.atomic
def decide(*, actor: User, lot: Delivery, accept: bool, reason: str = "") -> Delivery:
    """Final, either way. The vendor is told, and can then read the report."""
    begin(actor, lot, Role.LEAD)
    if not lot.is_lot:
        raise DomainError("Only a lot is accepted or sent back.")
    account, reason = orders.account(lot), reason.strip()
    if accept and account is None:
        raise DomainError("The usable hours are not known yet, so the lot cannot be accepted.")
    if accept and (shut := [gate.name for gate in lot.pipeline_gates if not gate.passed]):
        raise DomainError(f"These processing checks must pass first: {', '.join(shut)}.")
    if not reason and not (accept and lot.verdict == Delivery.Verdict.PASS):
        act = "accepting a lot that did not pass" if accept else "sending the lot back"
        raise DomainError.at("reason", f"Give the reason for {act}.")
    if not accept:
        rivals.require_unnamed(lot.offer, reason)
    chunks.stop(lot)
    lot.state = Delivery.State.ACCEPTED if accept else Delivery.State.SENT_BACK
    lot.closed_by, lot.closed_at, lot.closing_reason = actor, timezone.now(), reason
    lot.shared = True
    lot.save()
    measurements.publish(lot)
    recount_others(lot)
    verb = "accepted" if accept else "sent back"
    text = f"{lot.title} was {verb}. Its report is under Deliveries, through your link."
    notices.tell(lot.offer, subject=f"{lot.title} was {verb}", text=text)
    paid = account if accept else None
    log(actor, lot, f"lot.{lot.state}", f"{verb} {lot.in_words}", reason=reason, account=paid)
    return lot


@transaction.atomic
def end_contract(*, actor: User, offer: Offer, reason: str) -> Contract:
    """No further lot can be opened. One that is open can still be accepted or sent back."""
    transactions.begin(actor, offer.purchase, Role.LEAD, after_decision=True)
    contract = _in_force(offer)
    contract.ended_at, contract.end_reason = timezone.now(), transactions.require_reason(reason)
    contract.save(update_fields=["ended_at", "end_reason"])
    summary = f"ended the contract with {offer}"
    data = {"offer": offer.pk, "reason": contract.end_reason}
    transactions.log(actor, offer.purchase, "contract.ended", summary, **data)
    return contract


def _in_force(offer: Offer) -> Contract:
    contract = offer.contracts.filter(ended_at=None).first()
    if contract is None:
        raise DomainError(f"No contract with {offer} is in force.")
    return contract


def recount_others(lot: Delivery) -> None:
    """In another open lot, its episodes now count if it was sent back, and never if accepted."""
    shared = lot.episodes.exclude(fingerprint="").values("fingerprint")
    others = lot.offer.deliveries.filter(kind=lot.kind, state=Delivery.State.OPEN)
    for each in others.exclude(pk=lot.pk):
        equal = each.episodes.filter(fingerprint__in=shared)
        if lot.state == Delivery.State.ACCEPTED:
            equal = equal.exclude(checked=Episode.Status.REPEAT)
        if each.is_inspecting or equal.exists() or copies.may_change(each, lot):
            chunks.judge_again(each)
        results.recompute(each)
