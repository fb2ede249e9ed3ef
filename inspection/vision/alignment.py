"""How far a camera has moved between two backgrounds, whatever was moved in front of it."""

import numpy as np

from inspection.episodes import Array
from inspection.vision.snapshots import GRID, shrink

ROWS, COLUMNS = GRID
BLOCKS = (4, 4)
# In cells: the farthest shift that is looked for, and the least that is worth a second look.
REACH = 8
NEGLIGIBLE = 0.12
# Of the blocks that show anything, the share that must agree.
MIN_AGREEING = 0.4
MIN_BLOCKS = 5
Y, X = np.mgrid[:ROWS, :COLUMNS].astype(np.float32)
# How each cell moves across and down for a step across, a step down, a turn and a zoom.
_X, _Y = (X - X.mean()) / COLUMNS, (Y - Y.mean()) / COLUMNS
_ONE, _NONE = np.ones_like(X), np.zeros_like(X)
MOVES = np.array([[_ONE, _NONE, -_Y, _X], [_NONE, _ONE, _X, _Y]]).transpose(0, 2, 3, 1)


def _blur(size: int, sigma: float) -> Array:
    weights = np.exp(-0.5 * ((np.arange(size) - np.arange(size)[:, None]) / sigma) ** 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


NARROW, WIDE = ((_blur(ROWS, sigma), _blur(COLUMNS, sigma).T) for sigma in (0.6, 2.0))


def detail(backgrounds: Array) -> Array:
    """The pattern without the lighting. A strong edge counts little more than a faint one."""
    pattern = NARROW[0] @ backgrounds @ NARROW[1] - WIDE[0] @ backgrounds @ WIDE[1]
    return pattern / np.sqrt(WIDE[0] @ (pattern * pattern) @ WIDE[1] + 2)


def shift(before: Array, after: Array) -> float | None:
    """How far the picture moved, as a share of its width. None for another scene.

    Both arguments come from `detail`.
    """
    in_place = _mismatch(before, after, _ONE)
    if np.nanmedian(np.append(in_place, 1)) < 0.01:
        return 0.0
    move = _refined(before, after, _roughly(before, after))
    moved = _mismatch(before, *_sampled(after, move))
    distance = float(np.sqrt(((MOVES @ move) ** 2).sum(axis=0)).mean())
    needed = max(MIN_AGREEING * np.isfinite(moved).sum(), MIN_BLOCKS)
    # An object that was moved accounts for a few blocks, and the others speak against it.
    in_favour = ((moved < 0.2) & (moved < 0.6 * in_place)).sum()
    against = ((in_place < 0.2) & (in_place < 0.6 * moved)).sum()
    if distance > NEGLIGIBLE and in_favour >= max(needed, 3 * against):
        return distance / COLUMNS
    return 0.0 if (in_place < 0.2).sum() >= needed else None


def _mismatch(before: Array, after: Array, inside: Array) -> Array:
    """For each block, 0 if the two are the same and 1 if unrelated. NaN if it shows nothing."""
    terms = np.array([(before - after) ** 2, before * before + after * after]) * inside
    apart, power = shrink(terms, BLOCKS)
    return np.where(power > 0.2, apart / np.maximum(power, 0.2), np.nan)


def _roughly(before: Array, after: Array) -> Array:
    size = (ROWS + REACH, COLUMNS + REACH)
    first, second = np.fft.rfft2([before, after], size)
    match = np.roll(np.fft.irfft2(first.conj() * second, size), REACH, (0, 1))
    near = match[: 2 * REACH + 1, : 2 * REACH + 1]
    down, across = divmod(int(near.argmax()), len(near))
    return np.array([across - REACH, down - REACH, 0, 0], np.float32)


def _refined(before: Array, after: Array, move: Array) -> Array:
    """Lucas–Kanade steps, in which the parts that do not match have little weight."""
    down, across = np.gradient(before)
    slopes = (across[..., None] * MOVES[0] + down[..., None] * MOVES[1]).reshape(-1, 4)
    for _ in range(12):
        seen, inside = _sampled(after, move)
        error = before - seen
        local = NARROW[0] @ (error * error) @ NARROW[1]
        weighted = slopes.T * (inside / (1 + local / 0.15) ** 2).ravel()
        step = np.linalg.solve(weighted @ slopes + 0.01 * np.eye(4), weighted @ error.ravel())
        move = move + step
        if np.abs(step).max() < 0.02:
            break
    return move


def _sampled(picture: Array, move: Array) -> tuple[Array, Array]:
    """The picture with `move` undone, and which cells were in view."""
    across, down = MOVES @ move
    x, y = np.clip(X + across, 0, COLUMNS - 1.001), np.clip(Y + down, 0, ROWS - 1.001)
    inside = (np.abs(x - X - across) < 0.3) & (np.abs(y - Y - down) < 0.3)
    column, row = x.astype(int), y.astype(int)
    x, y = x - column, y - row
    upper, lower = (
        picture[r, column] * (1 - x) + picture[r, column + 1] * x for r in (row, row + 1)
    )
    return upper * (1 - y) + lower * y, inside
