"""An attached file is read by a lead, and only while the offer's answers may be entered."""

from django.db.models import QuerySet

from core.errors import DomainError
from core.models import User
from procurement import access
from procurement.models import Offer, Role
from procurement.models.proposals import ProposalFile


def attached(offer: Offer) -> QuerySet[ProposalFile]:
    """Of an offer that came from `access.offer` for a lead."""
    _require_unsealed(offer)
    return offer.proposal_files.select_related("file")


def proposal(user: User, pk: int) -> ProposalFile:
    found = access.owned(user, ProposalFile.objects.all(), pk, path="offer__purchase")
    access.require(user, found.offer.purchase, Role.LEAD)
    _require_unsealed(found.offer)
    return found


def _require_unsealed(offer: Offer) -> None:
    if offer.state == Offer.State.SEALED:
        raise DomainError(f"The offer from {offer} is sealed.")
