"""Adding vendors to a purchase, and entering their answers."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import ProtectedError
from django.utils import timezone

from core import canonical
from core.errors import DomainError
from core.models import StoredFile, User
from core.services import files
from procurement.models import Offer, OfferRevision, Purchase, Role, SpecVersion, Stage, Vendor
from procurement.models.rfp import Rfp
from procurement.rules.questions import Answers, Bank
from procurement.rules.quote import Tier
from procurement.selectors import offer_eligibility
from procurement.selectors.costs import adjustment
from procurement.services import costs
from procurement.services.purchases import checked_currency
from procurement.services.transactions import begin, log, require_reason, require_revision

Source = OfferRevision.Source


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
def set_contact(
    *, actor: User, offer: Offer, contact_name: str, contact_email: str, revision: int | None = None
) -> None:
    begin_on(actor, offer, after_decision=True)
    if (contact_name, contact_email) != (offer.contact_name, offer.contact_email):
        require_revision(revision, offer.contact_revision, "The contact")
        offer.contact_name, offer.contact_email = contact_name, contact_email
        offer.save()
        summary = f"changed the contact at {offer}"
        log(actor, offer.purchase, "offer.contact_changed", summary, offer=offer.pk)


@transaction.atomic
def remove_vendor(*, actor: User, offer: Offer) -> None:
    """Undo a mistake. A vendor that was invited or has answered stays on the record."""
    begin_on(actor, offer)
    log(actor, offer.purchase, "offer.removed", f"removed the vendor {offer}", offer=offer.pk)
    if offer.state == Offer.State.AWAITED and offer.proposal_files.exists():
        raise DomainError(f"First remove the files that are attached to the offer from {offer}.")
    offer.drafts.all().delete()
    try:
        Offer.objects.filter(pk=offer.pk).delete()
    except ProtectedError as error:
        raise DomainError(f"{offer} has taken part, so it can only decline or withdraw.") from error


@transaction.atomic
def enter_answers(
    *,
    actor: User,
    offer: Offer,
    answers: Answers,
    replaces: int = 0,
    reason: str = "",
    late: bool = False,
    confirms_stale: bool = False,
    source: Source = Source.TYPED,
) -> OfferRevision:
    """Record answers on the vendor's behalf. `replaces` is the revision that they change.

    Once an RFP has closed, a first entry needs a reason, and `late` says whether it came too late.
    A revision renews every answer, so `confirms_stale` must vouch for stale ones that it repeats.
    """
    spec = begin_entry(actor, offer)
    purchase, before = offer.purchase, offer.current
    checked_currency(answers.currency)
    filed = {item.question: item.file.name for item in offer.evidence.select_related("file")}
    answers = with_files(answers, purchase.bank, filed).checked(purchase.bank)
    if before and (before.number, before.answers) == (replaces + 1, answers):
        return before  # The same form, sent twice.
    require_revision(replaces, before.number if before else 0, "The offer")
    if not answers.values and not answers.withheld:
        raise DomainError("No question is answered.")
    repeated = []
    if before:
        reason = require_reason(reason)
        changed = changed_questions(purchase.bank, before.answers, answers)
        stale = offer_eligibility.stale_questions(offer).difference(changed)
        repeated = [item.title for item in purchase.bank.questions if item.key in stale]
        # A workbook names the version of the spec that the vendor answered.
        if repeated and not confirms_stale and source != Source.WORKBOOK:
            raise DomainError.at(
                "confirms_stale",
                f"These answers need reconfirming: {', '.join(repeated)}. "
                "Change them, or tick that the vendor has reconfirmed them.",
            )
    elif (rfp := Rfp.for_purchase(purchase)) and not rfp.takes_offers:
        reason = require_reason(reason)
        _enter_after_deadline(actor, offer, rfp, reason, late or bool(offer.admitted_until))
    revision = put_in_force(offer, answers, spec=spec, source=source, reason=reason, by=actor)
    offer.drafts.filter(by_vendor=False).delete()
    verb = "revised" if before else "entered"
    also = ", and reconfirmed its stale answers" if repeated else ""
    log_revision(actor, revision, f"offer.{verb}", f"{verb} the offer of {offer}{also}")
    return revision


def _enter_after_deadline(actor: User, offer: Offer, rfp: Rfp, reason: str, late: bool) -> None:
    offer.lateness = lateness(rfp) if late else ""
    moment = "opening" if rfp.opened_at else "deadline"
    kind = "a late offer" if late else "one that had arrived in time"
    summary = f"took in the offer of {offer} after the {moment}, as {kind}"
    action = "offer.entered_after_deadline"
    log(actor, offer.purchase, action, summary, offer=offer.pk, reason=reason)


def import_workbook(*, actor: User, offer: Offer, file: File[Any], **entry: Any) -> OfferRevision:
    """`enter_answers`, keeping the vendor's own file as evidence of what they said."""
    with files.stored(file) as stored, transaction.atomic():
        revision = enter_answers(actor=actor, offer=offer, source=Source.WORKBOOK, **entry)
        _keep(actor, offer, stored)
        return revision


