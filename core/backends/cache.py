"""Caches that all processes share, so that a rate limit or a used code counts across them."""

import logging
import pickle
import sqlite3
import time
import weakref
from collections.abc import Callable
from functools import cached_property
from typing import Any

import redis
from django.conf import settings
from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from filelock import FileLock

logger = logging.getLogger(__name__)

#: After a failure a cache is left alone for this long, so that not every request waits for it.
PAUSE_SECONDS = 5
_paused_until: dict[str, float] = {}

SCHEMA = """
PRAGMA journal_mode=WAL;
PRAGMA synchronous=NORMAL;
CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB, expires REAL);
CREATE INDEX IF NOT EXISTS cache_expires ON cache (expires);
"""


class SQLiteCache(BaseCache):
    """Django's file cache has no atomic `add`, on which locks and one-time codes rest.

    Its database cache would make each count wait for SQLite's single writer, and roll back with
    the request's transaction.
    """

    def __init__(self, path: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.path = path

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        weakref.finalize(self, db.close)
        # SQLite does not wait for others while it changes a new file's journal mode.
        with FileLock(f"{self.path}.lock"):
            db.executescript(SCHEMA)
        return db

    def add(
        self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None
    ) -> bool:
        return self._insert("IGNORE", self.make_and_validate_key(key, version), value, timeout)

    def set(
        self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None
    ) -> None:
        self._insert("REPLACE", self.make_and_validate_key(key, version), value, timeout)

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        query = "SELECT value FROM cache WHERE key = ? AND (expires IS NULL OR expires > ?)"
        key = self.make_and_validate_key(key, version)
        row = self._db.execute(query, (key, time.time())).fetchone()
        return pickle.loads(row[0]) if row else default

    def touch(self, key: str, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        self._delete_expired()
        values = (self.get_backend_timeout(timeout), self.make_and_validate_key(key, version))
        return bool(self._db.execute("UPDATE cache SET expires = ? WHERE key = ?", values).rowcount)

    def delete(self, key: str, version: int | None = None) -> bool:
        key = self.make_and_validate_key(key, version)
        return bool(self._db.execute("DELETE FROM cache WHERE key = ?", (key,)).rowcount)

    def clear(self) -> None:
        self._db.execute("DELETE FROM cache")

    def _insert(self, on_conflict: str, key: str, value: Any, timeout: Any) -> bool:
        self._delete_expired()
        row = (key, pickle.dumps(value), self.get_backend_timeout(timeout))
        statement = f"INSERT OR {on_conflict} INTO cache VALUES (?, ?, ?)"
        return bool(self._db.execute(statement, row).rowcount)

    def _delete_expired(self) -> None:
        self._db.execute("DELETE FROM cache WHERE expires <= ?", (time.time(),))


def _on_first_that_works(name: str) -> Callable[..., Any]:
    def method(self: "SharedCache", *args: Any, **kwargs: Any) -> Any:
        for location, cache in self.shared.items():
            if time.monotonic() < _paused_until.get(location, 0):
                continue
            try:
                return getattr(cache, name)(*args, **kwargs)
            except (redis.RedisError, sqlite3.Error, OSError) as error:
                _paused_until[location] = time.monotonic() + PAUSE_SECONDS
                logger.warning("%s failed, so limits count anew: %s", type(cache).__name__, error)
        return getattr(self.memory, name)(*args, **kwargs)

    return method


class SharedCache(BaseCache):
    """Redis where it is set up and answers, or else a file in the data folder.

    If that fails too, as on a full disk, each process counts in its own memory.
    """

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.shared: dict[str, BaseCache] = {}
        if server:
            timeouts = {"socket_connect_timeout": 1, "socket_timeout": 1}
            self.shared[server] = RedisCache(server, params | {"OPTIONS": timeouts})
        file = str(settings.DATA_DIR / "cache.sqlite3")
        self.shared[file] = SQLiteCache(file, params)
        self.memory = LocMemCache(file, params)

    add = _on_first_that_works("add")
    clear = _on_first_that_works("clear")
    delete = _on_first_that_works("delete")
    get = _on_first_that_works("get")
    incr = _on_first_that_works("incr")
    set = _on_first_that_works("set")
    touch = _on_first_that_works("touch")
