"""Writing a backup while the installation is in use."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, models
from django.utils import timezone

from core import encryption
from core.errors import DomainError
from tengate.recovery import manifest, recordings, rows, states
from tengate.recovery.manifest import Manifest

ATTEMPTS = 20
COPIES_KEPT = 3
#: Not the secret key: with it, whoever holds a backup could forge a password reset on the server.
KEYS = ("signing-key.p12", "certificates.pem", encryption.KEY_NAME)


def write(target: Path, *, deliveries: bool = True, overwrite: bool = False) -> Manifest:
    if not states.has_people():
        raise DomainError(
            "There is nothing to back up: this installation has no people. "
            "Are TENGATE_DATA_DIR and DATABASE_URL those of the server?"
        )
    states.require_known(states.applied(), "The database")
    with _whole_or_not_at_all(target, overwrite) as file, ZipFile(file, "w") as archive:
        return _Writer(archive, deliveries).write()


def copy_before_migrating() -> Path | None:
    """The embedded database as the version before left it, which that version can open again."""
    if connection.vendor != "sqlite" or not states.has_people():
        return None
    if states.known() <= states.applied():
        return None
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    # Named for the state, so that an upgrade that keeps failing never pushes its own copy out.
    target = folder / f"after-{len(states.applied()):04}-migrations.sqlite3"
    with (
        _whole_or_not_at_all(target, overwrite=True) as file,
        connection.wrap_database_errors,
        closing(sqlite3.connect(file.name)) as copy,
    ):
        connection.connection.backup(copy)
    for old in sorted(folder.glob("after-*-migrations.sqlite3"))[:-COPIES_KEPT]:
        if old != target:
            old.unlink()
    return target


class _Wanted(NamedTuple):
    """What the rows point at, each with the words that name it."""

    files: dict[str, str]
    deliveries: dict[str, str]
    left_out: list[str]


class _Writer:
    def __init__(self, archive: ZipFile, deliveries: bool) -> None:
        self.archive, self.deliveries = archive, deliveries
        self.state = states.applied()
        self.tables = states.carried(states.models_at(self.state))
        #: Whether each member that was tried could be read.
        self.tried: dict[str, bool] = {}

    def write(self) -> Manifest:
        """Files never change, so most are copied before the snapshot, which stays short.

        One that goes between a snapshot and its copy was deleted with its row: a new snapshot
        no longer wants it. One that is still wanted then is lost.
        """
        self._copy(self._wanted())
        for _ in range(ATTEMPTS):
            with states.snapshot():
                made_at, wanted = timezone.now(), self._wanted()
                if not self._copy(wanted):
                    continue
                if states.applied() != self.state:
                    raise DomainError("The database was migrated during the backup. Try again.")
                tables = {label: self._table(label) for label in self.tables}
            return self._finish(wanted, made_at=made_at, tables=tables)
        raise DomainError("Files kept being deleted while they were copied. Try again.")

    def _wanted(self) -> _Wanted:
        wanted = _Wanted({}, {}, [])
        for table in self.tables.values():
            for field in states.columns(table):
                if isinstance(field, models.FileField):
                    for name in table._base_manager.values_list(field.attname, flat=True):
                        if name:
                            wanted.files[name] = f"The stored file {name}"
        held = list(recordings.held(self.tables["pilots.batch"]))
        # A database that is yet to be upgraded has no such table.
        if checks := self.tables.get("pilots.datasetcheck"):
            held += recordings.checked(checks)
        for batch in held:
            if batch.path and (self.deliveries or batch.is_sheet):
                wanted.deliveries[batch.path] = batch.words
            else:
                wanted.left_out.append(batch.words)
        return wanted

    def _copy(self, wanted: _Wanted) -> bool:
        """Whether all that is new could be read."""
        sources: dict[str, Callable[[IO[bytes]], None]] = {
            **{manifest.file_member(name): partial(_stored_file, name) for name in wanted.files},
            **{manifest.delivery_member(p): partial(recordings.pack, p) for p in wanted.deliveries},
        }
        new = [member for member in sources if member not in self.tried]
        for member in new:
            try:
                # Video and PDFs are compressed already.
                with self._member(member, ZIP_STORED) as target:
                    sources[member](target)
                self.tried[member] = True
            except FileNotFoundError:
                self.tried[member] = False
        return all(self.tried[member] for member in new)

    def _table(self, label: str) -> manifest.Table:
        table = self.tables[label]
        with self._member(manifest.table_member(label), ZIP_DEFLATED) as target:
            count = rows.dump(table, target)
        return manifest.Table(columns=[f.attname for f in states.columns(table)], rows=count)

    def _finish(self, wanted: _Wanted, **snapshot: object) -> Manifest:
        files = [name for name in wanted.files if self.tried[manifest.file_member(name)]]
        paths = [path for path in wanted.deliveries if self.tried[manifest.delivery_member(path)]]
        kept = {*files, *paths}
        # After the snapshot, so that every record in it has its certificate here.
        keys = [path for name in KEYS if (path := settings.DATA_DIR / "keys" / name).exists()]
        stated = Manifest.model_validate(
            snapshot
            | {
                "version": version("tengate"),
                "database": connection.vendor,
                "migrations": sorted(self.state),
                "files": files,
                "deliveries": paths,
                "keys": [key.name for key in keys],
                "missing": [
                    words
                    for name, words in (wanted.files | wanted.deliveries).items()
                    if name not in kept
                ],
                "left_out": wanted.left_out,
            }
        )
        small = {manifest.key_member(key.name): key.read_bytes() for key in keys}
        small[manifest.NAME] = stated.model_dump_json(indent=1).encode()
        for name, content in small.items():
            with self._member(name, ZIP_DEFLATED) as target:
                target.write(content)
        return stated

    def _member(self, name: str, compression: int) -> IO[bytes]:
        info = ZipInfo(name, time.gmtime()[:6])
        info.compress_type = compression
        return self.archive.open(info, "w", force_zip64=True)


def _stored_file(name: str, target: IO[bytes]) -> None:
    with default_storage.open(name) as source:
        shutil.copyfileobj(source, target, recordings.BLOCK)


@contextmanager
def _whole_or_not_at_all(target: Path, overwrite: bool) -> Iterator[IO[bytes]]:
    """A file that its owner alone can read, and that takes its name once it is on the disk."""

    def refuse_to_replace() -> None:
        if os.path.lexists(target) and not overwrite:
            raise DomainError(f"{target} exists. Choose another name, or pass --overwrite.")

    refuse_to_replace()
    draft = tempfile.NamedTemporaryFile(  # noqa: SIM115 (Closed below, before it is renamed.)
        dir=target.parent, prefix=".tengate-", suffix=".partial", delete=False
    )
    try:
        with draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
        refuse_to_replace()
        Path(draft.name).replace(target)
    finally:
        Path(draft.name).unlink(missing_ok=True)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
