"""Starting a purchase from five answers. It is here because it reaches into several apps."""

from datetime import date
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from billing.services import budgets
from core.models import User
from decisions.services import shared_purchases
from procurement.models import Approach, Purchase
from procurement.rules import needs as rules
from procurement.rules.spec import Spec
from procurement.selectors import defaults
from procurement.services import costs, purchases


@transaction.atomic
def start(
    *,
    actor: User,
    starter: str = defaults.STARTERS[0],
    robot: str = "",
    hours: Decimal | None = None,
    needed_by: date | None = None,
    budget: Decimal | None = None,
    title: str = "",
    approach: str = "",
    tops_up_open_data: bool = False,
    currency: str = "USD",
    spec: Spec | None = None,
    shares_with: Purchase | None = None,
) -> Purchase:
    """A title, approach or spec that is given is kept as it is. The answers settle the rest."""
    needs = rules.Needs(starter, " ".join(robot.split()), hours, needed_by, budget)
    today, draft = timezone.localdate(), spec or defaults.starter(starter)
    rules.check(needs, today)
    advice = rules.advice(needs, draft, currency)
    approach = approach or (advice.approach if advice else Approach.HYBRID)
    purchase = purchases.start(
        actor=actor,
        title=title or rules.title(needs, draft),
        spec=spec or rules.filled_spec(needs, draft, approach, today),
        approach=approach,
        tops_up_open_data=tops_up_open_data,
        currency=currency,
    )
    if hours is not None:
        costs.save_plan(actor=actor, purchase=purchase, plan=rules.cost_plan(needs))
    if budget is not None:
        budgets.set_budget(actor=actor, purchase=purchase, amount=budget)
    if shares_with:
        shared_purchases.share(actor=actor, purchase=purchase, source=shares_with)
    return purchase
