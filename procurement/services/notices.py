"""What vendors are told. Each gets a message of their own, so none sees another's address."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core.models import User
from core.services import audit, mail, notices
from core.templatetags.display import when
from procurement.models import Offer, Purchase, Role, SpecVersion, Stage
from procurement.models.rfp import Rfp, VendorLink
from procurement.rules import spec_changes
from procurement.selectors import proposals

#: How long a link outlives the deadline, or the latest message that carried it.
LINK_LIFE = timedelta(days=90)
CANCELLED = (
    "We have cancelled this purchase, and will make no award. Offers that were still sealed "
    "stay sealed. Thank you for the time that you gave it."
)


def buyer() -> str:
    return settings.ORGANISATION or "The buyer"


def audience(purchase: Purchase) -> list[Offer]:
    """The vendors that have been asked for an offer or have made one, and are still in."""
    involved = Q(link__isnull=False, link__revoked_at=None) | ~Q(state=Offer.State.AWAITED)
    return [offer for offer in purchase.offers.filter(involved) if not offer.has_left]


def tell(offer: Offer, *, subject: str, text: str) -> None:
    """Queue a message in the caller's transaction, and keep the link in it alive."""
    link = VendorLink.objects.filter(offer=offer, revoked_at=None).first()
    if link:
        prolong(link)
    if offer.contact_email:
        mail.send_later(**_mail(offer, link, subject, text))


def tell_all(purchase: Purchase, *, subject: str, text: str) -> None:
    """Tell the vendors that hold a link."""
    for offer in audience(purchase):
        if VendorLink.for_offer(offer):
            tell(offer, subject=subject, text=text)


def tell_leads(offer: Offer, event: str, *, path: str) -> None:
    tell_members(offer.purchase.holders(Role.LEAD), offer, event, path=path)


def tell_members(people: Iterable[User], offer: Offer, event: str, *, path: str) -> None:
    """`event` follows the vendor's name, and holds nothing sealed."""
    for person in dict.fromkeys(people):
        context = {
            "subject": f"{offer} {event}: {offer.purchase}",
            "letter": f"Hello {person},\n\n{offer} {event}.\n\n{mail.absolute(path)}",
        }
        notices.tell(
            person, chain_id=offer.purchase.chain_id, about=path, template="letter", context=context
        )


def prolong(link: VendorLink) -> None:
    rfp, now = Rfp.for_purchase(link.offer.purchase), timezone.now()
    last = max(now, rfp.deadline if rfp else now, link.offer.admitted_until or now)
    link.expires_at = last + LINK_LIFE
    link.save()


def amended(version: SpecVersion) -> None:
    """Tell the vendors what changed. Why it changed stays with the team."""
    amendment, purchase = version.amendment, version.purchase
    if not amendment:
        return
    previous = purchase.spec_versions.get(number=version.number - 1)
    changes = spec_changes.between(previous.document, version.document)
    titles = [item.title for item in purchase.bank.questions if item.key in amendment.questions]
    request = (
        f"please give or confirm your answers on: {', '.join(titles)}."
        if titles
        else "tell us if this changes your offer."
    )
    parts = [
        f"We have amended the spec. {amendment.summary}.",
        *(change.in_plain_text for change in changes),
        f"If you have already answered, {request}",
    ]
    tell_all(purchase, subject="The spec is amended", text="\n\n".join(parts))


def invitation(offer: Offer, *, reminder: bool = False) -> tuple[str, str]:
    """The subject and text that go with a link."""
    rfp = Rfp.for_purchase(offer.purchase)
    blanks = [
        f"{question.title}: {'; '.join(part.label for part in parts)}"
        for question, parts in proposals.requested(offer)
    ]
    missing = (
        ["Your offer lacks these answers. Please add them.", "\n".join(blanks)] if blanks else []
    )
    if offer.is_received and (asked := offer.evidence_requests.filter(answered_at=None)):
        lines = [f"Gate {item.gate}: {item.message}" for item in asked] + missing
        return "Request for evidence", "\n\n".join(["We need more evidence from you.", *lines])
    if missing:
        return "Request for answers", "\n\n".join(missing)
    if not rfp or offer.state not in (Offer.State.AWAITED, Offer.State.SEALED):
        return "Your private page", "We have a private page for your part in this purchase."
    deadline = when(max(rfp.deadline, offer.admitted_until or rfp.deadline))
    if reminder:
        return "Reminder", f"We have no offer from you yet. The deadline is {deadline}."
    gates = ", the evidence that we need" if offer.purchase.has_stage(Stage.GATES) else ""
    return "Request for proposals", (
        f"We invite {offer} to make an offer by {deadline}. Your page has the spec{gates} and our "
        "questions. Nobody on our team can read your offer until the offers are opened."
    )


def send_invitation(link: VendorLink, *, reminder: bool = False) -> None:
    """Send at once, outside any transaction, and keep the outcome for the lead to see."""
    offer = link.offer
    link.mailed, link.mailed_at = VendorLink.Mailed.NO_ADDRESS, timezone.now()
    if offer.contact_email:
        link.mailed = mail.send_now(**_mail(offer, link, *invitation(offer, reminder=reminder)))
    with transaction.atomic():
        audit.lock(offer.purchase.chain_id)
        link.save(update_fields=["mailed", "mailed_at"])


def letter(offer: Offer, link: VendorLink | None, text: str) -> str:
    """A whole message, to mail or to copy."""
    parts = [f"Hello {offer.contact_name or offer},", f"About “{offer.purchase}”:", text]
    if link and link.is_readable:
        first_use = "" if link.passphrase_hash else " You choose a passphrase on first use."
        parts.append(f"This link is for you alone.{first_use}\n{link.url}")
    return "\n\n".join(filter(None, [*parts, settings.ORGANISATION]))


def _mail(offer: Offer, link: VendorLink | None, subject: str, text: str) -> dict[str, Any]:
    return {
        "to": offer.contact_email,
        "template": "letter",
        "context": {"subject": f"{subject}: {offer.purchase}", "letter": letter(offer, link, text)},
        # Nobody reads the address that Tengate sends from.
        "reply_to": [lead.email for lead in offer.purchase.holders(Role.LEAD)],
    }
