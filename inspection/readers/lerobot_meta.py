"""What a LeRobot dataset says of itself, in `meta/`."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from inspection.episodes import Json
from inspection.errors import InspectionError, cause
from inspection.files import read_json, read_json_text
from inspection.heartbeat import beat
from inspection.limits import MAX_EPISODES, over_memory
from inspection.readers import CameraSize, Claims, naming
from inspection.readers.expansion import check_episodes
from inspection.readers.naming import clean, mapping, natural, rate, whole
from inspection.readers.parquet import open_parquet
from inspection.readers.side_columns import is_success
from inspection.readers.stream_roles import role_of

TEMPLATES = {
    2: {
        "data_path": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "video_path": (
            "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4"
        ),
    },
    3: {
        "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "video_path": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    },
}
DEPTH_FLAGS = (
    ("info", "is_depth_map"),
    ("info", "video.is_depth_map"),
    ("video_info", "video.is_depth_map"),
)
MIN_PICTURE_SIDE = 8


class BodyPart(NamedTuple):
    """`column` is empty for the usual column of the state or action."""

    column: str
    start: int
    end: int


def fill(template: str, *, episode: int, chunk: int, file: int, camera: str = "") -> str:
    """Fill a path template. `str.format` would let a vendor read attributes and pad without end."""

    def value(match: re.Match[str]) -> str:
        name, width = match[1], int(match[2] or 0)
        if "key" in name or "camera" in name:
            return camera
        index = chunk if "chunk" in name else file if "file" in name else episode
        return str(index).zfill(width)

    return re.sub(r"\{(\w+)(?::0?([0-9]{1,2})?d?)?\}", value, template)


def channel_names(names: object) -> list[str] | None:
    """`names` is a list, a list in a list, lists by group, a name-to-index map, or null."""
    if isinstance(names, dict):
        if all(isinstance(index, int) for index in names.values()):
            return sorted(names, key=names.__getitem__)
        names = list(names.values())
    if not isinstance(names, list):
        return None
    flat = [name for item in names for name in (item if isinstance(item, list) else [item])]
    return flat if all(isinstance(name, str) for name in flat) else None


class Meta:
    features: dict[str, Json]
    cameras: dict[str, Json]
    notes: list[str]

    def __init__(self, root: Path) -> None:
        self.root = root
        self.info = read_json(root, "meta/info.json")
        version = str(self.info.get("codebase_version", ""))
        match = re.fullmatch(r"v?([23])(?:\.([0-9]))?(?:\.[0-9]+)?", version)
        if not match:
            raise InspectionError(
                f"meta/info.json gives the LeRobot version {clean(version, 20) or 'as nothing'}; "
                "v2.0, v2.1 and v3.0 can be read, and v1 in its own layout"
            )
        self.major = int(match[1])
        self.format = f"lerobot-v{match[1]}.{match[2] or 0}"
        self.fps = rate(self.info.get("fps"))
        self._describe({k: mapping(v) for k, v in mapping(self.info.get("features")).items()})

    def _describe(self, features: dict[str, Json]) -> None:
        self.features = features
        self.cameras = {name: f for name, f in features.items() if _is_camera(name, f)}
        self.videos = [name for name, f in self.cameras.items() if f.get("dtype") == "video"]
        self.success_columns = tuple(filter(is_success, features))
        self.notes = []
        self._labels: dict[str, dict[int, str]] = {}

    def is_depth(self, camera: str) -> bool:
        feature = self.cameras[camera]
        flags = [mapping(feature.get(key)).get(flag) for key, flag in DEPTH_FLAGS]
        # Writers leave the flag false on depth that they store as colour, so the name counts too.
        return any(flags) or naming.is_depth(camera)

    def template(self, key: str) -> str:
        template = self.info.get(key)
        return template if isinstance(template, str) else TEMPLATES[self.major][key]

    def names(self, column: str) -> list[str] | None:
        return channel_names(self.features.get(column, {}).get("names"))

    @cached_property
    def _modality(self) -> Json:
        try:
            return read_json(self.root, "meta/modality.json")
        except InspectionError:
            return {}

    def parts(self, kind: str) -> dict[str, BodyPart]:
        """From GR00T's `modality.json`, which says what is an arm and what a hand."""
        return {
            name: BodyPart(
                str(part.get("original_key") or ""),
                whole(part.get("start")),
                whole(part.get("end")),
            )
            for name, part in mapping(self._modality.get(kind)).items()
            if isinstance(part, dict)
        }

    def modality_names(self, kind: str, width: int, column: str = "") -> list[str] | None:
        """A part names channels of the column in its `original_key`, or else of the usual one."""
        is_usual = column in ("", f"observation.{kind}", kind, f"{kind}s")
        names: dict[int, str] = {}
        for name, (source, start, end) in self.parts(kind).items():
            if source == column or (is_usual and not source):
                names |= {i: f"{name}_{i - start}" for i in range(start, min(end, width))}
        return [names[i] for i in range(width)] if len(names) == width else None

    def declared(self) -> Claims:
        return {
            "fps": self.fps,
            "episodes": whole(self.info.get("total_episodes")) or None,
            "frames": whole(self.info.get("total_frames")) or None,
            "robot": clean(self.info.get("robot_type") or ""),
            "cameras": {clean(name): size_of(feature) for name, feature in self.cameras.items()},
        }

    def split(self, episode: int) -> str:
        for name, extent in mapping(self.info.get("splits")).items():
            first, _, stop = str(extent).partition(":")
            if whole(first) <= episode < whole(stop):
                return clean(name)
        return ""

    def episodes(self, files: list[str]) -> dict[int, Json]:
        """The vendor's record of each episode, by its number."""
        tables = [f for f in files if f.startswith("meta/episodes/") and f.endswith(".parquet")]
        # LeRobot reads only those in a chunk's folder, and some writers leave a copy beside them.
        tables = [name for name in tables if name.count("/") == 3] or tables
        records = {}
        for name in sorted(tables, key=natural) or ["meta/episodes.jsonl"]:
            for record in self._records(name):
                index = whole(record.get("episode_index"), -1)
                if index < 0:
                    self.notes.append(f"{name} has a record with no episode number.")
                elif index in records:
                    self.notes.append(f"{name} lists episode {index} twice. It counts once.")
                else:
                    records[index] = record
            check_episodes(len(records))
            beat()
        return records

    def label_names(self, kind: str) -> dict[int, str]:
        """For the frames' `task_index` or `subtask_index`."""
        if kind not in self._labels:
            tables = [f"meta/{kind}s.jsonl", f"meta/{kind}s.parquet"]
            self._labels[kind] = self.tasks([n for n in tables if (self.root / n).exists()], kind)
        return self._labels[kind]

    @cached_property
    def tasks_out_of_place(self) -> set[int]:
        """LeRobot v3 takes a `task_index` as a place in the table."""
        return {index for place, index in enumerate(self.label_names("task")) if index != place}

    def tasks(self, files: list[str], kind: str = "task") -> dict[int, str]:
        names = [name for name in (f"meta/{kind}s.jsonl", f"meta/{kind}s.parquet") if name in files]
        # A converted dataset may keep the earlier version's table, which no loader reads.
        names = names[-1:] if self.major == 3 else names[:1]
        return {
            whole(record.get(f"{kind}_index"), place): clean(
                record.get(kind, record.get("__index_level_0__", ""))
            )
            for name in names
            for place, record in enumerate(self._records(name))
        }

    def _records(self, name: str) -> Iterator[Json]:
        try:
            if name.endswith(".parquet"):
                with open_parquet(self.root, name) as file:
                    _check_length(name, file.metadata.num_rows)
                    wanted = [c for c in file.schema_arrow.names if not c.startswith("stats")]
                    yield from file.read(wanted, use_threads=False).to_pylist()
                return
            text = read_json_text(self.root, name)
            if text.startswith("version https://git-lfs"):
                raise InspectionError(f"{name} is a Git LFS pointer, not the data")
            _check_length(name, text.count("\n"))
            for at, line in enumerate(text.split("\n"), start=1):
                if record := _json_line(line):
                    yield record
                elif line.strip():
                    self.notes.append(f"Line {at} of {name} is not a JSON object.")
        except InspectionError as error:
            self.notes.append(f"{error}.")
        except MemoryError:
            self.notes.append(f"{name} {over_memory()}.")
        except (pa.ArrowException, OSError, ValueError) as error:
            self.notes.append(f"{name} is damaged: {cause(error)}.")


