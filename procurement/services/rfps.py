"""Issuing the RFP, moving its deadline, and opening the sealed offers."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from core import canonical
from core.errors import DomainError
from core.models import User
from core.templatetags.display import when
from procurement.models import Offer, Purchase, Role
from procurement.models.rfp import Rfp, VendorLink
from procurement.selectors import rfp_status
from procurement.services import links, notices, submissions
from procurement.services.offers import require_criteria_first
from procurement.services.transactions import begin, lock, log, require_reason
from sheets.words import count

REMIND_BEFORE = timedelta(days=2)
FURTHEST = timedelta(days=366)


def issue(
    *, actor: User, purchase: Purchase, deadline: datetime, note: str = ""
) -> list[VendorLink]:
    """Invite every vendor whose offer is awaited. Each link says whether its mail went out."""
    with transaction.atomic():
        begin(actor, purchase, Role.LEAD)
        if Rfp.for_purchase(purchase):
            raise DomainError("The RFP is already issued.")
        if not purchase.spec:
            raise DomainError("Publish the spec before you issue the RFP.")
        require_ahead(deadline, "deadline")
        Rfp.objects.create(
            purchase=purchase,
            note=note,
            deadline=deadline,
            first_deadline=deadline,
            issued_by=actor,
        )
        log(
            actor,
            purchase,
            "rfp.issued",
            f"issued the RFP, with a deadline of {when(deadline)}",
            deadline=deadline,
            spec=purchase.spec.number,
            questions_hash=canonical.digest(purchase.questions),
        )
        awaited = purchase.offers.filter(state=Offer.State.AWAITED)
        granted = [links.grant(actor=actor, offer=offer) for offer in awaited]
    for link in granted:
        notices.send_invitation(link)
    return granted


@transaction.atomic
def extend(*, actor: User, purchase: Purchase, deadline: datetime, reason: str) -> None:
    """For every vendor alike, and only while nobody has read a sealed offer."""
    rfp = _begin(actor, purchase)
    require_ahead(deadline, "deadline")
    if deadline <= rfp.deadline:
        raise DomainError.at("deadline", f"Choose a time after {when(rfp.deadline)}.")
    reason = require_reason(reason)
    summary = f"extended the deadline from {when(rfp.deadline)} to {when(deadline)}"
    rfp.deadline = deadline
    rfp.save()
    text = f"We have extended the deadline to {when(deadline)}."
    notices.tell_all(purchase, subject="A later deadline", text=text)
    log(actor, purchase, "rfp.extended", summary, deadline=deadline, reason=reason)


@transaction.atomic
def open_offers(*, actor: User, purchase: Purchase) -> list[Offer]:
    rfp = _begin(actor, purchase)
    require_openable(purchase)
    early = rfp.takes_offers
    rfp.opened_by, rfp.opened_at = actor, timezone.now()
    rfp.save()
    sealed = list(purchase.offers.filter(state=Offer.State.SEALED))
    summary = f"opened {count(len(sealed), 'sealed offer')}"
    if early:
        summary += " before the deadline, since every vendor had finished"
    log(actor, purchase, "rfp.opened", summary, offers=[offer.pk for offer in sealed])
    for offer in sealed:
        submissions.unseal(offer)
    return sealed


def require_openable(purchase: Purchase) -> None:
    if not rfp_status.may_be_opened(purchase):
        raise DomainError(
            f"The offers stay sealed until {when(purchase.rfp.deadline)}, "
            "unless every vendor declines or marks their offer as final before then."
        )
    require_criteria_first(purchase)


def remind_vendors() -> None:
    """Remind, once for each deadline, those invited well before it who have not replied."""
    now = timezone.now()
    nearly_due = Rfp.objects.filter(
        deadline__range=(now, now + REMIND_BEFORE),
        opened_at=None,
        purchase__state=Purchase.State.OPEN,
    )
    for rfp in nearly_due:
        with transaction.atomic():
            lock(rfp.purchase)
            for link in VendorLink.objects.filter(
                offer__purchase=rfp.purchase,
                offer__state=Offer.State.AWAITED,
                revoked_at=None,
                mailed=VendorLink.Mailed.SENT,
                mailed_at__lt=rfp.deadline - REMIND_BEFORE,
            ):
                subject, text = notices.invitation(link.offer, reminder=True)
                notices.tell(link.offer, subject=subject, text=text)
                link.mailed_at = now
                link.save(update_fields=["mailed_at"])


def require_ahead(moment: datetime, field: str) -> None:
    now = timezone.now()
    if moment <= now:
        raise DomainError.at(field, f"That has passed. It is now {when(now)}.")
    if moment > now + FURTHEST:
        raise DomainError.at(field, "Choose a time within a year.")


def _begin(actor: User, purchase: Purchase) -> Rfp:
    begin(actor, purchase, Role.LEAD)
    return require_sealed(purchase)


def require_sealed(purchase: Purchase) -> Rfp:
    rfp = Rfp.for_purchase(purchase)
    if not rfp:
        raise DomainError("No RFP has been issued.")
    if rfp.opened_at:
        raise DomainError(f"The offers were opened at {when(rfp.opened_at)}.")
    return rfp
