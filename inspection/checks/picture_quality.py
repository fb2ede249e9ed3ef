"""Can the scene be seen: is it lit, in focus, and there at all?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypedDict

import numpy as np

from inspection.checks import (
    NOT_MEASURED,
    Check,
    CheckResult,
    DecodedCamera,
    Measured,
    Settings,
    finding,
    stored_as,
    views,
    worst,
)
from inspection.checks.camera import BLACK, why_no_pictures
from inspection.checks.findings import Finding
from inspection.episodes import ASSUMED_FPS, Array
from inspection.measurement_types import CameraMeasurement
from inspection.signals.spans import runs
from inspection.vision import quality
from inspection.vision.quality import Quality

SAMPLES = 16
# Levels are from 0 to 255. Where the darkest and brightest parts are this close, nothing shows.
BLANK = 8
DARK = 60
PALE = 140
# In tenths of a pixel, of a picture about 320 wide. Sharp cameras give 12 to 25.
BLURRED = 42
# In a smaller picture, a smooth simulated scene cannot be told from a blurred one.
MIN_FOCUS_SIDE = 160
# The shares of an episode at which a fault warns, and at which a blank picture fails. A camera
# that moves is allowed more, since it comes close to things and blurs as it swings.
FIXED_SHARES = (0.18, 0.5)
MOVING_SHARES = (0.4, 0.8)
MIN_FAIL_S = 1.0
MIN_PEERS = 3
STATES = {
    "blank": "shows nothing but one shade",
    "unlit": "shows nothing but one dark shade",
    "burnt": "is plain white",
    "dark": "is too dark",
    "washed": "is washed out",
    "blurred": "is out of focus or blurred",
}
INVISIBLE = ("blank", "unlit", "burnt")


class Sampled(TypedDict):
    # A packed `Quality` of `SAMPLES` values each, and then whether `camera` counts them as black.
    quality: str
    # The first and last row that the samples span.
    sampled_rows: list[int]


def _measure(decoded: DecodedCamera) -> Mapping[str, object]:
    episode, footage = decoded.episode, decoded.footage
    if (snapshots := footage.snapshots) is None or decoded.camera.depth:
        return {"quality": "", "sampled_rows": []}
    frames = len(footage.decoded)
    evenly = (np.arange(SAMPLES) + 0.5) * frames / SAMPLES
    nearest = np.abs(snapshots.frames - evenly[:, None]).argmin(axis=1)
    black = footage.brightest[snapshots.frames] <= BLACK
    times = episode.times_of(decoded.camera, frames)
    found: Sampled = {
        "quality": views.pack(np.array([*quality.measure(snapshots), black])[:, nearest].ravel()),
        "sampled_rows": [episode.row_at(times.item(end)) for end in (0, -1)],
    }
    return found


def _judge(episodes: list[Measured], settings: Settings) -> CheckResult:
    mixups = views.mixups(episodes)
    found: dict[int, list[Finding]] = defaultdict(list)
    for rig in views.by_rig(episodes):
        cameras: dict[str, dict[int, Sampled]] = defaultdict(dict)
        for at in rig:
            for name, camera in episodes[at].cameras.items():
                if (sampled := stored_as(Sampled, camera)) is None:
                    found[at] += [NOT_MEASURED] if camera.get("width") else []
                elif sampled["quality"] and not camera["placeholder"]:
                    cameras[name][at] = sampled
        for name, seen in cameras.items():
            measured = [episodes[at].cameras[name] for at in seen]
            comparable = np.array([(at, name) not in mixups for at in seen])
            judged = _camera(name, measured, list(seen.values()), comparable)
            for at, findings in zip(seen, judged, strict=True):
                found[at] += findings
    return CheckResult([worst(found[at] or [why_no_pictures(e)]) for at, e in enumerate(episodes)])


def _camera(
    name: str, cameras: list[CameraMeasurement], seen: list[Sampled], comparable: Array
) -> Iterator[list[Finding]]:
    """The findings for one camera, in each of a rig's episodes."""
    packed = views.unpack((each["quality"] for each in seen), len(Quality._fields) + 1, SAMPLES)
    *values, black = packed.transpose(1, 0, 2)
    large = np.array([max(c["width"], c["height"]) >= MIN_FOCUS_SIDE for c in cameras])
    states = _states(Quality._make(values), black > 0, large[:, None], comparable[:, None])
    steadiness = [view["steadiness"] for c in cameras if (view := stored_as(views.View, c))]
    fixed = not views.named_as_moving(name) and np.median(steadiness or [1]) > views.MOVING
    warn_at, fail_at = FIXED_SHARES if fixed else MOVING_SHARES
    poor = np.any(list(states.values()), axis=0).mean(axis=1)
    for at, camera in enumerate(cameras):
        if black[at].all():
            yield []
        elif poor[at] < warn_at:
            yield [finding("pass", "the pictures are lit and in focus")]
        else:
            mine = {state: samples[at] for state, samples in states.items()}
            yield [_fault(name, camera, seen[at], mine, fail_at)]


