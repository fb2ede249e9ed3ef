"""HDF5: ALOHA's and robomimic's layouts, and any other that a profile describes.

The HDF5 library can crash on a damaged file, so only a worker process opens one.
"""

import hashlib
import json
import math
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, cast

import h5py
import numpy as np

from inspection.episodes import Array, Camera, Entry, Episode, Json, Picture, Stream
from inspection.errors import InspectionError, cause
from inspection.files import inside
from inspection.heartbeat import beat
from inspection.profile import Profile
from inspection.readers import Description, Listing, describe_each, naming, video
from inspection.readers.expansion import check_episodes, check_frames, check_numbers
from inspection.readers.sources import Hdf5Source

ALOHA_FPS = 50.0
ALOHA_ARM = ("waist", "shoulder", "elbow", "forearm_roll", "wrist_angle", "wrist_rotate", "gripper")
ALOHA_NAMES = {14: [f"{side}_{joint}" for side in ("left", "right") for joint in ALOHA_ARM]}
ALOHA_NAMES[7] = list(ALOHA_ARM)
# Attributes that hold JSON: robomimic's, LIBERO's and RoboCasa's.
SIMULATORS_KEYS = ("env_args", "problem_info", "ep_meta")
INSTRUCTIONS = ("language_raw", "language_instruction", "instruction", "task")
RATES = ("fps", "frame_rate", "control_freq", "frequency", "hz")
CLOCK = re.compile(r"(obs/|observations?/)?(time|time_?stamps?)")
ABOUT_CAMERA = re.compile(r"[_/](name|info|id|type|path|serial|format|(in|ex)trinsic)s?$")
# A file of a few bytes can declare a dataset of any size.
MAX_NUMBERS = 30_000_000
# A recorder that is cut off leaves the rows that it had set aside unwritten.
MAX_UNWRITTEN_ROWS = 1000
BLOCK_BYTES = 16 << 20


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile
        self._file: tuple[str, h5py.File] | None = None

    def listing(self, files: list[str]) -> Listing:
        return describe_each("hdf5", self.root, self.profile, files)

    def _open(self, name: str) -> h5py.File:
        if self._file is None or self._file[0] != name:
            path = inside(self.root, name)
            try:
                self._file = (name, h5py.File(path, "r", locking=False))
            except OSError as error:
                why = cause(error) if h5py.is_hdf5(path) else "it is not an HDF5 file"
                why = "it is cut short" if "truncated" in why else why
                raise InspectionError(f"{name} cannot be read: {why}") from error
        return self._file[1]

    def describe(self, name: str) -> Description:
        file = self._open(name)
        groups = self._groups(file)
        stem = naming.clean(PurePosixPath(name).with_suffix(""))
        splits = {
            naming.clean(demo): split
            for split, demos in _datasets(file, "mask")[0].items()
            if split in ("train", "valid", "test") and demos.ndim == 1 and demos.size < 10**6
            for demo in demos[()]
        }
        entries, fps = [], None
        for group in groups:
            beat()
            datasets, _ = _datasets(file, group)
            state, action, cameras = self._choose(datasets)
            lengths = [len(datasets[n]) for n in (*state, *action, *cameras) if n in datasets]
            if not lengths and len(groups) == 1:
                raise InspectionError(
                    f"{name} has no known layout. Name its `state`, `action` and `cameras` in a "
                    f"profile, from: {naming.clean(', '.join(datasets), 200) or 'no datasets'}"
                )
            said, leaf = _attributes(file, group), naming.clean(PurePosixPath(group).name)
            fps = self._rate(said, datasets)
            frames = lengths[0] if lengths else 0
            task = _instruction(datasets) or said.get("env_name", "")
            fields = {"task": naming.clean(task), "split": splits.get(leaf, "")}
            entry = Entry(
                f"{stem}/{leaf}" if leaf else stem,
                0,
                "hdf5",
                frames,
                frames / fps / 3600 if fps else None,
                source=Hdf5Source(file=name, group=group),
                **fields | naming.provenance(said),
            )
            entries.append(entry.to_json())
        return {"entries": entries, "declared": {"fps": fps}}

    def _groups(self, file: h5py.File) -> list[str]:
        pattern = (self.profile.episodes or "data/demo_*").strip("/")
        found = [""]
        for part in pattern.split("/"):
            found = [
                f"{parent}/{name}".lstrip("/")
                for parent in found
                for name in file[parent or "/"]
                if fnmatchcase(name, part) and _group(file[parent or "/"], name) is not None
            ]
            check_episodes(len(found))
        if not found and self.profile.episodes:
            raise InspectionError(f"no group matches the profile's `episodes`, {pattern}")
        return sorted(found, key=naming.natural) or [""]

    def _choose(self, datasets: dict[str, h5py.Dataset]) -> tuple[list[str], list[str], list[str]]:
        # robomimic's `states` is the simulator's, and `next_obs` repeats `obs`.
        names = [n for n in datasets if not re.match(r"next_obs/|initial_state|states(/|$)", n)]
        cameras = [name for name in names if _is_camera(name, datasets[name])]
        numbers = [
            name
            for name in names
            if name not in cameras
            and datasets[name].ndim <= 2
            and datasets[name].dtype.kind in "fiub"
        ]
        aloha = "observations/qpos" in datasets or (
            "action" in datasets and any(n.startswith("observations/images/") for n in names)
        )
        state = [n for n in naming.choose_state(numbers) if not n.endswith(("_cos", "_sin"))]
        return (
            self._named(self.profile.state) or (["observations/qpos"] if aloha else state),
            self._named(self.profile.action)
            or (["action"] if aloha else naming.choose_action(numbers)),
            self._named(self.profile.cameras) or cameras,
        )

    @staticmethod
    def _named(names: list[str]) -> list[str]:
        return [name.strip("/") for name in names]

    def _rate(self, said: Json, datasets: dict[str, h5py.Dataset]) -> float | None:
        stated = next(filter(None, (naming.rate(said.get(key)) for key in RATES)), None)
        nominal = ALOHA_FPS if "observations/qpos" in datasets else None
        return self.profile.fps or stated or self._measured_rate(datasets) or nominal

    def _clock(self, datasets: dict[str, h5py.Dataset]) -> str | None:
        if self.profile.clock:
            return self.profile.clock.strip("/")
        clocks = (n for n in datasets if CLOCK.fullmatch(n) and datasets[n].dtype.kind in "fiu")
        return next(clocks, None)

    def _measured_rate(self, datasets: dict[str, h5py.Dataset]) -> float | None:
        """The usual step of the clock. One under a hertz is counting in another unit."""
        clock = datasets.get(self._clock(datasets) or "")
        if clock is None or clock.dtype.kind not in "fiu" or not 1 < len(clock) <= clock.size:
            return None
        if clock.size > MAX_NUMBERS or _unwritten_rows(clock) > MAX_UNWRITTEN_ROWS:
            return None
        steps = np.diff(naming.seconds(clock[()].reshape(len(clock), -1)[:, 0]))
        step = float(np.median(steps))
        return naming.rate(float(f"{1 / step:.3g}")) if 0 < step < 1 else None

    def read(self, entry: Entry) -> Episode:
        source = cast(Hdf5Source, entry.source)
        file = self._open(source["file"])
        datasets, outside = _datasets(file, source["group"])
        state, action, cameras = self._choose(datasets)
        said = _attributes(file, source["group"])
        episode = Episode(entry.frames, self._rate(said, datasets))
        if not 0 < episode.frames <= MAX_NUMBERS:
            why = f"is over the limit of {MAX_NUMBERS:,} rows" if episode.frames else "has no rows"
            raise InspectionError(f"the episode {why}")
        _check_sizes(datasets, [*state, *action], cameras)
        episode.faults += [
            f"the dataset {naming.clean(name)} leads outside its file" for name in outside[:5]
        ]
        stream = partial(_stream, episode, datasets)
        episode.state = stream(state, self.profile.state_names)
        names = _pose_names(state) if said.get("controller") == "OSC_POSE" else []
        episode.action = stream(action, self.profile.action_names or names)
        if (clock := self._clock(datasets)) and (times := stream([clock], [])):
            episode.clocks[clock] = naming.seconds(times.values[:, 0])
        for name in cameras:
            label = naming.clean(re.sub(r"^(observations/images|observations|obs)/", "", name))
            camera = Camera(label, depth=naming.is_depth(name))
            if name in datasets:
                camera.pictures = partial(_pictures, camera, datasets[name])
            else:
                camera.absent = f"there is no dataset {name}"
            episode.cameras.append(camera)
        shown = [datasets[name] for name in cameras if name in datasets and len(datasets[name])]
        episode.digest = lambda: b"".join(map(_digest, shown))
        return episode


