"""What lets any page show costs and red flags without help from its view."""

from typing import Any

from django import template

from core.db.prefetching import prefetch
from core.models import User
from procurement import access
from procurement.models import Offer
from procurement.rules import cost_bars
from procurement.selectors import costs, red_flags

register = template.Library()
register.simple_tag(cost_bars.chart, name="cost_chart")


@register.inclusion_tag("procurement/flags/cards.html")
def offer_checks(user: User, offer: Offer) -> dict[str, Any]:
    """The cost, red flags and checklist of an offer that has answers, and that `user` may read."""
    prefetch([offer], *red_flags.PREFETCH)
    return {
        "offer": offer,
        "cost": costs.offer_costing(offer).cost,
        "flags": red_flags.raised(offer),
        "checklist": red_flags.checklist(offer),
        "qa": red_flags.qa_verdict(offer),
        "uncounted": costs.uncounted(offer),
        "may_run": offer.is_received and access.may_run(user, offer.purchase),
    }
