"""Real episodes written as HDF5, with a mark of failure in each form that vendors use."""

import tempfile
from pathlib import Path

import h5py
import numpy as np

from benchmarks.faults import Rates, Recording, recordings

# Where the file goes, its attributes, and whether each row carries the mark.
MARKS = {
    "an attribute": lambda ok: ("{}.h5", {"success": ok}, False),
    "a word": lambda ok: ("{}.h5", {"outcome": "success" if ok else "failed"}, False),
    "a dataset": lambda ok: ("{}.h5", {}, True),
    "a folder": lambda ok: (f"{'success' if ok else 'failure'}/{{}}.h5", {}, False),
}


def write(folder, episodes, mark):
    """Every other episode is marked as failed."""
    for number, episode in enumerate(episodes):
        succeeded = number % 2 == 0
        name, attributes, by_row = mark(succeeded)
        (path := folder / name.format(number)).parent.mkdir(exist_ok=True)
        with h5py.File(path, "w") as file:
            file["state"], file["action"] = episode.state.values, episode.action.values
            file.attrs.update(attributes, fps=episode.fps)
            if by_row:
                file["success"] = (np.arange(episode.frames) > episode.frames - 5) & succeeded


def main():
    rates = Rates("success")
    for recording in recordings("koch", "cr5", video=False):
        for form, mark in MARKS.items():
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder), recording.episodes, mark)
                results = Recording(folder, video=False).judge(checks=["success"]).episodes
            for result in results:
                if int(result.id.rpartition("/")[2]) % 2:
                    rates.planted(f"marked by {form}", result, ("warn",))
                else:
                    rates.sound([result])
    rates.show()
