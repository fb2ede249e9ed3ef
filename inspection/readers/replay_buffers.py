"""Zarr replay buffers, as Diffusion Policy and UMI write them.

Each array under `data` holds every episode's rows, and `meta/episode_ends` says where each ends.
"""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
import zarr

from inspection.episodes import Array, Entry, Episode, Uninspected
from inspection.errors import InspectionError, cause, is_out_of_memory
from inspection.profile import Profile
from inspection.readers import Description, Listing, arrays, describe_each, episode_videos, naming
from inspection.readers.arrays import Choice
from inspection.readers.expansion import check_episodes
from inspection.readers.sources import ZarrSource
from inspection.readers.zarr_store import Files

ENDS = "meta/episode_ends"
# UMI stores no rate. Its rows are the frames of a GoPro.
UMI_FPS = 60000 / 1001
UMI_ARRAY = "robot0_demo_start_pose"


class _Rows:
    """One episode's rows of an array, read when they are indexed."""

    def __init__(
        self, files: Files, name: str, array: zarr.Array[Any], start: int, stop: int
    ) -> None:
        self.files, self.name, self.array, self.start = files, name, array, start
        self.shape = (max(min(stop, array.shape[0]) - start, 0), *array.shape[1:])
        self.dtype, self.size = np.dtype(array.dtype), math.prod(self.shape)
        # Whether a chunk was not there, and so was read as the array's fill value.
        self.incomplete = False

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Array:
        first, stop, _ = rows.indices(len(self))
        self.files.absent.clear()
        try:
            values = np.asarray(self.array[self.start + first : self.start + stop])
        except Exception as error:  # Each codec has errors of its own.
            if is_out_of_memory(error):
                raise
            why = f"the dataset {self.name} cannot be decoded: {cause(error)}"
            raise InspectionError(naming.clean(why)) from error
        self.incomplete |= bool(self.files.absent)
        return values


