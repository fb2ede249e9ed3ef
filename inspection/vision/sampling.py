"""Takes pixels out of pictures of bytes.

numpy is slow over bytes that lie apart, so neighbours are read as one wider number where they can.
"""

import numpy as np

from inspection.episodes import Array


def every(step: int, pixels: Array) -> Array:
    """A view of every `step`th column. Only the low byte of each of its items is the pixel."""
    if step in (2, 4, 8) and pixels.strides[-1] == 1 and pixels.shape[-1] % step == 0:
        return pixels.view(f"<u{step}")
    return pixels[..., ::step]


def thumbnails(samples: Array) -> Array:
    """Means of 2×2 pixels, in frames × height × width."""
    height, width = samples.shape[1] // 2 * 2, samples.shape[2] // 2 * 2
    pairs = np.ascontiguousarray(samples[:, :height, :width]).view("<u2")
    sums = pairs >> 8
    sums += pairs & 255
    means = (sums[:, ::2] + sums[:, 1::2]).astype(np.float32)
    means *= 0.25
    return means
