"""Keeping a request's answer, and giving it again."""

import json
import time
from base64 import b64decode, b64encode
from datetime import timedelta

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone

from core import encryption
from core.http.error_pages import refusal
from core.models import KeyedRequest
from tengate.idempotency.callers import Caller

REPLAYED = "Idempotent-Replayed"
#: How long a duplicate waits for the first request's answer.
WAIT_SECONDS = 5
#: A request that has given no answer this long after its change is taken to have died.
LOST_AFTER = timedelta(minutes=1)
#: Stands for the answer of a request that failed after its change.
LOST = "lost"
REFUSALS = {
    "key_reused": (
        422,
        "This Idempotency-Key was used for another request. Send a new key with each new request.",
    ),
    "in_progress": (409, "This was sent before, and is still being done. Send it again shortly."),
    "answer_lost": (
        409,
        "This was sent before, and the server failed after saving some or all of it. "
        "It was not repeated. Check what was saved before you send it as a new request.",
    ),
    "forbidden": (
        403,
        "This was sent before, and was not repeated. You have since lost some of your access, "
        "so its answer is not shown again.",
    ),
}


def pack(response: HttpResponseBase, caller: Caller) -> str:
    if response.status_code >= 500:
        return LOST
    body = response.getvalue()
    if isinstance(response, StreamingHttpResponse):
        response.streaming_content = [body]
    answer = {
        "status": response.status_code,
        "headers": dict(response.items()),
        "body": b64encode(body).decode(),
        "rights": sorted(caller.rights()),
    }
    return encryption.encrypt(json.dumps(answer))


def replay(
    request: HttpRequest, first: KeyedRequest, fingerprint: str, caller: Caller
) -> HttpResponse:
    if first.fingerprint != fingerprint:
        return _refuse(request, "key_reused")
    deadline = time.monotonic() + WAIT_SECONDS
    while not first.answer and timezone.now() - first.created_at < LOST_AFTER:
        if time.monotonic() >= deadline:
            response = _refuse(request, "in_progress")
            response["Retry-After"] = WAIT_SECONDS
            return response
        time.sleep(0.05)
        first.refresh_from_db()
    if first.answer in ("", LOST):
        return _refuse(request, "answer_lost")
    answer = json.loads(encryption.decrypt(first.answer))
    if not caller.rights().issuperset(answer["rights"]):
        return _refuse(request, "forbidden")
    headers = answer["headers"] | {REPLAYED: "true"}
    return HttpResponse(b64decode(answer["body"]), status=answer["status"], headers=headers)


def _refuse(request: HttpRequest, code: str) -> HttpResponse:
    status, message = REFUSALS[code]
    return refusal(request, status, code, "This was already sent", message)
