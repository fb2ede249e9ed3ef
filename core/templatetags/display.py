"""Filters that every template has, so that a figure or a time looks the same everywhere."""

from datetime import date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any
from urllib.parse import urlsplit

from django import template
from django.conf import settings
from django.utils import dateformat, timezone
from django.utils.html import conditional_escape, escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from core.documents import plain
from core.services.files import size_in_words

register = template.Library()
register.filter("filesize", size_in_words)

Figure = Decimal | int | float | str | None

# Raw HTML stays text, and without images nothing that a user types can cause a fetch.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True})
_markdown.enable("table").disable(["image", "heading", "lheading"])


@register.filter
def number(value: Figure, places: int | None = None) -> str:
    """1,234.5: exact, or rounded half up to `places`."""
    if value is None or value == "":
        return "–"
    exact = Decimal(str(value))
    if places is None:
        exact = Decimal(plain(exact))
    else:
        exact = exact.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, Context(prec=100))
    return f"{exact or abs(exact):,f}".replace("-", "−")


@register.filter
def percent(fraction: Figure, places: int = 1) -> str:
    if fraction is None or fraction == "":
        return "–"
    return number(Decimal(str(fraction)) * 100, places) + "%"


@register.filter
def money(amount: Figure, currency: str) -> str:
    return (
        "–"
        if amount is None or amount == ""
        else f"{currency}\N{NO-BREAK SPACE}{number(amount, 2)}"
    )


@register.filter
def when(moment: datetime | str | None) -> str:
    """A time, which always names its zone."""
    if not moment:
        return "–"
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return dateformat.format(timezone.localtime(moment), "j M Y, H:i T")


@register.filter
def day(value: date | str | None) -> str:
    if not value:
        return "–"
    if isinstance(value, str):
        value = datetime.fromisoformat(value) if "T" in value else date.fromisoformat(value)
    if isinstance(value, datetime):
        value = timezone.localtime(value)
    return dateformat.format(value, "j M Y")


@register.filter
def prose(text: str) -> SafeString:
    """A user's Markdown."""
    return mark_safe(_markdown.render(text))


@register.simple_tag(takes_context=True)
def page_link(context: template.Context, name: str, number: int) -> str:
    """To another page of one list. A named list is the element with that id."""
    query = context["request"].GET.copy()
    query[name or "page"] = str(number)
    return f"?{query.urlencode()}#{name}".rstrip("#")


@register.filter
def attributes(attrs: dict[str, Any]) -> SafeString:
    """A widget's, for the inside of its tag."""
    return mark_safe(
        "".join(
            f" {escape(name)}" + ("" if value is True else f'="{conditional_escape(value)}"')
            for name, value in attrs.items()
            if value is not False
        )
    )


@register.filter
def lookup(mapping: Any, key: Any) -> Any:
    return mapping.get(key)


@register.simple_tag
def site_is_local() -> str:
    """The site's address, if no other machine can open it."""
    is_local = urlsplit(settings.SITE_URL).hostname in ("127.0.0.1", "::1", "localhost")
    return settings.SITE_URL if is_local else ""