def _check_length(name: str, records: int) -> None:
    if records > MAX_EPISODES:
        raise InspectionError(f"{name} is over the limit of {MAX_EPISODES:,} records")


def _json_line(line: str) -> Json:
    try:
        return mapping(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def video_info(feature: Json) -> Json:
    return mapping(feature.get("info") or feature.get("video_info"))


def shape_of(feature: Json) -> list[int]:
    return [whole(side) for side in naming.items(feature.get("shape"))[:8]]


def size_of(feature: Json) -> CameraSize:
    sides = shape_of(feature)
    if len(sides) == 3:
        sides = sides[1:] if sides[0] <= 4 < sides[2] else sides[:2]
    height, width = sides if len(sides) == 2 else (None, None)
    return {"width": width, "height": height}


def _is_camera(name: str, feature: Json) -> bool:
    """Video, images, or numbers in the shape of a picture."""
    dtype, sides = feature.get("dtype"), sorted(shape_of(feature))
    if dtype in ("video", "image"):
        return True
    has_colours = len(sides) == 3 and sides[0] in (1, 3, 4)
    if not (has_colours or len(sides) == 2) or sides[-2] < MIN_PICTURE_SIDE:
        return False
    role = role_of(name)
    return role == "camera" or (role == "other" and has_colours and dtype == "uint8")
