"""Finds the groups, datasets and attributes of an HDF5 file, without leaving the file."""

import json
import math
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import numpy as np

from inspection.episodes import Json
from inspection.errors import InspectionError, cause
from inspection.files import inside
from inspection.readers import naming
from inspection.readers.expansion import check_episodes, check_frames

# Attributes that hold JSON: robomimic's, LIBERO's and RoboCasa's.
SIMULATORS_KEYS = ("env_args", "problem_info", "ep_meta")
# A recorder that is cut off leaves the rows that it had set aside unwritten.
MAX_UNWRITTEN_ROWS = 1000
MAX_VALUE_BYTES = 4096


@dataclass
class Contents:
    """What lies under a group, by name."""

    datasets: dict[str, h5py.Dataset] = field(default_factory=dict)
    # Datasets of one value, with no rows.
    scalars: dict[str, h5py.Dataset] = field(default_factory=dict)
    # Links and datasets that lead out of the file.
    outside: list[str] = field(default_factory=list)


def open_file(root: Path, name: str) -> h5py.File:
    path = inside(root, name)
    try:
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        why = cause(error) if h5py.is_hdf5(path) else "it is not an HDF5 file"
        why = "it is cut short" if "truncated" in why else why
        raise InspectionError(f"{name} cannot be read: {why}") from error


def groups(file: h5py.File, pattern: str) -> list[str]:
    found = [""]
    for part in pattern.split("/"):
        found = [
            f"{parent}/{name}".lstrip("/")
            for parent in found
            for name in file[parent or "/"]
            if fnmatchcase(name, part) and _group(file[parent or "/"], name) is not None
        ]
        check_episodes(len(found))
    return sorted(found, key=naming.natural)


def _group(parent: h5py.Group, name: str) -> h5py.Group | None:
    """Only hard links are followed, since any other kind can lead out of the file."""
    own = isinstance(parent.get(name, getlink=True), h5py.HardLink)
    return parent[name] if own and isinstance(parent[name], h5py.Group) else None


def contents(file: h5py.File, group: str) -> Contents:
    top: h5py.Group | None = file
    for part in filter(None, group.split("/")):
        top = None if top is None else _group(top, part)
    found = Contents()
    if top is None:
        return found
    links: list[tuple[str, object]] = []
    top.visititems_links(lambda name, link: links.append((name, link)))
    for name, link in links:
        item = top[name] if isinstance(link, h5py.HardLink) else None
        stored = isinstance(item, h5py.Dataset) and item
        if isinstance(link, h5py.ExternalLink) or (
            stored and (stored.is_virtual or stored.external)
        ):
            found.outside.append(name)
        elif stored:
            (found.datasets if stored.shape else found.scalars)[name] = stored
    return found


def beside(file: h5py.File, episodes: list[str]) -> list[str]:
    """The datasets and groups of a file that hold no episode and lie within none."""
    above = {str(parent) for group in episodes for parent in PurePosixPath("/", group).parents}
    taken = above | {f"/{group}" for group in episodes}
    paths = (str(PurePosixPath(parent, name)) for parent in sorted(above) for name in file[parent])
    return [path[1:] for path in paths if path not in taken]


def attributes(file: h5py.File, group: str) -> Json:
    """What the episode's group and those above it say, the nearest last."""
    parts = PurePosixPath("/", group)
    said: dict[str, Any] = {}
    for level in (*reversed(parts.parents), parts):
        for key, value in file[str(level)].attrs.items():
            said[key] = value.item() if isinstance(value, np.generic) else value
    said.pop("model_file", None)
    simulator, problem, meta = (_json(said.pop(key, "")) for key in SIMULATORS_KEYS)
    options, timing = (naming.mapping(simulator.get(key)) for key in ("env_kwargs", "sim_args"))
    options = options or _json(said.get("env_info"))
    controller = naming.mapping(options.get("controller_configs"))
    controller = (
        naming.mapping(naming.mapping(controller.get("body_parts")).get("right")) or controller
    )
    step = (naming.number(timing.get("dt")) or 0) * naming.whole(timing.get("decimation"), 1)
    robots = options.get("robots")
    found = {
        "env_name": simulator.get("env_name") or options.get("env_name"),
        "control_freq": options.get("control_freq") or (step and round(1 / step, 6)),
        "controller": controller.get("type"),
        "instruction": problem.get("language_instruction") or meta.get("lang"),
        "robot": ", ".join(map(str, robots)) if isinstance(robots, list) else robots,
    }
    return said | {key: value for key, value in found.items() if value}


def _json(text: Any) -> Json:
    try:
        return naming.mapping(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return {}


def value(dataset: h5py.Dataset | None) -> Any:
    """The number or text in a dataset of one value, or in the first row of a list."""
    if dataset is None or not dataset.size or dataset.ndim > 1:
        return None
    plain = dataset.dtype.kind in "fiub" or h5py.check_string_dtype(dataset.dtype)
    if not plain or dataset.dtype.itemsize > MAX_VALUE_BYTES:
        return None
    found = dataset[0] if dataset.ndim else dataset[()]
    return found.item() if isinstance(found, np.generic) else found


def check_written(datasets: dict[str, h5py.Dataset], tables: list[str], cameras: list[str]) -> None:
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
