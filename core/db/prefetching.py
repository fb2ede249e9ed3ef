"""`prefetch_related_objects`, with each relation's SQL compiled once in a process.

A page of a purchase follows some thirty relations of a few rows each, and Django takes ten times
longer to write those statements than the database takes to run them. No row is kept between calls.
This relies on Django's internals, so tests/core/test_prefetching.py compares it with Django's own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import (
    BigIntegerField,
    ForeignKey,
    ManyToOneRel,
    Model,
    prefetch_related_objects,
)
from django.db.models import query as django_query
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=Model)
IDS = "/* ids */"


def prefetch(instances: Iterable[M], *lookups: str) -> list[M]:
    """Load whatever `lookups` name that is not loaded yet. Returns the instances."""
    found = list(instances)
    reached: dict[str, list[Any]] = {"": found}
    for lookup in lookups:
        path = ""
        for name in lookup.split("__"):
            parents, path = reached[path], f"{path}__{name}"
            if path not in reached:
                reached[path] = _follow(parents, name) if parents else []
    return found


def fetch(model: type[M], ids: Iterable[int]) -> list[M]:
    """The rows with these primary keys."""
    return list(_select(model._base_manager, "pk").rows(set(ids)))


def _follow(parents: list[Any], name: str) -> list[Any]:
    """The rows that one relation leads to."""
    relation = parents[0]._meta.get_field(name)
    if relation.many_to_many:
        prefetch_related_objects(parents, name)
    elif relation.one_to_many:
        _load_children([each for each in parents if name not in _lists(each)], relation)
    else:
        _load_one([each for each in parents if not relation.is_cached(each)], relation)
        return [row for each in parents if (row := relation.get_cached_value(each)) is not None]
    return [row for each in parents for row in _lists(each)[name]]


def _lists(instance: Model) -> dict[str, Any]:
    return vars(instance).setdefault("_prefetched_objects_cache", {})


def _load_children(parents: list[Model], relation: ManyToOneRel) -> None:
    key, name = relation.field, relation.name
    select = _select(key.model._default_manager, key.name)
    children = defaultdict(list)
    for row in select.rows({each.pk for each in parents}):
        children[getattr(row, key.attname)].append(row)
    for parent in parents:
        rows = getattr(parent, name).get_queryset()
        rows._result_cache, rows._prefetch_done = list(children[parent.pk]), True
        _lists(parent)[name] = rows
        for row in rows:
            if not key.is_cached(row):
                key.set_cached_value(row, parent)


def _load_one(parents: list[Model], relation: Any) -> None:
    is_forward = isinstance(relation, ForeignKey)
    here, there = (relation.attname, "pk") if is_forward else ("pk", relation.field.attname)
    select = _select(relation.related_model._base_manager, there)
    ids = {getattr(each, here) for each in parents} - {None}
    rows = {getattr(row, there): row for row in select.rows(ids)}
    for parent in parents:
        row = rows.get(getattr(parent, here))
        relation.set_cached_value(parent, row)
        if row is not None and relation.one_to_one:
            relation.remote_field.set_cached_value(row, parent)


class _Select:
    """A manager's rows, with its order and joins, whose `column` is among some whole numbers."""

    def __init__(self, manager: Any, column: str) -> None:
        rows = manager.filter(**{f"{column}__in": RawSQL(IDS, ())})
        self.model = rows.model
        self.compiler = compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, params = compiler.as_sql()
        if params:
            raise TypeError(f"The manager of {self.model.__name__} filters; use prefetch_related.")
        columns = [each for each, *_ in compiler.select]
        self.own = [columns[at].target.attname for at in compiler.klass_info["select_fields"]]
        self.converters = compiler.get_converters(columns)
        self.joined = django_query.get_related_populators(  # type: ignore[attr-defined]
            compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
        )

    def rows(self, ids: set[int]) -> Iterator[Any]:
        # A number from an address may be too large for the database to compare.
        ids = {each for each in ids if abs(each) <= BigIntegerField.MAX_BIGINT}
        if not ids:
            return
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql.replace(IDS, ", ".join(["%s"] * len(ids))), list(ids))
            fetched = cursor.fetchall()
        for values in self.compiler.apply_converters(fetched, self.converters):
            row = self.model.from_db(DEFAULT_DB_ALIAS, self.own, values[: len(self.own)])
            for populator in self.joined:
                populator.populate(values, row)
            yield row


_compiled: dict[tuple[type[Model], str, str, str], _Select] = {}


def _select(manager: Any, column: str) -> _Select:
    # A benchmark fills one kind of database from another, in one process.
    key = (manager.model, manager.name, column, connections[DEFAULT_DB_ALIAS].vendor)
    if key not in _compiled:
        _compiled[key] = _Select(manager, column)
    return _compiled[key]
