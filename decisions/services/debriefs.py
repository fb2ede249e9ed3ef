"""Telling each vendor how its own offer did."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from core import canonical
from core.errors import DomainError, StaleEdit
from core.models import User
from core.revisions import require_revision
from decisions import access
from decisions.models import Debrief, Record
from decisions.rules import debrief as rules
from decisions.rules.basis import RecordedOffer
from decisions.selectors import decision_content
from procurement.models import Offer, Role
from procurement.services import notices
from procurement.services.transactions import begin, log


class LatestDebrief(NamedTuple):
    letter: rules.DebriefLetter
    released_at: datetime | None


def source(offer: Offer) -> tuple[Record, RecordedOffer]:
    """A letter is drawn from the record in force, and from nothing else."""
    record = decision_content.record_in_force(offer.purchase)
    recorded = record.decision.content.basis.offer(offer.pk) if record else None
    if not (record and recorded):
        raise DomainError("A debrief is written once a sealed record holds the offer.")
    return record, recorded


def compose(
    offer: Offer,
    *,
    message: str = "",
    with_marks: bool = True,
    ordinary_words: Collection[str] = (),
) -> rules.DebriefLetter:
    record, recorded = source(offer)
    content = record.decision.content
    if refusal := rules.refusal(message, content.basis, recorded, ordinary_words):
        raise DomainError.at("message", refusal)
    return rules.letter(content, recorded, message=message, with_marks=with_marks)


def latest(offer: Offer) -> LatestDebrief:
    """The letter that was released, or else its draft."""
    if released := access.released_debrief(offer):
        return LatestDebrief(released.letter, released.released_at)
    return LatestDebrief(compose(offer), None)


def draft(offer: Offer) -> rules.DebriefLetter:
    """What a release would send now. A message that was written for another outcome is dropped."""
    if not (released := access.released_debrief(offer)):
        return compose(offer)
    record, recorded = source(offer)
    last, content = released.letter, record.decision.content
    fits = last.outcome == rules.outcome(content.order, offer.pk)
    words = rules.doubtful_words(last.message, content.basis, recorded)
    fits = fits and not rules.refusal(last.message, content.basis, recorded, words)
    kept_back = last.total is None and all(line.mark is None for line in last.lines)
    message = last.message if fits else ""
    return compose(offer, message=message, with_marks=not kept_back, ordinary_words=words)


def is_outdated(offer: Offer) -> bool:
    """Whether the released letter rests on a record that is now superseded."""
    released = access.released_debrief(offer)
    return bool(released and released.record.successor)


@transaction.atomic
def release(
    *,
    actor: User,
    offer: Offer,
    message: str = "",
    with_marks: bool = True,
    revision: int | None = None,
    record: int | None = None,
    ordinary_words: Collection[str] = (),
) -> Debrief:
    """`record` is the id of the one from which the letter that the lead read was drawn."""
    begin(actor, offer.purchase, Role.LEAD, after_decision=True)
    letter = compose(offer, message=message, with_marks=with_marks, ordinary_words=ordinary_words)
    in_force, _ = source(offer)
    if record not in (None, in_force.pk):
        raise StaleEdit("A new record was sealed since you read this letter. Read it again.")
    last = offer.debriefs.last()
    if last and (last.record_id, last.letter) == (in_force.pk, letter):
        return last  # The same letter, sent twice.
    require_revision(revision, offer.debriefs.count(), "The debrief")
    released = offer.debriefs.create(record=in_force, content=letter.to_json(), released_by=actor)
    notices.tell(
        offer, subject="Our decision", text="We have made our decision. Your debrief is ready."
    )
    summary = f"released the debrief for {offer}"
    log(actor, offer.purchase, "debrief.released", summary, letter_hash=canonical.digest(letter))
    return released


# Released names.
Latest = LatestDebrief
