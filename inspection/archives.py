"""Unpacks a zip or tar: regular files only, inside one folder, within limits."""

import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from inspection.errors import InspectionError, cause

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MAGIC = (b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 50 * 10**9
    max_files: int = 500_000


def is_archive(path: Path) -> bool:
    """Told by content as well as by name, because stored uploads lose their names."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(262)
    return head.startswith(MAGIC) or head[257:] == b"ustar" or path.name.lower().endswith(SUFFIXES)


def unpack(archive: Path, into: Path, limits: Limits | None = None) -> Path:
    """Extract `archive` into the folder `into`, and return that folder.

    After an `InspectionError`, the folder holds part of the archive and is the caller's to remove.
    """
    limits = limits or Limits()
    into.mkdir(parents=True, exist_ok=True)
    into = into.resolve()
    written = 0
    try:
        for count, (name, size, source) in enumerate(_members(archive), start=1):
            if count > limits.max_files:
                raise InspectionError(
                    f"The archive holds more than the limit of {limits.max_files:,} files."
                )
            target = _target(into, name)
            if source is None:
                continue
            # Neither library reads past a member's stated size, so the claim can be trusted.
            written += size
            if written > limits.max_bytes:
                raise InspectionError(
                    f"The archive unpacks to more than the limit of {limits.max_bytes:,} bytes."
                )
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                while block := source.read(1 << 20):
                    file.write(block)
    except DAMAGE as error:
        raise InspectionError(f"The archive cannot be unpacked: {cause(error)}.") from error
    return into


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each member's name, size and content. A folder has no content."""
    with archive.open("rb") as file:
        zipped = file.read(2) == b"PK"
    if zipped:
        with zipfile.ZipFile(archive) as bundle:
            for info in bundle.infolist():
                if stat.S_ISLNK(info.external_attr >> 16):
                    raise _link(info.filename)
                if info.filename.endswith(("/", "\\")):
                    yield info.filename, 0, None
                    continue
                if info.flag_bits & 1:
                    raise InspectionError("The archive has a password. Send it without one.")
                with bundle.open(info) as source:
                    yield info.filename, info.file_size, source
        return
    with tarfile.open(archive, "r|*", errors="replace") as tar:
        for member in tar:
            if not (member.isfile() or member.isdir()):
                raise _link(member.name)
            yield member.name, member.size, tar.extractfile(member) if member.isfile() else None


def _link(name: str) -> InspectionError:
    return InspectionError(
        f"The archive's member {name!r} is a link or a device. Pack the files themselves."
    )


def _target(into: Path, name: str) -> Path:
    path = PurePosixPath(name.replace("\\", "/"))
    target = into / path
    if (
        PureWindowsPath(name).drive
        or ".." in path.parts
        or not target.resolve().is_relative_to(into)
    ):
        raise InspectionError(f"The archive's member {name!r} leads outside the delivery.")
    return target
