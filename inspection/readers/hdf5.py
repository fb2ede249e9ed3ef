"""HDF5: the layouts of `hdf5_layouts`, those whose names speak, and any that a profile describes.

The HDF5 library can crash on a damaged file, so only a worker process opens one.
"""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import cast

import h5py

from inspection.episodes import Entry, Episode, Json, Uninspected
from inspection.errors import InspectionError
from inspection.heartbeat import beat
from inspection.profile import Profile
from inspection.readers import (
    Description,
    Listing,
    arrays,
    describe_each,
    episode_videos,
    hdf5_file,
    hdf5_layouts,
    hdf5_records,
    naming,
)

# Released names.
from inspection.readers.array_pictures import ABOUT_CAMERA as ABOUT_CAMERA
from inspection.readers.array_pictures import BLOCK_BYTES as BLOCK_BYTES
from inspection.readers.arrays import CLOCK as CLOCK
from inspection.readers.arrays import MAX_NUMBERS, RATES, Choice
from inspection.readers.hdf5_file import MAX_UNWRITTEN_ROWS as MAX_UNWRITTEN_ROWS
from inspection.readers.hdf5_file import SIMULATORS_KEYS as SIMULATORS_KEYS
from inspection.readers.hdf5_layouts import ALOHA_ARM as ALOHA_ARM
from inspection.readers.hdf5_layouts import ALOHA_FPS as ALOHA_FPS
from inspection.readers.hdf5_layouts import ALOHA_NAMES as ALOHA_NAMES
from inspection.readers.sources import Hdf5Source

INSTRUCTIONS = ("language_raw", "language_instruction", "instruction", "task")
OUTCOMES = ("success", "is_success")
MAX_BESIDE = 20


