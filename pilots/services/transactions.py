"""The first and the last step of every service that changes a delivery."""

from core.errors import DomainError
from core.models import User
from core.services import audit
from pilots.models import Delivery
from procurement.models import Role
from procurement.services import links, transactions

CLOSED = {
    Delivery.State.SUPERSEDED: "A later attempt replaced it",
    Delivery.State.ACCEPTED: "It was accepted",
    Delivery.State.SENT_BACK: "It was sent back",
}


def begin(actor: User | None, delivery: Delivery, *needed: Role) -> None:
    """Lock, read again, authorise, and check that the delivery is open.

    An actor of None is the vendor, who came in by `delivery.offer.link`.
    """
    if actor:
        transactions.begin(actor, delivery.purchase, *needed, after_decision=delivery.is_lot)
    else:
        links.begin_as_vendor(delivery.offer, after_decision=delivery.is_lot)
    reread(delivery)
    _require_open(delivery)


def begin_trials(actor: User, delivery: Delivery, *needed: Role) -> None:
    """As `begin`, but an accepted lot is let through."""
    transactions.begin(actor, delivery.purchase, *needed, after_decision=delivery.is_lot)
    reread(delivery)
    if delivery.state != Delivery.State.ACCEPTED:
        _require_open(delivery)


def _require_open(delivery: Delivery) -> None:
    if delivery.state != Delivery.State.OPEN:
        cause = CLOSED[Delivery.State(delivery.state)]
        raise DomainError(f"{delivery.as_subject} can no longer change. {cause}.")


def reread(delivery: Delivery) -> None:
    """Keeps the offer and the purchase that are already loaded."""
    offer = delivery.offer
    delivery.refresh_from_db()
    delivery.offer = offer


def log(actor: audit.Actor, delivery: Delivery, action: str, summary: str, **data: object) -> None:
    transactions.log(actor, delivery.purchase, action, summary, delivery=delivery.pk, **data)
