"""Dropping a purchase."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from core.services import jobs
from procurement.models import Contract, Purchase, Role
from procurement.models.rfp import VendorLink
from procurement.services import notices
from procurement.services.transactions import begin, log, require_reason


@transaction.atomic
def cancel(*, actor: User, purchase: Purchase, reason: str) -> None:
    """What was sealed stays sealed, since nothing can open it afterwards."""
    begin(actor, purchase, Role.LEAD)
    if Contract.objects.filter(offer__purchase=purchase, ended_at=None).exists():
        raise DomainError("A contract from this purchase is running. End the contract first.")
    purchase.cancellation_reason = require_reason(reason)
    purchase.state, purchase.closed_at = Purchase.State.CANCELLED, timezone.now()
    purchase.save()
    jobs.cancel(purchase.chain.jobs.all())
    told = notices.audience(purchase)
    live = VendorLink.objects.filter(offer__purchase=purchase, revoked_at=None)
    live.update(revoked_at=purchase.closed_at)
    # The reason stays with the team: it may name another vendor.
    for offer in told:
        notices.tell(offer, subject="Cancelled", text=notices.CANCELLED)
    log(actor, purchase, "purchase.cancelled", "cancelled the purchase", reason=reason)
