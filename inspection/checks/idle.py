"""For how long does nothing move?"""

from typing import Any, TypedDict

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
    stored_as,
)
from inspection.checks.camera import BLACK
from inspection.checks.findings import Finding, IdleTime
from inspection.episodes import Episode
from inspection.signals import stillness
from inspection.signals.channels import Layout
from inspection.signals.spans import MAX_SPANS, runs
from inspection.signals.stillness import MIN_PAUSE_S, Pause
from inspection.vision.noise import only_noise
from inspection.vision.pictures import CODEC_NOISE

MOSTLY = 0.5
# Less motion than this, in all, is a twitch.
MIN_WORK_S = 0.5
# A hand that rests on the controls trembles more than the robot does.
COMMAND_FACTOR = 4
NEVER_IDLE = (finding("pass", "it never pauses for a second or more"), IdleTime(0.0, 0.0))


class Pauses(TypedDict):
    """Of the rows, and of each camera."""

    # Each is a `Pause`. None where there is nothing to judge by.
    pauses: list[list[Any]] | None


def _measure_rows(episode: Episode, layout: Layout) -> Pauses:
    stream = episode.state or episode.action
    if stream is None or not stream.values.size:
        return {"pauses": None}
    sampled = stillness.Sampled(episode, stream)
    values, window = sampled.values, sampled.window
    columns = stillness.position_columns(stream.names)
    if values.shape[1] <= window or not columns:
        return {"pauses": None}
    values = values[columns]
    least = stillness.smallest_moves(values)
    if not stillness.may_rest(values, window, least):
        return {"pauses": []}
    least = stillness.above_noise(values, least)
    resting = np.asarray(stillness.quiet(values, window, least).all(axis=0))
    if not resting.any():
        return {"pauses": []}
    if episode.state and episode.action and episode.action.values.size:
        asked = sampled.alongside(episode.action)
        tremor = COMMAND_FACTOR * stillness.smallest_moves(asked)
        resting &= stillness.quiet(asked, window, tremor).all(axis=0)
    pauses = []
    for first, last in stillness.stretches(resting, window):
        # Motion too slow to show in one window still adds up over many.
        drift = np.ptp(values[:, first : last + 1], axis=1, keepdims=True)
        if (drift <= least * max(6, (last - first) / window / 4)).all():
            pauses.append(list(sampled.pause(first, last)))
    return {"pauses": pauses}


def _measure_camera(decoded: DecodedCamera) -> Pauses:
    episode, camera, footage = decoded.episode, decoded.camera, decoded.footage
    count, fps = len(footage.still), episode.rate_of(camera)
    shortest = max(round(MIN_PAUSE_S * fps), 3)
    # A picture that is lost shows neither work nor rest.
    seen = footage.decoded & (footage.brightest > BLACK)
    if camera.depth or footage.error or seen.sum() < shortest:
        return {"pauses": None}
    spans: list[list[int]] = []
    for first, last in runs((footage.still | only_noise(footage)) & seen):
        first = max(first - 1, 0)
        if last - first + 1 < shortest:
            continue
        # A key frame, or light that slowly changes, interrupts a pause for one frame.
        if spans and first == spans[-1][1] + 1 and footage.change[first] <= 2 * CODEC_NOISE:
            spans[-1][1] = last
        else:
            spans.append([first, last])
    if not spans:
        return {"pauses": []}
    times, zero = episode.times_of(camera, count), episode.row_times[:1].sum()
    zero = times[0] if camera.loose else zero
    pauses = []
    for first, last in spans:
        start, end = times.item(first), times.item(last)
        seconds = (round(float(time - zero), 3) for time in (start, end + 1 / fps))
        if end > start:
            pauses.append([episode.row_at(start), episode.row_at(end), *seconds])
    return {"pauses": pauses}


def picture_pauses(episode: Measured) -> list[Pause] | None:
    """When every camera shows a still picture. None where no camera can tell."""
    common = None
    for camera in episode.cameras.values():
        stored = stored_as(Pauses, camera)
        if stored and stored["pauses"] is not None:
            own = [Pause(*pause) for pause in stored["pauses"]]
            common = own if common is None else _overlaps(common, own)
    return common


def _overlaps(these: list[Pause], those: list[Pause]) -> list[Pause]:
    found, i, j = [], 0, 0
    while i < len(these) and j < len(those):
        a, b = these[i], those[j]
        later, sooner = a if a.start_s > b.start_s else b, a if a.end_s < b.end_s else b
        if sooner.end_s - later.start_s >= MIN_PAUSE_S - 1e-3:
            found.append(Pause(later.first, sooner.last, later.start_s, sooner.end_s))
        i, j = (i + 1, j) if sooner is a else (i, j + 1)
    return found


def _judge(episode: Measured, limit: float | None) -> tuple[Finding, IdleTime | None]:
    if not episode.readable:
        return UNREADABLE, None
    if (stored := stored_as(Pauses, episode.rows)) is None:
        return NOT_MEASURED, None
    if stored["pauses"] == []:
        return NEVER_IDLE
    if stored["pauses"] is None:
        if (pauses := picture_pauses(episode)) is not None:
            return _of_pauses(episode, pauses, limit, "the picture")
        clause = "it has no joint positions or pictures that last a second"
        return NO_VIDEO if episode.undecoded else finding("not_checked", clause), None
    found = _of_pauses(episode, [Pause(*p) for p in stored["pauses"]], limit, "the robot")
    seen = picture_pauses(episode) if found[0].outcome == "fail" else None
    # The readings may be dead, or leave out the part that moves, such as a mobile base.
    if seen is not None and sum(pause.seconds for pause in seen) < MOSTLY * episode.seconds:
        clause = "the joints never move but the picture does, so idle time is read from the picture"
        return finding("warn", clause), _of_pauses(episode, seen, limit, "the picture")[1]
    return found


def _of_pauses(
    episode: Measured, pauses: list[Pause], limit: float | None, subject: str
) -> tuple[Finding, IdleTime | None]:
    if not pauses:
        return NEVER_IDLE
    whole, timed = episode.seconds, bool(episode.rows["hours"])
    idle = min(sum(pause.seconds for pause in pauses), whole)
    long = [pause for pause in pauses if limit is not None and timed and pause.seconds > limit]
    over = min(sum(pause.seconds - (limit or 0) for pause in long), idle)
    time = IdleTime(idle / 3600, over / 3600)

    def frames(chosen: list[Pause]) -> list[tuple[int, int]]:
        longest = sorted(chosen, key=lambda pause: -pause.seconds)[:MAX_SPANS]
        return sorted((pause.first, pause.last) for pause in longest)

    if whole - idle < min(MIN_WORK_S, 0.1 * whole):
        return finding("fail", f"{subject} never moves", frames(pauses)), time
    clause = f"{subject} stands still for {idle / whole:.0%} of the episode"
    clause += f" ({idle:.1f} s)" * timed
    if long:
        clause += f". Pauses stop counting after {limit:g} s, which takes off {over:.1f} s"
    if idle > MOSTLY * whole:
        return finding("warn", clause, frames(pauses)), time
    return finding("warn" if long else "pass", clause, frames(long)), time


def _result(episodes: list[Measured], settings: Settings) -> CheckResult:
    judged = [_judge(episode, settings.profile.thresholds.max_pause_s) for episode in episodes]
    return CheckResult([found for found, _ in judged], idle=[time for _, time in judged])


CHECK = Check(
    name="idle",
    title="Idle time",
    measure_rows=_measure_rows,
    measure_camera=_measure_camera,
    judge=_result,
)
