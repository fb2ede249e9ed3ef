from django import template
from django.conf import settings
from django.urls import reverse

from procurement.models import Offer
from procurement.services import notices
from tengate.portal import annex, appeals, debriefs, deliveries, invoices, rfp

register = template.Library()
register.simple_tag(notices.buyer)


@register.simple_tag
def organisation() -> str:
    return settings.ORGANISATION


@register.simple_tag(takes_context=True)
def portal_tabs(context: template.RequestContext, offer: Offer) -> list[tuple[str, str, bool]]:
    """The address and label of each page that this vendor has, and whether it is current."""
    pages = [
        (reverse(route, args=[offer.link.token]), label)
        for part in (rfp, annex, deliveries, appeals, invoices, debriefs)
        for route, label in part.tabs(offer)
    ]
    above = [url for url, _ in pages if context.request.path.startswith(url)]
    return [(url, label, url == max(above, key=len, default="")) for url, label in pages]
