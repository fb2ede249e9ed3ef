"""A vendor's private link, and the passphrase that keeps even the lead out of it."""

from django.contrib.auth.hashers import check_password, make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from procurement import access
from procurement.models import Offer
from procurement.models.rfp import VendorLink, new_token
from procurement.services import notices
from procurement.services.offers import begin_on
from procurement.services.transactions import lock, log, require_open, require_reason


def begin_as_vendor(offer: Offer, *, after_decision: bool = False) -> VendorLink:
    """`begin`, for a vendor: `offer.link` is what they came in with, and it must still hold."""
    used, purchase = offer.link, offer.purchase
    lock(purchase)
    offer.refresh_from_db()
    offer.purchase = purchase
    require_open(purchase, after_decision=after_decision)
    link = offer.link
    if not link.is_live or (link.token, link.resets) != (used.token, used.resets):
        raise PermissionDenied("This link is no longer valid.")
    return link


def invite(*, actor: User, offer: Offer, reminder: bool = False) -> VendorLink:
    """Make or prolong the link, and mail it. `link.mailed` says whether that worked."""
    link = grant(actor=actor, offer=offer)
    notices.send_invitation(link, reminder=reminder)
    return link


@transaction.atomic
def grant(*, actor: User, offer: Offer) -> VendorLink:
    """Create or extend the link. A revoked one is replaced, and the passphrase is kept."""
    _begin(actor, offer)
    return make_live(actor, offer)


def make_live(actor: User, offer: Offer) -> VendorLink:
    """Under the purchase's lock, for an actor whom the caller has authorised."""
    link = VendorLink.for_offer(offer) or VendorLink(offer=offer)
    is_dead = link.revoked_at or not link.is_readable
    is_new = not link.pk or is_dead
    if is_dead:
        if not access.is_lead(actor, offer.purchase):
            raise DomainError(f"The link for {offer} no longer works. Ask a lead for a new one.")
        link.token, link.revoked_at = new_token(), None
    notices.prolong(link)
    action, verb = ("link.made", "made a") if is_new else ("link.renewed", "renewed the")
    log(actor, offer.purchase, action, f"{verb} link for {offer}", offer=offer.pk)
    return link


@transaction.atomic
def revoke(*, actor: User, offer: Offer) -> None:
    link = _begin(actor, offer)
    if not link or link.revoked_at:
        raise DomainError(f"{offer} has no link to revoke.")
    link.revoked_at = timezone.now()
    link.save()
    log(actor, offer.purchase, "link.revoked", f"revoked the link of {offer}", offer=offer.pk)


@transaction.atomic
def reset_passphrase(*, actor: User, offer: Offer, reason: str) -> None:
    """Also hides what is sealed, since the lead could be the next to set a passphrase."""
    link = _begin(actor, offer)
    if not link or not link.passphrase_hash:
        raise DomainError(f"{offer} has not chosen a passphrase.")
    reason = require_reason(reason)
    link.passphrase_hash, link.resets = "", link.resets + 1
    link.save()
    offer.drafts.filter(by_vendor=True).delete()
    for attachment in offer.attachments.all():
        attachment.discard()
    text = (
        "We have reset your passphrase, which clears your draft. An offer that you submitted "
        "still stands. If you did not ask for this, tell us at once."
    )
    notices.tell(offer, subject="Your passphrase is reset", text=text)
    summary = f"reset the passphrase of {offer}"
    log(actor, offer.purchase, "link.passphrase_reset", summary, offer=offer.pk, reason=reason)


def choose_passphrase(*, offer: Offer, passphrase: str) -> None:
    try:
        validate_password(passphrase)
    except ValidationError as error:
        words = " ".join(error.messages).replace("password", "passphrase")
        raise DomainError.at("passphrase", words) from error
    hashed = make_password(passphrase)  # Slow by design, so not under the lock.
    with transaction.atomic():
        link = begin_as_vendor(offer, after_decision=True)
        if link.passphrase_hash:
            raise DomainError("A passphrase was chosen a moment ago. Reload the page to enter it.")
        link.passphrase_hash = hashed
        link.save()
        log(str(offer), offer.purchase, "link.first_used", "chose a passphrase", offer=offer.pk)


def check_passphrase(*, offer: Offer, passphrase: str) -> None:
    if not check_password(passphrase, offer.link.passphrase_hash):
        raise DomainError.at("passphrase", "That is not the passphrase.")


def _begin(actor: User, offer: Offer) -> VendorLink | None:
    begin_on(actor, offer, after_decision=True)
    return VendorLink.for_offer(offer)
