"""The demo's simulated recordings."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from inspection import synthetic

TASKS = ("Pick into tote", "Open drawer", "Stack totes")
#: Of the cameras in each of the two pilots, in milliseconds.
LAGS = (0, 66)


def archive(folder: Path, camera_lag_ms: int) -> Path:
    """Eight episodes, in one of which a camera freezes. They are made unless they are there."""
    target = folder / f"{camera_lag_ms}.zip"
    if target.exists():
        return target
    takes = [
        synthetic.simulate(
            seed, frames=105, cameras=("front", "wrist"), camera_lag_ms=camera_lag_ms
        )
        for seed in range(8)
    ]
    for number, take in enumerate(takes):
        take.task = TASKS[number % 2]
        take.labels = {"operator": f"Operator {number % 3 + 1}", "rig": f"Rig {number % 2 + 1}"}
    takes[5].pictures["wrist"][30:75] = takes[5].pictures["wrist"][30]
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        made = synthetic.write_lerobot(Path(scratch) / "pilot", takes)
        zipped = Path(shutil.make_archive(str(made), "zip", made))
        # Two processes may both make it, and the one that is being read must stay.
        with suppress(FileExistsError):
            target.hardlink_to(zipped)
    return target
