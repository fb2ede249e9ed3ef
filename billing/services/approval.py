"""Approving, querying and paying an invoice, and making it void. Tengate moves no money."""

from datetime import date
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from billing.models import Invoice, InvoiceEvent
from billing.rules.invoices import FIRST_DAY
from billing.selectors.accounts import Account, MatchedInvoice
from billing.services.transactions import begin, current, log
from core.errors import DomainError, StaleEdit
from core.models import User
from core.templatetags.display import day, money
from procurement.models.rfp import VendorLink
from procurement.services import notices

State, Action = Invoice.State, InvoiceEvent.Action


@transaction.atomic
def approve(*, actor: User, invoice: Invoice, reason: str = "") -> Invoice:
    """No reason lifts a line that is wrong, or whose lot is not accepted."""
    found = _begin(actor, invoice, State.RECEIVED, State.QUERIED)
    invoice = found.invoice
    if problems := found.problems(only_blocking=True):
        raise DomainError(f"{invoice} cannot be approved. {' '.join(problems)}")
    if (unchecked := found.problems()) and not reason.strip():
        raise DomainError.at("reason", f"Say what you checked. {' '.join(unchecked)}")
    summary = f"approved {invoice.in_words}"
    _move(actor, invoice, State.APPROVED, Action.APPROVED, summary, reason, amount=found.net_total)
    return invoice


@transaction.atomic
def query(*, actor: User, invoice: Invoice, reason: str) -> Invoice:
    """The vendor is told. It takes back an approval."""
    invoice = _begin(actor, invoice, State.RECEIVED, State.QUERIED, State.APPROVED).invoice
    reason = _required(reason, "Say what the vendor should answer or correct.")
    _move(actor, invoice, State.QUERIED, Action.QUERIED, f"queried {invoice.in_words}", reason)
    link = VendorLink.for_offer(invoice.offer)
    how = "Answer under Invoices, through your link." if link and not link.revoked_at else ""
    _tell(invoice, "has a query", f"{reason}\n\n{how}")
    return invoice


@transaction.atomic
def answer(*, invoice: Invoice, reason: str) -> Invoice:
    """The vendor's reply to a query, which hands the invoice back to the buyer."""
    invoice = _begin(None, invoice, State.QUERIED).invoice
    summary = f"answered the query on {invoice.noun} {invoice.number}"
    _move(None, invoice, State.RECEIVED, Action.ANSWERED, summary, _required(reason, "Answer it."))
    return invoice


@transaction.atomic
def pay(
    *,
    actor: User,
    invoice: Invoice,
    paid_on: date | None = None,
    reference: str = "",
    amount: Decimal | None = None,
) -> Invoice:
    """Record the payment, which is final. It settles the invoice's credit notes too.

    `amount` is what the actor paid. It is checked, since a credit note may have come meanwhile.
    """
    found = _begin(actor, invoice, State.APPROVED)
    invoice, paid_on = found.invoice, paid_on or timezone.localdate()
    due = money(abs(found.to_pay), invoice.currency)
    if found.follows_its_invoice:
        raise DomainError(f"{invoice} is settled when you pay {found.credits}, which it lowers.")
    if amount is not None and abs(amount) != abs(found.to_pay):
        raise StaleEdit(f"The amount to pay, after any credit notes, is {due}.")
    if not FIRST_DAY <= paid_on <= timezone.localdate():
        raise DomainError.at("paid_on", "Give the day on which it was paid: today or earlier.")
    data = {"amount": found.to_pay, "paid_on": paid_on}
    for each in (invoice, *found.credit_notes):
        each.paid_on = paid_on
        note = reference if each is invoice else f"With invoice {invoice.number}."
        verb = "settled" if each.is_credit_note else "paid"
        _move(
            actor, each, State.PAID, Action.PAID, f"marked {each.in_words} as {verb}", note, **data
        )
        data = {"paid_on": paid_on}
    if not invoice.is_credit_note:
        _tell(invoice, "was paid", f"We paid {due} on {day(paid_on)}, before any tax. {reference}")
    return invoice


@transaction.atomic
def void(*, actor: User | None, invoice: Invoice, reason: str) -> Invoice:
    """It stays in the list, and its number and lots can be used again. So do its credit notes.

    The vendor, an actor of None, can withdraw one until it is approved.
    """
    allowed = (State.RECEIVED, State.QUERIED, *([State.APPROVED] if actor else []))
    found = _begin(actor, invoice, *allowed)
    invoice, reason = found.invoice, _required(reason, "Give the reason.")
    before = current(invoice.offer)
    for each in (invoice, *found.credit_notes):
        _move(actor, each, State.VOID, Action.VOIDED, f"made {each.in_words} void", reason)
    # It was approved at the lower amount.
    if (raised := found.credits) and raised.state == State.APPROVED:
        _reopen(actor, raised, invoice)
    for other in _made_wrong(before, current(invoice.offer)):
        if other.paid_on:
            paid = f"{other.noun} {other.number} relies on it and is paid"
            raise DomainError(f"{invoice} cannot be made void, because {paid}.")
        _reopen(actor, other, invoice)
    if actor:
        _tell(invoice, "was made void", reason)
    return invoice


def _made_wrong(before: Account, after: Account) -> list[Invoice]:
    """The approved invoices that bill again what was credited, or deduct what was a deposit."""
    return [
        now.invoice
        for then, now in zip(before.invoices, after.invoices, strict=True)
        if any(b.is_excused > a.is_excused for a, b in zip(then.lines, now.lines, strict=True))
    ]


def _reopen(actor: User | None, invoice: Invoice, voided: Invoice) -> None:
    summary = f"took back the approval of {invoice.in_words}"
    _move(actor, invoice, State.RECEIVED, Action.REOPENED, summary, f"{voided} is void.")


def _begin(actor: User | None, invoice: Invoice, *allowed: Invoice.State) -> MatchedInvoice:
    found = begin(actor, invoice.offer).matched(invoice)
    if found.invoice.state in allowed:
        return found
    if found.invoice.is_undecided:
        need = "has no open query" if allowed == (State.QUERIED,) else "is not approved yet"
        raise DomainError(f"{invoice} {need}.")
    raise DomainError(f"{invoice} is already {found.invoice.state_label.lower()}.")


def _required(text: str, message: str) -> str:
    if not text.strip():
        raise DomainError.at("reason", message)
    return text.strip()


def _move(
    actor: User | None,
    invoice: Invoice,
    state: Invoice.State,
    action: InvoiceEvent.Action,
    summary: str,
    note: str,
    **data: object,
) -> None:
    invoice.state = state
    invoice.save(update_fields=["state", "paid_on"])
    invoice.events.create(action=action, note=note.strip(), made_by=actor)
    log(actor, invoice, action, summary, reason=note.strip(), **data)


def _tell(invoice: Invoice, event: str, text: str) -> None:
    subject = f"{invoice} {event}"
    notices.tell(invoice.offer, subject=subject, text=f"{subject}.\n\n{text.strip()}")
