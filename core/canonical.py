"""Canonical JSON (RFC 8785) and the hashes built on it. Imports no Django."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

import rfc8785

from core.documents import Document, plain

#: By its class's name, the fields that a document had when it was first released.
FIRST_FIELDS_FILE = Path(__file__).with_name("first_fields.json")
FIRST_FIELDS: dict[str, list[str]] = json.loads(FIRST_FIELDS_FILE.read_text())


class Verbatim(Document):
    """A document whose canonical form is the text that it was read from, whatever parsing did."""

    _text: str

    @classmethod
    def from_text(cls, text: str) -> Self:
        document = cls.model_validate(json.loads(text))
        document._text = text
        return document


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
            return jsonable(_without_unused_fields(value, value.to_json()))
        case Mapping():
            return {str(key): jsonable(item) for key, item in value.items()}
        case list() | tuple():
            return [jsonable(item) for item in value]
    raise TypeError(f"{type(value).__name__} has no canonical form")


def _without_unused_fields(value: object, data: Any) -> Any:
    """`data`, the JSON of `value`, less each later field that still has its default.

    A document thus keeps the hash under which it was locked or signed when its class gains a field.
    """
    if isinstance(value, Verbatim):
        return json.loads(value._text)
    if isinstance(value, Document):
        first = FIRST_FIELDS.get(type(value).__name__, data)
        fields = type(value).model_fields
        return {
            name: _without_unused_fields(getattr(value, name), item)
            for name, item in data.items()
            if name in first
            or getattr(value, name) != fields[name].get_default(call_default_factory=True)
        }
    if isinstance(value, Mapping):
        pairs = zip(value.values(), data.items(), strict=True)
        return {key: _without_unused_fields(each, item) for each, (key, item) in pairs}
    if isinstance(value, list | tuple):
        return [_without_unused_fields(*pair) for pair in zip(value, data, strict=True)]
    return data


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
