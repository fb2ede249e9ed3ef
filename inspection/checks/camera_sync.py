"""Does each camera lag the joints by as much as it does in the rig's other episodes?"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from inspection.checks import (
    NO_VIDEO,
    UNREADABLE,
    Check,
    CheckResult,
    DecodedCamera,
    Measured,
    Settings,
    finding,
    holds,
    rigs,
    views,
    worst,
)
from inspection.checks.camera import paused_frames
from inspection.checks.desync import DEAD
from inspection.checks.findings import Finding, Lag
from inspection.checks.lag_calibration import METHOD_ERROR_MS, CameraCalibration
from inspection.checks.pictures import describe, is_torn
from inspection.episodes import Array, Camera, Episode
from inspection.measurement_types import CameraMeasurement
from inspection.profile import Profile
from inspection.signals.dead_readings import spoil_timing
from inspection.signals.movement import Body
from inspection.vision import lag
from inspection.vision.pictures import Footage

# A lag must differ from the baseline by all three: standard errors, milliseconds and frames.
FAIL = (3.5, 30.0, 0.6)
WARN = (2.3, 17.0, 0.35)


def measure(
    episode: Episode, camera: Camera, footage: Footage, held: Array, body: Body | None
) -> CameraMeasurement:
    if body is None or camera.depth or footage.error:
        return {"lag": {}}
    times = episode.times_of(camera, len(held))
    if len(times) < 2 or (np.diff(times) < 0).any():
        return {"lag": {}}
    found: CameraMeasurement = {
        "lag": lag.estimate(footage.motion, held, times, body.positions, body.times)
    }
    if camera.stamped:
        after = np.clip(np.searchsorted(body.times, times), 1, len(body.times) - 1)
        nearest = np.minimum(abs(body.times[after] - times), abs(body.times[after - 1] - times))
        found["stamp_offset_ms"] = round(1000 * float(np.percentile(nearest, 95)), 2)
    return found


@dataclass
class Judged:
    findings: list[Finding] = field(default_factory=list)
    lags: dict[str, Lag | None] = field(default_factory=dict)
    baseline: dict[str, dict[str, float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    episode_lags: list[dict[str, float]] = field(default_factory=list)


def judge(episodes: list[Measured], profile: Profile) -> Judged:
    groups, profile = rigs.comparison_groups(episodes), rigs.with_own_baselines(profile, episodes)
    seen: dict[tuple[str, str], list[CameraMeasurement]] = defaultdict(list)
    copied: dict[tuple[str, str], list[CameraMeasurement]] = defaultdict(list)
    judged = Judged(lags={name: None for episode in episodes for name in episode.cameras})
    mixups = views.mixups(episodes)
    for at, (episode, rig) in enumerate(zip(episodes, groups, strict=True)):
        for name, camera in episode.cameras.items():
            mixup = mixups.get((at, name))
            if camera.get("lag") and camera["fps"] and not (mixup and mixup.kind == "swapped"):
                for group in rig.informs:
                    (copied if episode.copied else seen)[group, name].append(camera)
    # A copy repeats its original's error, so it counts only for a rig that has nothing else.
    seen = copied | seen
    calibrated = {
        key: CameraCalibration([camera["lag"] for camera in seen[key]]) for key in sorted(seen)
    }
    tolerance = profile.thresholds.sync_tolerance_ms
    for (group, name), calibration in calibrated.items():
        offset = median(camera.get("stamp_offset_ms", math.inf) for camera in seen[group, name])
        if pooled := calibration.pooled(tolerance, offset):
            baseline = _baseline(calibration, group, name, profile)
            judged.baseline.setdefault(group, {})[name] = baseline
            so_far = judged.lags[name]
            if group == rigs.WHOLE_DELIVERY or (rigs.WHOLE_DELIVERY, name) not in seen:
                judged.lags[name] = so_far if so_far and so_far.verdict == "missed" else pooled
            elif pooled.verdict == "missed" and not (so_far and so_far.verdict == "missed"):
                # Report the rig that misses the tolerance, which the pooled lag would hide.
                judged.lags[name] = pooled
                judged.notes.append(f"The lag given for camera {name} is that of rig {group}.")
    for at, (episode, rig) in enumerate(zip(episodes, groups, strict=True)):
        timed: dict[str, float] = {}
        found = {
            name: _unless_explained(
                _camera(name, camera, calibrated.get((rig.name, name)), rig.own, profile, timed),
                name,
                camera,
                mixups.get((at, name)),
            )
            for name, camera in episode.cameras.items()
            if "lag" in camera
        }
        judged.episode_lags.append(
            {name: ms for name, ms in timed.items() if found[name].outcome != "not_checked"}
        )
        verdict = worst(list(found.values())) if found else _why_not(episode)
        explained = verdict.outcome == "warn" and spoil_timing(episode.rows)
        judged.findings.append(DEAD if explained else verdict)
    return judged


def _unless_explained(
    found: Finding, name: str, camera: CameraMeasurement, mixup: views.Mixup | None
) -> Finding:
    """A wrong picture fits the joints badly, and that is not the fault of a lag."""
    if mixup and (found.outcome != "pass" or mixup.kind == "swapped"):
        return finding("not_checked", describe(name, mixup))
    # A few torn frames must not excuse a lag that is certain.
    if found.outcome == "warn" and is_torn(camera):
        return finding("not_checked", f"camera {name} has torn frames, and cannot be timed")
    return found


def _baseline(calibration: CameraCalibration, rig: str, name: str, profile: Profile) -> float:
    """The agreed lag, unless the vendor has since repaired it."""
    fixed = profile.baseline.camera_lag_ms[rig].get(name)
    allowed = profile.thresholds.sync_tolerance_ms + METHOD_ERROR_MS
    if fixed is None or abs(calibration.ms) <= min(allowed, abs(fixed)):
        return round(calibration.ms, 1)
    return fixed


def _why_not(episode: Measured) -> Finding:
    if not episode.readable:
        return UNREADABLE
    if episode.undecoded:
        return NO_VIDEO
    return finding("not_checked", "the episode has no video")


def _camera(
    name: str,
    camera: CameraMeasurement,
    rig: CameraCalibration | None,
    rig_name: str,
    profile: Profile,
    timed: dict[str, float],
) -> Finding:
    """Adds the camera's lag to `timed`, if it can be told."""
    if camera["jointless"]:
        return finding("not_checked", "there are no joints to time the picture against")
    if not (fps := camera["fps"]):
        return finding("not_checked", "the format has no rate. Give `fps`")
    reading = rig.read(camera["lag"]) if rig else None
    if rig is None or reading is None:
        return finding(
            "not_checked", "the picture does not follow the joints clearly enough to time"
        )
    baseline = _baseline(rig, rig_name, name, profile)
    ms = rig.centre + reading.departure

    def beyond(errors: float, floor_ms: float, frames: float) -> bool:
        limits = (errors * reading.error, floor_ms, frames * 1000 / fps)
        return abs(ms - baseline) > max(profile.thresholds.sync_tolerance_ms, *limits)

    if reading.weak:
        if not beyond(*WARN):
            return finding(
                "not_checked", "the picture does not follow the joints clearly enough to time"
            )
        clause = "follows the joints less well than in other episodes. Is it this episode's video?"
        return Finding("warn", f"Camera {name} {clause}")
    timed[name] = ms
    clause = f"camera {name} lags the joints by {round(ms)} ± {2 * reading.error:.0f} ms"
    clause += f", against the rig's {round(baseline)} ms"
    if beyond(*FAIL) and not reading.disputed:
        return finding("fail", clause)
    return finding("warn" if beyond(*WARN) else "pass", clause)


def _measure_camera(decoded: DecodedCamera) -> CameraMeasurement:
    episode, camera, footage = decoded.episode, decoded.camera, decoded.footage
    held = holds.repeated(footage, paused_frames(footage, episode.rate_of(camera)))
    return measure(episode, camera, footage, held, decoded.body)


def _result(episodes: list[Measured], settings: Settings) -> CheckResult:
    judged = judge(episodes, settings.profile)
    return CheckResult(
        judged.findings,
        notes=judged.notes,
        camera_lag=judged.lags,
        episode_lags=judged.episode_lags,
        baseline={"camera_lag_ms": judged.baseline},
    )


CHECK = Check(
    name="camera_sync",
    title="Camera sync",
    measure_camera=_measure_camera,
    judge=_result,
    gate_condition="sync",
)
