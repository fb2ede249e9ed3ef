"""Finds the traces that may share a stretch, without comparing every pair.

A landmark is a moment of peak speed, which a copy has too, wherever it was cut. Landmarks are
grouped by the motion around them, and each is compared only with its neighbours.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inspection.copies import traces
from inspection.copies.traces import CHANNELS
from inspection.episodes import Array

# A landmark's shape is the velocity at its own sample, and at this many on either side.
REACH = 2
SHAPE_SIZE = (2 * REACH + 1) * CHANNELS
SHAPE_SCALE = 127
MIN_SPREAD = 0.035 * SHAPE_SCALE
GROUP_SIZE = 2
NEIGHBOURS = 3
# So many landmarks in a row that keep their intervals to within this, in samples, are no chance.
RUN, MAX_SLIP = 4, 0.15
# Two shapes are alike above this cosine, if the logarithms of their sizes are this close.
MIN_COSINE = 0.96
MAX_LOG_SIZE = 0.3
# A pair of landmarks counts if it is this alike, or if another is as many samples apart.
SURE_COSINE = 0.99
MAX_SHIFT_ERROR = 0.3
# A pair of traces and its shift sort as one number, with so many ticks to a sample, and in all.
TICKS, SHIFTS = 32, 1 << 20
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

    def within(self, trace: int) -> slice:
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
    ends = lengths.cumsum()
    starts = ends - lengths
    velocity[starts] = velocity[ends - 1] = 0
    speed = np.square(velocity) @ np.ones(CHANNELS, np.float32)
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
    brisk = speed[at] > 0.01 * np.maximum.reduceat(speed, starts)[owner]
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
    return (
        (owner + first).astype(np.int32),
        (place - starts[owner]).astype(np.float32),
        shape.round().astype(np.int8),
        np.log(size),
    )


def _groups(shapes: Array) -> Array:
    """A number for each shape, which like shapes share.

    Each group is halved at its own mean, along one direction after another. A fixed hash would
    put all the performances of one task in a few large groups.
    """
    depth = max((len(shapes) // GROUP_SIZE).bit_length(), 1)
    steps = np.arange(1, depth * SHAPE_SIZE + 1, dtype=float)
    # Fixed directions with no pattern among them.
    directions = np.sin(steps**2).reshape(depth, SHAPE_SIZE).astype(np.float32)
    along = np.empty((depth, len(shapes)), np.int16)
    for first in range(0, len(shapes), PAIRS_A_PART):
        part = slice(first, first + PAIRS_A_PART)
        along[:, part] = directions @ shapes[part].astype(np.float32).T
    group = np.zeros(len(shapes), int)
    for row in along:
        values, counts = row.astype(float), np.maximum(np.bincount(group), 1)
        mean = np.bincount(group, values) / counts
        # Copies of one moment differ less than this, and must stay together.
        mean[np.bincount(group, values**2) / counts - mean**2 < MIN_SPREAD**2] = np.inf
        group += group + (values > mean[group])
    return group


def candidates(marks: Landmarks) -> dict[int, list[int]]:
    """For a trace, the few that share the most landmarks with it: earlier ones, or itself."""
    count = len(marks.starts) - 1
    earlier, later = _shared(marks)
    pair = marks.owner[later].astype(int) * count + marks.owner[earlier]
    voting = _cosines(marks, earlier, later) > SURE_COSINE
    # Among many episodes, noise may put all but one of a copy's landmarks in other groups.
    with_run = pair[voting][_begin_runs(marks, earlier[voting], later[voting])]
    # A task that is done again has like moments too, but not at like intervals.
    voting[_seconded(pair, marks.place[earlier] - marks.place[later])] = True
    pair, votes = np.unique(pair[voting], return_counts=True)
    later, earlier = np.divmod(pair, count)
    sizes = np.diff(marks.starts)
    is_enough = votes >= MIN_SHARED * np.minimum(sizes[later], sizes[earlier])
    is_enough[np.searchsorted(pair, with_run)] = True
    enough = np.flatnonzero(is_enough)
    best_first = enough[np.argsort(-votes[enough], kind="stable")]
    found: dict[int, list[int]] = defaultdict(list)
    for trace, source in zip(later[best_first].tolist(), earlier[best_first].tolist(), strict=True):
        if len(found[trace]) < MOST_CANDIDATES:
            found[trace].append(source)
    return found


def _seconded(pair: Array, shift: Array) -> Array:
    """The places of the pairs of landmarks whose shift another pair of the same traces has too."""
    keys = pair * SHIFTS
    keys += ((shift * TICKS).astype(np.int32) + SHIFTS // 2) % SHIFTS
    order = np.argsort(keys)
    keys.sort()
    at = np.flatnonzero(np.diff(keys) < MAX_SHIFT_ERROR * TICKS)
    return order[np.concatenate([at, at + 1])]


def _shared(marks: Landmarks) -> tuple[Array, Array]:
    """Pairs of like landmarks, each pair once: the earlier ones, and the later."""
    keys = _groups(marks.shape)
    order = np.argsort(keys * 128.0 + marks.log_size)
    keys, sizes, pairs = keys[order], marks.log_size[order], []
    for gap in range(1, NEIGHBOURS + 1):
        at = np.flatnonzero(
            (keys[gap:] == keys[:-gap]) & (sizes[gap:] - sizes[:-gap] < MAX_LOG_SIZE)
        )
        cosines = _cosines(marks, order[at], order[at + gap])
        alike = at[cosines > MIN_COSINE]
        pairs.append(_numbered(marks, order[alike], order[alike + gap]))
        if gap == 1 and len(sure := at[cosines > SURE_COSINE]):
            # Of many copies of one episode, few are its neighbours. So each meets the earliest.
            begins = np.diff(sure, prepend=-2) > 1
            lower = np.minimum(order[sure], order[sure + 1])
            earliest = np.minimum.reduceat(lower, np.flatnonzero(begins))[begins.cumsum() - 1]
            pairs += [_numbered(marks, earliest, order[sure + side]) for side in (0, 1)]
    numbers = np.sort(np.concatenate(pairs))
    return np.divmod(numbers[np.diff(numbers, prepend=-1) > 0], len(order) or 1)


def _begin_runs(marks: Landmarks, one: Array, other: Array) -> Array:
    """Which of these like pairs have `RUN` more, in step with them, before or after."""
    found = np.zeros(len(one), bool)
    for first, step in product(range(0, len(one), PAIRS_A_PART), (-1, 1)):
        at = np.arange(first, min(first + PAIRS_A_PART, len(one)))
        for ahead in range(step, step * (RUN + 1), step):
            a, b = one[at], other[at]
            c, d = ((side + ahead) % len(marks.place) for side in (a, b))
            slip = marks.place[c] - marks.place[a] - marks.place[d] + marks.place[b]
            kept = (marks.owner[c] == marks.owner[a]) & (marks.owner[d] == marks.owner[b])
            kept &= np.abs(slip) < MAX_SLIP
            kept[kept] = _cosines(marks, c[kept], d[kept]) > SURE_COSINE
            at = at[kept]
        found[at] = True
    return found


def _numbered(marks: Landmarks, one: Array, other: Array) -> Array:
    """A number for each pair of landmarks that do not overlap."""
    earlier, later = np.minimum(one, other), np.maximum(one, other)
    apart = marks.place[later] - marks.place[earlier] > 2 * REACH
    apart |= marks.owner[earlier] != marks.owner[later]
    return earlier[apart] * len(marks.place) + later[apart]


def _cosines(marks: Landmarks, one: Array, other: Array) -> Array:
    found = np.empty(len(one), np.float32)
    for first in range(0, len(one), PAIRS_A_PART):
        part = slice(first, first + PAIRS_A_PART)
        a, b = (marks.shape.take(side[part], 0).astype(np.float32) for side in (one, other))
        found[part] = np.einsum("ij,ij->i", a, b)
    return found / SHAPE_SCALE**2


def alignments(marks: Landmarks, trace: int, source: int) -> list[tuple[float, float]]:
    """Places in `trace`, each with the place in `source` that is most like it. Best first."""
    mine, theirs = marks.within(trace), marks.within(source)
    shapes = marks.shape[theirs].astype(np.float32).T / SHAPE_SCALE**2
    found: list[tuple[float, float, float]] = []
    for first in range(mine.start, mine.stop, TRACES_A_PART):
        part = slice(first, min(first + TRACES_A_PART, mine.stop))
        cosine = marks.shape[part].astype(np.float32) @ shapes
        cosine[np.abs(marks.log_size[part, None] - marks.log_size[theirs]) > MAX_LOG_SIZE] = 0
        if trace == source:
            cosine[marks.place[part, None] - marks.place[theirs] <= 2 * REACH] = 0
        places = marks.place[part].tolist(), marks.place[theirs][cosine.argmax(axis=1)].tolist()
        found += zip(cosine.max(axis=1).tolist(), *places, strict=True)
    return [(at, there) for best, at, there in sorted(found, reverse=True) if best > MIN_COSINE]
