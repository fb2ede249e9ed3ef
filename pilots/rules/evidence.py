"""What a pilot's verdict is computed from: counts and durations, small enough to sign."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from core.documents import Document, Number

MetricKey = Literal["yield", "label_accuracy", "policy_delta", "loader_days"]
Amount = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]


class Thresholds(Document):
    usable_yield: Share = Decimal("0.85")
    label_accuracy: Share = Decimal("0.97")
    policy_delta: Annotated[Number, Field(ge=-1, le=1)] = Decimal(0)
    loader_days: Amount = Decimal(1)
    waived: tuple[MetricKey, ...] = ()
    #: Metrics that are inconclusive while their interval straddles the threshold.
    demand_confidence: tuple[MetricKey, ...] = ()


class Durations(Document):
    """In seconds, because hours would be rounded before the threshold is judged."""

    total_s: Amount
    usable_s: Amount
    #: Neither usable nor rejected: a required check did not run.
    unverified_s: Amount = Decimal(0)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.usable_s + self.unverified_s > self.total_s:
            raise ValueError("Usable and unverified time add up to more than the total.")
        return self


class Count(Document):
    hits: NonNegativeInt = 0
    total: NonNegativeInt = 0

    @model_validator(mode="after")
    def _hits_fit(self) -> Self:
        if self.hits > self.total:
            raise ValueError("There are more hits than attempts.")
        return self


class Trials(Document):
    candidate: Count
    baseline: Count


class PairedTrials(Document):
    """Pairs, by which policy succeeded."""

    both: NonNegativeInt
    candidate_only: NonNegativeInt
    baseline_only: NonNegativeInt
    neither: NonNegativeInt


class Breach(Document):
    """A required requirement measured out of its limit."""

    key: str
    description: str
    #: The reason for which it was waived.
    waiver: str = ""


class SampledPool(Document):
    """Episodes that each had the same chance of review, and what was found in those drawn."""

    episodes: NonNegativeInt
    drawn: Annotated[int, Field(gt=0)]
    drawn_s: Amount
    usable_s: Amount
    #: The sum of the squares of the drawn episodes' lengths, for the effective sample size.
    squares: Amount

    @model_validator(mode="after")
    def _sample_fits(self) -> Self:
        if self.drawn > self.episodes or self.usable_s > self.drawn_s:
            raise ValueError("A part of the sample is larger than the whole.")
        return self


class Reviewed(Document):
    """What people found in the time that passed the checks."""

    stage: Literal["to_draw", "reviewing", "finished"]
    #: Episodes reviewed for cause. They count by their own verdicts, and are in no pool.
    routed: NonNegativeInt = 0
    rejected_s: Amount = Decimal(0)
    #: The time in the pools that nobody looked at.
    unseen_s: Amount = Decimal(0)
    pools: tuple[SampledPool, ...] = ()
    #: The plan asks for more labels than were drawn.
    labels_to_draw: bool = False
    #: The drawn labels that were right, also where an imported audit counts in their place.
    labels: Count | None = None
    #: Usable episodes that no draw covers, since they came or became usable after the last.
    undrawn: NonNegativeInt = 0
    #: `labels` is of the earlier draws, and more have yet to be drawn or audited.
    labels_in_part: bool = False


class PilotInputs(Document):
    version: Literal[1] = 1
    thresholds: Thresholds = Thresholds()
    durations: Durations | None = None
    review: Reviewed | None = None
    labels: Count | None = None
    trials: Trials | PairedTrials | None = None
    loader_days: Amount | None = None
    breaches: tuple[Breach, ...] = ()
    #: Work that has yet to finish, as sentences. Nothing passes while there is any.
    pending: tuple[str, ...] = ()
    #: The durations and breaches are those of an inspection that has not finished.
    provisional: bool = False
