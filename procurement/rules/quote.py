"""What a cost is computed from: a vendor's quote, and the buyer's assumptions."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.documents import Document, Number, plain

Amount = Annotated[Number, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Unit = Literal["raw_hour", "usable_hour", "raw_episode", "usable_episode"]
YieldSource = Literal["assumed", "claimed", "self-reported", "piloted", "delivered"]


class Tier(Document):
    """A discount on all capture, once the order reaches this many usable hours."""

    from_hours: Amount
    discount: Share


class AnnotationPass(Document):
    name: str
    rate: Amount
    share: Share = Decimal(1)


class Charge(Document):
    name: str
    amount: Amount
    per: Literal["once", "raw_hour", "usable_hour", "rejected_hour"] = "once"


class Quote(Document):
    """Every amount is in the quote's currency."""

    vendor: str
    currency: str = "USD"
    #: None where the vendor does not say what the rate is for.
    unit: Unit | None = "raw_hour"
    rate: Amount | None = None
    #: By task complexity. `rate` serves any level that is left out.
    rates: dict[str, Amount] = Field(default_factory=dict)
    tiers: tuple[Tier, ...] = ()
    usable_yield: Share | None = None
    yield_source: YieldSource = "claimed"
    #: The rejection rate above which the vendor recollects free.
    recollect_above: Share | None = None
    episode_seconds: Positive | None = None
    qa_rate: Amount = Decimal(0)
    passes: tuple[AnnotationPass, ...] = ()
    storage_share: Share = Decimal(0)
    egress_per_tb: Amount = Decimal(0)
    needs_conversion: bool = False
    fees: tuple[Charge, ...] = ()
    #: The buyer's lines for this quote alone, which are in the buyer's currency.
    own_lines: tuple[Charge, ...] = ()

    @property
    def basis(self) -> str:
        """As in "per raw hour"."""
        return f"per {self.unit.replace('_', ' ')}" if self.unit else "on no stated basis"

    @property
    def is_per_episode(self) -> bool:
        return self.unit in ("raw_episode", "usable_episode")

    @property
    def is_for_usable(self) -> bool:
        return self.unit in ("usable_hour", "usable_episode")


class ExchangeRate(Document):
    currency: str
    #: What one unit of `currency` costs in the buyer's currency.
    rate: Positive
    on: date


def task_mix_error(shares: Collection[Decimal]) -> str:
    """Empty for shares that add up to one, and for no shares."""
    if not shares or (total := sum(shares, Decimal(0))) == 1:
        return ""
    return f"The task mix adds up to {plain(total * 100)}%, not 100%."


def require_consistent(mix: Collection[Decimal], rates: Collection[ExchangeRate]) -> None:
    if error := task_mix_error(mix):
        raise ValueError(error)
    if len({rate.currency for rate in rates}) < len(rates):
        raise ValueError("A currency has more than one exchange rate.")


class Assumptions(Document):
    """Every amount is in the buyer's currency."""

    version: Literal[1] = 1
    currency: str = "USD"
    usable_hours: Positive = Decimal(1000)
    task_mix: dict[str, Share] = Field(default_factory=dict)
    exchange_rates: tuple[ExchangeRate, ...] = ()
    terabytes: Amount = Decimal(0)
    full_reads: Amount = Decimal(1)
    conversion_share: Share = Decimal("0.2")
    #: For each rejected hour.
    triage: Amount = Decimal(0)
    own_lines: tuple[Charge, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_consistent(self.task_mix.values(), self.exchange_rates)
        return self
