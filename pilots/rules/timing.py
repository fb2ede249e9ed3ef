"""Whether labels over time are steady, and put the grasps where the gripper closes."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inspection.checks.gripper import MAX_SWINGS
from inspection.measurement_types import Rows
from pilots.rules.tables import folded

#: A label that comes and goes again within this time is a flicker.
FLICKER_S = 0.5
#: How far outside a labelled grasp the gripper may begin to close.
GRASP_SLACK_S = 0.5
GRASP = re.compile(r"\b(grasp(s|ing)?|grip(s|ping)?|grab(s|bing)?|pick(s|ing|up)?|close gripper)\b")
#: The gripper check keeps no more swings than this, so a closing may be missing from a full list.
MOST_SWINGS = MAX_SWINGS


class Segment(NamedTuple):
    start: float
    end: float
    label: str


class Timing(NamedTuple):
    flickers: int
    grasps: int
    #: Grasps with no closing. None where the gripper's closings are not all known.
    missed: int | None

    @classmethod
    def worst(cls, timings: Sequence["Timing"]) -> "Timing":
        flickers, grasps, missed = zip(*timings, strict=True)
        most = max(each or 0 for each in missed)
        return cls(max(flickers), max(grasps), None if None in missed and not most else most)


def check_segments(segments: Iterable[Segment], rows: Rows | None, sense: str = "") -> Timing:
    """`rows` is the episode's measurement, and `sense` the delivery's gripper convention."""
    runs = _runs(segments)
    flickers = sum(
        before.label == after.label and after.start - before.end < FLICKER_S
        for before, after in zip(runs, runs[2:], strict=False)
    )
    grasps = [run for run in runs if GRASP.search(run.label.replace("_", " "))]
    closed, is_complete = _closings(rows or {}, sense)
    missed = sum(
        not any(run.start - GRASP_SLACK_S <= at <= run.end + GRASP_SLACK_S for at in closed)
        for run in grasps
    )
    return Timing(flickers, len(grasps), missed if is_complete or not missed else None)


def check_recording(rows: Rows, sense: str) -> Timing | None:
    """From the labels that the recording has on its frames."""
    if not (rows.get("labels") and (step := _step(rows))):
        return None
    segments = (Segment(first * step, stop * step, label) for first, stop, label in rows["labels"])
    return check_segments(segments, rows, sense)


def _runs(segments: Iterable[Segment]) -> list[Segment]:
    """In order, with the windows that carry on one label joined."""
    runs: list[Segment] = []
    for start, end, name in sorted(segments):
        label = folded(name)
        if runs and runs[-1].label == label and start - runs[-1].end < FLICKER_S:
            runs[-1] = runs[-1]._replace(end=max(end, runs[-1].end))
        else:
            runs.append(Segment(start, end, label))
    return runs


def _step(rows: Rows) -> float:
    hours = rows.get("hours")
    return hours * 3600 / rows["frames"] if hours and rows["frames"] else 0


def _closings(rows: Rows, sense: str) -> tuple[Sequence[float], bool]:
    """The seconds at which a gripper is told to close, and whether those are all."""
    grippers, step = rows.get("grippers", []), _step(rows)
    closed: list[float] = []
    for swings in (each["swings"] for each in grippers if each.get("swings")):
        # Without a convention for the delivery, an episode is taken to start with an open hand.
        rises = sense.startswith("rises") if sense else swings[0][2] > 0
        closed += [swing[0] * step for swing in swings if (swing[2] > 0) == rises]
    unsure = any(
        "copied" in each or len(each.get("swings", ())) >= MOST_SWINGS for each in grippers
    )
    return closed, bool(grippers and step) and not unsure


of = check_segments
of_recording = check_recording
