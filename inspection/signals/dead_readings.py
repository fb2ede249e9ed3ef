"""Finds the rows in which an arm's readings stand still or drop to zero, and the evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from inspection.episodes import Array, Episode, Stream
from inspection.signals import stillness
from inspection.signals.channels import Layout
from inspection.signals.spans import MAX_SPANS, longest, runs

MIN_HOLD_S = 0.25
# A hold must outlast the sensor's usual wait between two readings so many times.
SLOW_SENSOR_FACTOR = 3
# In smallest moves: more than noise, more than a servo's slack, and more than a joint gives way
# when it is blocked or at its limit.
CLEAR, FAR, VERY_FAR = 3, 8, 24
JUMP_RATIO = 3
# Fewer rows of zeros than this are a blemish.
MIN_ZERO_ROWS = 3
# So many joints are an arm, where the names do not tell two arms apart.
ARM_JOINTS = 5


class Hold(TypedDict):
    """A stretch in which joints of one arm stand still."""

    arm: str
    frames: list[int]
    seconds: float
    # The joints' names, unless they are the whole arm.
    joints: list[str]
    # Whether they are too many to be blocked, or at their limits, all at once.
    broad: bool
    # Whether the very same numbers repeat, without noise.
    exact: bool
    zero: bool
    # From when the commands had clearly moved to the end of the stretch. 0 if they did not.
    waited_s: float
    # Whether it ends in a jump, as readings do that catch up.
    jump: bool
    # Whether it starts as no real arm comes to rest, and lasts to the episode's end.
    cut_off: bool


class Dropout(TypedDict):
    """Rows in which an arm's joints leap to exactly zero."""

    arm: str
    frames: list[list[int]]
    rows: int
    seconds: float


class Dead(TypedDict):
    holds: list[Hold]
    dropouts: list[Dropout]


def spoil_timing(rows: Mapping[str, Any]) -> bool:
    """Whether an episode's stored readings are so plainly dead that they explain a bad fit."""
    dead: Dead | None = rows.get("dead")
    if not dead:
        return False
    stopped = (hold["waited_s"] and (hold["jump"] or hold["cut_off"]) for hold in dead["holds"])
    return any(each["rows"] >= MIN_ZERO_ROWS for each in dead["dropouts"]) or any(stopped)


def find(
    episode: Episode, state: Stream, layout: Layout, arms: dict[str, list[int]]
) -> tuple[list[Hold], list[Dropout]]:
    """`arms` holds each arm's columns of the state."""
    values, rate = state.channels, episode.rate_of(state)
    stride = max(int(MIN_HOLD_S * rate / 2), 1)
    # Three quick tests, which most sound episodes pass. Samples × channels shifts fastest.
    coarse = np.ascontiguousarray(state.values[::stride])
    repeats = np.count_nonzero(coarse[1:] == coarse[:-1]) > 0
    zeros = np.count_nonzero(values == 0) > 0
    sparse = values[:, :: max(int(stillness.MIN_PAUSE_S * rate / 2), 1)].copy()
    least = stillness.smallest_moves(sparse)
    calm = np.abs(sparse[:, 1:] - sparse[:, :-1]) <= 2 * least
    calm = calm[:, 1:] & calm[:, :-1]
    rests = bool(layout.commands) and calm.sum(axis=0).max(initial=0) >= min(3, len(values) - 1)
    holds: list[Hold] = []
    dropouts: list[Dropout] = []
    for name, columns in arms.items() if repeats or zeros or rests else ():
        arm = _Arm(episode, state, layout, name, columns, least[columns])
        exact = list(arm.exact_holds()) if repeats else []
        holds += exact
        if rests and not any(hold["broad"] and hold["waited_s"] for hold in exact):
            holds += arm.noisy_holds()
        if zeros:
            dropouts += arm.dropouts()
    holds.sort(key=lambda hold: (not hold["broad"], -hold["seconds"]))
    return holds[:MAX_SPANS], dropouts


