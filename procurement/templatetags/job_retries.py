from django import template

from procurement.access import jobs

register = template.Library()
register.filter("may_retry", jobs.may_retry)
