"""Reduces each frame, decoded once, to the few numbers that the checks need."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from inspection.episodes import Array, Camera, Picture
from inspection.errors import cause
from inspection.readers.video import check_size

THUMBNAIL_WIDTH = 80
BATCH = 32
PLANAR_LUMA = {"gray", "nv12", "nv21"} | {
    f"yuv{range_}{layout}p" for range_ in ("", "j") for layout in (411, 420, 422, 440, 444)
}


@dataclass
class Footage:
    """One value for each frame. `change` is the peak difference from the frame before."""

    brightest: Array
    change: Array
    decoded: Array
    width: int = 0
    height: int = 0
    error: str = ""
    extra: dict[str, Array] = field(default_factory=dict)


def luma(picture: Picture) -> Array:
    """Brightness as rows × columns of bytes: a view of the decoder's own plane where possible."""
    assert picture is not None
    if isinstance(picture, np.ndarray):
        return picture if picture.ndim == 2 else picture[:, :, min(1, picture.shape[2] - 1)]
    if picture.format.name not in PLANAR_LUMA:
        picture = picture.reformat(format="gray")
    plane = picture.planes[0]
    rows = np.frombuffer(plane, np.uint8, plane.line_size * picture.height)  # type: ignore[call-overload]
    return rows.reshape(picture.height, -1)[:, : picture.width]


def watch(camera: Camera, alive: Callable[[], None]) -> Footage:
    brightest, change, decoded = [], [], []
    width = height = 0
    error = ""
    before = None
    try:
        for picture in camera.pictures():
            decoded.append(picture is not None)
            if picture is None:
                brightest.append(255.0)
                change.append(255.0)
                continue
            plane = luma(picture)
            height, width = plane.shape
            check_size(width, height)
            step = max(width // (2 * THUMBNAIL_WIDTH), 1)
            small = plane[::step, ::step].astype(np.int16)
            small = small[: len(small) // 2 * 2, : small.shape[1] // 2 * 2]
            small = small[::2] + small[1::2]
            small = small[:, ::2] + small[:, 1::2]
            brightest.append(small.max() / 4)
            same = before is not None and before.shape == small.shape
            change.append(np.abs(small - before).max() / 4 if same else 255.0)
            before = small
            if len(decoded) % BATCH == 0:
                alive()
    except Exception as problem:  # A decoder may raise anything at all on a damaged file.
        error = f"{camera.file or 'camera ' + camera.name} cannot be decoded: {cause(problem)}"
        del decoded[len(change) :]
    return Footage(
        np.array(brightest), np.array(change), np.array(decoded, bool), width, height, error
    )
