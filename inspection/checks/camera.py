"""Does each camera show a live picture while the robot moves?"""

import re
from collections.abc import Iterator

import numpy as np

from inspection.checks import (
    NO_VIDEO,
    UNREADABLE,
    Check,
    CheckResult,
    DecodedCamera,
    Measured,
    finding,
    holds,
    worst,
)
from inspection.checks.findings import Finding, Outcome
from inspection.episodes import ASSUMED_FPS, Array, Camera, Episode
from inspection.measurement_types import CameraMeasurement, Span
from inspection.profile import Profile, Thresholds
from inspection.signals.movement import Body
from inspection.signals.spans import MAX_SPANS, longest, runs
from inspection.vision.pictures import Footage
from sheets.words import count

# Video black is 16, and a covered lens adds a little noise.
BLACK = 24
WARN_LOSS = 0.08
# The share of repeats is an estimate, and a camera at exactly half rate is not under half.
LOSS_MARGIN = 0.03
MIN_MOVING_FRAMES = 10
# A camera that lags the joints shows no motion for a moment after they start.
LAG_ALLOWANCE_S = 0.2


def measure(
    episode: Episode, camera: Camera, footage: Footage, body: Body | None
) -> tuple[CameraMeasurement, Array]:
    """The measurement, and which frames repeat the one before."""
    frames = len(footage.decoded)
    fps = episode.rate_of(camera)
    times = episode.times_of(camera, frames)
    moving, arms = body.moves(times) if body else (np.ones(frames, bool), [])
    black = _black(footage)
    blank = black | ~footage.decoded
    frozen = []
    for first, last in holds.pauses(footage, fps):
        run = slice(first, last + 1)
        if moving[run].sum() > LAG_ALLOWANCE_S * fps and blank[run].mean() < 0.5:
            idle = any(arm[run].sum() < 0.2 * moving[run].sum() for arm in arms)
            if kind := holds.verdict(footage, [first, last], moving if body else None, idle):
                frozen.append([first, last, int(moving[run].sum()), kind])
    paused = paused_frames(footage, fps)
    held = holds.repeated(footage, paused)
    counted = moving & ~paused & (body.moves(times - LAG_ALLOWANCE_S)[0] if body else True)

    def in_rows(spans: list[Span]) -> list[Span]:
        return [
            [episode.row_at(times.item(a)), episode.row_at(times.item(b)), *rest]
            for a, b, *rest in spans
        ]

    def worst_spans(spans: list[Span]) -> list[Span]:
        return in_rows(sorted(sorted(spans, key=lambda span: -span[2])[:MAX_SPANS]))

    measurement: CameraMeasurement = {
        "name": camera.name,
        "error": footage.error,
        "warnings": list(dict.fromkeys(camera.warnings)),
        "frames": frames,
        "expected": episode.frames if camera.times is None else len(camera.times),
        "fps": fps if episode.fps or camera.times is not None else None,
        "width": footage.width,
        "height": footage.height,
        "jointless": body is None,
        "undecoded": in_rows([[a, b, b - a + 1] for a, b in longest(~footage.decoded)]),
        "black": worst_spans([[a, b, int(moving[a : b + 1].sum())] for a, b in runs(black)]),
        "black_frames": int(black.sum()),
        "frozen": worst_spans(frozen),
        "unseen": _unseen(episode, camera, body, fps),
        "moving": int(counted.sum()),
        "repeats": int((held & counted).sum()),
        "identical": int((held & counted & (footage.change <= holds.IDENTICAL)).sum()),
    }
    if camera.own_rate:
        measurement["own_rate"] = True
    return measurement, held


def _black(footage: Footage) -> Array:
    return (footage.brightest <= BLACK) & footage.decoded


def paused_frames(footage: Footage, fps: float) -> Array:
    """Frames that are black, torn, cannot be decoded, or lie in a long run without change."""
    paused = _black(footage) | ~footage.decoded
    # The picture jumps into a torn frame and out of it, which is not the jump after a repeat.
    paused[footage.torn] = paused[np.minimum(footage.torn + 1, len(paused) - 1)] = True
    for first, last in holds.pauses(footage, fps):
        paused[first : last + 1] = True
    return paused


def _unseen(episode: Episode, camera: Camera, body: Body | None, fps: float) -> list[list[int]]:
    """Motion before a camera with its own clock starts, or after it stops."""
    if body is None or camera.times is None or not len(camera.times):
        return []
    moving = body.moves(body.times)[0]
    outside = (body.times < camera.times.min()) | (body.times > camera.times.max())
    frames_per_sample = fps * float(np.ptp(body.times)) / len(body.times)
    spans = [[a, b, int(moving[a : b + 1].sum() * frames_per_sample)] for a, b in runs(outside)]
    return [span for span in spans if span[2] > 0.25 * fps]


def _blank_reason(camera: CameraMeasurement) -> str:
    """Why the camera shows nothing at all. Empty if it shows something."""
    if camera["absent"]:
        return "absent"
    black = camera.get("frames") and camera["black_frames"] == camera["frames"]
    return "black" if black and not camera["depth"] else ""


def idle_cameras(episodes: list[Measured], profile: Profile) -> dict[str, str]:
    """Cameras that are black or absent throughout while another works: placeholders, not faults."""
    states: dict[str, set[str]] = {}
    for episode in episodes:
        for name, camera in episode.cameras.items():
            if camera["absent"] or "frames" in camera:
                states.setdefault(name, set()).add(_blank_reason(camera))
            else:
                states.setdefault(name, set())
    idle = {name: " or ".join(sorted(s)) for name, s in states.items() if s and "" not in s}
    if len(idle) == len(states):
        return {}
    required = profile.required_cameras
    return {name: how for name, how in idle.items() if not any(_matches(name, r) for r in required)}


