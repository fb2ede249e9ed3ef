"""Stored files in the data folder. `core.backends.storage_s3` keeps them in a bucket instead."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class Folder(FileSystemStorage):
    """A file is on the disk, whole, before any row names it; or it is not there at all."""

    def _save(self, name: str, content: File[Any]) -> str:
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            path = Path(self.path(name))
            _flush(path, path.parent)
        except OSError:
            # Left there, the part that was written would keep a full disk full.
            with suppress(OSError):
                self.delete(name)
            raise
        return name


def write_at(path: Path, offset: int, piece: bytes) -> None:
    """End the file with this piece. If that fails, it ends where the piece would have begun."""
    try:
        with path.open("r+b") as file:
            file.truncate(offset)
            file.seek(offset)
            file.write(piece)
        _flush(path, path.parent)
    except OSError:
        os.truncate(path, offset)
        raise


def _flush(*paths: Path) -> None:
    """Wait until these files and folders would survive a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
