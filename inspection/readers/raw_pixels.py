"""The pixel encodings of ROS's and Foxglove's raw images."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from inspection.episodes import Array

# The fewest bits that a sensor is taken to put in a sample of 16.
LEAST_BITS = 10


class PixelLayout(NamedTuple):
    """`channels` has a letter for each sample of a pixel: r, g, b, y for brightness, or _."""

    dtype: str
    channels: str
    # The colours of a 2×2 block, row by row, where each pixel has only one.
    mosaic: str = ""


# Of YUV only the brightness is taken, which the planar kinds put first.
YUV = {
    **dict.fromkeys(("yuv422", "uyvy"), "_y"),
    **dict.fromkeys(("yuv422_yuy2", "yuyv", "yuy2"), "y_"),
    **dict.fromkeys(("nv12", "nv21", "nv24", "i420", "yuv420", "yv12"), "y"),
}


@lru_cache(maxsize=64)
def layout_of(encoding: str) -> PixelLayout | None:
    name = encoding.lower()
    if name in YUV:
        return PixelLayout("u1", YUV[name])
    if match := re.fullmatch(r"(mono|rgba?|bgra?|bayer_(rggb|bggr|gbrg|grbg))(8|16)", name):
        channels = "y" if match[2] or match[1] == "mono" else match[1].replace("a", "_")
        return PixelLayout(f"u{int(match[3]) // 8}", channels, match[2] or "")
    # OpenCV's names, whose colours are in its order.
    if match := re.fullmatch(r"(8u|16u|32f|64f)c([134])", name):
        dtype = f"{match[1][-1]}{int(match[1][:-1]) // 8}"
        return PixelLayout(dtype, {"1": "y", "3": "bgr", "4": "bgr_"}[match[2]])
    return None


def samples(
    data: memoryview, layout: PixelLayout, height: int, width: int, step: int, big_endian: bool
) -> Array | None:
    """Rows × columns × samples, or None if the data is too short for that."""
    dtype = np.dtype(layout.dtype).newbyteorder(">" if big_endian else "<")
    size = dtype.itemsize
    pixel = size * len(layout.channels)
    # Some publishers leave the length of a row unset, or give it in pixels.
    step = max(step, width * pixel)
    if not height or not width or len(data) < height * step:
        return None
    return np.ndarray((height, width, len(layout.channels)), dtype, data, 0, (step, pixel, size))


def bits_used(values: Array) -> int:
    return max(int(values.max()).bit_length(), LEAST_BITS) if values.dtype.itemsize == 2 else 0


def picture(values: Array, layout: PixelLayout, bits: int = 16) -> Array:
    """Bytes of brightness, or of red, green and blue. `bits` of a 16-bit sample are in use."""
    if values.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            values = (np.nan_to_num(values.clip(0, 1)) * 255 + 0.5).astype(np.uint8)
    elif values.dtype.itemsize == 2:
        values = (values >> (bits - 8)).astype(np.uint8)
    if layout.mosaic and min(values.shape[:2]) > 1:
        return _demosaic(values[:, :, 0], layout.mosaic)
    if "y" in layout.channels:
        return values[:, :, layout.channels.index("y")]
    return values[:, :, 2::-1] if layout.channels.startswith("b") else values[:, :, :3]


def _demosaic(plane: Array, mosaic: str) -> Array:
    """Each pixel takes the colours of its block, which is detail enough for the checks."""
    height, width = plane.shape
    even = np.pad(plane, ((0, height % 2), (0, width % 2)), "reflect")
    places = (divmod(mosaic.index(colour), 2) for colour in "rgb")
    blocks = np.stack([even[row::2, column::2] for row, column in places], axis=2)
    return blocks.repeat(2, axis=1).repeat(2, axis=0)[:height, :width]
