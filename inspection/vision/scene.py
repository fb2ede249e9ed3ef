"""What a camera looks at in one episode, in few enough bytes to compare across a delivery."""

import numpy as np

from inspection.episodes import Array
from inspection.vision.snapshots import Snapshots, shrink

MOMENTS = 8
COURSE_GRID = (3, 4)
TINT_GRID = (6, 8)
HUES = 12
# In levels of red, green or blue: less than this may be the white balance.
MIN_COLOUR = 14


def background(snapshots: Snapshots) -> Array:
    """The picture without what passes through it."""
    return np.sort(snapshots.cells, axis=0)[len(snapshots.cells) // 2]


def steadiness(snapshots: Snapshots) -> float:
    """The share of the picture's edges that stay in place: near 1 for a fixed camera."""
    cells = snapshots.cells
    edges = np.stack([np.diff(cells, axis=1)[:, :, 1:], np.diff(cells, axis=2)[:, 1:]])
    usual = np.sort(edges, axis=1)[:, len(cells) // 2]
    strength = np.abs(edges).sum(axis=0).mean(axis=0)
    unrest = np.abs(edges - usual[:, None]).sum(axis=0).mean(axis=0)
    marked = strength > 3
    return float((unrest < 0.35 * strength)[marked].mean()) if marked.any() else 0.0


def course(snapshots: Snapshots) -> Array:
    """How the picture departs from its mean at a few moments, around 128."""
    moments = np.linspace(0, len(snapshots.cells) - 1, MOMENTS).round().astype(int)
    coarse = shrink(snapshots.cells[moments], COURSE_GRID)
    return 128 + 2 * (coarse - coarse.mean(axis=0))


def colours(snapshots: Snapshots) -> tuple[Array, Array]:
    """How much redder than blue each part is, around 128, and the root of each hue's amount.

    Exchanging red and blue negates the first and reverses the second.
    """
    red, green, blue = snapshots.colours.astype(np.float32).transpose(3, 0, 1, 2)
    warm, greenish = red - blue, (2 * green - red - blue) / np.float32(3**0.5)
    tint = 128 + 127 * shrink(np.tanh(warm / MIN_COLOUR).mean(axis=0), TINT_GRID)
    amount = np.clip(np.sqrt(warm * warm + greenish * greenish) - MIN_COLOUR, 0, 60)
    hue = ((np.arctan2(warm, greenish) / (2 * np.pi) + 0.5) * HUES).astype(int) % HUES
    hues = np.bincount(hue.ravel(), amount.ravel(), HUES) / amount.size
    return tint, 32 * np.sqrt((2 * hues + np.roll(hues, 1) + np.roll(hues, -1)) / 4)
