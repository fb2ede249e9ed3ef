"""Quotes as a sheet. Give `sheets.read` the columns, and `read` its table."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, get_args

from procurement.rules import cost
from procurement.rules.quote import Assumptions, Quote, YieldSource
from sheets import Column, Fault, SheetError, Tab, Table
from sheets.writer import Value

_UNITS: dict[str, list[str]] = {
    "raw_hour": ["hour", "h", "hr", "per hour", "per raw hour"],
    "usable_hour": ["per usable hour"],
    "raw_episode": ["episode", "per episode"],
    "usable_episode": ["per usable episode"],
}
_SPELLINGS = {
    name.replace("_", "").replace(" ", ""): unit
    for unit, names in _UNITS.items()
    for name in (unit, *names)
}
#: Prices beside the rate, in the same currency.
_EXTRAS = {
    "qa_rate": ["qa"],
    "annotation_rate": ["annotation"],
    "egress_per_tb": ["egress"],
    "fees": ["one-off fees", "setup fee"],
}
#: The buyer's own costs, in the buyer's currency, by what each is charged for.
_OWN = {
    "once": "own_once",
    "raw_hour": "own_per_raw_hour",
    "usable_hour": "own_per_usable_hour",
    "rejected_hour": "own_per_rejected_hour",
}
#: Columns that hold one value for the whole sheet, by the assumption that each sets.
_SHARED = {
    "currency": Column("buyer_currency", optional=True),
    "usable_hours": Column("order_hours", "number", optional=True, minimum=Decimal("0.001")),
    "terabytes": Column("order_terabytes", "number", optional=True, minimum=0),
    "triage": Column("triage_cost", "number", optional=True, minimum=0),
    "conversion_share": Column("conversion_share", "share", optional=True),
}
COLUMNS = (
    Column("vendor", aliases=["supplier", "vendor name"], unique=True),
    Column("rate", "money", aliases=["price", "hourly rate", "rate per hour"], minimum=0),
    Column("yield", "share", aliases=["usable yield"]),
    Column("currency", optional=True),
    Column("unit", "choice", aliases=["per"], optional=True, choices=_UNITS),
    Column("episode_seconds", "number", optional=True, minimum=Decimal("0.001")),
    Column("recollect_above", "share", optional=True),
    Column("storage_share", "share", aliases=["storage"], optional=True),
    Column("needs_conversion", "boolean", aliases=["conversion"], optional=True),
    *(Column(n, "money", aliases=also, optional=True, minimum=0) for n, also in _EXTRAS.items()),
    Column(
        "yield_source", "choice", optional=True, choices=dict.fromkeys(get_args(YieldSource), ())
    ),
    Column("exchange_rate", "number", optional=True, minimum=Decimal("1e-12")),
    Column("exchange_date", "date", optional=True),
    *(Column(name, "number", optional=True, minimum=0) for name in _OWN.values()),
    *_SHARED.values(),
)


def tab(quotes: Sequence[Quote], assumptions: Assumptions) -> Tab:
    """The quotes that can be ranked, such that `read` gives their costs again."""
    rows = [_row(q, assumptions) for q in quotes if not cost.all_in(q, assumptions).missing]
    names = [column.name for column in COLUMNS]
    title = ["The inputs of the ranked offers. “tengate cost” on this file computes them again."]
    return Tab("Quotes", names, [[row[name] for name in names] for row in rows], title=title)


def _row(quote: Quote, assumptions: Assumptions) -> dict[str, Value]:
    exchange = cost.all_in(quote, assumptions).exchange_rate
    own = (*assumptions.own_lines, *quote.own_lines)
    return {
        **quote.model_dump(include={column.name for column in COLUMNS}),
        "rate": cost.exact(cost.net_rate(quote, assumptions)),
        "yield": quote.usable_yield,
        "annotation_rate": sum(each.rate * each.share for each in quote.passes),
        "fees": sum(fee.amount for fee in quote.fees),
        "exchange_rate": exchange.rate if exchange else None,
        "exchange_date": exchange.on if exchange else None,
        **{name: sum(c.amount for c in own if c.per == per) for per, name in _OWN.items()},
        **{column.name: getattr(assumptions, key) for key, column in _SHARED.items()},
        "order_terabytes": assumptions.terabytes * assumptions.full_reads,
    }


def read(table: Table, given: Mapping[str, Decimal]) -> tuple[list[Quote], Assumptions]:
    """`given` holds assumptions that take the place of the sheet's."""
    found = _quotes(table)
    assumed: dict[str, Any] = {}
    rates: dict[str, dict[str, Any]] = {}
    faults = []
    for row, quote in zip(table.rows, found, strict=True):
        for key, column in _SHARED.items():
            value = row[column.name]
            if value is not None and assumed.setdefault(key, value) != value:
                faults.append(Fault(row.number, column.name, "Give every row the same value."))
        if row["exchange_rate"] is None:
            continue
        rate = {
            "currency": quote.currency,
            "rate": row["exchange_rate"],
            "on": row["exchange_date"],
        }
        if rate["on"] is None:
            faults.append(Fault(row.number, "exchange_date", "An exchange rate needs its date."))
        elif rates.setdefault(quote.currency, rate) != rate:
            message = f"An earlier row has another rate or date for {quote.currency}."
            faults.append(Fault(row.number, "exchange_rate", message))
    if faults:
        raise SheetError.from_faults(faults)
    unconverted = (quote.currency for quote in found if quote.currency not in rates)
    currency = assumed.pop("currency", "").upper() or next(unconverted, None)
    if currency is None:
        raise SheetError("Name the currency that the exchange rates lead to, as buyer_currency.")
    money = {"currency": currency, "exchange_rates": list(rates.values())}
    found = [quote.model_copy(update={"currency": quote.currency or currency}) for quote in found]
    return found, Assumptions.parse({**assumed, **given, **money})


