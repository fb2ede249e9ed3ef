"""Does each camera lag the joints by as much as it does in the rig's other episodes?"""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from statistics import fmean, median
from typing import Literal

import numpy as np

from inspection import lag
from inspection.checks import NO_VIDEO, UNREADABLE, Measured, finding, rigs, worst
from inspection.episodes import Array, Camera, Episode, Json
from inspection.movement import Body
from inspection.pictures import Footage
from inspection.profile import Profile
from inspection.report import Finding, Lag

# Sound estimators differ by about this much, so no verdict on a constant lag is any finer.
METHOD_ERROR_MS = 10.0
# An estimate's standard error is about this share of its `doubt_ms`.
DOUBT_TO_ERROR = 0.3
MAX_ERROR_MS = 40.0
MIN_LEAD = 0.5
# Below this share of the rig's usual fit, the picture may belong to another episode.
MIN_FIT = 0.55
# A departure must pass so many standard errors, so many milliseconds and so much of a frame.
FAIL = (3.5, 30.0, 0.6)
WARN = (2.3, 17.0, 0.35)


def measure(
    episode: Episode, camera: Camera, footage: Footage, held: Array, body: Body | None
) -> Json:
    if body is None or camera.depth or footage.error:
        return {"lag": {}}
    times = episode.times_of(camera, len(held))
    if len(times) < 2 or (np.diff(times) < 0).any():
        return {"lag": {}}
    found: Json = {"lag": lag.estimate(footage.motion, held, times, body.positions, body.times)}
    if camera.stamped:
        after = np.clip(np.searchsorted(body.times, times), 1, len(body.times) - 1)
        nearest = np.minimum(abs(body.times[after] - times), abs(body.times[after - 1] - times))
        found["stamp_offset_ms"] = round(1000 * float(np.percentile(nearest, 95)), 2)
    return found


@dataclass(frozen=True)
class Track:
    """How one estimator behaves on one camera of one rig."""

    centre: float
    error: float
    rise: float


@dataclass(frozen=True)
class Reading:
    """One episode's lag, less the rig's."""

    departure: float
    error: float
    fit: float
    disputed: bool


class Rig:
    """One camera of one rig, calibrated on its own episodes."""

    def __init__(self, estimates: list[Json]) -> None:
        self.alone = len(estimates) < 3
        self.tracks = _by_agreement(estimates) if self.alone else _by_steadiness(estimates)
        self.ms, self.margin, self.episodes = 0.0, 0.0, 0
        readings = [r for e in estimates if (r := self.read(e)) and r.fit >= MIN_FIT]
        near = [r.departure for r in readings if abs(r.departure) < 3 * r.error]
        if not near:
            self.tracks = {}
            return
        weights = [track.error**-2 for track in self.tracks.values()]
        self.centre = fmean([track.centre for track in self.tracks.values()], weights)
        self.ms, self.episodes = self.centre + fmean(near), len(near)
        error = min(track.error for track in self.tracks.values())
        # Close to Student's t, which is not worth importing scipy for.
        self.margin = (1.96 + 2.7 / max(len(near) - 1, 1)) * error / math.sqrt(len(near))

    def read(self, estimate: Json) -> Reading | None:
        votes = sorted(
            (max(t.error, DOUBT_TO_ERROR * e["doubt_ms"]), e["ms"] - t.centre, e["rise"] / t.rise)
            for name, t in self.tracks.items()
            if (e := estimate.get(name))
        )
        if not votes or votes[0][0] > 2 * MAX_ERROR_MS:
            return None
        error, best, _ = votes[0]
        near = [v for v in votes if abs(v[1] - best) < 2.5 * math.hypot(error, v[0])]
        # An estimator that finds no peak at all has found no fit.
        fits = {
            name: estimate.get(name, {}).get("rise", 0) / t.rise for name, t in self.tracks.items()
        }
        return Reading(
            departure=fmean([v[1] for v in near], [v[0] ** -2 for v in near]),
            error=error,
            fit=fmean(fits.values(), [t.error**-2 for t in self.tracks.values()]),
            disputed=any(v[0] < 1.5 * error for v in votes if v not in near),
        )

    def pooled(self, tolerance: float, stamp_offset: float) -> Lag | None:
        if not self.tracks:
            return None
        size, unsure = abs(self.ms), self.margin + METHOD_ERROR_MS
        stamped = stamp_offset <= tolerance and size <= tolerance
        verdict: Literal["met", "missed", "unproven"] = "unproven"
        if size - unsure > tolerance:
            verdict = "missed"
        elif size + unsure <= tolerance or stamped:
            verdict = "met"
        ms, low, high = (round(self.ms + side * self.margin, 1) for side in (0, -1, 1))
        return Lag(ms, low, high, self.episodes, verdict)


def _track(peaks: list[Json]) -> Track:
    lags = [peak["ms"] for peak in peaks]
    floor = DOUBT_TO_ERROR * median(peak["doubt_ms"] for peak in peaks)
    rise = max(median(peak["rise"] for peak in peaks), 1e-4)
    return Track(median(lags), max(rigs.spread(lags), floor, 3.0), rise)


