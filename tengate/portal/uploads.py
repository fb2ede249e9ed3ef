"""The JSON that the upload script and `tengate send` exchange with the portal."""

import json
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.urls import reverse

from core.errors import DomainError, StaleEdit, shape
from pilots.models import Batch
from pilots.services import batches


def json_body(request: HttpRequest) -> Any:
    try:
        return json.loads(request.body)
    except (ValueError, RecursionError) as error:
        raise DomainError("The body is not valid JSON.") from error


def reply(act: Callable[[], Batch]) -> JsonResponse:
    """In the shape of the API's replies."""
    try:
        batch = act()
    except DomainError as error:
        status = 409 if isinstance(error, StaleEdit) else 400
        return JsonResponse(shape(error.code, error.message, error.fields), status=status)
    delivery = batch.delivery
    place: list[Any] = [delivery.offer.link.token, delivery.kind, delivery.number, batch.number]
    url = reverse("portal_batch", args=place)
    progress = {"number": batch.number, "received": batch.received}
    return JsonResponse(
        progress | {"url": url, "upload_url": url, "piece_bytes": batches.PIECE_BYTES}
    )
