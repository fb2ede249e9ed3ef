"""A folder as one tar that is never written to disk, and is the same whenever it is read."""

import hashlib
import os
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from core.errors import DomainError
from inspection import InspectionError, is_archive
from inspection.errors import cause
from inspection.files import inside, walk

#: Hidden files are litter, except for those without which a Zarr store cannot be read.
ZARR_FILES = (".zarray", ".zattrs", ".zgroup", ".zmetadata")
END = bytes(2 * tarfile.BLOCKSIZE)
READ_BYTES = 1 << 20


class Part(NamedTuple):
    """A file with its header and its padding. An archive that is sent as it is has no `name`."""

    path: str
    name: str
    size: int

    def header(self) -> bytes:
        if not self.name:
            return b""
        member = tarfile.TarInfo(self.name)
        member.size = self.size
        return member.tobuf(tarfile.PAX_FORMAT)

    @property
    def padding(self) -> int:
        return -self.size % tarfile.BLOCKSIZE if self.name else 0


class Hashes(NamedTuple):
    whole: str
    pieces: list[str]


class Parcel:
    """What is sent for a folder, a single recording, or a zip or tar."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.name = self.path.name
        try:
            self.parts = list(_parts(self.path))
        except (OSError, InspectionError) as error:
            raise DomainError(f"{path} cannot be sent: {cause(error)}.") from error
        if not any(part.size for part in self.parts):
            raise DomainError(f"{path} is empty.")
        self._end = END if self.parts[0].name else b""
        self._lengths = [len(part.header()) + part.size + part.padding for part in self.parts]
        self.size = sum(self._lengths) + len(self._end)

    def hashes(self, piece_bytes: int, tell: Callable[[int], None]) -> Hashes:
        """Reads every byte. `tell` is given how many have been read."""
        whole = hashlib.sha256()
        pieces: list[str] = []
        for piece in self.pieces(0, piece_bytes):
            tell(len(pieces) * piece_bytes)
            whole.update(piece)
            pieces.append(hashlib.sha256(piece).hexdigest())
        return Hashes(whole.hexdigest(), pieces)

    def pieces(self, offset: int, piece_bytes: int) -> Iterator[bytes]:
        held = bytearray()
        for block in self._blocks(offset):
            held += block
            while len(held) >= piece_bytes:
                yield bytes(held[:piece_bytes])
                del held[:piece_bytes]
        if held:
            yield bytes(held)

    def _blocks(self, skip: int) -> Iterator[bytes]:
        for part, length in zip(self.parts, self._lengths, strict=True):
            if skip < length:
                header = part.header()
                yield header[skip:]
                yield from _content(part, min(max(skip - len(header), 0), part.size))
                yield bytes(min(part.padding, length - skip))
            skip = max(skip - length, 0)
        yield self._end[skip:]


def _parts(path: Path) -> Iterator[Part]:
    if not path.is_dir():
        size = path.stat().st_size
        is_packed = is_archive(path) and not path.name.endswith(".zarr.zip")
        yield Part(str(path), "" if is_packed else path.name, size)
        return
    for name in sorted([*walk(path), *_zarr_files(path)]):
        if name.endswith("/"):
            raise InspectionError(f"the folder {name} is a link, or cannot be opened")
        file = inside(path, name)
        yield Part(str(file), name, file.stat().st_size)


def _zarr_files(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in set(names).intersection(ZARR_FILES):
            yield Path(folder, name).relative_to(root).as_posix()


def _content(part: Part, start: int) -> Iterator[bytes]:
    name, left = part.name or part.path, part.size - start
    try:
        with Path(part.path).open("rb") as file:
            file.seek(start)
            while left and (block := file.read(min(left, READ_BYTES))):
                left -= len(block)
                yield block
            if left or file.read(1):
                raise DomainError(f"{name} is still changing. Send it once it is complete.")
    except OSError as error:
        raise DomainError(f"{name} cannot be read: {cause(error)}.") from error
