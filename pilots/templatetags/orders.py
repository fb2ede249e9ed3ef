from django import template

from core.db.prefetching import prefetch
from core.models import User
from pilots.models import Delivery
from pilots.selectors import orders
from procurement import access

register = template.Library()


@register.simple_tag
def ordered_lot(lot: Delivery) -> orders.OrderedLot:
    """The lot among the others of its order, which say what was owed before it."""
    [offer] = prefetch([lot.offer], *orders.PREFETCH)
    return orders.offer_order(offer).line(lot)


@register.filter
def leads(user: User, lot: Delivery) -> bool:
    """Unlike `may_lead`, also once the lot is closed."""
    return access.is_lead(user, lot.purchase)
