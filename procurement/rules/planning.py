"""Advice before a purchase. Sums are US dollars, and reference figures from vendors' guides."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from core.documents import Document, Number
from core.errors import DomainError
from procurement.rules.cost import rig_amortisation

#: The least number of hours, or percentage, that is calculated with.
LEAST = Decimal("0.01")
INFORMAL_BELOW_HOURS = 20
RFP_ABOVE_BUDGET = 25_000
TOP_UP = (Decimal("0.1"), Decimal("0.3"))
SMALL_BELOW_HOURS, LARGE_ABOVE_HOURS = 50, 300


class Span(Document):
    low: Number
    high: Number

    def times(self, factor: Decimal) -> "Span":
        return Span(low=self.low * factor, high=self.high * factor)


def _span(low: int | Decimal, high: int | Decimal) -> Span:
    return Span(low=Decimal(low), high=Decimal(high))


@dataclass(frozen=True)
class SourcingApproach:
    name: str
    stages: str
    time: str
    effort: str
    #: What the data tends to cost over that of a piloted purchase.
    penalty: str
    suits: str


WAYS = {
    "informal": SourcingApproach(
        "Informal",
        "A short spec, quotes, decision",
        "3–10 days",
        "None",
        "+20–40%",
        "Less than 20 hours",
    ),
    "rfp": SourcingApproach(
        "RFP and scorecard",
        "Spec, RFP, gates, scoring, decision",
        "2–4 weeks",
        "20–30 person-hours",
        "+5–15%",
        "Over USD 25,000 per year, with several candidates",
    ),
    "pilot_first": SourcingApproach(
        "Pilot first",
        "Spec, gates and a pilot with one or two vendors, decision",
        "2–3 weeks per pilot",
        "USD 1,500–4,500 and an engineer-week per pilot",
        "Baseline",
        "A shortlist that you know, and settled evaluation tasks",
    ),
    "open_data": SourcingApproach(
        "Open data and top-up",
        "Licence review, then any other approach for 10–30% of the hours",
        "1–2 weeks",
        "Engineering time",
        "Depends on the approach for the top-up",
        "Pretraining, then fine-tuning",
    ),
    "hybrid": SourcingApproach(
        "Hybrid",
        "Spec, RFP to 5–8 vendors, gates, scoring, a pilot with the best one or two, decision",
        "3–5 weeks",
        "An RFP plus a pilot",
        "Baseline",
        "Over USD 25,000 per year",
    ),
}


class Advice(Document):
    approach: Literal["informal", "rfp", "pilot_first", "hybrid"]
    reason: str
    #: The hours still to buy, if open data supplies the rest.
    top_up_hours: Span | None

    @property
    def way(self) -> SourcingApproach:
        return WAYS[self.approach]


def advise(
    *, hours: Decimal, budget: Decimal, shortlist: int, can_pilot: bool, open_data: bool
) -> Advice:
    """`budget` is for a year. `shortlist` counts the vendors that the team already trusts."""
    top_up = _span(*TOP_UP).times(hours) if open_data else None
    if (top_up.high if top_up else hours) < INFORMAL_BELOW_HOURS and budget <= RFP_ABOVE_BUDGET:
        approach = "informal"
        reason = "For so few hours, a formal process would cost more than it saves."
    elif not can_pilot:
        approach = "rfp"
        reason = "You can't run a pilot, so check the claims with gates and blind scoring."
    elif 1 <= shortlist <= 2:
        approach = "pilot_first"
        reason = "You already have a shortlist, so spend the effort on measuring their data."
    elif budget > RFP_ABOVE_BUDGET:
        approach = "hybrid"
        reason = "At this budget it pays to compare several vendors, and then to measure the best."
    else:
        approach = "pilot_first"
        reason = (
            "This budget is too small for a full RFP. Pick one or two vendors and measure them."
        )
    return Advice.parse({"approach": approach, "reason": reason, "top_up_hours": top_up})


class QaLayer(Document):
    name: str
    covers: str
    catches: str
    misses: str
    start: str
    #: For each hour delivered, not each hour looked at.
    hourly: Span


CHECKS = QaLayer(
    name="Automated checks",
    covers="Every episode",
    catches="Faults in the signals, which cause 60–70% of rejections",
    misses="Meaning and distribution",
    start="Week one",
    hourly=_span(1, 2),
)
REVIEW = QaLayer(
    name="Human review",
    covers="20%, and whatever is flagged",
    catches="Wrong labels and poor strategy",
    misses="Faults shorter than a frame, and what is not sampled",
    start="Month one",
    hourly=_span(3, 6),
)
FULL_REVIEW = REVIEW.model_copy(
    update={
        "covers": "Every episode, informally",
        "misses": "Faults shorter than a frame",
        "hourly": _span(8, 15),
    }
)
PROBE = QaLayer(
    name="Probe policy",
    covers="Each batch",
    catches="Narrow or useless batches",
    misses="Which episode is at fault",
    start="Quarter one",
    hourly=_span(1, 4),
)
OUTSOURCED = _span(5, 12)


class QaStack(Document):
    layers: list[QaLayer]
    hourly: Span
    monthly: Span
    #: A month of audited outsourcing, where that can stand in for the layers.
    outsourced_monthly: Span | None
    #: Whether units, axes and names must be audited across sources. No reference prices that.
    audits_conventions: bool


def qa_stack(*, monthly_hours: Decimal, vendors: int) -> QaStack:
    if vendors > 1:
        layers = [CHECKS, REVIEW, PROBE.model_copy(update={"covers": "Each batch of each vendor"})]
    elif monthly_hours < SMALL_BELOW_HOURS:
        layers = [CHECKS, FULL_REVIEW]
    else:
        layers = [CHECKS, REVIEW, PROBE]
    hourly = _span(sum(it.hourly.low for it in layers), sum(it.hourly.high for it in layers))
    may_outsource = vendors == 1 and monthly_hours > LARGE_ABOVE_HOURS
    return QaStack(
        layers=layers,
        hourly=hourly,
        monthly=hourly.times(monthly_hours),
        outsourced_monthly=OUTSOURCED.times(monthly_hours) if may_outsource else None,
        audits_conventions=vendors > 1,
    )


class RigCost(Document):
    recorded_hours: Number
    hourly: Number


def rig_cost(
    *, price: Decimal, months: int, days: int, shifts: int, hours: Decimal, utilisation: Decimal
) -> RigCost:
    """`utilisation` is a percentage."""
    if shifts * hours > 24:
        raise DomainError.at("shifts", "These shifts add up to more than 24 hours a day.")
    share = utilisation / 100
    return RigCost(
        recorded_hours=months * days * shifts * hours * share,
        hourly=rig_amortisation(
            price=price, months=months, days=days, shifts=shifts, hours=hours, utilisation=share
        ),
    )


#: Each question, to which the good answer is yes, and what to do about a no.
SYMPTOMS = {
    "spec_written": (
        "Could you send a vendor your acceptance spec today?",
        "Start a purchase to get a draft spec, then adapt it.",
    ),
    "yield_known": (
        "Do you know what share of the hours that you bought went into training?",
        "Measure the yield of your last delivery. Typically 15–30% of the hours are lost.",
    ),
    "loads_quickly": (
        "Does a new delivery load within a few hours of an engineer's time?",
        "Name the format in the spec, and time the loader in a pilot.",
    ),
    "choice_defended": (
        "Could you show in figures why you chose your vendor?",
        "Lock a rubric before offers arrive, and compare the cost per usable hour.",
    ),
    "no_debugging": (
        "Have you got through this quarter without debugging a fault in bought data?",
        "Run the automated checks on every lot before you accept it.",
    ),
}


class Diagnosis(Document):
    #: None while the unanswered questions could still decide it.
    is_bottleneck: bool | None
    unanswered: int
    remedies: list[str]


def diagnose(**answers: bool | None) -> Diagnosis:
    """Two bad answers make procurement the bottleneck. No answer is never a good one."""
    remedies = [remedy for key, (_, remedy) in SYMPTOMS.items() if answers.get(key) is False]
    unanswered = sum(answers.get(key) is None for key in SYMPTOMS)
    is_open = len(remedies) < 2 <= len(remedies) + unanswered
    return Diagnosis(
        is_bottleneck=None if is_open else len(remedies) >= 2,
        unanswered=unanswered,
        remedies=remedies,
    )


Way = SourcingApproach
