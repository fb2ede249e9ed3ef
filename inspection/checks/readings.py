"""Do the joint readings keep coming while the robot moves?"""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median_high
from typing import TypedDict

from inspection.checks import (
    NOT_MEASURED,
    UNREADABLE,
    Check,
    CheckResult,
    Measured,
    Settings,
    desync,
    finding,
    idle,
    rigs,
    stored_as,
    worst,
)
from inspection.checks.findings import Finding, Outcome
from inspection.episodes import Episode
from inspection.signals import dead_readings
from inspection.signals.channels import Layout
from inspection.signals.dead_readings import MIN_ZERO_ROWS, Dead, Dropout, Hold
from inspection.signals.stillness import MIN_PAUSE_S, position_columns
from sheets.words import count, some

MIN_FRAMES = 10
# How long an arm may take to respond, beyond the lag that is usual for its rig.
PATIENCE_S = 0.25
# Of a stretch: the picture must move for this much of it to speak against the readings.
MOVING_SHARE = 0.6
ALIVE = finding("pass", "the joint readings never stop or drop to zero")


class Readings(TypedDict):
    # Whether it has an arm's positions to look at.
    has_arm: bool
    dead: Dead | None


def _measure(episode: Episode, layout: Layout) -> Readings:
    state = episode.state
    if state is None or len(state.values) < MIN_FRAMES:
        return {"has_arm": False, "dead": None}
    positions = set(position_columns(state.names))
    arms = {
        arm: columns
        for arm, group in layout.groups.items()
        if (columns := sorted(positions.intersection(group)))
    }
    if not arms:
        return {"has_arm": False, "dead": None}
    holds, dropouts = dead_readings.find(episode, state, layout, arms)
    dead: Dead = {"holds": holds, "dropouts": dropouts}
    return {"has_arm": True, "dead": dead if holds or dropouts else None}


def _result(episodes: list[Measured], settings: Settings) -> CheckResult:
    limit = settings.profile.thresholds.max_frozen_s
    stored = [stored_as(Readings, episode.rows) for episode in episodes]
    findings = [_without_faults(*each) for each in zip(episodes, stored, strict=True)]
    suspects = {at: each["dead"] for at, each in enumerate(stored) if each and each["dead"]}
    if suspects:
        groups = rigs.comparison_groups(episodes)
        lags = _lags(episodes, groups)
        # Readings that no episode of a robot has are a placeholder, where nothing commands them.
        working = {g.robot for e, g in zip(episodes, groups, strict=True) if _changes(e)}
        for at, dead in suspects.items():
            episode, group = episodes[at], groups[at]
            found = [
                *_dropouts(dead["dropouts"], limit),
                *_holds(
                    episode, dead, lags[group.name], limit, placeholder=group.robot not in working
                ),
            ]
            findings[at] = worst([findings[at], *found]) if found else findings[at]
    return CheckResult(findings)


def _lags(episodes: list[Measured], groups: list[rigs.Group]) -> dict[str, dict[str, float]]:
    """By group and arm, the seconds that it takes to respond. Late readings are not dead ones."""
    lags: dict[str, dict[str, float]] = defaultdict(dict)
    for (rig, name), (ms, _, _) in desync.usual_lags(episodes, groups).items():
        lags[rig][name] = ms / 1000
    far = defaultdict(list)
    for episode, group in zip(episodes, groups, strict=True):
        for arm in episode.rows.get("arms", []):
            far[group.name, arm["name"]].append(arm.get("far_frames", 0) / arm["fps"])
    for (rig, name), seconds in far.items():
        if (usual := median_high(seconds)) > 0:
            lags[rig][name] = usual
    return lags


def _changes(episode: Measured) -> bool:
    state = episode.rows.get("state")
    return bool(state and state["low"] != state["high"])


def _without_faults(episode: Measured, stored: Readings | None) -> Finding:
    if not episode.readable:
        return UNREADABLE
    if stored is None:
        return NOT_MEASURED
    if not stored["has_arm"]:
        return finding("not_checked", "the episode has no positions of an arm, or too few")
    if not _changes(episode):
        return finding("not_checked", "the readings never change, and nothing shows they should")
    return ALIVE


