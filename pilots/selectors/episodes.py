"""Finding a delivery's episodes, without telling anybody a label that they are to audit blind."""

from collections.abc import Iterable, Mapping

from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Concat

from core.documents import UNSTORABLE
from core.models import User
from pilots.models import AppealRuling, Delivery, Episode
from pilots.models.episodes import PAUSED
from pilots.rules.plan import CHECKS
from pilots.rules.readings import flagged
from pilots.rules.tally import ESTIMATED, OTHERS, PAUSES, UNVERIFIED, Tally
from pilots.selectors import review_queue

EXACT = ("task", "operator", "rig", "site")
FILTERS = ("outcome", "cause", "warning", "idle", *EXACT, "name")
#: As a filter, for the episodes that a vendor's sheet rejects without saying why.
NO_CAUSE = "(none)"
ANY_WARNING = "any"
#: Each value of the filter `idle`, with its words and the episodes that it finds.
IDLE = {
    "any": ("Has pauses", Q(idle_microseconds__gt=0)),
    "long": ("Loses time to long pauses", PAUSED),
    "25": (
        "25% idle or more",
        Q(idle_microseconds__gt=0, microseconds__lte=4 * F("idle_microseconds")),
    ),
    "50": (
        "50% idle or more",
        Q(idle_microseconds__gt=0, microseconds__lte=2 * F("idle_microseconds")),
    ),
}
NOTHING = Q(pk__in=[])


def chosen(query: Mapping[str, object]) -> dict[str, str]:
    return {name: UNSTORABLE.sub("", str(query[name])) for name in FILTERS if query.get(name)}


def episodes(user: User, delivery: Delivery, filters: Mapping[str, str]) -> QuerySet[Episode]:
    found = delivery.episodes.filter(**{key: filters[key] for key in EXACT if key in filters})
    if "task" in filters and review_queue.is_blind(user, delivery):
        return found.none()
    if name := filters.get("name"):
        found = found.filter(name__icontains=name)
    if outcome := filters.get("outcome"):
        rejected = Q(status=Episode.Status.REJECTED) | ~Q(cause="")
        found = found.filter(rejected if outcome == "rejected" else Q(status=outcome, cause=""))
    if cause := filters.get("cause"):
        found = found.kept().filter(_loses_hours_to(delivery, cause))
    if idle := filters.get("idle"):
        found = found.counted().filter(IDLE[idle][1] if idle in IDLE else NOTHING)
    if warning := filters.get("warning"):
        found = found.filter(_warns(warning))
    return found


def _loses_hours_to(delivery: Delivery, cause: str) -> Q:
    """The episodes behind one of the tally's losses."""
    if cause == PAUSES:
        return Q(cause=cause) | PAUSED
    if cause == UNVERIFIED:
        return Q(status=Episode.Status.UNVERIFIED, cause="")
    if cause == NO_CAUSE:
        return Q(status=Episode.Status.REJECTED, cause="")
    if cause == ESTIMATED:
        reviewed = review_queue.settled(delivery).filter(asks_usable=True).values("episode")
        return Q(status=Episode.Status.USABLE, cause="") & ~Q(pk__in=reviewed)
    if cause == OTHERS:
        named = {loss.cause for loss in delivery.tally.losses}
        found = ~Q(cause__in=["", *named])
        for other in {PAUSES, UNVERIFIED, ""} - named:
            found |= _loses_hours_to(delivery, other or NO_CAUSE)
        return found
    return Q(cause=cause)


def _warns(check: str) -> Q:
    """As `episode_findings.warnings`: a failed check warns where it is not the cause."""
    if check == ANY_WARNING:
        return ~Q(flagged="") & ~Q(flagged=Concat(Value(" "), "cause", Value(" ")))
    return Q(flagged__contains=flagged([check])) & ~Q(cause=check) if check in CHECKS else NOTHING


def filter_choices(delivery: Delivery, shown: Tally) -> dict[str, list[tuple[str, str]]]:
    """The values and words of each filter that can find anything. `shown` comes from `tally`."""
    ran = () if delivery.self_reported else delivery.checks
    checks = [(name, title) for name, title in CHECKS.items() if name in ran]
    choices = {
        "outcome": Episode.Status.choices,
        "cause": [(loss.cause or NO_CAUSE, loss.label) for loss in shown.losses],
        "warning": [(ANY_WARNING, "Has a warning"), *checks] if checks else [],
        "idle": [(value, words) for value, (words, _) in IDLE.items() if shown.idle_s],
        **{
            name: sorted((each.name, each.name) for each in shown.slices.get(name, ()) if each.name)
            for name in EXACT
        },
    }
    return {name: options for name, options in choices.items() if options}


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
