"""Answers that are still being typed. They stay out of the chain."""

from django.conf import settings
from django.db import transaction

from core.documents import check_tree
from core.errors import DomainError
from core.models import User
from procurement.models import Offer
from procurement.models.rfp import AnswerDraft, Rfp
from procurement.services.links import begin_as_vendor
from procurement.services.offers import begin_entry
from procurement.services.transactions import require_revision

#: A form's values, by field name.
Typed = dict[str, list[str]]


@transaction.atomic
def save_as_buyer(
    *, actor: User, offer: Offer, typed: Typed, revision: int, replaces: int
) -> AnswerDraft:
    begin_entry(actor, offer)
    require_revision(replaces, offer.current.number if offer.current else 0, "The offer")
    return _save(offer, typed, revision, by_vendor=False)


@transaction.atomic
def discard_as_buyer(*, actor: User, offer: Offer) -> None:
    begin_entry(actor, offer)
    offer.drafts.filter(by_vendor=False).delete()


@transaction.atomic
def save_as_vendor(*, offer: Offer, typed: Typed, revision: int) -> AnswerDraft:
    """This works after the deadline too, so that a late vendor loses nothing."""
    begin_as_vendor(offer)
    require_drafting(offer)
    return _save(offer, typed, revision, by_vendor=True)


def is_drafting(offer: Offer) -> bool:
    """Whether the vendor has an RFP to answer, and no answers in force."""
    return offer.purchase.is_open and bool(Rfp.for_purchase(offer.purchase)) and not offer.current


def require_drafting(offer: Offer) -> None:
    if offer.current:
        raise DomainError("The buyer now has your offer. To change it, contact them.")
    if not is_drafting(offer):
        raise DomainError("The buyer is not taking offers here.")


def _save(offer: Offer, typed: Typed, revision: int, *, by_vendor: bool) -> AnswerDraft:
    check_tree(typed, max_depth=2, max_text=settings.MAX_TEXT_CHARACTERS)
    draft, _ = offer.drafts.get_or_create(by_vendor=by_vendor)
    if typed != draft.typed:
        require_revision(revision, draft.revision, "The draft")
        draft.typed, draft.revision = typed, draft.revision + 1
        draft.save()
    return draft