def enter_with_files(
    *,
    actor: User,
    offer: Offer,
    uploads: Mapping[str, File[Any]],
    tiers: Sequence[Tier] = (),
    **entry: Any,
) -> OfferRevision:
    """`enter_answers`, with the files that questions ask for, by the question's key.

    Any `tiers` replace the volume tiers of the offer's cost.
    """
    with ExitStack() as stack:
        limit = settings.MAX_EVIDENCE_BYTES
        stored = {
            key: stack.enter_context(files.stored(upload, max_bytes=limit))
            for key, upload in uploads.items()
        }
        stack.enter_context(transaction.atomic())
        begin_entry(actor, offer)
        asked = {question.key for question in offer.purchase.bank.questions if question.file_part}
        for key, file in stored.items():
            if key not in asked:
                raise DomainError.at("question", f"No question “{key}” asks for a file.")
            _keep(actor, offer, file, question=key)
        revision = enter_answers(actor=actor, offer=offer, **entry)
        if tiers:
            costs.adjust(
                actor=actor,
                offer=offer,
                adjustment=adjustment(offer).model_copy(update={"tiers": tuple(tiers)}),
                reason="Volume tiers from the vendor's price sheet",
                revision=offer.cost_adjustments.count(),
            )
        return revision


def _keep(actor: User, offer: Offer, file: StoredFile, question: str = "") -> None:
    latest = offer.evidence.filter(gate=None, question=question).last()
    if latest and latest.file.sha256 == file.sha256:
        file.content.delete(save=False)
        return
    file.save()
    offer.evidence.create(question=question, file=file, added_by=actor)
    summary = f"added {file} to the offer of {offer}"
    log(actor, offer.purchase, "evidence.added", summary, offer=offer.pk, sha256=file.sha256)


@transaction.atomic
def reconfirm(*, actor: User, offer: Offer, reason: str) -> OfferRevision:
    """Record that the vendor stands by the answers that an amendment made stale."""
    spec = begin_entry(actor, offer)
    if not offer.current or not offer_eligibility.stale_questions(offer):
        raise DomainError(f"No answer from {offer} needs reconfirming.")
    reason = require_reason(reason)
    same, source = offer.current.answers, offer.current.source
    revision = put_in_force(offer, same, spec=spec, source=source, reason=reason, by=actor)
    log_revision(actor, revision, "offer.reconfirmed", f"reconfirmed the answers of {offer}")
    return revision


def begin_on(actor: User, offer: Offer, *, after_decision: bool = False) -> None:
    """`begin` for a lead, with the offer read again under the lock."""
    purchase = offer.purchase
    begin(actor, purchase, Role.LEAD, after_decision=after_decision)
    offer.refresh_from_db()
    offer.purchase = purchase


def begin_entry(actor: User, offer: Offer) -> SpecVersion:
    begin_on(actor, offer)
    return require_enterable(offer)


def require_enterable(offer: Offer) -> SpecVersion:
    if offer.state not in (Offer.State.AWAITED, Offer.State.RECEIVED):
        raise DomainError(f"The offer from {offer} is {offer.get_state_display().lower()}.")
    return require_criteria_first(offer.purchase)


def require_criteria_first(purchase: Purchase) -> SpecVersion:
    """Offers stay unread until the criteria are locked, so that none can shape them."""
    spec = purchase.spec
    if spec is None:
        raise DomainError("Publish the spec before any offer is entered.")
    if purchase.has_stage(Stage.CRITERIA) and not purchase.criteria:
        raise DomainError("Lock the criteria before any offer is entered or opened.")
    return spec


def put_in_force(
    offer: Offer,
    answers: Answers,
    *,
    spec: SpecVersion,
    source: str,
    reason: str = "",
    by: User | None = None,
    at: datetime | None = None,
) -> OfferRevision:
    """Make these the answers that the team reads."""
    revision = offer.revisions.create(
        number=offer.revisions.count() + 1,
        content=answers.to_json(),
        spec=spec,
        source=source,
        reason=reason,
        changed=changed_questions(offer.purchase.bank, offer.answers, answers),
        entered_by=by,
        entered_at=at or timezone.now(),
    )
    offer.current, offer.state = revision, Offer.State.RECEIVED
    offer.save()
    file_proposals(offer)
    if revision.changed or revision.number == 1:
        # The buyer's draft holds the whole form, and would put the old answers back.
        offer.drafts.filter(by_vendor=False).delete()
    return revision


def file_proposals(offer: Offer) -> None:
    """Let the team read the files that leads have attached to an offer that is now received."""
    new = offer.proposal_files.exclude(file__in=offer.evidence.values("file"))
    for file_id, added_by_id in new.values_list("file", "added_by"):
        offer.evidence.create(file_id=file_id, added_by_id=added_by_id)


def log_revision(actor: User | str, revision: OfferRevision, action: str, summary: str) -> None:
    log(
        actor,
        revision.offer.purchase,
        action,
        summary,
        offer=revision.offer_id,
        revision=revision.number,
        hash=canonical.digest(revision.answers),
        reason=revision.reason,
    )


def lateness(rfp: Rfp) -> str:
    if rfp.takes_offers:
        return ""
    return Offer.Lateness.AFTER_OPENING if rfp.opened_at else Offer.Lateness.LATE


def with_files(answers: Answers, bank: Bank, names: Mapping[str, str]) -> Answers:
    """A question that asks for a file is answered by the file, never by a typed name."""
    filed = {q.file_part.key: names.get(q.key, "") for q in bank.questions if q.file_part}
    return answers.model_copy(update={"values": {**answers.values, **filed}})


def changed_questions(bank: Bank, old: Answers | None, new: Answers) -> list[str]:
    if old is None:
        return []
    return [
        question.key
        for question in bank.questions
        if (question.key in old.withheld) != (question.key in new.withheld)
        or any(old.shown(part) != new.shown(part) for part in question.parts)
    ]
