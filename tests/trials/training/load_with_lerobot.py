"""Runs in LeRobot's environment. For each folder, saves what its loader gives as FOLDER.npz."""

import sys

import numpy as np
from lerobot.datasets.compute_stats import aggregate_stats
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.utils.utils import unflatten_dict
from pyarrow import parquet

backend, *roots = sys.argv[1:]
for root in roots:
    dataset = LeRobotDataset("local/set", root=root, video_backend=backend)
    meta = dataset.meta
    # Both ends of each episode, where an error of one frame would show, and rows between.
    ends = [(row["dataset_from_index"], row["dataset_to_index"]) for row in meta.episodes]
    rows = sorted({at for a, b in ends for at in (a, a + 1, (a + b) // 2, b - 2, b - 1)})
    items = [dataset[at] for at in rows]
    found = {key: np.array([np.asarray(item[key]) for item in items]) for key in items[0]}
    for key in meta.camera_keys:
        found[key] = (found[key][:, 1] * 255).round().astype(np.uint8)
    episodes = parquet.read_table(f"{root}/meta/episodes/chunk-000/file-000.parquet").to_pylist()
    own = [unflatten_dict({k: np.array(v) for k, v in row.items()})["stats"] for row in episodes]
    for source, stats in (("stats", meta.stats), ("aggregated", aggregate_stats(own))):
        for key, figures in stats.items():
            found |= {f"{source}/{key}/{name}": value for name, value in figures.items()}
    np.savez(f"{root}.npz", length=len(dataset), **found)
