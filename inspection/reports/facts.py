"""What the delivery is, as measured, beside what the vendor declared."""

from collections import Counter, defaultdict
from statistics import median

from inspection.checks import Measured
from inspection.checks.fact_types import CameraFacts, CoverageRow, Facts, SplitOverlap
from inspection.episodes import Json
from inspection.measurement_types import CameraMeasurement
from inspection.reports.report import EpisodeResult

DIMENSIONS = ("task", "site", "operator", "rig", "split")


def gather(
    episodes: list[Measured], results: list[EpisodeResult], declared: Json, files: Json | None
) -> Facts:
    readable = [episode for episode in episodes if episode.readable]
    rates = [hz for e in readable for clock in e.rows["clocks"][:1] if (hz := clock.get("hz"))]
    copies = [result for result in results if result.duplicate_of is not None]
    return {
        "robot": declared.get("robot") or None,
        "episodes": {"declared": declared.get("episodes"), "measured": len(readable)},
        "frames": {
            "declared": declared.get("frames"),
            "measured": sum(episode.rows["frames"] for episode in readable),
        },
        "rate_hz": {
            "declared": declared.get("fps"),
            # A few broken clocks among synthetic ones say nothing of the delivery's rate.
            "measured": round(median(rates), 2) if 2 * len(rates) > len(readable) else None,
        },
        "cameras": _cameras(readable, declared.get("cameras", {})),
        "coverage": {name: _coverage(results, name) for name in DIMENSIONS},
        "duplicates": {"episodes": len(copies), "hours": sum(c.hours or 0 for c in copies)},
        "split_overlap": _split_overlap(results),
        "files_not_inspected": declared.get("files_not_inspected", []),
        "files": files and {key: value for key, value in files.items() if key != "manifest"},
    }


def _cameras(episodes: list[Measured], declared: Json) -> dict[str, CameraFacts]:
    seen: dict[str, list[tuple[CameraMeasurement, float | None]]] = defaultdict(list)
    for episode in episodes:
        for name, camera in episode.cameras.items():
            seen[name].append((camera, camera.get("fps") or episode.rows["fps"]))
    facts: dict[str, CameraFacts] = {}
    for name, all_seen in seen.items():
        decoded = [(camera, fps) for camera, fps in all_seen if camera.get("width")]
        sizes = Counter((camera["width"], camera["height"]) for camera, _ in decoded)
        width, height = sizes.most_common(1)[0][0] if sizes else (None, None)
        moving = sum(camera["moving"] for camera, _ in decoded)
        repeats = sum(camera["repeats"] for camera, _ in decoded) / moving if moving else None
        rates = [fps for _, fps in decoded if fps]
        claim = declared.get(name, {})
        facts[name] = {
            "width": {"declared": claim.get("width"), "measured": width},
            "height": {"declared": claim.get("height"), "measured": height},
            "other_sizes": max(len(sizes) - 1, 0),
            "episodes": sum(not camera["absent"] for camera, _ in all_seen),
            "depth": all_seen[0][0]["depth"],
            "repeated_share": None if repeats is None else round(repeats, 4),
            "effective_hz": round(median(rates) * (1 - (repeats or 0)), 2) if rates else None,
        }
    return facts


def _coverage(results: list[EpisodeResult], dimension: str) -> list[CoverageRow]:
    """Largest first. Episodes that do not say are under the name ""."""
    groups: dict[str, list[EpisodeResult]] = defaultdict(list)
    for result in results:
        groups[getattr(result, dimension)].append(result)
    rows: list[CoverageRow] = [
        {
            "name": name,
            "episodes": len(group),
            "hours": sum(result.hours or 0 for result in group),
            "usable_hours": sum(result.usable_hours or 0 for result in group),
        }
        for name, group in groups.items()
    ]
    return sorted(rows, key=lambda row: (-row["hours"], -row["episodes"], row["name"]))


def _split_overlap(results: list[EpisodeResult]) -> list[SplitOverlap]:
    splits: dict[str, set[str]] = defaultdict(set)
    for result in results:
        if result.fingerprint and result.split:
            splits[result.fingerprint].add(result.split)
    shared = Counter(tuple(sorted(names)) for names in splits.values() if len(names) > 1)
    return [{"splits": list(names), "episodes": number} for names, number in sorted(shared.items())]
