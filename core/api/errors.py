"""The API's one error shape: `{"error": {"code", "message", "fields"}}`."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.settings import api_settings

import sheets
from core.api.parsers import TooLarge
from core.errors import NOT_FOUND, DomainError, StaleEdit, shape

#: Each code's status and meaning. The first of a status is its usual one.
ERRORS = {
    "invalid": (400, "the body or the query is malformed"),
    "refused": (400, "the rules do not allow it now"),
    "ambiguous": (400, "a sheet can be read two ways; send the field that is named"),
    "damaged": (400, "an uploaded piece does not match its `sha256`; send it again"),
    "unauthenticated": (401, "the token is missing, revoked or expired"),
    "forbidden": (403, "your roles do not allow it"),
    "not_found": (404, "it does not exist, or is in a purchase that you are not in"),
    "method_not_allowed": (405, "`Allow` lists the path's methods"),
    "not_acceptable": (406, "`Accept` rules out JSON"),
    "stale": (409, "somebody changed it since you read it"),
    "in_progress": (409, "a request with this key is still running; send it again shortly"),
    "answer_lost": (409, "a request with this key made changes, and the server then failed"),
    "too_large": (413, "the body is over its limit"),
    "unsupported_media_type": (415, "the body is of another type than the endpoint takes"),
    "key_reused": (422, "this `Idempotency-Key` was used for another request"),
    "throttled": (429, "too many requests; wait for `Retry-After` seconds"),
    "server_error": (500, "a fault in the server, whose log has the cause"),
    "unavailable": (503, "the database or the file store is not answering"),
    "disk_full": (507, "the server's disk is full"),
}
CODES = {status: code for code, (status, _) in reversed(ERRORS.items())}


class FaultSerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField(
        [(code, f"{status}: {meaning}") for code, (status, meaning) in ERRORS.items()]
    )
    message = serializers.CharField(help_text="For a person to read.")

    def get_fields(self) -> dict[str, Any]:
        # A serializer has `fields` of its own, so this one cannot be declared as the others are.
        text = "Each faulty input by its path, such as `spec.sections.0.heading`."
        by_path = serializers.DictField(child=serializers.CharField(), help_text=text)
        return super().get_fields() | {"fields": by_path}


class ErrorSerializer(serializers.Serializer[Any]):
    error = FaultSerializer()


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    # Imported late: `rest_framework.views` loads the classes that the settings name.
    from rest_framework.views import exception_handler

    if isinstance(error, DomainError):
        status = 409 if isinstance(error, StaleEdit) else 400
        return Response(shape(error.code, error.message, error.fields), status=status)
    if isinstance(error, sheets.Ambiguous):
        options = "; ".join(f"{option.value} ({option.label})" for option in error.options)
        fields = {f"answers.{error.key}": f"One of: {options}"}
        return Response(shape("ambiguous", error.question, fields), status=400)
    if isinstance(error, sheets.SheetError):
        fields = {f"rows.{f.row}.{f.column}".rstrip("."): f.message for f in error.faults[:100]}
        return Response(shape("invalid", error.message, fields), status=400)
    if isinstance(error, RequestDataTooBig):
        error = TooLarge()
    elif isinstance(error, Http404):
        error = exceptions.NotFound(NOT_FOUND)
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(*error.args)
    response = exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return response
    fields = dict(_flatten(error.detail, ""))
    message = "; ".join(f"{path}: {text}" if path else text for path, text in fields.items())
    fields.pop("", None)
    response.data = shape(CODES.get(response.status_code, error.default_code), message, fields)
    return response


def _flatten(detail: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(detail, str):
        yield path, str(detail)
    elif isinstance(detail, list) and detail and all(isinstance(item, str) for item in detail):
        yield path, " ".join(detail)
    else:
        for key, item in detail.items() if isinstance(detail, dict) else enumerate(detail):
            whole = key == api_settings.NON_FIELD_ERRORS_KEY
            yield from _flatten(item, path if whole else f"{path}.{key}".lstrip("."))
