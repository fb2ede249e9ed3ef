"""The way to the single sign-on provider and back. django-allauth speaks the protocol.

Each way starts from a link. After a form, the policy's `form-action` would stop the browser at the
provider, and at any further host to which the provider sends it.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NoReturn, cast

from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from requests import RequestException

from core.auth import adapters
from core.auth.reauthentication import CONFIRMATION
from core.errors import DomainError
from core.http.requests import Request
from core.models import User
from core.services import sso

logger = logging.getLogger(__name__)

PROVIDER = "sso"
DOWN = "The sign-on provider is not answering. Try again in a few minutes."
UNUSABLE = "The sign-on provider's answer could not be used. The server's log has the cause."


@login_not_required
@never_cache
@require_safe
def start(request: HttpRequest, token: str = "") -> HttpResponse:
    """`token` is an invitation or a reset link."""
    page = get_next_redirect_url(request)
    if token:
        back = reverse("join", args=[token])
    else:
        back = reverse("account_login", query={"next": page} if page else None)
    return _leave(request, {"back": back, "next": page, "token": token})


@never_cache
@require_safe
def confirm(request: Request) -> HttpResponse:
    """Have the provider ask again who this is, whatever session it holds."""
    errand = {
        "back": get_next_redirect_url(request) or reverse("account"),
        "asked_at": timezone.now().isoformat(),
    }
    if not settings.OIDC_REAUTHENTICATES:
        return _leave(request, errand, prompt="select_account")
    return _leave(request, errand, prompt="login", max_age="0")


@login_not_required
@never_cache
@require_safe
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    with _reaching_provider(request, reverse("account_login")):
        return oidc.callback(request, provider_id)


class Adapter(DefaultSocialAccountAdapter):
    """Takes over once the provider has answered, so that allauth never signs anybody up."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        errand = sociallogin.state["data"]
        try:
            response = _arrive(request, _claims(sociallogin.account.extra_data), errand)
        except DomainError as error:
            _turn_back(request, errand["back"], error.message)
        raise ImmediateHttpResponse(response)

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> None:
        state = (extra_context or {}).get("state")
        if request.GET.get("error") == "access_denied":
            message = "The sign-in was cancelled or refused at the provider."
        elif not state:
            message = "That sign-in took too long, or began in another browser. Try again."
        else:
            logger.warning("Single sign-on failed: %r", exception or request.GET.get("error"))
            message = DOWN if isinstance(exception, RequestException) else UNUSABLE
        _turn_back(request, state["data"]["back"] if state else reverse("account_login"), message)


def _leave(request: HttpRequest, errand: dict[str, Any], **parameters: str) -> HttpResponse:
    with _reaching_provider(request, errand["back"]):
        provider = Adapter(request).get_provider(request, PROVIDER)
        return provider.redirect(request, "login", data=errand, auth_params=parameters)


def _arrive(request: HttpRequest, claims: sso.Claims, errand: dict[str, Any]) -> HttpResponse:
    if asked_at := errand.get("asked_at"):
        request.session[CONFIRMATION] = sso.confirm(
            actor=cast(User, request.user), claims=claims, asked_at=datetime.fromisoformat(asked_at)
        )
        return redirect(errand["back"])
    token = errand["token"]
    person = sso.join(token=token, claims=claims) if token else sso.recognise(claims)
    if request.user.is_authenticated:
        logout(request)
    # This goes on to ask for the second factor, where there is one.
    return perform_login(request, person, redirect_url=errand["next"])


def _claims(answer: dict[str, Any]) -> sso.Claims:
    token, profile = answer["id_token"], answer.get("userinfo", {})
    if not token["sub"] or profile.get("sub", token["sub"]) != token["sub"]:
        raise ValueError("The ID token and the user info name different subjects.")
    # An address counts as verified only if the same token or reply says so.
    sources = [each for each in (profile, token) if each.get("email")]
    source: dict[str, Any] = max(sources, key=_is_verified, default={})
    moment = token.get("auth_time")
    return sso.Claims(
        issuer=token["iss"],
        subject=str(token["sub"]),
        email=str(source.get("email") or ""),
        email_verified=_is_verified(source),
        authenticated_at=None if moment is None else datetime.fromtimestamp(float(moment), UTC),
    )


def _is_verified(source: dict[str, Any]) -> bool:
    """Entra ID says it with `xms_edov`: the address is of a domain that its owner has verified."""
    return source.get("email_verified", source.get("xms_edov")) in (True, "true")


@contextmanager
def _reaching_provider(request: HttpRequest, back: str) -> Iterator[None]:
    """allauth catches neither a provider that is down at the start, nor a malformed answer."""
    if not adapters.provider_name():
        raise Http404
    try:
        yield
    except (RequestException, KeyError, ValueError) as error:
        logger.warning("Single sign-on failed: %r", error)
        _turn_back(request, back, DOWN if isinstance(error, RequestException) else UNUSABLE)


def _turn_back(request: HttpRequest, page: str, message: str) -> NoReturn:
    messages.error(request, message)
    raise ImmediateHttpResponse(redirect(page))
