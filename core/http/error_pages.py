"""Error pages. Under /api/ they take the API's error shape."""

import sys

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from core import outages
from core.errors import NOT_FOUND, shape
from core.services.files import size_in_words, upload_too_large


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request could not be read."
    if isinstance(exception, RequestDataTooBig):
        message = f"The form is over the limit of {size_in_words(settings.MAX_BODY_BYTES)}."
    elif isinstance(exception, TooManyFieldsSent):
        message = (
            f"The form is over the limit of {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields."
        )
    elif isinstance(exception, TooManyFilesSent):
        message = f"The form is over the limit of {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files."
    return _bare(request, 400, "invalid", "The request could not be read", message)


def too_large(request: HttpRequest) -> HttpResponse:
    return _bare(request, 413, "too_large", "The upload is too large", upload_too_large())


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = str(exception) or "Your roles do not allow this."
    return refusal(request, 403, "forbidden", "You do not have permission", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = NOT_FOUND
    if request.path.startswith("/api/") and not request.path.endswith("/"):
        message = "Every path of the API ends with a slash."
    return refusal(request, 404, "not_found", "Page not found", message)


def server_error(request: HttpRequest) -> HttpResponse:
    if outage := outages.explain(sys.exception()):
        return _bare(request, *outage)
    message = "Go back and try again. If it happens again, tell your administrator."
    return _bare(request, 500, "server_error", "Something went wrong", message)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = (
        "This form was opened before you last signed in, or came from another site. "
        "Go back, copy what you typed, and reload the page."
    )
    return refusal(request, 403, "forbidden", "The form has expired", message)


def refusal(request: HttpRequest, status: int, code: str, title: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(shape(code, message), status=status)
    return render(request, "error.html", {"title": title, "message": message}, status=status)


def _bare(request: HttpRequest, status: int, code: str, title: str, message: str) -> HttpResponse:
    """Drawn without the session or the database, which may be what failed."""
    if request.path.startswith("/api/"):
        return JsonResponse(shape(code, message), status=status)
    page = render_to_string("error.html", {"title": title, "message": message})
    return HttpResponse(page, status=status)
