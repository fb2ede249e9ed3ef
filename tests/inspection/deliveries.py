"""Small generated deliveries, healthy or with named faults, for any package's tests.

delivery(tmp_path / "lot", episodes=6, faults={2: "frozen", 4: "nan"})
"""

import copy
import functools
import shutil
from pathlib import Path

import numpy as np

from inspection.synthetic import simulate, write_lerobot

FRONT = "observation.images.front"
_simulate = functools.lru_cache(maxsize=64)(simulate)


def take(seed, **options):
    """A healthy episode of the caller's own to spoil."""
    return copy.deepcopy(_simulate(seed, **options))


def _frozen(take):
    clip = next(iter(take.pictures.values()))
    clip[20:95] = clip[20]


def _black(take):
    for clip in take.pictures.values():
        clip[:] = 0


def _nan(take):
    take.state[10:12, 1] = np.nan


def _gap(take):
    take.times[40:] += 1


def _short(take):
    take.state, take.action, take.times = take.state[:20], take.action[:20], take.times[:20]
    take.pictures = {name: clip[:20] for name, clip in take.pictures.items()}


def _stuck_gripper(take):
    take.state[:, -1] = 0


def _desync(take):
    take.action = np.concatenate([take.action[4:], take.action[-1:].repeat(4, axis=0)])


def _late_camera(take):
    take.pictures = {name: delayed(clip, 2) for name, clip in take.pictures.items()}


def delayed(values, frames):
    return np.concatenate([values[:1].repeat(frames, axis=0), values[:-frames]])


FAULTS = {
    "frozen": _frozen,  # camera
    "black": _black,  # camera
    "nan": _nan,  # structure
    "gap": _gap,  # timestamps
    "short": _short,  # length, given five episodes
    "stuck_gripper": _stuck_gripper,  # gripper
    "desync": _desync,  # desync
    "late_camera": _late_camera,  # camera_sync
}


def delivery(folder, *, episodes=5, faults=None, version="v2.1", seed=0, labels=None, **options):
    """Write a LeRobot delivery, by default of four-second episodes, and return its folder.

    `faults` maps an episode's number to a key of FAULTS, or to a function that changes its take.
    `labels(number)` gives its site, operator and rig. Another `seed` gives other episodes.
    The other options are those of `simulate`: frames, fps, cameras (a tuple), camera_lag_ms.
    """
    takes = [take(seed * 10_000 + number, **options) for number in range(episodes)]
    for number, each in enumerate(takes):
        each.labels = labels(number) if labels else {}
    for number, fault in (faults or {}).items():
        FAULTS.get(fault, fault)(takes[number])
    return write_lerobot(Path(folder), takes, fps=options.get("fps", 30), version=version)


def zipped(folder):
    """The folder as a zip beside it, wrapped in its own name as a desktop would."""
    return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))
