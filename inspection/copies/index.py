"""Finds the traces that may share a stretch, without comparing every pair.

A landmark is a moment of peak speed, which a copy has too, wherever it was cut. Landmarks are
sorted by a hash of the motion around them, and each is compared only with its neighbours.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inspection.copies import traces
from inspection.copies.traces import CHANNELS
from inspection.episodes import Array

# A landmark's shape is the velocity at its own sample, and at this many on either side.
REACH = 2
SHAPE_SIZE = (2 * REACH + 1) * CHANNELS
SHAPE_SCALE = 127
HASH_BITS = 18
NEIGHBOURS = 2
# Two shapes are alike above this cosine, if the logarithms of their sizes are this close.
MIN_COSINE = 0.96
MAX_LOG_SIZE = 0.3
# A trace shorter than this has so few peaks that more of its samples are landmarks.
SHORT = 30
# Of the landmarks of the trace that has fewer.
MIN_SHARED = 0.1
MOST_CANDIDATES = 4
# Small enough for the processor's cache.
TRACES_A_PART = 128
PAIRS_A_PART = 16_384


@dataclass
class Landmarks:
    """In the order of the traces. Those of trace n are from `starts[n]` to `starts[n + 1]`."""

    starts: Array
    owner: Array
    # In samples from the start of its trace.
    place: Array
    shape: Array
    log_size: Array
    key: Array

    def of(self, trace: int) -> slice:
        return slice(self.starts[trace], self.starts[trace + 1])


def landmarks(packed: Sequence[str]) -> Landmarks:
    parts = [
        _landmarks(packed[first : first + TRACES_A_PART], first)
        for first in range(0, len(packed), TRACES_A_PART)
    ]
    owner, *rest = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Landmarks(np.searchsorted(owner, np.arange(len(packed) + 1)), owner, *rest)


def _landmarks(packed: Sequence[str], first: int) -> tuple[Array, ...]:
    samples, lengths, _ = traces.unpack(packed)
    velocity = np.zeros_like(samples)
    np.subtract(samples[2:], samples[:-2], out=velocity[1:-1])
    speed = np.square(velocity) @ np.ones(CHANNELS, np.float32)
    ends = lengths.cumsum()
    starts = ends - lengths
    # The first and last samples whose shape lies inside their own trace.
    lowest, highest = starts + REACH + 1, ends - REACH - 3
    chosen = np.zeros(len(speed), bool)
    chosen[1:-1] = (speed[1:-1] > speed[:-2]) & (speed[1:-1] >= speed[2:])
    peak = chosen.copy()
    chosen[lowest] = chosen[highest] = True
    chosen |= (lengths < SHORT).repeat(lengths)
    at = np.flatnonzero(chosen)
    owner = np.searchsorted(ends, at, "right")
    # Slower than this, a landmark is only noise.
    brisk = speed[at] > 0.01 * np.maximum.reduceat(speed * _inside(starts, ends), starts)[owner]
    kept = brisk & (at >= lowest[owner]) & (at <= highest[owner])
    at, owner = at[kept], owner[kept]
    before, here, after = speed[at - 1], speed[at], speed[at + 1]
    bend = np.minimum(before - 2 * here + after, -1e-30)
    place = at + np.where(peak[at], (before - after) / 2, 0) / bend
    whole = np.maximum(place.astype(int), lowest[owner])
    share = (place - whole).astype(np.float32)[:, None]
    windows = sliding_window_view(velocity.ravel(), SHAPE_SIZE)[::CHANNELS]
    shape = windows[whole - REACH]
    shape += share * (windows[whole - REACH + 1] - shape)
    size = np.sqrt(np.einsum("ij,ij->i", shape, shape)) + 1e-20
    shape *= (SHAPE_SCALE / size)[:, None]
    key = (shape @ _planes() > 0) @ (2 ** np.arange(HASH_BITS, dtype=np.float32))
    return (
        (owner + first).astype(np.int32),
        (place - starts[owner]).astype(np.float32),
        shape.round().astype(np.int8),
        np.log(size),
        key.astype(np.int32),
    )


def _inside(starts: Array, ends: Array) -> Array:
    """False where a velocity would span two traces."""
    inside = np.ones(ends[-1], bool)
    inside[starts] = inside[ends - 1] = False
    return inside


@cache
def _planes() -> Array:
    """Fixed directions with no pattern among them."""
    steps = np.arange(1, SHAPE_SIZE * HASH_BITS + 1, dtype=float)
    return np.sin(steps**2).reshape(SHAPE_SIZE, HASH_BITS).astype(np.float32)


def candidates(marks: Landmarks) -> dict[int, list[int]]:
    """For a trace, the few that share the most landmarks with it: earlier ones, or itself."""
    count = len(marks.starts) - 1
    order = np.argsort(marks.key * 128.0 + marks.log_size)
    pairs = []
    for gap in range(1, NEIGHBOURS + 1):
        alike = _alike(marks, order[:-gap], order[gap:])
        pairs.append((order[:-gap][alike], order[gap:][alike]))
        if gap == 1 and alike.any():
            # Of many copies of one episode, few are its neighbours. So each meets the earliest.
            begins = np.concatenate([[True], ~alike])
            earliest = np.minimum.reduceat(order, np.flatnonzero(begins))[begins.cumsum() - 1]
            pairs.append((earliest[earliest != order], order[earliest != order]))
    one, other = (np.concatenate(side) for side in zip(*pairs, strict=True))
    earlier, later = np.minimum(one, other), np.maximum(one, other)
    apart = (marks.owner[earlier] != marks.owner[later]) | (
        marks.place[later] - marks.place[earlier] > 2 * REACH
    )
    # Each landmark has one vote for each other trace.
    voters = _distinct(later[apart] * count + marks.owner[earlier[apart]])[0]
    both, votes = _distinct(marks.owner[voters // count].astype(int) * count + voters % count)
    later, earlier = np.divmod(both, count)
    sizes = np.diff(marks.starts)
    enough = np.flatnonzero(votes >= MIN_SHARED * np.minimum(sizes[later], sizes[earlier]))
    best_first = enough[np.argsort(-votes[enough], kind="stable")]
    found: dict[int, list[int]] = defaultdict(list)
    for trace, source in zip(later[best_first].tolist(), earlier[best_first].tolist(), strict=True):
        if len(found[trace]) < MOST_CANDIDATES:
            found[trace].append(source)
    return found


def _distinct(values: Array) -> tuple[Array, Array]:
    return np.unique(values, return_counts=True)


def _alike(marks: Landmarks, one: Array, other: Array) -> Array:
    alike = marks.key[one] == marks.key[other]
    close = np.flatnonzero(alike)
    for first in range(0, len(close), PAIRS_A_PART):
        part = close[first : first + PAIRS_A_PART]
        a, b = one[part], other[part]
        cosine = np.einsum("ij,ij->i", marks.shape[a], marks.shape[b], dtype=np.int32)
        near = np.abs(marks.log_size[a] - marks.log_size[b]) < MAX_LOG_SIZE
        alike[part] = near & (cosine > MIN_COSINE * SHAPE_SCALE**2)
    return alike


def alignments(marks: Landmarks, trace: int, source: int) -> list[tuple[float, float]]:
    """Places in `trace`, each with the place in `source` that is most like it. Best first."""
    mine, theirs = marks.of(trace), marks.of(source)
    shapes = marks.shape[theirs].astype(np.float32).T / SHAPE_SCALE**2
    found = []
    for first in range(mine.start, mine.stop, TRACES_A_PART):
        part = slice(first, min(first + TRACES_A_PART, mine.stop))
        cosine = marks.shape[part].astype(np.float32) @ shapes
        cosine[np.abs(marks.log_size[part, None] - marks.log_size[theirs]) > MAX_LOG_SIZE] = 0
        if trace == source:
            cosine[marks.place[part, None] - marks.place[theirs] <= 2 * REACH] = 0
        places = marks.place[part].tolist(), marks.place[theirs][cosine.argmax(axis=1)].tolist()
        found += zip(cosine.max(axis=1).tolist(), *places, strict=True)
    return [(at, there) for best, at, there in sorted(found, reverse=True) if best > MIN_COSINE]
