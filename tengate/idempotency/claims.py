"""Taking a key in the very transaction that makes the request's first change.

The key and the change commit together or not at all, so a request that dies before its commit
leaves the key free, and of two that run at once the primary key lets one through. One transaction
around the whole view would do that too, but would hold SQLite's only write lock while the view
hashes a password, stores a file or waits for the mail server.
"""

from collections.abc import Callable
from typing import Any

from django.db import IntegrityError, connection, transaction

from core.models import KeyedRequest

WRITES = ("INSERT", "UPDATE", "DELETE")


class KeyTaken(Exception):
    """Another request has committed under this key. Raising it rolls this one's change back."""


class Claim:
    """A wrapper for `connection.execute_wrapper`."""

    def __init__(self, key: str, fingerprint: str) -> None:
        self.key, self.fingerprint = key, fingerprint
        self._is_inserting = self._is_committed = False

    def __call__(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if not (self._is_inserting or self.is_held) and sql.lstrip().startswith(WRITES):
            self._insert()
        return execute(sql, *arguments)

    @property
    def is_held(self) -> bool:
        # A rollback drops the callback along with the row.
        waiting = (entry[1] for entry in connection.run_on_commit)
        return self._is_committed or self._note_commit in waiting

    def _insert(self) -> None:
        self._is_inserting = True
        try:
            KeyedRequest.objects.create(key=self.key, fingerprint=self.fingerprint)
        except IntegrityError as error:
            raise KeyTaken from error
        finally:
            self._is_inserting = False
        transaction.on_commit(self._note_commit)

    def _note_commit(self) -> None:
        self._is_committed = True
