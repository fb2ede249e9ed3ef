"""The budget of a purchase, and what its vendors charge. Reads through `.all()`, for `PREFETCH`."""

from dataclasses import dataclass
from decimal import Decimal

from billing.models import Budget
from billing.rules import spend as rules
from billing.rules.spend import ZERO, Spending
from billing.selectors import accounts
from billing.selectors.accounts import Account
from core.db.prefetching import prefetch
from pilots.selectors.orders import Order
from procurement.models import Purchase
from procurement.selectors import costs

PREFETCH = (*accounts.PREFETCH, "budget", "cost_plans")


@dataclass(frozen=True)
class VendorSpend:
    """In one currency. A vendor has two only if a later record changed it."""

    account: Account
    spending: Spending
    #: Behind the forecast: "delivered", "piloted", "committed" or "assumed". Blank without hours.
    yield_source: str
    usable_share: Decimal | None
    #: False where the cost plan has no exchange rate for it.
    is_in_total: bool


@dataclass(frozen=True)
class PurchaseSpend:
    purchase: Purchase
    #: In the purchase's currency, at the exchange rates of its cost plan.
    total: Spending
    vendors: list[VendorSpend]

    @property
    def is_converted(self) -> bool:
        return any(
            each.is_in_total and each.spending.currency != self.total.currency
            for each in self.vendors
        )


def of_purchase(purchase: Purchase) -> PurchaseSpend:
    """It loads what `PREFETCH` has not."""
    prefetch([purchase], *PREFETCH)
    rates = {each.currency: each.rate for each in costs.plan(purchase).exchange_rates}
    rates[purchase.currency] = Decimal(1)
    vendors = []
    for account in accounts.of_purchase(purchase):
        source, share = _expected_yield(account.order) if account.order else ("", None)
        for currency in account.currencies:
            spending = _spending(account, currency, share)
            vendors.append(VendorSpend(account, spending, source, share, currency in rates))
    parts = [
        each.spending.converted(purchase.currency, rates[each.spending.currency])
        for each in vendors
        if each.is_in_total
    ]
    total = rules.added(purchase.currency, parts).judged(Budget.of(purchase).amount)
    return PurchaseSpend(purchase, total, vendors)


def _expected_yield(order: Order) -> tuple[str, Decimal]:
    raw = sum(account.raw_hours for _, account in order.accepted)
    usable = sum(account.usable_hours for _, account in order.accepted)
    committed = order.contract.terms.committed_yield
    known = {
        "delivered": Decimal(usable) / raw if raw else None,
        "piloted": order.pilot_yield,
        "committed": committed and committed / 100,
    }
    return next(((name, share) for name, share in known.items() if share), ("assumed", Decimal(1)))


def _spending(account: Account, currency: str, share: Decimal | None) -> Spending:
    standing = [
        each
        for each in account.invoices
        if each.invoice.currency == currency and not each.invoice.is_void
    ]
    fees: dict[str, Decimal] = {}
    for each in standing:
        for line in each.lines if each.invoice.is_approved else ():
            if line.match:
                fees[line.line.kind] = fees.get(line.line.kind, ZERO) + line.match.extra
    order, is_current = account.order, currency == account.agreed.currency
    for_hours, to_come = _of_hours(order, currency, share) if order and share else (ZERO, ZERO)
    fees_to_come = _fees_to_come(account, fees) if is_current else ZERO
    accepted = (order.totals.get(currency, ZERO) if order else ZERO) + sum(fees.values())
    # An approved charge is part of the commitment, unless it is outside the contract.
    agreed_fees = sum(fees.values()) - fees.get("other", ZERO) + fees_to_come
    return Spending(
        currency=currency,
        committed=for_hours + agreed_fees,
        accepted=accepted,
        invoiced=sum((each.invoice.total for each in standing), ZERO),
        paid=sum((each.invoice.total for each in standing if each.invoice.paid_on), ZERO),
        forecast=accepted + to_come + fees_to_come,
        owed_hours=order.owed_hours if order and is_current else ZERO,
    ).judged()


def _fees_to_come(account: Account, approved: dict[str, Decimal]) -> Decimal:
    is_running = account.order is not None and account.order.contract.ended_at is None
    kinds = ("pilot_fee", "setup_fee") if is_running else ("pilot_fee",)
    left = ((account.agreed.fee(kind) or ZERO) - approved.get(kind, ZERO) for kind in kinds)
    return sum((max(each, ZERO) for each in left), ZERO)


def _of_hours(order: Order, currency: str, share: Decimal) -> tuple[Decimal, Decimal]:
    """What the hours ordered commit, and what those still to come will cost at `share`.

    Accepted hours keep their lot's terms. A contract that has ended commits no further hours.
    """
    latest = order.contract.terms
    left, committed = latest.usable_hours, ZERO
    for line in order.lines:
        if line.is_accepted and line.account and line.lot.contract:
            terms, hours = line.lot.contract.terms, min(line.account.usable_hours, left)
            left -= hours
            if terms.currency == currency:
                promised = terms.committed_yield / 100 if terms.committed_yield else share
                committed += rules.price_of(hours, promised, terms)
    if order.contract.ended_at or latest.currency != currency:
        return committed, ZERO
    promised = latest.committed_yield / 100 if latest.committed_yield else share
    return committed + rules.price_of(left, promised, latest), rules.price_of(left, share, latest)
