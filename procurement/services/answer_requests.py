"""Asking a vendor for the answers that their offer lacks, and taking their reply."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from procurement.models import Offer
from procurement.models.proposals import AnswerRequest
from procurement.rules import unanswered
from procurement.rules.questions import Answers
from procurement.selectors import offer_eligibility, proposals
from procurement.services import links, notices, offers
from procurement.services.transactions import log


def request(*, actor: User, offer: Offer) -> AnswerRequest:
    """Mails the vendor their link and the list. Asking again renews the open request."""
    with transaction.atomic():
        offers.begin_entry(actor, offer)
        if not offer.is_received:
            raise DomainError(
                f"Enter the offer from {offer} first, with the answers that you have."
            )
        if not (keys := unanswered.keys(proposals.gaps(offer))):
            raise DomainError(f"{offer} has answered everything.")
        values = {"keys": keys, "requested_by": actor, "requested_at": timezone.now()}
        asked, _ = offer.answer_requests.update_or_create(answered_at=None, defaults=values)
        link = links.make_live(actor, offer)
        summary = f"asked {offer} for the answers that their offer lacks"
        log(actor, offer.purchase, "offer.answers_requested", summary, offer=offer.pk, keys=keys)
    notices.send_invitation(link)
    return asked


@transaction.atomic
def reply(*, offer: Offer, answers: Answers) -> None:
    """Only blanks that were asked for are filled. Those left blank can be filled later."""
    links.begin_as_vendor(offer)
    gaps, current, spec = proposals.requested(offer), offer.current, offer.purchase.spec
    if not (gaps and current and spec):
        raise DomainError("No request for answers is waiting for you.")
    # A revision renews every answer, and would pass stale ones off as confirmed.
    if offer_eligibility.stale_questions(offer):
        raise DomainError("First confirm the answers that the amendment affects, on your overview.")
    before = current.answers
    withheld = [question.key for question, _ in gaps if question.key in answers.withheld]
    keys = unanswered.keys([gap for gap in gaps if gap[0].key not in withheld])
    added = {key: answers.values[key] for key in keys if answers.values.get(key)}
    if not (added or withheld):
        raise DomainError("Give at least one answer, or tick “Will not state”.")
    merged = Answers(
        currency=before.currency,
        values=before.values | added,
        withheld=[*before.withheld, *withheld],
    ).checked(offer.purchase.bank)
    reason = "The vendor added answers that the buyer had asked for"
    revision = offers.put_in_force(offer, merged, spec=spec, source=current.source, reason=reason)
    if not proposals.requested(offer):
        offer.answer_requests.filter(answered_at=None).update(answered_at=timezone.now())
    offers.log_revision(str(offer), revision, "offer.revised", "added answers, as it was asked to")
    notices.tell_leads(offer, "has added answers to its offer", path=offer.get_absolute_url())
