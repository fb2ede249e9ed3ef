"""Adding vendors to a purchase, and entering their answers."""

from django.db import transaction
from django.db.models import Max

from core import canonical
from core.errors import DomainError
from core.models import User
from procurement.models import Offer, OfferRevision, Purchase, Role, SpecVersion, Stage, Vendor
from procurement.rules.questions import Answers, Bank
from procurement.services.purchases import checked_currency
from procurement.services.transactions import begin, log, require_reason, require_revision


@transaction.atomic
def add_vendor(
    *, actor: User, purchase: Purchase, name: str, contact_name: str = "", contact_email: str = ""
) -> Offer:
    begin(actor, purchase, Role.LEAD)
    name = " ".join(name.split())
    vendor, _ = Vendor.objects.get_or_create(name__iexact=name, defaults={"name": name})
    if purchase.offers.filter(vendor=vendor).exists():
        raise DomainError.at("name", f"{vendor} is already in this purchase.")
    offer = Offer.objects.create(
        purchase=purchase, vendor=vendor, contact_name=contact_name, contact_email=contact_email
    )
    log(actor, purchase, "offer.added", f"added the vendor {vendor}", offer=offer.pk)
    return offer


@transaction.atomic
def enter_answers(
    *,
    actor: User,
    offer: Offer,
    answers: Answers,
    replaces: int = 0,
    reason: str = "",
    source: OfferRevision.Source = OfferRevision.Source.TYPED,
) -> OfferRevision:
    """Record answers on the vendor's behalf. `replaces` is the revision that they change."""
    purchase = offer.purchase
    begin(actor, purchase, Role.LEAD)
    offer.refresh_from_db()
    spec = require_criteria_first(purchase)
    if offer.state not in (Offer.State.AWAITED, Offer.State.RECEIVED):
        raise DomainError(f"The offer of {offer} is {offer.get_state_display().lower()}.")
    require_revision(replaces, offer.current.number if offer.current else 0, "The offer")
    checked_currency(answers.currency)
    answers = answers.checked(purchase.bank)
    if not answers.values and not answers.withheld:
        raise DomainError("No question is answered.")
    if offer.current:
        reason = require_reason(reason)
    revision = OfferRevision.objects.create(
        offer=offer,
        number=(offer.revisions.aggregate(last=Max("number"))["last"] or 0) + 1,
        content=answers.to_json(),
        spec=spec,
        source=source,
        reason=reason,
        changed=changed_questions(purchase.bank, offer.answers, answers),
        entered_by=actor,
    )
    verb = "revised" if offer.current else "entered"
    offer.current, offer.state = revision, Offer.State.RECEIVED
    offer.save()
    log(
        actor,
        purchase,
        f"offer.{verb}",
        f"{verb} the offer of {offer}",
        offer=offer.pk,
        revision=revision.number,
        hash=canonical.digest(answers),
        reason=reason,
    )
    return revision


def require_criteria_first(purchase: Purchase) -> SpecVersion:
    """Criteria come before evidence: nobody reads an offer while they can be fitted to it."""
    spec = purchase.spec
    if spec is None:
        raise DomainError("Publish the spec before any offer is entered.")
    if purchase.has_stage(Stage.CRITERIA) and not purchase.criteria:
        raise DomainError("Lock the criteria before any offer is entered.")
    return spec


def changed_questions(bank: Bank, old: Answers | None, new: Answers) -> list[str]:
    if old is None:
        return []
    return [
        question.key
        for question in bank.questions
        if (question.key in old.withheld) != (question.key in new.withheld)
        or any(old.shown(part) != new.shown(part) for part in question.parts)
    ]
