"""What a LeRobot dataset says of itself, in `meta/`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from inspection.episodes import Json
from inspection.errors import InspectionError, cause
from inspection.files import read_json, read_json_text
from inspection.heartbeat import beat
from inspection.limits import MAX_EPISODES, over_memory
from inspection.readers import CameraSize, Claims
from inspection.readers.expansion import check_episodes
from inspection.readers.naming import clean, mapping, natural, rate, whole
from inspection.readers.parquet import open_parquet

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
    def __init__(self, root: Path) -> None:
        self.root = root
        self.info = read_json(root, "meta/info.json")
        version = str(self.info.get("codebase_version", ""))
        match = re.fullmatch(r"v?([23])(?:\.([0-9]))?(?:\.[0-9]+)?", version)
        if not match:
            raise InspectionError(
                f"meta/info.json gives the LeRobot version {clean(version, 20) or 'as nothing'}; "
                "v2.0, v2.1 and v3.0 can be read"
            )
        self.major = int(match[1])
        self.format = f"lerobot-v{match[1]}.{match[2] or 0}"
        self.fps = rate(self.info.get("fps"))
        self.features = {k: mapping(v) for k, v in mapping(self.info.get("features")).items()}
        self.cameras = {
            name: feature
            for name, feature in self.features.items()
            if feature.get("dtype") in ("video", "image")
        }
        self.notes: list[str] = []
        self._labels: dict[str, dict[int, str]] = {}

    def template(self, key: str) -> str:
        template = self.info.get(key)
        return template if isinstance(template, str) else TEMPLATES[self.major][key]

    def names(self, column: str) -> list[str] | None:
        return channel_names(self.features.get(column, {}).get("names"))

    def modality_names(self, kind: str, width: int) -> list[str] | None:
        """Channel names from GR00T's `modality.json`, which says what is an arm and what a hand."""
        try:
            parts = mapping(read_json(self.root, "meta/modality.json").get(kind))
        except InspectionError:
            return None
        names: dict[int, str] = {}
        for part, extent in parts.items():
            start, end = (min(whole(mapping(extent).get(key)), width) for key in ("start", "end"))
            names |= {i: f"{part}_{i - start}" for i in range(start, end)}
        return [names[i] for i in range(width)] if len(names) == width else None

    def declared(self) -> Claims:
        return {
            "fps": self.fps,
            "episodes": whole(self.info.get("total_episodes")) or None,
            "frames": whole(self.info.get("total_frames")) or None,
            "robot": clean(self.info.get("robot_type") or ""),
            "cameras": {clean(name): _size(feature) for name, feature in self.cameras.items()},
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

    def tasks(self, files: list[str], kind: str = "task") -> dict[int, str]:
        names = [name for name in (f"meta/{kind}s.jsonl", f"meta/{kind}s.parquet") if name in files]
        return {
            whole(record.get(f"{kind}_index")): clean(
                record.get(kind, record.get("__index_level_0__", ""))
            )
            for name in names
            for record in self._records(name)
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


def _size(feature: Json) -> CameraSize:
    shape = feature.get("shape")
    sides = [whole(side) for side in shape] if isinstance(shape, list) else []
    if len(sides) == 3:
        sides = sides[1:] if sides[0] <= 4 < sides[2] else sides[:2]
    height, width = sides if len(sides) == 2 else (None, None)
    return {"width": width, "height": height}