def _group(parent: h5py.Group, name: str) -> h5py.Group | None:
    """Only hard links are followed, since any other kind can lead out of the file."""
    own = isinstance(parent.get(name, getlink=True), h5py.HardLink)
    return parent[name] if own and isinstance(parent[name], h5py.Group) else None


def _datasets(file: h5py.File, group: str) -> tuple[dict[str, h5py.Dataset], list[str]]:
    """The datasets under a group that have rows, and the names that lead out of the file."""
    top: h5py.Group | None = file
    for part in filter(None, group.split("/")):
        top = None if top is None else _group(top, part)
    if top is None:
        return {}, []
    links: list[tuple[str, object]] = []
    top.visititems_links(lambda name, link: links.append((name, link)))
    datasets, outside = {}, []
    for name, link in links:
        item = top[name] if isinstance(link, h5py.HardLink) else None
        stored = isinstance(item, h5py.Dataset) and item
        if isinstance(link, h5py.ExternalLink) or (
            stored and (stored.is_virtual or stored.external)
        ):
            outside.append(name)
        elif stored and stored.shape:
            datasets[name] = stored
    return datasets, outside


def _attributes(file: h5py.File, group: str) -> Json:
    """What the episode's group and those above it say, the nearest last."""
    parts = PurePosixPath("/", group)
    said: dict[str, Any] = {}
    for level in (*reversed(parts.parents), parts):
        for key, value in file[str(level)].attrs.items():
            said[key] = value.item() if isinstance(value, np.generic) else value
    said.pop("model_file", None)
    simulator, problem, meta = (_json(said.pop(key, "")) for key in SIMULATORS_KEYS)
    options, timing = (naming.mapping(simulator.get(key)) for key in ("env_kwargs", "sim_args"))
    controller = naming.mapping(options.get("controller_configs"))
    controller = (
        naming.mapping(naming.mapping(controller.get("body_parts")).get("right")) or controller
    )
    step = (naming.number(timing.get("dt")) or 0) * naming.whole(timing.get("decimation"), 1)
    found = {
        "env_name": simulator.get("env_name"),
        "control_freq": options.get("control_freq") or (step and round(1 / step, 6)),
        "controller": controller.get("type"),
        "instruction": problem.get("language_instruction") or meta.get("lang"),
    }
    return said | {key: value for key, value in found.items() if value}


