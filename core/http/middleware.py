"""What every page shares: private headers, sign-in, and refusals in plain words."""

from collections.abc import Callable
from typing import Any

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.common import CommonMiddleware
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from core import access
from core.errors import SECOND_FACTOR_OWED, DomainError, shape
from core.http import kept_forms
from core.http.error_pages import refusal
from core.http.requests import SANDBOX, came_from, is_autosave

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
SOMEBODY_ELSE = (
    "Somebody else has signed in at this browser since this page was opened. "
    "Sign in as yourself in another tab to save it."
)


class PrivatePagesMiddleware(MiddlewareMixin):
    """It comes first, so that static files and the refusals of other middleware pass it too."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # A vendor's video has to play in the page, so it cannot be an attachment.
        kind = response.get("Content-Type", "")
        policy = SANDBOX if kind.startswith("video/") else CONTENT_SECURITY_POLICY
        response.headers.setdefault("Content-Security-Policy", policy)
        # Back shows a stored page without asking who is signed in. Media are only parts of pages.
        caching = "no-cache" if kind.startswith(("video/", "image/")) else "no-store"
        response.headers.setdefault("Cache-Control", f"private, {caching}")
        return response


class SlashMiddleware(CommonMiddleware):
    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        # A client follows the redirect with a GET, and would take a lost POST for a success.
        is_api = request.path.startswith("/api/v1/")
        return not is_api and super().should_redirect_with_slash(request)


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> Any:
        return _detour(request, "account_login")


class FormAuthorMiddleware(MiddlewareMixin):
    """Takes a form only from the person it was drawn for, and reminds them of one that is kept."""

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        if kept_forms.is_somebody_elses(request):
            if is_autosave(request):
                return JsonResponse({"message": SOMEBODY_ELSE}, status=401)
            return refusal(request, 403, "forbidden", "That was not saved", SOMEBODY_ELSE)
        route = request.resolver_match
        if route and route.view_name == "home" and kept_forms.waiting(request):
            return redirect("resume")
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code < 400 and kept_forms.author(request):
            kept_forms.forget(request, response)
        return response


class SecondFactorRequiredMiddleware(MiddlewareMixin):
    """Holds somebody who lacks a required second factor at its set-up."""

    OPEN = frozenset(
        {
            "second_factor",
            "sso_confirm",
            "openid_connect_callback",
            "account_logout",
            "demo_switch",
            "manual",
            "manual_page",
            # Whoever has forgotten the password that the set-up asks for needs these.
            "join",
            "sso_join",
            "account_reset_password_from_key",
        }
    )

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        user, route = request.user, request.resolver_match
        if not user.is_authenticated or (route and route.view_name in self.OPEN):
            return None
        if not access.owes_second_factor(user):
            return None
        if request.path.startswith("/api/"):
            return JsonResponse(shape("forbidden", SECOND_FACTOR_OWED), status=403)
        return _detour(request, "second_factor")


def _detour(request: HttpRequest, route: str) -> HttpResponse:
    """Send the person to `route` first. A form is kept, for `account.resume` to offer back."""
    if is_autosave(request):
        return HttpResponse(status=401)
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    # Anybody can send a form, and each that is kept takes room in the database.
    if not (kept_forms.author(request) and ratelimit.consume(request, action="keep_form")):
        return redirect_to_login(request.get_full_path(), route)
    response = redirect_to_login(reverse("resume"), route)
    kept_forms.keep(request, response)
    return response


class RefusalMiddleware(MiddlewareMixin):
    """Shows a refusal that no form caught, such as one of a lone button."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, DomainError):
            return None
        if is_autosave(request):
            return JsonResponse({"message": error.message, "code": error.code}, status=400)
        back = came_from(request)
        if request.method == "POST" and back:
            messages.error(request, error.message)
            return redirect(back)
        context = {"title": "That cannot be done now", "message": error.message, "back": back}
        return render(request, "error.html", context, status=400)
