"""Finds the joints and commands in the files beside a take, and names whatever else is there."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast

import numpy as np

from inspection.episodes import Array, Stream, StreamRole, Uninspected
from inspection.errors import InspectionError
from inspection.profile import Profile
from inspection.readers import naming
from inspection.readers.clip_names import TAKE, stem
from inspection.readers.expansion import check_numbers
from inspection.readers.side_tables import TABLE_SUFFIXES, SideTable, read_table
from inspection.readers.stream_roles import AUDIO_SUFFIXES, SENSORS, role_of, words_of

Kind = StreamRole | Literal["action", "clock", "index"]
_CLOCK = re.compile(r"(^| )(t|ts|time|times|timestamps?|stamps?)( (s|sec|seconds|ms|us|ns))?$")
_INDEX = re.compile(r"(^| )(index|idx|frame|step|seq|(frame|step) (id|number))$")
_ACTION = re.compile(r"\b(actions?|commands?|cmd|targets?|leader|master|goal|desired)\b")
_JOINT = re.compile(r"\b(joints?|qpos|q|j|gripper|shoulder|elbow|waist|wrist (flex|roll|angle))\b")
_INERTIAL = re.compile(r"(^| )([ag] ?[xyz]|angular velocity( [xyz])?)$")
_NOT_POSITION = re.compile(
    r"\b(q?vel|velocit\w+|speeds?|acc\w*|currents?|temp\w*|names?|limits?|rewards?|done|success"
    r"|episode|task|cartesian|eef?|tcp|pose|conf\w*|valid|mode|id|labels?|min|max|mean|std)\b"
)
_FILLER = re.compile(rf"{TAKE}|videos?|data|annotations?|frames?|steps?|rows?|records?|samples?")
# A shorter list, such as a starting pose, is no stream.
MIN_ROWS = 20


@dataclass(frozen=True)
class Column:
    file: str
    name: str
    kind: Kind
    values: Array | None
    # The same in every take, unlike the file's name.
    label: str
    channels: list[str] | None = None

    @property
    def title(self) -> str:
        return f"{self.name} in {self.file}" if self.name else self.file


@dataclass
class SideStreams:
    state: Stream | None = None
    action: Stream | None = None
    # In the file's own unit.
    clock: Array | None = None
    file: str = ""
    uninspected: list[Uninspected] = field(default_factory=list)


def file_role(label: str) -> Kind:
    """`label` is what the path says besides the take's name."""
    role, words = role_of(label), " ".join(words_of(label))
    if role in SENSORS or _NOT_POSITION.search(words):
        return role if role in SENSORS else "other"
    if _ACTION.search(words):
        return "action"
    return "joints" if role == "joints" or re.search(r"\b(states?|follower)$", words) else "other"


def columns_of(table: SideTable, file: str, label: str) -> list[Column]:
    own, found = file_role(label), []
    named = [v for k, v in table.notes.items() if re.search("names?$", k) and isinstance(v, list)]
    for name, values in table.columns.items():
        kind = "other" if name in table.texts else _kind(name, values, own)
        width = values.shape[1] if values is not None and values.ndim == 2 else 0
        channels = next(([*map(str, each)] for each in named if len(each) == width), None)
        short = ".".join(part for part in name.split(".") if not _FILLER.fullmatch(part))
        found.append(Column(file, name, kind, values, short or label or "state", channels))
    return found


def _kind(name: str, values: Array | None, of_file: Kind) -> Kind:
    words, role = " ".join(words_of(name)), role_of(name)
    if _CLOCK.search(words):
        return "clock"
    if _INDEX.search(words):
        return "index"
    if role in SENSORS or _INERTIAL.search(words):
        return role if role in SENSORS else "inertial"
    if values is not None and values.ndim > 2:
        if values.ndim > 3 or (role == "camera" and values.shape[-1] > 4):
            return "camera"
        if values.shape[1] in (21, 25, 26) and values.shape[2] in (2, 3):
            return "hand_pose"
        return "joints" if role == "joints" and values.shape[2] > 4 else "other"
    if _NOT_POSITION.search(words):
        return "other"
    if _ACTION.search(words):
        return "action" if values is not None else "other"
    if role == "joints" or _JOINT.search(words):
        return "action" if of_file == "action" else "joints"
    return of_file if role == "other" and (values is not None or not name) else "other"


