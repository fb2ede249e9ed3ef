"""Which streams does each episode hold, and which of them does no check read?"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import TypedDict, cast

from inspection.checks import (
    NOT_MEASURED,
    UNREADABLE,
    Check,
    CheckResult,
    DecodedCamera,
    Measured,
    Settings,
    finding,
    stored_as,
)
from inspection.checks.fact_types import Amount, Facts, UnreadStreams
from inspection.checks.findings import Finding
from inspection.episodes import Episode, StreamRole, Uninspected
from inspection.files.name_groups import MAX_EXAMPLES, by_pattern, without_numbers
from inspection.readers.naming import clean, natural
from inspection.readers.tracks import other_tracks
from inspection.signals.channels import Layout
from sheets.words import some

GAPS = {"camera": "camera", "joints": "joint stream"}
MAX_STREAMS = 200
MAX_GROUPS = 60
MAX_REASONS = 10
MAX_NAMED_GAPS = 3


class Unread(TypedDict):
    # A line of name, role and reason for each. One string takes far less memory than lists.
    uninspected: str


class Tracks(TypedDict):
    # The same for the camera's video file. None if the file could not be opened.
    tracks: str | None


def _measure_rows(episode: Episode, layout: Layout) -> Unread:
    return {"uninspected": _packed(tuple(episode.uninspected))}


def _measure_camera(decoded: DecodedCamera) -> Tracks:
    path = decoded.path
    found = other_tracks(path, path.stat().st_mtime_ns) if path else ()
    return {"tracks": None if found is None else _packed(found)}


@lru_cache(maxsize=64)
def _packed(streams: tuple[Uninspected, ...]) -> str:
    kept = sorted(streams, key=lambda each: (each.role not in GAPS, each.role == "other"))
    if len(kept) > MAX_STREAMS:
        rest = kept[MAX_STREAMS:]
        kept[MAX_STREAMS:] = [
            Uninspected(f"{number:,} more", role)
            for role, number in Counter(each.role for each in rest).items()
        ]
    return "\n".join(f"{clean(name, 200)}\t{role}\t{clean(why, 300)}" for name, role, why in kept)


@lru_cache(maxsize=64)
def _unpacked(text: str) -> tuple[Uninspected, ...]:
    lines = (line.split("\t") for line in dict.fromkeys(text.split("\n")) if line)
    return tuple(Uninspected(name, cast(StreamRole, role), why) for name, role, why in lines)


def _judge(episodes: list[Measured], settings: Settings) -> CheckResult:
    findings = []
    streams: dict[str, Amount] = {}
    unknown = Amount(episodes=0, hours=0)
    texts: Counter[str] = Counter()
    for episode in episodes:
        if not episode.readable:
            findings.append(UNREADABLE)
            continue
        own = stored_as(Unread, episode.rows)
        present = [camera for camera in episode.cameras.values() if not camera["absent"]]
        tracks = [(found := stored_as(Tracks, camera)) and found["tracks"] for camera in present]
        text = "\n".join(filter(None, [own and own["uninspected"], *tracks]))
        texts[text] += 1
        findings.append(_finding(text) if own else NOT_MEASURED)
        roles = {each.role for each in _unpacked(text)} - {"other"}
        roles.update("depth" if camera["depth"] else "camera" for camera in present)
        if episode.rows["state"]:
            roles.add("joints")
        amounts = [streams.setdefault(r, Amount(episodes=0, hours=0)) for r in sorted(roles)]
        for amount in amounts + [unknown] * (own is None or None in tracks):
            amount["episodes"] += 1
            amount["hours"] += episode.rows["hours"] or 0
    facts = Facts(streams=streams, streams_unknown=unknown, not_inspected=_grouped(texts))
    return CheckResult(findings, facts=facts)


def _finding(text: str) -> Finding:
    unread = _unpacked(text)
    if gaps := [each for each in unread if each.role in GAPS]:
        clauses = [
            f"the {GAPS[role]} {name} was not inspected" + f": {why.rstrip('.')}" * bool(why)
            for name, role, why in gaps[:MAX_NAMED_GAPS]
        ]
        if others := [each.name for each in gaps[MAX_NAMED_GAPS:]]:
            clauses.append(f"likewise {some(others)}")
        return finding("warn", "; ".join(clauses))
    rest = f". No check reads {some([each.name for each in unread])}" if unread else ""
    return finding("pass", f"no camera or joint stream was skipped{rest}")


def _grouped(texts: Counter[str]) -> list[UnreadStreams]:
    """Gaps first. Names that differ only in their numbers are one group."""
    # By role, then by the kind of reason, then by name: the texts that list it.
    found: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(dict)
    reasons: dict[str, str] = {}
    for text in texts:
        for name, role, why in _unpacked(text):
            kind = without_numbers(why)
            if kind not in found[role] and len(found[role]) >= MAX_REASONS:
                kind = why = "there are other reasons, which each episode gives"
            reasons.setdefault(kind, why)
            found[role].setdefault(kind, {}).setdefault(name, []).append(text)

    def episodes(listing: Iterable[list[str]]) -> int:
        return sum(texts[text] for text in {text for each in listing for text in each})

    groups: list[UnreadStreams] = [
        {
            "name": pattern,
            "role": role,
            "why": reasons[kind],
            "count": len(names),
            "examples": sorted(names[:MAX_EXAMPLES], key=natural),
            "episodes": episodes(listed[name] for name in names),
        }
        for role, kinds in found.items()
        for kind, listed in kinds.items()
        for pattern, names in by_pattern(listed, MAX_GROUPS, files=False).items()
    ]
    return sorted(groups, key=lambda g: (g["role"] not in GAPS, g["role"] == "other", g["role"]))


CHECK = Check(
    name="completeness",
    title="Completeness",
    measure_rows=_measure_rows,
    measure_camera=_measure_camera,
    judge=_judge,
    must_run="always",
    warning_is_gap=True,
)
