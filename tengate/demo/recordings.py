"""The demo's simulated deliveries, and the faults that are planted in them."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from inspection import synthetic
from inspection.episodes import Array
from tengate.demo.filming import CAMERAS, MATS, Film
from tengate.demo.instructions import BLOCK_TASKS, SITES
from tengate.demo.motion import Attempt

FPS = 30
#: Seconds, by seed.
PADDING = {201: 4.2, 203: 3.4, 204: 4.6, 207: 3.8, 208: 4.0, 209: 3.1}


@dataclass(frozen=True)
class Script:
    """What to record for one episode. Two with the same seed are copies."""

    seed: int
    camera_lag_ms: float = 0
    #: Recorded after the task is done, while nothing moves.
    idle_s: float = 0
    #: Cut from the start, as one would to disguise a copy.
    trimmed_s: float = 0
    wrist_freezes: bool = False
    is_filmed: bool = True


def _scripts(first: int, count: int, faults: dict[int, Script], **usual: bool) -> list[Script]:
    return [faults.get(seed) or Script(seed, **usual) for seed in range(first, first + count)]


#: By the name of the archive, in the order in which the demo needs them.
DELIVERIES = {
    "arcline-pilot": _scripts(100, 12, {107: Script(107, wrist_freezes=True)}),
    "corvid-pilot": [
        replace(script, camera_lag_ms=64)
        for script in _scripts(
            200,
            12,
            {
                **{seed: Script(seed, idle_s=idle) for seed, idle in PADDING.items()},
                205: Script(205, wrist_freezes=True),
                210: Script(200),
                211: Script(202, trimmed_s=0.4),
            },
        )
    ],
    "reference": _scripts(300, 12, {}, is_filmed=False),
    "baseline": _scripts(400, 4, {}, is_filmed=False),
    "first-lot": _scripts(500, 6, {}),
    "latest-lot": _scripts(
        600, 9, {602: Script(602, wrist_freezes=True), 607: Script(607, camera_lag_ms=133)}
    ),
}


def archive(folder: Path, name: str) -> Path:
    """One of `DELIVERIES`, as a zipped LeRobot dataset. It is made unless it is there."""
    target = folder / f"{name}.zip"
    if not target.exists():
        takes = [_record(script) for script in DELIVERIES[name]]
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            made = synthetic.write_lerobot(Path(scratch) / name, takes, fps=FPS, crf="26")
            Path(shutil.make_archive(str(made), "zip", made)).replace(target)
    return target


def _record(script: Script) -> synthetic.SyntheticEpisode:
    random, seed = np.random.default_rng(script.seed), script.seed
    task, site = seed % len(BLOCK_TASKS), seed // 2 % len(MATS)
    attempt = Attempt(seed, len(BLOCK_TASKS), task)
    frames = round((attempt.seconds + script.idle_s - script.trimmed_s) * FPS)
    # A real clock wavers. One that does not is taken to be computed, and proves no rate.
    clock = np.arange(frames) / FPS + np.append(0, random.uniform(-4e-5, 4e-5, frames - 1))
    commanded = clock + script.trimmed_s
    moved = commanded - synthetic.SERVO_LAG_S
    pictures = {}
    for camera in CAMERAS if script.is_filmed else ():
        seen = moved - script.camera_lag_ms / 1000
        if script.wrist_freezes and camera == "wrist":
            seen[45:95] = seen[45]
        pictures[camera] = cast(Array, Film(attempt, camera, seen, MATS[site]))
    state = attempt.joints(moved)
    return synthetic.SyntheticEpisode(
        state=state + random.normal(0, 1e-4, state.shape),
        action=attempt.joints(commanded),
        times=clock,
        pictures=pictures,
        task=BLOCK_TASKS[task],
        labels={
            "site": SITES[site],
            "rig": f"Rig {site + 1}",
            "operator": f"Operator {seed // 4 % 3 + 1}",
        },
    )
