"""When do channels stand still, whatever their units?"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from inspection.episodes import Array, Episode, Stream
from inspection.signals.channels import words
from inspection.signals.spans import runs

# Shorter stops are part of the work.
MIN_PAUSE_S = 1.0
SAMPLES_A_SECOND = 10
# The least change that is motion, in radians or metres.
SMALLEST_MOVE = 0.005
# Sensor noise may raise that so many times. Beyond it, jerky motion would pass for noise.
MAX_NOISE_FACTOR = 10
NOT_POSITIONS = {
    *("vel", "velocity", "velocities", "qvel", "speed", "twist", "acc", "accel", "acceleration"),
    *("effort", "efforts", "eff", "torque", "torques", "force", "forces", "wrench", "load"),
    *("imu", "gyro", "tactile", "temperature", "voltage", "time", "timestamp", "stamp"),
}


class Pause(NamedTuple):
    """Its first and last frame, and the seconds from the episode's start to each of its ends."""

    first: int
    last: int
    start_s: float
    end_s: float

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


def position_columns(names: Sequence[str]) -> list[int]:
    """Speeds and loads are left out, since they flicker at rest and honestly drop to zero."""
    return list(_position_columns(tuple(names)))


@lru_cache(maxsize=16)
def _position_columns(names: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(i for i, name in enumerate(names) if NOT_POSITIONS.isdisjoint(words(name)))


def smallest_moves(channels: Array) -> Array:
    """For each channel, as a column. Its size tells radians from degrees, and those from ticks."""
    sizes = np.fmax.reduce(np.abs(channels), axis=1).tolist()
    # A joint that stays near zero has the unit of the others.
    least = 100 if 2 * sum(size > 7 for size in sizes) > len(sizes) else 1
    units = [1000 if size > 400 else 100 if size > 7 else least for size in sizes]
    return SMALLEST_MOVE * np.array(units, np.float32)[:, None]


class Sampled:
    """A stream at even steps of about a tenth of a second. A `window` of steps is one pause."""

    def __init__(self, episode: Episode, stream: Stream) -> None:
        self.stream = stream
        count, rate = len(stream.values), episode.rate_of(stream)
        self.seconds = count / rate
        stride = max(round(rate / SAMPLES_A_SECOND), 1)
        self.step_s = stride / rate
        self.window = max(math.ceil(MIN_PAUSE_S / self.step_s - 0.01), 2)
        self.rows: Array | slice = slice(None, None, stride)
        self.times = None
        if stream.times is not None and len(stream.times) >= count > 0:
            self.times = stream.times[0] + np.arange(0, count, stride) / rate
            self.rows = latest(stream, self.times)
        self.values = stream.channels[:, self.rows]

    def alongside(self, other: Stream) -> Array:
        """Another stream's channels at the same moments. Its last value holds after its end."""
        if self.times is not None and other.times is not None:
            return other.channels[:, latest(other, self.times)]
        rows = np.arange(len(self.stream.values))[self.rows]
        return other.channels[:, np.minimum(rows, len(other.values) - 1)]

    def pause(self, first: int, last: int) -> Pause:
        """From one sample to another."""
        rows = np.arange(len(self.stream.values))[self.rows]
        if last == len(rows) - 1:
            row, end_s = len(self.stream.values) - 1, self.seconds
        else:
            row, end_s = rows.item(last), (last + 0.5) * self.step_s
        start_s = max(first - 0.5, 0) * self.step_s
        return Pause(rows.item(first), row, round(start_s, 3), round(end_s, 3))


def latest(stream: Stream, times: Array) -> Array:
    """The sample of a stream with its own clock that holds at each of these times."""
    assert stream.times is not None
    clock = np.fmax.accumulate(stream.times[: len(stream.values)])
    return np.maximum(np.searchsorted(clock, times + 1e-6) - 1, 0)


def may_rest(values: Array, window: int, least: Array) -> bool:
    """A quick test that rules out a pause of all the channels in most busy episodes."""
    sparse = values[:, :: max(window // 2, 1)]
    moved = np.abs(sparse[:, 1:] - sparse[:, :-1]) > MAX_NOISE_FACTOR * least
    return not moved.any(axis=0).all()


def above_noise(values: Array, least: Array) -> Array:
    """`least`, raised for channels whose noise alone would exceed it."""
    bends = np.abs(values[:, 2:] - 2 * values[:, 1:-1] + values[:, :-2])
    # The lower quartile, which motion in most of the episode does not raise. Nine deviations.
    at = bends.shape[1] // 4
    noise = 11.5 * np.partition(bends, at, axis=1)[:, at : at + 1]
    return np.fmin(np.fmax(noise, least), MAX_NOISE_FACTOR * least)


def quiet(values: Array, window: int, least: Array) -> Array:
    """For each channel and each window's first sample, whether it stays within `least`."""
    high = low = values
    covered = 1
    while covered <= window:
        shift = min(covered, window + 1 - covered)
        high = np.maximum(high[:, shift:], high[:, :-shift])
        low = np.minimum(low[:, shift:], low[:, :-shift])
        covered += shift
    return high - low <= least


def stretches(resting: Array, window: int) -> list[list[int]]:
    """The first and last sample that each run of quiet windows covers."""
    found: list[list[int]] = []
    for first, last in runs(resting):
        if found and first <= found[-1][1]:
            found[-1][1] = last + window
        else:
            found.append([first, last + window])
    return found