def _quotes(table: Table) -> list[Quote]:
    """If no row names a currency, every quote's is blank."""
    if not table.rows:
        raise SheetError("The sheet holds no quotes.")
    currencies = [(row["currency"] or "").upper() or row["rate"].currency for row in table.rows]
    named = {currency for currency in currencies if currency}
    converts = any(row["exchange_rate"] for row in table.rows)
    found, faults = [], []
    for row, currency in zip(table.rows, currencies, strict=True):
        unit = row["unit"] or _SPELLINGS.get(row["rate"].per or "hour")
        prices = {name: row[name] for name in _EXTRAS if row[name]}
        own = currency or next(iter(named), None)
        foreign = [name for name, price in prices.items() if own and not price.may_be_in(own)]
        if not row["yield"]:
            faults.append(Fault(row.number, "yield", "A yield of 0 gives no usable hours."))
        elif unit is None:
            faults.append(Fault(row.number, "rate", "A rate is per hour or per episode."))
        elif not currency and (len(named) > 1 or converts):
            faults.append(Fault(row.number, "rate", "Name its currency: the others differ."))
        elif currency and not row["rate"].may_be_in(currency):
            problem = f"This is in {row['rate'].currency}, but its row's currency is {currency}."
            faults.append(Fault(row.number, "rate", problem))
        elif foreign:
            faults.append(Fault(row.number, foreign[0], f"Give it in {own}, as the rate is."))
        else:
            extra = {name: price.amount for name, price in prices.items()}
            fields = {
                "vendor": row["vendor"],
                "currency": own or "",
                "unit": unit,
                "rate": row["rate"].amount,
                "usable_yield": row["yield"],
                "episode_seconds": row["episode_seconds"],
                "recollect_above": row["recollect_above"],
                "storage_share": row["storage_share"] or 0,
                "needs_conversion": bool(row["needs_conversion"]),
                "qa_rate": extra.get("qa_rate", 0),
                "passes": [{"name": "Annotation", "rate": extra.get("annotation_rate", 0)}],
                "egress_per_tb": extra.get("egress_per_tb", 0),
                "fees": [{"name": "One-off fees", "amount": extra.get("fees", 0)}],
                "yield_source": row["yield_source"] or "claimed",
                "own_lines": [
                    {"name": name, "amount": row[name], "per": per}
                    for per, name in _OWN.items()
                    if row[name]
                ],
            }
            found.append(Quote.parse(fields))
    if faults:
        raise SheetError.from_faults(faults)
    return found
