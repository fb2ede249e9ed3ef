"""LeRobot v2.0, v2.1 and v3.0."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from posixpath import normpath
from typing import cast

from inspection.episodes import Array, Camera, Entry, Episode, Json, Picture, Stream
from inspection.errors import InspectionError
from inspection.files import inside, sample_digest
from inspection.heartbeat import beat
from inspection.profile import Profile
from inspection.readers import Listing, naming, video
from inspection.readers.expansion import check_episodes, check_frames, check_numbers
from inspection.readers.lerobot_meta import Meta, fill, video_info
from inspection.readers.naming import mapping, whole
from inspection.readers.parquet import Rows
from inspection.readers.sources import LeRobotSource, VideoSpan

BOOKKEEPING = re.compile(r"episode_index|length|tasks|task_index|dataset_|data[/_]|videos/|meta/")


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile
        self.meta = Meta(root)
        self.fps = profile.fps or self.meta.fps
        self.cameras = {
            name: feature
            for name, feature in self.meta.cameras.items()
            if not profile.cameras or name in profile.cameras
        }
        if unknown := [name for name in profile.cameras if name not in self.cameras]:
            raise InspectionError(f"the profile names the camera {unknown[0]}, which is not in it")
        self._rows: Rows | None = None
        self._chosen: dict[tuple[str, ...], tuple[list[str], list[str], list[str]]] = {}
        self._names: dict[tuple[str, int], list[str] | None] = {}

    def listing(self, files: list[str]) -> Listing:
        records = self.meta.episodes(files)
        self._add_unlisted(records, files)
        tasks = self.meta.tasks(files)
        entries = [
            self._entry(position, index, records[index], tasks)
            for position, index in enumerate(sorted(records))
        ]
        sources = [cast(LeRobotSource, entry.source) for entry in entries]
        if self.meta.major == 3:
            _mark_neighbours(sources)
        if kind := self._labelled_by(records):
            for source in sources:
                source["labels"] = kind
        used = {source["data"] for source in sources}
        used |= {clip["file"] for source in sources for clip in source["videos"].values()}
        return Listing(entries, self.meta.declared(), self.meta.notes, set(map(normpath, used)))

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
        for name, feature in self.cameras.items():
            if feature["dtype"] == "video":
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
        return Entry(
            id=str(index),
            index=position,
            format=self.meta.format,
            frames=frames,
            hours=frames / self.fps / 3600 if self.fps else None,
            source=LeRobotSource(
                episode=index,
                data=naming.clean(
                    record.get("data/file") if unlisted else self._data_path(index, record)
                ),
                first=whole(record.get("dataset_from_index")),
                length=frames if "length" in record else None,
                unlisted=unlisted,
                videos=videos,
            ),
            **{
                "task": naming.clean(task),
                "split": self.meta.split(index),
                **naming.provenance(mapping(record.get("metadata")) | said),
            },
        )

    def read(self, entry: Entry) -> Episode:
        source = cast(LeRobotSource, entry.source)
        if self._rows is None or self._rows.name != source["data"]:
            self._rows = Rows(self.root, source["data"], self._rows)
        rows = self._rows
        start, stop = self._span(rows, source)
        if start >= stop:
            raise InspectionError(f"{rows.name} holds no rows of this episode")
        episode = Episode(frames=stop - start, fps=self.fps)
        if source["length"] not in (None, episode.frames):
            episode.faults.append(
                f"{rows.name} holds {episode.frames:,} rows, and the metadata says "
                f"{source['length']:,}"
            )
        if source["unlisted"]:
            episode.warnings.append("the metadata does not list this episode")
        self._read_streams(episode, rows, start, stop, source.get("labels", ""))
        episode.cameras = [
            self._camera(name, source["videos"].get(naming.clean(name)), rows, start, stop)
            for name in self.cameras
        ]
        if source["unlisted"] and self.meta.major == 3:
            for camera in episode.cameras:
                if camera.name in source["videos"]:
                    camera.absent = f"the metadata does not say where to find camera {camera.name}"
        episode.digest = partial(self._digest, source)
        return episode

    def _span(self, rows: Rows, source: LeRobotSource) -> tuple[int, int]:
        if self.meta.major == 2:
            return 0, rows.count
        if "episode_index" in rows.numeric:
            return rows.spans().get(source["episode"], (0, 0))
        start = source["first"] - source["file_first"]
        return start, min(start + (source["length"] or 0), rows.count)

    def _read_streams(self, episode: Episode, rows: Rows, start: int, stop: int, kind: str) -> None:
        present, state, action = self._columns(tuple(rows.numeric))
        clock = self.profile.clock or "timestamp"
        for name in [*state, *action, *filter(None, [self.profile.clock])]:
            if name not in present:
                episode.faults.append(f"{rows.name} has no column of numbers named {name}")
        label = f"{kind}_index" if kind else None
        wanted = [n for n in dict.fromkeys([*state, *action, clock, label]) if n and n in present]
        check_numbers(rows.numbers(wanted, stop - start))
        columns = rows.read(wanted, start, stop) if wanted else {}
        episode.state = self._stream("state", state, columns, self.profile.state_names)
        episode.action = self._stream("action", action, columns, self.profile.action_names)
        if clock in columns and columns[clock].shape[1]:
            episode.clocks[clock] = naming.seconds(columns[clock][:, 0])
        if label in columns and columns[label].shape[1]:
            episode.labels = naming.runs(columns[label][:, 0], self.meta.label_names(kind))

    def _columns(self, numeric: tuple[str, ...]) -> tuple[list[str], list[str], list[str]]:
        """The columns of numbers that a file has, and those wanted as state and as action."""
        if numeric not in self._chosen:
            present = [name for name in numeric if name not in self.meta.cameras]
            dtypes = {name: str(f.get("dtype")) for name, f in self.meta.features.items()}
            declared = [name for name in dtypes if dtypes[name].startswith(("float", "int"))]
            known = list(dict.fromkeys([*present, *declared]))
            state = self.profile.state or naming.choose_state(known)
            action = self.profile.action or naming.choose_action(known)
            self._chosen[numeric] = (present, state, action)
        return self._chosen[numeric]

    def _stream(
        self, kind: str, wanted: list[str], columns: dict[str, Array], given: list[str]
    ) -> Stream | None:
        parts = []
        for name in wanted:
            if name in columns:
                key = (name, columns[name].shape[1])
                if key not in self._names:
                    self._names[key] = self._channel_names(kind, *key)
                parts.append((name, columns[name], self._names[key]))
        return naming.join_columns(parts, given)

    def _channel_names(self, kind: str, column: str, width: int) -> list[str] | None:
        names = self.meta.names(column)
        vague = not names or all(re.fullmatch(r"(motor|state|action)_?\d*", n) for n in names)
        return (vague and self.meta.modality_names(kind, width)) or names

    def _camera(
        self, name: str, clip: VideoSpan | None, rows: Rows, start: int, stop: int
    ) -> Camera:
        info = video_info(self.cameras[name])
        depth = naming.is_depth(name) or info.get("video.is_depth_map") is True
        camera = Camera(naming.clean(name), depth=depth)
        if clip is None:
            if name not in rows.names:
                camera.absent = f"{rows.name} has no column {camera.name}"
            check_frames(rows.name, stop - start, inside(self.root, rows.name).stat().st_size)
            camera.pictures = lambda: self._images(rows.cells(name, start, stop))
            return camera
        try:
            path = inside(self.root, clip["file"])
        except InspectionError as error:
            camera.absent = str(error)
            return camera
        camera.file = clip["file"]
        if self.meta.major == 2:
            camera.pictures = partial(video.frames, path)
        else:
            camera.pictures = partial(self._excerpt, camera, path, clip, stop - start)
        return camera

    def _images(self, cells: Iterator[object]) -> Iterator[Picture]:
        images = video.Images()
        for cell in cells:
            data = (cell.get("bytes") or cell.get("path")) if isinstance(cell, dict) else cell
            if isinstance(data, str):
                try:
                    data = inside(self.root, data).read_bytes()
                except InspectionError:
                    data = None
            yield images.decode(data) if isinstance(data, bytes) else None

    def _excerpt(self, camera: Camera, path: Path, clip: VideoSpan, rows: int) -> Iterator[Picture]:
        """One episode's frames from a file that holds many."""
        fps = self.meta.fps or self.fps or 30.0
        first = round(clip["from"] * fps)
        stop = first + rows if clip["to"] is None else min(round(clip["to"] * fps), first + rows)
        following = None if clip["next"] is None else round(clip["next"] * fps)
        if following is not None and following < stop:
            camera.warnings.append(f"{clip['file']} gives some of its frames to two episodes")
        for frame in video.frames(path, (first + 0.25) / fps if first else 0):
            at = round((frame.time or 0) * fps)
            if at >= stop:
                if following is None or at < following:
                    camera.warnings.append(f"{clip['file']} has spare frames after this episode")
                return
            if at >= first:
                yield frame

    def _digest(self, source: LeRobotSource) -> bytes:
        digest = hashlib.sha256()
        for clip in source["videos"].values():
            try:
                digest.update(sample_digest(inside(self.root, clip["file"])))
            except InspectionError:
                continue
            return digest.digest() + repr(clip["from"]).encode()
        return b""


def _mark_neighbours(sources: list[LeRobotSource]) -> None:
    """Note where each episode's files begin, and where the next episode's pictures do."""
    firsts: dict[str, int] = {}
    clips: dict[str, list[VideoSpan]] = defaultdict(list)
    for source in sources:
        source["file_first"] = firsts.setdefault(source["data"], source["first"])
        for clip in source["videos"].values():
            clips[clip["file"]].append(clip)
    for shared in clips.values():
        shared.sort(key=lambda clip: clip["from"])
        for clip, following in zip(shared, [*shared[1:], None], strict=True):
            clip["next"] = following["from"] if following else None
