"""Is an episode another one again, with or without changes?"""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NotRequired, TypedDict

import google_crc32c
import numpy as np

from inspection.checks import (
    NO_VIDEO,
    NOT_MEASURED,
    UNREADABLE,
    Check,
    CheckResult,
    DecodedCamera,
    Measured,
    Settings,
    finding,
)
from inspection.checks.findings import Finding
from inspection.copies import search, traces
from inspection.copies.pairs import Pair, Sketch, View
from inspection.episodes import ASSUMED_FPS, Array, Episode
from inspection.signals.channels import Layout
from inspection.signals.movement import MIN_RANGE
from inspection.vision.patterns import SYMMETRIC

# In grey levels. Below this, a pattern may change by compression alone.
MIN_PATTERN_RANGE = 0.5
# Actions tell episodes apart if half of this many rows, spread over the episode, differ.
ACTION_ROWS = 16
MOST_CAMERAS = 3

NOT_A_COPY = finding("pass", "it repeats no other episode")
TOO_PLAIN = finding("not_checked", "it is too short, or moves too little, to compare with others")


class Traced(TypedDict):
    """Kept under the key `trace`, of the rows or of a camera. Empty if there is too little."""

    samples: NotRequired[str]
    step: NotRequired[float]
    actions: NotRequired[str]
    tilt: NotRequired[list[float]]


def measure_rows(episode: Episode, layout: Layout) -> dict[str, Traced]:
    stream = episode.state or episode.action
    if stream is None or not stream.values.size:
        return {"trace": {}}
    rate = episode.rate_of(stream)
    stride = traces.rows_a_sample(rate)
    if len(stream.values) // stride <= traces.MIN_SAMPLES:
        return {"trace": {}}
    # A gripper is often in larger units than the joints, and is only ever open or shut.
    grippers = tuple(column for column, _ in layout.grippers.values())
    packed = traces.pack(traces.thinned(stream.values, stride, grippers), MIN_RANGE)
    if not packed:
        return {"trace": {}}
    traced: Traced = {"samples": packed, "step": stride / rate}
    if episode.state and episode.action:
        traced["actions"] = _hash_actions(episode.action.values[: episode.frames - 1])
    return {"trace": traced}


def _hash_actions(values: Array) -> str:
    # Adding zero turns a negative zero into a plain one.
    rows = np.add(values, 0, dtype=np.float32, order="C")
    few = rows[:: len(rows) // ACTION_ROWS + 1]
    if 2 * len(set(map(bytes, few))) < ACTION_ROWS:
        return ""
    checksum = google_crc32c.value(rows.tobytes()).to_bytes(4)
    return blake2b(checksum + few.tobytes(), digest_size=8).hexdigest()


def measure_camera(decoded: DecodedCamera) -> dict[str, Traced]:
    episode, patterns = decoded.episode, decoded.footage.patterns
    usable = [c.name for c in episode.cameras if not (c.absent or c.depth or c.placeholder)]
    # Beside joints, one camera is enough to find a mirrored episode.
    if decoded.camera.name not in usable[: 1 if episode.state else MOST_CAMERAS]:
        return {}
    # On an even clock, since a copy may have another frame rate.
    rate, stride = episode.rate_of(decoded.camera), 12
    places = np.arange(0, len(patterns), max(rate, 1) / (traces.HZ * stride))
    if len(places) // stride <= traces.MIN_SAMPLES:
        return {}
    frames, split = np.arange(len(patterns)), len(SYMMETRIC)
    even = np.column_stack([np.interp(places, frames, each) for each in patterns.T[:split]])
    if not (packed := traces.pack(traces.thinned(even, stride), MIN_PATTERN_RANGE)):
        return {}
    tilt = [round(float(mean), 2) for mean in patterns[:, split:].mean(axis=0)]
    return {"trace": {"samples": packed, "step": 1 / traces.HZ, "tilt": tilt}}


def sketch(name: str, rows: Mapping[str, Any], cameras: list[Any], **standing: bool) -> Sketch:
    """From stored measurements, of which it reads little besides `trace` and `fingerprint`."""
    traced: Traced = rows.get("trace") or Traced()
    state = rows.get("state")
    return Sketch(
        name,
        rows["fingerprint"],
        _view(traced) if traced else None,
        tuple([_view(camera["trace"]) for camera in cameras if "trace" in camera]),
        traced.get("actions", ""),
        bool(state and state["jumps"]),
        **standing,
    )


def _view(traced: Traced) -> View:
    return View(traced["samples"], traced["step"], tuple(traced.get("tilt", ())))


def judge(episodes: list[Measured], settings: Settings) -> CheckResult:
    own = [sketch(e.entry.id, e.rows, list(e.cameras.values())) for e in episodes]
    before = len(settings.earlier)
    pairs = {at - before: pair for at, pair in search.find([*settings.earlier, *own]).items()}
    findings = [
        _found(episode, pairs[at]) if at in pairs else _not_found(episode, own[at])
        for at, episode in enumerate(episodes)
    ]
    return CheckResult(findings, pairs=pairs)


def _not_found(episode: Measured, own: Sketch) -> Finding:
    if own.joints or own.cameras:
        return NOT_A_COPY
    if not episode.readable:
        return UNREADABLE
    if "trace" not in episode.rows:
        return NOT_MEASURED
    return NO_VIDEO if episode.undecoded else TOO_PLAIN


def _found(episode: Measured, pair: Pair) -> Finding:
    """A copy warns, as an exact duplicate does: `duplicate_of` keeps it from being paid for.

    An episode that loops on itself is nobody's duplicate, so it fails.
    """
    frames, hours = episode.rows["frames"], episode.rows["hours"]
    rate = frames / (hours * 3600) if hours else ASSUMED_FPS
    spans = [(int(s.start * rate), min(int(s.end * rate), frames - 1)) for s in pair.stretches]
    if pair.original is None:
        clause = f"{pair.share:.0%} of its motion repeats an earlier stretch of its own"
        return finding("fail" if pair.certain else "warn", clause, spans)
    return finding("warn", _clause(pair), spans)


def _clause(pair: Pair) -> str:
    original = f"episode {pair.original}"
    within = f"to within {max(pair.difference, 0.001):.1%} of their motion"
    if pair.kind == "exact":
        return f"it is an exact copy of {original}"
    if pair.kind == "replayed":
        verb = "replays" if pair.certain else "may replay"
        states = f"the states agree {within}" if pair.difference < 1 else "the states are not"
        return f"it {verb} {original}: the actions are identical, and {states}"
    agree = f"the {pair.evidence} agree {within}"
    if pair.kind == "similar":
        return f"it may be a copy of {original}: for {pair.share:.0%} of it, {agree}"
    what = {
        "altered": "an altered copy of",
        "cut": "a part of",
        "looped": "a loop made from",
        "mirrored": "a mirrored copy of",
    }[pair.kind]
    return f"it {'is' if pair.certain else 'may be'} {what} {original}: {agree}"


CHECK = Check(
    name="copies",
    title="Copies",
    measure_rows=measure_rows,
    measure_camera=measure_camera,
    judge=judge,
    # Where a loop restarts, command and state jump in the same row.
    explains=("desync",),
    finds_copies=True,
)
