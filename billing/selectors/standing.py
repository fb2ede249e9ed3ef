"""Where a purchase's contracts stand today. Reads through `.all()`, for `PREFETCH`."""

from collections.abc import Iterator, Sequence

from django.urls import reverse
from django.utils import timezone

from billing.rules.spend import ZERO, Spending
from billing.rules.standing import Concern, ContractStanding, LotYield, OrderStanding
from billing.selectors import spend
from core.db.prefetching import prefetch
from core.templatetags.display import money, number, percent
from pilots.models import Delivery
from pilots.rules import lateness
from pilots.selectors.orders import Order, OrderedLot
from procurement.models import Contract, Purchase
from procurement.selectors import contracts
from sheets.words import plural, some

PREFETCH = spend.PREFETCH
State = Delivery.State


def of_purchase(purchase: Purchase) -> OrderStanding | None:
    """None until a vendor is awarded."""
    prefetch([purchase], "offers__contracts")
    if not any(offer.contracts.all() for offer in purchase.offers.all()):
        return None
    spent = spend.of_purchase(purchase)
    by_offer = {each.account.offer.pk: each.account.order for each in spent.vendors}
    orders = [order for order in by_offer.values() if order and _counts(order)]
    if not orders:
        return None
    each_one = [_contract(order) for order in orders]
    running = any(each.is_running for each in each_one)
    ordered = [
        each.ordered_hours if each.is_running or not running else each.accepted_hours
        for each in each_one
    ]
    worst = max(each_one, key=lambda each: (each.is_running, each.lateness.urgency))
    concerns = [found for pair in zip(orders, each_one, strict=True) for found in _concerns(*pair)]
    concerns += _overrun(purchase, spent.total)
    kinds = ("lateness", "overrun", "lot", "yield", "ended", "owed_hours")
    return OrderStanding(
        ordered_hours=sum(ordered, ZERO),
        accepted_hours=sum((each.accepted_hours for each in each_one), ZERO),
        hours_to_come=sum((each.hours_to_come for each in each_one), ZERO),
        lateness=worst.lateness,
        lateness_vendor=worst.vendor,
        lot_yield=_lot_yield([line for order in orders for line in order.lines]),
        spend=spent.total,
        unconverted=sorted({e.spending.currency for e in spent.vendors if not e.is_in_total}),
        contracts=each_one,
        concerns=sorted(concerns, key=lambda each: (each.tone != "bad", kinds.index(each.kind))),
    )


def _counts(order: Order) -> bool:
    """An award that was superseded before any lot leaves nothing to account for."""
    return bool(order.lines) or order.contract.state != Contract.State.SUPERSEDED


def _contract(order: Order) -> ContractStanding:
    contract, forecast = order.contract, order.forecast
    states = [line.lot.state for line in order.lines]
    judged = [line.lot for line in order.lines if line.lot.closed_at or _has_failed(line.lot)]
    return ContractStanding(
        offer=order.offer.pk,
        vendor=str(order.offer),
        is_running=contract.ended_at is None,
        ordered_hours=forecast.ordered_hours,
        accepted_hours=forecast.accepted_hours,
        lots_accepted=states.count(State.ACCEPTED),
        lots_sent_back=states.count(State.SENT_BACK),
        lots_open=states.count(State.OPEN),
        last_lot_failed=bool(judged) and judged[-1].state != State.ACCEPTED,
        lateness=lateness.judge(
            contract.terms,
            forecast,
            since=timezone.localdate(contracts.on_same_schedule(contract)[0].starts_at),
            ended=contract.ended_at and timezone.localdate(contract.ended_at),
            today=order.today,
        ),
        lot_yield=_lot_yield(order.lines),
        pilot_yield=order.pilot_yield,
    )


def _has_failed(lot: Delivery) -> bool:
    return lot.verdict == Delivery.Verdict.FAIL and not lot.is_inspecting


def _lot_yield(lines: Sequence[OrderedLot]) -> LotYield:
    lots = [line.lot for line in lines if line.usable_share is not None]
    raw = sum((lot.adjusted_hours for lot in lots), ZERO)
    if not raw:
        return LotYield()
    usable = sum((lot.adjusted_usable_hours or ZERO for lot in lots), ZERO)
    promises = [(lot, lot.contract and lot.contract.terms.committed_yield) for lot in lots]
    promised = sum((lot.adjusted_hours * (share or 0) / 100 for lot, share in promises), ZERO)
    return LotYield(
        raw_hours=raw,
        usable_hours=usable,
        share=round(usable / raw, 6),
        committed=round(promised / raw, 6) if all(share for _, share in promises) else None,
        self_reported=any(lot.self_reported for lot in lots),
    )


def _concerns(order: Order, standing: ContractStanding) -> Iterator[Concern]:
    lots = reverse("lots", args=[order.offer.purchase_id])

    def concern(kind: str, tone: str, text: str, url: str = lots) -> Concern:
        return Concern.parse(
            {"kind": kind, "tone": tone, "vendor": standing.vendor, "text": text, "url": url}
        )

    timing, measured = standing.lateness, standing.lot_yield
    if timing.is_late or timing.standing == "stalled":
        yield concern("lateness", timing.tone, f"{timing.headline}. {timing.detail}")
    if timing.standing == "ended":
        got = f"{number(standing.accepted_hours, 1)} of {number(standing.ordered_hours)} hours"
        yield concern("ended", "warn", f"{timing.detail} {got} were accepted.")
    for state, tone, one, many in (
        (State.OPEN, "bad", "has failed, and needs a decision", "have failed, and need a decision"),
        (State.SENT_BACK, "bad", "was sent back", "were sent back"),
        (State.ACCEPTED, "warn", "failed, and was accepted", "failed, and were accepted"),
    ):
        failed = [
            line.lot
            for line in order.lines
            if line.lot.state == state and (state == State.SENT_BACK or _has_failed(line.lot))
        ]
        if len(failed) == 1:
            text = f"{failed[0].title} {one}. {_first_reason(failed[0])}".strip()
            yield concern("lot", tone, text, failed[0].get_absolute_url())
        elif failed:
            yield concern("lot", tone, f"Lots {some([str(lot.number) for lot in failed])} {many}.")
    if measured.is_short:
        shares = f"{percent(measured.share)}, below the committed {percent(measured.committed)}"
        yield concern("yield", "warn", f"The lots’ yield is {shares}.")
    if owed := round(order.owed_hours, 1):
        text = f"{number(owed)} {plural(owed, 'hour is', 'hours are')} owed in recollection."
        yield concern("owed_hours", "warn", text)


def _first_reason(lot: Delivery) -> str:
    """Blank once an appeal has changed the figures on which the verdict rested."""
    is_current = _has_failed(lot) and not lot.adjustments.all()
    return next(iter(lot.reasons), "") if is_current else ""


def _overrun(purchase: Purchase, total: Spending) -> Iterator[Concern]:
    url = reverse("invoices", args=[purchase.pk])
    forecast = f"The forecast of {money(total.forecast, total.currency)} is"
    if total.over_budget:
        text = f"{forecast} {money(total.over_budget, total.currency)} over the budget."
        yield Concern(kind="overrun", tone="bad", text=text, url=url)
    elif total.over_committed:
        text = f"{forecast} {money(total.over_committed, total.currency)} more than was committed."
        yield Concern(kind="overrun", tone="warn", text=text, url=url)
