from django import template
from django.template.loader import render_to_string

from core.models import User
from tengate.summaries import outline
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
    return render_to_string(
        "site/sidebar.html",
        {
            "purchase": purchase,
            "stages": overview.stages if overview else outline(purchase),
            "others": OTHER_PAGES,
            "place": content.strip(),
        },
    )


@register.simple_tag(takes_context=True)
def demo_cast(context: template.Context) -> list[User]:
    return list(demo.cast(context["request"]))
