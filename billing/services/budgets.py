"""A purchase's budget, and the purchase order for each vendor."""

from decimal import Decimal

from django.db import transaction

from billing.models import Budget, PurchaseOrder
from billing.services.transactions import begin, begin_as_buyer
from core.errors import DomainError
from core.models import User
from core.revisions import is_repeat
from procurement.models import Offer, Purchase
from procurement.services.transactions import log


@transaction.atomic
def set_budget(
    *, actor: User, purchase: Purchase, amount: Decimal | None, revision: int | None = None
) -> Budget:
    """In the purchase's currency. None removes it."""
    begin_as_buyer(actor, purchase)
    _refuse_negative(amount=amount)
    budget = Budget.of(purchase)
    is_same = budget.amount == amount
    if not (is_repeat(revision, budget.revision, "The budget", unchanged=is_same) or is_same):
        budget.amount = amount
        budget.save()
        purchase.budget = budget
        summary = "removed the budget" if amount is None else "set the budget"
        log(actor, purchase, "budget.set", summary, amount=amount, currency=budget.currency)
    return budget


@transaction.atomic
def set_purchase_order(
    *,
    actor: User,
    offer: Offer,
    number: str = "",
    deposit: Decimal | None = None,
    pilot_fee: Decimal | None = None,
    revision: int | None = None,
) -> PurchaseOrder:
    """Invoices that are not yet approved are matched against it."""
    order = begin(actor, offer).purchase_order
    _refuse_negative(deposit=deposit, pilot_fee=pilot_fee)
    wanted = {"number": " ".join(number.split()), "deposit": deposit, "pilot_fee": pilot_fee}
    is_same = all(getattr(order, name) == value for name, value in wanted.items())
    if is_repeat(revision, order.revision, "The purchase order", unchanged=is_same) or is_same:
        return order
    order, _ = PurchaseOrder.objects.update_or_create(offer_id=offer.pk, defaults=wanted)
    summary = f"recorded the purchase order for {offer}"
    log(actor, offer.purchase, "budget.purchase_order_set", summary, offer=offer.pk, **wanted)
    return order


def _refuse_negative(**amounts: Decimal | None) -> None:
    for name, amount in amounts.items():
        if amount is not None and amount < 0:
            raise DomainError.at(name, "This cannot be negative.")
