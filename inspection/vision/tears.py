"""Finds torn frames: those in which the picture breaks along a row, and is whole again later.

The scene may hold a level edge too, but that was near the same row in the frame before, and when
it moves it changes only the rows that it crosses.
"""

import numpy as np

from inspection.episodes import Array

# In grey levels, averaged along a row.
MIN_SEAM = 6.0
MAX_STEP = 24
MIN_CHANGE = 3.0
# How many times stronger a seam is than the rows beside it, and than the frames around it.
CONTRAST = 1.8
# As shares of the height: how far an edge may move in a frame, and the least that a tear spoils.
REACH = 0.08
MIN_PART = 0.06
MIN_ROWS = 24


def seams(samples: Array) -> Array:
    """For each frame of bytes, how much each row differs from the one above."""
    below, above = samples[:, 1:], samples[:, :-1]
    steps = np.maximum(below, above)
    steps -= np.minimum(below, above)
    # So that a strong edge over part of the width counts less than a faint one over all of it.
    np.minimum(steps, MAX_STEP, out=steps)
    return row_means(steps.astype(np.float32))


def row_means(frames: Array) -> Array:
    count, rows, columns = frames.shape
    weights = np.full(columns, 1 / columns, np.float32)
    return (frames.reshape(-1, columns) @ weights).reshape(count, rows)


def torn(seam: Array, change: Array) -> Array:
    """Which frames are torn. `change` is each row's mean difference from the frame before."""
    count, rows = seam.shape
    found = np.zeros(count, bool)
    if rows < MIN_ROWS:
        return found
    margin, reach = max(round(MIN_PART * rows), 3), round(REACH * rows)
    beside = np.maximum(np.roll(seam, 2, axis=1), np.roll(seam, -2, axis=1))
    sharp = (seam > MIN_SEAM) & (seam > CONTRAST * beside)
    sharp[:, :margin] = sharp[:, -margin:] = False
    # Each run of frames that have a seam at one row.
    row_of, edges = np.nonzero(np.diff(sharp.T, axis=1, prepend=False, append=False))
    at, first, after = row_of[::2], edges[::2], edges[1::2]

    def is_absent(inside: Array, outside: Array, within: int) -> Array:
        near = np.clip(at[:, None] + np.arange(-within, within + 1), 0, rows - 1)
        there = seam[np.clip(outside, 0, count - 1)[:, None], near].max(axis=1)
        return seam[inside, at] > CONTRAST * there

    def comes_and_goes(within: int) -> Array:
        comes, goes = is_absent(first, first - 1, within), is_absent(after - 1, after, within)
        return (comes | (first == 0)) & (goes | (after == count)) & (comes | goes)

    certain = sum(
        _one_sidedness(change[frame % count], (at[run] + 1) / rows)
        for run in np.flatnonzero(comes_and_goes(reach))
        for frame in (first[run], after[run])
    )
    if certain >= 3:
        # Tears in neighbouring frames hide each other, so once one is sure, less proof will do.
        for run in np.flatnonzero(comes_and_goes(0 if certain > 6 else reach)):
            found[first[run] : after[run]] = True
    return found


def _one_sidedness(change: Array, place: float) -> int:
    """1 if the rows on one side of `place` changed far more than the others, and 2 if only they."""
    row = round(place * len(change))
    quiet, busy = sorted((change[:row][::-1], change[row:]), key=np.median)
    # It must hold of the sides as a whole, and right beside the seam.
    sides = [(np.median(quiet[:rows]), np.median(busy[:rows])) for rows in (len(change), 3)]
    return sum(all(more > max(MIN_CHANGE, n * less) for less, more in sides) for n in (2, 6))
