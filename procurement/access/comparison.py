"""The offers that a person may compare, with their red flags and evidence."""

from django.http import Http404

from core.db.prefetching import prefetch
from core.models import User
from procurement import access
from procurement.models import Evidence, Offer, Purchase, Role
from procurement.selectors import comparison, costs, offer_eligibility, red_flags


def compared_offers(user: User, purchase: Purchase) -> list[Offer]:
    """With all that their costs, traces and standing read, in a fixed number of queries."""
    readers = (offer_eligibility, costs, comparison)
    prefetch([purchase], *{n for each in readers for n in each.PURCHASE_PREFETCH})
    lookups = {n for each in readers for n in each.OFFER_PREFETCH}
    return access.loaded_offers(user, purchase, *lookups)


def answered_offer(user: User, pk: int, *needed: Role) -> Offer:
    offer = access.offer(user, pk, *needed)
    if not offer.current:
        raise Http404
    prefetch([offer.purchase], *offer_eligibility.PURCHASE_PREFETCH)
    return offer


def judged_evidence(user: User, pk: int) -> Evidence:
    """A file on a gate that the person may judge."""
    evidence = access.evidence(user, pk)
    access.require_any_gate(user, evidence.offer.purchase)
    if evidence.gate is None:
        raise Http404
    access.require_judge(user, evidence.offer.purchase, [evidence.gate])
    return evidence


def flag(offer: Offer, key: str) -> red_flags.FlagLine:
    """One red flag. Get the offer from `answered_offer`."""
    for line in red_flags.flag_lines(offer):
        if line.flag.key == key:
            return line
    raise Http404
