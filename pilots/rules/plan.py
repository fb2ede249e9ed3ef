"""The plan that a delivery is judged by. It is locked before the data arrives."""

from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from core.documents import Document, Number
from inspection.checks.registry import REGISTRY
from inspection.profile import FailedAttempts
from pilots.rules import statistics
from pilots.rules.evidence import MetricKey, Share, Thresholds
from pilots.rules.review_plan import ReviewPlan
from procurement.rules import units
from procurement.rules.spec import Comparison, Requirement, Spec
from procurement.rules.terms import Terms

#: Each check's title, by its name.
CHECKS = {check.name: check.title for check in REGISTRY}
if TYPE_CHECKING:
    Check = str
else:
    # Pydantic validates against it, and lists its values in the API's schema.
    Check = Literal[tuple(CHECKS)]
#: For planning only, before any episode has been seen.
EPISODES_AN_HOUR = 120
#: A reader is told of a delivery that is smaller than this share of its plan.
NEARLY_ALL = Decimal("0.9")
MAX_PAUSE_S = 86_400


def _must_run(*, has_cameras: bool) -> tuple[str, ...]:
    wanted = ("always", "if_spec_has_cameras") if has_cameras else ("always",)
    return tuple(check.name for check in REGISTRY if check.must_run in wanted)


# The defaults grow with the registry. A stored plan has every field written out, and uses none.
class Plan(Document):
    format: Literal["tengate-plan/1"] = "tengate-plan/1"
    hours: Annotated[Number, Field(gt=0, le=1_000_000)] = Decimal(50)
    thresholds: Thresholds = Thresholds()
    #: Of the episodes, drawn at random for people to review.
    review_share: Share = Decimal("0.1")
    #: Of the labels, relabelled blind.
    label_share: Share = Decimal("0.05")
    review: ReviewPlan = ReviewPlan()
    trials_per_policy: Annotated[int, Field(ge=0, le=1_000_000)] = 50
    #: An episode that fails one of these is rejected.
    enforced: tuple[Check, ...] = tuple(CHECKS)
    #: Hours on which one of these did not run are unverified.
    must_run: tuple[Check, ...] = _must_run(has_cameras=False)
    pipeline_gates: bool = False
    yield_tree: bool = False
    #: Copied from the spec or the contract; whatever a request gives here is replaced.
    requirements: tuple[Requirement, ...] = ()
    #: Whether episodes that are marked as failed count. Left unsaid, the profile decides.
    failed_attempts: FailedAttempts | None = None
    #: The part of a pause beyond so many seconds is not usable. Left unsaid, the profile decides.
    max_pause_s: Annotated[Number, Field(ge=0, le=MAX_PAUSE_S)] | None = None

    @model_validator(mode="after")
    def _rejects_what_is_unwanted(self) -> Self:
        if self.failed_attempts == "unwanted" and "success" not in self.enforced:
            raise ValueError("To reject failed attempts, the check `success` must be enforced.")
        return self

    def requirement(self, key: str) -> Requirement | None:
        return next((item for item in self.requirements if item.key == key), None)

    @property
    def sync_tolerance_ms(self) -> float | None:
        limit = self.requirement("sync_error")
        if limit is None or limit.value is None:
            return None
        converted = units.convert(limit.value, limit.unit, "ms")
        return None if converted is None else abs(float(converted))


def for_pilot(spec: Spec) -> Plan:
    shares = {
        key: item.value / 100
        for key in ("usable_yield", "label_accuracy")
        if (item := spec.requirement(key)) and item.value is not None and item.unit == "%"
    }
    filmed = any(item.key.startswith("camera_") for item in spec.requirements)
    return Plan(
        thresholds=Thresholds.parse(shares),
        must_run=_must_run(has_cameras=filmed),
        requirements=tuple(spec.requirements),
    )


def for_sample(spec: Spec) -> Plan:
    """A few hours are too few to audit labels or to train on."""
    plan = for_pilot(spec)
    waived = ("label_accuracy", "policy_delta", "loader_days")
    thresholds = plan.thresholds.model_copy(update={"waived": waived})
    small = {"hours": Decimal(2), "review_share": Decimal(0), "trials_per_policy": 0}
    return plan.model_copy(update={"thresholds": thresholds, **small})


