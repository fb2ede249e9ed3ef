"""Can the episode be read, do its lengths agree, and are its values finite?"""

import math
from collections.abc import Iterator
from statistics import median

import numpy as np

from inspection.checks import Check, CheckResult, Measured, finding, worst
from inspection.checks.camera import idle_cameras, lacking
from inspection.checks.findings import Finding
from inspection.episodes import Array, Episode, Stream
from inspection.measurement_types import STREAM_KINDS, Rows, StreamKind, StreamSummary
from inspection.profile import Profile
from inspection.readers.naming import clean
from inspection.signals.channels import Layout, words
from inspection.signals.dead_readings import spoil_timing
from inspection.signals.movement import MIN_RANGE
from inspection.signals.spans import MAX_SPANS, longest
from sheets.words import count, some

# A jump covers this share of a channel's range in one step, and this multiple of nearby steps.
JUMP_SHARE = 0.4
JUMP_RATIO = 8
MIN_FRAMES = 10
# A quaternion or a rotation vector can change its sign while the rotation stays the same.
MAY_JUMP = {"vel", "velocity", "quat", "quaternion", "rotvec"}


def measure(episode: Episode, layout: Layout) -> Rows:
    return {
        "faults": [clean(fault) for fault in episode.faults[:MAX_SPANS]],
        "warnings": [clean(warning) for warning in episode.warnings],
        "state": _stream(episode.state, layout.body) if episode.state else None,
        "action": _stream(episode.action, []) if episode.action else None,
    }


def _stream(stream: Stream, smooth: list[int]) -> StreamSummary:
    values = stream.channels
    broken = []
    low_at, high_at, low, high = _extremes(values)
    # Either extreme is the first NaN or infinity, if there is one.
    if not math.isfinite(sum(high) - sum(low)):
        finite = np.isfinite(values)
        broken = longest(finite.sum(axis=0) < len(values))
        first = values[np.arange(len(values)), finite.argmax(axis=1)]
        values = np.where(finite, values, np.where(np.isfinite(first), first, 0)[:, None])
        low_at, high_at, low, high = _extremes(values)
    jumps = []
    if smooth and not broken and values.shape[1] >= MIN_FRAMES:
        steps = values[:, 1:] - values[:, :-1]
        widest = np.abs(steps, out=steps).max(axis=1).tolist()
        for i in (i for i in smooth if widest[i] > JUMP_SHARE * (high[i] - low[i])):
            at = int(steps[i].argmax())
            around = median(steps[i, max(at - 4, 0) : at + 5].tolist())
            position = not MAY_JUMP & {*words(stream.names[i])}
            if position and steps[i, at] > JUMP_RATIO * around:
                jumps.append([i, at + 1, min(float(steps[i, at]), 1e300)])
    return {
        "names": stream.names,
        "low": low,
        "high": high,
        "low_at": low_at,
        "high_at": high_at,
        "not_finite": broken,
        "jumps": jumps,
    }


def _extremes(values: Array) -> tuple[list[int], list[int], list[float], list[float]]:
    """Where each channel is lowest and highest, and its values there."""
    low_at, high_at = values.argmin(axis=1).tolist(), values.argmax(axis=1).tolist()
    low, high = (list(map(values.item, enumerate(places))) for places in (low_at, high_at))
    return low_at, high_at, low, high


def ranges(episodes: list[Measured], kind: StreamKind) -> dict[str, tuple[float, float]]:
    """Each channel's lowest and highest value in the whole delivery."""
    streams: dict[tuple[str, ...], list[StreamSummary]] = {}
    for episode in episodes:
        if stream := episode.rows.get(kind):
            streams.setdefault(tuple(stream["names"]), []).append(stream)
    found: dict[str, tuple[float, float]] = {}
    for names, alike in streams.items():
        lows = np.min([stream["low"] for stream in alike], axis=0).tolist()
        highs = np.max([stream["high"] for stream in alike], axis=0).tolist()
        for name, low, high in zip(names, lows, highs, strict=True):
            before = found.get(name, (low, high))
            found[name] = (min(low, before[0]), max(high, before[1]))
    return found


def judge(episodes: list[Measured], profile: Profile) -> list[Finding]:
    extents = {kind: ranges(episodes, kind) for kind in STREAM_KINDS}
    idle = idle_cameras(episodes, profile)
    results = []
    for episode in episodes:
        if not episode.readable:
            results.append(finding("fail", episode.rows["error"]))
            continue
        found = [*_rows(episode, extents), *_cameras(episode, idle, profile)]
        scope = "the rows are" if episode.undecoded else "everything is"
        results.append(worst(found or [finding("pass", f"{scope} readable and complete")]))
    return results


def _rows(
    episode: Measured, extents: dict[StreamKind, dict[str, tuple[float, float]]]
) -> Iterator[Finding]:
    rows = episode.rows
    yield from (finding("fail", fault) for fault in rows["faults"])
    yield from (finding("warn", warning) for warning in rows["warnings"])
    if not (rows["state"] or rows["action"] or rows["cameras"]):
        yield finding("fail", "no robot streams were found, and no video")
        # The warnings list the topics, which the user needs for writing a profile.
        yield from (finding("fail", warning) for warning in rows["warnings"])
    for kind in episode.lacks:
        yield finding("fail", f"the {kind} is missing, and most episodes like it have one")
    if episode.duplicate_of is not None:
        yield finding("warn", f"it is a duplicate of episode {episode.duplicate_of}")
    if copy := next((arm["copied"] for arm in rows["arms"] if "copied" in arm), None):
        yield finding("warn", f"the action is a copy of {copy}, not a command")
    for kind, extent in extents.items():
        if not (stream := rows[kind]):
            continue
        if stream["not_finite"]:
            clause = f"the {kind} holds values that are missing, NaN or infinite"
            yield finding("fail", clause, stream["not_finite"])
        dead = [name for name in stream["names"] if extent[name][0] == extent[name][1]]
        if dead and rows["frames"] >= MIN_FRAMES:
            yield finding("warn", f"the {kind} never changes in {some(dead)}")
        for column, at, step in () if spoil_timing(rows) else stream["jumps"]:
            name = stream["names"][column]
            if step > max(JUMP_SHARE * (extent[name][1] - extent[name][0]), MIN_RANGE):
                clause = f"the {kind} of {name} jumps by {step:.4g} in one step"
                yield finding("warn", clause, [(at - 1, at)])


def _cameras(episode: Measured, idle: dict[str, str], profile: Profile) -> Iterator[Finding]:
    yield from lacking(episode, profile)
    if episode.video and "error" in episode.video:
        yield finding("fail", episode.video["error"])
    for name, camera in episode.cameras.items():
        if name in idle:
            yield finding("warn", f"camera {name} is {idle[name]} in every episode")
        elif problem := camera["absent"] or camera.get("error"):
            yield finding("fail", problem)
        elif "frames" in camera:
            yield from (finding("warn", warning) for warning in camera["warnings"])
            if camera["frames"] != camera["expected"]:
                clause = (
                    f"camera {name} has {count(camera['frames'], 'frame')} "
                    f"for {count(camera['expected'], 'row')}"
                )
                yield finding("fail", clause)
            elif camera["undecoded"]:
                clause = f"camera {name} has frames that cannot be decoded"
                yield finding("warn", clause, camera["undecoded"])


CHECK = Check(
    name="structure",
    title="Structure",
    measure_rows=measure,
    judge=lambda episodes, settings: CheckResult(judge(episodes, settings.profile)),
    must_run="always",
    gate_condition="schema",
)