def _by_steadiness(estimates: list[Json]) -> dict[str, Track]:
    """The estimators that beat their decoys, and read much the same in most episodes."""
    tracks = {}
    for name in lag.ESTIMATORS:
        peaks = [estimate[name] for estimate in estimates if name in estimate]
        if len(peaks) < max(3, 0.6 * len(estimates)):
            continue
        track = _track(peaks)
        close = sum(abs(peak["ms"] - track.centre) < 2.5 * MAX_ERROR_MS for peak in peaks)
        steady = track.error <= MAX_ERROR_MS and close >= 0.7 * len(peaks)
        if steady and median(peak["lead"] for peak in peaks) >= MIN_LEAD:
            tracks[name] = track
    return tracks


def _by_agreement(estimates: list[Json]) -> dict[str, Track]:
    """One or two episodes cannot show steadiness, so estimators must be sure and agree."""
    tracks = {}
    for name in lag.ESTIMATORS:
        peaks = [estimate[name] for estimate in estimates if name in estimate]
        if len(peaks) == len(estimates) and all(peak["lead"] >= 0.65 for peak in peaks):
            track = _track(peaks)
            error = max(track.error, abs(peaks[0]["ms"] - peaks[-1]["ms"]) / 2)
            if error <= MAX_ERROR_MS / 2:
                tracks[name] = replace(track, error=error)
    centres = [track.centre for track in tracks.values()]
    return tracks if len(tracks) >= 2 and max(centres) - min(centres) <= 25 else {}


@dataclass
class Judged:
    findings: list[Finding] = field(default_factory=list)
    lags: dict[str, Lag | None] = field(default_factory=dict)
    baseline: dict[str, dict[str, float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def judge(episodes: list[Measured], profile: Profile) -> Judged:
    names = rigs.rig_names(episodes)
    seen: dict[tuple[str, str], list[Json]] = defaultdict(list)
    judged = Judged(lags={name: None for episode in episodes for name in episode.cameras})
    for episode, rig in zip(episodes, names, strict=True):
        for name, camera in episode.cameras.items():
            if camera.get("lag") and camera["fps"]:
                for group in {rig, rigs.WHOLE_DELIVERY}:
                    seen[group, name].append(camera)
    calibrated = {key: Rig([camera["lag"] for camera in seen[key]]) for key in sorted(seen)}
    tolerance = profile.thresholds.sync_tolerance_ms
    for (rig, name), calibration in calibrated.items():
        offset = median(camera.get("stamp_offset_ms", math.inf) for camera in seen[rig, name])
        if pooled := calibration.pooled(tolerance, offset):
            judged.baseline.setdefault(rig, {})[name] = _baseline(calibration, rig, name, profile)
            so_far = judged.lags[name]
            if rig == rigs.WHOLE_DELIVERY:
                judged.lags[name] = pooled
            elif pooled.verdict == "missed" and not (so_far and so_far.verdict == "missed"):
                # One late rig must not hide among the punctual ones.
                judged.lags[name] = pooled
                judged.notes.append(f"The lag given for camera {name} is that of rig {rig}.")
    for episode, rig in zip(episodes, names, strict=True):
        found = [
            _camera(name, camera, calibrated.get((rig, name)), episode.entry.rig, profile)
            for name, camera in episode.cameras.items()
            if "lag" in camera
        ]
        judged.findings.append(worst(found) if found else _why_not(episode))
    return judged


def _baseline(calibration: Rig, rig: str, name: str, profile: Profile) -> float:
    """The agreed lag, unless the vendor has since repaired it."""
    fixed = rigs.agreed(profile.baseline, "camera_lag_ms", rig, name)
    allowed = profile.thresholds.sync_tolerance_ms + METHOD_ERROR_MS
    if fixed is None or abs(calibration.ms) <= min(allowed, abs(fixed)):
        return round(calibration.ms, 1)
    return fixed


def _why_not(episode: Measured) -> Finding:
    if not episode.readable:
        return UNREADABLE
    if episode.cameras and episode.video is None:
        return NO_VIDEO
    return finding("not_checked", "the episode has no video")


def _camera(name: str, camera: Json, rig: Rig | None, rig_name: str, profile: Profile) -> Finding:
    if camera["jointless"]:
        return finding("not_checked", "there are no joints to time the picture against")
    if not camera["fps"]:
        return finding("not_checked", "the format has no rate. Give `fps`")
    reading = rig.read(camera["lag"]) if rig else None
    if rig is None or reading is None:
        return finding(
            "not_checked", "the picture does not follow the joints clearly enough to time"
        )
    baseline = _baseline(rig, rig_name, name, profile)
    ms = rig.centre + reading.departure

    def beyond(errors: float, floor_ms: float, frames: float) -> bool:
        limits = (errors * reading.error, floor_ms, frames * 1000 / camera["fps"])
        return abs(ms - baseline) > max(profile.thresholds.sync_tolerance_ms, *limits)

    if reading.fit < MIN_FIT:
        if not beyond(*WARN):
            return finding(
                "not_checked", "the picture does not follow the joints clearly enough to time"
            )
        clause = "follows the joints less well than in other episodes. Is it this episode's video?"
        return Finding("warn", f"Camera {name} {clause}")
    clause = f"camera {name} lags the joints by {round(ms)} ± {2 * reading.error:.0f} ms"
    clause += f", against the rig's {round(baseline)} ms"
    if beyond(*FAIL) and not reading.disputed:
        return finding("fail", clause)
    return finding("warn" if beyond(*WARN) else "pass", clause)
