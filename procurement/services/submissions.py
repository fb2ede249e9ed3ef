"""A vendor's own offer: its files, its seal, and its reconfirming after an amendment."""

from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from core import canonical
from core.errors import DomainError, StaleEdit
from core.services import files
from core.templatetags.display import when
from procurement.access import portal
from procurement.models import Offer, OfferRevision
from procurement.models.rfp import Attachment, Submission
from procurement.rules import gates
from procurement.rules.bids import Bid, Enclosure
from procurement.rules.questions import Answers, Bank
from procurement.selectors import offer_eligibility
from procurement.services import notices, offers
from procurement.services.drafts import require_drafting
from procurement.services.links import begin_as_vendor
from procurement.services.purchases import checked_currency
from procurement.services.transactions import log

MAX_FILES = 100


def attach(*, offer: Offer, upload: File[Any], gate: int | None = None, question: str = "") -> None:
    """Add a file to the draft. A question takes one file, so a second replaces the first."""
    limit = settings.MAX_EVIDENCE_BYTES
    with files.stored(upload, max_bytes=limit, field="uploads") as file, transaction.atomic():
        begin_as_vendor(offer)
        require_drafting(offer)
        asked = [item.key for item in offer.purchase.bank.questions if item.file_part]
        if gate not in (None, *gates.NUMBERS) or question not in ("", *asked):
            raise DomainError.at("place", "Nothing here asks for that file.")
        beside = offer.attachments.filter(gate=gate, question=question)
        if same := beside.filter(file__sha256=file.sha256).first():
            raise DomainError.at("uploads", f"The same file is already attached there, as {same}.")
        for earlier in beside if question else ():
            earlier.discard()
        if offer.attachments.count() >= MAX_FILES:
            raise DomainError.at("uploads", f"An offer holds up to {MAX_FILES} files. Zip some.")
        file.save()
        offer.attachments.create(gate=gate, question=question, file=file)


@transaction.atomic
def detach(*, offer: Offer, attachment: Attachment) -> None:
    begin_as_vendor(offer)
    require_drafting(offer)
    attachment.discard()


def bid(offer: Offer, answers: Answers) -> Bid:
    """What the vendor would submit now: nothing of a question that they will not answer."""
    bank, spec = offer.purchase.bank, offer.purchase.spec
    assert spec is not None
    enclosed = [
        Enclosure(
            name=item.file.name,
            size=item.file.size,
            sha256=item.file.sha256,
            gate=item.gate,
            question=item.question,
        )
        for item in portal.attachments(offer)
        if item.question not in answers.withheld
    ]
    answers = offers.with_files(answers, bank, {file.question: file.name for file in enclosed})
    answers = _without(answers, bank, answers.withheld)
    return Bid(spec_version=spec.number, answers=answers.checked(bank), files=enclosed)


def too_late(offer: Offer) -> str:
    """Why nothing can be submitted any more, or "" while it can. The server's clock decides."""
    rfp, admitted = offer.purchase.rfp, offer.admitted_until
    if rfp.takes_offers or (admitted and timezone.now() <= admitted):
        return ""
    deadline = max(rfp.deadline, admitted or rfp.deadline)
    passed = timezone.now() > deadline
    cause = f"The deadline was {when(deadline)}." if passed else "The RFP has closed."
    if offer.state == Offer.State.SEALED:
        return f"{cause} The offer that you submitted in time stands, and your draft is kept."
    return f"{cause} Your draft is kept, and the buyer may admit a late offer if you ask."


