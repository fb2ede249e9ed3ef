"""Unpacks a zip or tar: regular files only, inside one folder, within limits."""

import bz2
import gzip
import lzma
import math
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any

from inspection.errors import InspectionError, cause

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
MAGIC = (b"PK\x03\x04", b"PK\x05\x06", *COMPRESSED)
MAX_HEADER_BYTES = 1_000_000
MAX_PADDING_BYTES = 16 << 20
INDEX_BYTES_A_FILE = 400
#: Walking and removing a folder recurse once for each level.
MAX_LEVELS = 100
DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)
#: Its name, size and content. A folder has no content.
Member = tuple[str, int, IO[bytes] | None]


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


def unpack(
    archive: Path, into: Path, limits: Limits | None = None, *, damaged: list[str] | None = None
) -> Path:
    """Extract `archive` into the folder `into`, and return that folder.

    Given a list as `damaged`, a zip's member whose content is corrupt is added to it and left as an
    empty file, which fails only its own episodes. Damage to a tar hides all that follows it.
    After an `InspectionError`, the folder holds part of the archive and is the caller's to remove.
    """
    limits = limits or Limits()
    into.mkdir(parents=True, exist_ok=True)
    into = into.resolve()
    written = 0
    try:
        for count, (name, size, source) in enumerate(_members(archive, limits), start=1):
            # Neither library reads past a member's stated size, so the claim can be trusted.
            written += max(size, 0)
            _within(limits, files=count, size=written)
            target = _target(into, name)
            if source is None:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                try:
                    while block := source.read(1 << 20):
                        file.write(block)
                except (zipfile.BadZipFile, zlib.error, EOFError):
                    if damaged is None or not isinstance(source, zipfile.ZipExtFile):
                        raise
                    file.truncate(0)
                    damaged.append(name)
    except DAMAGE as error:
        raise InspectionError(f"The archive cannot be unpacked: {cause(error)}.") from error
    return into


def _members(archive: Path, limits: Limits) -> Iterator[Member]:
    with archive.open("rb") as file:
        head = file.read(262)
    # A plain tar starts with its first file's name, which may look like any magic.
    plain = head[257:] == b"ustar"
    if head.startswith(b"PK") and not plain:
        return _zip_members(archive, limits)
    openers = [opener for magic, opener in COMPRESSED.items() if head.startswith(magic)]
    return _tar_members(archive, open if plain or not openers else openers[0])


def _zip_members(archive: Path, limits: Limits) -> Iterator[Member]:
    with archive.open("rb") as file:
        index = _Metered(file, allowance=(limits.max_files + 1000) * INDEX_BYTES_A_FILE)
        # Each entry becomes an object before any can be counted. The margin is for look-alikes.
        index.watch = lambda read: _within(limits, files=read.count(b"PK\x01\x02") - 2000)
        with zipfile.ZipFile(index) as bundle:
            index.allowance, index.watch = math.inf, None
            listed = bundle.infolist()
            _within(limits, files=len(listed), size=sum(info.file_size for info in listed))
            for info in listed:
                if stat.S_ISLNK(info.external_attr >> 16):
                    raise _link(info.filename)
                if info.filename.endswith(("/", "\\")):
                    yield info.filename, 0, None
                    continue
                if info.flag_bits & 1:
                    raise InspectionError("The archive has a password. Send it without one.")
                # Python unpacks the other methods a whole block at a time, which can be gigabytes.
                if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InspectionError(
                        "The zip is not compressed with the usual method, Deflate. "
                        "Pack it again with that, or as a tar."
                    )
                with bundle.open(info) as source:
                    yield info.filename, info.file_size, source


def _tar_members(archive: Path, opener: Callable[..., Any]) -> Iterator[Member]:
    with opener(archive, "rb") as file:
        stream: Any = _Metered(file, allowance=MAX_HEADER_BYTES)
        with tarfile.TarFile(fileobj=stream, errors="replace") as tar:
            while member := tar.next():
                if not (member.isfile() or member.isdir()):
                    raise _link(member.name)
                stream.allowance = math.inf
                yield member.name, member.size, tar.extractfile(member) if member.isfile() else None
                stream.allowance = MAX_HEADER_BYTES
                # Otherwise it keeps every header to the end.
                tar.members.clear()  # type: ignore[attr-defined]
                tar.pax_headers = {}
            # `tarfile` takes a cut or damaged header for the end, and drops the rest unsaid.
            # Reading on also brings a compressed file to its checksum.
            rest = stream.last + file.read(MAX_PADDING_BYTES)
            if len(rest) < tarfile.BLOCKSIZE or rest.strip(b"\0"):
                raise ValueError("it is damaged or cut short")


class _Metered:
    """A file from which only so much may be read, since the libraries read any header whole."""

    def __init__(self, file: IO[bytes], allowance: int) -> None:
        self.file, self.limit = file, allowance
        self.allowance: float = allowance
        self.last = b""
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self.watch: Callable[[bytes], None] | None = None

    def read(self, size: int = -1) -> bytes:
        self.allowance -= max(size, 0)
        if self.allowance < 0:
            raise InspectionError(
                f"The archive has a header over the limit of {self.limit:,} bytes."
            )
        read = self.last = self.file.read(size)
        if self.watch:
            self.watch(read)
        return read


def _within(limits: Limits, *, files: int = 0, size: int = 0) -> None:
    if files > limits.max_files:
        raise InspectionError(
            f"The archive holds more than the limit of {limits.max_files:,} files."
        )
    if size > limits.max_bytes:
        raise InspectionError(
            f"The archive unpacks to more than the limit of {limits.max_bytes:,} bytes."
        )


def _link(name: str) -> InspectionError:
    return InspectionError(
        f"The archive's member {name!r} is a link or a device. Pack the files themselves."
    )


def _target(into: Path, name: str) -> Path:
    path = PurePosixPath(name.replace("\\", "/"))
    if len(path.parts) > MAX_LEVELS:
        raise InspectionError(f"The archive's folders nest over the limit of {MAX_LEVELS} levels.")
    target = into / path
    if (
        PureWindowsPath(name).drive
        or ".." in path.parts
        or not target.resolve().is_relative_to(into)
    ):
        raise InspectionError(f"The archive's member {name!r} leads outside the delivery.")
    return target