class _Buffer:
    def __init__(self, files: Files, prefix: str) -> None:
        self.files, self.prefix = files, prefix
        self.said = files.attributes(prefix) | files.attributes(f"{prefix}meta/")
        self.arrays: dict[str, zarr.Array[Any]] = {}
        # Why each of the others cannot be opened.
        self.closed: dict[str, str] = {}
        for key in (key for key in files.arrays if key.startswith(prefix)):
            try:
                array = files.array(key)
                if not array.shape:
                    raise InspectionError("it has no rows")
                self.arrays[key.removeprefix(prefix)] = array
            except InspectionError as error:
                self.closed[key.removeprefix(prefix)] = str(error)

    def whole(self, name: str) -> Array:
        array = self.arrays[name]
        check_episodes(array.size)
        return _Rows(self.files, name, array, 0, array.shape[0])[:]

    def ends(self) -> list[int]:
        if ENDS not in self.arrays:
            raise InspectionError(
                f"{ENDS} cannot be read: {self.closed.get(ENDS, 'it is missing')}"
            )
        ends = self.whole(ENDS)
        whole = ends.ndim == 1 and ends.dtype.kind in "iu"
        if not whole or (np.diff(ends.astype(np.int64), prepend=0) < 0).any():
            raise InspectionError(f"{ENDS} is not a list of rising row numbers")
        return ends.tolist()

    def rows(self, start: int, stop: int) -> dict[str, _Rows]:
        return {
            name[5:]: _Rows(self.files, name[5:], array, start, stop)
            for name, array in self.arrays.items()
            if name.startswith("data/")
        }


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile
        self._files: Files | None = None
        self._last: _Buffer | None = None

    def listing(self, files: list[str]) -> Listing:
        return describe_each("zarr", self.root, self.profile, files)

    def _open(self, name: str) -> Files:
        if self._files is None or self._files.name != _store(name):
            self._files, self._last = Files(self.root, _store(name)), None
        return self._files

    def _buffer(self, name: str, prefix: str) -> _Buffer:
        files = self._open(name)
        if self._last is None or self._last.prefix != prefix:
            self._last = _Buffer(files, prefix)
        return self._last

    def describe(self, name: str) -> Description:
        """`name` is a zip, a folder, or "" for the delivery itself."""
        keys = self._open(name).arrays
        # A zip that was made of a folder has that folder in it.
        prefixes = [key.removesuffix(ENDS) for key in keys if f"/{key}".endswith(f"/{ENDS}")]
        stem = name.removesuffix(".zip").removesuffix(".zarr")
        entries, fps = [], None
        for prefix in prefixes or [""]:
            try:
                buffer = self._buffer(name, prefix)
                ends = buffer.ends()
            except InspectionError as error:
                raise InspectionError(f"{name or 'the replay buffer'}: {error}") from error
            marks = _marks(buffer, len(ends))
            for number, (start, stop) in enumerate(zip([0, *ends], ends, strict=False)):
                rows = buffer.rows(start, stop)
                if not number:
                    fps = self._first_rate(buffer, rows)
                parts = (stem, prefix.rstrip("/") * (len(prefixes) > 1), str(number))
                entry = Entry(
                    naming.clean("/".join(filter(None, parts))),
                    0,
                    "zarr",
                    stop - start,
                    (stop - start) / fps / 3600 if fps else None,
                    source=ZarrSource(
                        file=name, prefix=prefix, episode=number, start=start, stop=stop
                    ),
                    robot=naming.robot_of(buffer.said),
                    success=marks[number] if marks else _marked_in(rows),
                    **naming.provenance(buffer.said),
                )
                entries.append(entry.to_json())
        return {"entries": entries, "declared": {"fps": fps}}

    def _first_rate(self, buffer: _Buffer, rows: dict[str, _Rows]) -> float | None:
        """A damaged clock fails only the episodes that it touches, when they are read."""
        with suppress(InspectionError):
            return arrays.rate(rows, self._choose(rows), buffer.said, self.profile)
        return None

    def _choose(self, rows: dict[str, _Rows]) -> Choice:
        choice = arrays.by_names(rows)
        if UMI_ARRAY in rows:
            choice.usual_fps = UMI_FPS
        if {"keypoint", "n_contacts", "state"} <= rows.keys() and not self.profile.state:
            # In Push-T the pusher's position is followed by the pose of the block that it pushes.
            choice.columns["state"] = slice(2)
        if "robot_eef_pose" in rows and choice.action == ["action"]:
            # Diffusion Policy commands the tool's pose, or the first axes of it.
            width = math.prod(rows["action"].shape[1:])
            choice.names["action"] = [f"robot_eef_pose_{axis}" for axis in range(6)][:width]
        choice.follow(self.profile)
        return choice

    def read(self, entry: Entry) -> Episode:
        source = cast(ZarrSource, entry.source)
        buffer = self._buffer(source["file"], source["prefix"])
        rows = buffer.rows(source["start"], source["stop"])
        choice = self._choose(rows)
        fps = arrays.rate(rows, choice, buffer.said, self.profile)
        episode = arrays.episode(rows, choice, source["stop"] - source["start"], fps, self.profile)
        for name in (name for name, array in rows.items() if array.incomplete):
            # Zarr 3 leaves out a chunk of zeros, which a single channel may well be.
            several = rows[name].size > len(rows[name])
            (episode.faults if several else episode.warnings).append(
                f"a chunk of the dataset {naming.clean(name)} is missing, and reads as blank rows"
            )
        episode.uninspected = [each for each in episode.uninspected if each.name != "success"]
        episode.uninspected += _left(buffer)
        episode.uninspected += [Uninspected(f"the rest of {n}", "other") for n in choice.columns]
        episode_videos.Videos(self.root, self.profile).add(episode, source)
        return episode


def _store(name: str) -> str:
    return name if not name or name.lower().endswith(".zip") else f"{name}/"


def _marks(buffer: _Buffer, episodes: int) -> list[bool]:
    """Each episode's outcome, where `meta` lists them."""
    for name in ("meta/success", "meta/episode_success"):
        array = buffer.arrays.get(name)
        if array is not None and array.shape == (episodes,) and array.dtype.kind in "fiub":
            return buffer.whole(name).astype(bool).tolist()
    return []


def _marked_in(rows: dict[str, _Rows]) -> bool | None:
    marks = rows.get("success")
    if marks is not None and marks.dtype.kind in "fiub" and 0 < marks.size <= arrays.MAX_NUMBERS:
        with suppress(InspectionError):
            return bool(marks[:].any())
    return None


def _left(buffer: _Buffer) -> list[Uninspected]:
    """The arrays that could not be opened, and those that are not rows."""
    left = []
    for key, why in buffer.closed.items():
        name = key.removeprefix("data/")
        is_stream = naming.choose_state([name]) or naming.choose_action([name])
        left.append(Uninspected(name, "joints" if is_stream else arrays.role(name), why))
    used = (ENDS, "meta/success", "meta/episode_success")
    others = (key for key in buffer.arrays if not key.startswith("data/") and key not in used)
    return left + [Uninspected(key, "other") for key in others]