@transaction.atomic
def submit(*, offer: Offer, answers: Answers, seen: str, is_final: bool = False) -> Submission:
    """`seen` is the digest of the bid that the vendor checked. Sending it twice seals it once."""
    link = begin_as_vendor(offer)
    purchase, earlier = offer.purchase, portal.submission(offer)
    stands = offer.state in (Offer.State.SEALED, Offer.State.RECEIVED)
    if earlier and stands and (canonical.digest(earlier.bid), earlier.is_final) == (seen, is_final):
        return earlier
    require_drafting(offer)
    if cause := too_late(offer):
        raise DomainError(f"This was not submitted. {cause}")
    checked_currency(answers.currency)
    sent = bid(offer, answers)
    if canonical.digest(sent) != seen:
        raise StaleEdit("Your draft or the spec has changed. Check this page again.")
    _require_answered(offer, sent.answers)
    spec = purchase.spec_versions.get(number=sent.spec_version)
    submission = offer.submissions.create(
        content=sent.to_json(), spec=spec, is_final=is_final, resets=link.resets
    )
    submission.files.set(item.file_id for item in offer.attachments.all())
    kind = "a revised" if offer.state == Offer.State.SEALED else "an"
    offer.state, offer.lateness = Offer.State.SEALED, offers.lateness(purchase.rfp)
    offer.save()
    summary = f"submitted {kind} offer{', late' if offer.lateness else ''}"
    commitment = submission.commitment
    log(str(offer), purchase, "offer.submitted", summary, offer=offer.pk, commitment=commitment)
    text = f"We received your offer at {when(submission.submitted_at)}. {submission}."
    notices.tell(offer, subject="Your receipt", text=text)
    if purchase.rfp.opened_at:
        unseal(offer)
    return submission


def unseal(offer: Offer) -> None:
    """Hand the latest submission to the team. Those that it replaced stay sealed."""
    submission = offer.submissions.latest("pk")
    revision = offers.put_in_force(
        offer,
        submission.bid.answers,
        spec=submission.spec,
        source=OfferRevision.Source.PORTAL,
        at=submission.submitted_at,
    )
    stored = {(file.sha256, file.name.strip()): file for file in submission.files.all()}
    for file in submission.bid.files:
        offer.evidence.create(
            gate=file.gate, question=file.question, file=stored[file.sha256, file.name]
        )
    log(
        None,
        offer.purchase,
        "offer.unsealed",
        f"unsealed the offer of {offer}",
        offer=offer.pk,
        revision=revision.number,
        commitment=submission.commitment,
        salt=submission.salt,
        hash=canonical.digest(revision.answers),
    )


@transaction.atomic
def reconfirm(*, offer: Offer, answers: Answers, spec_version: int) -> OfferRevision:
    """Once opened, only the answers that an amendment made stale may be changed by the vendor."""
    begin_as_vendor(offer)
    bank, spec, before = offer.purchase.bank, offer.purchase.spec, offer.answers
    stale = offer_eligibility.stale_questions(offer)
    if not (spec and before and offer.current and stale and offer.is_received):
        raise DomainError("None of your answers needs confirming.")
    if spec_version != spec.number:
        raise StaleEdit("The spec changed again after you opened this page. Reload it.")
    questions = [question for question in bank.questions if question.key in stale]
    retyped = {p.key for question in questions for p in question.parts if p != question.file_part}
    merged = Answers(
        currency=before.currency,
        values={**before.values, **{key: answers.values.get(key, "") for key in retyped}},
        withheld=[*(set(before.withheld) - stale), *(set(answers.withheld) & stale)],
    )
    merged = _without(merged, bank, stale.intersection(answers.withheld)).checked(bank)
    _require_answered(offer, merged, among=stale)
    revision = offers.put_in_force(
        offer,
        merged,
        spec=spec,
        source=offer.current.source,
        reason=f"Confirmed against version {spec.number} of the spec",
    )
    verb = "changed" if revision.changed else "reconfirmed"
    summary = f"{verb} the answers that an amendment had made stale"
    offers.log_revision(str(offer), revision, "offer.reconfirmed", summary)
    return revision


def _without(answers: Answers, bank: Bank, questions: Collection[str]) -> Answers:
    gone = {part.key for item in bank.questions if item.key in questions for part in item.parts}
    values = {key: value for key, value in answers.values.items() if key not in gone}
    return answers.model_copy(update={"values": values})


def _require_answered(offer: Offer, answers: Answers, among: set[str] | None = None) -> None:
    gaps = answers.unanswered(offer.purchase.bank)
    if titles := [item.title for item in gaps if among is None or item.key in among]:
        raise DomainError(f"Answer these, or tick “Will not state”: {', '.join(titles)}.")
