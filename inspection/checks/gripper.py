"""Does each gripper open and close when it is told to?"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from inspection.checks import UNREADABLE, Check, CheckResult, Measured, finding, rigs, worst
from inspection.checks.desync import aligned, copied
from inspection.checks.findings import Finding
from inspection.episodes import Array, Episode
from inspection.measurement_types import GripperSwings, Rows, Span
from inspection.signals.channels import Layout

# A command held for less than this gives a slow gripper no time to respond.
HOLD_S = 0.4
SETTLE_S = 0.15
RESPONSE_S = 0.7
# Of the rig's usual travel. A gripper that closes on a wide object moves little, but it moves.
STUCK_SHARE = 0.03
# Of a long episode's swings, those with the least travel are stored.
MAX_SWINGS = 10
# A held command's first and last sample, and the one at which the state is read.
_Stretch = tuple[int, int, int]


def measure(episode: Episode, layout: Layout) -> list[GripperSwings]:
    both = aligned(episode) if layout.grippers else None
    if both is None:
        return []
    state, action, times, fps = both
    grippers: list[GripperSwings] = []
    for name, (i, j) in layout.grippers.items():
        found = _gripper(state[i], action[j], fps)
        if times is not None:
            for swing in found.get("swings", []):
                swing[:2] = [episode.row_at(times.item(at)) for at in swing[:2]]
        grippers.append({"name": name, **found})
    return grippers


def _gripper(state: Array, command: Array, fps: float) -> GripperSwings:
    """Each swing is [first, last, change of command, change of state, travel of state]."""
    low, high = command.item(command.argmin()), command.item(command.argmax())
    if not (0 < high - low < 1e30 and state.dot(state) < 1e30):
        return {}
    if copy := copied(state[None], command[None]):
        return {"copied": copy}
    last, settle, hold = len(state) - 1, round(SETTLE_S * fps), HOLD_S * fps
    # Stretches in which the command keeps to one end of its range.
    upper = command > high - 0.3 * (high - low)
    decided = (upper | (command < low + 0.3 * (high - low))).nonzero()[0]
    side = upper[decided]
    if not (turns := (side[1:] != side[:-1]).nonzero()[0].tolist()):
        return {}
    frame = decided.item
    response, latest = round(RESPONSE_S * fps), last - settle
    changes: list[tuple[_Stretch, _Stretch]] = []
    windows: list[int] = []
    before = None
    for a, b in pairwise([-1, *turns, len(decided) - 1]):
        start, end = frame(a + 1), frame(b)
        if a >= 0 and (end - start < hold or latest - start < hold):
            before = None
            continue
        # Three quarters of the way through a stretch, the state has settled.
        now = (start, end, frame((a + 3 * b + 3) // 4))
        if before:
            changes.append((before, now))
            windows += ((before[0] + before[1]) // 2, end + response)
        before = now
    swings: list[Span] = []
    if changes:
        edges = np.minimum(windows, last)
        travels = (np.maximum.reduceat(state, edges) - np.minimum.reduceat(state, edges))[::2]
        asked, reached = command.item, state.item
        for at in sorted(travels.argsort(kind="stable")[:MAX_SWINGS].tolist()):
            (_, first, one), (_, end, other) = changes[at]
            moved = reached(min(other + settle, end + 1, last))
            moved -= reached(min(one + settle, first + 1, last))
            swings.append([first, end, asked(other) - asked(one), moved, travels.item(at)])
    steps = state[1:] - state[:-1]
    jitter = np.abs(steps[1:] - steps[:-1])
    jitter.sort()
    return {"swings": swings, "noise": jitter.item(len(jitter) // 2) if len(jitter) else 0.0}


@dataclass(frozen=True)
class GripperConvention:
    """On one rig: the size of a full swing of the command, and the state's change per unit."""

    swing: float
    gain: float


def judge(episodes: list[Measured]) -> list[Finding]:
    groups = rigs.comparison_groups(episodes)
    seen: dict[tuple[str, str], list[list[Span]]] = defaultdict(list)
    for episode, rig in zip(episodes, groups, strict=True):
        for gripper in episode.rows.get("grippers", []):
            if gripper.get("swings"):
                for group in rig.informs:
                    seen[group, gripper["name"]].append(gripper["swings"])
    conventions = {key: _convention(by_episode) for key, by_episode in seen.items()}

    def result(episode: Measured, rig: str) -> Finding:
        if not episode.readable:
            return UNREADABLE
        found = [_judge(g, conventions.get((rig, g["name"]))) for g in episode.rows["grippers"]]
        clause = "no gripper has both a state and a command. If one has, list it under `grippers`"
        return worst(found or [finding("not_checked", f"{clause} in a profile")])

    return [result(episode, rig.name) for episode, rig in zip(episodes, groups, strict=True)]


def _convention(by_episode: list[list[Span]]) -> GripperConvention:
    sizes = sorted(max([abs(swing[2]) for swing in swings]) for swings in by_episode)
    full = sizes[len(sizes) * 9 // 10]
    gains = [_gain(real) for swings in by_episode if (real := _full_swings(swings, full))]
    size = sorted(map(abs, gains))[len(gains) * 3 // 4]
    votes = sum(1 if gain > 0 else -1 for gain in gains if abs(gain) > 0.1 * size)
    return GripperConvention(full, size if votes >= 0 else -size)


def _full_swings(swings: list[Span], full: float) -> list[Span]:
    """A finger resting on a trigger makes small swings, which a gripper may ignore."""
    return [swing for swing in swings if abs(swing[2]) >= 0.5 * full]


def _gain(swings: list[Span]) -> float:
    return median([swing[3] / swing[2] for swing in swings])


def _judge(gripper: GripperSwings, convention: GripperConvention | None) -> Finding:
    name = gripper["name"]
    label = "the gripper" if name == "gripper" else f"gripper {name}"
    if "copied" in gripper:
        clause = f"the command is a copy of {gripper['copied']}. Ask for the commands as sent"
        return finding("not_checked", clause)
    swings: list[Span] = (
        _full_swings(gripper.get("swings", []), convention.swing) if convention else []
    )
    if not convention or not swings:
        return finding("not_checked", f"{label} is never told to open or close")
    stuck = [
        swing
        for swing in swings
        if swing[4] <= STUCK_SHARE * abs(convention.gain * swing[2])
        or (swing[4] <= 5 * gripper["noise"] and abs(swing[3]) <= 2 * gripper["noise"])
    ]
    if stuck:
        return finding("fail", f"{label} stays still while its command moves", stuck)
    against = [s for s in swings if s[3] / s[2] * convention.gain < -0.2 * convention.gain**2]
    if len(against) > len(swings) / 2:
        return finding(
            "fail", f"{label} moves the opposite way to the rig's other episodes", against
        )
    if against:
        return finding("warn", f"{label} sometimes moves against its command", against)
    return finding("pass", f"{label} follows its command")


def _measure_rows(episode: Episode, layout: Layout) -> Rows:
    return {"grippers": measure(episode, layout)}


CHECK = Check(
    name="gripper",
    title="Gripper",
    measure_rows=_measure_rows,
    judge=lambda episodes, _: CheckResult(judge(episodes)),
)

Habit = GripperConvention
PATIENCE_S = RESPONSE_S
