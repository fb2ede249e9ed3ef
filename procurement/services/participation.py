"""Vendors who come late, drop out, or come back."""

from datetime import datetime

from django.db import transaction

from core.errors import DomainError
from core.models import User
from core.templatetags.display import when
from procurement.models import Offer
from procurement.models.rfp import Rfp, VendorLink
from procurement.selectors import contracts
from procurement.services import links, notices
from procurement.services.offers import begin_on
from procurement.services.rfps import require_ahead
from procurement.services.transactions import log, require_reason


@transaction.atomic
def admit_late(*, actor: User, offer: Offer, until: datetime, reason: str) -> None:
    """Let one vendor submit after the RFP has closed. Their offer is marked as late."""
    begin_on(actor, offer)
    rfp = Rfp.for_purchase(offer.purchase)
    if not rfp or rfp.takes_offers:
        raise DomainError("No deadline has passed, so nobody is late.")
    if offer.current or offer.state == Offer.State.SEALED:
        raise DomainError(f"{offer} has already made an offer.")
    require_ahead(until, "until")
    reason = require_reason(reason)
    if (offer.admitted_until, offer.state) == (until, Offer.State.AWAITED):
        return  # The same admission, sent twice.
    offer.admitted_until, offer.state = until, Offer.State.AWAITED
    offer.save()
    after = ", after the opening" if rfp.opened_at else ""
    summary = f"admitted a late offer from {offer} until {when(until)}{after}"
    log(actor, offer.purchase, "offer.admitted_late", summary, offer=offer.pk, reason=reason)
    links.grant(actor=actor, offer=offer)
    text = f"You may still submit your offer, until {when(until)}. It will be marked as late."
    notices.tell(offer, subject="You may still submit", text=text)


@transaction.atomic
def withdraw(*, actor: User, offer: Offer, reason: str) -> None:
    """Record that the vendor declined, or took back their offer."""
    begin_on(actor, offer)
    verb = _drop_out(offer)
    summary, reason = f"recorded that {offer} {verb}", require_reason(reason)
    log(actor, offer.purchase, f"offer.{offer.state}", summary, offer=offer.pk, reason=reason)
    if VendorLink.for_offer(offer):
        text = "We have recorded that you are not taking part. If that is wrong, tell us at once."
        notices.tell(offer, subject="You are not taking part", text=text)


@transaction.atomic
def withdraw_as_vendor(*, offer: Offer, reason: str) -> None:
    links.begin_as_vendor(offer)
    summary, reason = _drop_out(offer), require_reason(reason)
    log(str(offer), offer.purchase, f"offer.{offer.state}", summary, offer=offer.pk, reason=reason)


@transaction.atomic
def reinstate(*, actor: User, offer: Offer, reason: str) -> None:
    """An offer that was withdrawn under seal stays sealed: the vendor submits it again."""
    begin_on(actor, offer)
    if not offer.has_left:
        raise DomainError(f"{offer} is still taking part.")
    reason = require_reason(reason)
    offer.state = Offer.State.RECEIVED if offer.current else Offer.State.AWAITED
    offer.save()
    summary = f"brought {offer} back in"
    log(actor, offer.purchase, "offer.reinstated", summary, offer=offer.pk, reason=reason)


def _drop_out(offer: Offer) -> str:
    if offer.has_left:
        raise DomainError(f"The offer is already {offer.get_state_display().lower()}.")
    if contracts.running(offer):
        raise DomainError(
            f"{offer} has a running contract, so the offer cannot be withdrawn. "
            "The buyer can end the contract."
        )
    declines = offer.state == Offer.State.AWAITED
    offer.state = Offer.State.DECLINED if declines else Offer.State.WITHDRAWN
    offer.save()
    return "declined to make an offer" if declines else "withdrew their offer"
