"""A lot against each term of its contract. A term that nobody has judged is never met."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from core.documents import Document, plain
from pilots.rules.evidence import Breach, PilotInputs
from pilots.rules.figures import MetricDisplay
from pilots.rules.metrics import PilotResult
from pilots.rules.plan import Plan
from pilots.rules.requirements import Measured
from procurement.rules.terms import Terms
from sheets.words import plural

PREFIX = "term-"
WITHHELD = "Its text is not shown, because it names another company."


class LotTerm(Document):
    key: str
    name: str
    agreed: str
    holds: bool | None
    grounds: str
    #: "measured" by Tengate, left to a "person", or a "right" that no lot can meet or miss.
    judged_by: Literal["measured", "person", "right"]


class Arrival(NamedTuple):
    started: date
    #: Of the lot's last batch.
    day: date
    #: Usable hours of this lot and the accepted ones. None until this lot's are known.
    hours: Decimal | None


def judge(
    terms: Terms,
    plan: Plan,
    metrics: PilotResult,
    measured: Sequence[Measured],
    arrival: Arrival | None,
    findings: Mapping[str, tuple[bool, str]],
) -> list[LotTerm]:
    def term(key: str, name: str, agreed: str, found: tuple[bool | None, str] | None) -> LotTerm:
        holds, grounds = found or findings.get(key) or (None, "")
        by: Literal["measured", "person"] = "measured" if found else "person"
        return LotTerm(
            key=key, name=name, agreed=agreed, holds=holds, grounds=grounds, judged_by=by
        )

    def each_term() -> Iterator[LotTerm]:
        for metric in metrics.metrics[:2]:
            if metric.verdict != "waived":
                shown, holds = (
                    MetricDisplay(metric),
                    {"pass": True, "fail": False}.get(metric.verdict),
                )
                value = "" if metric.value is None else shown.value
                yield term(metric.key, shown.name, shown.threshold, (holds, value))
        if limit := plan.requirement("delivery_format"):
            seen = next((m for m in measured if m.requirement.key == limit.key), None)
            found = (
                (seen.meets_limit, seen.figure) if seen and seen.meets_limit is not None else None
            )
            yield term("format", "Format", limit.limit, found)
        if terms.weekly_hours:
            agreed = f"{plain(terms.weekly_hours)} usable hours"
            yield term("weekly", "Weekly rate", agreed, _pace(terms, terms.weekly_hours, arrival))
        if end := terms.end_date:
            came = (arrival.day <= end, f"It arrived on {_day(arrival.day)}.") if arrival else None
            yield term("end", "End date", _day(end), came or (None, ""))
        for number, text in enumerate(terms.conditions, start=1):
            yield term(_condition_key(number), f"Condition {number}", text, None)
        yield LotTerm(
            key="reaudit",
            name="Re-audit",
            agreed="you may audit again" if terms.may_reaudit else "no right to audit again",
            holds=None,
            grounds="A right, which no lot meets or misses.",
            judged_by="right",
        )

    return list(each_term())


def held_to(
    inputs: PilotInputs, terms: Sequence[LotTerm], withheld: Collection[int] = ()
) -> PilotInputs:
    """Adds the terms that the inputs lack. They already hold the metrics and a measured format.

    `withheld` are the numbers of the conditions whose text the vendor may not read.
    """
    own = [t for t in terms if t.judged_by == "person" or t.key in ("weekly", "end")]
    missed = [
        # The vendor reads this, so it holds the term itself in place of a person's note.
        Breach(
            key=PREFIX + each.key, description=f"{each.name} is not met. {_public(each, withheld)}"
        )
        for each in own
        if each.holds is False
    ]
    unjudged = [
        f"{t.name} is not judged." for t in own if t.holds is None and t.judged_by == "person"
    ]
    return inputs.model_copy(
        update={"breaches": (*inputs.breaches, *missed), "pending": (*inputs.pending, *unjudged)}
    )


def _public(term: LotTerm, withheld: Collection[int]) -> str:
    if term.key in map(_condition_key, withheld):
        return WITHHELD
    return (
        f"Agreed: {term.agreed.removesuffix('.')}." if term.judged_by == "person" else term.grounds
    )


def _condition_key(number: int) -> str:
    return f"condition-{number}"


def _pace(terms: Terms, weekly: Decimal, arrival: Arrival | None) -> tuple[bool | None, str]:
    """Hours fall due at the end of each whole week, so an early lot makes up for a small one."""
    if arrival is None or arrival.hours is None:
        return None, ""
    weeks = max((arrival.day - arrival.started).days, 0) // 7
    due = min(weekly * weeks, terms.usable_hours)
    owed = f"{due:,.1f} were due after {weeks} {plural(weeks, 'week')}"
    grounds = f"{arrival.hours:,.1f} hours with the accepted lots; "
    grounds += f"{owed}." if weeks else "none fall due until the first week ends."
    return arrival.hours >= due, grounds


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
