from typing import Any

from django import template
from django.template.loader import render_to_string

from procurement import access
from tengate.demo import status

register = template.Library()


@register.simple_tag(takes_context=True)
def demo_notice(context: template.Context) -> str:
    """In a demo workspace, its scale and its progress. Home also lists what there is to see."""
    request: Any = context.get("request")
    found = status.read()
    if not (found and hasattr(request, "user") and request.user.is_authenticated):
        return ""
    is_home = bool(request.resolver_match) and request.resolver_match.url_name == "home"
    purchase = is_home and access.purchases(request.user).filter(pk=found.purchase).first()
    may_see = purchase and not access.is_limited(request.user, purchase)
    shown = {"status": found, "is_home": is_home, "purchase": purchase if may_see else None}
    return render_to_string("demo/notice.html", shown)
