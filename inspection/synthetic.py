"""Writes small LeRobot deliveries of a simulated arm, for the demo, tests and benchmarks.

takes = [simulate(seed) for seed in range(6)]
takes[2].pictures["front"][30:75] = takes[2].pictures["front"][30]  # a frozen camera
write_lerobot(folder, takes)
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from inspection.episodes import Array, Json
from inspection.readers.lerobot_meta import TEMPLATES, fill

JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
SERVO_LAG_S = 0.1


@dataclass
class SyntheticEpisode:
    """One episode before it is written. Change any array to give it a fault."""

    state: Array
    action: Array
    times: Array
    pictures: dict[str, Array]
    task: str = "Put the block in the tray"
    # Written beside the episode's length: site, operator, rig and so on.
    labels: Json = field(default_factory=dict)
    names: Sequence[str] = JOINTS


def simulate(
    seed: int,
    *,
    frames: int = 120,
    fps: float = 30,
    cameras: Sequence[str] = ("front",),
    size: tuple[int, int] = (96, 72),
    camera_lag_ms: float = 0,
    servo_lag_ms: float = SERVO_LAG_S * 1000,
) -> SyntheticEpisode:
    """A healthy episode, in radians, whose pictures show the joints `camera_lag_ms` earlier."""
    random = np.random.default_rng(seed)
    # The arm reaches from one pose to the next, slowing to a stop at each.
    arrivals = np.cumsum(random.uniform(0.55, 1.0, int(frames / fps / 0.55) + 8)) - 3
    poses = random.uniform(-0.6, 0.6, (len(arrivals), len(JOINTS)))
    phase = random.uniform(0, 2 * np.pi)

    def command(times: Array) -> Array:
        leg, share = np.divmod(np.interp(times, arrivals, np.arange(len(arrivals))), 1)
        start, end = poses[leg.astype(int)], poses[leg.astype(int) + 1]
        joints = start + (end - start) * (share**2 * (3 - 2 * share))[:, None]
        joints[:, -1] = 0.5 + 0.5 * np.tanh(4 * np.sin(2.2 * times + phase))
        return joints

    times = np.arange(frames) / fps
    state = command(times - servo_lag_ms / 1000) + random.normal(0, 2e-4, (frames, len(JOINTS)))
    seen = command(times - (servo_lag_ms + camera_lag_ms) / 1000)
    pictures = {name: draw(seen, size, view) for view, name in enumerate(cameras)}
    return SyntheticEpisode(state, command(times), times, pictures)


def draw(joints: Array, size: tuple[int, int], view: int = 0) -> Array:
    """Grey pictures of a jointed arm over a tiled table: frames × height × width."""
    width, height = size
    y, x = (np.mgrid[:height, :width] / height).astype(np.float32)
    table = 70 + 40 * y + 10 * np.sign(np.sin(14 * x + view) * np.sin(14 * y))
    frames = np.repeat(table[None], len(joints), axis=0)
    joints = joints.astype(np.float32)[:, :, None, None]
    at_x, at_y = width / height / 2 + 0.25 * joints[:, 0], np.full_like(joints[:, 0], 0.92)
    angle = np.zeros_like(at_x)
    for link, (reach, shade) in enumerate([(0.3, 230), (0.25, 20), (0.17, 200), (0.1, 250)]):
        angle = angle + joints[:, link + 1] * (-1) ** view
        along_x, along_y = np.sin(angle), -np.cos(angle)
        dx, dy = x - at_x, y - at_y
        along = np.clip(dx * along_x + dy * along_y, 0, reach)
        distance = np.sqrt((dx - along * along_x) ** 2 + (dy - along * along_y) ** 2)
        frames += np.clip((0.055 - 0.007 * link - distance) * height / 2, 0, 1) * (shade - frames)
        at_x, at_y = at_x + reach * along_x, at_y + reach * along_y
    return frames.astype(np.uint8)


def write_video(
    path: Path, pictures: Iterable[Array], fps: float, codec: str = "libx264", **options: str
) -> None:
    """Encode grey or RGB pictures."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if codec == "libx264":
        options = {"preset": "ultrafast", "crf": "20", "g": "30", "threads": "1"} | options
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        for at, picture in enumerate(pictures):
            if at == 0:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(_frame(picture)))
        container.mux(stream.encode(None))


