"""What every page shares: private headers, sign-in, and refusals in plain words."""

import re
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from core.errors import DomainError
from core.views.http import came_from, is_autosave

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
UNSENT_FORM = "unsent_form"
SECRET = re.compile("password|passphrase")


class PrivatePagesMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Keeps a form that was sent after its session ended, for `account.resume` to offer back."""

    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> Any:
        if is_autosave(request):
            return HttpResponse(status=401)
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        request.session[UNSENT_FORM] = {
            "path": request.get_full_path(),
            "had_files": bool(request.FILES),
            "fields": [
                (name, value)
                for name, values in request.POST.lists()
                for value in values
                if name != "csrfmiddlewaretoken" and not SECRET.search(name)
            ],
        }
        return redirect_to_login(reverse("resume"))


class RefusalMiddleware(MiddlewareMixin):
    """Shows a refusal that no form caught, such as one of a lone button."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, DomainError):
            return None
        if is_autosave(request):
            return JsonResponse({"message": error.message}, status=400)
        if request.method == "POST" and (back := came_from(request)):
            messages.error(request, error.message)
            return redirect(back)
        context = {"title": "That cannot be done now", "message": error.message}
        return render(request, "error.html", context, status=400)
