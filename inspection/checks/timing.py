"""Is the lag that a whole rig shows between command and state one that a real arm could have?

`desync` finds the episodes that depart from their rig. A fault that all of them share escapes it.
"""

from collections import defaultdict
from statistics import median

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
from inspection.checks.desync import MIN_MATCH
from inspection.checks.findings import Finding
from inspection.measurement_types import ArmLag, Rows
from inspection.signals.channels import words

# Twice what slow healthy arms take. Rows that come seldom add a frame or two of their own.
MAX_LAG_MS = 400.0
MAX_LAG_FRAMES = 2.5
# A position commanded in one row shows in the next at the soonest, unless rows come so seldom
# that the arm follows a leader in between.
MIN_LAG_FRAMES = 0.75
MIN_LAG_MS = 40.0
# A step commanded in one row is taken half a frame later, on average, at the soonest.
MIN_STEP_FRAMES = 0.3
# A speed measured at the row's own moment has no lag, and is no fault of timing.
SPEED_FRAMES = 0.05
# A fraction of a frame can only be read off a close match of several joints.
CLOSE_MATCH = 0.8
PLAUSIBLE = finding("pass", "the state follows its command as soon as a real arm does")
UNTIMED = finding("not_checked", "no arm could be timed against its command")


def _frames(arm: ArmLag) -> float | None:
    if "far_frames" in arm:
        return arm["far_frames"]
    return arm["frames"] if arm.get("match", 0) >= MIN_MATCH else None


def _result(episodes: list[Measured], settings: Settings) -> CheckResult:
    groups = rigs.comparison_groups(episodes)
    timed = [
        [(arm, lag) for arm in e.rows.get("arms", []) if (lag := _frames(arm)) is not None]
        for e in episodes
    ]
    lags: dict[tuple[str, str], list[float]] = defaultdict(list)
    for arms, group in zip(timed, groups, strict=True):
        for arm, lag in arms:
            lags[group.own, arm["name"]].append(lag / arm["fps"])
    usual = {key: median(seconds) for key, seconds in lags.items()}
    findings = []
    for episode, arms, group in zip(episodes, timed, groups, strict=True):
        found = [
            _arm(episode.rows, arm, lag, usual[group.own, arm["name"]] * arm["fps"])
            for arm, lag in arms
        ]
        findings.append(worst(found or [UNTIMED]) if episode.readable else UNREADABLE)
    return CheckResult(findings)


def _arm(rows: Rows, arm: ArmLag, own: float, usual: float) -> Finding:
    """`own` is this episode's lag and `usual` its rig's, in frames."""
    frame_ms = 1000 / arm["fps"]
    longest = max(MAX_LAG_MS / frame_ms, MAX_LAG_FRAMES)
    # One episode that is far off is left to `desync`, unless it is beyond that check's search.
    far = "far_frames" in arm
    if rows["hours"] and (far or (usual > longest and own > 0.75 * longest)):
        side = "behind" if own > 0 else "ahead of"
        clause = (
            f"the {arm['name']}'s readings are {abs(own) * frame_ms:.0f} ms {side} its commands"
        )
        clause += ", as is usual on this rig" * (abs(own - usual) < 0.25 * abs(own))
        return finding("warn", f"{clause}. Healthy arms trail by 80 to 200 ms")
    if far:
        return UNTIMED
    # In a message log each stream has its own times, so no row pairs the two.
    in_rows = not rows["clock_kind"] and arm["match"] >= CLOSE_MATCH and arm.get("joints", 2) > 1
    if in_rows and own < usual + 0.5 and _too_soon(rows, arm, usual):
        clause = f"each row already shows the {arm['name']}'s response to that row's action"
        return finding("warn", f"{clause}. The state seems to be stored after the action is taken")
    return PLAUSIBLE


def _too_soon(rows: Rows, arm: ArmLag, frames: float) -> bool:
    if arm["kind"] == "position":
        quick = frames < MIN_LAG_FRAMES and 1000 * frames / arm["fps"] < MIN_LAG_MS
        return quick or frames < MIN_LAG_FRAMES / 3
    if frames >= MIN_STEP_FRAMES:
        return False
    names = rows["action"]["names"] if rows["action"] else []
    if any({"vel", "velocity", "velocities"} & {*words(name)} for name in names):
        return frames < -MIN_STEP_FRAMES
    return abs(frames) > SPEED_FRAMES


CHECK = Check(name="timing", title="Plausible timing", judge=_result)
