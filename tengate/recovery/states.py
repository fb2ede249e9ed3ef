"""The database as its migrations describe it, which may be older than today's models."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from core.errors import DomainError

#: Migrations, each as "app.name".
State = frozenset[str]
Table = type[models.Model]
#: A session in a backup would sign its holder in, and a restored one would undo a signing out.
LEFT_OUT = {"sessions.session"}


def known() -> State:
    return _named(MigrationLoader(None).graph.nodes)


def applied() -> State:
    return _named(MigrationRecorder(connection).applied_migrations())


def require_known(state: State, whose: str) -> None:
    if unknown := state - known():
        raise DomainError(
            f"{whose} comes from a later version of Tengate: this one lacks the migration "
            f"{min(unknown)}. Upgrade, then try again."
        )


def is_possible(state: State) -> bool:
    """Whether it holds every migration that its own depend on."""
    nodes = MigrationLoader(None).graph.node_map
    return all(_named(p.key for p in nodes[key].parents) <= state for key in _keys(state))


@cache
def models_at(state: State) -> dict[str, Table]:
    """By label, every model that has a table, and the tables of many-to-many fields."""
    project = MigrationLoader(None).project_state(_keys(state))
    found = project.apps.get_models(include_auto_created=True)
    return {m._meta.label_lower: m for m in found if m._meta.managed and not m._meta.proxy}


def carried(tables: dict[str, Table]) -> dict[str, Table]:
    return {label: tables[label] for label in sorted(tables.keys() - LEFT_OUT)}


def columns(table: Table) -> list[models.Field[Any, Any]]:
    """The database computes generated columns again."""
    fields = table._meta.local_concrete_fields
    return sorted((f for f in fields if not f.generated), key=lambda field: field.attname)


def has_people() -> bool:
    """Everything in an installation starts with a person, and people are never deleted."""
    if "core_user" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM core_user LIMIT 1")
        return cursor.fetchone() is not None


def build(state: State) -> None:
    """Give an empty installation the tables of `state`, and of no later migration."""
    if not applied() <= state:
        drop(keep=foreign_tables())
    if pending := state - applied():
        executor, wanted = MigrationExecutor(connection), _keys(pending)
        plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
        executor.migrate(wanted, [(m, back) for m, back in plan if (m.app_label, m.name) in wanted])


def foreign_tables() -> set[str]:
    """Those in the database that no applied migration accounts for."""
    own = {table._meta.db_table for table in models_at(applied()).values()}
    return set(connection.introspection.table_names()) - own - {"django_migrations"}


def drop(*, keep: set[str]) -> None:
    """By what is to stay, since a migration that failed halfway may have left tables of its own."""
    with connection.schema_editor() as editor:
        for name in set(connection.introspection.table_names()) - keep:
            editor.execute(editor.sql_delete_table % {"table": quoted(name)})


def quoted(name: str) -> str:
    return connection.ops.quote_name(name)


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the same moment, and no writer waits for it."""
    if connection.in_atomic_block:
        # The caller's transaction has already chosen what it sees.
        yield
        return
    connection.ensure_connection()
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    # The usual IMMEDIATE would hold SQLite's one write lock throughout.
    sqlite: Any = connection
    usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
    try:
        with transaction.atomic():
            yield
    finally:
        sqlite.transaction_mode = usual


def _named(keys: Iterable[tuple[str, str]]) -> State:
    return frozenset(f"{app}.{name}" for app, name in keys)


def _keys(state: State) -> list[tuple[str, str]]:
    return sorted((app, name) for app, _, name in (each.partition(".") for each in state))
