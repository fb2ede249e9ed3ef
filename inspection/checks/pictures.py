"""Are the pictures whole, in the right colours, and from the camera that they are filed under?"""

from collections.abc import Iterator, Mapping
from typing import TypedDict, cast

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
from inspection.checks.camera import why_no_pictures
from inspection.checks.findings import Finding
from inspection.checks.views import Mixup, View
from inspection.episodes import Array
from inspection.measurement_types import CameraMeasurement, Span
from inspection.signals.spans import longest
from inspection.vision import scene
from sheets.words import count

# Of the packed hues: a picture with less colour than this may look the same either way.
MIN_COLOUR = 20
# Of the packed tints: how far from the median a part must be to count, and how many must.
MIN_TINT = 15
MIN_TINTED_PARTS = 10


class Tears(TypedDict):
    torn_frames: int
    torn: list[Span]


class Colours(View):
    """Packed arrays: see `scene.colours`."""

    tint: str
    hues: str


def _measure(decoded: DecodedCamera) -> Mapping[str, object]:
    episode, footage = decoded.episode, decoded.footage
    torn = np.zeros(len(footage.decoded), bool)
    torn[footage.torn] = True
    times = episode.times_of(decoded.camera, len(torn))
    spans = [[episode.row_at(times.item(end)) for end in span] for span in longest(torn)]
    found: dict[str, object] = {"torn_frames": len(footage.torn), "torn": spans}
    if (view := views.measure(decoded)) and footage.snapshots:
        tint, hues = scene.colours(footage.snapshots)
        found |= {**view, "tint": views.pack(tint), "hues": views.pack(hues)}
    return found


def is_torn(camera: CameraMeasurement) -> bool:
    tears = stored_as(Tears, camera)
    return bool(tears and tears["torn_frames"] and not camera["depth"])


def _judge(episodes: list[Measured], settings: Settings) -> CheckResult:
    mixups = views.mixups(episodes)
    exchanged: set[tuple[int, str]] = set()
    compared: set[int] = set()
    misnamed: dict[int, str] = {}
    for rig in views.by_rig(episodes):
        cameras = views.by_camera(episodes, rig)
        for name, seen in cameras.items():
            numbers = [at for at in seen if (at, name) not in mixups]
            if len(numbers) >= 3:
                compared.update(numbers)
                wrong = _exchanged([cast(Colours, seen[at]) for at in numbers])
                exchanged |= {(numbers[at], name) for at in wrong}
        if clause := _misnamed(cameras):
            misnamed |= dict.fromkeys(rig, clause)

    def findings(at: int, episode: Measured) -> Iterator[Finding]:
        for name, camera in episode.cameras.items():
            if camera["depth"] or not camera.get("width"):
                continue
            if (tears := stored_as(Tears, camera)) is None:
                yield NOT_MEASURED
                continue
            if mixup := mixups.get((at, name)):
                yield finding("warn", describe(name, mixup))
            elif at in misnamed:
                yield finding("warn", misnamed[at])
            if (at, name) in exchanged:
                clause = "has red and blue exchanged, unlike in the rig's other episodes"
                yield finding("warn", f"camera {name} {clause}")
            if torn := tears["torn_frames"]:
                clause = f"has {count(torn, 'torn frame')} of {camera['frames']:,}"
                cause = "the picture is damaged from one row on"
                yield finding("warn", f"camera {name} {clause}: {cause}", tears["torn"])
            yield COMPARED if at in compared else NOT_COMPARED

    return CheckResult(
        [worst([*findings(at, e)] or [why_no_pictures(e)]) for at, e in enumerate(episodes)]
    )


COMPARED = finding("pass", "no torn frames, and no sign of mixed-up cameras or colours")
NOT_COMPARED = finding(
    "pass", "no torn frames or copied cameras. Too few episodes show a view to compare colours"
)


def describe(name: str, mixup: Mixup) -> str:
    pair = "cameras {} and {}".format(*sorted((name, mixup.other)))
    if mixup.kind == "copied":
        return f"{pair} show the same pictures, so one is a copy of the other"
    return f"{pair} are swapped, compared with the rig's other episodes"


def _misnamed(cameras: dict[str, dict[int, View]]) -> str:
    """Two cameras that are swapped in every episode can only be told by their names."""
    on_arm = [name for name in cameras if views.ON_ARM.search(name)]
    steadiness = {name: [view["steadiness"] for view in s.values()] for name, s in cameras.items()}
    # With two arms, one may stay idle.
    if len(on_arm) != 1 or len(still := steadiness[on_arm[0]]) < 3 or min(still) < views.FIXED:
        return ""
    for name, found in steadiness.items():
        if not views.named_as_moving(name) and max(found) <= views.MOVING:
            clause = f"camera {on_arm[0]} stands still in every episode while camera {name} moves"
            return f"{clause}, so they may be swapped"
    return ""


def _exchanged(seen: list[Colours]) -> list[int]:
    """The episodes whose colours match the others' only once red and blue are put back."""
    peers, layouts = views.peers_of(len(seen)), views.layouts(list(seen))
    same_scene = layouts @ layouts[peers].T > 0.6
    tints = views.unpack((each["tint"] for each in seen), *scene.TINT_GRID) - 128
    tints = tints.reshape(len(seen), -1)
    as_is, put_back = _hue_distances(views.unpack((each["hues"] for each in seen), scene.HUES))
    # A blue room among wooden ones is no fault, so another scene must match more closely.
    by_hue = (put_back < np.where(same_scene, 0.25, 0.12)) & (put_back < 0.6 * as_is)
    by_hue &= views.unit(tints) @ views.unit(tints)[peers].T < -0.4
    # The things on a table change, and its surroundings do not. Taking out the median tint takes
    # out the white balance.
    tints -= np.median(tints, axis=1, keepdims=True)
    signs = np.sign(tints) * (np.abs(tints) > MIN_TINT)
    tinted, balance = np.abs(signs) @ np.abs(signs[peers]).T, signs @ signs[peers].T
    placed = same_scene & (tinted >= MIN_TINTED_PARTS)
    differ = by_hue | (placed & (balance < -0.7 * tinted) & (put_back < as_is))
    agree = ((as_is <= put_back) & (as_is < 0.3)) | (placed & (balance > 0.3 * tinted))
    return np.flatnonzero(views.outvoted(agree & ~differ, differ)).tolist()


def _hue_distances(hues: Array) -> list[Array]:
    """From 0 to 1, episodes × peers: as the hues are, and with red and blue put back."""
    peers = views.peers_of(len(hues))
    sizes = np.linalg.norm(hues, axis=1, keepdims=True)
    found = []
    for these in (hues, hues[:, ::-1]):
        squared = sizes**2 + sizes[peers].T ** 2 - 2 * these @ hues[peers].T
        found.append(np.sqrt(np.maximum(squared, 0)) / np.maximum(sizes + sizes[peers].T, 1))
    return [found[0], np.where(sizes > MIN_COLOUR, found[1], 1)]


CHECK = Check(name="pictures", title="Wrong pictures", measure_camera=_measure, judge=_judge)
