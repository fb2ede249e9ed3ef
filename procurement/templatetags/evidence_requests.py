from django import template

from procurement import access
from procurement.models import Offer

register = template.Library()


@register.simple_tag(takes_context=True)
def evidence_requests(
    context: template.Context, offer: Offer, gate: int | None
) -> dict[str, object]:
    mine = access.judgeable_gates(context["user"], offer.purchase)
    is_mine = gate in mine if gate else bool(mine)
    return {
        "requests": [
            item for item in offer.evidence_requests.all() if not gate or item.gate == gate
        ],
        "may_request": offer.is_received and offer.purchase.is_open and is_mine,
    }
