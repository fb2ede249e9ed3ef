"""The limit on guessing a password at the signature, which pages and API share."""

from allauth.core import ratelimit
from django.http import HttpRequest

from core.models import User

TOO_MANY = "Too many attempts. Wait a minute, then try again."


def allowed(request: HttpRequest, person: User) -> bool:
    return ratelimit.consume(request, action="reauthenticate", user=person)
