"""Honouring the `Idempotency-Key` header, and the key that a form carries in a hidden field."""

import hashlib
import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.exceptions import RequestDataTooBig
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from core import encryption, outages
from core.api.schema import IDEMPOTENCY_KEY
from core.http.error_pages import refusal
from core.http.requests import is_autosave
from core.models import KeyedRequest
from tengate.idempotency import answers, callers
from tengate.idempotency.claims import Claim, KeyTaken

logger = logging.getLogger(__name__)

FIELD = "idempotency_key"
FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")
#: Their answer is a cookie, which only checking the credentials again may give out.
SIGNING_IN_OR_OUT = frozenset(
    {
        "account_login",
        "account_logout",
        "demo_switch",
        "mfa_authenticate",
        "portal_leave",
        "portal_unlock",
    }
)


@dataclass
class _Attempt:
    claim: Claim
    caller: callers.Caller
    by_header: bool


class IdempotencyMiddleware(MiddlewareMixin):
    """It comes last, so that a replay has passed the checks of sign-in and CSRF."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        route = request.resolver_match
        if request.method != "POST" or (route and route.view_name in SIGNING_IN_OR_OUT):
            return None
        header = request.headers.get(IDEMPOTENCY_KEY.name)
        if header is not None and not re.fullmatch(str(IDEMPOTENCY_KEY.pattern), header):
            message = "An Idempotency-Key is 1 to 255 ASCII characters without spaces, like a UUID."
            return refusal(request, 400, "invalid", "That could not be read", message)
        key = header or _form_key(request)
        if not (key and (caller := callers.identify(request, kwargs))):
            return None
        try:
            fingerprint = _fingerprint(request)
        except RequestDataTooBig:
            # The view refuses it, and names the limit.
            return None
        # Going back, changing a form and sending it again is a new request.
        name = _hash([caller.scope, key, "" if header else fingerprint])
        attempt = _Attempt(Claim(name, fingerprint), caller, by_header=bool(header))
        if replayed := _replay(request, attempt):
            return replayed
        vars(request)["keyed_attempt"] = attempt
        connection.execute_wrappers.append(attempt.claim)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        # `process_response` puts the first request's answer in its place.
        return HttpResponse(status=409) if isinstance(error, KeyTaken) else None

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        attempt: _Attempt | None = vars(request).pop("keyed_attempt", None)
        if attempt is None:
            return response
        connection.execute_wrappers.remove(attempt.claim)
        try:
            return _finish(request, attempt, response)
        except outages.DATABASE_ERRORS as error:
            # The caller can still be told what happened.
            logger.warning("The answer to a request with a key could not be kept: %s", error)
            return response


def _finish(
    request: HttpRequest, attempt: _Attempt, response: HttpResponseBase
) -> HttpResponseBase:
    claim = attempt.claim
    if claim.is_held:
        answer = answers.pack(response, attempt.caller)
        KeyedRequest.objects.filter(key=claim.key).update(answer=answer)
    elif replayed := _replay(request, attempt):
        # A duplicate got there first.
        return replayed
    elif attempt.by_header and _is_success(response):
        # It changed nothing now, but might if it ran again later.
        answer = answers.pack(response, attempt.caller)
        row = KeyedRequest(key=claim.key, fingerprint=claim.fingerprint, answer=answer)
        KeyedRequest.objects.bulk_create([row], ignore_conflicts=True)
    return response


def _is_success(response: HttpResponseBase) -> bool:
    """A page shows a form's errors with status 200."""
    is_page = response.get("Content-Type", "").startswith("text/html")
    return response.status_code < 400 and not (is_page and response.status_code == 200)


def _replay(request: HttpRequest, attempt: _Attempt) -> HttpResponse | None:
    first = KeyedRequest.objects.filter(key=attempt.claim.key).first()
    if first is None:
        return None
    response = answers.replay(request, first, attempt.claim.fingerprint, attempt.caller)
    if response.status_code == 302:
        messages.info(request, "You had already sent this form, so nothing was repeated.")
    return response


def _form_key(request: HttpRequest) -> str:
    # A page that saves as you type sends one form many times, and has its revision.
    if request.path.startswith("/api/") or is_autosave(request) or "HX-Request" in request.headers:
        return ""
    return request.POST.get(FIELD, "")


def _fingerprint(request: HttpRequest) -> str:
    """A form counts by its content, since each sending may have a new boundary and CSRF token."""
    if request.content_type not in FORMS:
        return _hash([request.get_full_path(), hashlib.sha256(request.body).hexdigest()])
    fields = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    files = []
    for name, uploads in sorted(request.FILES.lists()):
        for upload in uploads:
            files.append([name, upload.name, hashlib.file_digest(upload, "sha256").hexdigest()])
            upload.seek(0)
    return _hash([request.get_full_path(), fields, files])


def _hash(parts: list[Any]) -> str:
    return encryption.keyed_hash(json.dumps(parts).encode())