def _frame(picture: Array) -> av.VideoFrame:
    if picture.ndim == 3:
        return av.VideoFrame.from_ndarray(picture, "rgb24")
    # Setting up a colour conversion costs more than encoding a small frame.
    planes = np.full((len(picture) * 3 // 2, picture.shape[1]), 128, np.uint8)
    planes[: len(picture)] = 16 + picture * np.float32(219 / 255)
    return av.VideoFrame.from_ndarray(planes, "yuv420p")


def write_lerobot(
    folder: Path,
    takes: Sequence[SyntheticEpisode],
    *,
    fps: float = 30,
    version: str = "v2.1",
    **encoding: str,
) -> Path:
    """Write the takes as a dataset. In v3.0 they share one file of rows and one for each camera."""
    templates = TEMPLATES[int(version[1])]
    shared = version == "v3.0"
    tasks = list(dict.fromkeys(take.task for take in takes))

    def place(template: str, index: int, camera: str = "") -> Path:
        key = f"observation.images.{camera}"
        path = folder / fill(
            templates[template], episode=index, chunk=index // 1000, file=0, camera=key
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    starts = np.cumsum([0, *(len(take.state) for take in takes)]).tolist()
    tables = [_rows(t, i, starts[i], tasks.index(t.task)) for i, t in enumerate(takes)]
    records = [
        {"episode_index": index, "tasks": [take.task], "length": len(take.state), **take.labels}
        for index, take in enumerate(takes)
    ]
    (folder / "meta").mkdir(parents=True, exist_ok=True)
    task_records = [{"task_index": index, "task": task} for index, task in enumerate(tasks)]
    if shared:
        pq.write_table(pa.concat_tables(tables), place("data_path", 0))
        for camera in takes[0].pictures:
            clips = [take.pictures[camera] for take in takes]
            pictures = (picture for clip in clips for picture in clip)
            write_video(place("video_path", 0, camera), pictures, fps, **encoding)
        _locate(records, takes, starts, fps)
        (folder / "meta/episodes/chunk-000").mkdir(parents=True, exist_ok=True)
        episodes = folder / "meta/episodes/chunk-000/file-000.parquet"
        pq.write_table(pa.Table.from_pylist(records), episodes)
        pq.write_table(pa.Table.from_pylist(task_records), folder / "meta/tasks.parquet")
    else:
        for index, take in enumerate(takes):
            pq.write_table(tables[index], place("data_path", index))
            for camera, clip in take.pictures.items():
                write_video(place("video_path", index, camera), clip, fps, **encoding)
        for name, lines in (("episodes", records), ("tasks", task_records)):
            text = "".join(f"{json.dumps(line)}\n" for line in lines)
            (folder / f"meta/{name}.jsonl").write_text(text)
    info = {
        "codebase_version": version,
        "robot_type": "simulated_arm",
        "total_episodes": len(takes),
        "total_frames": starts[-1],
        "total_tasks": len(tasks),
        "chunks_size": 1000,
        "fps": fps,
        "splits": {"train": f"0:{len(takes)}"},
        **templates,
        "features": _features(takes[0], fps),
    }
    (folder / "meta/info.json").write_text(json.dumps(info, indent=2))
    return folder


def _rows(take: SyntheticEpisode, episode: int, start: int, task: int) -> pa.Table:
    def vectors(values: Array) -> pa.Array:
        return pa.FixedSizeListArray.from_arrays(values.astype("f4").ravel(), values.shape[1])

    frames = np.arange(len(take.state))
    return pa.table(
        {
            "observation.state": vectors(take.state),
            "action": vectors(take.action),
            "timestamp": take.times.astype("f4"),
            "frame_index": frames,
            "episode_index": np.full_like(frames, episode),
            "index": start + frames,
            "task_index": np.full_like(frames, task),
        }
    )


def _locate(
    records: list[Json], takes: Sequence[SyntheticEpisode], starts: list[int], fps: float
) -> None:
    ends = dict.fromkeys(takes[0].pictures, 0)
    for index, (record, take) in enumerate(zip(records, takes, strict=True)):
        record |= {"data/chunk_index": 0, "data/file_index": 0}
        record |= {"dataset_from_index": starts[index], "dataset_to_index": starts[index + 1]}
        for camera, clip in take.pictures.items():
            prefix = f"videos/observation.images.{camera}"
            record |= {f"{prefix}/chunk_index": 0, f"{prefix}/file_index": 0}
            record[f"{prefix}/from_timestamp"] = ends[camera] / fps
            ends[camera] += len(clip)
            record[f"{prefix}/to_timestamp"] = ends[camera] / fps


def _features(take: SyntheticEpisode, fps: float) -> Json:
    features: dict[str, Any] = {
        name: {"dtype": "float32", "shape": [values.shape[1]], "names": list(take.names)}
        for name, values in (("observation.state", take.state), ("action", take.action))
    }
    for camera, clip in take.pictures.items():
        features[f"observation.images.{camera}"] = {
            "dtype": "video",
            "shape": [*clip[0].shape[:2], 3],
            "names": ["height", "width", "channels"],
            "info": {"video.fps": fps},
        }
    features["timestamp"] = {"dtype": "float32", "shape": [1], "names": None}
    for name in ("frame_index", "episode_index", "index", "task_index"):
        features[name] = {"dtype": "int64", "shape": [1], "names": None}
    return features


Take = SyntheticEpisode
