"""Lays one trace over another, and tells a copy from a likeness by what is left over.

What separates a copy from its original is noise, which is new at each sample. What separates two
performances of a task is a difference that lasts.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspection.copies import traces
from inspection.episodes import Array

# The samples on either side of a landmark that must agree before a match is followed further.
SEED = 3
MOST_MISSES = 3
MIN_MOVING_SAMPLES = 6
# Each of these is a share of the motion: the root mean square of the samples about their mean.
MAX_SEED_DIFFERENCE = 0.3
MAX_SAMPLE_DIFFERENCE = 0.35
MAX_DIFFERENCE = 0.2
MAX_LASTING_DIFFERENCE = 0.012
SIMPLE_MOTION = 0.04
# Short stretches agree by chance, so each moving sample earns only this much difference.
DIFFERENCE_A_SAMPLE = 0.005
# How well noise correlates with itself one sample later, at most, after thinning.
NOISE_CORRELATION = 0.35
# A trace moves where its speed is above this share of its usual top speed.
MOVING = 0.15


class Trace:
    """`any_gain` is for pictures, whose contrast an encoder may change."""

    def __init__(self, packed: str, *, any_gain: bool = False) -> None:
        self.any_gain = any_gain
        samples, _, levels = traces.unpack([packed])
        self.samples: Array = samples.astype(float)
        self.levels: Array = levels[0]

    def __len__(self) -> int:
        return len(self.samples)

    @cached_property
    def velocity(self) -> Array:
        return np.gradient(self.samples, axis=0)

    @cached_property
    def motion(self) -> float:
        return _size(_centred(self.samples))

    @cached_property
    def moving(self) -> Array:
        speed = np.linalg.norm(self.velocity, axis=1)
        return speed > MOVING * np.sort(speed)[len(speed) * 9 // 10]

    def shifted(self, first: int, stop: int, shift: float) -> Array:
        """Its values at first + shift, and so on, by cubic interpolation."""
        whole, t = int(shift // 1), shift % 1
        rows = self.samples.take(np.arange(first + whole - 1, stop + whole + 2), 0, mode="clip")
        return (
            -t * (t - 1) * (t - 2) / 6 * rows[:-3]
            + (t + 1) * (t - 1) * (t - 2) / 2 * rows[1:-2]
            - (t + 1) * t * (t - 2) / 2 * rows[2:-1]
            + (t + 1) * t * (t - 1) / 6 * rows[3:]
        )


@dataclass(frozen=True)
class Match:
    """Samples `first` up to `stop` follow those of the source that are `shift` samples later."""

    first: int
    stop: int
    shift: float
    # As a share of the motion.
    difference: float
    # Whether any channel differs by more than noise explains.
    lasting: bool


def matches(trace: Trace, source: Trace, seeds: Iterable[tuple[float, float]]) -> list[Match]:
    """The stretches of `trace` that follow `source`, from the places at which they seem to."""
    found: list[Match] = []
    tried = np.zeros(len(trace), bool)
    misses = 0
    for here, there in seeds:
        at = round(here)
        if tried[at]:
            continue
        if match := _follow(trace, source, at, there - here):
            found.append(match)
            tried[match.first : match.stop] = True
        elif (misses := misses + 1) >= MOST_MISSES + len(found):
            break
    return found


def _follow(trace: Trace, source: Trace, at: int, shift: float) -> Match | None:
    low, high = _overlap(trace, source, shift)
    first, stop = max(at - SEED, low), min(at + SEED + 1, high)
    # A shift found on a few samples is rough, so the stretch is found twice.
    for limit in (MAX_SEED_DIFFERENCE, MAX_DIFFERENCE):
        if stop - first < MIN_MOVING_SAMPLES:
            return None
        shift, gain, left = _align(trace, source, first, stop, shift)
        if _size(_centred(left)) > limit * _size(_centred(trace.samples[first:stop])):
            return None
        low, high = _overlap(trace, source, shift)
        expected = gain * source.shifted(low, high, shift) + left.mean(axis=0)
        apart = trace.samples[low:high] - expected
        far = np.linalg.norm(apart, axis=1) > MAX_SAMPLE_DIFFERENCE * trace.motion
        breaks = np.flatnonzero(far) + low
        # The samples beside a break are blends of both sides of it.
        first = int(breaks[breaks <= at].max(initial=low - 2)) + 2
        stop = int(breaks[breaks > at].min(initial=high + 1)) - 1
    moving = int(trace.moving[first : max(stop, first)].sum())
    if moving < MIN_MOVING_SAMPLES:
        return None
    shift, _, left = _align(trace, source, first, stop, shift)
    motion, left = _centred(trace.samples[first:stop]), _centred(left)
    difference = _size(left) / _size(motion)
    if difference > min(MAX_DIFFERENCE, DIFFERENCE_A_SAMPLE * moving) or _is_simple(motion):
        return None
    rounding = np.maximum(trace.levels, source.levels) / 2
    return Match(first, stop, shift, difference, _lasts(left, motion, rounding))


def difference(trace: Trace, source: Trace) -> float:
    """Between two traces that begin together, as a share of the motion."""
    count = min(len(trace), len(source))
    return _size(_centred(trace.samples[:count] - source.samples[:count])) / trace.motion


def _overlap(trace: Trace, source: Trace, shift: float) -> tuple[int, int]:
    return max(int(np.ceil(-shift - 0.1)), 0), min(int(len(source) - shift + 0.1), len(trace))


def _align(
    trace: Trace, source: Trace, first: int, stop: int, shift: float
) -> tuple[float, float, Array]:
    """The shift and gain that fit best, by least squares, and the differences that remain."""
    samples, slope = trace.samples[first:stop], _centred(trace.velocity[first:stop])
    steepness = np.vdot(slope, slope) + 1e-30
    gain = 1.0
    if trace.any_gain:
        gain = _size(_centred(samples)) / _size(_centred(source.shifted(first, stop, shift)))
    for _ in range(2):
        step = np.vdot(slope, samples - gain * source.shifted(first, stop, shift)) / steepness
        shift += min(max(0.9 * float(step), -0.5), 0.5)
    return shift, gain, samples - gain * source.shifted(first, stop, shift)


def _lasts(left: Array, motion: Array, rounding: Array) -> bool:
    shared, own = (left[1:] * left[:-1]).mean(axis=0), (left**2).mean(axis=0)
    floor = np.maximum(MAX_LASTING_DIFFERENCE**2 * (motion**2).mean(axis=0), rounding**2)
    seen = own > floor
    if not (shared > floor).any():
        return False
    # In standard errors: for any one channel, and for all together.
    excess = (shared[seen] / own[seen] - NOISE_CORRELATION) * len(left) ** 0.5
    return bool(excess[(shared > floor)[seen]].max() > 2.7 or excess.sum() > 2 * len(excess) ** 0.5)


def _is_simple(motion: Array) -> bool:
    """A move along one line, or a steady swing, which any two episodes may have in common."""
    strengths = np.linalg.eigvalsh(motion.T @ motion)
    if strengths[-2] < SIMPLE_MOTION**2 * strengths[-1]:
        return True
    # In a steady swing, each value is a fixed multiple of the sum of its neighbours.
    gap = 3 if len(motion) >= 14 else 1
    middle, sides = _centred(motion[gap:-gap]), _centred(motion[: -2 * gap] + motion[2 * gap :])
    factor = np.vdot(middle, sides) / (np.vdot(middle, middle) + 1e-30)
    return _size(sides - factor * middle) < SIMPLE_MOTION * gap / 3 * _size(middle)


def _centred(values: Array) -> Array:
    return values - values.sum(axis=0) / len(values)


def _size(values: Array) -> float:
    return float(np.vdot(values, values) / len(values)) ** 0.5 + 1e-30
