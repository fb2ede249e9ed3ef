"""Does each arm trail its command by as much as it does in the rig's other episodes?"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np

from inspection.channels import Layout
from inspection.checks import UNREADABLE, Measured, finding, rigs, worst
from inspection.episodes import Array, Episode, Json
from inspection.movement import MIN_RANGE, resample
from inspection.profile import Profile
from inspection.report import Finding

REACH_S = 1.5
MIN_FRAMES = 20
# Streams with clocks of their own are compared at this rate, which also sets their "frame".
LOG_FPS = 30.0
MIN_MATCH = 0.5
# An arm that only trembles in place has no lag worth the name.
MIN_ACTIVITY = 0.15


def aligned(episode: Episode) -> tuple[Array, Array, Array, float] | None:
    """State and action as channels × samples at the same times, those times, and their rate."""
    state, action = episode.state, episode.action
    if state is None or action is None or min(len(state.values), len(action.values)) < 2:
        return None
    if state.times is None or action.times is None:
        count = min(len(state.values), len(action.values))
        times = episode.row_times[:count]
        return state.values[:count].T, action.values[:count].T, times, episode.rate_of(state)
    clocks = [np.maximum.accumulate(times) for times in (state.times, action.times)]
    start, end = max(clock[0] for clock in clocks), min(clock[-1] for clock in clocks)
    fps = min(LOG_FPS, episode.rate_of(state))
    if not 2 < (end - start) * fps <= 2 * len(state.values):
        return None
    times = np.arange(start, end, 1 / fps)
    both = (resample(s.values, c, times).T for s, c in zip((state, action), clocks, strict=True))
    return next(both), next(both), times, fps


def copied(state: Array, action: Array) -> str:
    """What the action is a copy of, if anything. Both are channels × samples."""
    for label, left, right in (
        ("the state", np.s_[:, :], np.s_[:, :]),
        ("the next state", np.s_[:, 1:], np.s_[:, :-1]),
    ):
        if _same(state[left], action[right]):
            return label
    return "the state's next step" if _same(state[:, 1:] - state[:, :-1], action[:, :-1]) else ""


def _same(a: Array, b: Array) -> bool:
    # A glance at every 16th sample settles nearly every episode.
    return all(
        np.abs(a[:, ::stride] - b[:, ::stride]).max() <= 1e-6 * (1 + np.abs(b[:, ::stride]).max())
        for stride in (16, 1)
    )


def measure(episode: Episode, layout: Layout) -> list[Json]:
    both = aligned(episode) if layout.arms else None
    if both is None:
        return []
    state, action, _, fps = both
    arms = []
    for name, pairs in layout.arms.items():
        columns, commands = ([pair[side] for pair in pairs] for side in (0, 1))
        arms.append({"name": name, "fps": fps, **_arm(state[columns], action[commands], fps)})
    return arms


def _arm(state: Array, action: Array, fps: float) -> Json:
    if not np.isfinite(state.sum() + action.sum()):
        sound = np.isfinite(state.sum(axis=1) + action.sum(axis=1))
        state, action = state[sound], action[sound]
    if not len(state) or not (state != state[:, :1]).any():
        return {}
    if copy := copied(state, action):
        return {"copied": copy}
    span = max(2, round(fps / 15))
    if state.shape[1] < MIN_FRAMES + span or np.ptp(state, axis=1).max() < MIN_RANGE:
        return {}
    moved = state[:, span:] - state[:, :-span]
    best = _correlate(moved, action[:, span:] - action[:, :-span], fps) | {"kind": "position"}
    # A position command stays near its state, where a velocity or a step does not.
    if (
        best["match"] < 0.8
        or np.abs(action[:, ::8] - state[:, ::8]).mean() > 0.5 * state[:, ::8].std(axis=1).mean()
    ):
        path = np.cumsum(action, axis=1) - action / 2
        other = _correlate(moved, path[:, span:] - path[:, :-span], fps)
        if other["match"] > best["match"]:
            best = other | {"kind": "velocity"}
    return best


def _correlate(moved: Array, asked: Array, fps: float) -> Json:
    """The lag, in frames, at which the arm's velocity best matches that of its command."""
    count = moved.shape[1]
    sizes = [np.sqrt(np.einsum("ij,ij->i", v, v) / count) for v in (moved, asked)]
    if not 0 < sizes[1].max() < 1e100 or not 0 < sizes[0].max() < 1e100:
        return {"match": 0.0}
    # Joints count equally, whatever their units, unless they barely move.
    weight = np.minimum(4 * np.minimum(*(size / size.max() for size in sizes)), 1)
    # The clip keeps one wrapped angle from outweighing the episode.
    moved, asked = (
        np.clip(v * (1 / (size + 1e-300))[:, None], -5, 5) * weight[:, None]
        for v, size in zip((moved, asked), sizes, strict=True)
    )
    reach = max(min(round(REACH_S * fps), count // 3), 2)
    padded = np.zeros((len(moved), count + 2 * reach))
    padded[:, reach:-reach] = moved
    flat = np.zeros_like(padded)
    flat[:, :count] = asked
    products = np.correlate(padded.ravel(), flat.ravel()[: -2 * reach], "valid")
    # Normalised by the part of each that overlaps at that lag, or short lags would be favoured.
    lags = np.arange(-reach, reach + 1)
    early, late = np.maximum(lags, 0), np.maximum(-lags, 0)
    a, b = (np.concatenate([[0], np.einsum("ij,ij->j", v, v).cumsum()]) for v in (moved, asked))
    match = products / np.sqrt((a[count - late] - a[early]) * (b[count - early] - b[late]) + 1e-12)
    # Repetitive motion also matches a whole period away. The nearer peak is the likelier.
    peaks = np.flatnonzero((match[1:-1] >= match[:-2]) & (match[1:-1] > match[2:])) + 1
    peaks = peaks[match[peaks] >= match.max() - 0.02]
    if not len(peaks):
        return {"match": 0.0, "activity": float(sizes[0].max())}
    top = peaks[np.abs(lags[peaks]).argmin()]
    before, peak, after = match[top - 1 : top + 2].tolist()
    frames = float(lags[top]) + 0.5 * (before - after) / (before - 2 * peak + after)
    return {"frames": round(frames, 3), "match": round(peak, 3), "activity": float(sizes[0].max())}


@dataclass
class Judged:
    findings: list[Finding]
    lags: dict[str, float]
    baseline: dict[str, dict[str, float]]


def judge(episodes: list[Measured], profile: Profile) -> Judged:
    names = rigs.rig_names(episodes)
    timed = any(episode.rows["hours"] for episode in episodes)
    busiest = [
        max(arm.get("activity", 0) for arm in arms)
        for episode in episodes
        if (arms := episode.rows.get("arms"))
    ]
    floor = MIN_ACTIVITY * median(busiest or [0])
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for episode, rig in zip(episodes, names, strict=True):
        for arm in episode.rows.get("arms", []):
            if arm.get("match", 0) >= MIN_MATCH and arm["activity"] >= floor:
                for group in {rig, rigs.WHOLE_DELIVERY}:
                    samples[group, arm["name"]].append(1000 * arm["frames"] / arm["fps"])
    usual = {key: (median(lags), rigs.spread(lags), len(lags)) for key, lags in samples.items()}

    def result(episode: Measured, rig: str) -> Finding:
        if not episode.readable:
            return UNREADABLE
        found = []
        for arm in episode.rows["arms"]:
            norm = usual.get((rig, arm["name"]))
            if "copied" in arm:
                clause = f"the action is a copy of {arm['copied']}. Ask for the commands as sent"
                found.append(finding("not_checked", clause))
            elif arm.get("activity", -1) < floor:
                found.append(
                    finding("not_checked", "the episode is too short or too still to time")
                )
            elif arm["match"] >= MIN_MATCH and norm:
                fixed = rigs.agreed(
                    profile.baseline, "action_lag_ms", episode.entry.rig, arm["name"]
                )
                found.append(_against(arm, norm, fixed, timed, profile))
            elif norm and norm[2] >= 3 and arm["match"] < MIN_MATCH / 2:
                found.append(finding("warn", f"the {arm['name']} does not follow its command"))
            else:
                found.append(
                    finding("not_checked", "the action does not resemble the joints' motion")
                )
        return worst(found or [finding("not_checked", _why_not(episode.rows))])

    baseline: dict[str, dict[str, float]] = {}
    for (rig, arm), (lag, _, _) in sorted(usual.items()):
        fixed = rigs.agreed(profile.baseline, "action_lag_ms", rig, arm)
        baseline.setdefault(rig, {})[arm] = round(lag, 1) if fixed is None else fixed
    lags = {arm: round(v[0], 1) for (rig, arm), v in sorted(usual.items()) if not rig and timed}
    findings = [result(episode, rig) for episode, rig in zip(episodes, names, strict=True)]
    return Judged(findings, lags, baseline if timed else {})


def _why_not(rows: Json) -> str:
    if not rows["state"] or not rows["action"]:
        kind = "action" if rows["state"] else "state"
        return f"no {kind} was found. Name it under `{kind}` in a profile"
    return "no action shares a joint's name. Give `state_names` and `action_names` in a profile"


def _against(
    arm: Json,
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
    off = abs(lag - baseline)
    if off <= profile.thresholds.max_desync_frames * frame_ms:
        return finding("pass", clause)
    return finding("fail" if off > 3.5 * norm[1] else "warn", clause)
