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
# So many pixels at a time keep the arrays in the processor's cache.
CACHED_PIXELS = 20_000
# `_terms` adds where it should average: its dx and dy are 16 times too large, and its dt 4 times.
SCALES = 1 / np.array([256, 256, 64, 256, 64, 16], np.float32)[:, None, None]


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
    down, across, gather = _averages(height, width, grids)
    steps = max(CACHED_PIXELS // (height * width), 1)
    bands = [_terms(frames[at : at + steps + 1], down) for at in range(0, count - 1, steps)]
    cells = np.concatenate(bands, axis=1).reshape(-1, width) @ across
    sums = (cells.reshape(6 * (count - 1), -1) @ gather).reshape(6, count - 1, -1)
    xx, xy, xt, yy, yt, tt = sums * SCALES
    xx, yy = xx + DAMPING, yy + DAMPING
    determinant = np.maximum(xx * yy - xy * xy, DAMPING)
    return np.hstack([(xy * yt - yy * xt) / determinant, (xy * xt - xx * yt) / determinant]), tt


def _terms(frames: Array, down: Array) -> Array:
    """The weighted products of the gradients, averaged into bands: 6 × steps × bands × width.

    All the frames are one flat array, which numpy works through fastest. `_averages` leaves out the
    borders, where one row or frame runs into the next.
    """
    count, height, width = frames.shape
    flat, pixels = frames.reshape(-1), height * width
    size = (count - 1) * pixels
    pairs = flat[1:] + flat[:-1]
    smooth = np.empty(len(flat) + 2 * width, np.float32)
    smooth[len(pairs) - width :] = 0
    np.add(pairs[width:], pairs[:-width], out=smooth[: len(pairs) - width])
    both = smooth[pixels:] + smooth[:-pixels]
    dt = smooth[pixels + width : -width] - smooth[width : width + size]
    dx = both[width + 1 : 1 - width] - both[width - 1 : -width - 1]
    dy = both[2 * width :] - both[:size]
    bands = np.empty((6, count - 1, len(down), width), np.float32)
    product, weight = np.multiply(dt, dt, out=both[:size]), pairs[:size]
    rows = product.reshape(count - 1, height, width)[:, :-3]
    np.matmul(down, rows, out=bands[5])
    np.divide(product, np.add(product, np.float32(16 * QUIET**2), out=weight), out=weight)
    wx = np.multiply(weight, dx, out=smooth[:size])
    wy = np.multiply(weight, dy, out=weight)
    for band, a, b in zip(bands, (wx, wx, wx, wy, wy), (dx, dy, dt, dy, dt), strict=False):
        np.multiply(a, b, out=product)
        np.matmul(down, rows, out=band)
    return bands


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
