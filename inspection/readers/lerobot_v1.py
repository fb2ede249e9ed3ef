"""LeRobot v1, which has no list of episodes or features: one table's own rows and types say all."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from inspection.episodes import Json
from inspection.errors import InspectionError, cause, is_out_of_memory
from inspection.files import inside, read_json
from inspection.heartbeat import beat
from inspection.readers.lerobot_meta import Meta
from inspection.readers.naming import clean, mapping, natural, number, rate
from inspection.readers.parquet import Batches, Rows, is_numeric

INFO = "meta_data/info.json"
# As `datasets` saves a table to a disk, and as it uploads one.
SHARDS = (r"train/[^/]+\.arrow", r"data/[^/]+\.parquet")
DESCRIPTIONS = (INFO, "train/dataset_info.json", "train/state.json")
INSTRUCTION = "language_instruction"


class Table(Rows):
    """The shards as one table, since an episode may begin in one and end in the next."""

    def __init__(self, root: Path) -> None:
        self.root = root
        files = [
            f"{f.parent.name}/{f.name}" for d in ("train", "data") for f in root.glob(f"{d}/*")
        ]
        found = ([name for name in files if re.fullmatch(kind, name)] for kind in SHARDS)
        self.shards = sorted(next(filter(None, found), []), key=natural)
        if not self.shards:
            raise InspectionError(f"it has LeRobot v1's {INFO}, and no table in train/ or data/")
        self._counts: dict[str, int] = {}
        schemas = []
        for name in self.shards:
            if name.endswith(".parquet"):
                rows = Rows(root, name)
                self._counts[name], schema = rows.count, rows.schema
            else:
                self._counts[name], schema = 0, pa.schema([])
                for batch in _arrow(root, name):
                    self._counts[name], schema = self._counts[name] + len(batch), batch.schema
            schemas.append(schema)
            if not schema.equals(schemas[0]):
                raise InspectionError(f"{name} has other columns than {self.shards[0]}")
        name = self.shards[0] if len(self.shards) == 1 else "the table"
        self._describe(name, sum(self._counts.values()), schemas[0], None)

    def stored_bytes(self) -> int:
        return sum(inside(self.root, name).stat().st_size for name in self.shards)

    def numbers(self, columns: list[str], rows: int) -> int:
        return 0

    def _footer_extremes(self, columns: tuple[str, ...]) -> None:
        return None

    def _scan(self, columns: list[str], start: int, size: int) -> Batches:
        first = 0
        for name, count in self._counts.items():
            if first + count > start and name.endswith(".parquet"):
                found = Rows(self.root, name)._scan(columns, max(start - first, 0), size)
                yield from ((first + at, batch) for at, batch in found)
            elif first + count > start:
                at = first
                for batch in _arrow(self.root, name):
                    if at + len(batch) > start and len(batch):
                        yield at, _checked(name, batch.select(columns))
                    at += len(batch)
            first += count


def _arrow(root: Path, name: str) -> Iterator[pa.RecordBatch]:
    try:
        with pa.OSFile(str(inside(root, name))) as file:
            for batch in pa.ipc.open_stream(file):
                beat()
                yield batch
    except (pa.ArrowException, OSError, ValueError) as error:
        if is_out_of_memory(error):
            raise
        raise InspectionError(f"{name} cannot be read: {cause(error)}") from error


def _checked(name: str, batch: pa.RecordBatch) -> pa.RecordBatch:
    """Arrow trusts the offsets in a file unless it is asked to check them."""
    try:
        batch.validate(full=True)
    except pa.ArrowException as error:
        raise InspectionError(f"{name} is damaged: {cause(error)}") from error
    return batch


class MetaV1(Meta):
    def __init__(self, root: Path) -> None:
        self.root, self.info = root, read_json(root, INFO)
        self.major, self.format, self.fps = 1, "lerobot-v1", rate(self.info.get("fps"))
        self._describe({field.name: {"dtype": _dtype(field.type)} for field in self.table.schema})

    @cached_property
    def table(self) -> Table:
        return Table(self.root)

    def episodes(self, files: list[str]) -> dict[int, Json]:
        table = self.table
        if "episode_index" not in table.numeric:
            raise InspectionError(f"{table.name} does not say which episode each row belongs to")
        records = {}
        for index, (start, stop) in table.spans().items():
            record: Json = {"length": stop - start, "data/file": table.name}
            for name in self.videos:
                cell = mapping(table.cell(name, start))
                record[f"videos/{name}/file"] = clean(cell.get("path"))
                record[f"videos/{name}/from_timestamp"] = number(cell.get("timestamp"))
            if INSTRUCTION in table.names:
                record["tasks"] = [table.cell(INSTRUCTION, start)]
            records[index] = record
        return records


def _dtype(kind: pa.DataType) -> str:
    members = {member.name for member in kind} if pa.types.is_struct(kind) else set()
    if members == {"path", "timestamp"}:
        return "video"
    return "image" if members == {"bytes", "path"} else "float" if is_numeric(kind) else "string"
