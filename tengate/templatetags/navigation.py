from dataclasses import replace

from django import template
from django.template.loader import render_to_string
from django.urls import reverse

from core.models import User
from procurement import access
from procurement.access import limited
from procurement.progress.steps import Progress
from tengate.dashboard import own_pages
from tengate.dashboard.summaries import outline
from tengate.views import demo

register = template.Library()


@register.simple_block_tag(takes_context=True)
def sidebar(context: template.Context, content: str) -> str:
    """The purchase's side bar. The content names the current place: a stage, or another page."""
    purchase, overview = context["purchase"], context.get("overview")
    user, is_current = context["request"].user, context["request"].method in ("GET", "HEAD")
    stages: list[Progress] = []
    if not access.is_limited(user, purchase):
        stages = overview.stages if overview else outline(purchase, is_current=is_current)
    return render_to_string(
        "site/sidebar.html",
        {
            "purchase": purchase,
            "stages": [replace(item, summary="", steps=()) for item in stages],
            "others": own_pages.side_bar(user, purchase),
            "place": content.strip(),
        },
    )


register.filter(access.is_limited)


@register.filter
def may_open(user: User, route: str) -> bool:
    """For a link to a page outside any purchase: `{% if user|may_open:"library" %}`."""
    held = limited.only_roles(user)
    return not held or limited.opens(held, reverse(route))


@register.simple_tag(takes_context=True)
def demo_cast(context: template.Context) -> list[User]:
    cast = demo.cast(context["request"])
    # Even a query that can have no rows is compiled before it is skipped.
    return [] if cast.query.is_empty() else list(cast)
