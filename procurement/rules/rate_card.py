"""From a vendor's answers and the buyer's plan to the inputs of the cost model."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.documents import Document
from procurement.rules import limits, units
from procurement.rules.cost import Cost, exact
from procurement.rules.questions import Answers, Bank, Kind, Question
from procurement.rules.quote import (
    Amount,
    AnnotationPass,
    Assumptions,
    Charge,
    ExchangeRate,
    Positive,
    Quote,
    Share,
    Tier,
    Unit,
    YieldSource,
    require_consistent,
)
from procurement.rules.spec import Spec

Complexity = Literal["simple", "standard", "complex"]
CAPTURE_RATES = {
    "standard": "capture_rate",
    "simple": "capture_rate_simple",
    "complex": "capture_rate_complex",
}
PASSES = {
    "language_rate": "Language labels",
    "subtask_rate": "Subtask segments",
    "mask_rate": "Masks and contact",
}
#: A blank one is taken to be inside the capture rate.
EXTRA_PRICES = {"qa_rate", *PASSES, "storage_share", "setup_fee"}
_BASES: dict[str, Unit] = {
    "Per raw hour": "raw_hour",
    "Per usable hour": "usable_hour",
    "Per episode": "raw_episode",
}


class CostPlan(Document):
    """What the buyer assumes for every offer of a purchase, in the purchase's currency."""

    version: Literal[1] = 1
    #: None follows the spec.
    usable_hours: Positive | None = None
    #: Empty takes every task as standard.
    task_mix: dict[Complexity, Share] = {}
    #: The shares of the usable hours that get each annotation pass.
    language_share: Share = Decimal(1)
    subtask_share: Share = Decimal("0.25")
    mask_share: Share = Decimal("0.25")
    exchange_rates: tuple[ExchangeRate, ...] = ()
    terabytes: Amount = Decimal(0)
    full_reads: Amount = Decimal(1)
    conversion_share: Share = Decimal("0.2")
    triage: Amount = Decimal(0)
    own_lines: tuple[Charge, ...] = ()
    #: For the note on rig amortisation alone. None takes a reference price.
    rig_price: Positive | None = None
    rig_months: Annotated[int, Field(ge=1, le=600)] = 18

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_consistent(self.task_mix.values(), self.exchange_rates)
        return self


class CostAdjustment(Document):
    """What the buyer records for one offer."""

    version: Literal[1] = 1
    #: Replaces the vendor's claim, until a yield is measured.
    assumed_yield: Annotated[Share, Field(gt=0)] | None = None
    episode_seconds: Positive | None = None
    #: A price per episode is due only for episodes that are usable.
    usable_episodes_only: bool = False
    tiers: tuple[Tier, ...] = ()
    own_lines: tuple[Charge, ...] = ()

    @model_validator(mode="after")
    def _tiers_are_distinct(self) -> Self:
        if len({tier.from_hours for tier in self.tiers}) < len(self.tiers):
            raise ValueError("Two volume tiers start at the same number of hours.")
        return self


class Costing(Document):
    """One offer's cost with its inputs: `all_in(quote, assumptions)` gives it, but for the rank."""

    offer: int
    quote: Quote
    assumptions: Assumptions
    cost: Cost


def ordered_hours(spec: Spec | None) -> Decimal:
    """The spec's volume, or the cost model's default where it has none in hours."""
    volume = spec.requirement("usable_hours") if spec else None
    hours = volume and volume.value and units.convert(volume.value, volume.unit or "h", "h")
    return exact(Fraction(hours)) if hours and hours > 0 else Assumptions().usable_hours


def assumptions(plan: CostPlan, spec: Spec | None, currency: str) -> Assumptions:
    shared = plan.model_dump(include=set(Assumptions.model_fields) - {"usable_hours"})
    hours = plan.usable_hours or ordered_hours(spec)
    return Assumptions(currency=currency, usable_hours=hours, **shared)


