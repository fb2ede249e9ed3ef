from django import template

from tengate.serving import liveness

register = template.Library()


@register.filter
def is_served(queue: str) -> bool:
    return liveness.is_alive(queue)
