"""Throwaway databases, filled with copies of the seed's rows under other ids."""

import copy
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import environ
import psycopg
from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.models import Field, Model, UUIDField
from django.db.utils import load_backend

from benchmarks.scale import SERVER, seed
from core import canonical
from core.models import Chain, Entry, Job, StoredFile
from decisions.models import Decision
from procurement.models import Offer, Purchase, QuestionBank, Vendor
from scorecards.models import AgreedMark, Confirmation, SavedRubric
from scorecards.selectors import results
from tengate.dashboard import summaries
from tengate.models import Summary
from tengate.recovery import migrating

#: Between the ids of one copy and the next.
STRIDE = 100_000
PURCHASE_APPS = ("procurement", "scorecards", "pilots", "billing", "training", "decisions")
#: What migrate fills, and what the product derives.
LEFT_OUT = ("auth", "contenttypes", "tengate")


class Seed:
    """The seed's rows, read while Django is still on its database."""

    def __init__(self) -> None:
        self.scenes = seed.scenes()
        self.rows = {
            model: list(model._base_manager.order_by("pk").values())
            for model in apps.get_models(include_auto_created=True)
            if model._meta.app_label not in LEFT_OUT
        }
        in_apps = {model for model in self.rows if model._meta.app_label in PURCHASE_APPS}
        self.copied = in_apps - {QuestionBank, SavedRubric} | {Chain, Entry, Job, StoredFile}
        regular = Vendor.objects.exclude(name__startswith=seed.OCCASIONAL)
        self.regular = set(regular.values_list("pk", flat=True))
        self.lines = {
            result.offer.pk: result.lines
            for purchase in Purchase.objects.all()
            for result in results.of_purchase(results.loaded(purchase))
        }

    def fill(self, purchases: int) -> None:
        database = connections["default"]
        with transaction.atomic(), database.cursor() as cursor:
            for model, rows in self.rows.items():
                copies = purchases // seed.PURCHASES if model in self.copied else 1
                _insert(cursor, model, self._copies(model, rows, copies))
            for statement in database.ops.sequence_reset_sql(no_style(), list(self.rows)):
                cursor.execute(statement)
        _analyse()

    def _copies(self, model: type[Model], rows: list[Any], copies: int) -> Iterator[list[Any]]:
        database, fields = connections["default"], _columns(model)
        by_name = {field.attname: (at, field) for at, field in enumerate(fields)}
        ids = [
            at
            for at, field in enumerate(fields)
            if (field.related_model or (field.primary_key and model)) in self.copied
        ]
        unique = [f for f in fields if f.unique and not (f.primary_key or f.is_relation)]
        for row in rows:
            first = [field.get_db_prep_save(row[field.attname], database) for field in fields]
            yield first
            if model is Vendor and row["id"] in self.regular:
                continue
            for shift in range(STRIDE, copies * STRIDE, STRIDE):
                values = first.copy()
                for at in ids:
                    values[at] = values[at] and values[at] + shift
                fresh = {f.attname: _unique(f) for f in unique} | self._mended(model, row, shift)
                for name, value in fresh.items():
                    at, field = by_name[name]
                    values[at] = field.get_db_prep_save(value, database)
                yield values

    def _mended(self, model: type[Model], row: dict[str, Any], shift: int) -> dict[str, Any]:
        """What names other rows without a foreign key, and so decides a copy's stage."""
        if model is Vendor:
            return {"name": f"{row['name']}{shift // STRIDE}"}
        if model is Offer and row["vendor_id"] in self.regular:
            return {"vendor_id": row["vendor_id"]}
        if model is AgreedMark:
            return {"basis": [pk + shift for pk in row["basis"]]}
        if model is Decision:
            awards = [each | {"offer": each["offer"] + shift} for each in row["ordered"]["awards"]]
            return {"ordered": row["ordered"] | {"awards": awards}}
        if model is Confirmation:
            rests_on = {
                line.criterion.key: [
                    [pk + shift for pk in line.basis],
                    line.row and line.row.pk + shift,
                    line.reopened,
                ]
                for line in self.lines[row["offer_id"]]
            }
            return {"fingerprint": canonical.digest(rests_on)}
        return {}


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        settings = copy.deepcopy(SEED_SETTINGS) | environ.Env.db_url_config(url)
        if SERVER:
            settings["OPTIONS"] = {}
        self._connection = load_backend(settings["ENGINE"]).DatabaseWrapper(settings)

    def use(self) -> None:
        connections["default"] = self._connection

    def close(self) -> None:
        self._connection.close()


SEED_SETTINGS = connections["default"].settings_dict


@contextmanager
def filled(source: Seed, purchases: int) -> Iterator[Database]:
    """A database of that many purchases, which have no summaries yet."""
    with ExitStack() as stack:
        if SERVER:
            name = f"tengate_{uuid.uuid4().hex}"
            admin = stack.enter_context(psycopg.connect(SERVER, autocommit=True))
            admin.execute(f"CREATE DATABASE {name}")
            stack.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
            database = Database(f"{SERVER.rpartition('/')[0]}/{name}")
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            database = Database(f"sqlite:///{folder}/tengate.sqlite3")
        stack.callback(database.close)
        database.use()
        migrating.migrate()
        source.fill(purchases)
        yield database


def summarise() -> float:
    """Work out every summary, as the worker does after an upgrade. Returns the seconds."""
    start = time.perf_counter()
    summaries.renew(Purchase.objects.all())
    seconds = time.perf_counter() - start
    _analyse()
    return seconds


def _analyse() -> None:
    """As autovacuum would have, in a database that grew over years."""
    if SERVER:
        connections["default"].cursor().execute("VACUUM ANALYZE")


def check_copies() -> None:
    """Every copy must stand where its original does, or the lists would have less to show."""
    found = {
        each.pk: [(at["state"], at["summary"].count(" "), len(at["steps"])) for at in each.stages]
        for each in Summary.objects.all()
    }
    assert len(found) == Purchase.objects.count()
    assert all(stages == found[pk % STRIDE] for pk, stages in found.items())


def _columns(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.concrete_fields if not field.generated]


def _unique(field: Field) -> object:
    return uuid.uuid4() if isinstance(field, UUIDField) else uuid.uuid4().hex


def _insert(cursor: Any, model: type[Model], rows: Iterator[list[Any]]) -> None:
    fields = _columns(model)
    columns = ", ".join(f'"{field.column}"' for field in fields)
    table = f"{model._meta.db_table} ({columns})"
    if SERVER:
        with cursor.copy(f"COPY {table} FROM STDIN") as stream:
            for row in rows:
                stream.write_row(row)
    else:
        cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})", rows)
