"""Finding a delivery's episodes."""

from collections.abc import Mapping

from django.db.models import Q, QuerySet

from core.documents import UNSTORABLE
from pilots.models import Delivery, Episode

EXACT = ("cause", "task", "operator", "rig", "site")
FILTERS = ("outcome", *EXACT, "name")


def chosen(query: Mapping[str, object]) -> dict[str, str]:
    return {name: UNSTORABLE.sub("", str(query[name])) for name in FILTERS if query.get(name)}


def episodes(delivery: Delivery, filters: Mapping[str, str]) -> QuerySet[Episode]:
    found = delivery.episodes.filter(**{key: filters[key] for key in EXACT if key in filters})
    if name := filters.get("name"):
        found = found.filter(name__icontains=name)
    if outcome := filters.get("outcome"):
        rejected = Q(status=Episode.Status.REJECTED) | ~Q(cause="")
        found = found.filter(rejected if outcome == "rejected" else Q(status=outcome, cause=""))
    return found


def neighbours(episode: Episode, among: QuerySet[Episode]) -> tuple[int | None, int | None]:
    batch, index = episode.batch_id, episode.index
    before = among.filter(Q(batch__lt=batch) | Q(batch=batch, index__lt=index))
    after = among.filter(Q(batch__gt=batch) | Q(batch=batch, index__gt=index))
    return before.values_list("pk", flat=True).last(), after.values_list("pk", flat=True).first()
