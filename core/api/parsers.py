import json
from collections.abc import Mapping
from decimal import Decimal
from typing import IO, Any, NoReturn

from django.conf import settings
from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import JSONParser

from core import documents
from core.errors import DomainError


class BoundedJSONParser(JSONParser):
    """JSON within the installation's limits. Fractions are read as decimals, never as floats."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read(settings.MAX_BODY_BYTES + 1)
        if len(body) > settings.MAX_BODY_BYTES:
            raise TooLarge
        try:
            data = json.loads(body, parse_float=Decimal, parse_constant=_refuse)
        except RecursionError as error:
            raise ParseError(documents.too_deep(settings.MAX_BODY_DEPTH).message) from error
        except (ValueError, ArithmeticError) as error:
            raise ParseError(f"The body is not valid JSON: {error}") from error
        check_limits(data)
        return data


class TooLarge(APIException):
    status_code = 413

    def __init__(self) -> None:
        super().__init__(f"The body is over the limit of {settings.MAX_BODY_BYTES:,} bytes.")


def check_limits(data: object) -> None:
    try:
        documents.check_tree(
            data, max_depth=settings.MAX_BODY_DEPTH, max_text=settings.MAX_TEXT_CHARACTERS
        )
    except DomainError as error:
        raise ParseError(error.message) from error


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")
