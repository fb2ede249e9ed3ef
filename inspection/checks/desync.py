"""Does each arm trail its command by as much as it does in the rig's other episodes?"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np

from inspection.checks import (
    UNREADABLE,
    Check,
    CheckResult,
    Measured,
    Settings,
    finding,
    rigs,
    worst,
)
from inspection.checks.findings import Finding
from inspection.episodes import Array, Episode
from inspection.measurement_types import ArmLag, Rows
from inspection.profile import Profile
from inspection.signals.channels import Layout
from inspection.signals.dead_readings import spoil_timing
from inspection.signals.movement import resample

REACH_S = 1.5
FAR_REACH_S = 6.0
FAR_FPS = 10.0
FAR_MATCH = 0.7
MIN_FRAMES = 20
# Streams with clocks of their own are compared at this rate, which also sets their "frame".
LOG_FPS = 30.0
MIN_MATCH = 0.5
# With fewer rows and a looser match, one push against something can set the whole arm's lag.
FEW_ROWS, CLOSE_MATCH = 150, 0.97
# Of the rig's usual speed. An arm that moves less than this cannot be timed.
MIN_ACTIVITY = 0.15
MIN_SPEED = 1e-3
DEAD = finding("not_checked", "the joint readings stop or drop to zero, and cannot be timed")


def aligned(episode: Episode) -> tuple[Array, Array, Array | None, float] | None:
    """State and action as channels × samples at the same times, those times, and their rate.

    The times are None where the samples are the episode's own rows.
    """
    state, action = episode.state, episode.action
    if state is None or action is None or min(len(state.values), len(action.values)) < 2:
        return None
    if state.times is None or action.times is None:
        count = min(len(state.values), len(action.values))
        return state.channels[:, :count], action.channels[:, :count], None, episode.rate_of(state)
    clocks = [np.maximum.accumulate(times) for times in (state.times, action.times)]
    # The last command is extended by `REACH_S`, so that the motion that follows it is compared.
    start, end = max(clock[0] for clock in clocks), min(clocks[0][-1], clocks[1][-1] + REACH_S)
    fps = min(LOG_FPS, episode.rate_of(state))
    if not 2 < (end - start) * fps <= 2 * len(state.values):
        return None
    times = np.arange(start, end, 1 / fps)
    both = (resample(s.values, c, times).T for s, c in zip((state, action), clocks, strict=True))
    return next(both), next(both), times, fps


def copied(state: Array, action: Array) -> str:
    """What the action is a copy of, if anything. Both are channels × samples."""
    # Three samples rule out a copy in nearly every episode, without reading the rest.
    for at in ((state.shape[1] - 1) * part // 4 for part in (2, 1, 3)):
        samples = zip(state[:, at : at + 2].tolist(), action[:, at].tolist(), strict=True)
        for (now, then), asked in samples:
            nearest = min(abs(now - asked), abs(then - asked), abs(then - now - asked))
            if nearest > 1e-3 * (1 + abs(now)):
                return ""
    tolerance = 1e-6 * (1 + np.abs(state).max())
    for label, original in (
        ("the state", state[:, :-1]),
        ("the next state", state[:, 1:]),
        ("the state's next step", np.diff(state)),
    ):
        if np.abs(original - action[:, :-1]).max() <= tolerance:
            return label if np.diff(state).any() else ""
    return ""


def measure(episode: Episode, layout: Layout) -> list[ArmLag]:
    both = aligned(episode) if layout.arms else None
    if both is None:
        return []
    state, action, _, fps = both
    arms: list[ArmLag] = []
    for name, pairs in layout.arms.items():
        columns, commands = zip(*pairs, strict=True)
        found = _arm(_pick(state, columns), _pick(action, commands), fps)
        arms.append({"name": name, "fps": fps, "joints": len(pairs), **found})
    return arms


def _pick(channels: Array, wanted: tuple[int, ...]) -> Array:
    """An arm's joints are usually neighbours, and then need no copy."""
    first, stop = wanted[0], wanted[0] + len(wanted)
    return channels[first:stop] if wanted == tuple(range(first, stop)) else channels[list(wanted)]


def _arm(state: Array, action: Array, fps: float) -> ArmLag:
    if copy := copied(state, action):
        return {"copied": copy}
    span = max(2, round(fps / 15))
    if state.shape[1] < MIN_FRAMES + span:
        return {}
    moved = state[:, span:] - state[:, :-span]
    best = _correlate(moved, action[:, span:] - action[:, :-span], fps) | {"kind": "position"}
    # A velocity command read as a position matches poorly, or a quarter of a period early.
    if best.get("match", 0) < 0.9 or not 0 <= best["frames"] <= 0.25 * fps:
        path = np.cumsum(action, axis=1, dtype=float) - action / 2
        other = _correlate(moved, path[:, span:] - path[:, :-span], fps)
        if other.get("match", 0) > best.get("match", 0):
            best = other | {"kind": "velocity"}
    loose = MIN_MATCH <= best.get("match", 0) < CLOSE_MATCH and best["kind"] == "position"
    if loose and state.shape[1] < FEW_ROWS:
        best |= _middle_joint(moved, action[:, span:] - action[:, :-span], fps)
    if 0 <= best.get("match", -1) < FAR_MATCH:
        best |= _far_lag(state, action, fps, best["match"])
    return best


