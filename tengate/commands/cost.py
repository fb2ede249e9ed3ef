"""`tengate cost`: quotes compared by the cost of a usable hour."""

import json
from decimal import Decimal
from functools import partial
from pathlib import Path

import click

from core.errors import DomainError
from procurement.rules import quote_sheet
from procurement.rules.cost import cents, compare
from tengate.command_helpers.exits import Unusable
from tengate.command_helpers.sheet_options import SHEET, amount, answer_option, json_option, load


@click.command(short_help="Rank quotes by cost per usable hour.")
@click.argument("sheet", type=SHEET)
@click.option("--triage", callback=amount, metavar="COST", help="Your cost per rejected hour.")
@click.option("--hours", callback=amount, metavar="N", help="Usable hours to buy. Default: 1000.")
@click.option("--terabytes", callback=amount, metavar="N", help="Total TB to download.")
@answer_option
@json_option
def command(
    sheet: Path,
    triage: Decimal | None,
    hours: Decimal | None,
    terabytes: Decimal | None,
    answers: tuple[str, ...],
    as_json: bool,
) -> None:
    """Rank the quotes in SHEET by cost per usable hour.

    SHEET needs the columns vendor, rate and yield. You can also use a workbook exported from a
    purchase's comparison page.
    """
    if hours == 0:
        raise Unusable("--hours must be above 0.")
    given = {"triage": triage, "usable_hours": hours, "terabytes": terabytes}
    assumed = {name: value for name, value in given.items() if value is not None}
    try:
        read = partial(quote_sheet.read, given=assumed)
        quotes, assumptions = load(sheet, quote_sheet.COLUMNS, read, answers)
        costs, currency = compare(quotes, assumptions), assumptions.currency
    except DomainError as error:
        raise Unusable(f"{sheet}: {error.message}") from None
    if gaps := [f"{cost.vendor}: {' '.join(cost.missing)}" for cost in costs if cost.missing]:
        advice = "Add the columns exchange_rate and exchange_date, or episode_seconds, as needed."
        raise Unusable("\n".join([f"{sheet}: These quotes cannot be ranked.", *gaps, advice]))
    priced = [(c, str(cents(c.per_usable_hour))) for c in costs if c.per_usable_hour is not None]
    if as_json:
        rows = [{"vendor": c.vendor, "per_usable_hour": p, "rank": c.rank} for c, p in priced]
        click.echo(json.dumps({"quotes": rows, "currency": currency or None}, indent=2))
        return
    click.echo(f"Rank  {(currency or 'Cost') + ' per usable hour':>20}  {'Yield':>16}  Vendor")
    for cost, price in priced:
        used = f"{cost.usable_yield:.1%} {cost.yield_source}"
        click.echo(f"{cost.rank:>4}  {price:>20}  {used:>16}  {cost.vendor}")
