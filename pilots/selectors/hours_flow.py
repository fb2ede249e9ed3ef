"""Where a delivery's hours went, with the terms that decide how many of them are paid for."""

from decimal import Decimal

from django.db.models import Sum

from core.documents import plain
from pilots.models import Delivery, Episode
from pilots.rules import hours_flow as rules
from pilots.rules.hours_flow import HoursFlow, Repeats, Step
from pilots.rules.tally import hours
from pilots.selectors import orders
from procurement.rules import cost
from procurement.selectors import costs

#: A vendor's QA sheet can give as many causes as it has episodes.
MOST_CAUSES = 8


def to_usable(delivery: Delivery, most_causes: int | None = None) -> HoursFlow | None:
    """None until some hours have arrived."""
    if not delivery.hours:
        return None
    is_final = delivery.usable_hours is not None and not delivery.is_in_review
    steps = rules.to_usable(delivery.tally, _repeats(delivery), is_final, most_causes)
    return HoursFlow(tuple(steps), delivery.hours)


def to_payable(delivery: Delivery) -> HoursFlow | None:
    """It stops at the usable hours where nothing says yet how many are payable."""
    if (flow := to_usable(delivery, MOST_CAUSES)) is None:
        return None
    usable = flow.steps[-1]
    further = _of_lot(delivery, usable) if delivery.is_lot else _of_offer(delivery, usable)
    return HoursFlow((*flow.steps, *further), flow.delivered)


def _of_lot(lot: Delivery, usable: Step) -> list[Step]:
    if lot.state == Delivery.State.SENT_BACK:
        return list(rules.sent_back())
    if lot.contract is None or (account := orders.account(lot)) is None:
        return []
    restored = account.usable_hours - (lot.usable_hours or 0)
    note = _allowance("contract", lot.contract.terms.recollection_threshold)
    return list(rules.to_payable(usable.level, restored, account.payable_hours, note))


def _of_offer(delivery: Delivery, usable: Step) -> list[Step]:
    """What a lot like this pilot would be paid for. An offer that cannot be costed says nothing."""
    if usable.key != "usable":
        return []
    costing = costs.offer_costing(delivery.offer)
    if costing.cost.total is None:
        return []
    above = Decimal(0) if costing.quote.is_for_usable else costing.quote.recollect_above
    payable = cost.payable(delivery.hours, usable.level, above).payable_hours
    note = _allowance("offer", above and above * 100)
    return list(rules.to_payable(usable.level, Decimal(0), payable, note))


def _allowance(source: str, percent: Decimal | None) -> str:
    if percent is None:
        return f"The {source} has no free recollection."
    return f"The {source} allows {plain(percent)}% rejected."


def _repeats(delivery: Delivery) -> Repeats:
    if not (number := delivery.tally.repeats):
        return Repeats(0, Decimal(0))
    repeats = delivery.episodes.filter(checked=Episode.Status.REPEAT)
    time = repeats.aggregate(time=Sum("microseconds", default=0))["time"]
    return Repeats(number, hours(Decimal(time).scaleb(-6)))
