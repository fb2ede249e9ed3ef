"""Faults planted in copies of real LeRobot datasets' files, since this check compares files."""

import json
import random
import shutil
import tempfile
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.faults import Rates, recordings
from inspection import Profile, judge
from inspection.readers import reader_for
from inspection.worker.source import Source

EITHER = ("fail", "warn")
TRIALS = 10
EPISODES = "meta/episodes/chunk-000/file-000.parquet"


@contextmanager
def copy_of(recording):
    with tempfile.TemporaryDirectory() as work:
        root = Path(work).resolve() / "copy"
        yield shutil.copytree(recording.delivery.root, root, copy_function=shutil.copyfile)


def results(root, only=None, video=False):
    files = [path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()]
    entries = reader_for("lerobot", root, Profile()).listing(files).entries
    source = Source(root, Profile())
    chosen = entries if only is None else [entries[only]]
    measured = [(e, source.rows(e), source.video(e) if video else None) for e in chosen]
    return judge(measured, checks=["metadata"]).episodes


def retime(path, factor):
    """The same packets at `factor` times their rate."""
    earlier = path.rename(path.with_suffix(".earlier"))
    with av.open(earlier) as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0], opaque=True)
        for packet in source.demux(video=0):
            if packet.dts is not None:
                packet.time_base /= Fraction(factor).limit_denominator(100)
                packet.stream = stream
                target.mux(packet)


def change_column(path, name, change):
    table = pq.read_table(path)
    values = table[name].to_numpy().copy()
    change(values)
    pq.write_table(table.set_column(table.column_names.index(name), name, [values]), path)


def as_v3(root, entries):
    """Describe a v2 dataset's files as v3 does. Returns the records of its episodes."""
    info = json.loads((root / "meta/info.json").read_text())
    info["data_path"] = "data/chunk-000/episode_{file_index:06d}.parquet"
    info["features"] = {k: f for k, f in info["features"].items() if f["dtype"] != "video"}
    (root / "meta/info.json").write_text(json.dumps(info | {"codebase_version": "v3.0"}))
    (root / EPISODES).parent.mkdir(parents=True)
    ends = np.cumsum([0, *(entry.frames for entry in entries)]).tolist()
    return [
        {"episode_index": at, "length": entry.frames, "data/file_index": at}
        | {"dataset_from_index": ends[at], "dataset_to_index": ends[at + 1]}
        for at, entry in enumerate(entries)
    ]


def plant_ranges(rates, recording, chance):
    with copy_of(recording) as root:
        records = as_v3(root, recording.entries)
        for _ in range(TRIALS):
            at, shift = chance.randrange(1, len(records)), chance.choice([-100, -1, 1, 7, 1000])
            keys = chance.sample(["dataset_from_index", "dataset_to_index"], chance.randint(1, 2))
            changed = list(records)
            changed[at] = records[at] | {key: records[at][key] + shift for key in keys}
            pq.write_table(pa.Table.from_pylist(changed), root / EPISODES)
            found = results(root)
            rates.planted("range of rows out by 1 to 1,000", found.pop(at))
            for other in found:
                rates.count("beside those: fail", other.checks["metadata"].outcome == "fail")


def plant_indexes(rates, recording, chance):
    for _ in range(TRIALS):
        at = chance.randrange(len(recording.entries))
        first = chance.randrange(recording.entries[at].frames)
        rows = slice(first, first + chance.choice([1, 10, 10_000]))
        name, step = chance.choice(["task_index", "episode_index"]), chance.choice([1, 3, 50])

        def change(values, rows=rows, step=step):
            values[rows] += step

        with copy_of(recording) as root:
            change_column(root / recording.entries[at].source["data"], name, change)
            rates.planted("wrong task or episode index", results(root, at)[0], EITHER)


def plant_statistics(rates, recording, chance):
    values = np.vstack([episode.action.values for episode in recording.episodes]).astype(float)
    moving = np.flatnonzero(values.std(axis=0) > 0.01).tolist()
    with copy_of(recording) as root:
        for _ in range(2 * TRIALS):
            said = {key: getattr(values, key)(axis=0) for key in ("min", "max", "mean", "std")}
            at = chance.choice([chance.choice(moving), moving])
            key, wrong = chance.choice(
                [
                    ("mean", said["mean"] + chance.choice([1, -3, 50]) * said["std"]),
                    ("std", said["std"] * chance.choice([0, 0.3, 3, 57.3, np.nan])),
                    ("max", said["min"] + chance.choice([0.5, 2]) * np.ptp(values, axis=0)),
                ]
            )
            said[key][at] = wrong[at]
            action = {key: row.tolist() for key, row in said.items()} | {"count": [len(values)]}
            (root / "meta/stats.json").write_text(json.dumps({"action": action}))
            rates.planted("wrong statistics", results(root)[0], EITHER)


def plant_rates(rates, recording, chance):
    for factor in (0.5, 0.97, 1.01, 1.033, 2):
        at = chance.randrange(len(recording.entries))
        with copy_of(recording) as root:
            files = (
                root / clip["file"] for clip in recording.entries[at].source["videos"].values()
            )
            retime(next(file for file in files if file.exists()), factor)
            rates.planted("video at 0.5 to 2 times its rate", results(root, at, True)[0])


def main():
    rates, chance = Rates("metadata"), random.Random(0)
    for recording in recordings("cr5", "g1", "gr1-sim", "g1-joints", "koch", "b601", "droid"):
        rates.sound(recording.judge(checks=["metadata"]).episodes)
        if len(recording.entries) > 1:
            plant_ranges(rates, recording, chance)
            plant_indexes(rates, recording, chance)
            plant_statistics(rates, recording, chance)
            if recording.episodes[0].cameras:
                plant_rates(rates, recording, chance)
    rates.show()
