"""What each measured requirement means for a delivery's verdict, alike wherever it is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from core.documents import plain
from pilots.rules.evidence import Breach
from pilots.rules.figures import MetricDisplay
from pilots.rules.measured import Measured
from pilots.rules.metrics import NAMES, PilotResult
from pilots.rules.plan import Plan
from pilots.rules.requirements import METRICS
from procurement.rules.limits import meets
from procurement.rules.spec import Level

Outcome = Literal["met", "missed", "waived", "inconclusive", "cannot_tell"]
TONES = {"met": "good", "missed": "bad", "waived": "off", "inconclusive": "warn"}
OF_METRIC: dict[str, Outcome] = {
    "pass": "met",
    "fail": "missed",
    "waived": "waived",
    "inconclusive": "inconclusive",
}
OF_LIMIT: dict[bool | None, Outcome] = {True: "met", False: "missed", None: "cannot_tell"}


@dataclass(frozen=True)
class RequirementResult:
    measured: Measured
    outcome: Outcome
    #: The limit that it was judged by, in words.
    limit: str
    #: Whether it fails the delivery.
    fails: bool = False
    note: str = ""
    breach: Breach | None = None

    @property
    def word(self) -> str:
        return self.outcome.replace("_", " ").capitalize()

    @property
    def is_spared(self) -> bool:
        """Missed, without failing the delivery."""
        return self.outcome == "missed" and not self.fails

    @property
    def tone(self) -> str:
        return "warn" if self.is_spared else TONES.get(self.outcome, "idle")


def judged(
    measured: Sequence[Measured], result: PilotResult, breaches: Sequence[Breach]
) -> list[RequirementResult]:
    by_key = {breach.key: breach for breach in breaches}
    return [_judged(item, result, by_key.get(item.requirement.key)) for item in measured]


def _judged(item: Measured, result: PilotResult, breach: Breach | None) -> RequirementResult:
    limit = item.requirement
    if breach:
        outcome: Outcome = "waived" if breach.waiver else "missed"
        return RequirementResult(item, outcome, limit.limit, not breach.waiver, breach=breach)
    if limit.key in METRICS:
        metric = result.metric(METRICS[limit.key])
        threshold = MetricDisplay(metric).threshold
        differs = limit.value != metric.threshold * 100
        note = f"Set by the plan. The spec asks for {limit.limit}." * differs
        outcome = OF_METRIC.get(metric.verdict, "cannot_tell")
        return RequirementResult(item, outcome, threshold, outcome == "missed", note)
    spared = item.meets_limit is False and limit.level != Level.REQUIRED
    note = "This doesn’t affect the verdict." * spared
    return RequirementResult(item, OF_LIMIT[item.meets_limit], limit.limit, note=note)


def looser_than_spec(plan: Plan) -> Iterator[str]:
    """A sentence for each threshold that would pass what the spec requires to fail."""
    for key, metric in METRICS.items():
        limit, percent = plan.requirement(key), getattr(plan.thresholds, key) * Decimal(100)
        if not limit or limit.level != Level.REQUIRED or metric in plan.thresholds.waived:
            continue
        if meets(limit, percent, "%") is False:
            yield (
                f"{NAMES[metric]} passes at {plain(percent)}% under this plan, "
                f"although the spec requires {limit.limit}."
            )
