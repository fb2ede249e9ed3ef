"""How an order stands against its end date."""

from datetime import date
from typing import Literal

from pydantic import Field

from core.documents import Document
from pilots.rules.lots import OrderForecast
from procurement.rules.terms import Terms
from sheets.words import count

#: The most pressing first.
TONES = {
    "overdue": "bad",
    "late": "bad",
    "stalled": "warn",
    "unknown": "idle",
    "on_time": "good",
    "ended": "warn",
    "complete": "good",
}
LONGEST_STATED_DAYS = 730
#: A small first lot gives a pace from which no date should be quoted.
MOST_STATED_YEARS = 10


class Lateness(Document):
    standing: Literal["overdue", "late", "stalled", "unknown", "on_time", "ended", "complete"] = (
        Field(
            description="overdue: past the end date. late: forecast to miss it. stalled: no hours "
            "are accepted, though a week's are due. unknown: no end date, or no pace yet."
        )
    )
    end_date: date | None = None
    finishes_on: date | None = Field(default=None, description="At the pace so far.")
    days_late: int = Field(
        default=0, description="From the end date to `finishes_on`, or to today without a pace."
    )
    headline: str = Field(description='Such as "7 weeks late".')
    detail: str

    @property
    def is_late(self) -> bool:
        return self.standing in ("overdue", "late")

    @property
    def tone(self) -> str:
        return "warn" if self.standing == "complete" and self.days_late else TONES[self.standing]

    @property
    def urgency(self) -> tuple[int, int]:
        """Of several orders, the one with the highest stands for all."""
        rank = 0 if self.is_late else -list(TONES).index(self.standing)
        return rank, self.days_late


def judge(
    terms: Terms, forecast: OrderForecast, *, since: date, ended: date | None, today: date
) -> Lateness:
    """`since` is the day from which the weekly hours fall due."""
    end, finish = terms.end_date, forecast.finishes_on
    late = max(((finish or today) - end).days, 0) if end else 0
    due = f"Due {_day(end)}." if end else "The contract has no end date."
    pace = f"At this pace, complete on {_day(finish)}." if finish else "No hours are accepted yet."
    if is_years_away(finish, today):
        pace = f"At this pace, it will take over {MOST_STATED_YEARS} years."

    def found(standing: str, headline: str, detail: str, days_late: int = late) -> Lateness:
        known = {"end_date": end, "finishes_on": finish, "days_late": days_late}
        return Lateness.parse(
            known | {"standing": standing, "headline": headline, "detail": detail}
        )

    if finish and forecast.share >= 1:
        headline = f"Finished {span(late)} late" if late else "Complete"
        return found("complete", headline, f"{due} Completed on {_day(finish)}.")
    if ended:
        return found("ended", "Ended early", f"The contract ended on {_day(ended)}.", 0)
    if end and today > end:
        headline = f"{span(late)} {'late' if finish else 'overdue'}"
        return found("overdue", headline.capitalize(), f"It was due on {_day(end)}. {pace}")
    if late:
        return found("late", f"{span(late)} late".capitalize(), f"{due} {pace}")
    if not finish and terms.weekly_hours and (waited := (today - since).days) >= 7:
        return found("stalled", "Behind", f"{due} No hours are accepted after {span(waited)}.")
    if finish and end:
        return found("on_time", "On time", f"{due} {pace}")
    return found(
        "unknown",
        "Too early to tell" if end else "No end date",
        f"{due * bool(end)} {pace}".strip(),
    )


def is_years_away(finish: date | None, today: date) -> bool:
    return finish is not None and (finish - today).days > MOST_STATED_YEARS * 365


def span(days: int) -> str:
    if days > LONGEST_STATED_DAYS:
        return "over 2 years"
    return count(days, "day") if days < 14 else count(round(days / 7), "week")


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
