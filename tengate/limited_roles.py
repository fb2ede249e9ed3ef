"""Puts every page and every endpoint through `limited.enter`, so that no route can forget it."""

from typing import Any

from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin
from rest_framework.permissions import IsAuthenticated

from procurement.access import limited

#: A person's own account. These views are in `core`, which knows nothing of roles.
OWN_ACCOUNT = frozenset(
    {
        "account",
        "account_change_password",
        "account_logout",
        "account_mail",
        "resume",
        "second_factor",
        "second_factor_codes",
        "second_factor_remove",
        "sso_confirm",
        "token_revoke",
    }
)


class LimitedRolesMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: object, *arguments: object) -> None:
        # What needs no sign-in is open to them too. The API signs in later, and has `IsAdmitted`.
        if not (getattr(view, "login_required", True) and request.user.is_authenticated):
            return
        if not (request.resolver_match and request.resolver_match.view_name in OWN_ACCOUNT):
            limited.enter(request.user, view)


class IsAdmitted(IsAuthenticated):
    def has_permission(self, request: Any, view: Any) -> bool:
        if signed_in := super().has_permission(request, view):
            method = getattr(view, request.method.lower(), None)
            limited.enter(request.user, type(view), method)
        return signed_in
