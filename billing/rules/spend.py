"""What is committed, accepted, invoiced and paid, and what the whole will come to."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Self

from pydantic import Field

from core.documents import Document, Number
from pilots.rules import lots
from procurement.rules.cost import cents
from procurement.rules.terms import Terms

ZERO = Decimal(0)
#: Each lot's lines are rounded, so a forecast may differ from a commitment by a few cents.
LEAST_OVERRUN = Decimal(1)
#: A lower yield is priced as this one, so that the figures stay finite.
LEAST_YIELD = Decimal("0.0001")
AMOUNTS = ("committed", "accepted", "invoiced", "paid", "owed", "forecast")


class Spending(Document):
    """What vendors charge, before tax. It leaves out the buyer's own costs, such as triage."""

    currency: str
    budget: Number | None = Field(
        default=None, description="None for a vendor, and where none is set."
    )
    committed: Number = Field(
        default=ZERO, description="The hours ordered, at the committed yield, and the agreed fees."
    )
    accepted: Number = Field(default=ZERO, description="The accepted lots, and the approved fees.")
    invoiced: Number = Field(
        default=ZERO, description="All invoices that are not void, less credit notes."
    )
    paid: Number = ZERO
    owed: Number = Field(
        default=ZERO, description="Accepted less paid. Negative when paid in advance."
    )
    forecast: Number = Field(
        default=ZERO,
        description="Accepted, the hours to come at the delivered yield, and fees to come.",
    )
    owed_hours: Number = Field(default=ZERO, description="What vendors have yet to recollect.")
    over_budget: Number = Field(
        default=ZERO, description="By how much the forecast exceeds the budget."
    )
    over_committed: Number = Field(default=ZERO, description="By how much it exceeds `committed`.")
    is_overrun: bool = Field(default=False, description="Whether it exceeds either.")

    @property
    def is_empty(self) -> bool:
        return self.budget is None and not any(getattr(self, name) for name in AMOUNTS)

    def judged(self, budget: Decimal | None = None) -> Self:
        """With what follows from its other figures."""
        over_budget = ZERO if budget is None else max(self.forecast - budget, ZERO)
        over = self.forecast - self.committed
        over = over if over >= LEAST_OVERRUN else ZERO
        found = {
            "budget": budget,
            "owed": self.accepted - self.paid,
            "over_budget": over_budget,
            "over_committed": over,
            "is_overrun": bool(over_budget or over),
        }
        return self.model_copy(update=found)

    def converted(self, currency: str, rate: Decimal) -> Self:
        amounts = {name: cents(getattr(self, name) * rate) for name in AMOUNTS}
        return self.model_copy(update={"currency": currency, **amounts}).judged()


def added(currency: str, parts: Sequence[Spending]) -> Spending:
    """An overrun in one part stays an overrun, whatever the others have to spare."""
    names = (*AMOUNTS, "owed_hours", "over_budget", "over_committed")
    budgets = [part.budget for part in parts if part.budget is not None]
    return Spending(
        currency=currency,
        budget=sum(budgets, ZERO) if budgets else None,
        is_overrun=any(part.is_overrun for part in parts),
        **{name: sum((getattr(part, name) for part in parts), ZERO) for name in names},
    )


def by_currency(parts: Iterable[Spending]) -> list[Spending]:
    grouped: dict[str, list[Spending]] = {}
    for part in parts:
        grouped.setdefault(part.currency, []).append(part)
    return [added(currency, found) for currency, found in sorted(grouped.items())]


def price_of(usable_hours: Decimal, usable_share: Decimal, terms: Terms) -> Decimal:
    """What lots would cost that deliver these hours at this yield."""
    return lots.account(usable_hours / max(usable_share, LEAST_YIELD), usable_hours, terms).total
