"""Finds and reads a delivery's files. Names and links are vendor text, and must stay inside."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inspection.errors import InspectionError, cause

MAX_METADATA_BYTES = 64 << 20
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts")


def inside(root: Path, name: str) -> Path:
    """The regular file `name` within `root`, which is already resolved."""
    top = f"{root}{os.sep}"
    try:
        path = os.path.realpath(os.path.join(top, name))  # noqa: PTH118
        found = Path(path)
        if not path.startswith(top) and not _is_cached_blob(root, found):
            raise InspectionError(f"{name} leads outside the delivery")
        if not found.is_file():
            raise InspectionError(f"{name} is missing")
    except (OSError, ValueError) as error:
        raise InspectionError(f"{name!r} is not a usable file name") from error
    return found


def _is_cached_blob(root: Path, path: Path) -> bool:
    """The Hugging Face cache keeps a dataset as links from `snapshots/` into `blobs/`."""
    cache = path.parent.parent
    return (
        path.parent.name == "blobs"
        and cache.name.startswith("datasets--")
        and root.is_relative_to(cache / "snapshots")
    )


def walk(root: Path) -> Iterator[str]:
    """Every file's name relative to `root`, without the litter that desktops add."""
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        prefix = Path(folder).relative_to(root).as_posix()
        for name in sorted(files):
            if not _is_litter(name):
                yield name if prefix == "." else f"{prefix}/{name}"


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db")


def read_text(root: Path, name: str) -> str:
    path = inside(root, name)
    if path.stat().st_size > MAX_METADATA_BYTES:
        raise InspectionError(f"{name} is over the limit of {MAX_METADATA_BYTES >> 20} MB")
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InspectionError(f"{name} cannot be read: {cause(error)}") from error


def decode(data: bytes) -> str:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def read_json(root: Path, name: str) -> dict[str, Any]:
    try:
        document = json.loads(read_text(root, name))
    except (ValueError, RecursionError) as error:
        raise InspectionError(f"{name} is not valid JSON: {cause(error)}") from error
    if not isinstance(document, dict):
        raise InspectionError(f"{name} does not hold a JSON object")
    return document


def sample_digest(path: Path) -> bytes:
    """Tells files apart by their size, start and end, without reading gigabytes."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(1 << 18)
        file.seek(max(size - (1 << 18), 0))
        return hashlib.sha256(b"%d" % size + head + file.read()).digest()
