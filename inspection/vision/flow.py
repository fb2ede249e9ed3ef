"""How each block of a picture moves from one thumbnail to the next."""

from functools import lru_cache

import numpy as np

from inspection.episodes import Array

# Blocks across the picture. Small ones follow a hand; the whole picture follows a wrist camera.
FINE_GRIDS = (8, 4, 1)
COARSE_GRIDS = (4, 1)
# In grey levels: pixels that change by less than this have little weight in their block's flow.
QUIET = 2.5
# Keeps the flow of a featureless block near zero.
DAMPING = 1.0


def describe(thumbnails: Array) -> dict[str, Array]:
    """Three descriptions of each step between frames × height × width grey levels."""
    fine, energy = _flow(thumbnails, FINE_GRIDS)
    coarse, _ = _flow(halve(thumbnails) * np.float32(0.25), COARSE_GRIDS)
    blocks = sum(_block_count(grid, *thumbnails.shape[1:]) for grid in COARSE_GRIDS)
    return {"fine": fine, "coarse": coarse, "energy": energy[:, -blocks:]}


def halve(frames: Array) -> Array:
    """Sums of 2×2 pixels."""
    height, width = frames.shape[1] // 2 * 2, frames.shape[2] // 2 * 2
    rows = frames[:, :height:2] + frames[:, 1:height:2]
    return rows[:, :, :width:2] + rows[:, :, 1:width:2]


def _flow(frames: Array, grids: tuple[int, ...]) -> tuple[Array, Array]:
    """Signed Lucas–Kanade flow, and the mean squared change, for each block."""
    count, height, width = frames.shape
    # Flat frames keep every array contiguous. `_averages` leaves out the border, which wraps.
    flat = frames.reshape(count, -1)
    flat = flat[:, 1:] + flat[:, :-1]
    flat = (flat[:, width:] + flat[:, :-width]) * np.float32(0.25)
    mean = (flat[1:] + flat[:-1]) * np.float32(0.25)
    inner = slice(width, -width)
    dt = flat[1:, inner] - flat[:-1, inner]
    dx = mean[:, width + 1 : 1 - width] - mean[:, width - 1 : -width - 1]
    dy = mean[:, 2 * width :] - mean[:, : -2 * width]
    terms = np.zeros((6, count - 1, (height - 3) * width), np.float32)
    xx, xy, xt, yy, yt, tt = terms[:, :, :-1]
    np.multiply(dt, dt, out=tt)
    weight = tt / (tt + np.float32(QUIET**2))
    wx, wy = weight * dx, weight * dy
    for out, a, b in ((xx, wx, dx), (xy, wx, dy), (xt, wx, dt), (yy, wy, dy), (yt, wy, dt)):
        np.multiply(a, b, out=out)
    down, across, gather = _averages(height, width, grids)
    cells = down @ terms.reshape(-1, height - 3, width) @ across
    xx, xy, xt, yy, yt, tt = cells.reshape(6, count - 1, -1) @ gather
    xx, yy = xx + DAMPING, yy + DAMPING
    determinant = np.maximum(xx * yy - xy * xy, DAMPING)
    return np.hstack([(xy * yt - yy * xt) / determinant, (xy * xt - xx * yt) / determinant]), tt


def _rows(grid: int, height: int, width: int) -> int:
    return min(max(round(grid * height / width), 1), 2 * grid) if grid > 1 else 1


def _block_count(grid: int, height: int, width: int) -> int:
    return grid * _rows(grid, height, width)


@lru_cache(maxsize=16)
def _averages(height: int, width: int, grids: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """Matrices that average pixels into the finest grid's cells, and those into every grid's."""

    def bins(count: int, size: int) -> Array:
        member = np.arange(size) * count // size == np.arange(count)[:, None]
        return (member / np.maximum(member.sum(axis=1, keepdims=True), 1)).astype(np.float32)

    rows = _rows(grids[0], height, width)
    across = np.pad(bins(grids[0], width - 3), ((0, 0), (1, 2)))
    gather = [np.kron(bins(_rows(g, height, width), rows), bins(g, grids[0])) for g in grids]
    return bins(rows, height - 3), across.T.copy(), np.vstack(gather).T.copy()
