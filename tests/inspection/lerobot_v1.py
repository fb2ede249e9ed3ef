"""Writes LeRobot v1, in two shards that part in the middle of the rows."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from inspection.synthetic import write_video


def write_lerobot_v1(folder, takes, shards="arrow"):
    rows = []
    for number, take in enumerate(takes):
        files = {
            name: f"videos/observation.images.{name}_episode_{number:06}.mp4"
            for name in take.pictures
        }
        for name, file in files.items():
            write_video(folder / file, take.pictures[name], 30)
        for at, time in enumerate(take.times.tolist()):
            row = {"observation.state": take.state[at].tolist(), "action": take.action[at].tolist()}
            row |= {"episode_index": number, "frame_index": at, "timestamp": time}
            for name, file in files.items():
                row[f"observation.images.{name}"] = {"path": file, "timestamp": time}
            rows.append(row)
    table = pa.Table.from_pylist(rows)
    for name in ("meta_data", "train" if shards == "arrow" else "data"):
        (folder / name).mkdir(parents=True)
    (folder / "meta_data/info.json").write_text(json.dumps({"fps": 30, "video": True}))
    for number, half in enumerate((table[: len(rows) // 2], table[len(rows) // 2 :])):
        if shards == "parquet":
            pq.write_table(half, folder / f"data/train-{number:05}-of-00002.parquet")
            continue
        path = folder / f"train/data-{number:05}-of-00002.arrow"
        with pa.ipc.new_stream(path, half.schema) as stream:
            stream.write_table(half, max_chunksize=25)
    return folder
