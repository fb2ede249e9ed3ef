"""What a lot is worth under its contract, and how the order is coming along."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from math import ceil

from core.documents import Document, Number
from procurement.rules import cost
from procurement.rules.terms import Terms

#: Deliveries are weekly, so a shorter period would overstate the pace of the first lot.
SHORTEST_PACE_DAYS = 7
LONGEST_FORECAST_DAYS = 36_500


class LotAccount(Document):
    raw_hours: Number
    usable_hours: Number
    payable_hours: Number
    #: To be recollected at the vendor's cost.
    owed_hours: Number
    amount: Number
    currency: str


class OrderForecast(Document):
    ordered_hours: Number
    accepted_hours: Number
    weekly_hours: Number | None = None
    finishes_on: date | None = None
    #: None without an end date, or with nothing yet to go by.
    holds: bool | None = None

    @property
    def share(self) -> Decimal:
        return self.accepted_hours / self.ordered_hours


def account(raw: Decimal, usable: Decimal, terms: Terms) -> LotAccount:
    """A price by the usable hour is the same as free recollection of every rejected hour."""
    threshold = Decimal(0) if terms.price_per == "usable_hour" else terms.recollection_threshold
    hours = cost.payable(raw, usable, None if threshold is None else threshold / 100)
    return LotAccount(
        raw_hours=raw,
        usable_hours=usable,
        amount=hours.payable_hours * terms.price,
        currency=terms.currency,
        **hours.model_dump(),
    )


def forecast(
    terms: Terms, started: date, accepted: Sequence[tuple[date, Decimal]], today: date
) -> OrderForecast:
    """At the pace since the contract began. `accepted` is each lot's day and usable hours."""
    total, finish, weekly = Decimal(0), None, None
    for day, hours in sorted(accepted):
        total += hours
        if finish is None and total >= terms.usable_hours:
            finish = day
    if total:
        days = max(((finish or today) - started).days, SHORTEST_PACE_DAYS)
        weekly = total * 7 / days
        left = ceil((terms.usable_hours - total) * days / total)
        finish = finish or today + timedelta(days=min(left, LONGEST_FORECAST_DAYS))
    holds = None
    if terms.end_date and (finish or today > terms.end_date):
        holds = (finish or today) <= terms.end_date
    return OrderForecast(
        ordered_hours=terms.usable_hours,
        accepted_hours=total,
        weekly_hours=weekly,
        finishes_on=finish,
        holds=holds,
    )