def _json(text: Any) -> Json:
    try:
        return naming.mapping(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return {}


def _instruction(datasets: dict[str, h5py.Dataset]) -> bytes:
    for name in INSTRUCTIONS:
        text = datasets.get(name)
        if (
            text is not None
            and text.ndim == 1
            and len(text)
            and h5py.check_string_dtype(text.dtype)
        ):
            return text[0] if text.dtype.itemsize < BLOCK_BYTES else b""
    return b""


def _pose_names(state: list[str]) -> list[str]:
    """The channels of a pose controller's command, named after the position that they move."""
    found = (name.rpartition("/")[2] for name in state if re.search(r"(ee|eef)_pos$", name))
    position = next(found, "eef_pos")
    return [*(f"{part}_{axis}" for part in (position, "rotation") for axis in range(3)), "gripper"]


def _is_camera(name: str, dataset: h5py.Dataset) -> bool:
    if dataset.ndim in (3, 4):
        sides = sorted(dataset.shape[1:])
        return sides[-2] >= 8 and (
            dataset.dtype == np.uint8 or bool(re.search("im|rgb|depth", name))
        )
    encoded = dataset.dtype.kind in "OSV" or (dataset.dtype == np.uint8 and dataset.shape[-1] > 64)
    if not encoded or ABOUT_CAMERA.search(name.lower()):
        return False
    return bool(re.search(r"image|rgb|cam|colou?r", name.lower()))


def _check_sizes(datasets: dict[str, h5py.Dataset], tables: list[str], cameras: list[str]) -> None:
    sizes = (datasets[name].size for name in tables if name in datasets)
    check_numbers(sum(size for size in sizes if size <= MAX_NUMBERS))
    for name in filter(datasets.__contains__, [*tables, *cameras]):
        dataset, label = datasets[name], f"the dataset {naming.clean(name)}"
        if (unwritten := _unwritten_rows(dataset)) > MAX_UNWRITTEN_ROWS:
            raise InspectionError(
                f"{label} declares {unwritten:,} rows that were never written, "
                f"over the limit of {MAX_UNWRITTEN_ROWS:,}"
            )
        if name in cameras:
            check_frames(label, len(dataset), dataset.file.id.get_filesize())


def _unwritten_rows(dataset: h5py.Dataset) -> int:
    """HDF5 reads them as zeros, at no cost to the file's size."""
    if not dataset.size:
        return 0
    if dataset.chunks is None:
        return 0 if dataset.id.get_storage_size() else len(dataset)
    sides = zip(dataset.shape, dataset.chunks, strict=True)
    chunks = math.prod(math.ceil(side / chunk) for side, chunk in sides)
    return len(dataset) * (chunks - dataset.id.get_num_chunks()) // chunks


def _stream(
    episode: Episode, datasets: dict[str, h5py.Dataset], names: list[str], given: list[str]
) -> Stream | None:
    columns = []
    for name in names:
        dataset, label = datasets.get(name), naming.clean(name)
        if dataset is None or dataset.dtype.kind not in "fiub":
            episode.faults.append(f"there is no dataset of numbers named {label}")
        elif len(dataset) != episode.frames:
            episode.faults.append(
                f"the dataset {label} has {len(dataset):,} rows, not {episode.frames:,}"
            )
        elif dataset.size > MAX_NUMBERS:
            episode.faults.append(
                f"the dataset {label} is over the limit of {MAX_NUMBERS:,} numbers"
            )
        else:
            values = dataset[()].astype(float).reshape(len(dataset), -1)
            aloha = name in ("observations/qpos", "action") and "observations/qpos" in datasets
            columns.append((name, values, ALOHA_NAMES.get(values.shape[1]) if aloha else None))
    return naming.join_columns(columns, given)


def _rows(dataset: h5py.Dataset) -> Iterator[Any]:
    row_bytes = dataset.size // max(len(dataset), 1) * dataset.dtype.itemsize
    if row_bytes > 4 * video.MAX_SIDE**2:
        raise InspectionError(f"its frames are over the limit of {video.MAX_SIDE:,} pixels a side")
    block = min(max(BLOCK_BYTES // max(row_bytes, 1), 1), 64)
    for start in range(0, len(dataset), block):
        yield from dataset[start : start + block]


def _digest(dataset: h5py.Dataset) -> bytes:
    return hashlib.sha256(bytes(dataset[len(dataset) // 2])).digest()


def _pictures(camera: Camera, dataset: h5py.Dataset) -> Iterator[Picture]:
    if dataset.ndim >= 3:
        yield from map(video.as_bytes, _rows(dataset))
        return
    images = video.Images()
    shape = None
    for row in _rows(dataset):
        data = bytes(row)
        # Padding up to the longest image would otherwise be searched for more markers.
        picture = images.decode(data.rstrip(b"\0") if data[:1] == b"\xff" else data)
        if picture is not None:
            shape = (picture.height, picture.width, 3)
            yield picture
        else:
            yield _raw(camera, data, shape)


def _raw(camera: Camera, data: bytes, shape: tuple[int, int, int] | None) -> Array | None:
    """Recorders fall back on raw pixels when the JPEG encoder fails."""
    size = shape[0] * shape[1] * 3 if shape else 0
    if not shape or len(data) < size or not size / 2 < len(data.rstrip(b"\0")) <= size:
        return None
    camera.warnings.append(f"camera {camera.name} has raw images among its compressed ones")
    return np.frombuffer(data, np.uint8, size).reshape(shape)
