from django import template

from procurement.models import Offer
from tengate.portal import annex

register = template.Library()


@register.inclusion_tag("portal/annex_notice.html")
def annex_notice(offer: Offer) -> dict[str, object]:
    return {"offer": offer, "status": annex.shown_status(offer)}
