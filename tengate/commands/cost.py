"""`tengate cost`: quotes compared by the cost of a usable hour."""

import json
from decimal import Decimal
from pathlib import Path

import click

from core.errors import DomainError
from procurement.rules import quote_sheet
from procurement.rules.cost import cents, compare
from procurement.rules.quote import Assumptions
from tengate.commands import Unusable
from tengate.sheet_options import SHEET, amount, answer_option, json_option, load


@click.command()
@click.argument("sheet", type=SHEET)
@click.option("--triage", callback=amount, metavar="COST", help="Your cost of a rejected hour.")
@click.option("--hours", callback=amount, metavar="N", help="Usable hours to buy. Default: 1000.")
@click.option("--terabytes", callback=amount, metavar="N", help="All that you will download.")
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
    """Compare the quotes in a sheet with the columns vendor, rate and yield."""
    if hours == 0:
        raise Unusable("--hours must be above 0.")
    given = {"triage": triage, "usable_hours": hours, "terabytes": terabytes}
    assumed = {name: value for name, value in given.items() if value is not None}
    try:
        quotes = load(sheet, quote_sheet.COLUMNS, quote_sheet.quotes, answers)
        currency = quotes[0].currency
        costs = compare(quotes, Assumptions.parse(assumed | {"currency": currency}))
    except DomainError as error:
        raise Unusable(f"{sheet}: {error.message}") from None
    if gaps := [f"{cost.vendor}: {' '.join(cost.missing)}" for cost in costs if cost.missing]:
        advice = "Convert the rates to one currency, and give episode_seconds for episode prices."
        raise Unusable("\n".join([f"{sheet}: These quotes cannot be ranked.", *gaps, advice]))
    priced = [(c, str(cents(c.per_usable_hour))) for c in costs if c.per_usable_hour is not None]
    if as_json:
        rows = [{"vendor": c.vendor, "per_usable_hour": p, "rank": c.rank} for c, p in priced]
        click.echo(json.dumps({"quotes": rows, "currency": currency or None}, indent=2))
        return
    click.echo(f"Rank  {(currency or 'Cost') + ' a usable hour':>18}  Claimed yield  Vendor")
    for cost, price in priced:
        click.echo(f"{cost.rank:>4}  {price:>18}  {cost.usable_yield:>13.1%}  {cost.vendor}")
