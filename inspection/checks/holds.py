"""Tells a camera that holds a frame from one that looks at a still scene."""

import numpy as np

from inspection.episodes import Array
from inspection.signals.spans import runs
from inspection.vision.pictures import CODEC_NOISE, Footage

# In grey levels. A live sensor's noise survives most codecs; a held frame has none.
IDENTICAL = 1.0
MIN_JUMP = 3.0
HELD_SHARE_OF_JUMP = 0.3
PAUSE_S = 0.4
# After so many held frames, the frame that follows the jump has under this share of its energy.
MIN_STALL, CATCH_UP_SHARE = 3, 0.9


def pauses(footage: Footage, fps: float) -> list[list[int]]:
    """Runs of frames in which the picture stays put for longer than a slow camera would."""
    return [run for run in runs(footage.still) if run[1] - run[0] + 1 >= max(PAUSE_S * fps, 3)]


def repeated(footage: Footage, paused: Array) -> Array:
    """Frames that change little until the next one jumps.

    A fixed threshold would miss many: a repeat that is encoded as a key frame differs from its
    original by as much as slow motion does.
    """
    change = footage.change.tolist()
    held = np.zeros(len(change), bool)
    limit = 0.0
    for at in range(len(change) - 1, 0, -1):
        if paused[at]:
            limit = 0.0
        elif change[at] < limit:
            held[at] = True
        else:
            limit = min(HELD_SHARE_OF_JUMP * change[at], CODEC_NOISE) * (change[at] >= MIN_JUMP)
    # A camera that stalled then catches up. A scene that starts to move only gets faster.
    for first, last in runs(held):
        jump, following = footage.energy[last + 1 : last + 2], footage.energy[last + 2 : last + 3]
        live = last - first + 1 >= MIN_STALL and min(change[first : last + 1]) > IDENTICAL
        if live and (following > CATCH_UP_SHARE * jump).any():
            held[first : last + 1] = False
    return held & footage.decoded


def verdict(footage: Footage, run: list[int], moving: Array | None, idle_arm: bool) -> str:
    """Whether a pause in the picture is "frozen", "doubtful", or "" for motion out of view.

    `moving` is None without joints. With an idle arm, this may be the camera on its wrist.
    """
    first, last = run
    energy = footage.energy
    # Not the median: with a key frame every other frame, only half of the frames are identical.
    if np.percentile(footage.change[first : last + 1], 40) > IDENTICAL:
        return ""
    # When a camera comes back, it catches up with the scene in one jump.
    after = energy[last + 2 : last + 7]
    if len(after) and energy[last + 1] > 2.5 * max(after.max(), energy[first : last + 1].max()):
        return "frozen"
    # Real motion fades in and out. Motion that stops and resumes abruptly means a frozen camera.
    changing = energy[1:][~footage.still[1:]]
    fast = 0.5 * np.median(changing) if len(changing) else np.inf
    stops = first > 2 and energy[first - 2 : first].max() > fast
    if stops and len(after) and energy[last + 1] > 2 * fast:
        return "frozen"
    if moving is None or idle_arm:
        return "doubtful" if stops or last - first + 2 >= len(energy) else ""
    never_returns = last == len(energy) - 1 and moving[first:].sum() > moving.sum() / 2
    return "frozen" if stops or never_returns else "doubtful"
