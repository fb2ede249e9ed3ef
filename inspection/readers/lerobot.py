"""LeRobot v1, v2.0, v2.1 and v3.0."""

import hashlib
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from posixpath import normpath
from typing import cast

import numpy as np

from inspection.episodes import Array, Camera, Entry, Episode, Json, Mismatch
from inspection.errors import InspectionError
from inspection.files import inside, sample_digest
from inspection.heartbeat import beat
from inspection.profile import Profile
from inspection.readers import (
    Listing,
    lerobot_frames,
    lerobot_indexes,
    lerobot_v1,
    naming,
)
from inspection.readers.expansion import check_episodes, check_frames, check_numbers
from inspection.readers.lerobot_columns import LANGUAGE, Columns, subtasks
from inspection.readers.lerobot_meta import Meta, fill, size_of
from inspection.readers.lerobot_stats import Statistics, mark_sample
from inspection.readers.lerobot_v1 import MetaV1
from inspection.readers.naming import mapping, whole
from inspection.readers.parquet import Rows
from inspection.readers.sources import LeRobotSource, VideoSpan

USUAL_FPS = 30.0
BOOKKEEPING = re.compile(r"episode_index|length|tasks|task_index|dataset_|data[/_]|videos/|meta/")


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile
        is_v1 = not (root / "meta/info.json").exists() and (root / lerobot_v1.INFO).exists()
        self.meta = MetaV1(root) if is_v1 else Meta(root)
        self.fps = profile.fps or self.meta.fps
        # Frames are found by the dataset's own rate, whatever the profile's.
        self._video_fps = self.meta.fps or self.fps or USUAL_FPS
        self.cameras = {
            name: feature
            for name, feature in self.meta.cameras.items()
            if not profile.cameras or name in profile.cameras
        }
        if unknown := [name for name in profile.cameras if name not in self.cameras]:
            raise InspectionError(f"the profile names the camera {unknown[0]}, which is not in it")
        self._rows: Rows | None = None
        self._columns: Columns | None = None
        self._robot = naming.robot_of(self.meta.info)
        self._statistics = Statistics(root)

    def listing(self, files: list[str]) -> Listing:
        records = self.meta.episodes(files)
        if self.meta.major > 1:
            self._add_unlisted(records, files)
        tasks = self.meta.tasks(files)
        numbers: dict[str, list[int]] = {}
        for number, text in tasks.items():
            numbers.setdefault(text, []).append(number)
        entries = [
            self._entry(position, index, records[index], tasks)
            for position, index in enumerate(sorted(records))
        ]
        sources = [cast(LeRobotSource, entry.source) for entry in entries]
        kind = self._labelled_by(records)
        for source in sources:
            if kind:
                source["labels"] = kind
            if listed := naming.items(records[source["episode"]].get("tasks")):
                source["tasks"] = [n for task in listed for n in _task_numbers(task, numbers)]
        mark_sample(sources)
        if self.meta.major != 2:
            lerobot_indexes.mark_ranges(sources)
            lerobot_frames.mark_neighbours(sources, self._video_fps)
        if self.meta.success_columns:
            entries = self._with_success(entries)
        used = {source["data"] for source in sources}
        used |= {clip["file"] for source in sources for clip in source["videos"].values()}
        if isinstance(self.meta, MetaV1):
            used |= {*self.meta.table.shards, *lerobot_v1.DESCRIPTIONS}
        return Listing(entries, self.meta.declared(), self.meta.notes, set(map(normpath, used)))

    def _with_success(self, entries: list[Entry]) -> list[Entry]:
        """An episode succeeded if any of its rows says so."""
        said: dict[int, bool] = {}
        for entry in entries:
            beat()
            try:
                rows, start, stop = self.open(cast(LeRobotSource, entry.source))
                found = rows.extremes(self.meta.success_columns, start, stop)
            except (InspectionError, ValueError):
                continue  # Reading the episode will say why.
            if highest := [high for _, high in found.values() if high >= 0]:
                said[entry.index] = max(highest) > 0
        # Converters write `next.success` as false throughout where they do not know.
        if self.meta.success_columns == ("next.success",) and not any(said.values()):
            return entries
        return [replace(e, success=said.get(e.index)) if e.success is None else e for e in entries]

    def _labelled_by(self, records: dict[int, Json]) -> str:
        """Which labels can change within an episode, if any. The others are not worth reading."""
        if "subtask_index" in self.meta.features:
            return "subtask"
        several = any(len(naming.items(record.get("tasks"))) > 1 for record in records.values())
        return "task" if several else ""

    def _add_unlisted(self, records: dict[int, Json], files: list[str]) -> None:
        """Rows that the metadata forgot are audited too."""
        known = {self._data_path(index, record) for index, record in records.items()}
        for name in files:
            if not name.startswith("data/") or not name.endswith(".parquet") or name in known:
                continue
            beat()
            try:
                rows = Rows(self.root, name)
                if "episode_index" not in rows.numeric:
                    raise InspectionError(f"{name} does not say which episode it holds")
                spans = rows.spans()
            except InspectionError as error:
                self.meta.notes.append(f"{error}, and the metadata does not list it.")
                continue
            for index, (start, stop) in spans.items():
                unlisted = {"length": stop - start, "data/file": name, "data/unlisted": True}
                records.setdefault(index, unlisted)
            check_episodes(len(records))

    def _data_path(self, index: int, record: Json) -> str:
        return self._path("data_path", index, record, "data")

    def _path(self, template: str, index: int, record: Json, prefix: str, camera: str = "") -> str:
        def located(key: str) -> int:
            return whole(record.get(f"{prefix}/{key}", record.get(f"{prefix}_{key}")))

        if self.meta.major == 1:
            return str(record[f"{prefix}/file"])
        if self.meta.major == 2:
            chunk, file = index // (whole(self.meta.info.get("chunks_size")) or 1000), index
        else:
            chunk, file = located("chunk_index"), located("file_index")
        return fill(
            self.meta.template(template), episode=index, chunk=chunk, file=file, camera=camera
        )

    def _entry(self, position: int, index: int, record: Json, tasks: dict[int, str]) -> Entry:
        beat()
        frames = whole(record.get("length"))
        unlisted = record.get("data/unlisted") is True
        videos: dict[str, VideoSpan] = {}
        for name in self.cameras:
            if name in self.meta.videos:
                prefix = f"videos/{name}"
                videos[naming.clean(name)] = {
                    "file": naming.clean(self._path("video_path", index, record, prefix, name)),
                    "from": naming.number(record.get(f"{prefix}/from_timestamp")) or 0.0,
                    "to": naming.number(record.get(f"{prefix}/to_timestamp")),
                }
        listed = record.get("tasks")
        task = listed[0] if isinstance(listed, list) and listed else listed
        if not isinstance(task, str):
            task = tasks.get(whole(record.get("task_index", task), -1), "")
        said = {key: value for key, value in record.items() if not BOOKKEEPING.match(key)}
        said = mapping(record.get("metadata")) | said
        source = LeRobotSource(
            episode=index,
            data=naming.clean(
                record.get("data/file") if unlisted else self._data_path(index, record)
            ),
            first=whole(record.get("dataset_from_index")),
            length=frames if "length" in record else None,
            unlisted=unlisted,
            videos=videos,
        )
        if self.meta.major == 3 and "dataset_to_index" in record:
            source["stop"] = whole(record["dataset_to_index"])
        return Entry(
            id=str(index),
            index=position,
            format=self.meta.format,
            frames=frames,
            hours=frames / self.fps / 3600 if self.fps else None,
            source=source,
            **{
                "task": naming.clean(task),
                "split": self.meta.split(index),
                "robot": naming.robot_of(said) or self._robot,
                "success": naming.success_of(said),
                **naming.provenance(said),
            },
        )

    def read(self, entry: Entry) -> Episode:
        source = cast(LeRobotSource, entry.source)
        rows, start, stop = self.open(source)
        episode = Episode(frames=stop - start, fps=self.fps)
        if source["length"] not in (None, episode.frames):
            episode.faults.append(
                f"{rows.name} holds {episode.frames:,} rows, and the metadata says "
                f"{source['length']:,}"
            )
        if source["unlisted"]:
            episode.warnings.append("the metadata does not list this episode")
        episode.mismatches = self._mismatches(source, rows, start, stop)
        stamps = self._read_columns(episode, source, rows, start)
        episode.cameras = [
            self._camera(name, source["videos"].get(naming.clean(name)), rows, start, stop, stamps)
            for name in self.cameras
        ]
        if source["unlisted"] and self.meta.major == 3:
            for camera in episode.cameras:
                if camera.name in source["videos"]:
                    camera.absent = f"the metadata does not say where to find camera {camera.name}"
        episode.digest = partial(self._digest, source)
        return episode

    def open(self, source: LeRobotSource) -> tuple[Rows, int, int]:
        """The episode's table, its first row there and the row after its last."""
        if isinstance(self.meta, MetaV1):
            self._rows = self.meta.table
        elif self._rows is None or self._rows.name != source["data"]:
            self._rows = Rows(self.root, source["data"], self._rows)
        rows = self._rows
        if self.meta.major == 2:
            start, stop = 0, rows.count
        elif "episode_index" in rows.numeric:
            start, stop = rows.spans().get(source["episode"], (0, 0))
        else:
            start = max(source["first"] - source["file_first"], 0)
            stop = min(start + (source["length"] or 0), rows.count)
        if start >= stop:
            raise InspectionError(f"{rows.name} holds no rows of this episode")
        return rows, start, stop

    def _mismatches(
        self, source: LeRobotSource, rows: Rows, start: int, stop: int
    ) -> list[Mismatch]:
        extremes = rows.extremes(lerobot_indexes.INDEXES[self.meta.major], start, stop)
        # No loader finds a row by it, so it is not worth a pass over a shared file.
        if source.get("sampled") and stop - start == rows.count:
            extremes = extremes | rows.extremes(("frame_index",), start, stop)
        found = list(lerobot_indexes.row_mismatches(source, stop - start, extremes))
        if used := set(extremes.get("task_index", ())):
            if len(used) > 1:
                used = set(np.unique(rows.read(["task_index"], start, stop)["task_index"]).tolist())
            found += lerobot_indexes.task_mismatches(source, used, self.meta)
        for name, clip in source["videos"].items():
            length = source["length"] or stop - start
            found += lerobot_frames.span_mismatches(name, clip, length, self._video_fps)
        return found

    def _read_columns(
        self, episode: Episode, source: LeRobotSource, rows: Rows, start: int
    ) -> Array | None:
        """Fill in the streams, clock and labels. Returns the rows' timestamps."""
        if self._columns is None or self._columns.rows.schema is not rows.schema:
            self._columns = Columns(self.meta, self.profile, rows)
        use, kind = self._columns, source.get("labels", "")
        streams, clock = [*use.state, *use.action], self.profile.clock or "timestamp"
        for name in [*streams, *filter(None, [self.profile.clock])]:
            if name not in use.present:
                episode.faults.append(f"{rows.name} has no column of numbers named {name}")
        label = f"{kind}_index" if kind else None
        named = dict.fromkeys([*streams, *use.spare_joints, clock, "timestamp", label])
        wanted = [name for name in named if name and name in use.present]
        check_numbers(rows.numbers(wanted, episode.frames))
        columns = rows.read(wanted, start, start + episode.frames) if wanted else {}
        episode.state, episode.action = use.stream("state", columns), use.stream("action", columns)
        read = [stream for stream in (episode.state, episode.action) if stream]
        episode.uninspected = use.uninspected(columns, read)
        episode.mismatches = [*(episode.mismatches or []), *use.mismatches(columns)]
        if source.get("sampled"):
            compared = {name: columns[name] for name in streams if name in columns}
            self._statistics.add_to(episode, source["episode"], compared)
        single = {name: values[:, 0] for name, values in columns.items() if values.shape[1]}
        if clock in single:
            episode.clocks[clock] = naming.seconds(single[clock])
        if label in single:
            episode.labels = naming.runs(single[label], self.meta.label_names(kind))
        stamps = single.get("timestamp")
        if LANGUAGE in rows.names:
            times = np.arange(episode.frames) / self._video_fps if stamps is None else stamps
            episode.labels = subtasks(rows.cell(LANGUAGE, start), times) or episode.labels
        # In v1 each row gives its own time in the video.
        return stamps - stamps[0] if stamps is not None and self.meta.major == 1 else stamps

    def _camera(
        self,
        name: str,
        clip: VideoSpan | None,
        rows: Rows,
        start: int,
        stop: int,
        stamps: Array | None,
    ) -> Camera:
        camera = Camera(naming.clean(name), depth=self.meta.is_depth(name))
        if clip is None:
            if name not in rows.names:
                camera.absent = f"{rows.name} has no column {camera.name}"
            check_frames(rows.name, stop - start, rows.stored_bytes())
            camera.pictures = partial(lerobot_frames.embedded, self.root, rows, name, start, stop)
            return camera
        try:
            path = inside(self.root, clip["file"])
        except InspectionError as error:
            camera.absent = str(error)
            return camera
        camera.file = clip["file"]
        size, is_shared = size_of(self.cameras[name]), self.meta.major != 2
        camera.pictures = lerobot_frames.EpisodeVideo(
            camera, path, clip, stop - start, self._video_fps, stamps, size, is_shared
        ).pictures
        return camera

    def _digest(self, source: LeRobotSource) -> bytes:
        digest = hashlib.sha256()
        for clip in source["videos"].values():
            try:
                digest.update(sample_digest(inside(self.root, clip["file"])))
            except InspectionError:
                continue
            return digest.digest() + repr(clip["from"]).encode()
        return b""


def _task_numbers(task: object, numbers: dict[str, list[int]]) -> list[int]:
    """Writers list an episode's tasks by their text, or by their number."""
    return numbers.get(naming.clean(task), []) if isinstance(task, str) else [whole(task, -1)]
