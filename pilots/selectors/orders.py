"""A vendor's lots against its contract. Reads through `.all()`, for `PREFETCH`."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from django.utils import timezone

from core.db.prefetching import prefetch
from pilots.models import Delivery
from pilots.rules import lots as rules
from pilots.rules import order_charts
from pilots.rules.lots import LotAccount, OrderForecast
from procurement.models import Contract, Offer

PREFETCH = ("contracts", "deliveries__contract", "deliveries__adjustments")
#: Usable hours are rounded and raw ones are not, so a faultless lot can fall short by less.
LEAST_OWED_HOURS = Decimal("0.0001")


@dataclass(frozen=True)
class OrderedLot:
    lot: Delivery
    account: LotAccount | None
    usable_share: Decimal | None
    #: In points, against the pilot's yield.
    drift: Decimal | None
    #: By the other accepted lots, when this one was accepted. For an open lot, now.
    owed_before: Decimal = Decimal(0)

    @property
    def is_accepted(self) -> bool:
        return self.lot.state == Delivery.State.ACCEPTED and self.account is not None

    @property
    def cleared_hours(self) -> Decimal:
        """The owed hours that it replaced, once it is accepted."""
        if self.account and self.is_accepted and self.lot.is_replacement:
            return rules.cleared(self.owed_before, self.account)
        return Decimal(0)


@dataclass(frozen=True)
class Order:
    offer: Offer
    #: The latest, which may have ended.
    contract: Contract
    started: date
    today: date
    pilot_yield: Decimal | None
    lines: list[OrderedLot]

    @cached_property
    def accepted(self) -> list[tuple[date, LotAccount]]:
        return [
            (timezone.localdate(line.lot.closed_at), line.account)
            for line in self.lines
            if line.lot.state == Delivery.State.ACCEPTED and line.account
        ]

    @property
    def payable_hours(self) -> Decimal:
        return sum((account.payable_hours for _, account in self.accepted), Decimal(0))

    @property
    def owed_hours(self) -> Decimal:
        """Still to be recollected, after the replacement lots."""
        owed = sum((account.owed_hours for _, account in self.accepted), Decimal(0))
        return owed - sum(line.cleared_hours for line in self.lines)

    @property
    def totals(self) -> dict[str, Decimal]:
        """As `amounts`, with every line of the rate card."""
        totals: dict[str, Decimal] = {}
        for _, account in self.accepted:
            totals[account.currency] = totals.get(account.currency, 0) + account.total
        return totals

    def line(self, lot: Delivery) -> OrderedLot:
        return next(line for line in self.lines if line.lot == lot)

    @property
    def amounts(self) -> dict[str, Decimal]:
        """For capture alone. By currency, since a later record may change it."""
        totals: dict[str, Decimal] = {}
        for _, account in self.accepted:
            totals[account.currency] = totals.get(account.currency, 0) + account.amount
        return totals

    @property
    def forecast(self) -> OrderForecast:
        found = rules.forecast(self.contract.terms, self.started, self._arrivals, self.today)
        if self.contract.ended_at and found.share < 1:
            # No more lots will come, so there is nothing to forecast.
            unknown = dict.fromkeys(("weekly_hours", "finishes_on", "holds"))
            return found.model_copy(update=unknown)
        return found

    @property
    def hours_chart(self) -> dict[str, object]:
        return order_charts.hours(self.contract.terms, self.started, self._arrivals, self.today)

    @property
    def yield_chart(self) -> dict[str, object]:
        committed = self.contract.terms.committed_yield
        shares = {
            line.lot.number: line.usable_share
            for line in self.lines
            if line.usable_share is not None
        }
        return order_charts.trend(shares, self.pilot_yield, committed and committed / 100)

    @property
    def _arrivals(self) -> list[tuple[date, Decimal]]:
        return [(day, account.usable_hours) for day, account in self.accepted]


def offer_order(offer: Offer) -> Order:
    """For an offer that has, or had, a contract."""
    contracts = list(offer.contracts.all())
    deliveries = prefetch(offer.deliveries.all(), "contract", "adjustments")
    pilots = [each for each in deliveries if each.kind == Delivery.Kind.PILOT]
    piloted = _share(pilots[-1]) if pilots else None
    lines = []
    for lot in (each for each in deliveries if each.is_lot):
        share = _share(lot)
        drift = None if share is None or piloted is None else (share - piloted) * 100
        lines.append(OrderedLot(lot, account(lot), share, drift))
    started = timezone.localdate(contracts[0].starts_at)
    return Order(offer, contracts[-1], started, timezone.localdate(), piloted, _with_owed(lines))


def _with_owed(lines: list[OrderedLot]) -> list[OrderedLot]:
    """A replacement clears only what was owed when it was accepted."""
    owed, accepted = Decimal(0), {}
    in_order = sorted(
        (line.lot.closed_at, line.lot.number, line) for line in lines if line.is_accepted
    )
    for *_, line in in_order:
        assert line.account is not None
        accepted[line.lot] = found = replace(line, owed_before=owed)
        owed += line.account.owed_hours - found.cleared_hours
    return [accepted.get(line.lot) or replace(line, owed_before=owed) for line in lines]


def account(lot: Delivery) -> LotAccount | None:
    """Under the terms with which the lot was opened. None until its yield is final.

    It includes the hours that appeals added after the lot was accepted.
    """
    usable = lot.adjusted_usable_hours
    if usable is None or lot.is_inspecting or lot.is_in_review or lot.contract is None:
        return None
    found = rules.account(lot.adjusted_hours, usable, lot.contract.terms)
    is_rounding = 0 < found.owed_hours < LEAST_OWED_HOURS
    return found.model_copy(update={"owed_hours": Decimal(0)}) if is_rounding else found


def _share(delivery: Delivery) -> Decimal | None:
    if delivery.adjustments.all():
        return (delivery.adjusted_usable_hours or 0) / delivery.adjusted_hours
    return None if delivery.is_inspecting else delivery.result.metric("yield").value
