from django import template

from procurement import access
from procurement.models import Offer

register = template.Library()


@register.simple_tag(takes_context=True)
def evidence_requests(
    context: template.Context, offer: Offer, gate: int | None
) -> dict[str, object]:
    return {
        "requests": [
            item for item in offer.evidence_requests.all() if not gate or item.gate == gate
        ],
        "may_request": offer.is_received and access.may_run(context["user"], offer.purchase),
    }
