"""Reads an exported dataset the way that LeRobot does, without Tengate's readers."""

import json

import av
import numpy as np
import pyarrow.parquet as pq

from inspection.export import Options, export


def exported(source, out, *, keep=None, profile=None, progress=None, **options):
    given = {"keep": keep, "profile": profile, "progress": progress}
    export(source, out, Options(**options), jobs=1, **given)
    return Dataset(out)


class Dataset:
    def __init__(self, root):
        self.root = root
        self.info, self.stats, self.manifest = (
            json.loads((root / name).read_text())
            for name in ("meta/info.json", "meta/stats.json", "manifest.json")
        )
        self.episodes = pq.read_table(root / "meta/episodes/chunk-000/file-000.parquet").to_pylist()
        self.tasks = pq.read_table(root / "meta/tasks.parquet")["task"].to_pylist()
        self.table = pq.read_table(sorted(map(str, root.glob("data/*/*.parquet"))))
        self.ids = [row["id"] for row in self.manifest["episodes"]]
        self.left_out = {row["id"]: row["reason"] for row in self.manifest["left_out"]}

    def column(self, name, episode=None):
        values = np.array(self.table[name].to_pylist())
        if episode is None:
            return values
        row = self.episodes[episode]
        return values[row["dataset_from_index"] : row["dataset_to_index"]]

    def pictures(self, episode, key):
        """The grey picture for each row, which must be within LeRobot's tolerance of its time."""
        row = self.episodes[episode]
        place = {name: row[f"videos/{key}/{name}"] for name in ("chunk_index", "file_index")}
        times, frames = decoded(self.root / self.info["video_path"].format(video_key=key, **place))
        asked = row[f"videos/{key}/from_timestamp"] + self.column("timestamp", episode)
        numbers = np.round(asked * self.info["fps"]).astype(int)
        assert np.abs(times[numbers] - asked).max() < 1e-4
        return frames[numbers]


def decoded(path):
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    reformatter = av.video.reformatter.VideoReformatter()
    grey = [reformatter.reformat(frame, format="rgb24").to_ndarray()[..., 1] for frame in frames]
    return np.array([frame.time for frame in frames]), np.array(grey)


def difference(these, those):
    """The mean difference in grey levels of the pair of pictures that differ most."""
    assert these.shape == those.shape
    return np.abs(these.astype(int) - those).mean(axis=(1, 2)).max()
