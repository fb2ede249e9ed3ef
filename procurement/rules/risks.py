"""Notes on what an offer's cost does not show. None of them changes the cost."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from core.documents import Document, plain
from procurement.rules import rate_card
from procurement.rules.cost import cents, rig_amortisation
from procurement.rules.questions import Answers, Bank, Kind
from procurement.rules.rate_card import CostPlan
from procurement.rules.spec import Spec
from sheets.words import plural

SHIFT_HOURS, DAYS_A_MONTH = 8, 22
#: Reference figures. The price is in US dollars.
RIG_PRICE, TRAINED_HOURS = Decimal(20_000), 200
#: The shifts' worth of recording a day at which the reference rig costs about 9 an hour.
BUSY_RIG = Decimal("0.7")

Stated = Mapping[str, Decimal]


class RiskNote(Document):
    topic: str
    text: str
    #: None where the vendor has not said enough to tell.
    is_risk: bool | None


def notes(
    bank: Bank, answers: Answers, spec: Spec | None, plan: CostPlan, currency: str
) -> list[RiskNote]:
    numbers = rate_card.stated(bank, answers, Kind.NUMBER)
    numbers |= rate_card.stated(bank, answers, Kind.PERCENTAGE)
    asked = {part.key for part in bank.parts}
    found = []
    if {"shifts", "rig_utilisation"} <= asked:
        found.append(_rigs(numbers, plan, currency))
    if "operator_hours" in asked:
        found.append(_operators(numbers))
    return [*found, *_promises(numbers), *uncounted(bank, answers, spec, plan)]


def uncounted(bank: Bank, answers: Answers, spec: Spec | None, plan: CostPlan) -> list[RiskNote]:
    """What the cost takes as nothing for want of a figure, so that the true one may be higher."""
    found = []
    if any(
        question.key in answers.withheld
        and part.key in rate_card.EXTRA_PRICES - set(answers.values)
        for question in bank.questions
        for part in question.parts
    ):
        text = "The vendor will not state some of its prices, and those are not counted."
        found.append(RiskNote(topic="Prices", text=text, is_risk=True))
    if answers.values.get("egress_payer") == "The buyer":
        gap = "its price is not stated" if "egress_price" not in answers.values else ""
        if gap := gap or ("" if plan.terabytes else "the assumptions give no size in terabytes"):
            text = f"You pay for egress, and it is not counted: {gap}."
            found.append(RiskNote(topic="Egress", text=text, is_risk=True))
    if rate_card.format_suits(bank, answers, spec) is None:
        text = "No format is stated, so no conversion is counted."
        found.append(RiskNote(topic="Format", text=text, is_risk=None))
    return found


def _rigs(numbers: Stated, plan: CostPlan, currency: str) -> RiskNote:
    topic, shifts, busy = "Rig amortisation", numbers.get("shifts"), numbers.get("rig_utilisation")
    if shifts is None or busy is None:
        return RiskNote(topic=topic, text="Shifts or utilisation are not stated.", is_risk=None)
    if not shifts * busy or busy > 100:
        return RiskNote(topic=topic, text="No rig could work as stated.", is_risk=True)
    price, currency = (plan.rig_price, currency) if plan.rig_price else (RIG_PRICE, "USD")
    hourly = rig_amortisation(
        price=price,
        shifts=1,
        hours=SHIFT_HOURS * shifts,
        days=DAYS_A_MONTH,
        months=plan.rig_months,
        utilisation=busy / 100,
    )
    pattern = f"{plain(shifts)} {plural(shifts, 'shift')} at {plain(busy)}%"
    text = f"On {pattern}, a rig costs {currency} {cents(hourly):,} for each hour recorded."
    return RiskNote(topic=topic, text=text, is_risk=shifts * busy / 100 < BUSY_RIG)


def _operators(numbers: Stated) -> RiskNote:
    topic, hours = "Operator turnover", numbers.get("operator_hours")
    if hours is None:
        return RiskNote(topic=topic, text="The hours logged are not stated.", is_risk=None)
    green = hours < TRAINED_HOURS
    text = f"The median operator has logged {hours:,f} hours"
    text += f", and is still learning until about {TRAINED_HOURS}." if green else "."
    return RiskNote(topic=topic, text=text, is_risk=green)


def _promises(numbers: Stated) -> Iterator[RiskNote]:
    """Commitments that the vendor's own figures do not support."""
    promised, rejected = numbers.get("committed_yield"), numbers.get("rejection_rate")
    if promised is not None and rejected is not None and promised > 100 - rejected:
        text = f"It commits to {plain(promised)}%, but has measured {plain(100 - rejected)}%."
        yield RiskNote(topic="Yield", text=text, is_risk=True)
    if {"weekly_hours", "rig_count", "shifts", "rig_utilisation"} <= numbers.keys():
        daily = numbers["rig_count"] * numbers["shifts"] * SHIFT_HOURS
        most = 7 * daily * numbers["rig_utilisation"] / 100
        if numbers["weekly_hours"] > most:
            text = (
                f"It promises {numbers['weekly_hours']:,f} usable hours a week, but its rigs "
                f"would record {most:,.0f} in seven days of {SHIFT_HOURS}-hour shifts."
            )
            yield RiskNote(topic="Throughput", text=text, is_risk=True)