def _middle_joint(moved: Array, asked: Array, fps: float) -> ArmLag:
    """A fault of timing shifts every joint. Contact or a load holds back only some."""
    fits = (
        _correlate(one[None], other[None], fps) for one, other in zip(moved, asked, strict=True)
    )
    lags = [fit["frames"] for fit in fits if fit.get("match", 0) >= MIN_MATCH]
    return {"middle_frames": median(lags)} if len(lags) >= 3 else {}


def _far_lag(state: Array, action: Array, fps: float, near_match: float) -> ArmLag:
    """A lag beyond the usual search, where it fits far better. Only `timing` reads it."""
    stride = max(round(fps / FAR_FPS), 1)
    moved = np.diff(state[:, ::stride])
    if moved.shape[1] < MIN_FRAMES:
        return {}
    reach = min(FAR_REACH_S * fps / stride, moved.shape[1] / 2)
    fits = (
        _correlate(moved, np.diff(path[:, ::stride]), fps / stride, reach)
        for path in (action, np.cumsum(action, axis=1, dtype=float))
    )
    far = max(fits, key=lambda fit: fit.get("match", 0))
    found = far.get("match", 0) >= max(FAR_MATCH, near_match + 0.2)
    beyond = found and abs(far["frames"]) * stride > min(REACH_S * fps, state.shape[1] / 3) - stride
    return {"far_frames": round(far["frames"] * stride, 3)} if beyond else {}


