"""Does each camera show a live picture while the robot moves?"""

from collections.abc import Iterator

import numpy as np

from inspection.channels import Layout
from inspection.checks import NO_VIDEO, UNREADABLE, Measured, finding, worst
from inspection.episodes import Array, Camera, Episode, Json
from inspection.pictures import Footage
from inspection.profile import Profile, Thresholds
from inspection.report import Finding
from inspection.spans import MAX_SPANS, longest, runs

# Video black is 16, and a covered lens adds a little noise.
BLACK = 24
REPEAT = 4
WARN_LOSS = 0.05
ASSUMED_FPS = 10.0


def measure(episode: Episode, layout: Layout, camera: Camera, footage: Footage) -> Json:
    frames = len(footage.change)
    moving = _moving(episode, layout, frames)
    black = footage.brightest <= BLACK
    repeated = (footage.change <= REPEAT) & ~black
    frozen = [[a, b, int(moving[a : b + 1].sum())] for a, b in runs(repeated)]
    return {
        "name": camera.name,
        "error": footage.error,
        "warnings": camera.warnings,
        "frames": frames,
        "expected": episode.frames,
        "width": footage.width,
        "height": footage.height,
        "undecoded": longest(~footage.decoded),
        "black": longest(black),
        "black_frames": int(black.sum()),
        "frozen": sorted(sorted((f for f in frozen if f[2]), key=lambda f: -f[2])[:MAX_SPANS]),
        "moving": int(moving.sum()),
        "repeats": int((repeated & moving).sum()),
    }


def _moving(episode: Episode, layout: Layout, frames: int) -> Array:
    moving = np.zeros(frames, bool)
    if episode.state and layout.body and episode.frames > 1:
        steps = np.nan_to_num(np.diff(episode.state.values[:, layout.body], axis=0))
        speed = np.abs(steps).max(axis=1)[: max(frames - 1, 0)]
        if len(speed):
            moving[1 : len(speed) + 1] = speed > 0.25 * np.percentile(speed, 90)
    return moving


def _dead(camera: Json) -> str:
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
                states.setdefault(name, set()).add(_dead(camera))
            else:
                states.setdefault(name, set())
    idle = {name: " or ".join(sorted(s)) for name, s in states.items() if s and "" not in s}
    if len(idle) == len(states):
        return {}
    return {name: how for name, how in idle.items() if name not in profile.required_cameras}


def judge(episodes: list[Measured], profile: Profile) -> list[Finding]:
    idle = idle_cameras(episodes, profile)
    return [_episode(episode, idle, profile) for episode in episodes]


def _episode(episode: Measured, idle: dict[str, str], profile: Profile) -> Finding:
    if not episode.readable:
        return UNREADABLE
    found = [
        finding("fail", f"the required camera {name} is not in the recording")
        for name in profile.required_cameras
        if name not in episode.cameras
    ]
    if not episode.cameras:
        return worst([*found, finding("not_checked", "the recording has no cameras")])
    if episode.video is None:
        return NO_VIDEO
    if "error" in episode.video:
        return finding("fail", episode.video["error"])
    for name, camera in episode.cameras.items():
        if name in idle:
            found.append(finding("warn", f"camera {name} is {idle[name]} in every episode"))
        elif problem := camera["absent"] or camera.get("error"):
            found.append(finding("fail", problem))
        elif camera["depth"]:
            found.append(finding("not_checked", f"camera {name} is a depth stream"))
        else:
            found += _findings(name, camera, episode.rows["fps"], profile.thresholds)
    return worst(found)


def _findings(name: str, camera: Json, fps: float | None, limits: Thresholds) -> Iterator[Finding]:
    allowed = limits.max_frozen_s * (fps or ASSUMED_FPS)

    def lasting(frames: int) -> str:
        return f"{frames / fps:.1f} s" if fps else f"{frames} frames"

    if _dead(camera):
        yield finding("fail", f"camera {name} is black throughout", camera["black"])
        return
    lost = [[camera["frames"], camera["expected"] - 1]] * (camera["frames"] < camera["expected"])
    for state, spans in (
        ("is black", camera["black"]),
        ("has no picture", camera["undecoded"] + lost),
    ):
        if spans:
            most = max(last - first + 1 for first, last in spans)
            outcome = "fail" if most > allowed or not camera["frames"] else "warn"
            yield finding(outcome, f"camera {name} {state} for {lasting(most)}", spans)
    if frozen := [span for span in camera["frozen"] if span[2] > allowed]:
        most = max(last - first + 1 for first, last, _ in frozen)
        clause = f"camera {name} is frozen for {lasting(most)} while the robot moves"
        yield finding("fail", clause, frozen)
    elif camera["moving"] >= 10 and (loss := camera["repeats"] / camera["moving"]) > WARN_LOSS:
        rate = f", an effective rate of {fps * (1 - loss):.1f} Hz for {fps:g}" if fps else ""
        clause = f"camera {name} repeats {loss:.0%} of its frames during motion{rate}"
        yield finding("fail" if 1 - loss < limits.min_rate_share else "warn", clause)
    yield finding("pass", "no black, missing or frozen frames")
