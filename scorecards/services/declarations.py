"""Conflicts of interest."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from procurement.models import Declaration, Purchase, Role
from procurement.services.transactions import begin, log
from scorecards import access
from scorecards.models import Scorecard
from scorecards.rules import interests
from scorecards.services import notices


@transaction.atomic
def declare(*, actor: User, purchase: Purchase, conflicts: Mapping[int, str]) -> None:
    """`conflicts` describes the interest in each offer, by its id; blank or “None” declares none.

    A conflict recuses the person from that offer at once, and cannot be taken back.
    """
    conflicts = {pk: interests.described(text) for pk, text in conflicts.items()}
    begin(actor, purchase, after_decision=not any(conflicts.values()))
    access.require_declarer(actor, purchase)
    offers = {offer.pk: offer for offer in purchase.offers.all()}
    if not conflicts or not conflicts.keys() <= offers.keys():
        raise DomainError("Name the offers of this purchase that you are declaring on.")
    clear = []
    for pk in sorted(conflicts):
        offer, conflict = offers[pk], conflicts[pk]
        existing = offer.declarations.filter(person=actor).first()
        if existing and existing.conflict == conflict:
            continue
        if existing and existing.conflict:
            raise DomainError(f"You have declared a conflict with {offer}, and that stands.")
        Declaration.objects.update_or_create(
            offer=offer,
            person=actor,
            defaults={"conflict": conflict, "declared_at": timezone.now()},
        )
        if not conflict:
            clear.append(offer)
            continue
        # Their deputy has nothing left to reconcile, and is free to mark in their place.
        Scorecard.objects.filter(offer=offer, scorer=actor).update(recused=True, deputy=None)
        Scorecard.objects.filter(offer=offer, deputy=actor).update(deputy=None)
        summary = f"declared a conflict of interest with {offer}, and is recused from its scoring"
        log(actor, purchase, "scoring.conflict_declared", summary, offer=pk, reason=conflict)
        text = f"{actor} {summary}."
        notices.tell(
            purchase.holders(Role.LEAD), purchase, subject="A scorer is recused", text=text
        )
    if clear:
        summary = f"declared no conflict of interest with {', '.join(map(str, clear))}"
        log(actor, purchase, "scoring.declared", summary, offers=[offer.pk for offer in clear])
