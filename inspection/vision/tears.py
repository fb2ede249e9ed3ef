"""Finds torn frames: those in which the picture breaks along a row, and is whole again later.

The scene may hold a level edge too, but that was near the same row in the frame before, and when
it moves it changes only the rows that it crosses.
"""

import numpy as np

from inspection.episodes import Array
from inspection.vision import sampling

# In grey levels, averaged along a row.
MIN_SEAM = 6.0
MAX_STEP = 24
MIN_CHANGE = 1.5
# How many times stronger a seam is than the rows beside it, and than the frames around it.
CONTRAST = 1.8
# How many times more the torn side changes than the other.
LOPSIDED = 2.0
# As shares of the height: how far an edge may move in a frame, and the least that a tear spoils.
REACH = 0.08
MIN_PART = 0.06
# The share of the height, beside a seam, in which the change is measured.
NEAR = 0.12
MIN_ROWS = 24
MIN_COLUMNS = 32


def seams(samples: Array) -> Array:
    """For each frame of bytes, how much each row differs from the one above."""
    if samples.shape[2] >= 4 * MIN_COLUMNS:
        samples = sampling.every(4, samples).astype(np.uint8)
    below, above = samples[:, 1:], samples[:, :-1]
    steps = np.maximum(below, above)
    steps -= np.minimum(below, above)
    # So that a strong edge over part of the width counts less than a faint one over all of it.
    return row_means(np.clip(steps.astype(np.float32), 0, MAX_STEP))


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

    if not len(at):
        return found

    def is_absent(inside: Array, outside: Array, within: int) -> Array:
        near = np.clip(at[:, None] + np.arange(-within, within + 1), 0, rows - 1)
        there = seam[np.clip(outside, 0, count - 1)[:, None], near].max(axis=1)
        return seam[inside, at] > CONTRAST * there

    def comes_and_goes(within: int) -> Array:
        comes, goes = is_absent(first, first - 1, within), is_absent(after - 1, after, within)
        return (comes | (first == 0)) & (goes | (after == count)) & (comes | goes)

    came, went = (_lopsided(change[frame % count], (at + 1) / rows) for frame in (first, after))
    # A moving edge changes the rows behind it as it comes, and those ahead as it goes.
    returns = np.minimum(abs(came), abs(went)) * (came * went > 0) * comes_and_goes(reach)
    if (returns > LOPSIDED).sum() + (returns > 3 * LOPSIDED).sum() >= 2:
        # Tears in neighbouring frames hide each other, so once some are sure, less proof will do.
        unusual = seam[first, at] > CONTRAST * np.percentile(seam, 25, axis=0)[at]
        likely = comes_and_goes(0) & unusual & (np.maximum(abs(came), abs(went)) > LOPSIDED)
        for run in np.flatnonzero(likely | (returns > LOPSIDED)):
            found[first[run] : after[run]] = True
    return found


def _lopsided(change: Array, places: Array) -> Array:
    """How many times more the rows below each place changed than those above.

    It is negative where those above changed more, and 0 where neither did.
    """
    count, rows = change.shape
    totals = np.pad(np.cumsum(change, axis=1), ((0, 0), (1, 0)))
    row, near, each = np.round(places * rows).astype(int), round(NEAR * rows), np.arange(count)

    def mean(start: Array, end: Array) -> Array:
        start, end = np.clip(start, 0, rows), np.clip(end, 0, rows)
        return (totals[each, end] - totals[each, start]) / np.maximum(end - start, 1)

    # The busy side must be busy from the seam on, and the quiet side quiet there and overall.
    above = [mean(row - reach, row) for reach in (2, near, rows)]
    below = [mean(row, row + reach) for reach in (2, near, rows)]
    down, up = (
        np.minimum(*busy[:2]) / np.maximum(np.maximum(*quiet[1:]), MIN_CHANGE)
        for busy, quiet in ((below, above), (above, below))
    )
    return np.where(down > up, down, -up) * (np.maximum(down, up) > 1)
