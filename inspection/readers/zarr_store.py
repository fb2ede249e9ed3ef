"""Opens Zarr arrays in a folder or a zip, with codecs that only decode and inside the delivery."""

import json
import math
import re
import zipfile
from collections.abc import Iterator, MutableMapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import imagecodecs.numcodecs
import numcodecs
import zarr
from zarr.core.buffer import Buffer, cpu
from zarr.storage import MemoryStore

from inspection import limits
from inspection.episodes import Json
from inspection.errors import InspectionError, cause
from inspection.files import MAX_METADATA_BYTES, inside
from inspection.heartbeat import beat
from inspection.readers import naming

# An array names its own codecs, and numcodecs has some, such as pickle, that run what they read.
CODECS = {
    *("blosc", "zstd", "zlib", "gzip", "bz2", "lz4", "delta", "shuffle", "fixedscaleoffset"),
    *("quantize", "bitround", "crc32", "crc32c", "bytes", "transpose", "sharding_indexed"),
    *(f"imagecodecs_{name}" for name in ("jpegxl", "jpeg2k", "jpeg", "png", "webp", "avif")),
}
ARRAY_FILES = (".zarray", "zarr.json")


@cache
def _set_up() -> None:
    for name in ("Jpegxl", "Jpeg2k", "Jpeg", "Png", "Webp", "Avif"):
        numcodecs.register_codec(getattr(imagecodecs.numcodecs, name))
    # Episodes are spread over processes, and each thread counts against the memory limit.
    zarr.config.set({"threading.max_workers": 1, "async.concurrency": 1})
    numcodecs.blosc.use_threads = False


class Files(MutableMapping[str, Buffer]):
    """The files of a zip or under a folder, as the zarr library asks for them."""

    def __init__(self, root: Path, name: str) -> None:
        """`name` is a zip, or a folder that is "" or ends in a slash."""
        self.root, self.name = root, name
        # Those that were asked for and are not there.
        self.absent: list[str] = []
        try:
            is_folder = not name or name.endswith("/")
            self.zip = None if is_folder else zipfile.ZipFile(inside(root, name))
        except (zipfile.BadZipFile, OSError) as error:
            raise InspectionError(f"{name} cannot be read: {cause(error)}") from error

    def read(self, key: str, limit: int = MAX_METADATA_BYTES) -> bytes:
        """Raises KeyError for a file that is not there."""
        if self.zip is not None:
            info = self.zip.getinfo(key)
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InspectionError("the zip is not compressed with the usual method, Deflate")
            _check_size(key, info.file_size, limit)
            with self.zip.open(info) as member:
                return member.read(limit)
        if not (self.root / self.name / key).exists():
            raise KeyError(key)
        path = inside(self.root, self.name + key)
        _check_size(key, path.stat().st_size, limit)
        return path.read_bytes()

    def document(self, key: str) -> Json:
        try:
            return naming.mapping(json.loads(self.read(key)))
        except KeyError:
            return {}
        except (ValueError, RecursionError, zipfile.BadZipFile) as error:
            raise InspectionError(f"{key} is not valid JSON: {cause(error)}") from error

    @cached_property
    def arrays(self) -> list[str]:
        """The name of each array."""
        if self.zip is not None:
            parts = (name.rpartition("/") for name in self.zip.namelist())
            described = {folder for folder, _, name in parts if name in ARRAY_FILES}
            return [key for key in sorted(described) if self._is_array(key)]
        top, found = self.root / self.name, []
        folders = [top / "data", top / "meta"]
        while folders:
            folder = folders.pop()
            if folder.is_symlink() or not folder.is_dir():
                continue
            key = folder.relative_to(top).as_posix()
            if self._is_array(key):
                found.append(key)
            else:
                inner = list(folder.iterdir())
                # Chunks whose description is lost are still an array, and one that cannot be read.
                lost = any(re.fullmatch(r"0(\.0)*", each.name) for each in inner)
                found += [key] * lost
                folders += inner * (not lost)
        return sorted(found)

    def _is_array(self, key: str) -> bool:
        return any("shape" in self.document(f"{key}/{name}") for name in ARRAY_FILES)

    def attributes(self, folder: str) -> Json:
        newer = naming.mapping(self.document(f"{folder}zarr.json").get("attributes"))
        return self.document(f"{folder}.zattrs") | newer

    def array(self, key: str) -> zarr.Array[Any]:
        _set_up()
        older = self.document(f"{key}/.zarray")
        if not (description := older or self.document(f"{key}/zarr.json")):
            raise InspectionError("its .zarray is missing. Copy the folder with its hidden files")
        _check_codecs(description)
        store = MemoryStore(self, read_only=True)
        try:
            array = zarr.open_array(store, path=key, mode="r", zarr_format=2 if older else 3)
        except (ValueError, TypeError, LookupError, OSError, ArithmeticError) as error:
            raise InspectionError(f"its description cannot be used: {cause(error)}") from error
        if not 0 < math.prod(array.chunks) * array.dtype.itemsize <= limits.max_memory() // 4:
            raise InspectionError(f"one chunk of it is empty, or {limits.over_memory()}")
        return array

    def __getitem__(self, key: str) -> Buffer:
        beat()
        try:
            return cpu.Buffer.from_bytes(self.read(key, limits.max_memory() // 4))
        except KeyError:
            self.absent.append(key)
            raise

    def __setitem__(self, key: str, value: Buffer) -> None:
        raise PermissionError("A delivery is only read.")

    def __delitem__(self, key: str) -> None:
        raise PermissionError("A delivery is only read.")

    def __iter__(self) -> Iterator[str]:
        """Arrays are opened by name, so the library lists nothing."""
        return iter(())

    def __len__(self) -> int:
        return 0

    def __bool__(self) -> bool:
        return True


def _check_size(key: str, size: int, limit: int) -> None:
    if size > limit:
        raise InspectionError(f"{key} is over the limit of {limit >> 20:,} MB")


def _check_codecs(description: Json, depth: int = 0) -> None:
    listed = (naming.items(description.get(key)) for key in ("filters", "codecs", "index_codecs"))
    codecs = [description.get("compressor"), *(codec for each in listed for codec in each)]
    odd = [description.get(key) for key in ("filters", "codecs", "index_codecs")]
    if depth > 3 or any(each and not isinstance(each, list) for each in odd):
        raise InspectionError("its codecs are not described as Zarr defines")
    for codec in filter(None, codecs):
        said = naming.mapping(codec)
        for name in [said[key] for key in ("id", "name") if key in said] or [codec]:
            if re.sub(r"^numcodecs\.", "", str(name)) not in CODECS:
                raise InspectionError(f"its codec {naming.clean(name, 60)} is not one that is read")
        _check_codecs(naming.mapping(said.get("configuration")), depth + 1)