def stated(bank: Bank, answers: Answers, kind: Kind) -> dict[str, Decimal]:
    """The answers of one numeric kind. A team's own bank may use a known key for anything."""
    found = {part.key: answers.number(part.key) for part in bank.parts if part.kind == kind}
    return {key: number for key, number in found.items() if number is not None}


def question_lacking_basis(bank: Bank, answers: Answers) -> Question | None:
    """The one that asks what a capture rate is for, if a rate is given and that is left blank."""
    has_rate = stated(bank, answers, Kind.MONEY).keys() & CAPTURE_RATES.values()
    if not has_rate or answers.values.get("price_basis"):
        return None
    return next((q for q in bank.questions if any(p.key == "price_basis" for p in q.parts)), None)


def quote(
    vendor: str,
    *,
    bank: Bank,
    answers: Answers,
    spec: Spec | None,
    plan: CostPlan,
    adjustment: CostAdjustment,
    measured: Mapping[YieldSource, Decimal],
) -> Quote:
    """Takes the best-founded yield: delivered, piloted, self-reported, assumed, claimed."""
    prices = stated(bank, answers, Kind.MONEY)
    shares = {key: value / 100 for key, value in stated(bank, answers, Kind.PERCENTAGE).items()}
    claim = next((p.key for p in bank.parts if p.requirement == "usable_yield"), "committed_yield")
    yields: dict[YieldSource, Decimal | None] = {
        "delivered": measured.get("delivered"),
        "piloted": measured.get("piloted"),
        "self-reported": measured.get("self-reported"),
        "assumed": adjustment.assumed_yield,
        "claimed": shares.get(claim),
    }
    source = next((source for source in yields if yields[source] is not None), None) or "claimed"
    unit = _BASES.get(str(answers.values.get("price_basis")))
    if unit == "raw_episode" and adjustment.usable_episodes_only:
        unit = "usable_episode"
    captures = prices.keys() & CAPTURE_RATES.values()
    if buys_labels_alone(spec) and prices.keys() & PASSES and not captures:
        prices["capture_rate"], unit = Decimal(0), "usable_hour"
    labelled = (plan.language_share, plan.subtask_share, plan.mask_share)
    payers = {"The vendor for all": Decimal(0), "The buyer": None}
    vendor_pays_egress = answers.values.get("egress_payer") == "The vendor"
    fee = prices.get("setup_fee")
    return Quote(
        vendor=vendor,
        currency=answers.currency,
        unit=unit,
        rate=prices.get("capture_rate"),
        rates={level: prices[key] for level, key in CAPTURE_RATES.items() if key in prices},
        tiers=adjustment.tiers,
        usable_yield=yields[source],
        yield_source=source,
        recollect_above=payers.get(
            str(answers.values.get("recollection_payer")), shares.get("recollection_threshold")
        ),
        episode_seconds=adjustment.episode_seconds,
        qa_rate=prices.get("qa_rate", Decimal(0)),
        passes=tuple(
            AnnotationPass(name=name, rate=prices[key], share=share)
            for (key, name), share in zip(PASSES.items(), labelled, strict=True)
            if key in prices
        ),
        storage_share=shares.get("storage_share", Decimal(0)),
        egress_per_tb=Decimal(0) if vendor_pays_egress else prices.get("egress_price", Decimal(0)),
        needs_conversion=format_suits(bank, answers, spec) is False,
        fees=(Charge(name="One-off fees", amount=fee),) if fee else (),
        own_lines=adjustment.own_lines,
    )


def buys_labels_alone(spec: Spec | None) -> bool:
    """Whether the purchase is for annotation only, so that an offer needs no capture rate."""
    streams = spec.requirement("streams") if spec and not spec.needs_actions else None
    return streams is not None and list(streams.options) == ["Language labels"]


def format_suits(bank: Bank, answers: Answers, spec: Spec | None) -> bool | None:
    """None where the spec names a format and the vendor does not."""
    wanted = spec.requirement("delivery_format") if spec else None
    if wanted is None:
        return True
    part = next((part for part in bank.parts if part.requirement == wanted.key), None)
    return limits.meets(wanted, answers.claim(part)) if part else None
