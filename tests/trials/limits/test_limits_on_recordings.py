"""A small recording that declares or expands to a huge one costs only its own episode."""

import json
import struct
import zlib

import numpy as np
import pytest
from tfrecord.writer import TFRecordWriter

from inspection.synthetic import simulate, write_lerobot
from tests.inspection import deliveries, formats
from tests.system.installation import Workspace
from tests.trials.limits import bombs
from tests.trials.limits.bombs import MB
from tests.trials.memory import measured

MEMORY = "limit of 2,000 MB of memory"


def lerobot(rows, width):
    def write(folder):
        deliveries.delivery(folder, episodes=1, cameras=(), seed=5)
        file = next(folder.rglob("data/*/*.parquet"))
        bombs.constant_table(file, rows, observation__state=width, action=width, timestamp=0)

    return write


def episode_table(folder):
    deliveries.delivery(folder, episodes=1, cameras=(), seed=5, version="v3.0")
    table = next(folder.glob("meta/episodes/*/*.parquet"))
    bombs.constant_table(table.with_name("file-001.parquet"), 16 * MB, episode_index=0, length=0)


def zlib_tensors(folder):
    formats.write_rlds(folder, {"train": [[deliveries.take(5, cameras=())]]}, "zlib")
    steps = [zlib.compress(bytes(200 * MB))] * 20
    writer = TFRecordWriter(str(next(folder.glob("*.tfrecord*"))))
    writer.write({"steps/observation/state": (steps, "byte"), "steps/is_first": ([0] * 20, "int")})
    writer.close()


def hdf5(datasets, *options):
    return lambda folder: bombs.hdf5(folder / "a.h5", datasets, *options)


def record(kind, size):
    return struct.pack("<BQ", kind, size) + bytes(size)


#: Each writes the bad part, and gives the limit that it passes and the megabytes that it may take.
CASES = {
    "16 million constant rows": (lerobot(16 * MB, 6), MEMORY, 300),
    "rows that only the cap stops": (lerobot(9 * MB, 6), MEMORY, 2100),
    "a table of 16 million episodes": (episode_table, "limit of 500,000 records", 300),
    "41 datasets": (hdf5({f"obs/joint_{n}": (MB, 30) for n in range(41)}), "limit of 1,000", 300),
    "unwritten frames": (hdf5({"obs/image": (MB, 48, 64, 3)}, "u1"), "limit of 1,000", 300),
    "unwritten rows": (hdf5({"action": (MB, 7)}), "limit of 1,000", 300),
    "constant frames": (hdf5({"obs/image": (MB, 8, 8)}, "u1", 9), "for that size", 300),
    "many MCAP records": (
        lambda folder: bombs.mcap(folder / "a.mcap", record(5, 22) * MB, 100),
        "records for a file of its size",
        300,
    ),
    "large MCAP records": (
        lambda folder: bombs.mcap(folder / "a.mcap", record(9, 100 * MB), 100),
        "bytes for a file of its size",
        700,
    ),
    "a compressed bag": (
        lambda folder: bombs.zstd_zeros(folder / "a.db3.zstd", b"SQLite format 3\0", 10),
        "bytes for a file of its size",
        300,
    ),
    "zlib tensors": (zlib_tensors, MEMORY, 2100),
}


@pytest.mark.parametrize("case", CASES)
def test_a_recording_that_expands_costs_only_its_episode(tmp_path, case):
    write, limit, megabytes = CASES[case]
    deliveries.delivery(tmp_path / "lot/sound", episodes=2, cameras=())
    (tmp_path / "lot/bad").mkdir()
    write(tmp_path / "lot/bad")

    done = measured(Workspace(tmp_path), "inspect", tmp_path / "lot", "--json")

    usable = {episode["id"]: episode["usable"] for episode in json.loads(done.output)["episodes"]}
    assert (usable["sound/0"], usable["sound/1"]) == (True, True)
    assert limit in done.output
    assert done.megabytes < megabytes
    assert done.processor_seconds < 30


def test_a_sound_recording_of_eight_hours_passes(tmp_path):
    take = simulate(0, frames=9000, cameras=())
    # Forwards and backwards in turn, so that the joints never jump.
    take.state, take.action = (np.vstack([v, v[::-1]] * 48) for v in (take.state, take.action))
    take.times = np.arange(len(take.state)) / 30
    write_lerobot(tmp_path / "lot", [take])

    done = measured(Workspace(tmp_path), "inspect", tmp_path / "lot", "--json")

    [episode] = json.loads(done.output)["episodes"]
    assert (episode["hours"], episode["checks"]["structure"]["outcome"]) == (8, "pass")
