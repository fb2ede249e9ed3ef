"""Recording that a consent was withdrawn. It changes no verdict and no payment."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from inspection.export.splits import folded
from pilots.models import Delivery
from procurement import access
from procurement.models import Offer, Role
from procurement.services import transactions
from sheets.words import some
from training.models import ConsentWithdrawal
from training.selectors import withdrawals

By = ConsentWithdrawal.By
MOST_EPISODES = 2000
SUBJECTS = {"operator": "an operator", "site": "a site", "episodes": "some episodes"}


@transaction.atomic
def withdraw(
    *,
    actor: User,
    offer: Offer,
    by: str,
    reason: str,
    name: str = "",
    delivery: int | None = None,
    episodes: Sequence[str] = (),
) -> ConsentWithdrawal:
    """Give the `name` of an operator or a site, or a `delivery` with the ids of its `episodes`."""
    _begin(actor, offer)
    withdrawal = ConsentWithdrawal(offer=offer, by=by, reason=_reason(reason), made_by=actor)
    if by == By.EPISODES:
        withdrawal.delivery, withdrawal.episodes = _listed(offer, delivery, episodes)
    elif episodes:
        raise DomainError.at("episodes", f"All episodes of {SUBJECTS[by]} are covered. List none.")
    else:
        withdrawal.name = _known(offer, by, name)
    withdrawal.save()
    # The chain can never be erased, so it does not name the person.
    summary = f"recorded that consent was withdrawn for {SUBJECTS[by]} of {offer}"
    transactions.log(actor, offer.purchase, "consent.withdrawn", summary, withdrawal=withdrawal.pk)
    return withdrawal


@transaction.atomic
def lift(*, actor: User, withdrawal: ConsentWithdrawal, reason: str) -> ConsentWithdrawal:
    """After a mistake, or when the consent is given again."""
    offer = withdrawal.offer
    _begin(actor, offer)
    withdrawal.refresh_from_db()
    if withdrawal.lifted_at:
        raise DomainError("This withdrawal has already been lifted.")
    withdrawal.lifted_by, withdrawal.lifted_at = actor, timezone.now()
    withdrawal.lifting_reason = _reason(reason)
    withdrawal.save()
    summary = f"lifted the withdrawal of consent for {SUBJECTS[withdrawal.by]} of {offer}"
    transactions.log(actor, offer.purchase, "consent.restored", summary, withdrawal=withdrawal.pk)
    return withdrawal


def _begin(actor: User, offer: Offer) -> None:
    """A consent can be withdrawn whatever has become of the purchase."""
    transactions.lock(offer.purchase)
    access.require_now(actor, offer.purchase, Role.LEAD)


def _reason(reason: str) -> str:
    if not reason.strip():
        raise DomainError.at("reason", "Give the reason.")
    return reason.strip()


def _known(offer: Offer, by: str, name: str) -> str:
    """A mistyped name would exclude nothing, and look as if it had."""
    known = [each for each in withdrawals.names(offer)[by] if folded(each) == folded(name)]
    if not known:
        raise DomainError.at("name", f"No episode of {offer} has the {by} “{name}”.")
    if any((w.by, folded(w.name)) == (by, folded(name)) for w in withdrawals.in_force(offer)):
        raise DomainError.at("name", f"The consent for {by} {known[0]} is already withdrawn.")
    return known[0]


def _listed(offer: Offer, key: int | None, episodes: Sequence[str]) -> tuple[Delivery, list[str]]:
    delivery = offer.deliveries.filter(pk=key or 0).first()
    if delivery is None:
        raise DomainError.at("delivery", f"Choose a delivery of {offer}.")
    names = list(dict.fromkeys(filter(None, map(str.strip, episodes))))
    if not 0 < len(names) <= MOST_EPISODES:
        raise DomainError.at("episodes", f"List between 1 and {MOST_EPISODES:,} episodes.")
    known = set(delivery.episodes.filter(name__in=names).values_list("name", flat=True))
    if unknown := [name for name in names if name not in known]:
        raise DomainError.at("episodes", f"{delivery.title} has no episode {some(unknown)}.")
    return delivery, names
