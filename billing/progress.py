"""The invoices that wait for the lead or for finance."""

from billing.models import Invoice
from billing.selectors import accounts
from billing.selectors.accounts import MatchedInvoice
from procurement.models import Purchase, Role
from procurement.progress.steps import Step

PREFETCH = accounts.PREFETCH
VERBS = {"matched": "Approve", "unchecked": "Check and approve", "mismatch": "Query"}


def invoice_steps(purchase: Purchase) -> list[Step]:
    """Either role approves. Finance pays, or else the lead."""
    leads, finance = purchase.holders(Role.LEAD), purchase.holders(Role.FINANCE)
    steps = []
    for offer in purchase.offers.all():
        if not any(each.paid_on is None and not each.is_void for each in offer.invoices.all()):
            continue
        for each in accounts.Account(offer).invoices:
            if text := next_step(each):
                is_due = each.invoice.is_approved
                holders = (finance or leads) if is_due else list(dict.fromkeys(finance + leads))
                steps.append(Step(text, each.invoice.get_absolute_url(), holders))
    return steps


def next_step(matched: MatchedInvoice) -> str:
    """Blank where it waits for its lot or for the vendor."""
    invoice = matched.invoice
    if matched.follows_its_invoice:
        return ""
    if invoice.state == Invoice.State.APPROVED:
        return f"{'Settle' if invoice.is_credit_note else 'Pay'} {invoice.in_words}"
    if invoice.state == Invoice.State.RECEIVED and matched.verdict in VERBS:
        return f"{VERBS[matched.verdict]} {invoice.in_words}"
    return ""
