"""Who may read what. An outsider gets 404, and a member without the right 403."""

from django.core.exceptions import PermissionDenied

from core.models import User
from pilots.access import HANDLERS
from pilots.models import Delivery
from procurement import access
from procurement.models import Role
from training.models import ConsentWithdrawal, Probe, TrainingRun, TrainingSet
from training.selectors import runs, sets


def training_set(user: User, pk: int, *needed: Role) -> TrainingSet:
    rows = TrainingSet.objects.select_related("offer__vendor", "job")
    found = access.owned(user, rows, pk, path="offer__purchase")
    access.require(user, found.purchase, *needed)
    access.require_declared(user, found.offer)
    return found


def set_content(user: User, pk: int, *needed: Role) -> TrainingSet:
    """For its files, which name the tasks that a reviewer may have to label blind."""
    found = training_set(user, pk, *needed)
    _require_tasks_known(user, sets.deliveries_of(found))
    return found


def _require_tasks_known(user: User, deliveries: list[Delivery]) -> None:
    if delivery := sets.blind_to(user, deliveries):
        raise PermissionDenied(
            f"This names the tasks of {delivery.in_words}, which are hidden from you until you "
            "have audited its labels."
        )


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


def training_run(user: User, pk: int, *needed: Role) -> TrainingRun:
    rows = runs.detailed().select_related("delivery__offer__vendor")
    found = access.owned(user, rows, pk, path="delivery__offer__purchase")
    access.require(user, found.delivery.purchase, *needed)
    access.require_declared(user, found.delivery.offer)
    return found


def run_file(user: User, pk: int, kind: str) -> TrainingRun:
    found = training_run(user, pk, *HANDLERS)
    if kind.endswith("manifest"):
        lots = Delivery.objects.filter(pk__in=[lot.pk for lot in found.earlier_lots.all()])
        _require_tasks_known(user, [found.delivery, *lots])
    return found


def require_runner_admin(user: User) -> None:
    if not user.is_admin:
        raise PermissionDenied("Only an administrator can see how runners are set up.")
