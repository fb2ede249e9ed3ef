"""Joins the staged episodes into the tables and metadata of LeRobot v3.0."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from inspection.episodes import Array, Json
from inspection.export import arrow_tables
from inspection.export.episode_files import COLOURS, TASK_PLACES
from inspection.export.output_folder import CHUNK_FILES, DATA_PATH, VIDEO_PATH, OutputFolder, place
from inspection.export.plan import ACTION, HELD_OUT, STATE, TRAIN, Item, Plan
from inspection.export.statistics import ColourStatistics, ColumnStatistics

DATA_FILE_MB = 100
# Bounds the footer that a Parquet writer holds in memory.
DATA_FILE_EPISODES = 500
EPISODES_A_WRITE = 50
EPISODES, TASKS = "meta/episodes/chunk-000/file-000.parquet", "meta/tasks.parquet"
STATS = "meta/stats.json"
INDEXES = ("frame_index", "episode_index", "index", "task_index")
PROVENANCE = ("site", "operator", "rig")
# LeRobot reads the tasks with pandas, and takes their text from the index that this describes.
TASKS_AS_INDEX = {
    "index_columns": ["task"],
    "column_indexes": [],
    "columns": [
        {
            "name": name,
            "field_name": name,
            "pandas_type": kind,
            "numpy_type": held,
            "metadata": None,
        }
        for name, kind, held in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}


class Dataset:
    """`numbers` are the places in the plan of the episodes that were written."""

    def __init__(self, plan: Plan, numbers: Sequence[int], out: OutputFolder) -> None:
        self.plan, self.numbers, self.out = plan, numbers, out
        first = out.record(numbers[0])
        self.columns: dict[str, list] = first["columns"]
        self.names = first["names"] | {STATE: [*plan.kind.state], ACTION: [*plan.kind.action]}
        self.tasks: dict[str, int] = {}
        self.lengths: list[int] = []
        self.formats: dict[str, Counter[tuple[str, str]]] = {k: Counter() for k in first["videos"]}
        self.not_exported: set[str] = set()
        for _, record in self.records():
            # Every row of a dataset has the same columns.
            shared = {n: f for n, f in self.columns.items() if record["columns"].get(n) == f}
            self.not_exported |= {*record["not_exported"], *record["columns"], *self.columns}
            self.columns = shared
            self.lengths.append(record["frames"])
            for task in record["tasks"]:
                self.tasks.setdefault(task, len(self.tasks))
            for key, video in record["videos"].items():
                self.formats[key][video["codec"], video["pix_fmt"]] += 1
        self.not_exported -= self.columns.keys()
        self.columns |= {"timestamp": ["float32", 1], **{name: ["int64", 1] for name in INDEXES}}
        self.trained = sum(plan.items[number].split == TRAIN for number in numbers)
        self.data_files = list(self._data_files())

    def records(self) -> Iterator[tuple[Item, Json]]:
        for number in self.numbers:
            record = self.out.record(number)
            record["tasks"] = [task or self.plan.options.task for task in record["tasks"]]
            yield self.plan.items[number], record

    def _data_files(self) -> Iterator[int]:
        """For each episode, the number of its file of rows."""
        row_bytes = sum(np.dtype(dtype).itemsize * width for dtype, width in self.columns.values())
        file = size = held = 0
        for length in self.lengths:
            if held == DATA_FILE_EPISODES or size >= DATA_FILE_MB << 20:
                file, size, held = file + 1, 0, 0
            size, held = size + length * row_bytes, held + 1
            yield file

    def data_path(self, index: int) -> str:
        return DATA_PATH.format(**place(self.data_files[index]))

    @property
    def splits(self) -> dict[str, str]:
        ranges = {TRAIN: (0, self.trained), HELD_OUT: (self.trained, len(self.numbers))}
        return {name: f"{first}:{stop}" for name, (first, stop) in ranges.items() if first < stop}

    def write(self) -> list[str]:
        """Write everything but `info.json`. Returns the names of the files."""
        total = sum(self.lengths)
        columns = {
            name: ColumnStatistics(total, width) for name, (_, width) in self.columns.items()
        }
        colours = {key: ColourStatistics() for key in self.formats}
        episodes = self._write_rows(columns, colours)
        batches = iter(lambda: list(islice(episodes, EPISODES_A_WRITE)), [])
        _write_tables(self.out.path / EPISODES, map(arrow_tables.table, batches))
        tasks = arrow_tables.table([{"task_index": at, "task": t} for t, at in self.tasks.items()])
        tasks = tasks.replace_schema_metadata({"pandas": json.dumps(TASKS_AS_INDEX)})
        pq.write_table(tasks, self.out.path / TASKS)
        figures = {name: each.whole() for name, each in (columns | colours).items()}
        (self.out.path / STATS).write_text(json.dumps(figures, indent=1))
        return [
            *dict.fromkeys(map(self.data_path, range(len(self.numbers)))),
            EPISODES,
            TASKS,
            STATS,
        ]

    def _write_rows(
        self, columns: dict[str, ColumnStatistics], colours: dict[str, ColourStatistics]
    ) -> Iterator[Json]:
        """Yields each episode's row of metadata."""
        start, schema = 0, pa.schema([(n, _type(*form)) for n, form in self.columns.items()])
        records = enumerate(self.records())
        for name, members in groupby(records, lambda each: self.data_path(each[0])):
            (self.out.path / name).parent.mkdir(parents=True, exist_ok=True)
            with pq.ParquetWriter(self.out.path / name, schema, use_dictionary=False) as writer:
                for index, (item, record) in members:
                    arrays = self._arrays(index, start, record)
                    table = [arrow_tables.column(arrays[name]) for name in self.columns]
                    writer.write_table(pa.Table.from_arrays(table, schema=schema))
                    figures = {name: each.add(arrays[name]) for name, each in columns.items()}
                    for key, each in colours.items():
                        figures[key] = each.add(arrays[COLOURS + key], record["frames"])
                    yield self._episode(index, start, item, record, figures)
                    start += record["frames"]

    def _arrays(self, index: int, start: int, record: Json) -> dict[str, Array]:
        with np.load(self.out.staged(self.numbers[index], "npz")) as staged:
            arrays = dict(staged)
        frames = np.arange(record["frames"], dtype=np.int64)[:, None]
        tasks = np.array([self.tasks[task] for task in record["tasks"]], np.int64)
        return arrays | {
            "timestamp": (frames / self.plan.kind.rate).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full_like(frames, index),
            "index": start + frames,
            "task_index": tasks[arrays[TASK_PLACES]][:, None],
        }

    def _episode(self, index: int, start: int, item: Item, record: Json, figures: Json) -> Json:
        row = {
            "episode_index": index,
            "tasks": list(dict.fromkeys(record["tasks"])),
            "length": record["frames"],
            **{f"data/{name}": at for name, at in place(self.data_files[index]).items()},
            "dataset_from_index": start,
            "dataset_to_index": start + record["frames"],
        }
        for key in self.formats:
            begins = record["videos"][key]["from_timestamp"]
            times = {
                "from_timestamp": begins,
                "to_timestamp": begins + record["frames"] / self.plan.kind.rate,
            }
            row |= {f"videos/{key}/{n}": v for n, v in (place(self.numbers[index]) | times).items()}
        row |= {f"stats/{key}/{n}": v for key, own in figures.items() for n, v in own.items()}
        row |= {f"meta/episodes/{name}": at for name, at in place(0).items()}
        return row | {name: getattr(item.entry, name) for name in PROVENANCE}

    def info(self) -> Json:
        kind = self.plan.kind
        features: Json = {
            name: {"dtype": dtype, "shape": [width], "names": self.names.get(name)}
            for name, (dtype, width) in self.columns.items()
        }
        for view in kind.views:
            [((codec, pix_fmt), _)] = self.formats[view.key].most_common(1)
            video = {"height": view.height, "width": view.width, "codec": codec}
            video |= {"pix_fmt": pix_fmt, "fps": kind.rate, "channels": 3}
            features[view.key] = {
                "dtype": "video",
                "shape": [view.height, view.width, 3],
                "names": ["height", "width", "channels"],
                "info": {f"video.{name}": value for name, value in video.items()}
                | {"is_depth_map": False, "has_audio": False},
            }
        return {
            "codebase_version": "v3.0",
            "robot_type": kind.robot or None,
            "total_episodes": len(self.numbers),
            "total_frames": sum(self.lengths),
            "total_tasks": len(self.tasks),
            "chunks_size": CHUNK_FILES,
            "data_files_size_in_mb": DATA_FILE_MB,
            "video_files_size_in_mb": 200,
            "fps": kind.rate,
            "splits": self.splits,
            "data_path": DATA_PATH,
            "video_path": VIDEO_PATH if kind.views else None,
            "features": features,
        }


def _type(dtype: str, width: int) -> pa.DataType:
    """LeRobot stores a feature of one number bare."""
    number = pa.from_numpy_dtype(np.dtype(dtype))
    return number if width == 1 else pa.list_(number, width)


def _write_tables(path: Path, tables: Iterator[pa.Table]) -> None:
    first = next(tables)
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(path, first.schema, write_statistics=False) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
