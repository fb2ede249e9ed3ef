from django import template

from tengate.manual import pages, parts

register = template.Library()


@register.simple_tag(takes_context=True)
def help_url(context: template.Context) -> str:
    """This page's part of the manual. An error page may have no route, and gets the contents."""
    route = getattr(context.get("request"), "resolver_match", None)
    part = parts.part_for(route.view_name, route.func.__module__) if route else None
    return pages.url(part or pages.CONTENTS)
