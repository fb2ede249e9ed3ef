"""What a lot is worth under its contract, and how the order is coming along."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from math import ceil

from pydantic import Field

from core.documents import Document, Number, plain
from procurement.rules import cost
from procurement.rules.contract_rates import STORAGE, RateCard, price_in_words
from procurement.rules.terms import Terms

#: Deliveries are weekly, so a shorter period would overstate the pace of the first lot.
SHORTEST_PACE_DAYS = 7
LONGEST_FORECAST_DAYS = 36_500


class LotLine(Document):
    """One charge for a lot, from the contract's price or its rate card."""

    key: str = Field(description="capture, qa, language, subtask, mask or storage.")
    name: str
    hours: Number | None = Field(description="None for storage, which is a share of capture.")
    rate: Number = Field(description="Per hour. For storage, the percentage of capture.")
    #: As in "80 payable hours at USD 40.00".
    basis: str
    amount: Number = Field(description="Rounded half up to the cent.")


class LotAccount(Document):
    raw_hours: Number
    usable_hours: Number
    payable_hours: Number
    #: To be recollected at the vendor's cost.
    owed_hours: Number
    amount: Number = Field(description="For capture alone, unrounded.")
    currency: str
    lines: tuple[LotLine, ...] = ()
    total: Number = Field(
        default=Decimal(0), description="The sum of the lines: all that the lot costs."
    )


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
    lines = tuple(_lines(raw, usable, hours.payable_hours, terms))
    return LotAccount(
        raw_hours=raw,
        usable_hours=usable,
        amount=hours.payable_hours * terms.price,
        currency=terms.currency,
        lines=lines,
        total=sum((line.amount for line in lines), Decimal(0)),
        **hours.model_dump(),
    )


def _lines(raw: Decimal, usable: Decimal, payable: Decimal, terms: Terms) -> Iterator[LotLine]:
    """As in the all-in cost: QA is for every raw hour, and labels are for usable hours."""

    def hourly(key: str, name: str, hours: Decimal, kind: str, rate: Decimal) -> LotLine:
        count = f"{Decimal(plain(round(hours, 4))):,f} {kind} hour{'s' * (hours != 1)}"
        basis = f"{count} at {price_in_words(rate, terms.currency)}"
        amount = cost.cents(hours * rate)
        return LotLine(key=key, name=name, hours=hours, rate=rate, basis=basis, amount=amount)

    card = terms.rate_card or RateCard()
    yield hourly("capture", "Capture", payable, "payable", terms.price)
    if card.qa_rate:
        yield hourly("qa", "QA", raw, "raw", card.qa_rate)
    for each in card.labels:
        yield hourly(each.key, each.name, usable * each.share / 100, "labelled", each.rate)
    if share := card.storage_share:
        amount = cost.cents(payable * terms.price * share / 100)
        basis = f"{plain(share)}% of capture"
        yield LotLine(
            key="storage", name=STORAGE, hours=None, rate=share, basis=basis, amount=amount
        )


def cleared(owed: Decimal, replacement: LotAccount) -> Decimal:
    """How many of the hours owed a replacement lot clears. It may leave some owed of its own."""
    return min(owed, replacement.raw_hours)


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
