"""Entering an invoice or a credit note. An actor of None is the vendor."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction

from billing.models import Invoice, InvoiceEvent, InvoiceLine
from billing.rules.invoices import LOT_KINDS, NewInvoice, NewInvoiceLine, comparable, signed
from billing.rules.matching import Key
from billing.selectors.accounts import Account, MatchedInvoice, may_bill
from billing.services.transactions import begin, log
from core.errors import DomainError
from core.models import User
from core.services import files
from core.templatetags.display import day, money
from procurement.models import Offer


def enter(
    *, actor: User | None, offer: Offer, entry: NewInvoice, upload: File[Any] | None = None
) -> Invoice:
    """One that does not match is kept, so that it can be queried. It cannot be approved."""
    limit = settings.MAX_EVIDENCE_BYTES
    storing = files.stored(upload, max_bytes=limit) if upload else nullcontext()
    with storing as file, transaction.atomic():
        account = begin(actor, offer)
        if not may_bill(account.offer):
            raise DomainError(f"{offer} has no contract and no pilot, so has nothing to bill.")
        credited = _credited(account, entry)
        currency = _currency(account, entry, credited)
        if faults := dict(_faults(account, entry, currency, credited)):
            raise DomainError(" ".join(dict.fromkeys(faults.values())), fields=faults)
        if file:
            file.save()
        invoice = Invoice.objects.create(
            offer=account.offer,
            credits_id=entry.credits,
            number_key=_number_key(entry),
            currency=currency,
            file=file,
            entered_by=actor,
            **entry.model_dump(include={"number", "date", "due_date", "po_number", "note"}),
        )
        InvoiceLine.objects.bulk_create(
            InvoiceLine(
                invoice=invoice,
                lot_id=line.lot,
                amount=signed(line, is_credit=invoice.is_credit_note),
                **line.model_dump(include={"kind", "quantity", "description"}),
            )
            for line in entry.lines
        )
        data = {"entry": entry, "currency": currency, "sha256": file and file.sha256}
        log(actor, invoice, "entered", f"entered {invoice.in_words}", **data)
        if credited and credited.invoice.state == Invoice.State.QUERIED:
            _answer_with(actor, credited.invoice, invoice)
        return invoice


def attach(*, actor: User | None, invoice: Invoice, upload: File[Any]) -> Invoice:
    """For one that was entered without its file."""
    with files.stored(upload, max_bytes=settings.MAX_EVIDENCE_BYTES) as file, transaction.atomic():
        invoice = begin(actor, invoice.offer).matched(invoice).invoice
        if invoice.file_id:
            raise DomainError.at("file", f"{invoice} already has its file, which cannot change.")
        file.save()
        invoice.file = file
        invoice.save(update_fields=["file"])
        log(actor, invoice, "attached", f"added the file of {invoice.in_words}", sha256=file.sha256)
        return invoice


def _answer_with(actor: User | None, queried: Invoice, credit_note: Invoice) -> None:
    queried.state = Invoice.State.RECEIVED
    queried.save(update_fields=["state"])
    note = f"With credit note {credit_note.number}."
    queried.events.create(action=InvoiceEvent.Action.ANSWERED, note=note, made_by=actor)


def _number_key(entry: NewInvoice) -> str:
    return f"{'invoice' if entry.credits is None else 'credit'} {comparable(entry.number)}"


def _credited(account: Account, entry: NewInvoice) -> MatchedInvoice | None:
    if entry.credits is None:
        return None
    found = next((each for each in account.invoices if each.invoice.pk == entry.credits), None)
    if found is None or found.invoice.is_credit_note:
        raise DomainError.at("credits", f"{account.offer} has no such invoice in this purchase.")
    if found.invoice.is_void:
        raise DomainError.at("credits", f"{found.invoice} is void, so there is nothing to credit.")
    return found


def _currency(account: Account, entry: NewInvoice, credited: MatchedInvoice | None) -> str:
    known = [credited.invoice.currency] if credited else account.currencies
    if not entry.currency:
        lots = [account.lots[line.lot] for line in entry.lines if line.lot in account.lots]
        return lots[0].currency if lots and not credited else known[0]
    if entry.currency.upper() not in known:
        basis = "The contract" if account.contracts else "The offer"
        message = (
            f"{credited.invoice if credited else basis} is in {known[0]}, so this must be too."
        )
        raise DomainError.at("currency", message)
    return entry.currency.upper()


def _faults(
    account: Account, entry: NewInvoice, currency: str, credited: MatchedInvoice | None
) -> Iterator[tuple[str, str]]:
    """By the path of the field at fault."""
    if not comparable(entry.number):
        yield "number", "Give the number that is printed on it."
    for each in account.offer.invoices.all():
        if each.number_key == _number_key(entry) and not each.is_void:
            yield "number", f"{each} was already entered, on {day(each.entered_at)}."
    if entry.due_date and entry.due_date < entry.date:
        yield "due_date", "The due date is before the invoice’s date."
    if not entry.lines:
        yield "lines", "Give at least one line."
    faults = [
        (f"lines.{index}.{name}", text)
        for index, line in enumerate(entry.lines)
        for name, text in _line_faults(account, line, currency, is_credit=credited is not None)
    ]
    yield from faults
    if credited and not faults:
        faults = list(_credit_faults(entry, credited))
        yield from faults
    total = sum((signed(line, is_credit=credited is not None) for line in entry.lines), Decimal(0))
    if total < 0 and not credited:
        yield "lines", "More of the deposit is deducted than the other lines bill."
    if total > 0 and credited:
        yield "lines", "A credit note cannot raise an invoice. Credit less of the deposit."
    if credited and not credited.invoice.paid_on and credited.net_total + total < 0 and not faults:
        short = money(-(credited.net_total + total), currency)
        yield "lines", f"This takes the invoice below zero. Credit {short} of the deposit deducted."
    if entry.total is not None and abs(entry.total) != abs(total):
        sums = f"{money(abs(total), currency)}, not {money(abs(entry.total), currency)}"
        yield "total", f"The lines add up to {sums}. Leave out any tax."


def _line_faults(
    account: Account, line: NewInvoiceLine, currency: str, *, is_credit: bool
) -> Iterator[tuple[str, str]]:
    if not line.amount:
        yield "amount", "Leave out a line that bills nothing."
    elif line.amount < 0 and not (is_credit or line.kind == "deposit_deduction"):
        yield "amount", "An amount cannot be negative. To lower an invoice, enter a credit note."
    if line.kind == "other" and not (line.description or is_credit):
        yield "description", "Say what this line is for."
    if line.kind not in LOT_KINDS:
        if line.lot is not None:
            yield "lot", "This kind of line is not for a lot."
    elif line.lot is None:
        yield "lot", "Say which lot this line is for."
    elif (lot := account.lots.get(line.lot)) is None:
        yield "lot", f"This is no lot of the contract with {account.offer}."
    elif lot.currency != currency:
        yield "lot", f"{lot.title} is priced in {lot.currency}, and this is in {currency}."


def _credit_faults(entry: NewInvoice, credited: MatchedInvoice) -> Iterator[tuple[str, str]]:
    invoice = credited.invoice
    left: defaultdict[Key, Decimal] = defaultdict(Decimal)
    for each in credited.lines:
        left[each.line.lot_id, each.line.kind] += each.left
    for index, line in enumerate(entry.lines):
        key = (line.lot, line.kind)
        if key not in left:
            yield f"lines.{index}.kind", f"{invoice} has no line of this kind and lot."
        elif abs(line.amount) > left[key]:
            most = money(left[key], invoice.currency)
            yield f"lines.{index}.amount", f"Only {most} of this line is left to credit."
        else:
            left[key] -= abs(line.amount)
