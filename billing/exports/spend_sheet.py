"""Spend, invoices and lots as a workbook."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO

from django.http import FileResponse
from django.utils import timezone
from django.utils.text import slugify

import sheets
from billing.rules.spend import AMOUNTS, Spending
from billing.selectors.accounts import Account
from billing.selectors.spend import PurchaseSpend
from core.http.requests import attachment
from core.templatetags.display import day
from sheets.writer import Value

Row = Sequence[Value]
MONEY = ("Budget", *map(str.capitalize, AMOUNTS), "Over budget", "Over committed")
FORMATS = dict.fromkeys((*MONEY, "Total", "Amount", "Expected", "Credited"), "#,##0.00")
FORMATS |= {"Hours owed": "#,##0.00", "Hours": "#,##0.00##"}


def download(spend: PurchaseSpend) -> FileResponse:
    accounts = list({each.account.offer.pk: each.account for each in spend.vendors}.values())
    rows = [((str(each.account.offer),), each.spending) for each in spend.vendors]
    invoices = ("Vendor", "Kind", "Number", "Date", "Due", "Purchase order", "Currency", "Total")
    lines = ("Vendor", "Number", "State", "Line", "Description", "Currency", "Amount", "Credited")
    lots = ("Vendor", "Lot", "Accepted on", "Charge", "Hours", "Rate", "Currency", "Amount")
    content = sheets.write_xlsx(
        spend_tab(str(spend.purchase), ("Vendor",), [*rows, (("Whole purchase",), spend.total)]),
        _tab("Invoices", (*invoices, "State", "Match", "Paid on", "Credits"), _invoices(accounts)),
        _tab("Invoice lines", (*lines, "Expected", "Match", "Why"), _lines(accounts)),
        _tab("Accepted lots", lots, _lots(accounts)),
    )
    name = slugify(spend.purchase.title) or "purchase"
    return attachment(BytesIO(content), f"{name}-spend.xlsx")


def spend_tab(
    title: str, headings: Sequence[str], rows: Iterable[tuple[Row, Spending]], name: str = "Spend"
) -> sheets.Tab:
    """`headings` name what stands before each row's figures."""
    figures = [
        (
            *start,
            each.currency,
            each.budget,
            *(getattr(each, amount) for amount in AMOUNTS),
            each.over_budget,
            each.over_committed,
            each.owed_hours,
        )
        for start, each in rows
    ]
    lines = [title, f"What vendors charge, before tax, as of {day(timezone.localdate())}"]
    columns = (*headings, "Currency", *MONEY, "Hours owed")
    return sheets.Tab(name, columns, figures, title=lines, formats=FORMATS)


def _tab(name: str, headings: Sequence[str], rows: Iterable[Row]) -> sheets.Tab:
    return sheets.Tab(name, headings, rows, formats=FORMATS)


def _invoices(accounts: Iterable[Account]) -> Iterator[Row]:
    for each in (each for account in accounts for each in account.invoices):
        invoice = each.invoice
        yield (
            str(invoice.offer),
            invoice.noun.capitalize(),
            invoice.number,
            invoice.date,
            invoice.due_date,
            invoice.po_number,
            invoice.currency,
            # So that the column adds up to what is invoiced.
            None if invoice.is_void else invoice.total,
            invoice.state_label,
            each.verdict_label,
            invoice.paid_on,
            each.credits.number if each.credits else None,
        )


def _lines(accounts: Iterable[Account]) -> Iterator[Row]:
    for each in (each for account in accounts for each in account.invoices):
        invoice = each.invoice
        for row in () if invoice.is_void else each.lines:
            match = (row.match.expected, row.match.label, row.match.note) if row.match else ()
            yield (
                str(invoice.offer),
                invoice.number,
                invoice.state_label,
                row.title,
                row.line.description,
                invoice.currency,
                row.line.amount,
                row.credited or None,
                *match,
            )


def _lots(accounts: Iterable[Account]) -> Iterator[Row]:
    for account in accounts:
        for each in account.order.lines if account.order else ():
            if each.is_accepted and each.account:
                start = (str(account.offer), each.lot.title, timezone.localdate(each.lot.closed_at))
                for line in each.account.lines:
                    charge = (line.name, line.hours, line.rate)
                    yield (*start, *charge, each.account.currency, line.amount)