@dataclass
class _Group:
    """One episode's group, before its rows are read."""

    contents: hdf5_file.Contents
    said: Json
    choice: Choice
    frames: int | None
    fps: float | None


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile
        self._file: tuple[str, h5py.File] | None = None
        self._records: dict[str, Json] | None = None
        self._record_fault = ""

    def listing(self, files: list[str]) -> Listing:
        return describe_each("hdf5", self.root, self.profile, files)

    def _open(self, name: str) -> h5py.File:
        if self._file is None or self._file[0] != name:
            self._file = (name, hdf5_file.open_file(self.root, name))
            self._records, self._record_fault = None, ""
        return self._file[1]

    def describe(self, name: str) -> Description:
        file = self._open(name)
        groups = self._groups(file)
        stem = naming.clean(PurePosixPath(name).with_suffix(""))
        masks = hdf5_file.contents(file, "mask").datasets
        splits = {
            naming.clean(demo): split
            for split, demos in masks.items()
            if split in ("train", "valid", "test") and demos.ndim == 1 and demos.size < 10**6
            for demo in demos[()]
        }
        beside = [each for each in hdf5_file.beside(file, groups) if each != "mask" or not splits]
        if len(beside) > MAX_BESIDE:
            beside[MAX_BESIDE:] = [f"{len(beside) - MAX_BESIDE:,} more beside the episodes"]
        entries, fps = [], None
        for path in groups:
            beat()
            group = self._group(name, path)
            datasets, said, fps = group.contents.datasets, group.said, group.fps
            # With readings of other sensors, it may be the record of a video beside it.
            sensed = any(arrays.role(each) in arrays.SENSORS for each in datasets)
            if group.frames is None and len(groups) == 1 and not sensed:
                raise _unknown_layout(name, group)
            leaf, frames = naming.clean(PurePosixPath(path).name), group.frames or 0
            fields = {"task": naming.clean(_task(group)), "split": splits.get(leaf, "")}
            source = Hdf5Source(file=name, group=path)
            if beside:
                source["unread"] = [[naming.clean(each, 200), "other", ""] for each in beside]
            entry = Entry(
                f"{stem}/{leaf}" if leaf else stem,
                0,
                "hdf5",
                frames,
                frames / fps / 3600 if fps else None,
                source=source,
                robot=naming.robot_of(said),
                success=_success(group),
                **fields | naming.provenance(said),
            )
            entries.append(entry.to_json())
        return {"entries": entries, "declared": {"fps": fps}}

    def _groups(self, file: h5py.File) -> list[str]:
        if not self.profile.episodes:
            found = (hdf5_file.groups(file, pattern) for pattern in hdf5_layouts.EPISODES)
            return next(filter(None, found), [""])
        pattern = self.profile.episodes.strip("/")
        if groups := hdf5_file.groups(file, pattern):
            return groups
        raise InspectionError(f"no group matches the profile's `episodes`, {pattern}")

    def _group(self, name: str, path: str) -> _Group:
        file = self._open(name)
        contents = hdf5_file.contents(file, path)
        datasets = contents.datasets
        values = {key: hdf5_file.value(contents.scalars.get(key)) for key in _STATED}
        said = {key: value for key, value in values.items() if value is not None}
        said |= hdf5_file.attributes(file, path)
        if hdf5_layouts.is_droid(datasets):
            said = hdf5_records.in_usual_words(said)
        elif hdf5_layouts.is_maniskill(datasets, path):
            said = self._maniskill(name).get(path, {}) | said
            if robots := hdf5_layouts.maniskill_robots(datasets, said):
                said.setdefault("robot", ", ".join(each.rpartition("/")[2] for each in robots))
        choice = hdf5_layouts.choose(datasets, path, said)
        choice.follow(self.profile)
        fps = arrays.rate(datasets, choice, said, self.profile)
        return _Group(contents, said, choice, choice.frames(datasets), fps)

    def _maniskill(self, name: str) -> dict[str, Json]:
        if self._records is None:
            try:
                self._records = hdf5_records.maniskill(self.root, hdf5_records.beside(name))
            except InspectionError as error:
                self._records, self._record_fault = {}, str(error)
        return self._records

    def read(self, entry: Entry) -> Episode:
        source = cast(Hdf5Source, entry.source)
        group = self._group(source["file"], source["group"])
        datasets, choice = group.contents.datasets, group.choice
        hdf5_file.check_written(datasets, [*choice.state, *choice.action], choice.cameras)
        if group.frames is not None or (source["group"] and not source.get("videos")):
            episode = arrays.episode(datasets, choice, group.frames or 0, group.fps, self.profile)
        elif source.get("videos"):
            episode = Episode(0, self.profile.fps)
            episode.uninspected += arrays.unread(datasets, choice, 0)
        else:
            raise _unknown_layout(source["file"], group)
        episode.faults[:0] = [
            f"the dataset {naming.clean(name)} leads outside its file"
            for name in group.contents.outside[:5]
        ]
        if self._record_fault and not self.profile.fps:
            episode.warnings.append(f"{self._record_fault}, so ManiSkill's usual rate is assumed")
        serials = hdf5_layouts.droid_cameras(datasets)
        used = (*_STATED, *(hdf5_layouts.DROID_CAMERAS + serial for serial in serials))
        episode.uninspected += [_scalar(*each) for each in group.contents.scalars.items()]
        episode.uninspected = [each for each in episode.uninspected if each.name not in used]
        videos = episode_videos.Videos(
            self.root,
            self.profile,
            names=serials,
            one_frame_short=hdf5_layouts.is_droid(datasets),
            simulated="env_name" in group.said,
        )
        videos.add(episode, source)
        return episode


# Datasets that say something of the whole episode.
_STATED = (*INSTRUCTIONS, *OUTCOMES, *RATES, *naming.ROBOTS)


def _unknown_layout(name: str, group: _Group) -> InspectionError:
    names = naming.clean(", ".join(group.contents.datasets), 200) or "no datasets"
    return InspectionError(
        f"{name} has no known layout. Name its `state`, `action` and `cameras` in a "
        f"profile, from: {names}"
    )


def _task(group: _Group) -> object:
    texts = (hdf5_file.value(group.contents.datasets.get(name)) for name in INSTRUCTIONS)
    return next((t for t in texts if isinstance(t, bytes)), b"") or group.said.get("env_name", "")


def _success(group: _Group) -> bool | None:
    if (stated := naming.success_of(group.said)) is not None:
        return stated
    for marks in map(group.contents.datasets.get, OUTCOMES):
        if marks is not None and marks.dtype.kind in "fiub" and 0 < marks.size <= MAX_NUMBERS:
            # ManiSkill judges by the last step. Others mark the step at which the task was done.
            return bool((marks[-1:] if group.choice.last_observation else marks[:]).any())
    return None


def _scalar(name: str, dataset: h5py.Dataset) -> Uninspected:
    if dataset.dtype.itemsize > hdf5_file.MAX_VALUE_BYTES and arrays.role(name) == "camera":
        return Uninspected(name, "camera", "it does not hold one picture a row")
    return Uninspected(name, "other")
