from django import template

from procurement.models import Purchase
from procurement.rules import bank_editing
from procurement.services import purchases

register = template.Library()


@register.inclusion_tag("procurement/questions/fixing.html")
def fixes_questions(purchase: Purchase) -> dict[str, object]:
    """For the page of an act that fixes the questions. It is empty once they are fixed."""
    if not purchase.spec or purchases.method_is_fixed(purchase):
        return {}
    unasked = bank_editing.unasked(purchase.spec.document, purchase.bank)
    return {"purchase": purchase, "unasked": [item.label for item in unasked]}
