from django.http import Http404

from core.models import User
from procurement import access
from procurement.models import Purchase, Role, Stage
from procurement.models.planning import OpenDataset


def purchase(user: User, pk: int, *needed: Role) -> Purchase:
    """The purchase, if its approach tops up open data."""
    found = access.purchase(user, pk, *needed)
    if not found.has_stage(Stage.LICENCES):
        raise Http404
    return found


def dataset(user: User, pk: int) -> OpenDataset:
    """The dataset, if the person may review it."""
    found = access.owned(user, OpenDataset.objects.all(), pk, path="purchase")
    access.require(user, found.purchase, Role.LEAD)
    return found
