"""Django's `{% csrf_token %}`, which every form has, extended to name the form's author."""

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from core.http.kept_forms import AUTHOR

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    token = CsrfTokenNode().render(context)
    person = getattr(context.get("request"), "user", None)
    if not (person and person.is_authenticated):
        return token
    return format_html('{}<input type="hidden" name="{}" value="{}">', token, AUTHOR, person.pk)
