"""Which recordings go into a backup. Each is one tar, so that its file count costs no memory."""

import os
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from django.conf import settings

from core.errors import DomainError
from tengate.recovery import manifest, states

BLOCK = 1 << 20


class StoredRecording(NamedTuple):
    #: Under `folder()`. Empty where the recordings are registered, and so kept elsewhere.
    path: str
    words: str
    #: A sheet that is yet to be read is small, and goes in even when recordings do not.
    is_sheet: bool


def folder() -> Path:
    return settings.DATA_DIR / "deliveries"


def held(batches: states.Table) -> Iterator[StoredRecording]:
    """An unfinished upload has nothing to keep: its sender still has the file."""
    rows: Any = batches._base_manager.exclude(state="uploading").order_by("pk")
    for row in rows.values("delivery_id", "number", "name", "source", "state", "uuid", "path"):
        words = "Batch {number} of delivery {delivery_id} ({name})".format_map(row)
        if row["source"] in ("folder", "s3") or (row["source"] == "hub" and not row["path"]):
            yield StoredRecording("", words, is_sheet=False)
        elif row["source"] in ("upload", "hub") or row["state"] == "arrived":
            path = f"{row['uuid'].hex}/{row['path'] or 'sent'}"
            yield StoredRecording(path, words, is_sheet=row["source"] == "sheet")


def checked(checks: states.Table) -> Iterator[StoredRecording]:
    """A check is private, so its words do not name the dataset."""
    rows: Any = checks._base_manager.exclude(state="uploading").order_by("pk")
    for row in rows.values("id", "source", "uuid", "path"):
        is_here = row["source"] == "upload" or (row["source"] == "hub" and row["path"])
        path = f"{row['uuid'].hex}/{row['path'] or 'sent'}" if is_here else ""
        yield StoredRecording(path, f"Dataset check {row['id']}", is_sheet=False)


def pack(path: str, target: IO[bytes]) -> None:
    top = folder() / path
    with tarfile.open(fileobj=target, mode="w|", bufsize=BLOCK) as tar:
        for file in _files(top):
            with file.open("rb") as content:
                member = tarfile.TarInfo(file.relative_to(top.parent).as_posix())
                member.size = os.fstat(content.fileno()).st_size
                tar.addfile(member, content)
            _forget_members(tar)


def unpack(source: IO[bytes], into: Path) -> None:
    with tarfile.open(fileobj=source, mode="r|") as tar:
        while member := tar.next():
            target = into / manifest.stays_inside(member.name)
            content = tar.extractfile(member) if member.isreg() else None
            if content is None:
                raise DomainError(f"The backup holds a link or a device, {member.name!r}.")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                shutil.copyfileobj(content, file, BLOCK)
            _forget_members(tar)
    # The zip compares its checksum only at the very end.
    while source.read(BLOCK):
        pass


def _files(path: Path) -> Iterator[Path]:
    if path.is_symlink():
        return
    if not path.is_dir():
        yield path
        return
    for name in sorted(os.listdir(path)):  # noqa: PTH208 (Names take less memory than paths.)
        yield from _files(path / name)


def _forget_members(tar: tarfile.TarFile) -> None:
    tar.members.clear()  # type: ignore[attr-defined]
