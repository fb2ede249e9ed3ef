"""Canonical JSON (RFC 8785) and the hashes built on it. Imports no Django."""

import hashlib
import secrets
from collections.abc import Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import rfc8785

from core.documents import Document, plain


def jsonable(value: object) -> Any:
    """Decimals become strings and times UTC. Floats are refused: they do not recompute exactly."""
    match value:
        case None | bool() | int():
            return value
        case str():
            return str(value)
        case Decimal():
            return plain(value)
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
        case date():
            return value.isoformat()
        case Document():
            return jsonable(value.to_json())
        case Mapping():
            return {str(key): jsonable(item) for key, item in value.items()}
        case list() | tuple():
            return [jsonable(item) for item in value]
    raise TypeError(f"{type(value).__name__} has no canonical form")


def dumps(value: object) -> str:
    return rfc8785.dumps(jsonable(value)).decode()


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(value: object) -> str:
    return hash_text(dumps(value))


def new_salt() -> str:
    return secrets.token_hex(16)


def commitment(value: object, salt: str) -> str:
    """Binds to `value` without revealing it; marks from 0 to 5 would be guessed without a salt."""
    return digest({"salt": salt, "value": value})
