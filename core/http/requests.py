"""Requests and responses that the views of every app share."""

from collections.abc import Sequence
from typing import IO, Any, cast

from django.core.exceptions import NON_FIELD_ERRORS
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import FileResponse, HttpRequest, JsonResponse, QueryDict
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from core.errors import DomainError, StaleEdit
from core.forms import BoundField
from core.models import StoredFile, User

SANDBOX = "default-src 'none'; sandbox"
#: For a page that shows a form and takes it back.
require_form_methods = require_http_methods(["GET", "HEAD", "POST"])


class Request(HttpRequest):
    """A request by somebody who has signed in."""

    user: User


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. `request.POST or None` would take a form of unticked boxes for a GET."""
    return request.POST if request.method == "POST" else None


def came_from(request: HttpRequest) -> str | None:
    """The page of this site from which the request was sent."""
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else None


def page_of(
    request: HttpRequest, items: QuerySet[Any] | Sequence[Any], size: int = 50, name: str = "page"
) -> Page[Any]:
    """A page with several lists gives each a `name`, here and in `c-pages`."""
    return Paginator(items, size).get_page(request.GET.get(name))


def is_autosave(request: HttpRequest) -> bool:
    return "X-Autosave" in request.headers


def autosaved(*, revision: int | None = None) -> JsonResponse:
    """The reply to a `data-autosave` form; the script puts `revision` back into the form."""
    return JsonResponse({"revision": revision})


def not_autosaved(*forms: BaseForm) -> JsonResponse:
    """On the code `stale`, the script merges what is stored into the form and saves again."""
    faults = [
        f"{cast(BoundField, form[name]).full_label}: {errors[0]}"
        if name in form.fields
        else errors[0]
        for form in forms
        for name, errors in form.errors.items()
    ]
    is_stale = any(form.has_error(NON_FIELD_ERRORS, StaleEdit.code) for form in forms)
    code = (StaleEdit if is_stale else DomainError).code
    message = faults[0] if faults else "It was refused."
    return JsonResponse({"message": message, "code": code}, status=400)


def attachment(content: IO[bytes], name: str) -> FileResponse:
    """A download that can run nothing in Tengate's origin, whatever it holds."""
    response = FileResponse(content, as_attachment=True, filename=name)
    response["Content-Security-Policy"] = SANDBOX
    return response


def download(file: StoredFile) -> FileResponse:
    response = attachment(file.content.open("rb"), file.name)
    # Its sender chose the name. As `text/javascript` it would count as one of the site's scripts.
    if response["Content-Type"] != "application/pdf":
        response["Content-Type"] = "application/octet-stream"
    return response
