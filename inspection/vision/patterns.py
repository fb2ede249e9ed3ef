"""A few numbers for each frame that survive re-encoding, shrinking and mirroring."""

from functools import lru_cache

import numpy as np

from inspection.episodes import Array

# Half-waves of a cosine, down and across. A mirror leaves an even number as it is.
SYMMETRIC = ((0, 2), (2, 0), (2, 2), (0, 4), (4, 0), (2, 4))
# A mirror changes the sign of the first two, and turning upside down that of the others.
ASYMMETRIC = ((0, 1), (0, 3), (1, 0), (3, 0))


def describe(thumbnails: Array) -> Array:
    """The strength of each pattern, in grey levels, in frames × height × width."""
    return thumbnails.reshape(len(thumbnails), -1) @ _cosines(*thumbnails.shape[1:]).T


@lru_cache(maxsize=16)
def _cosines(height: int, width: int) -> Array:
    y, x = (np.pi * (np.arange(side) + 0.5) / side for side in (height, width))
    waves = [np.outer(np.cos(down * y), np.cos(on * x)) for down, on in SYMMETRIC + ASYMMETRIC]
    return (np.reshape(waves, (len(waves), -1)) * 2 / (height * width)).astype(np.float32)
