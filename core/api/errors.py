"""The API's one error shape: `{"error": {"code", "message", "fields"}}`."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.settings import api_settings

import sheets
from core.api.parsers import body_too_big
from core.errors import NOT_FOUND, DomainError, StaleEdit, shape

CODES = {400: "invalid", 401: "unauthenticated", 403: "forbidden", 404: "not_found"}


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
        error = body_too_big()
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
