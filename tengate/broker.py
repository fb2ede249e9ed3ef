"""Upkeep of the embedded broker, kombu's SQLAlchemy transport on a SQLite file."""

import sqlite3
from contextlib import closing

from django.conf import settings

from core.models import Job
from tengate.celery import app


def is_embedded() -> bool:
    return settings.CELERY_BROKER_URL.startswith("sqla+")


def prepare() -> None:
    """Create its tables and queues before several processes race to do so."""
    if not is_embedded():
        return
    _execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for queue in Job.Queue.values:
            app.amqp.queues[queue](connection.default_channel).declare()


def prune() -> None:
    """The transport keeps delivered messages for ever, and scans them at each poll."""
    if is_embedded():
        _execute("DELETE FROM kombu_message WHERE NOT visible")


def _execute(statement: str) -> None:
    with closing(sqlite3.connect(settings.EMBEDDED_BROKER, timeout=30, isolation_level=None)) as db:
        db.execute(statement)
