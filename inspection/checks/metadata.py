"""Does the metadata lead a loader to the right rows, frames, tasks and scales?"""

from collections import defaultdict
from typing import Any, NotRequired, TypedDict

from inspection.checks import (
    NOT_MEASURED,
    UNREADABLE,
    Check,
    CheckResult,
    DecodedCamera,
    Measured,
    Settings,
    declared_statistics,
    finding,
    stored_as,
    worst,
)
from inspection.checks.declared_statistics import Comparison
from inspection.checks.findings import Finding
from inspection.episodes import Episode, Mismatch
from inspection.readers.naming import clean
from inspection.signals.channels import Layout

NO_METADATA = Finding("not_checked", "The format has no metadata by which a loader finds its rows.")
ROWS_AGREE = Finding("pass", "The metadata agrees with the rows.")
ALL_AGREE = Finding("pass", "The metadata agrees with the rows and the pictures.")


class OfRows(TypedDict):
    # Each is a `Mismatch`. None for a format without such metadata.
    mismatches: list[list[Any]] | None
    statistics: NotRequired[list[Comparison]]


class OfCamera(TypedDict):
    mismatches: list[list[Any]]


def _measure_rows(episode: Episode, layout: Layout) -> OfRows:
    if episode.mismatches is None:
        return {"mismatches": None}
    found: OfRows = {"mismatches": _stored(episode.mismatches)}
    if episode.statistics:
        found["statistics"] = list(map(declared_statistics.measure, episode.statistics))
    return found


def _measure_camera(decoded: DecodedCamera) -> OfCamera:
    return {"mismatches": _stored(decoded.camera.mismatches)}


def _stored(mismatches: list[Mismatch]) -> list[list[Any]]:
    return [[clean(m.clause), m.misleads, list(map(list, m.frames))] for m in mismatches]


def _judge(episodes: list[Measured], settings: Settings) -> CheckResult:
    datasets: dict[str, list[Measured]] = defaultdict(list)
    for episode in episodes:
        if episode.entry.format.startswith("lerobot"):
            datasets[episode.entry.source.get("folder", "")].append(episode)
    shared, notes = {}, []
    for folder, members in datasets.items():
        shared[folder] = [finding("warn", clause) for clause in _of_dataset(members)]
        prefix = f"{clean(folder)}: " if len(datasets) > 1 and folder else ""
        notes += [prefix + found.reason for found in shared[folder]]
        notes += [prefix + note for note in _numbering(members)]
    findings = [_finding(e, shared.get(e.entry.source.get("folder", ""), [])) for e in episodes]
    return CheckResult(findings, notes=notes)


def _comparisons(episode: Measured) -> list[Comparison]:
    own = stored_as(OfRows, episode.rows)
    return own.get("statistics", []) if own else []


def _of_dataset(episodes: list[Measured]) -> list[str]:
    columns: dict[str, list[Comparison]] = defaultdict(list)
    for episode in episodes:
        for comparison in _comparisons(episode):
            if not comparison["of_episode"]:
                columns[comparison["column"]].append(comparison)
    rows = sum(episode.rows["frames"] for episode in episodes)
    return list(filter(None, (declared_statistics.fault(c, rows) for c in columns.values())))


def _numbering(episodes: list[Measured]) -> list[str]:
    numbers = {n for e in episodes if isinstance(n := e.entry.source.get("episode"), int)}
    # Only every episode of a dataset can show a gap, and a caller may judge a few.
    whole = episodes[-1].entry.index - episodes[0].entry.index + 1 == len(episodes)
    if whole and numbers and max(numbers) - min(numbers) >= len(numbers):
        return ["The episodes' numbers have gaps. Renumber them before LeRobot loads them."]
    return []


def _finding(episode: Measured, of_dataset: list[Finding]) -> Finding:
    if not episode.readable:
        return UNREADABLE
    if (own := stored_as(OfRows, episode.rows)) is None:
        return NOT_MEASURED
    if own["mismatches"] is None:
        return NO_METADATA
    cameras = [seen for c in episode.cameras.values() if (seen := stored_as(OfCamera, c))]
    stored = own["mismatches"] + [each for camera in cameras for each in camera["mismatches"]]
    found = [finding("fail" if misleads else "warn", text, at) for text, misleads, at in stored]
    for each in own.get("statistics", ()):
        if each["of_episode"] and (clause := declared_statistics.fault([each], each["rows"])):
            found.append(finding("warn", clause))
    found += of_dataset
    return worst(found) if found else ALL_AGREE if cameras else ROWS_AGREE


CHECK = Check(
    name="metadata",
    title="Metadata",
    measure_rows=_measure_rows,
    measure_camera=_measure_camera,
    judge=_judge,
    gate_condition="schema",
)
