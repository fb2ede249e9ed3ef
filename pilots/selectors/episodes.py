"""Finding a delivery's episodes, without telling anybody a label that they are to audit blind."""

from collections.abc import Iterable, Mapping

from django.db.models import Q, QuerySet

from core.documents import UNSTORABLE
from core.models import User
from pilots.models import AppealRuling, Delivery, Episode
from pilots.models.episodes import PAUSED
from pilots.rules.tally import PAUSES, Tally
from pilots.selectors import review_queue

EXACT = ("cause", "task", "operator", "rig", "site")
FILTERS = ("outcome", *EXACT, "name")


def chosen(query: Mapping[str, object]) -> dict[str, str]:
    return {name: UNSTORABLE.sub("", str(query[name])) for name in FILTERS if query.get(name)}


def episodes(user: User, delivery: Delivery, filters: Mapping[str, str]) -> QuerySet[Episode]:
    exact = {key: Q(**{key: filters[key]}) for key in EXACT if key in filters}
    if filters.get("cause") == PAUSES:
        exact["cause"] |= PAUSED
    found = delivery.episodes.filter(*exact.values())
    if "task" in filters and review_queue.is_blind(user, delivery):
        return found.none()
    if name := filters.get("name"):
        found = found.filter(name__icontains=name)
    if outcome := filters.get("outcome"):
        rejected = Q(status=Episode.Status.REJECTED) | ~Q(cause="")
        found = found.filter(rejected if outcome == "rejected" else Q(status=outcome, cause=""))
    return found


def usable(delivery: Delivery) -> QuerySet[Episode]:
    """Those that count after the checks, copies, rulings, review and appeals, in recorded order."""
    return delivery.episodes.filter(is_usable())


def is_usable() -> Q:
    return Q(status=Episode.Status.USABLE, cause="") | is_restored()


def is_restored() -> Q:
    """Upheld on appeal after its lot was accepted. The episode's own row still says rejected."""
    return Q(pk__in=AppealRuling.objects.exclude(adjustment=None).values("appeal__episode"))


def hidden_tasks(user: User, delivery: Delivery, among: Iterable[Episode]) -> set[int]:
    """The keys of those episodes whose task this person may not see yet."""
    return {each.pk for each in among} if review_queue.is_blind(user, delivery) else set()


def tally(user: User, delivery: Delivery) -> Tally:
    """Without the totals by task, for somebody who may not see the tasks yet."""
    found = delivery.tally
    if "task" in found.slices and review_queue.is_blind(user, delivery):
        slices = {name: rows for name, rows in found.slices.items() if name != "task"}
        return found.model_copy(update={"slices": slices})
    return found


def neighbours(episode: Episode, among: QuerySet[Episode]) -> tuple[int | None, int | None]:
    batch, index = episode.batch_id, episode.index
    before = among.filter(Q(batch__lt=batch) | Q(batch=batch, index__lt=index))
    after = among.filter(Q(batch__gt=batch) | Q(batch=batch, index__gt=index))
    return before.values_list("pk", flat=True).last(), after.values_list("pk", flat=True).first()