def _dropouts(dropouts: list[Dropout], limit: float) -> Iterator[Finding]:
    for each in dropouts:
        # Recorders often write zeros until the first reading arrives.
        warming_up = each["frames"] == [[0, each["rows"] - 1]] and each["seconds"] <= limit
        outcome: Outcome = "warn" if warming_up or each["rows"] < MIN_ZERO_ROWS else "fail"
        clause = f"the {each['arm']}'s readings drop to zero in {count(each['rows'], 'row')}"
        yield finding(outcome, clause, each["frames"])


def _holds(
    episode: Measured, dead: Dead, lags: dict[str, float], limit: float, *, placeholder: bool
) -> Iterator[Finding]:
    zeroed = {each["arm"] for each in dead["dropouts"]}
    alike: dict[tuple[str, str, bool], list[Hold]] = {}
    for hold in dead["holds"]:
        if hold["zero"] and hold["arm"] in zeroed:
            continue
        patience = PATIENCE_S if hold["exact"] and hold["broad"] else MIN_PAUSE_S
        patience += max(lags.get(hold["arm"], desync.REACH_S / 2), 0)
        if hold["waited_s"] > (0 if hold["jump"] else patience):
            # Noise shows that the sensors work. The arm is then at fault only if it follows such
            # commands in other episodes.
            certain = hold["broad"] and (hold["exact"] or hold["arm"] in lags)
            evidence = "while the commands move"
        elif (hold["jump"] or _all_cut_off(episode, hold)) and _picture_moves(episode, hold):
            evidence, certain = "while the picture moves", not placeholder
        elif hold["jump"] and not episode.rows["arms"]:
            evidence, certain = "and then jump", False
        else:
            continue
        alike.setdefault((hold["arm"], evidence, certain), []).append(hold)
    for (arm, evidence, certain), holds in alike.items():
        spans = _merged([hold["frames"] for hold in holds])
        rows = sum(last - first + 1 for first, last in spans)
        seconds = rows * holds[0]["seconds"] / (holds[0]["frames"][1] - holds[0]["frames"][0] + 1)
        subject = f"the {arm}'s readings"
        if all(hold["joints"] for hold in holds):
            names = dict.fromkeys(name for hold in holds for name in hold["joints"])
            subject = f"the readings of {some(list(names))}"
        verb = "stay at zero" if all(hold["zero"] for hold in holds) else "stand still"
        length = f"{seconds:.1f} s" if episode.rows["hours"] else count(rows, "row")
        outcome: Outcome = "fail" if certain and seconds > limit else "warn"
        yield finding(outcome, f"{subject} {verb} for {length} {evidence}", spans)


def _merged(spans: list[list[int]]) -> list[list[int]]:
    merged: list[list[int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first, last])
    return merged


def _all_cut_off(episode: Measured, hold: Hold) -> bool:
    """Whether no other joint that works could be what the picture shows moving."""
    stored = stored_as(idle.Pauses, episode.rows)
    pauses = (stored and stored["pauses"]) or []
    first, last = hold["frames"]
    resting = sum(max(min(last, pause[1]) - max(first, pause[0]), 0) for pause in pauses)
    return hold["cut_off"] and resting >= MOVING_SHARE * (last - first)


def _picture_moves(episode: Measured, hold: Hold) -> bool:
    if (pauses := idle.picture_pauses(episode)) is None:
        return False
    first, last = hold["frames"]
    still = sum(max(min(last, pause.last) - max(first, pause.first), 0) for pause in pauses)
    # Shorter stops of the picture are not measured, so only a jump vouches for a short stretch.
    long_enough = hold["jump"] or hold["seconds"] >= 1.5 * MIN_PAUSE_S
    return long_enough and still <= (1 - MOVING_SHARE) * (last - first)


CHECK = Check(
    name="readings",
    title="Joint readings",
    measure_rows=_measure,
    judge=_result,
    explains=("joint_limits", "desync", "gripper", "camera_sync"),
)
