"""Sending a contract's annex to its vendor, and the vendor's acknowledgement of it."""

from django.db import transaction
from django.urls import reverse

from core import canonical
from core.errors import DomainError, StaleEdit
from core.models import User
from pilots.exports import annex_content
from pilots.models import AnnexAcknowledgement, AnnexSending
from pilots.selectors import annexes
from procurement.models import Offer, Role
from procurement.models.rfp import VendorLink
from procurement.services import links, notices, transactions


@transaction.atomic
def send(*, actor: User, offer: Offer) -> AnnexSending:
    """Let the vendor read the annex, and ask them to acknowledge it. Again, it is a reminder."""
    purchase = offer.purchase
    transactions.begin(actor, purchase, Role.LEAD, after_decision=True)
    offer.refresh_from_db()
    offer.purchase = purchase
    status = _running(offer)
    if status.acknowledgement:
        raise DomainError(f"{offer} has already acknowledged the annex as it stands.")
    link = VendorLink.for_offer(offer)
    if link is None:
        links.make_live(actor, offer)
    elif link.revoked_at:
        raise DomainError(f"The link of {offer} was revoked. Give them a new one first.")
    return _send(actor, status)


def send_if_new(actor: User, offer: Offer) -> None:
    """Under the purchase's lock, as a lot opens, so that none is judged by terms never shown."""
    status = _running(offer)
    link = VendorLink.objects.filter(offer=offer, revoked_at=None)
    if status.is_to_send and link.exists():
        _send(actor, status)


@transaction.atomic
def acknowledge(
    *, offer: Offer, terms_hash: str, name: str, position: str = ""
) -> AnnexAcknowledgement:
    """By the vendor, through their link. `terms_hash` is that of the annex that they read."""
    links.begin_as_vendor(offer, after_decision=True)
    status = _running(offer)
    if terms_hash != status.terms_hash:
        raise StaleEdit("The annex changed while you were reading it. Read it again.")
    if status.acknowledgement:
        return status.acknowledgement
    if not (name := name.strip()):
        raise DomainError.at("name", "Give your name.")
    annex = annex_content.compose(status)
    row = offer.annex_acknowledgements.create(
        number=len(status.acknowledgements) + 1,
        terms_hash=terms_hash,
        content=annex.to_json(),
        name=name,
        position=position.strip(),
    )
    event = "acknowledged the contract annex"
    data = {"offer": offer.pk, "terms_hash": terms_hash, "annex_hash": canonical.digest(annex)}
    transactions.log(str(offer), offer.purchase, "annex.acknowledged", event, by=str(row), **data)
    notices.tell_leads(offer, event, path=reverse("annex", args=[offer.pk]))
    return row


def _running(offer: Offer) -> annexes.AnnexStatus:
    status = annexes.status(offer)
    if not (status and status.is_running):
        raise DomainError(f"No contract with {offer} is in force.")
    return status


def _send(actor: User, status: annexes.AnnexStatus) -> AnnexSending:
    offer = status.offer
    subject = "The contract annex" + " has changed" * bool(status.acknowledgements)
    text = (
        "The annex sets out the rates, the schedule and the checks by which your lots are judged "
        "and paid. Please read and acknowledge it under Contract annex, through your link."
    )
    notices.tell(offer, subject=subject, text=text)
    summary = f"sent the contract annex to {offer}"
    data = {"offer": offer.pk, "terms_hash": status.terms_hash}
    transactions.log(actor, offer.purchase, "annex.sent", summary, **data)
    return offer.annex_sendings.create(terms_hash=status.terms_hash, sent_by=actor)
