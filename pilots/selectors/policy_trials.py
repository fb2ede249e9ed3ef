"""Policy trials by what was trained on: a whole delivery, one batch, or one source."""

from collections.abc import Iterable
from dataclasses import dataclass

from pilots.models import Batch, Delivery, TrialSet
from pilots.rules import effects, trials
from pilots.rules.evidence import Trials
from pilots.rules.metrics import Metric

SOURCES = ("site", "rig", "operator")
PREFETCH = ("trial_sets__batch", "trial_sets__file", "trial_sets__added_by")

#: A name, the two policies' counts, and their difference.
Row = tuple[str, Trials, Metric]


@dataclass(frozen=True)
class TrialComparison:
    delivery: Delivery
    imported: TrialSet

    @property
    def arms(self) -> Trials:
        return trials.arms(self.imported.results.overall)

    @property
    def delta(self) -> Metric:
        limits = self.delivery.plan.thresholds.model_copy(update={"waived": ()})
        return trials.delta(self.imported.results.overall, limits)

    @property
    def effect(self) -> effects.Effect | None:
        return effects.effect(self.delta)

    @property
    def sentence(self) -> str:
        return effects.sentence(self.delta, self.arms)

    @property
    def tasks(self) -> list[Row]:
        limits = self.delivery.plan.thresholds.model_copy(update={"waived": ()})
        found = self.imported.results.tasks
        return [(name, each, trials.delta(each, limits)) for name, each in found.items()]


def comparisons(deliveries: Iterable[Delivery]) -> list[TrialComparison]:
    """The latest of each scope, each delivery's whole first. Reads through `.all()`."""
    found = []
    for delivery in deliveries:
        latest = {(row.source, row.batch_id or 0): row for row in delivery.trial_sets.all()}
        found += [TrialComparison(delivery, latest[scope]) for scope in sorted(latest)]
    return found


def of_whole(delivery: Delivery) -> TrialComparison | None:
    """The latest trials of all its data, also if they came after its acceptance."""
    rows = [row for row in delivery.trial_sets.all() if not (row.source or row.batch_id)]
    return TrialComparison(delivery, rows[-1]) if rows else None


def sources(delivery: Delivery) -> dict[str, str]:
    """The values that `TrialSet.source` may take, each with its words."""
    slices = delivery.tally.slices
    names = [
        f"{kind}:{each.name}" for kind in SOURCES for each in slices.get(kind, ()) if each.name
    ]
    return {name: TrialSet(source=name).scope for name in names}


def scopes(delivery: Delivery) -> dict[str, str]:
    """For a form: the batches as "batch:2", then the sources."""
    batches = delivery.batches.filter(state=Batch.State.LISTED)
    return {f"batch:{batch.number}": str(batch) for batch in batches} | sources(delivery)
