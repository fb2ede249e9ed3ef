"""What five answers settle about a new purchase: its spec, approach and cost assumptions."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.documents import plain
from core.errors import DomainError
from procurement.rules import planning
from procurement.rules.rate_card import CostPlan, ordered_hours
from procurement.rules.spec import Section, Spec, with_unit

MAX_HOURS = 10_000_000
MAX_ROBOT_LENGTH = 100
#: The longest usual time from the start of a purchase to its contract.
WEEKS_TO_CONTRACT = {"informal": 1, "pilot_first": 3, "rfp": 4, "hybrid": 5}
#: How a starter words the time that the vendor has.
_TIME_ALLOWED = re.compile(r"within \d+ weeks of [a-z ]+")
#: How `filled_spec` words the day by which the data is needed.
_DEADLINE = re.compile(r"\bby\s+(\d{1,2}\s+[A-Za-z]+\s+\d{4})\b", re.IGNORECASE)
_MARKDOWN = re.compile(r"[\\`*_\[\]<&]")


@dataclass(frozen=True)
class DataKind:
    """What a starter implies beyond its spec."""

    #: The section that names the robot, and the sentence that does.
    robot_section: str
    robot_sentence: str
    #: Whether that sentence replaces the section's first, which describes a robot in general.
    replaces_first: bool
    gigabytes_per_hour: int
    #: The share of the hours that the starter has cut into subtasks.
    subtask_share: Decimal
    #: A middling reference price, which sizes a purchase that has no budget in dollars.
    dollars_per_hour: int


_QUARTER = Decimal("0.25")
KINDS = {
    "teleoperated": DataKind("Robot and actions", "The robot is: {}.", True, 30, _QUARTER, 45),
    "two_arm": DataKind("Robot and actions", "The two arms are: {}.", True, 45, _QUARTER, 60),
    "egocentric": DataKind("Intended use", "Our robot is: {}.", False, 10, Decimal(0), 25),
    "annotation": DataKind("Source data", "Our robot is: {}.", False, 0, _QUARTER, 15),
}


@dataclass(frozen=True)
class Needs:
    """An answer that is left out leaves the starter as it is."""

    starter: str
    robot: str = ""
    hours: Decimal | None = None
    needed_by: date | None = None
    budget: Decimal | None = None

    @property
    def kind(self) -> DataKind:
        return KINDS[self.starter]


def check(needs: Needs, today: date) -> None:
    if needs.hours is not None and not 1 <= needs.hours <= MAX_HOURS:
        raise DomainError.at("hours", f"Give from 1 to {MAX_HOURS:,} hours.")
    if needs.needed_by and needs.needed_by <= today:
        raise DomainError.at("needed_by", "Choose a day after today.")
    if needs.budget is not None and needs.budget <= 0:
        raise DomainError.at("budget", "Give more than zero, or leave it out.")


def title(needs: Needs, spec: Spec) -> str:
    hours = needs.hours and with_unit(plain(needs.hours), "") + " h"
    return ", ".join(str(part) for part in (spec.title, needs.robot, hours) if part)[:200]


def advice(needs: Needs, spec: Spec, currency: str) -> planning.Advice | None:
    """None if neither the hours nor the budget is known."""
    if needs.hours is None and needs.budget is None:
        return None
    hours = needs.hours or ordered_hours(spec)
    dollars = needs.budget if currency.upper() == "USD" else None
    return planning.advise(
        hours=hours,
        budget=dollars or hours * needs.kind.dollars_per_hour,
        shortlist=0,
        can_pilot=True,
        open_data=False,  # The hours given are already those to buy.
    )


def filled_spec(needs: Needs, starter: Spec, approach: str, today: date) -> Spec:
    """The weekly rate is what finishes on time, or in the starter's time if no day is given."""
    usual = starter.requirement("weekly_hours")
    assert usual
    assert usual.value
    limits: dict[str, Decimal] = {}
    if needs.hours or needs.needed_by:
        hours = needs.hours or ordered_hours(starter)
        if needs.needed_by:
            weeks = max((needs.needed_by - today).days // 7 - WEEKS_TO_CONTRACT[approach], 1)
        else:
            weeks = math.ceil(ordered_hours(starter) / usual.value)
        weekly = min(Decimal(math.ceil(hours / weeks)), hours)
        limits = {"usable_hours": hours, "weekly_hours": weekly}
    sections = [
        Section(
            heading=section.heading,
            text=_text(needs, section),
            requirements=[
                item.model_copy(update={"value": limits.get(item.key, item.value)})
                for item in section.requirements
            ],
        )
        for section in starter.sections
    ]
    return Spec.parse({**dict(starter), "sections": sections})


def past_deadlines(spec: Spec, today: date) -> list[tuple[str, date]]:
    """Each with its section's heading. A spec that was copied keeps the earlier purchase's day."""
    found = []
    for section in spec.sections:
        for words in _DEADLINE.findall(section.text):
            with suppress(ValueError):  # Not a date, as in "by 12 operators 2027".
                found.append((section.heading, date(*time.strptime(words, "%d %B %Y")[:3])))
    return [(heading, day) for heading, day in found if day < today]


def cost_plan(needs: Needs) -> CostPlan:
    """The hours are left to follow the spec. No starter asks for masks."""
    if needs.hours is None:
        return CostPlan()
    return CostPlan(
        terabytes=round(needs.hours * needs.kind.gigabytes_per_hour / 1000, 2),
        subtask_share=needs.kind.subtask_share,
        mask_share=Decimal(0),
    )


def _text(needs: Needs, section: Section) -> str:
    text, kind = section.text, needs.kind
    if day := needs.needed_by:
        text = _TIME_ALLOWED.sub(f"by {day.day} {day:%B %Y}", text)
    if needs.robot and section.heading == kind.robot_section:
        named = kind.robot_sentence.format(_MARKDOWN.sub(r"\\\g<0>", needs.robot.rstrip(".")))
        text = f"{named} {text.partition('. ')[2]}" if kind.replaces_first else f"{text} {named}"
    return text
