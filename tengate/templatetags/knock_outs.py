"""Scoring's knock-outs, for the pages of `procurement`, which cannot import `scorecards`."""

from django import template

from procurement.models import Offer, Purchase
from scorecards.selectors import ranking, results

register = template.Library()


@register.simple_tag
def knock_outs(purchase: Purchase) -> dict[int, list[str]]:
    """By offer id, the confirmed marks that disqualify it. Show only those of readable offers."""
    if not (purchase.criteria and purchase.criteria.rubric_hash):
        return {}
    scored = ranking.scored_offers(results.load(purchase))
    return {each.offer: each.knock_outs for each in scored if each.knock_outs}


@register.simple_tag
def offer_knock_outs(offer: Offer) -> list[str]:
    """The same for one offer, without reading the others."""
    result = results.of_offer(offer)
    return ranking.ranked([result])[0].knock_outs if result else []
