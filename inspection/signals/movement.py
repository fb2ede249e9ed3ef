"""When does the robot move, as opposed to showing sensor noise?"""

from typing import Self

import numpy as np

from inspection.episodes import Array, Episode
from inspection.signals.channels import Layout

# In any of the usual units, a smaller range than this cannot be seen.
MIN_RANGE = 0.01
MIN_RANGE_OVER_NOISE = 15
BRISK_SHARE = 0.25


def travelled(values: Array) -> Array:
    """Positions as samples × channels, with holes filled and wrap-arounds taken out."""
    steps = np.diff(values.astype(float), axis=0)
    steps[~(np.abs(steps) < 1e12)] = 0
    if len(steps) > 8:
        size = np.abs(steps)
        around = np.maximum(np.roll(size, 1, axis=0), np.roll(size, -1, axis=0))
        extent = np.ptp(np.cumsum(steps, axis=0), axis=0)
        steps[(size > 0.5 * extent) & (size > 8 * around)] = 0
    return np.concatenate([np.zeros((1, values.shape[1])), np.cumsum(steps, axis=0)])


def active(positions: Array) -> Array:
    """For each channel, whether it moves by more than its noise."""
    if len(positions) < 3:
        return np.zeros(positions.shape[1], bool)
    noise = np.median(np.abs(np.diff(positions, 2, axis=0)), axis=0) / 1.65
    steps = np.abs(np.diff(positions, axis=0))
    tick = np.where(steps > 0, steps, np.inf).min(axis=0)
    extent = np.ptp(positions, axis=0)
    return (extent > MIN_RANGE) & (extent > MIN_RANGE_OVER_NOISE * noise) & (extent > 4 * tick)


def resample(positions: Array, times: Array, at: Array) -> Array:
    """Linear interpolation of every channel, at an array of times of any shape."""
    place = np.interp(at, times, np.arange(len(times)))
    before = np.minimum(place.astype(int), len(times) - 2)
    share = (place - before)[..., None].astype(positions.dtype)
    return positions[before] * (1 - share) + positions[before + 1] * share


class Body:
    """The joints that a camera could see move: arms and base, but no fingers."""

    def __init__(self, positions: Array, times: Array, arms: list[list[int]]) -> None:
        self.positions, self.times, self.arms = positions, times, arms
        self._active = active(positions)
        fastest = self._speeds(times).max(axis=1)
        self._brisk = BRISK_SHARE * max(float(np.percentile(fastest, 90)), 0.3 * fastest.max())

    @classmethod
    def from_episode(cls, episode: Episode, layout: Layout) -> Self | None:
        state = episode.state
        if state is None or not layout.body or len(state.values) < 2:
            return None
        times = np.maximum.accumulate(np.nan_to_num(episode.times_of(state, len(state.values))))
        arms = [[layout.body.index(i) for i in columns] for columns in layout.groups.values()]
        return cls(travelled(state.values[:, layout.body]), times, arms)

    def _speeds(self, at: Array) -> Array:
        after, before = (resample(self.positions, self.times, at + d) for d in (0.05, -0.1))
        return np.abs(after - before) * self._active

    def moves(self, at: Array) -> tuple[Array, list[Array]]:
        """Whether the robot, and each of its arms, moves briskly at each of these times."""
        brisk = self._speeds(at) > self._brisk
        return brisk.any(axis=1), [brisk[:, arm].any(axis=1) for arm in self.arms]

    of = from_episode
