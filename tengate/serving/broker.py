"""Looking into the broker, and upkeep of the embedded one: kombu's transport on a SQLite file."""

import sqlite3
from contextlib import closing
from functools import cache

import redis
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


def has_messages(queue: str) -> bool:
    """Asked several times a second, so it spares the cost of going through kombu."""
    try:
        client = _client()
        if isinstance(client, redis.Redis):
            return bool(client.exists(queue))
        query = (
            "SELECT 1 FROM kombu_message JOIN kombu_queue ON kombu_queue.id = queue_id "
            "WHERE visible AND name = ? LIMIT 1"
        )
        return bool(client.execute(query, (queue,)).fetchall())
    except redis.RedisError:
        # No worker could reach it either, and /healthz says so.
        return False
    except sqlite3.Error:
        # A worker makes any table that is missing, or says what is wrong.
        return True


def disconnect() -> None:
    """Before a fork: SQLite's locks go wrong in a process that inherits a connection."""
    if _client.cache_info().currsize:
        _client().close()
        _client.cache_clear()


@cache
def _client() -> sqlite3.Connection | redis.Redis:
    if is_embedded():
        return sqlite3.connect(settings.EMBEDDED_BROKER)
    return redis.from_url(settings.CELERY_BROKER_URL, socket_connect_timeout=1, socket_timeout=1)


def _execute(statement: str) -> None:
    with closing(sqlite3.connect(settings.EMBEDDED_BROKER, timeout=30, isolation_level=None)) as db:
        db.execute(statement)
