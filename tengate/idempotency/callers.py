"""Whose key it is, and what they may see."""

from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from rest_framework.exceptions import AuthenticationFailed

from core.api.authentication import BearerAuthentication
from core.models import User
from procurement.access import portal
from procurement.models import Membership
from tengate.portal import authentication


class Caller(NamedTuple):
    scope: str
    person: User | None = None

    def rights(self) -> set[str]:
        """An answer is replayed only while its caller has every right that they had then."""
        if self.person is None:
            return set()
        roles = Membership.objects.filter(person=self.person).values_list("purchase", "role")
        held = {f"{role} of {purchase}" for purchase, role in roles}
        held.add(f"sessions {self.person.session_epoch}")
        return held | {"administrator"} if self.person.is_admin else held


def identify(request: HttpRequest, route_arguments: dict[str, str]) -> Caller | None:
    """None for somebody whom the view is going to turn away."""
    if request.path.startswith("/vendor/"):
        return _vendor(request, route_arguments["token"])
    person = request.user
    if request.path.startswith("/api/"):
        try:
            bearer = BearerAuthentication().authenticate(request)  # type: ignore[arg-type]
        except (AuthenticationFailed, PermissionDenied):
            return None
        person = bearer[0] if bearer else person
    elif not person.is_authenticated:
        return Caller(f"browser {request.META.get('CSRF_COOKIE')}")
    return Caller(f"person {person.pk}", person) if isinstance(person, User) else None


def _vendor(request: HttpRequest, token: str) -> Caller | None:
    offer = portal.offer(token)
    if not (offer and offer.link.is_live and authentication.is_unlocked(request, offer.link)):
        return None
    authentication.leave_team_session(request, token)
    return Caller(f"vendor {token} {offer.link.resets}")
