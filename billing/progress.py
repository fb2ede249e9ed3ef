"""The delivery stage: the hours so far, and the lots and invoices that wait for somebody."""

from dataclasses import replace

from django.urls import reverse

from billing.models import Invoice
from billing.rules.standing import OrderStanding
from billing.selectors import accounts, standing
from billing.selectors.accounts import MatchedInvoice
from core.templatetags.display import number
from pilots.progress import lot_steps
from pilots.selectors import annexes
from procurement.models import Purchase, Role, Stage
from procurement.progress.steps import Priority, Progress, State, Step
from sheets.words import count

PREFETCH = (*standing.PREFETCH, *annexes.STEPS_PREFETCH)
VERBS = {"matched": "Approve", "unchecked": "Check and approve", "mismatch": "Query"}


def stages(purchase: Purchase) -> list[Progress]:
    url, order = reverse("lots", args=[purchase.pk]), standing.of_purchase(purchase)
    # A pilot's fee can be invoiced before the award, and by a vendor who lost.
    steps = lot_steps(purchase) + invoice_steps(purchase)
    if order is None and purchase.state == Purchase.State.DECIDED:
        return [Progress(Stage.DELIVERY, State.SKIPPED, "No vendor was awarded", url, steps)]
    if order is None:
        return [Progress(Stage.DELIVERY, State.LATER, "Starts after the award", url, steps)]
    if order.hours_to_come:
        # The vendor waits for both before it can deliver.
        first = annexes.steps(purchase) + _opening_steps(purchase, order, url)
        steps += [replace(step, priority=Priority.AWAITED) for step in first]
    is_busy = steps or order.hours_to_come or any(each.lots_open for each in order.contracts)
    state = State.ACTIVE if is_busy else State.DONE
    return [Progress(Stage.DELIVERY, state, _summary(order), url, steps, *order.alert)]


def _summary(order: OrderStanding) -> str:
    parts = [
        f"{number(order.accepted_hours, 1)} of {number(order.ordered_hours, 1)} hours accepted"
    ]
    if order.lateness.standing != "unknown":
        parts.append(order.lateness.headline.lower())
    if sent_back := sum(each.lots_sent_back for each in order.contracts):
        parts.append(f"{count(sent_back, 'lot')} sent back")
    if order.spend.is_overrun:
        parts.append(f"forecast over {'budget' if order.spend.over_budget else 'committed'}")
    return " · ".join(parts)


def _opening_steps(purchase: Purchase, order: OrderStanding, url: str) -> list[Step]:
    """A vendor can send nothing until a lot is open."""
    steps = []
    for each in order.contracts:
        if each.hours_to_come and not each.lots_open:
            lot = each.lots_accepted + each.lots_sent_back + 1
            text, topic = f"Open lot {lot} for {each.vendor}", f"Open lot {lot} of {each.offer}"
            steps.append(Step(text, url, purchase.holders(Role.LEAD), topic))
    return steps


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
                url = each.invoice.get_absolute_url()
                steps.append(Step(text, url, holders, priority=Priority.AWAITED))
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
