"""Which imported label audit and trials count. Too little evidence can fail, but never pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef

from pilots.models import Batch, Delivery, Episode
from pilots.rules import audits, trials
from pilots.rules.evidence import Count, PairedTrials, Trials
from pilots.rules.review_sheets import EpisodeIndex
from pilots.selectors import review_queue


@dataclass(frozen=True)
class Audit:
    count: Count | None = None
    #: Whether Tengate cannot tell how its sample was chosen.
    is_outside: bool = False
    #: Why it is not enough to pass on.
    gap: str = ""

    @property
    def suffices(self) -> bool:
        return bool(self.count) and not self.gap


def audit(delivery: Delivery) -> Audit:
    """The latest, as it stands against the data that has come since."""
    row = delivery.label_audits.last()
    if row is None:
        return Audit()
    if later := later_batch(delivery, row.added_at):
        return Audit(row.count, True, f"{later} came after it.")
    return weigh(delivery, row.count, [(batch, name) for batch, name in row.names])


def weigh(delivery: Delivery, count: Count, names: Sequence[audits.Name]) -> Audit:
    episodes, plan = delivery.episodes.counted().order_by(), delivery.plan
    rows = episodes.values_list("pk", "batch__number", "name")
    usable = episodes.filter(status=Episode.Status.USABLE)
    if named := audits.episodes_named(names, EpisodeIndex(rows)):
        # A name that two batches use stands for one episode.
        held = {keys[0] for keys in named.values() if keys}
        if held.issuperset(usable.values_list("pk", flat=True)):
            return Audit(count)
        items = review_queue.sample(delivery).filter(asks_label=True)
        drawn = set(items.values_list("episode", flat=True))
        if drawn or (plan.label_share and _has_labels(delivery)):
            gap = audits.not_the_draw(named, drawn)
            return Audit(count, bool(gap), gap)
    return Audit(count, True, audits.too_small(count, usable.count(), plan.label_share))


def policy_trials(delivery: Delivery) -> tuple[Trials | PairedTrials | None, str]:
    """Those of the whole delivery that count, and else why the latest do not."""
    row = delivery.trial_sets.filter(batch=None, source="", after_acceptance=False).last()
    if row is None:
        return None, ""
    plan, found = delivery.plan, row.results.overall
    delta = trials.delta(found, plan.thresholds).value
    if delta is None or delta < plan.thresholds.policy_delta:
        return found, ""
    later = later_batch(delivery, row.added_at)
    gap = f"{later} came after them." if later else audits.too_few(found, plan.trials_per_policy)
    return (None, f"The imported trials do not count. {gap}") if gap else (found, "")


def later_batch(delivery: Delivery, moment: datetime) -> Batch | None:
    """The first batch is exempt: its evidence may well be imported while it is on its way."""
    listed = delivery.batches.filter(state__in=[Batch.State.LISTED, Batch.State.RETURNED])
    first = listed.order_by("received_at", "pk").values("pk")[:1]
    adds = Exists(Episode.objects.counted().filter(batch=OuterRef("pk")))
    return listed.filter(adds, received_at__gt=moment).exclude(pk__in=first).first()


def _has_labels(delivery: Delivery) -> bool:
    episodes = delivery.episodes.counted()
    labelled = episodes.filter(reading__entry__labels__has_key="label")
    return episodes.exclude(task="").exists() or labelled.exists()
