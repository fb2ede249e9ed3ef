"""What each column of a LeRobot table is: state, action, labels, or something that is not read."""

import math
import re
from dataclasses import dataclass

import numpy as np

from inspection.episodes import Array, Mismatch, Stream, StreamRole, Uninspected
from inspection.profile import Profile
from inspection.readers import naming, side_columns
from inspection.readers.lerobot_meta import Meta, shape_of
from inspection.readers.parquet import Rows
from inspection.readers.stream_roles import role_of
from sheets.words import some

LANGUAGE = "language_persistent"
BOOKKEEPING = {"timestamp", "frame_index", "episode_index", "index", "task_index", "subtask_index"}
BOOKKEEPING |= {"episode_data_index_from", "episode_data_index_to", LANGUAGE}


@dataclass
class Columns:
    """The use of each column, for the files that share one schema."""

    meta: Meta
    profile: Profile
    rows: Rows

    def __post_init__(self) -> None:
        meta, profile = self.meta, self.profile
        self.present = [name for name in self.rows.numeric if name not in meta.cameras]
        declared = [
            name
            for name, feature in meta.features.items()
            if str(feature.get("dtype")).startswith(("float", "int")) and name not in meta.cameras
        ]
        known = list(dict.fromkeys([*self.present, *declared]))
        self.state = profile.state or self._with_parts("state", naming.choose_state(known))
        self.action = profile.action or self._with_parts("action", naming.choose_action(known))
        used = {*self.state, *self.action, *(profile.cameras or meta.cameras), profile.clock}
        used |= BOOKKEEPING | {*meta.success_columns}
        self._unread = {
            name: self._describe(name)
            for name in [*self.rows.names, *meta.videos]
            if name not in used
        }
        # Converters often store the same joints twice, which only their values can show.
        self.spare_joints = [
            name
            for name, unread in self._unread.items()
            if unread.role == "joints" and name in self.present
        ]
        self._lacking = [
            naming.clean(name)
            for name in declared
            if name not in {*self.rows.names, *self.state, *self.action}
        ]
        self._names: dict[tuple[str, str, int], tuple[str, list[str] | None]] = {}
        self._widths = {
            name: math.prod(shape_of(meta.features.get(name, {})) or [0])
            for name in [*self.state, *self.action]
        }

    def _with_parts(self, kind: str, chosen: list[str]) -> list[str]:
        """Add the columns in which `modality.json` puts a part that is both read and commanded."""
        other = self.meta.parts("action" if kind == "state" else "state")
        columns = [
            part.column
            for name, part in self.meta.parts(kind).items()
            if part.column in self.present
            and (not chosen or (name in other and other[name].column != part.column))
        ]
        return list(dict.fromkeys([*(name for name in columns if name not in chosen), *chosen]))

    def _describe(self, column: str) -> Uninspected:
        name, role = naming.clean(column), role_of(column)
        if column in self.meta.cameras:
            left: StreamRole = "depth" if self.meta.is_depth(column) else "other"
            return Uninspected(name, left, "the profile leaves this camera out")
        if self.meta.features.get(column, {}).get("dtype") == "audio":
            return Uninspected(name, "audio")
        if role == "camera" and self.rows.may_hold_pictures(column):
            return Uninspected(name, role, "the metadata does not declare it as a camera")
        if role == "joints" and column not in self.present and self.rows.is_nested(column):
            return Uninspected(name, role, "it is not a column of numbers")
        if role == "joints" and column in self.present:
            return side_columns.spare_joints(name, self.profile)
        return Uninspected(name, "other" if role in ("camera", "joints") else role)

    def uninspected(self, columns: dict[str, Array], read: list[Stream]) -> list[Uninspected]:
        repeated = {
            name: side_columns.repeated_joints(naming.clean(name))
            for name in self.spare_joints
            if side_columns.repeats(columns[name], read)
        }
        return list((self._unread | repeated).values())

    def mismatches(self, columns: dict[str, Array]) -> list[Mismatch]:
        found = [
            Mismatch(
                f"{naming.clean(name)} has {columns[name].shape[1]:,} numbers in a row, "
                f"and the metadata says {width:,}"
            )
            for name, width in self._widths.items()
            if width and name in columns and columns[name].shape[1] != width
        ]
        if self._lacking:
            clause = f"the metadata declares {some(self._lacking)}, which the rows lack"
            found.append(Mismatch(clause))
        return found

    def stream(self, kind: str, columns: dict[str, Array]) -> Stream | None:
        is_state, parts = kind == "state", []
        for name in self.state if is_state else self.action:
            if name in columns:
                key = (kind, name, columns[name].shape[1])
                if key not in self._names:
                    self._names[key] = self._channel_names(*key)
                parts.append((self._names[key][0], columns[name], self._names[key][1]))
        given = self.profile.state_names if is_state else self.profile.action_names
        return naming.join_columns(parts, given)

    def _channel_names(self, kind: str, column: str, width: int) -> tuple[str, list[str] | None]:
        """The name to put before the channels' names, and those names."""
        names = self.meta.names(column)
        vague = not names or all(re.fullmatch(r"(motor|state|action)_?\d*", n) for n in names)
        if vague and (parts := self.meta.modality_names(kind, width, column)):
            # A part has one name in the state and the action, whatever columns hold it.
            return kind, parts
        return column, names


def subtasks(cell: object, times: Array) -> list[tuple[int, int, str]]:
    """From a cell of `language_persistent`. A subtask holds from its timestamp until the next."""
    starts = sorted(
        (time, naming.clean(row["content"]))
        for row in map(naming.mapping, naming.items(cell))
        if row.get("style") == "subtask"
        and row.get("content")
        and (time := naming.number(row.get("timestamp"))) is not None
    )
    if not starts:
        return []
    # Both are float32, which may round one time in two ways.
    active = np.searchsorted([time for time, _ in starts], times + 1e-4, side="right")
    names = {0: "", **{at: text for at, (_, text) in enumerate(starts, start=1)}}
    return [run for run in naming.runs(active, names) if run[2]]
