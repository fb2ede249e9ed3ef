from django import template

from billing.selectors import accounts
from procurement.models import Offer
from tengate.portal import annex

register = template.Library()


@register.simple_tag
def contract_account(offer: Offer) -> accounts.Account | None:
    """None until the vendor has been told of the award."""
    return accounts.of_offer(offer) if annex.is_shown(offer) else None
