"""The gates and offers that a person may read as counsel, or put in a packet."""

from collections.abc import Collection

from django.http import Http404

from core.errors import DomainError
from core.models import User
from procurement import access
from procurement.models import Purchase, Role, Stage
from procurement.selectors import counsel


def purchase(user: User, pk: int) -> Purchase:
    found = access.purchase(user, pk)
    if not found.has_stage(Stage.GATES):
        raise Http404
    return found


def usual_gates(user: User, purchase: Purchase) -> list[int]:
    """Counsel's own. For anybody else, those given to counsel, or else the legal ones."""
    if access.is_limited(user, purchase):
        return sorted(access.readable_gates(user, purchase))
    lawyers = {person.pk for person in purchase.holders(Role.COUNSEL)}
    given = [item.gate for item in purchase.gate_assignments.all() if item.person_id in lawyers]
    return given or list(counsel.LEGAL_GATES)


def material(
    user: User, purchase: Purchase, *, gates: Collection[int] = (), offers: Collection[int] = ()
) -> list[counsel.OfferMaterial]:
    """Of the gates, and of the offers by id. By default the usual gates of every offer."""
    gates = gates or usual_gates(user, purchase)
    access.require_readable_gates(user, purchase, gates)
    readable = access.loaded_offers(user, purchase)
    if unknown := set(offers) - {offer.pk for offer in readable}:
        raise DomainError.at(
            "offers", f"Offer {min(unknown)} is not among those that you can read."
        )
    chosen = [offer for offer in readable if not offers or offer.pk in offers]
    return counsel.material(purchase, chosen, gates)