def read_side_files(root: Path, files: dict[str, str], profile: Profile) -> SideStreams:
    """`files` gives each file's label."""
    found, columns = SideStreams(), []
    for file, label in files.items():
        role = "audio" if file.lower().endswith(AUDIO_SUFFIXES) else file_role(label)
        if role in SENSORS:
            found.uninspected.append(Uninspected(file, cast(StreamRole, role)))
        elif not file.lower().endswith(TABLE_SUFFIXES):
            why = "Tengate does not read this kind of file"
            found.uninspected.append(
                Uninspected(file, "joints" if role == "joints" else "other", why)
            )
        else:
            try:
                columns += columns_of(read_table(root, file), file, label)
            except InspectionError as error:
                # A damaged table may have held the joints, unless its name says otherwise.
                is_gap = role == "joints" or not label
                found.uninspected.append(
                    Uninspected(file, "joints" if is_gap else "other", str(error))
                )
    state = _chosen(columns, "joints", profile.state, None)
    rows = len(state[0].values) if state and state[0].values is not None else None
    action = _chosen(columns, "action", profile.action, rows)
    used = [*state, *action]
    if used:
        found.file, found.state = used[0].file, _stream(state, profile.state_names, files)
        found.action = _stream(action, profile.action_names, files)
        found.clock = _clock(columns, used[0], profile.clock)
    found.uninspected += _unread(columns, used)
    return found


def _chosen(columns: list[Column], kind: Kind, named: list[str], rows: int | None) -> list[Column]:
    """Columns of one length. Those called joints go before a `state`, which may be any pose."""
    wanted = [c for c in columns if (c.name in named if named else c.kind == kind)]
    sized = [
        (len(c.values), c)
        for c in wanted
        if c.values is not None and c.values.ndim <= 2 and c.values.size
    ]
    jointed = [(n, c) for n, c in sized if re.search("joint|qpos", c.label, re.IGNORECASE)]
    if jointed and not named:
        sized = [(n, c) for n, c in sized if not re.fullmatch(r"(.*\.)?states?", c.label)] or sized
    rows = rows or max((n for n, _ in jointed or sized), default=0)
    return [column for length, column in sized if length == rows and _is_stream(column)]


def holds_joints(table: SideTable) -> bool:
    columns = (column for column in columns_of(table, "", "") if column.kind == "joints")
    return any(column.values is None or len(column.values) >= MIN_ROWS for column in columns)


def _is_stream(column: Column) -> bool:
    values = column.values
    return values is not None and len(values) >= (2 if values.ndim == 2 else MIN_ROWS)


def _stream(columns: list[Column], given: list[str], labels: dict[str, str]) -> Stream | None:
    several, parts = len({column.file for column in columns}) > 1, []
    for column in columns:
        assert column.values is not None
        check_numbers(column.values.size)
        values = np.array(column.values, float).reshape(len(column.values), -1)
        prefix = f"{labels[column.file]}." * (several and bool(column.name))
        parts.append((prefix + column.label, values, column.channels))
    return naming.join_columns(parts, given)


def _clock(columns: list[Column], like: Column, named: str | None) -> Array | None:
    assert like.values is not None
    for column in sorted(columns, key=lambda column: column.file != like.file):
        times = column.values
        is_clock = column.name == named if named else column.kind == "clock"
        if is_clock and times is not None and times.size == len(times) == len(like.values):
            return np.array(times, float).ravel()
    return None


def _unread(columns: list[Column], used: list[Column]) -> list[Uninspected]:
    read = {(column.file, column.name) for column in used}
    found = []
    for column in columns:
        kind, values = column.kind, column.values
        if (column.file, column.name) in read or (
            kind in ("clock", "index") and values is not None
        ):
            continue
        if kind in SENSORS:
            found.append(Uninspected(column.title, cast(StreamRole, kind)))
        elif kind == "camera":
            found.append(Uninspected(column.title, kind, "pictures in a table are not decoded"))
        elif kind == "joints" and (values is None or values.ndim > 2):
            why = "it is not rows of numbers of one width"
            found.append(Uninspected(column.title, kind, why))
        elif kind == "joints" and values is not None and _is_other_rate(column, values, used):
            why = "it has another number of rows than the joints that were read"
            found.append(Uninspected(column.title, kind, why))
        else:
            found.append(Uninspected(column.title, "other"))
    return found


def _is_other_rate(column: Column, values: Array, used: list[Column]) -> bool:
    """A plain `state` beside the joints, or a thinned copy of them, only says the same again."""
    if not used or used[0].values is None or not _is_stream(column):
        return False
    first = np.concatenate([np.ravel(c.values[0]) for c in used if c.values is not None])
    if values[0].size > 1 and np.isin(values[0], first).all():
        return False
    return len(values) != len(used[0].values) and not re.fullmatch(r"states?", column.label)


def label_of(file: str, take_words: set[str]) -> str:
    """The words of a file's name that are not the take's, or else those of its folder."""
    for part in reversed(stem(file).split("/")[-3:]):
        words = [w for w in words_of(part) if w not in take_words and not _FILLER.fullmatch(w)]
        if words:
            return "_".join(words)
    return ""
