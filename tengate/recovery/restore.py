"""Filling an empty installation from a backup: all of it, or nothing."""

import os
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction

from core.errors import DomainError
from tengate.recovery import manifest, recordings, rows, states
from tengate.recovery.manifest import Manifest

DAMAGE = (
    *(BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError),
    *(ValueError, TypeError, LookupError, ArithmeticError, ValidationError),
    *(FileExistsError, NotADirectoryError),
)


def read(source: Path) -> Manifest:
    """The rows are loaded into the tables as they were, and then migrated like any upgrade."""
    _require_empty()
    with _open(source) as archive, ExitStack() as undo:
        with _reading(manifest.NAME):
            stated = manifest.read(archive)
        state = frozenset(stated.migrations)
        tables = _tables(stated, state)

        for name in stated.files:
            _place_file(archive, name, undo)
        for path in stated.deliveries:
            _place_recordings(archive, path, undo)
        for name in stated.keys:
            _place_key(archive, manifest.key_member(name), undo)
        # The commit completes the restore, so every file must be on disk before it.
        os.sync()

        _require_empty()
        states.build(state)
        foreign = states.foreign_tables()
        with transaction.atomic():
            _load(archive, stated, tables)
        placed = undo.pop_all()
    try:
        # It also installs the triggers.
        call_command("migrate", verbosity=0, skip_checks=True)
    except (Exception, KeyboardInterrupt) as error:
        # In this order, so that no row is ever left without its file.
        states.drop(keep=foreign)
        placed.close()
        message = f"Nothing was restored: migrating the backup to this version gave {error!r}."
        raise DomainError(message) from error
    return stated


def _require_empty() -> None:
    if states.has_people():
        raise DomainError(
            "This installation already has people in it, and a restore never overwrites data. "
            "Set TENGATE_DATA_DIR to a new folder, or DATABASE_URL to a new database."
        )
    present = states.applied()
    if present and not any(name.startswith("core.") for name in present):
        raise DomainError("The database belongs to another application. Give Tengate its own.")
    states.require_known(present, "The database")


def _open(source: Path) -> ZipFile:
    try:
        return ZipFile(source)
    except DAMAGE as error:
        with source.open("rb") as file:
            began = file.read(4) == b"PK\x03\x04"
        cut = "The backup is cut short or damaged. Copy it again, or use an earlier one."
        raise DomainError(cut if began else "This is not a backup of Tengate.") from error


@contextmanager
def _reading(member: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        message = f"The backup is damaged at {member!r}. Copy it again, or use an earlier one."
        raise DomainError(message) from error


def _tables(stated: Manifest, state: states.State) -> dict[str, states.Table]:
    states.require_known(state, "The backup")
    if not states.is_possible(state):
        raise DomainError("The backup is damaged: its list of migrations has a gap.")
    tables = states.carried(states.models_at(state))
    expected = {label: [f.attname for f in states.columns(t)] for label, t in tables.items()}
    found = {label: table.columns for label, table in stated.tables.items()}
    for label in sorted({"core.user", *expected, *found}):
        if label not in found or expected.get(label) != found[label]:
            raise DomainError(f"The backup's table {label!r} is not as its migrations define it.")
    return tables


def _place_file(archive: ZipFile, name: str, undo: ExitStack) -> None:
    """It may be there already: in a bucket that survived, or from a restore that was killed."""
    member = manifest.file_member(name)
    with _reading(member), archive.open(member) as source:
        if default_storage.exists(name):
            with default_storage.open(name) as present:
                while block := present.read(recordings.BLOCK):
                    if block != source.read(len(block)):
                        raise DomainError(
                            f"The file storage holds {name} with other content than the backup. "
                            "Move it away, or restore into an empty storage."
                        )
            if not source.read(1):
                return
            source.seek(0)
            default_storage.delete(name)
        undo.callback(default_storage.delete, name)
        content = File(source)
        content.size = archive.getinfo(member).file_size
        default_storage.save(name, content)


def _place_recordings(archive: ZipFile, path: str, undo: ExitStack) -> None:
    """They take their name only when whole, so what has that name is kept."""
    target, member = recordings.folder() / path, manifest.delivery_member(path)
    if target.exists():
        return
    if not target.parent.exists():
        target.parent.mkdir(parents=True)
        undo.callback(shutil.rmtree, target.parent, ignore_errors=True)
    draft = target.parent / ".restoring"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with _reading(member), archive.open(member) as source:
            recordings.unpack(source, draft)
        if not (draft / target.name).exists():
            # A tar of files alone says nothing of an empty folder.
            (draft / target.name).mkdir(parents=True)
        (draft / target.name).rename(target)
        undo.callback(shutil.rmtree if target.is_dir() else os.unlink, target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _place_key(archive: ZipFile, member: str, undo: ExitStack) -> None:
    """An empty installation has made keys of its own. They are put aside, not overwritten."""
    with _reading(member), archive.open(member) as source:
        content = source.read(manifest.MAX_BYTES)
    target = settings.DATA_DIR / member
    target.parent.mkdir(mode=0o700, exist_ok=True)
    if target.exists():
        if target.read_bytes() == content:
            return
        aside = settings.DATA_DIR / "replaced"
        aside.mkdir(mode=0o700, exist_ok=True)
        descriptor, kept = tempfile.mkstemp(dir=aside, prefix=f"{target.name}-")
        os.close(descriptor)
        shutil.move(target, kept)
        undo.callback(shutil.move, kept, target)
    undo.callback(target.unlink, missing_ok=True)
    target.touch(mode=0o600)
    target.write_bytes(content)


def _load(archive: ZipFile, stated: Manifest, tables: dict[str, states.Table]) -> None:
    with connection.cursor() as cursor:
        for table in tables.values():
            # What migrating or a first start put there, such as the set-up link.
            cursor.execute(f"DELETE FROM {states.quoted(table._meta.db_table)}")
    for label, table in tables.items():
        member = manifest.table_member(label)
        with _reading(member), archive.open(member) as lines:
            try:
                count = rows.load(table, lines)
            except (DataError, IntegrityError) as error:
                # Damage shows in the checksum, at the end, and is then the better explanation.
                while lines.read(recordings.BLOCK):
                    pass
                raise _refused(f"a row of {label}", error) from error
            if count != stated.tables[label].rows:
                raise ValueError(f"{count} rows")
    try:
        connection.check_constraints()
    except IntegrityError as error:
        raise _refused("a reference in the backup", error) from error
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _refused(what: str, error: Exception) -> DomainError:
    return DomainError(f"The database refuses {what}: {str(error).splitlines()[0]}")