def _matches(camera: str, required: str) -> bool:
    """A spec says `wrist` where a recording says `observation.images.wrist` or `/wrist/image`."""
    return camera == required or required in re.split(r"[./]", camera)


def lacking(episode: Measured, profile: Profile) -> list[Finding]:
    return [
        finding("fail", f"the required camera {name} is not in the recording")
        for name in profile.required_cameras
        if not any(_matches(camera, name) for camera in episode.cameras)
    ]


def why_no_pictures(episode: Measured) -> Finding:
    """The result of a check that found no picture to judge."""
    if not episode.readable:
        return UNREADABLE
    if episode.undecoded:
        return NO_VIDEO
    if not episode.cameras:
        return finding("not_checked", "the recording has no cameras")
    return finding("not_checked", "no camera has a picture that can be judged")


def judge(episodes: list[Measured], profile: Profile) -> list[Finding]:
    idle = idle_cameras(episodes, profile)
    return [_episode(episode, idle, profile) for episode in episodes]


def _episode(episode: Measured, idle: dict[str, str], profile: Profile) -> Finding:
    if not episode.readable:
        return UNREADABLE
    found = lacking(episode, profile)
    if not episode.cameras:
        return worst([*found, finding("not_checked", "the recording has no cameras")])
    if episode.undecoded:
        return NO_VIDEO
    if episode.video and "error" in episode.video:
        return finding("fail", episode.video["error"])
    for name, camera in episode.cameras.items():
        if name in idle:
            found.append(finding("warn", f"camera {name} is {idle[name]} in every episode"))
        elif problem := camera["absent"] or camera.get("error"):
            found.append(finding("fail", problem))
        elif (
            camera["placeholder"]
            and _blank_reason(camera)
            and not all(map(_blank_reason, episode.cameras.values()))
        ):
            found.append(finding("warn", f"camera {name} is marked as a placeholder"))
        elif camera["depth"]:
            found.append(finding("not_checked", f"camera {name} is a depth stream"))
        else:
            declared = None if camera.get("own_rate") else episode.rows["fps"]
            found += _findings(name, camera, declared, profile.thresholds)
    return worst(found)


def _findings(
    name: str, camera: CameraMeasurement, declared: float | None, limits: Thresholds
) -> Iterator[Finding]:
    fps = camera["fps"]
    allowed = limits.max_frozen_s * (fps or ASSUMED_FPS)

    def report(state: str, spans: list[Span], *, certain: bool = True) -> Finding:
        most = max(span[2] for span in spans)
        outcome: Outcome = "fail" if certain and most > allowed else "warn"
        lasting = f"{most / fps:.1f} s" if fps else count(most, "frame")
        during = "" if camera["jointless"] or state == "has no picture" else " of motion"
        if not most:
            return finding(outcome, f"camera {name} {state} while the robot is still", spans)
        return finding(outcome, f"camera {name} {state} for {lasting}{during}", spans)

    if _blank_reason(camera) or not camera["width"]:
        state = "is black throughout" if camera["width"] else "has no picture at all"
        yield finding("fail", f"camera {name} {state}", camera["black"])
        return
    lost = camera["undecoded"] + camera["unseen"]
    if (short := camera["expected"] - camera["frames"]) > 0:
        lost.append([camera["frames"], camera["expected"] - 1, short])
    if lost:
        yield report("has no picture", lost)
    if camera["black"]:
        yield report("is black", camera["black"])
    if frozen := [span for span in camera["frozen"] if span[3] == "frozen"]:
        yield report("is frozen", frozen)
    if doubtful := [s for s in camera["frozen"] if s[3] == "doubtful" and s[2] > allowed]:
        yield report("shows no change", doubtful, certain=False)
    yield from _rate(name, camera, declared, limits)
    yield finding("pass", "no black, missing or frozen frames")


def _rate(
    name: str, camera: CameraMeasurement, declared: float | None, limits: Thresholds
) -> Iterator[Finding]:
    fps = camera["fps"]
    loss = camera["repeats"] / camera["moving"] if camera["moving"] >= MIN_MOVING_FRAMES else 0
    kept = (1 - loss) * (fps / declared if fps and declared else 1)
    if kept >= 1 - WARN_LOSS:
        return
    clauses = []
    if loss > WARN_LOSS:
        exact = camera["identical"] / camera["moving"]
        detail = f" ({exact:.0%} exactly, the rest within codec noise)" * (exact < loss - 0.05)
        clauses.append(f"repeats {loss:.0%} of its frames during motion{detail}")
    if fps:
        clauses.append(
            f"has an effective rate of {fps * (1 - loss):.1f} Hz, not {declared or fps:.3g}"
        )
    outcome: Outcome = "fail" if kept < limits.min_rate_share - LOSS_MARGIN else "warn"
    yield finding(outcome, f"camera {name} {' and '.join(clauses)}")


def _measure_camera(decoded: DecodedCamera) -> CameraMeasurement:
    return measure(decoded.episode, decoded.camera, decoded.footage, decoded.body)[0]


CHECK = Check(
    name="camera",
    title="Camera",
    measure_camera=_measure_camera,
    judge=lambda episodes, settings: CheckResult(judge(episodes, settings.profile)),
    must_run="if_spec_has_cameras",
    gate_condition="frame_drops",
)