def _states(seen: Quality, black: Array, large: Array, comparable: Array) -> dict[str, Array]:
    """For each of `STATES`, episodes × samples. A sample is in one state at most."""
    contrast = seen.high - seen.low
    nothing = seen.brightest - seen.darkest <= BLANK
    dark = (seen.high < DARK) & (seen.brightest < 2.5 * DARK)
    hazy = (seen.darkest > PALE) | ((seen.darkest > 90) & (seen.brightest - seen.darkest < 50))
    # Thin shapes on white leave no cell dark, and are no less visible for that.
    drawn = (seen.white > 40) & (seen.flat > 75) & (seen.brightest - seen.darkest > 70)
    washed = (hazy & ~drawn) | ((seen.white > 40) & (seen.flat < 50))
    blurred = large & (seen.edge_width > BLURRED)
    usable = comparable[:, 0] & ((nothing | black).mean(axis=1) < 0.5)
    if usable.sum() >= MIN_PEERS:
        usual = Quality._make(np.median(np.median(v[usable], axis=1)) for v in seen)
        dark |= comparable & (seen.middle < 0.45 * usual.middle) & (seen.high < 0.45 * usual.high)
        raised = (seen.low > usual.low + 50) & (contrast < 0.55 * (usual.high - usual.low))
        washed |= comparable & (raised | (seen.white > usual.white + 35))
        blurred |= comparable & (seen.edge_width > max(1.5 * usual.edge_width, 30))
    states = {
        "unlit": nothing & (seen.brightest < DARK),
        "burnt": nothing & (seen.darkest > 235),
        "blank": nothing,
        "dark": dark,
        "washed": washed,
        # The edges of a faint picture are too weak to measure.
        "blurred": blurred & (seen.brightest - seen.darkest > 30),
    }
    # Black frames are the fault of the check `camera`.
    taken = black
    for state, samples in states.items():
        states[state], taken = samples & ~taken, taken | samples
    return states


def _fault(
    name: str, camera: CameraMeasurement, seen: Sampled, states: dict[str, Array], fail_at: float
) -> Finding:
    invisible = np.any([states[state] for state in INVISIBLE], axis=0)
    seconds = invisible.mean() * camera["frames"] / (camera["fps"] or ASSUMED_FPS)
    fails = invisible.mean() >= fail_at and seconds >= MIN_FAIL_S
    state = max(INVISIBLE if fails else states, key=lambda state: states[state].sum())
    samples = invisible if fails else np.any(list(states.values()), axis=0)
    extent = "throughout" if samples.all() else f"for about {samples.mean():.0%} of the episode"
    first, last = seen["sampled_rows"]
    rows = np.linspace(first, last + 1, SAMPLES + 1).astype(int).tolist()
    spans = [(rows[a], max(rows[b + 1] - 1, rows[a])) for a, b in runs(samples)]
    return finding("fail" if fails else "warn", f"camera {name} {STATES[state]} {extent}", spans)


CHECK = Check(
    name="picture_quality",
    title="Picture quality",
    measure_camera=_measure,
    judge=_judge,
    gate_condition="frame_drops",
    explains=("camera", "camera_sync"),
)
