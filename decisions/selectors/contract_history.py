"""What was accepted under each vendor's contract, through all of its versions.

Reads through `.all()`, for `PREFETCH`.
"""

from decimal import Decimal
from typing import NamedTuple

from django.utils import timezone

from core.db.prefetching import prefetch
from decisions.models import Decision
from decisions.rules.earlier_contracts import EarlierContract
from decisions.rules.further_orders import RecordedLot
from decisions.rules.snapshot import CostedAward
from pilots.models import Delivery
from pilots.selectors import orders
from procurement.models import Offer, Purchase
from procurement.selectors import contracts

PREFETCH = ("decisions", *(f"offers__{name}" for name in orders.PREFETCH))


class Accepted(NamedTuple):
    hours: Decimal
    #: All in, in the purchase's currency.
    cost: Decimal


def sealed(purchase: Purchase) -> list[Decision]:
    return [each for each in purchase.decisions.all() if each.state == Decision.State.SEALED]


def awards(offer: Offer) -> dict[str, CostedAward]:
    """By the reference of each record that awarded the offer, the oldest first."""
    return {
        decision.reference: each
        for decision in sealed(offer.purchase)
        for each in decision.order.awards
        if each.offer == offer.pk
    }


def accepted(offer: Offer) -> Accepted:
    """Each lot's hours are costed as the record of its terms costed an hour."""
    hours, cost, stated = Decimal(0), Decimal(0), awards(offer)
    for lot in offer.deliveries.all():
        if lot.state == Delivery.State.ACCEPTED and lot.contract:
            usable = _usable_hours(lot) or Decimal(0)
            hours += usable
            if award := stated.get(lot.contract.record):
                cost += (award.cost.total or 0) * usable / award.terms.usable_hours
    return Accepted(hours, cost)


def earlier_contracts(purchase: Purchase) -> list[EarlierContract]:
    found = []
    for offer in purchase.offers.all():
        if contract := contracts.latest(offer):
            hours, cost = accepted(offer)
            stated = {
                "offer": offer.pk,
                "vendor": str(offer),
                "state": contract.state.value,
                "ended_on": contract.ended_at and timezone.localdate(contract.ended_at),
                "accepted_hours": hours,
                "accepted_cost": round(cost, 2),
            }
            found.append(EarlierContract.parse(stated))
    return found


def decided_lots(offer: Offer) -> list[RecordedLot]:
    return [
        RecordedLot(
            id=lot.pk,
            number=lot.number,
            accepted=lot.state == Delivery.State.ACCEPTED,
            verdict=lot.verdict,
            decided_on=timezone.localdate(lot.closed_at),
            raw_hours=lot.adjusted_hours,
            usable_hours=_usable_hours(lot),
            self_reported=lot.self_reported,
            reason=lot.closing_reason,
        )
        for lot in prefetch(offer.deliveries.all(), "contract", "adjustments")
        if lot.is_lot and lot.state in (Delivery.State.ACCEPTED, Delivery.State.SENT_BACK)
    ]


def _usable_hours(lot: Delivery) -> Decimal | None:
    account = orders.account(lot)
    return account.usable_hours if account else None
