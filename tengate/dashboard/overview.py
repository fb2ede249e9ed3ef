"""A purchase's stages and next steps, gathered from the apps that own them."""

from collections.abc import Iterable
from dataclasses import dataclass

import billing.progress
import decisions.progress
import pilots.progress
import procurement.progress
import scorecards.progress
from core.db.prefetching import prefetch
from core.models import User
from procurement.models import Purchase, Stage
from procurement.progress.steps import Progress, State, Step

#: Each has `stages(purchase)`, which reads only what its `PREFETCH` has loaded.
REPORTERS = (
    procurement.progress,
    scorecards.progress,
    pilots.progress,
    decisions.progress,
    billing.progress,
)
LOOKUPS = tuple(dict.fromkeys(name for reporter in REPORTERS for name in reporter.PREFETCH))


@dataclass(frozen=True)
class Overview:
    purchase: Purchase
    stages: list[Progress]

    @property
    def steps(self) -> list[Step]:
        return [step for _, step in self.staged_steps]

    @property
    def staged_steps(self) -> list[tuple[Stage, Step]]:
        """The most important first, and else in the order of the stages."""
        found: dict[tuple[str, str, tuple[User, ...]], tuple[Stage, Step]] = {}
        pairs = [(item.stage, step) for item in self.stages for step in item.steps]
        for stage, step in sorted(pairs, key=lambda pair: pair[1].priority):
            # Two stages can wait for the same addition to the team.
            found.setdefault((step.text, step.url, tuple(step.holders)), (stage, step))
        return list(found.values())

    @property
    def under_way(self) -> list[Progress]:
        """The current stage, then any other that is in progress."""
        others = [item for item in self.stages if item.state == State.ACTIVE]
        return [self.current, *(item for item in others if item.stage != self.current.stage)]

    @property
    def upcoming(self) -> Progress | None:
        """The first stage after the current one that has not started."""
        ahead = self.stages[self.stages.index(self.current) :] if self.purchase.is_open else []
        return next((item for item in ahead if item.state == State.LATER), None)

    @property
    def delivery(self) -> Progress:
        return next(item for item in self.stages if item.stage == Stage.DELIVERY)

    @property
    def is_delivering(self) -> bool:
        is_cancelled = self.purchase.state == Purchase.State.CANCELLED
        return self.delivery.state == State.ACTIVE and not is_cancelled

    @property
    def current(self) -> Progress:
        """The first stage in progress after the last that is done.

        A late offer does not hold a purchase back, nor does a step that could be taken
        early move it on.
        """
        begun = [item for item in self.stages if item.state in (State.ACTIVE, State.DONE)]
        if self.purchase.is_open:
            # Lots go on under a record that has been reopened.
            begun = [item for item in begun if item.stage != Stage.DELIVERY]
        done = [at for at, item in enumerate(begun) if item.state == State.DONE]
        return begun[min(max(done, default=-1) + 1, len(begun) - 1)]


def overviews(purchases: Iterable[Purchase]) -> list[Overview]:
    """Takes the same number of queries for any number of purchases."""
    return [Overview(each, _stages(each)) for each in prefetch(purchases, *LOOKUPS)]


def _stages(purchase: Purchase) -> list[Progress]:
    reported = {item.stage: item for reporter in REPORTERS for item in reporter.stages(purchase)}
    stages = []
    for stage in Stage:
        if purchase.has_stage(stage):
            item = reported[stage]
            if purchase.state == Purchase.State.CANCELLED:
                item = Progress(stage, item.state, item.summary, item.url)
            stages.append(item)
        elif stage != Stage.LICENCES:
            stages.append(Progress(stage, State.SKIPPED, "Not part of this approach", ""))
    return stages
