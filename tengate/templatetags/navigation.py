from dataclasses import replace

from django import template
from django.template.loader import render_to_string

from core.models import User
from tengate.dashboard.summaries import outline
from tengate.views import demo

register = template.Library()

#: The pages under the stages, by the name of their route.
OTHER_PAGES = (
    ("comparison", "Comparison"),
    ("lots", "Lots"),
    ("team", "Team"),
    ("activity", "Activity"),
)


@register.simple_block_tag(takes_context=True)
def sidebar(context: template.Context, content: str) -> str:
    """The purchase's side bar. The content names the current place: a stage, or another page."""
    purchase, overview = context["purchase"], context.get("overview")
    is_current = context["request"].method in ("GET", "HEAD")
    stages = overview.stages if overview else outline(purchase, is_current=is_current)
    return render_to_string(
        "site/sidebar.html",
        {
            "purchase": purchase,
            "stages": [replace(item, summary="", steps=()) for item in stages],
            "others": OTHER_PAGES,
            "place": content.strip(),
        },
    )


@register.simple_tag(takes_context=True)
def demo_cast(context: template.Context) -> list[User]:
    cast = demo.cast(context["request"])
    # Even a query that can have no rows is compiled before it is skipped.
    return [] if cast.query.is_empty() else list(cast)
