"""What the team may read of the RFP. Nothing here leads to a vendor's draft or a sealed offer."""

from django.db.models import QuerySet
from django.http import Http404

from core.models import User
from procurement import access
from procurement.models import Offer, Purchase, Role, Stage
from procurement.models.rfp import AnswerDraft, Clarification


def clarifications(user: User, purchase: Purchase) -> QuerySet[Clarification]:
    access.require(user, purchase)
    return Clarification.objects.filter(offer__purchase=purchase).select_related("offer__vendor")


def clarification_to_answer(user: User, pk: int) -> Clarification:
    found = access.owned(user, Clarification.objects.all(), pk, path="offer__purchase")
    access.require(user, found.offer.purchase, Role.LEAD)
    return found


def buyers_draft(offer: Offer) -> AnswerDraft | None:
    """Of an offer that came from `access.offer` for a lead."""
    return offer.drafts.filter(by_vendor=False).first()


def offer_to_ask(user: User, pk: int) -> Offer:
    """An offer on some of whose gates this person may request evidence."""
    found = access.offer(user, pk)
    access.require_any_gate(user, found.purchase)
    if not (found.current and found.purchase.has_stage(Stage.GATES)):
        raise Http404
    return found