class _Arm:
    def __init__(
        self,
        episode: Episode,
        state: Stream,
        layout: Layout,
        name: str,
        columns: list[int],
        least: Array,
    ) -> None:
        self.episode, self.state, self.name, self.columns = episode, state, name, columns
        self.values, self.least = state.channels[columns], least
        self.rate = episode.rate_of(state)
        self.commands = [layout.commands.get(column) for column in columns]
        # All but one, since a gripper that has no name is often read apart.
        self.enough = max(min(len(columns) - 1, ARM_JOINTS), min(len(columns), 2))

    @cached_property
    def asked(self) -> Array:
        """Each joint's command at each row. Zero for a joint without one."""
        joints, count = self.values.shape
        asked, action = np.zeros((joints, count)), self.episode.action
        if action is not None and len(action.values):
            rows = np.minimum(np.arange(count), len(action.values) - 1)
            if action.times is not None and self.state.times is not None:
                rows = stillness.latest(action, self.state.times[:count])
            for joint, column in enumerate(self.commands):
                if column is not None:
                    asked[joint] = action.channels[column, rows]
        return asked

    @cached_property
    def command_least(self) -> Array:
        return stillness.smallest_moves(self.asked)

    def exact_holds(self) -> Iterator[Hold]:
        same = self.values[:, 1:] == self.values[:, :-1]
        count = self.values.shape[1]
        padded = np.zeros((len(same), count), bool)
        padded[:, :-1] = same
        edges = np.flatnonzero(np.diff(padded.ravel(), prepend=False)).reshape(-1, 2)
        edges = edges[edges[:, 1] - edges[:, 0] >= max(MIN_HOLD_S * self.rate, 3)]
        # Readings that come back all change in one row, whenever each last moved.
        by_end: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for start, stop in edges.tolist():
            by_end[stop % count].append((start % count, start // count))
        for last, starts in by_end.items():
            starts.sort()
            if len(starts) >= self.enough:
                first = starts[self.enough - 1][0]
                joints = [joint for start, joint in starts if start <= first]
                if hold := self._held_arm(joints, first, last, same):
                    yield hold
                    continue
            for first, joint in starts:
                if last - first >= 2 * self.rate and not self._at_limit(joint, last):
                    waited = self._waited([joint], first, last, [(1, 2 * VERY_FAR)])
                    if waited and not self._is_slow(same[[joint]], last - first):
                        yield self._hold([joint], first, last, waited)

    def _at_limit(self, joint: int, row: int) -> bool:
        low, high = self.values[joint].min(), self.values[joint].max()
        return bool(low < high and self.values[joint, row] in (low, high))

    def _is_slow(self, same: Array, length: int) -> bool:
        waits = np.diff(np.flatnonzero(~same.all(axis=0)))
        return len(waits) >= 3 and length < SLOW_SENSOR_FACTOR * np.median(waits)

    def _held_arm(self, joints: list[int], first: int, last: int, same: Array) -> Hold | None:
        values, least, same = self.values[joints], self.least[joints, 0], same[joints]
        if self._is_slow(same, last - first + 1):
            return None
        changes = np.flatnonzero(~same.all(axis=0))

        def steps(at: Array) -> Array:
            return (np.abs(values[:, at + 1] - values[:, at]).T / least).max(axis=1)

        before, after = steps(changes[changes < first][-2:]), steps(changes[changes >= last][:4])
        jump = len(after) > 1 and after[0] > max(FAR, JUMP_RATIO * np.median(after[1:]))
        # Up to here the arm was at speed, or its sensors never gave one number twice.
        abrupt = len(before) > 0 and before.min() * self.rate > 2 * VERY_FAR
        sudden = abrupt or (first >= 10 and same[:, :first].mean(axis=1).max() < 0.05)
        needed = [(2, VERY_FAR), (3, FAR)]
        needed += [(1, CLEAR)] if jump or abrupt else [(1, VERY_FAR), (2, FAR)] * bool(sudden)
        waited = self._waited(joints, first, last, needed)
        cut_off = not len(after) and (sudden or not len(before))
        if not (waited or jump or cut_off):
            return None
        hold = self._hold(joints, first, last, waited)
        hold["jump"], hold["cut_off"] = bool(jump), bool(cut_off)
        hold["broad"] |= hold["jump"] or hold["cut_off"]
        return hold

    def noisy_holds(self) -> Iterator[Hold]:
        """Stretches in which the joints show only noise, while their commands go far."""
        stride = max(round(self.rate / stillness.SAMPLES_A_SECOND), 1)
        values, window = self.values[:, ::stride], max(round(self.rate / stride), 2)
        if values.shape[1] <= window:
            return
        least = stillness.above_noise(values, self.least)
        quiet = stillness.quiet(values, window, least)
        for first, last in runs(quiet.sum(axis=0) >= self.enough):
            still = np.ptp(values[:, first : last + window + 1], axis=1) <= 2 * least[:, 0]
            joints = np.flatnonzero(still).tolist()
            first, last = first * stride, (last + window) * stride
            needed = [(2, 2 * VERY_FAR), (3, VERY_FAR)]
            if len(joints) >= self.enough and (waited := self._waited(joints, first, last, needed)):
                same = self.values[joints, 1:] == self.values[joints, :-1]
                if not self._is_slow(same, last - first + 1):
                    yield self._hold(joints, first, last, waited) | {"exact": False}

    def _waited(
        self, joints: list[int], first: int, last: int, needed: list[tuple[int, int]]
    ) -> float:
        """`needed` holds alternatives: how many commands must move, and by how much."""
        asked = self.asked[joints, first : last + 1]
        gone = np.fmax.accumulate(np.abs(asked - asked[:, :1]), axis=1) / self.command_least[joints]
        told = np.any([(gone > far).sum(axis=0) >= number for number, far in needed], axis=0)
        return round(int(told.sum()) / self.rate, 3)

    def _hold(self, joints: list[int], first: int, last: int, waited: float) -> Hold:
        names = [self.state.names[self.columns[joint]] for joint in sorted(joints)]
        return {
            "arm": self.name,
            "frames": [first, last],
            "seconds": round((last - first + 1) / self.rate, 3),
            "joints": names if len(joints) < len(self.columns) else [],
            "broad": len(joints) >= max(self.enough, 3),
            "exact": True,
            "zero": not self.values[joints, last].any(),
            "waited_s": waited,
            "jump": False,
            "cut_off": False,
        }

    def dropouts(self) -> Iterator[Dropout]:
        zero = self.values == 0
        used = ~zero.all(axis=1)
        zero &= used[:, None]
        number, count = zero.sum(axis=0), zero.shape[1]
        if number.max() < 2:
            return
        # Speeds without names also drop to zero together, but they have no commands.
        lost = number >= max(used.sum() - 1, 2)
        lost |= (zero & (self.asked != 0)).sum(axis=0) >= ARM_JOINTS
        sizes = np.abs(self.values) / self.least
        for first, last in runs(lost):
            # An arm that moves to its zero pose, or away from it, does so step by step.
            sides = [(first - 1, first - 2), (last + 1, last + 2)]
            lost[first : last + 1] = any(
                self._leaps(zero[:, first], sizes[:, near], sizes[:, min(max(far, 0), count - 1)])
                for near, far in sides
                if 0 <= near < count
            )
        if rows := int(lost.sum()):
            seconds = round(rows / self.rate, 3)
            yield {"arm": self.name, "frames": longest(lost), "rows": rows, "seconds": seconds}

    @staticmethod
    def _leaps(zero: Array, near: Array, far: Array) -> bool:
        steady = (far == 0) | (near > JUMP_RATIO * np.abs(near - far))
        return int((zero & steady & (near > FAR)).sum()) >= 2
