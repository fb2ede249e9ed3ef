"""A folder's files as a tar that is read like a file, and is never written to a disk."""

import io
import tarfile
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path
from typing import Any


class TarFile(io.RawIOBase):
    """Its size is known and it can seek, so a download shows its progress and can be resumed."""

    def __init__(self, folder: Path, names: Iterable[str], top: str) -> None:
        self.folder, self.top, self.position = folder, top, 0
        self.names, self.starts = list(names), [0]
        for name in self.names:
            header, size = self._header(name)
            self.starts.append(self.starts[-1] + len(header) + size + -size % tarfile.BLOCKSIZE)
        self.size = self.starts[-1] + 2 * tarfile.BLOCKSIZE

    def _header(self, name: str) -> tuple[bytes, int]:
        member, found = tarfile.TarInfo(f"{self.top}/{name}"), (self.folder / name).stat()
        member.size, member.mtime = found.st_size, int(found.st_mtime)
        return member.tobuf(), member.size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        piece = self._piece(len(buffer))
        buffer[: len(piece)] = piece
        self.position += len(piece)
        return len(piece)

    def _piece(self, most: int) -> bytes:
        at = bisect_right(self.starts, self.position) - 1
        if at == len(self.names):
            return bytes(max(min(most, self.size - self.position), 0))
        header, size = self._header(self.names[at])
        offset = self.position - self.starts[at] - len(header)
        if offset < 0:
            return header[offset:][:most]
        if offset >= size:
            return bytes(min(most, self.starts[at + 1] - self.position))
        with (self.folder / self.names[at]).open("rb", buffering=0) as file:
            file.seek(offset)
            return file.read(most)
