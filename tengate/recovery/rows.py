"""A table as JSON Lines that mean the same to SQLite and PostgreSQL."""

import base64
import json
from collections.abc import Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import IO, Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

from tengate.recovery import states

ROWS_A_READ = 200
BYTES_A_WRITE = 1_000_000


def dump(table: states.Table, target: IO[bytes]) -> int:
    """Each row is an array, in the order of `states.columns`. Returns their number."""
    # JSON travels as its text, which keeps its digits, and its null apart from SQL's.
    selected = [
        Cast(field.attname, models.TextField()) if _is_json(field) else field.attname
        for field in states.columns(table)
    ]
    encode = json.JSONEncoder(default=_exact, ensure_ascii=False, separators=(",", ":")).encode
    count = 0
    for row in table._base_manager.order_by("pk").values_list(*selected).iterator(ROWS_A_READ):
        target.write(encode(row).encode() + b"\n")
        count += 1
    return count


def load(table: states.Table, lines: Iterable[bytes]) -> int:
    """In plain SQL, so that no default, `auto_now` or signal changes a value."""
    connection, fields = connections[DEFAULT_DB_ALIAS], states.columns(table)
    names = ", ".join(states.quoted(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {states.quoted(table._meta.db_table)} ({names}) VALUES ({places})"

    def stored(field: models.Field[Any, Any], value: Any) -> Any:
        if value is None or _is_json(field):
            return value
        return field.get_db_prep_save(field.to_python(value), connection)

    count, size, waiting = 0, 0, []
    with connection.cursor() as cursor:
        for line in lines:
            waiting.append([stored(*pair) for pair in zip(fields, json.loads(line), strict=True)])
            count, size = count + 1, size + len(line)
            if size > BYTES_A_WRITE:
                cursor.executemany(insert, waiting)
                size, waiting = 0, []
        if waiting:
            cursor.executemany(insert, waiting)
    return count


def _is_json(field: models.Field[Any, Any]) -> bool:
    return isinstance(field, models.JSONField)


def _exact(value: object) -> str:
    """Django's own encoder would cut times to milliseconds."""
    match value:
        case date() | time():
            return value.isoformat()
        case Decimal() | UUID():
            return str(value)
        case timedelta():
            return duration_iso_string(value)
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
    raise TypeError(f"A backup has no form for {type(value).__name__}")