def with_new_checks(plan: Plan, known: Collection[str], spec: Spec) -> Plan:
    """For another attempt: each check that is not among `known` takes its default place."""
    proposed = for_pilot(spec)
    enforced = [name for name in proposed.enforced if name not in known]
    must_run = [name for name in proposed.must_run if name not in known]
    return plan.model_copy(
        update={"enforced": (*plan.enforced, *enforced), "must_run": (*plan.must_run, *must_run)}
    )


def for_lot(spec: Spec, terms: Terms, pilot: Plan | None) -> Plan:
    """The pilot's checks and sample rates, with the contract's terms in place of the spec's."""
    proposed = for_pilot(spec)
    agreed = {"usable_yield": terms.committed_yield, "label_accuracy": terms.label_accuracy}
    waived: list[MetricKey] = ["policy_delta", "loader_days"]
    if terms.label_accuracy is None:
        waived.append("label_accuracy")
    shares = {key: value / 100 for key, value in agreed.items() if value is not None}
    limits = {item.key: item for item in spec.requirements}
    for key, value in agreed.items():
        if value is not None and key in limits:
            limits[key] = limits[key].model_copy(update={"value": value, "unit": "%"})
    if terms.formats:
        limits["delivery_format"] = Requirement(
            key="delivery_format",
            label="Format",
            comparison=Comparison.ONE_OF,
            options=[name[:200] for name in terms.formats],
        )
    return (pilot or proposed).model_copy(
        update={
            "hours": terms.weekly_hours or proposed.hours,
            "thresholds": proposed.thresholds.model_copy(
                update={**shares, "waived": tuple(waived)}
            ),
            "trials_per_policy": 0,
            "requirements": tuple(limits.values()),
        }
    )


class SampleSize(NamedTuple):
    """A result outside `low` to `high` is on one side of the threshold with 95% confidence."""

    measure: Literal["yield", "accuracy"]
    size: int
    low: float
    high: float


def sample_sizes(plan: Plan) -> list[SampleSize]:
    limits, episodes = plan.thresholds, plan.hours * EPISODES_AN_HOUR
    found = []
    if (size := ceil(episodes * plan.review_share)) and "yield" not in limits.waived:
        found.append(SampleSize("yield", size, *_unclear(size, limits.usable_yield)))
    if (size := ceil(episodes * plan.label_share)) and "label_accuracy" not in limits.waived:
        found.append(SampleSize("accuracy", size, *_unclear(size, limits.label_accuracy)))
    return found


def _unclear(size: int, limit: Decimal) -> tuple[float, float]:
    # Wilson's interval leaves the limit behind exactly where the score test rejects it.
    reach = statistics.Z * (float(Fraction(limit) * (1 - Fraction(limit))) / size) ** 0.5
    return float(limit) - reach, float(limit) + reach


def detectable_points(plan: Plan) -> int | None:
    """The smallest change in success rate that the planned trials can show."""
    if not (size := plan.trials_per_policy) or "policy_delta" in plan.thresholds.waived:
        return None
    _, high = statistics.newcombe(size / 2, size, size / 2, size)
    return round(high * 100)


def resolution(plan: Plan) -> list[str]:
    """What samples of the planned size can tell apart, in the sentences that the API answers."""
    lines = []
    for measure, size, low, high in sample_sizes(plan):
        things = "reviewed episodes" if measure == "yield" else "audited labels"
        passing = f"a pass at {high:.1%} or more" if high <= 1 else "no pass, even with none wrong"
        failing = f"a fail below {low:.1%}" if low > 0 else "no fail"
        lines.append(f"About {size:,} {things} can settle the {measure}: {passing}, and {failing}.")
    if (points := detectable_points(plan)) is not None:
        lines.append(
            f"{plan.trials_per_policy:,} trials of each policy resolve a difference of about "
            f"{points} points. Pairing the trials resolves a smaller one."
        )
    return lines


def changes(old: Plan, new: Plan) -> list[str]:
    """The names of what differs, for an amendment."""
    names = {
        "hours": "planned hours",
        "thresholds": "thresholds",
        "review_share": "review rate",
        "label_share": "audit rate",
        "trials_per_policy": "number of trials",
        "enforced": "enforced checks",
        "must_run": "checks that must run",
        "requirements": "requirements",
        "max_pause_s": "longest pause that counts",
    }
    differing = [name for name in Plan.model_fields if getattr(old, name) != getattr(new, name)]
    return [names.get(name, name.replace("_", " ")) for name in differing]
