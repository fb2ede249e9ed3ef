"""Which files make one recording, and the messages in each file."""

import re
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

import zstandard

from inspection.episodes import Json
from inspection.errors import InspectionError, cause
from inspection.files import inside, read_text
from inspection.files.archives import Limits
from inspection.files.yaml_text import parse_yaml
from inspection.heartbeat import beat
from inspection.readers import mcap_records
from inspection.readers.expansion import Expansion
from inspection.readers.mcap_records import Message, Topic
from inspection.readers.naming import clean, items, mapping, natural, whole

SUFFIX = r"\.(?P<kind>mcap|db3|bag)(\.zstd?|\.active)?"
BAG = re.compile(r"(?P<stem>.*?)(_(?P<part>[0-9]{1,9}))?" + SUFFIX, re.I)
# `rosbag record` names each part of a split bag after the time at which that part began.
STARTED = re.compile(r"[0-9]{4}(-[0-9]{2}){5}$")
NUMBERED_EPISODE = re.compile(r"(^|[^a-z])(ep|episode|demo|take|trial|run|traj|trajectory)$", re.I)
ZSTD = b"\x28\xb5\x2f\xfd"
ROS1 = b"#ROSBAG "
MAX_SPLIT_GAP_NS = 10**9
# Messages that were waiting to be written can be a little older than the last of the part before.
MAX_SPLIT_OVERLAP_NS = 10**8


@dataclass
class Recording:
    name: str
    files: list[str]
    bag: bool = True
    seconds: float = 0.0
    messages: int | None = None
    said: Json = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    ros1: bool = False

    @property
    def format(self) -> str:
        return "rosbag1" if self.ros1 else "rosbag2" if self.bag else "mcap"


@dataclass
class Survey:
    """What a file shows without its messages being read. The times are those of the log."""

    start: int = 0
    end: int = 0
    said: Json = field(default_factory=dict)
    ros1: bool = False
    warnings: list[str] = field(default_factory=list)


def recordings(root: Path, files: list[str]) -> list[Recording]:
    folders: dict[str, list[str]] = defaultdict(list)
    for name in sorted(files, key=natural):
        # Anything is a bag if it is the only file, since the format was then told by content.
        if BAG.fullmatch(name) or len(files) == 1:
            folders[name.rpartition("/")[0]].append(name)
    present = set(files)
    found = []
    for folder, names in folders.items():
        sheet = f"{folder}/metadata.yaml".lstrip("/")
        problem = ""
        try:
            bag = _described(root, sheet, folder, names) if sheet in present else None
        except InspectionError as error:
            bag, problem = None, f"{sheet} cannot be read: {error}"
        found += [bag] if bag else []
        found += _loose(root, [n for n in names if not bag or n not in bag.files], problem)
    return found


def _described(root: Path, sheet: str, folder: str, names: list[str]) -> Recording | None:
    info = mapping(mapping(parse_yaml(read_text(root, sheet))).get("rosbag2_bagfile_information"))
    if not info:
        return None
    listed = [PurePosixPath(clean(path)).name for path in items(info.get("relative_file_paths"))]
    files = [f"{folder}/{name}".lstrip("/") for name in listed]
    # A bag that was decompressed, or renamed as a whole, keeps its old metadata.
    if not set(files) & set(names) and len(names) >= len(files):
        files = names
    return Recording(
        folder or _stem(files[0]),
        files,
        seconds=whole(mapping(info.get("duration")).get("nanoseconds")) / 1e9,
        messages=whole(info["message_count"]) if "message_count" in info else None,
        said={str(key): value for key, value in mapping(info.get("custom_data")).items()},
    )


def _stem(name: str) -> str:
    match = BAG.fullmatch(name)
    return match["stem"] if match else name


def _loose(root: Path, names: list[str], problem: str) -> Iterator[Recording]:
    """Without metadata, numbered files are one recording only if each takes up from the last."""
    last: Recording | None = None
    ended = 0
    for name in names:
        match = BAG.fullmatch(name)
        sqlite = bool(match and match["kind"].lower() == "db3")
        survey = _survey(root, name)
        start, end, said = survey.start, survey.end, survey.said
        earliest = -MAX_SPLIT_OVERLAP_NS if survey.ros1 else 0
        follows = sqlite or (start > 0 and earliest <= start - ended < MAX_SPLIT_GAP_NS)
        numbered = match and match["part"] and not NUMBERED_EPISODE.search(match["stem"])
        if last and numbered and follows and _is_next_part(last.files[-1], name):
            last.files.append(name)
            last.name, last.bag = _stem(last.files[0]), True
            last.seconds += (end - start) / 1e9
        else:
            if last:
                yield _warned(last, problem)
            label = re.sub(f"{SUFFIX}$", "", name, flags=re.I)
            # rosbag2 keeps a copy of its metadata in the MCAP files that it writes.
            by_rosbag2 = said.pop("serialized_metadata", None) is not None
            by_rosbag2 |= bool(
                numbered and _stem(name).endswith(f"/{PurePosixPath(name).parent.name}")
            )
            last = Recording(label, [name], sqlite or by_rosbag2, (end - start) / 1e9, said=said)
        last.ros1 = survey.ros1
        last.warnings += survey.warnings
        ended = end
    if last:
        yield _warned(last, problem)


