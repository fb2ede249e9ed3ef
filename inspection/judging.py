"""The last step: from every stored measurement to the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from statistics import median

from inspection import facts
from inspection.checks import (
    Measured,
    camera,
    camera_sync,
    desync,
    gripper,
    joint_limits,
    length,
    structure,
    timestamps,
)
from inspection.episodes import Entry, Json
from inspection.errors import InspectionError
from inspection.measuring import MEASUREMENT_VERSION
from inspection.profile import Baseline, Profile
from inspection.readers.naming import is_depth
from inspection.report import CHECKS, EpisodeResult, Finding, Report

UNDECLARED = ("hdf5", "mcap", "rosbag2")


def judge(
    measurements: Iterable[tuple[Entry, Json, Json | None]],
    *,
    profile: Profile | None = None,
    urdf: str | None = None,
    declared: Json | None = None,
    files: Json | None = None,
) -> Report:
    """Judge (entry, rows, video) triples, in any order.

    `urdf` is the text of a URDF file, `declared` comes from the `Delivery`, and `files` from
    `verify_files`.
    """
    profile, declared = profile or Profile(), declared or {}
    episodes = _in_order(measurements)
    limits = joint_limits.judge(episodes, profile, urdf)
    servos = desync.judge(episodes, profile)
    sync = camera_sync.judge(episodes, profile)
    findings = {
        "structure": structure.judge(episodes, profile),
        "timestamps": timestamps.judge(episodes, profile),
        "camera": camera.judge(episodes, profile),
        "joint_limits": limits.findings,
        "desync": servos.findings,
        "gripper": gripper.judge(episodes),
        "length": length.judge(episodes, profile),
        "camera_sync": sync.findings,
    }
    results = [
        _result(episode, {name: findings[name][at] for name in CHECKS})
        for at, episode in enumerate(episodes)
    ]
    baseline = Baseline(action_lag_ms=servos.baseline, camera_lag_ms=sync.baseline)
    return Report(
        format=", ".join(dict.fromkeys(episode.entry.format for episode in episodes)),
        episodes=results,
        provisional=any(episode.undecoded for episode in episodes),
        thresholds=profile.thresholds,
        camera_lag=sync.lags,
        facts=facts.gather(episodes, results, declared, files) | {"action_lag_ms": servos.lags},
        manifest=(files or {}).get("manifest", ""),
        notes=[*declared.get("notes", []), *limits.notes, *sync.notes],
        baseline=baseline,
        proposed_profile=replace(profile, joints=limits.mapping),
    )


def _in_order(measurements: Iterable[tuple[Entry, Json, Json | None]]) -> list[Measured]:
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


def _mark_lost_streams(episodes: list[Measured]) -> None:
    """A log or an HDF5 file declares no streams, so only its neighbours show what it has lost."""
    alike: dict[tuple[str, ...], list[Measured]] = defaultdict(list)
    for episode in episodes:
        entry = episode.entry
        if episode.readable and entry.format in UNDECLARED:
            alike[entry.id.rpartition("/")[0], entry.format, entry.rig, entry.task].append(episode)
    for group in alike.values():
        cameras = Counter(name for episode in group for name in episode.cameras)
        for name in (name for name, number in cameras.items() if 2 * number > len(group)):
            lost = {"name": name, "depth": is_depth(name), "placeholder": False}
            lost["absent"] = f"camera {name} is missing, and most episodes like it have it"
            for episode in group:
                episode.cameras.setdefault(name, lost)
        for kind in ("state", "action"):
            without = [episode for episode in group if not episode.rows[kind]]
            for episode in without if 2 * len(without) < len(group) else ():
                episode.lacks.append(kind)


def _estimate_lost_lengths(episodes: list[Measured]) -> None:
    """An unreadable episode of unknown length counts as a typical one, not to flatter the yield."""
    known = [episode.rows["hours"] for episode in episodes if episode.rows["hours"]]
    typical = median(known) if known else None
    for episode in episodes:
        if not episode.readable and not episode.rows["hours"]:
            episode.rows = episode.rows | {"hours": typical}


def _result(episode: Measured, checks: dict[str, Finding]) -> EpisodeResult:
    entry, rows = episode.entry, episode.rows
    return EpisodeResult(
        id=entry.id,
        index=entry.index,
        frames=rows["frames"],
        hours=rows["hours"],
        usable=all(finding.outcome != "fail" for finding in checks.values()),
        checks=checks,
        fingerprint=rows["fingerprint"],
        duplicate_of=episode.duplicate_of,
        cameras=tuple(name for name, camera in episode.cameras.items() if not camera["absent"]),
        **{name: getattr(entry, name) for name in facts.DIMENSIONS},
    )
