"""Changing what the buyer assumes about cost."""

from django.db import transaction

from core.errors import DomainError
from core.models import User
from procurement.models import Offer, Purchase, Role
from procurement.rules.rate_card import CostAdjustment, CostPlan
from procurement.selectors import costs
from procurement.services.purchases import checked_currency
from procurement.services.transactions import begin, log, require_reason, require_revision


@transaction.atomic
def save_plan(*, actor: User, purchase: Purchase, plan: CostPlan, revision: int = 0) -> None:
    """`revision` is that of the assumptions being replaced, or 0 for the defaults."""
    begin(actor, purchase, Role.LEAD)
    for rate in plan.exchange_rates:
        if checked_currency(rate.currency, "exchange_rates") != rate.currency:
            raise DomainError.at("exchange_rates", f"Write “{rate.currency}” in capitals.")
        if rate.currency == purchase.currency:
            raise DomainError.at("exchange_rates", f"This purchase is costed in {rate.currency}.")
    if plan == costs.plan(purchase):
        return
    require_revision(revision, purchase.cost_plans.count(), "The list of assumptions")
    purchase.cost_plans.create(number=revision + 1, content=plan.to_json(), saved_by=actor)
    log(actor, purchase, "cost.assumed", "changed the cost assumptions", plan=plan)


@transaction.atomic
def adjust(
    *, actor: User, offer: Offer, adjustment: CostAdjustment, reason: str, revision: int = 0
) -> None:
    """`revision` is that of the adjustment being replaced, or 0 for the first."""
    begin(actor, offer.purchase, Role.LEAD)
    offer.refresh_from_db()
    if not offer.is_received:
        raise DomainError(f"There is no open offer from {offer} to cost.")
    reason = require_reason(reason)
    if adjustment == costs.adjustment(offer):
        return
    require_revision(revision, offer.cost_adjustments.count(), "The adjustment")
    offer.cost_adjustments.create(
        number=revision + 1, content=adjustment.to_json(), reason=reason, saved_by=actor
    )
    log(
        actor,
        offer.purchase,
        "cost.adjusted",
        f"adjusted the cost of {offer}",
        offer=offer.pk,
        adjustment=adjustment,
        reason=reason,
    )