def _is_next_part(before: str, name: str) -> bool:
    one, other = BAG.fullmatch(before), BAG.fullmatch(name)
    if not one or not other or one["kind"].lower() != other["kind"].lower():
        return False
    if one["stem"] == other["stem"]:
        return True
    counts_on = whole(other["part"]) == whole(one["part"], -2) + 1
    return counts_on and STARTED.sub("", one["stem"]) == STARTED.sub("", other["stem"])


def _warned(recording: Recording, problem: str) -> Recording:
    if (recording.bag or problem) and not recording.ros1:
        missing = "the bag has no metadata.yaml, so a missing file would go unnoticed"
        recording.warnings.append(problem or missing)
    return recording


def _survey(root: Path, name: str) -> Survey:
    try:
        with inside(root, name).open("rb") as file:
            magic = file.read(8)
            if magic == mcap_records.MAGIC:
                return Survey(*mcap_records.survey(file))
            if magic == ROS1:
                from inspection.readers import ros1_records

                start, end, indexed = ros1_records.survey(file)
                warning = (
                    f"{name} has no index, so its recorder did not close it and its end may be "
                    "missing. ROS tools need `rosbag reindex` to open it"
                )
                return Survey(start, end, ros1=True, warnings=[] if indexed else [warning])
    except (InspectionError, OSError):
        pass  # Reading the messages reports it.
    return Survey(ros1=_named_ros1(name))


def _named_ros1(name: str) -> bool:
    match = BAG.fullmatch(name)
    return bool(match and match["kind"].lower() == "bag")


def messages(
    root: Path, name: str, faults: list[str], declared: set[Topic] | None = None
) -> Iterator[Message]:
    """One file's messages in the order of writing. Damage ends them, and is added to `faults`.

    Its topics, also those without messages, are added to `declared`.
    """
    declared = set() if declared is None else declared
    problems: list[str] = []
    try:
        path = inside(root, name)
    except InspectionError as error:
        faults.append(str(error))
        return
    try:
        expansion = Expansion(path.stat().st_size)
        for topic, logged, data in _stored(path, problems, expansion, declared):
            if data[:4] == ZSTD and topic.encoding != "ros1":
                with zstandard.ZstdDecompressor().stream_reader(data) as stream:
                    data = memoryview(
                        mcap_records.read_up_to(stream, mcap_records.MAX_RECORD_BYTES)
                    )
                expansion.add(len(data))
            beat()
            yield topic, logged, data
    except (InspectionError, OSError, sqlite3.Error, zstandard.ZstdError) as error:
        problems.append(f"cannot be read: {cause(error)}")
    faults += [f"{name} {problem}" for problem in problems]


def _stored(
    path: Path, problems: list[str], expansion: Expansion, declared: set[Topic]
) -> Iterator[Message]:
    with ExitStack() as stack:
        compressed = stack.enter_context(path.open("rb")).read(4) == ZSTD

        def content() -> BinaryIO:
            file = stack.enter_context(path.open("rb"))
            if not compressed:
                return file
            expanded = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            return cast(BinaryIO, stack.enter_context(expanded))

        magic = content().read(16)
        known = magic.startswith((b"SQLite", mcap_records.MAGIC))
        if magic.startswith(ROS1) or (_named_ros1(path.name) and not known):
            from inspection.readers import ros1_records

            yield from ros1_records.messages(content(), problems, expansion, declared)
            return
        if not magic.startswith(b"SQLite"):
            if ".db3" in path.name:
                raise InspectionError("it is not an SQLite database")
            yield from mcap_records.messages(content(), problems, expansion, declared)
            return
        log = path.with_name(f"{path.name}-wal")
        unmerged = log.is_file() and not log.is_symlink() and log.stat().st_size > 0
        options = "mode=ro&immutable=1"
        if unmerged or compressed:
            # SQLite needs a real file, and would write beside one whose log it has to replay.
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tengate-")), "bag")
            _copy(content(), copy, expansion)
            if unmerged:
                shutil.copyfile(log, f"{copy}-wal")
            path, options = copy, "mode=rw"
        database = stack.enter_context(
            closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True))
        )
        yield from _rows(database, declared)


def _copy(source: BinaryIO, target: Path, expansion: Expansion) -> None:
    with target.open("wb") as file:
        while block := source.read(1 << 20):
            expansion.add(len(block))
            file.write(block)
            beat()
            if file.tell() > Limits().max_bytes:
                raise InspectionError(f"it expands past the limit of {Limits().max_bytes:,} bytes")


def _rows(database: sqlite3.Connection, declared: set[Topic]) -> Iterator[Message]:
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    # A view by either name would be a query of the vendor's choosing.
    tables = {
        name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    }
    if not {"topics", "messages"} <= tables:
        raise InspectionError("it has no tables of topics and messages")
    topics = {
        number: Topic(str(name), str(type_), str(encoding))
        for number, name, type_, encoding in database.execute(
            "SELECT id, name, type, serialization_format FROM topics"
        )
    }
    declared.update(topics.values())
    for number, logged, data in database.execute(
        "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
    ):
        if number not in topics or not isinstance(logged, int) or not isinstance(data, bytes):
            raise InspectionError("a message's row is damaged")
        yield topics[number], logged, memoryview(data)
