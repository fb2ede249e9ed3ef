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

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    409: "stale",
    413: "too_large",
    415: "unsupported_media_type",
    429: "throttled",
    500: "server_error",
    503: "unavailable",
    507: "disk_full",
}
MEANINGS = {
    400: "`invalid` input, `refused` by the rules, or an `ambiguous` sheet.",
    401: "The token is missing, revoked or expired.",
    403: "Your roles do not allow it.",
    404: "It does not exist, or is in a purchase that you are not in.",
    406: "The request does not accept JSON.",
    409: "Somebody changed it since you read it.",
    413: "The body is over the limit.",
    415: "The body is of another type than this takes.",
    429: "Too many requests. Wait for `Retry-After` seconds.",
    500: "A fault in the server, whose log has the cause.",
    503: "The database or the file store is not answering.",
    507: "The server's disk is full.",
}


class FaultSerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField([*CODES.values(), "refused", "ambiguous"])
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
