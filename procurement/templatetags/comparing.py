"""What lets any page show costs and red flags without help from its view."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django import template
from django.http import QueryDict

from core.db.prefetching import prefetch
from core.models import User
from procurement import access
from procurement.forms.costs import PairForm
from procurement.models import Offer
from procurement.rules import break_even, contract_rates, cost_bars
from procurement.rules.rate_card import Costing
from procurement.selectors import costs, offer_eligibility, red_flags

#: The API keeps the released names.
TOPIC_LABELS = {"Rig amortisation": "Rig cost", "Operator turnover": "Operators"}

register = template.Library()
register.simple_tag(cost_bars.chart, name="cost_chart")
register.filter("price", contract_rates.price_in_words)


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


@register.simple_tag
def out_of_the_running(offers: Iterable[Offer], knocked_out: Collection[int]) -> list[str]:
    """The names of the vendors that cannot win, whether by a gate, a red flag or a mark."""
    return [
        str(offer)
        for offer in offers
        if offer.pk in knocked_out or offer_eligibility.eligibility(offer).excluded
    ]


@register.inclusion_tag("procurement/costs/break_even.html")
def break_even_calculator(
    query: QueryDict, costings: Sequence[Costing], excluded: Collection[str]
) -> dict[str, Any]:
    pair = PairForm(query, costings=costings, excluded=excluded)
    even = break_even.between(*pair.pair()) if pair.is_valid() else None
    return {"pair": pair, "even": even, "is_open": bool(query)}


@register.filter
def topic_label(topic: str) -> str:
    return TOPIC_LABELS.get(topic, topic)
