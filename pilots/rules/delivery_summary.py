"""What judging stores about a delivery as a whole, beside the inspection's own report."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import inspection
from inspection.checks import Measured, rigs
from inspection.measurement_types import StreamSummary
from inspection.signals.channels import is_gripper
from pilots.rules import conventions, statistics
from pilots.rules.readings import REPEAT, USABLE, Judged, StoredReading


def summarise(
    report: inspection.Report,
    judged: Sequence[tuple[StoredReading, Judged]],
    distinct: Sequence[StoredReading],
) -> dict[str, Any]:
    """`distinct` leaves out what was sent again."""
    summary = report.to_json(episodes=False)
    # `Tally` holds the coverage, as it stands after rulings.
    summary["facts"] = {key: it for key, it in report.facts.items() if key != "coverage"}
    listing = "".join(f"{each.name}\t{verdict.fingerprint}\n" for each, verdict in judged)
    readable = [each for each in distinct if "error" not in each.rows]
    names = (name for state in _states(distinct) for name in state["names"])
    return summary | {
        "manifest": hashlib.sha256(listing.encode()).hexdigest(),
        "streams": _streams(distinct),
        "channels": list(dict.fromkeys(names)),
        "conventions": ways(distinct),
        "estimate": _estimate(judged),
        "camera_counts": _camera_counts(readable),
        "robots": _robots(readable),
        "without_rate": sum(each.rows["hours"] is None for each in readable),
    }


def _camera_counts(readings: Sequence[StoredReading]) -> list[tuple[int, int]]:
    """Each number of cameras, from the fewest, with how many episodes have it."""
    counts = Counter(
        sum(not (camera["absent"] or camera["depth"]) for camera in each.rows["cameras"])
        for each in readings
    )
    return sorted(counts.items())


def _robots(readings: Sequence[StoredReading]) -> list[str]:
    found = rigs.robots([Measured(each.entry, each.rows, each.video) for each in readings])
    return [robot.name or f"one with {len(robot.joints)} joints" for robot in found.values()]


def _streams(readings: Sequence[StoredReading]) -> list[str]:
    """Those that most of the readable episodes hold, under the names that specs use."""
    readable = [(each, each.rows) for each in readings if "error" not in each.rows]
    counts: dict[str, int] = {}
    for reading, rows in readable:
        depths = [camera["depth"] for camera in rows["cameras"] if not camera["absent"]]
        names = rows["state"]["names"] if rows["state"] else []
        held = {
            "RGB video": not all(depths),
            "Depth": any(depths),
            "Joint states": bool(rows["state"]),
            "Actions": bool(rows["action"]),
            "Gripper state": bool(rows["grippers"]) or any(map(is_gripper, names)),
            "Language labels": bool(reading.entry.task),
        }
        for name, present in held.items():
            counts[name] = counts.get(name, 0) + present
    return [name for name, count in counts.items() if 2 * count > len(readable)]


def _states(readings: Sequence[StoredReading]) -> list[StreamSummary]:
    return [state for each in readings if (state := each.rows.get("state"))]


def ways(readings: Sequence[StoredReading]) -> dict[str, str]:
    """The delivery's conventions."""
    return conventions.from_rows([each.rows for each in readings])


def _estimate(judged: Sequence[tuple[StoredReading, Judged]]) -> dict[str, Any] | None:
    """While video is decoded in random order: the yield of the part that is done."""
    filmed = [(each, v) for each, v in judged if each.filmed and v.checked != REPEAT]
    done = [verdict for each, verdict in filmed if each.video is not None]
    total = sum(episode.microseconds for episode in done)
    if not total or len(done) == len(filmed):
        return None
    usable = [each for each in done if each.checked == USABLE]
    share = sum(each.microseconds - each.long_pause_microseconds for each in usable) / total
    size = total**2 / sum(episode.microseconds**2 for episode in done)
    low, high = statistics.wilson(share * size, size)
    return {"value": share, "low": low, "high": high, "episodes": len(done)}
