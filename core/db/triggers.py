"""Database triggers that refuse UPDATE and DELETE on append-only tables.

They are installed after every migrate and not by a migration, because SQLite drops a table's
triggers without a word whenever a migration rebuilds it.
"""

from typing import Any

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connections

from core.models import AppendOnlyModel

VERBS = ("update", "delete")

POSTGRES_FUNCTION = """
CREATE OR REPLACE FUNCTION tengate_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$
"""
CREATE = {
    "postgresql": "CREATE TRIGGER {name} BEFORE {verb} ON {table} "
    "FOR EACH ROW EXECUTE FUNCTION tengate_refuse_change()",
    "sqlite": "CREATE TRIGGER {name} BEFORE {verb} ON {table} "
    "BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END",
}
EXISTING = {
    "postgresql": "SELECT tgname FROM pg_trigger "
    "WHERE tgenabled IN ('O', 'A') AND pg_table_is_visible(tgrelid)",
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
}


def expected(using: str = DEFAULT_DB_ALIAS) -> dict[str, tuple[str, str]]:
    """Each trigger's name, with its table and the statement that it refuses."""
    present = set(connections[using].introspection.table_names())
    tables = [m._meta.db_table for m in apps.get_models() if issubclass(m, AppendOnlyModel)]
    return {
        f"{table}_no_{verb}": (table, verb)
        for table in tables
        if table in present
        for verb in VERBS
    }


def missing(using: str = DEFAULT_DB_ALIAS) -> dict[str, tuple[str, str]]:
    connection = connections[using]
    with connection.cursor() as cursor:
        cursor.execute(EXISTING[connection.vendor])
        existing = {name for (name,) in cursor.fetchall()}
    return {name: guard for name, guard in expected(using).items() if name not in existing}


def install(using: str = DEFAULT_DB_ALIAS, **signal_arguments: Any) -> None:
    connection = connections[using]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(POSTGRES_FUNCTION)
        for name, (table, verb) in missing(using).items():
            if connection.vendor == "postgresql":
                # One that was disabled counts as missing, but still holds its name.
                cursor.execute(f"DROP TRIGGER IF EXISTS {name} ON {table}")
            cursor.execute(CREATE[connection.vendor].format(name=name, table=table, verb=verb))
    if still := missing(using):
        raise RuntimeError(f"These triggers could not be installed: {', '.join(still)}")