def _correlate(moved: Array, asked: Array, fps: float, frames: float = 0) -> ArmLag:
    """The lag, in frames, at which the arm's velocity best matches that of its command.

    It is sought within so many `frames`, or else within `REACH_S`.
    """
    joints, count = moved.shape
    reach = int(frames) or max(min(round(REACH_S * fps), count // 3), 2)
    # Joint after joint with gaps between, so that one correlation sums over all of them.
    both = np.zeros((2, joints, count + 2 * reach), np.float32)
    both[0, :, reach:-reach], both[1, :, reach:-reach] = moved, asked
    sizes = np.sqrt(np.vecdot(both, both) / count).tolist()
    if not sum(sizes[0]) + sum(sizes[1]) < 1e15:
        # Joints with NaN or absurdly large values are left out.
        sound = np.array(sizes) < 1e15
        both[~sound], sizes = 0, np.where(sound, sizes, 0).tolist()
    most = [max(side) for side in sizes]
    if min(most) < MIN_SPEED / fps:
        return {}
    # Joints count equally, whatever their units, unless they barely move.
    weights = [min(4 * a / most[0], 4 * b / most[1], 1) for a, b in zip(*sizes, strict=True)]
    scale = [w and w / size for side in sizes for w, size in zip(weights, side, strict=True)]
    both *= np.array(scale, np.float32).reshape(2, joints, 1)
    # Keeps one wrapped angle from outweighing the episode.
    both.clip(-5, 5, out=both)
    flat = both.reshape(2, -1)
    products = np.correlate(flat[0], flat[1, reach:-reach], "valid")
    # Normalised by the part of each that overlaps at that lag, or short lags would be favoured.
    energy = np.einsum("sjt,sjt->st", both, both)
    overlap = np.zeros((2, 2 * reach + 1), np.float32)
    overlap[:, 1:] = energy[:, count:] - energy[:, : 2 * reach]
    overlap[:, 0] = energy[:, :count].sum(axis=1)
    overlap.cumsum(axis=1, out=overlap)
    scores = products / np.sqrt(np.abs(overlap[0] * overlap[1, ::-1]) + 1e-6)
    match = scores.tolist()
    # Repetitive motion also matches a whole period away. The nearer peak is the likelier.
    good = (scores >= max(match) - 0.02).nonzero()[0].tolist()
    peaks = [at for at in good if 0 < at < 2 * reach and match[at - 1] <= match[at] > match[at + 1]]
    if not peaks:
        return {"match": 0.0, "activity": most[0]}
    top = min(peaks, key=lambda at: abs(at - reach))
    before, peak, after = match[top - 1 : top + 2]
    frames = top - reach + 0.5 * (before - after) / (before - 2 * peak + after)
    return {"frames": round(frames, 3), "match": round(peak, 3), "activity": most[0]}


@dataclass
class Judged:
    findings: list[Finding]
    lags: dict[str, float]
    baseline: dict[str, dict[str, float]]


def _activity_floors(episodes: list[Measured], groups: list[rigs.Group]) -> dict[str, float]:
    busiest: dict[str, list[float]] = defaultdict(list)
    for episode, rig in zip(episodes, groups, strict=True):
        if arms := episode.rows.get("arms"):
            for group in rig.informs:
                busiest[group].append(max(arm.get("activity", 0) for arm in arms))
    return {group: MIN_ACTIVITY * median(sizes) for group, sizes in busiest.items()}


def usual_lags(
    episodes: list[Measured], groups: list[rigs.Group]
) -> dict[tuple[str, str], tuple[float, float, int]]:
    """By group and arm: the median lag in milliseconds, its spread, and the number of episodes."""
    floors = _activity_floors(episodes, groups)
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for episode, rig in zip(episodes, groups, strict=True):
        for arm in episode.rows.get("arms", []):
            if arm.get("match", 0) >= MIN_MATCH and arm["activity"] >= floors[rig.name]:
                for group in rig.informs:
                    samples[group, arm["name"]].append(1000 * arm["frames"] / arm["fps"])
    return {key: (median(lags), rigs.spread(lags), len(lags)) for key, lags in samples.items()}


def judge(episodes: list[Measured], profile: Profile) -> Judged:
    groups = rigs.comparison_groups(episodes)
    timed = any(episode.rows["hours"] for episode in episodes)
    floors, usual = _activity_floors(episodes, groups), usual_lags(episodes, groups)
    agreed = rigs.with_own_baselines(profile, episodes).baseline.action_lag_ms

    def result(episode: Measured, rig: rigs.Group) -> Finding:
        if not episode.readable:
            return UNREADABLE
        found = []
        for arm in episode.rows["arms"]:
            norm = usual.get((rig.name, arm["name"]))
            if "copied" in arm:
                clause = f"the action is a copy of {arm['copied']}. Ask for the commands as sent"
                found.append(finding("not_checked", clause))
            elif arm.get("activity", -1) < floors[rig.name]:
                found.append(
                    finding("not_checked", "the episode is too short or too still to time")
                )
            elif arm["match"] >= MIN_MATCH and norm:
                fixed = agreed[rig.own].get(arm["name"])
                found.append(_against(arm, norm, fixed, timed, profile))
            elif norm and norm[2] >= 3 and arm["match"] < MIN_MATCH / 2:
                found.append(finding("warn", f"the {arm['name']} does not follow its command"))
            else:
                found.append(
                    finding("not_checked", "the action does not resemble the joints' motion")
                )
        verdict = worst(found or [finding("not_checked", _why_not(episode.rows))])
        return DEAD if verdict.outcome == "warn" and spoil_timing(episode.rows) else verdict

    baseline: dict[str, dict[str, float]] = {}
    for (group, name), (lag, _, _) in sorted(usual.items()):
        fixed = agreed[group].get(name)
        baseline.setdefault(group, {})[name] = round(lag, 1) if fixed is None else fixed
    lags = {arm: round(v[0], 1) for (rig, arm), v in sorted(usual.items()) if not rig and timed}
    findings = [result(episode, rig) for episode, rig in zip(episodes, groups, strict=True)]
    return Judged(findings, lags, baseline if timed else {})


def _why_not(rows: Rows) -> str:
    if not rows["state"] or not rows["action"]:
        kind = "action" if rows["state"] else "state"
        return f"no {kind} was found. Name it under `{kind}` in a profile"
    return "no action shares a joint's name. Give `state_names` and `action_names` in a profile"


def _against(
    arm: ArmLag,
    norm: tuple[float, float, int],
    fixed: float | None,
    timed: bool,
    profile: Profile,
) -> Finding:
    frame_ms = 1000 / arm["fps"]
    lag = arm["frames"] * frame_ms
    baseline = norm[0] if fixed is None else fixed

    def length(ms: float) -> str:
        return f"{round(ms)} ms" if timed else f"{ms / frame_ms:.1f} frames"

    # A velocity that was logged as the step just taken is half a frame ahead, and harmless.
    if arm["frames"] < (-0.5 if arm["kind"] == "position" else -1):
        return finding("fail", f"the {arm['name']} moves {length(-lag)} before it is commanded to")
    clause = f"the {arm['name']} trails its command by {length(lag)}"
    if fixed is None and norm[2] == 1:
        return finding("pass", f"{clause}; no other episode gives a baseline")
    clause += f", against the rig's {length(baseline)}"
    off, allowed = abs(lag - baseline), profile.thresholds.max_desync_frames * frame_ms
    if off <= allowed:
        return finding("pass", clause)
    middle = arm.get("middle_frames", np.inf) * frame_ms
    if off <= 2 * allowed and abs(middle - baseline) <= allowed / 2:
        return finding("warn", f"{clause}, but half of its joints keep the usual lag")
    return finding("fail" if off > 3.5 * norm[1] else "warn", clause)


def _measure_rows(episode: Episode, layout: Layout) -> Rows:
    return {"arms": measure(episode, layout)}


def _result(episodes: list[Measured], settings: Settings) -> CheckResult:
    judged = judge(episodes, settings.profile)
    return CheckResult(
        judged.findings,
        facts={"action_lag_ms": judged.lags},
        notes=rigs.without_baseline(settings.profile, episodes),
        baseline={"action_lag_ms": judged.baseline, "robots": rigs.robots(episodes)},
    )


CHECK = Check(
    name="desync",
    title="Command-to-state lag",
    measure_rows=_measure_rows,
    judge=_result,
    gate_condition="sync",
)
