from django import template

from pilots.selectors import annexes

register = template.Library()
register.simple_tag(annexes.status, name="annex_status")
