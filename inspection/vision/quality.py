"""How bright, how varied and how sharp each snapshot is."""

from typing import NamedTuple

import numpy as np

from inspection.episodes import Array
from inspection.vision.snapshots import Snapshots

# An edge's height is taken over this many pixels of a snapshot, which is thus its greatest width.
EDGE_SPAN = 8
LINES = 24
WHITE = 247


class Quality(NamedTuple):
    """One value for each snapshot, from 0 to 255."""

    darkest: Array
    low: Array
    middle: Array
    high: Array
    brightest: Array
    # In per cent: the part that is pure white, and how much of the rest is in a few flat shades.
    white: Array
    flat: Array
    # In tenths of a pixel of the snapshot: how wide its steepest edges are.
    edge_width: Array


def measure(snapshots: Snapshots) -> Quality:
    cells = np.sort(snapshots.cells.reshape(len(snapshots.frames), -1), axis=1)
    levels = cells[
        :, np.round(np.array([0, 0.02, 0.5, 0.98, 1]) * (cells.shape[1] - 1)).astype(int)
    ]
    white = 100 * (cells >= WHITE).mean(axis=1)
    return Quality._make([*levels.T, white, _flat(snapshots), 10 * _edge_width(snapshots.grey)])


def _flat(snapshots: Snapshots) -> Array:
    """A drawing on white has a few shades. A photograph that is burnt out has them all."""
    shades = snapshots.colours[..., 1].reshape(len(snapshots.frames), -1) // 8
    counts = np.array([np.bincount(each, minlength=32)[: WHITE // 8] for each in shades])
    return 100 * np.sort(counts, axis=1)[:, -4:].sum(axis=1) / np.maximum(counts.sum(axis=1), 1)


def _edge_width(grey: Array) -> Array:
    """Height over slope, on the rows and columns that cross the strongest edges."""
    heights, slopes = [], []
    for picture in (grey, grey.transpose(0, 2, 1)):
        lines = picture[:, :: max(picture.shape[1] // LINES, 1)].astype(np.int16, order="C")
        heights.append(np.abs(lines[:, :, EDGE_SPAN:] - lines[:, :, :-EDGE_SPAN]).max(axis=2))
        slopes.append(np.abs(lines[:, :, 1:] - lines[:, :, :-1]).max(axis=2))
    height, slope = (
        np.sort(np.hstack(found), axis=1)[:, -LINES // 2 :].mean(axis=1)
        for found in (heights, slopes)
    )
    return height / np.maximum(slope, 1)
