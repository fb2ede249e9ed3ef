"""The last step: from every stored measurement to the report."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from statistics import median

from inspection.checks import Measured, Settings
from inspection.checks.findings import Finding, IdleTime, Lag
from inspection.checks.registry import CHECKS, REGISTRY
from inspection.copies.pairs import Pair, Sketch
from inspection.episodes import Entry, Json
from inspection.errors import InspectionError
from inspection.measurement_types import STREAM_KINDS, CameraMeasurement, Rows, Video
from inspection.profile import Baseline, Profile
from inspection.readers.naming import is_depth
from inspection.reports import facts
from inspection.reports.report import EpisodeResult, Report
from inspection.steps.measuring import MEASUREMENT_VERSION
from sheets.words import some

UNDECLARED = ("hdf5", "zarr", "mcap", "rosbag1", "rosbag2")


def judge(
    measurements: Iterable[tuple[Entry, Rows, Video | None]],
    *,
    profile: Profile | None = None,
    urdf: str | None = None,
    declared: Json | None = None,
    files: Json | None = None,
    checks: Collection[str] = CHECKS,
    earlier: Sequence[Sketch] = (),
) -> Report:
    """Judge (entry, rows, video) triples, in any order.

    `urdf` is the text of a URDF file, `declared` comes from the `Delivery`, and `files` from
    `verify_files`. `checks` names those to run. `earlier` holds the episodes of other deliveries
    among which to look for originals: see `checks.copies.sketch`.
    """
    profile, declared = profile or Profile(), declared or {}
    if unknown := [name for name in checks if name not in CHECKS]:
        raise InspectionError(f"This version of Tengate has no check named {some(unknown)}.")
    episodes, settings = _in_order(measurements), Settings(profile, urdf, earlier)
    chosen = [check for check in REGISTRY if check.name in checks]
    first = {c.name: c.judge(episodes, settings) for c in chosen if c.finds_copies}
    pairs = {at: pair for result in first.values() for at, pair in result.pairs.items()}
    _mark_copies(episodes, pairs)
    judged = {c.name: first.get(c.name) or c.judge(episodes, settings) for c in chosen}
    idle = next((result.idle for result in judged.values() if result.idle), [None] * len(episodes))
    results = [
        _result(
            episode,
            {name: each.findings[at] for name, each in judged.items()},
            pairs.get(at),
            idle[at],
        )
        for at, episode in enumerate(episodes)
    ]
    found_facts = facts.gather(episodes, results, declared, files)
    notes, baseline, joints = list(declared.get("notes", [])), Baseline(), dict(profile.joints)
    camera_lag: dict[str, Lag | None] = {}
    for result in judged.values():
        found_facts |= result.facts
        notes += result.notes
        baseline = replace(baseline, **result.baseline)
        joints |= result.joints
        camera_lag |= result.camera_lag
    return Report(
        format=", ".join(dict.fromkeys(episode.entry.format for episode in episodes)),
        episodes=results,
        provisional=any(episode.undecoded for episode in episodes),
        thresholds=profile.thresholds,
        camera_lag=camera_lag,
        facts=found_facts,
        manifest=(files or {}).get("manifest", ""),
        notes=notes,
        baseline=baseline,
        proposed_profile=replace(profile, joints=joints),
        checks=tuple(judged),
        episode_lags=next((each.episode_lags for each in judged.values() if each.episode_lags), []),
    )


def _in_order(measurements: Iterable[tuple[Entry, Rows, Video | None]]) -> list[Measured]:
    episodes = [Measured(*triple) for triple in measurements]
    episodes.sort(key=lambda episode: (episode.entry.index, episode.entry.id))
    originals: dict[str, str] = {}
    for episode in episodes:
        if any(m and m["version"] > MEASUREMENT_VERSION for m in (episode.rows, episode.video)):
            raise InspectionError("These episodes were measured by a newer version of Tengate.")
        if fingerprint := episode.rows["fingerprint"]:
            episode.duplicate_of = originals.get(fingerprint)
            originals.setdefault(fingerprint, episode.entry.id)
    _estimate_lost_lengths(episodes)
    _mark_lost_streams(episodes)
    return episodes


def _mark_copies(episodes: list[Measured], pairs: dict[int, Pair]) -> None:
    """A replay is a new recording. So, among these, is the first copy of an earlier delivery's."""
    present = {episode.entry.id for episode in episodes}
    for at, pair in sorted(pairs.items()):
        if pair.certain and pair.original is not None and pair.kind != "replayed":
            episodes[at].copied = pair.original in present or pair.kind == "mirrored"
            present.add(pair.original)


def _mark_lost_streams(episodes: list[Measured]) -> None:
    """A log or an HDF5 file declares no streams, so compare it with similar episodes."""
    alike: dict[tuple[str, ...], list[Measured]] = defaultdict(list)
    for episode in episodes:
        entry = episode.entry
        if episode.readable and entry.format in UNDECLARED:
            alike[entry.id.rpartition("/")[0], entry.format, entry.rig, entry.task].append(episode)
    for group in alike.values():
        cameras = Counter(name for episode in group for name in episode.cameras)
        for name in (name for name, number in cameras.items() if 2 * number > len(group)):
            lost: CameraMeasurement = {
                "name": name,
                "depth": is_depth(name),
                "placeholder": False,
                "absent": f"camera {name} is missing, and most episodes like it have it",
            }
            for episode in group:
                episode.cameras.setdefault(name, lost)
        for kind in STREAM_KINDS:
            without = [episode for episode in group if not episode.rows[kind]]
            for episode in without if 2 * len(without) < len(group) else ():
                episode.lacks.append(kind)


def _estimate_lost_lengths(episodes: list[Measured]) -> None:
    """An unreadable episode of unknown length counts as a typical one, so it lowers the yield."""
    known = [hours for episode in episodes if (hours := episode.rows["hours"])]
    typical = median(known) if known else None
    for episode in episodes:
        if not episode.readable and not episode.rows["hours"]:
            episode.rows = episode.rows | {"hours": typical}


def _result(
    episode: Measured, checks: dict[str, Finding], pair: Pair | None, idle: IdleTime | None
) -> EpisodeResult:
    entry, rows = episode.entry, episode.rows
    return EpisodeResult(
        id=entry.id,
        index=entry.index,
        frames=rows["frames"],
        hours=rows["hours"],
        usable=all(finding.outcome != "fail" for finding in checks.values()),
        checks=checks,
        fingerprint=rows["fingerprint"],
        duplicate_of=pair.original if pair and pair.certain else episode.duplicate_of,
        pair=pair,
        cameras=tuple(name for name, camera in episode.cameras.items() if not camera["absent"]),
        idle_hours=idle.hours if idle and rows["hours"] else None,
        long_pause_hours=idle.long_pause_hours if idle else 0.0,
        **{name: getattr(entry, name) for name in facts.DIMENSIONS},
    )
