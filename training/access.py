"""Who may read what. An outsider gets 404, and a member without the right 403."""

from django.core.exceptions import PermissionDenied

from core.models import User
from procurement import access
from procurement.models import Role
from training.models import ConsentWithdrawal, Probe, TrainingSet
from training.selectors import sets


def training_set(user: User, pk: int, *needed: Role) -> TrainingSet:
    rows = TrainingSet.objects.select_related("offer__vendor", "job")
    found = access.owned(user, rows, pk, path="offer__purchase")
    access.require(user, found.purchase, *needed)
    access.require_declared(user, found.offer)
    return found


def set_content(user: User, pk: int, *needed: Role) -> TrainingSet:
    """For its files, which name the tasks that a reviewer may have to label blind."""
    found = training_set(user, pk, *needed)
    if delivery := sets.blind_to(user, sets.deliveries_of(found)):
        raise PermissionDenied(
            f"This names the tasks of {delivery.in_words}, which are hidden from you until you "
            "have audited its labels."
        )
    return found


def withdrawal(user: User, pk: int, *needed: Role) -> ConsentWithdrawal:
    rows = ConsentWithdrawal.objects.select_related("offer__vendor")
    found = access.owned(user, rows, pk, path="offer__purchase")
    access.require(user, found.offer.purchase, *needed)
    access.require_declared(user, found.offer)
    return found


def probe(user: User, pk: int) -> Probe:
    rows = Probe.objects.select_related("delivery__offer__vendor", "job")
    found = access.owned(user, rows, pk, path="delivery__offer__purchase")
    access.require_declared(user, found.delivery.offer)
    return found
