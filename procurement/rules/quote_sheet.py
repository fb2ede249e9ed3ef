"""Quotes from a sheet. Give `sheets.read` the columns, and `quotes` its table."""

from decimal import Decimal

from procurement.rules.quote import Quote
from sheets import Column, Fault, SheetError, Table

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
)


def quotes(table: Table) -> list[Quote]:
    """If no row names a currency, every quote's is blank."""
    if not table.rows:
        raise SheetError("The sheet holds no quotes.")
    currencies = [(row["currency"] or "").upper() or row["rate"].currency for row in table.rows]
    named = {currency for currency in currencies if currency}
    found, faults = [], []
    for row, currency in zip(table.rows, currencies, strict=True):
        unit = row["unit"] or _SPELLINGS.get(row["rate"].per or "hour")
        prices = {name: row[name] for name in _EXTRAS if row[name]}
        own = currency or next(iter(named), None)
        foreign = [
            name for name, price in prices.items() if own and price.currency not in (None, own)
        ]
        if not row["yield"]:
            faults.append(Fault(row.number, "yield", "A yield of 0 gives no usable hours."))
        elif unit is None:
            faults.append(Fault(row.number, "rate", "A rate is per hour or per episode."))
        elif not currency and len(named) > 1:
            faults.append(Fault(row.number, "rate", "Name its currency: the others differ."))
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
            }
            found.append(Quote.parse(fields))
    if faults:
        raise SheetError.of(faults)
    return found
