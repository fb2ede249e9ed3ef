"""Finds and reads a delivery's files. Names and links are vendor text, and must stay inside."""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inspection.errors import InspectionError, cause
from sheets.encodings import detect

MAX_METADATA_BYTES = 64 << 20
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts")


def inside(root: Path, name: str) -> Path:
    """The regular file `name` within `root`, which is already resolved."""
    try:
        if _is_plain(root, name):
            return root / name
        found = Path(os.path.realpath(root / name))
        if not found.is_relative_to(root) and not _is_cached_blob(root, found):
            raise InspectionError(f"{name} leads outside the delivery")
        if not found.is_file():
            raise InspectionError(f"{name} is missing")
    except (OSError, ValueError) as error:
        raise InspectionError(f"{name!r} is not a usable file name") from error
    return found


def _is_plain(root: Path, name: str) -> bool:
    """Whether `name` only descends, through no link, to a file. Far cheaper than resolving it."""
    path, mode = str(root), 0
    for part in name.split("/"):
        path = f"{path}/{part}"
        try:
            mode = os.lstat(path).st_mode
        except OSError:
            return False
        if part in ("", "..") or stat.S_ISLNK(mode) or os.sep != "/":
            return False
    return stat.S_ISREG(mode)


def _is_cached_blob(root: Path, path: Path) -> bool:
    """The Hugging Face cache keeps a dataset as links from `snapshots/` into `blobs/`."""
    cache = path.parent.parent
    return (
        path.parent.name == "blobs"
        and cache.name.startswith("datasets--")
        and root.is_relative_to(cache / "snapshots")
    )


def walk(root: Path) -> Iterator[str]:
    """Every file's name relative to `root`, without the litter that desktops add.

    A folder that is a link, or cannot be opened, is given as its name and a slash.
    """
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        try:
            with os.scandir(root / prefix) as scan:
                items = sorted(scan, key=lambda item: item.name)
        except OSError:
            if not prefix:
                raise
            yield prefix
            continue
        for item in items:
            if _is_litter(item.name):
                continue
            if item.is_dir(follow_symlinks=False):
                prefixes.append(f"{prefix}{item.name}/")
            else:
                linked = item.is_symlink() and os.path.isdir(item.path)  # noqa: PTH112
                yield prefix + item.name + "/" * linked


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "lost+found")


def read_text(root: Path, name: str) -> str:
    return decode(_read(root, name))


def read_json_text(root: Path, name: str) -> str:
    """JSON is Unicode by its standard, so its encoding needs no guessing."""
    data = _read(root, name)
    return data.decode(json.detect_encoding(data), "replace")


def _read(root: Path, name: str) -> bytes:
    path = inside(root, name)
    if path.stat().st_size > MAX_METADATA_BYTES:
        raise InspectionError(f"{name} is over the limit of {MAX_METADATA_BYTES >> 20} MB")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InspectionError(f"{name} cannot be read: {cause(error)}") from error


def decode(data: bytes) -> str:
    """Bytes that are not text come out garbled, for the caller's parser to refuse."""
    return data.decode(detect(data) or "utf-8", "replace")


def read_json(root: Path, name: str) -> dict[str, Any]:
    try:
        document = json.loads(read_json_text(root, name))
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
