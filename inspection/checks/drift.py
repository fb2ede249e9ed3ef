"""Does each fixed camera stay where it was, from one of a rig's episodes to the next?"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from inspection.checks import (
    NOT_MEASURED,
    Check,
    CheckResult,
    Measured,
    Settings,
    finding,
    stored_as,
    views,
    worst,
)
from inspection.checks.camera import why_no_pictures
from inspection.checks.findings import Finding
from inspection.checks.pictures import Tears, describe
from inspection.checks.views import View
from inspection.episodes import Array
from inspection.vision import alignment
from inspection.vision.snapshots import GRID
from sheets.words import count

# As a share of the picture's width.
MIN_SHIFT = 0.01
# Low, because large arms may make most of a fixed camera's edges.
MIN_STEADINESS = 0.2
MIN_SETTLED = 0.8
# A camera that is in a new place in more of its episodes than this is carried, not fixed.
MAX_RESTLESS = 0.5
# Episodes of so many scenes may take turns.
OPEN_SCENES = 4
MAX_NOTES = 5
MOVES = finding("not_checked", "no camera is known to be fixed")
ALONE = finding("not_checked", "no other episode of the rig shows the same scene")
COPIED = finding("not_checked", "a copy does not show where the camera stood")


@dataclass
class Stay:
    """Consecutive episodes of one scene in which the camera is in one place."""

    pattern: Array
    latest: Array
    episodes: list[int]

    @property
    def ends(self) -> list[Array]:
        """The patterns of its first and last episodes."""
        return [self.pattern, self.latest][: len(self.episodes)]


def _judge(episodes: list[Measured], settings: Settings) -> CheckResult:
    mixups = views.mixups(episodes)
    found: dict[int, list[Finding]] = defaultdict(list)
    notes = []
    for rig in views.by_rig(episodes):
        for name, seen in views.by_camera(episodes, rig).items():
            for at in (at for at in seen if (at, name) in mixups):
                found[at].append(finding("not_checked", describe(name, mixups[at, name])))
            seen = {
                at: view
                for at, view in seen.items()
                if (at, name) not in mixups and not episodes[at].copied
            }
            steadiness = median([view["steadiness"] for view in seen.values()] or [0])
            if views.named_as_moving(name) or steadiness < MIN_STEADINESS:
                continue
            scenes = _scenes(seen)
            settled = sum(len(s.episodes) for stays in scenes for s in stays if s.episodes[1:])
            # A camera on a robot that stands in place sways, and seldom comes to rest twice alike.
            if steadiness < views.FIXED and settled < MIN_SETTLED * len(seen):
                continue
            for stays in scenes:
                notes += _report(name, stays, episodes, seen, found)
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"Cameras shifted {count(len(notes) - MAX_NOTES, 'more time')}."]
    findings = [worst(found[at] or [_why_not(episode)]) for at, episode in enumerate(episodes)]
    return CheckResult(findings, notes=notes)


def _why_not(episode: Measured) -> Finding:
    if episode.copied and episode.video:
        return COPIED
    decoded = [camera for camera in episode.cameras.values() if camera.get("width")]
    if decoded and not any(stored_as(Tears, camera) for camera in decoded):
        return NOT_MEASURED
    return MOVES if any(stored_as(View, camera) for camera in decoded) else why_no_pictures(episode)


def _scenes(seen: dict[int, View]) -> list[list[Stay]]:
    """The episodes by scene, and within a scene by where the camera stood."""
    scenes: list[list[Stay]] = []
    for at, view in seen.items():
        pattern = alignment.detail(views.unpack([view["background"]], *GRID)[0])
        for age, stays in enumerate(scenes[: -OPEN_SCENES - 1 : -1], start=1):
            if (moved := _has_moved(stays, pattern)) is None:
                continue
            if moved:
                stays.append(Stay(pattern, pattern, [at]))
            else:
                stays[-1].latest = pattern
                stays[-1].episodes.append(at)
            scenes.append(scenes.pop(-age))
            break
        else:
            scenes.append([Stay(pattern, pattern, [at])])
    return scenes


def _has_moved(stays: list[Stay], pattern: Array) -> bool | None:
    """Whether the camera has left the last of `stays`. None for another scene.

    A resting arm can hide most of what two episodes share, so several are tried.
    """
    stay = stays[-1]
    # The stay's first episode comes first, so that a slow creep adds up.
    if (shift := _first_shift(stay.ends, [pattern])) is not None:
        return shift >= MIN_SHIFT
    for earlier in stays[-2:-1]:
        if (shift := _first_shift(earlier.ends, [pattern])) is not None:
            known = _first_shift(earlier.ends, stay.ends)
            return known is None or abs(shift - known) >= MIN_SHIFT
    return None


def _first_shift(before: list[Array], after: list[Array]) -> float | None:
    shifts = (alignment.shift(one, other) for one in before for other in after)
    return next((shift for shift in shifts if shift is not None), None)


def _report(
    name: str,
    stays: list[Stay],
    episodes: list[Measured],
    seen: dict[int, View],
    found: dict[int, list[Finding]],
) -> list[str]:
    """Adds a finding for each episode of one scene, and returns a note for each shift."""
    numbers = [at for stay in stays for at in stay.episodes]
    home = next((stay for stay in stays if len(stay.episodes) > 1), None)
    if home is None or len(stays) - 1 > MAX_RESTLESS * len(numbers):
        for at in numbers:
            found[at].append(ALONE if len(numbers) == 1 else MOVES)
        return []
    notes, origin = [], episodes[home.episodes[0]].entry
    for stay in stays:
        shift = 0.0 if stay is home else _first_shift(home.ends, stay.ends)
        if shift is not None and shift < MIN_SHIFT:
            result = finding("pass", "the fixed cameras have not shifted")
        else:
            first, last = (episodes[stay.episodes[end]] for end in (0, -1))
            amount = ""
            if shift is not None:
                share = shift * seen[stay.episodes[0]]["picture_share"]
                pixels = share * first.cameras[name]["width"]
                amount = f" by about {pixels:.0f} px ({share:.1%} of its width)"
            where = f" of rig {origin.rig}" if origin.rig else ""
            when = f"from episode {first.entry.id} to {last.entry.id}"
            when = f"in episode {first.entry.id}" if first is last else when
            clause = f"camera {name}{where} is shifted{amount} {when}"
            result = finding("warn", f"{clause}, compared with episode {origin.id}")
            notes.append(result.reason)
        for at in stay.episodes:
            found[at].append(result)
    return notes


CHECK = Check(name="drift", title="Camera drift", judge=_judge)
