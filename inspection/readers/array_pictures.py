"""Pictures that are stored in an array: as pixels, or as one encoded image a row."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from inspection.episodes import Array, Camera, Picture
from inspection.errors import InspectionError
from inspection.readers import video

ABOUT_CAMERA = re.compile(r"[_/](name|info|id|type|path|serial|format|(in|ex)trinsic)s?$")
NO_PHOTOGRAPH = re.compile(r"(?<![a-z])(seg|segmentation|masks?|tactile)(?![a-z])")
BLOCK_BYTES = 16 << 20


class Stored(Protocol):
    """An HDF5 dataset, or one episode's rows of a Zarr array. Indexing reads it."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    @property
    def size(self) -> int: ...

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Array: ...


def is_camera(name: str, array: Stored) -> bool:
    name, shape = name.lower(), array.shape
    if NO_PHOTOGRAPH.search(name):
        return False
    if len(shape) in (3, 4):
        named = re.search("im|rgb|depth", name)
        return sorted(shape[1:])[-2] >= 8 and (array.dtype == np.uint8 or bool(named))
    padded = array.dtype == np.uint8 and len(shape) == 2 and shape[1] > 64
    if not (array.dtype.kind in "OSV" or padded) or ABOUT_CAMERA.search(name):
        return False
    return bool(re.search(r"image|rgb|cam|colou?r", name))


def digest(array: Stored, rows: int) -> bytes:
    middle = min(rows, len(array)) // 2
    return hashlib.sha256(bytes(array[middle : middle + 1][0])).digest()


def pictures(camera: Camera, array: Stored, rows: int) -> Iterator[Picture]:
    """The first `rows` pictures."""
    if len(array.shape) >= 3:
        yield from map(video.as_bytes, _rows(array, rows))
        return
    images = video.Images()
    shape = None
    for row in _rows(array, rows):
        data = bytes(row)
        # Padding up to the longest image would otherwise be searched for more markers.
        picture = images.decode(data.rstrip(b"\0") if data[:1] == b"\xff" else data)
        if picture is not None:
            shape = (picture.height, picture.width, 3)
            yield picture
        else:
            yield _raw(camera, data, shape)


def _rows(array: Stored, rows: int) -> Iterator[Any]:
    row_bytes = array.size // max(len(array), 1) * array.dtype.itemsize
    if row_bytes > 4 * video.MAX_SIDE**2:
        raise InspectionError(f"its frames are over the limit of {video.MAX_SIDE:,} pixels a side")
    block = min(max(BLOCK_BYTES // max(row_bytes, 1), 1), 64)
    for start in range(0, rows, block):
        yield from array[start : min(start + block, rows)]


def _raw(camera: Camera, data: bytes, shape: tuple[int, int, int] | None) -> Array | None:
    """Recorders fall back on raw pixels when the JPEG encoder fails."""
    size = shape[0] * shape[1] * 3 if shape else 0
    if not shape or len(data) < size or not size / 2 < len(data.rstrip(b"\0")) <= size:
        return None
    camera.warnings.append(f"camera {camera.name} has raw images among its compressed ones")
    return np.frombuffer(data, np.uint8, size).reshape(shape)
