"""What would have to change for the dearer of two offers to become the cheaper."""

from decimal import Decimal

from core.documents import Document
from procurement.rules import cost
from procurement.rules.rate_card import Costing


class BreakEven(Document):
    """Its figures are unbounded: two yields that barely differ break even at a vast cost."""

    cheaper: str
    dearer: str
    currency: str
    #: How much less the cheaper one costs a usable hour. It is 0 for a tie.
    gap: Decimal
    #: The triage cost of a rejected hour at which they cost the same.
    triage: Decimal | None
    #: The yield to which the cheaper one would have to fall, all else staying as it is.
    cheaper_yield: Decimal | None
    #: The yield that the dearer one would have to reach.
    dearer_yield: Decimal | None


def between(one: Costing, other: Costing) -> BreakEven | None:
    """None while either cannot be costed."""
    low, high = sorted((one, other), key=lambda costing: cost.order(costing.cost))
    if low.cost.per_usable_hour is None or high.cost.per_usable_hour is None:
        return None
    assumed = low.assumptions
    return BreakEven(
        cheaper=low.cost.vendor,
        dearer=high.cost.vendor,
        currency=assumed.currency,
        gap=high.cost.per_usable_hour - low.cost.per_usable_hour,
        triage=cost.break_even(low.quote, high.quote, assumed),
        cheaper_yield=cost.break_even_yield(low.quote, high.quote, assumed),
        dearer_yield=cost.break_even_yield(high.quote, low.quote, assumed),
    )
