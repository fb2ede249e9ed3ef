"""Finds the frames in which a noisy or flickering camera looks at a scene that does not move."""

import numpy as np

from inspection.episodes import Array
from inspection.vision.pictures import Footage
from inspection.vision.snapshots import shrink

# Noise is spread evenly, so its peak stays within so many times its mean size. Motion is not.
PEAK_RATIO = 6.5
# Noise averages out over cells of so many pixels a side.
CELL = 5
# The most that a cell may change: in grey levels, and as a share of the picture's contrast.
MAX_CHANGE, MAX_SHARE = 6.0, 0.05


def only_noise(footage: Footage) -> Array:
    """For each frame, whether nothing but noise and overall brightness has changed."""
    even = footage.change <= PEAK_RATIO * np.sqrt(footage.energy)
    quiet = np.zeros(len(even), bool)
    frames = footage.thumbnail_frames.tolist()
    if len(frames) < 2 or min(footage.thumbnails.shape[1:]) < CELL or not even[1:].any():
        return quiet
    shape = tuple(side // CELL for side in footage.thumbnails.shape[1:])
    cells = shrink(footage.thumbnails, (shape[0], shape[1])).reshape(len(frames), -1)
    cells -= cells.mean(axis=1, keepdims=True)
    limit = min(MAX_CHANGE, MAX_SHARE * float(np.ptp(cells)))
    # Against the last thumbnail that moved, so that slow motion adds up.
    anchor = 0
    for at in range(1, len(frames)):
        if np.abs(cells[at] - cells[anchor]).max() > limit:
            anchor = at
        else:
            stop = frames[at] + 1 if at + 1 < len(frames) else len(quiet)
            quiet[frames[at - 1] + 1 : stop] = True
    return quiet & even
