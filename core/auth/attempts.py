"""The limit on guesses at `identity.require`, which pages and API share."""

from allauth.core import ratelimit
from django.http import HttpRequest

from core.models import User

TOO_MANY = "Too many attempts: the limit is ten a minute and thirty an hour. Wait, then try again."


def allowed(request: HttpRequest, person: User) -> bool:
    limits = ("reauthenticate", "reauthenticate_hourly")
    return all(ratelimit.consume(request, action=action, user=person) for action in limits)
