"""Reads meaning from the names and values that vendors write, trusting none of them."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from inspection.episodes import Array, Json, Stream
from inspection.errors import InspectionError

NOT_INSPECTED = "Not inspected"
PROVENANCE = {
    "task": ("task", "task_name", "language_instruction", "instruction", "task_description"),
    "site": ("site", "site_id", "location", "building", "lab"),
    "operator": ("operator", "operator_id", "collector", "collector_id", "teleoperator"),
    "rig": ("rig", "rig_id", "robot_id", "device", "device_id", "station", "station_id"),
    "split": ("split",),
}
_FIELDS = {alias: name for name, aliases in PROVENANCE.items() for alias in aliases}
MAX_LABELS = 40
MAX_CHANNELS = 4096
MAX_RUNS = 500


def clean(value: object, limit: int = 500) -> str:
    """Vendor text that is safe to store and to print on a terminal."""
    text = value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
    text = text[:limit]
    if not text.isprintable():
        text = "".join(char if char.isprintable() else " " for char in text)
    return text.strip()


def provenance(record: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of an `Entry` that a vendor's record of an episode gives."""
    found: dict[str, Any] = {}
    labels: dict[str, str] = {}
    for key, value in record.items():
        if not isinstance(value, str | bytes | int | float) or value != value:
            continue
        name = _FIELDS.get(re.sub(r"[\s-]+", "_", key.strip().lower()))
        text = clean(value)
        if name and text:
            found.setdefault(name, text)
        elif text and len(labels) < MAX_LABELS:
            labels[clean(key, 100)] = text
    return {**found, "labels": labels}


def number(value: object) -> float | None:
    """A finite number of sane size, from whatever a vendor wrote."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        result = float(value)
    except (ValueError, OverflowError):
        return None
    return result if math.isfinite(result) and abs(result) < 1e15 else None


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def whole(value: object, default: int = 0) -> int:
    result = number(value)
    return default if result is None or result < 0 else int(result)


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def rate(value: object) -> float | None:
    result = number(value)
    return result if result and 0.01 <= result <= 100_000 else None


def seconds(times: Array) -> Array:
    """A clock in seconds. One that counts from 1970 shows its unit by its size."""
    first = abs(float(times[0])) if len(times) else 0.0
    return times.astype(float) / (
        1e9 if first > 1e17 else 1e6 if first > 1e14 else 1e3 if first > 1e11 else 1
    )


def runs(indices: Array, names: Mapping[int, str]) -> list[tuple[int, int, str]]:
    """Each stretch of frames with one label: its first, the one after its last, and the name."""
    starts = [0, *((indices[1:] != indices[:-1]).nonzero()[0] + 1).tolist()]
    found = list(zip(starts, [*starts[1:], len(indices)], strict=True))[:MAX_RUNS]
    numbers = [whole(indices[first].item(), -1) for first, _ in found]
    return [(*run, names.get(n, str(n))[:100]) for run, n in zip(found, numbers, strict=True)]


def natural(name: str) -> list[tuple[int, str]]:
    """Sorts `demo_10` after `demo_2`."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else (0, p) for i, p in enumerate(parts)]


def is_depth(name: str) -> bool:
    return "depth" in name.lower()


def join_columns(
    columns: Sequence[tuple[str, Array, list[str] | None]], given: Sequence[str] = ()
) -> Stream | None:
    """One stream from several (name, values, channel names) of the same length."""
    if not columns:
        return None
    described = tuple((name, values.shape[1], tuple(own or ())) for name, values, own in columns)
    names = _joined_names(described, tuple(given))
    joined = columns[0][1] if len(columns) == 1 else np.hstack([c[1] for c in columns])
    return Stream(joined, list(names)) if names else None


@lru_cache(maxsize=16)
def _joined_names(
    columns: tuple[tuple[str, int, tuple[str, ...]], ...], given: tuple[str, ...]
) -> tuple[str, ...]:
    if sum(width for _, width, _ in columns) > MAX_CHANNELS:
        raise InspectionError(
            f"a stream is over the limit of {MAX_CHANNELS:,} channels. "
            "Name the `state` and `action` in a profile"
        )
    names: list[str] = []
    for column, width, own in columns:
        stem = re.sub(r"^(observations?|obs)[./]", "", column)
        stem = re.sub(r"^(states?|actions?|action_dict)[./]", "", stem)
        own = _distinct(own)
        if len(own) != width or len(set(own)) != width:
            names += [stem] if width == 1 else [f"{stem}_{i}" for i in range(width)]
        elif len(columns) > 1 and stem not in ("state", "action"):
            names += [f"{stem}.{name}" for name in own]
        else:
            names += own
    return tuple(clean(name, 100) for name in (given if len(given) == len(names) else names))


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    """Converters often call both fingers `gripper`."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return tuple(numbered) if len(seen) > 1 else names


_NOT_POSITION = re.compile(
    r"vel|effort|torque|force|current|wrench|accel|_acc$|temp|embed|environment"
)
# In teleoperation, where the leading arm is, is the command.
_LEADER = re.compile(r"(^|[./])(master|leader)[./_]")


def choose_state(columns: Sequence[str]) -> list[str]:
    """The columns that say where the robot is, by convention."""
    for name in ("observation.state", "observation/state", "state"):
        if name in columns:
            extra = [c for c in columns if c != name and "gripper" in c and _is_state(c)]
            return [name, *extra]
    return [column for column in columns if _is_state(column)]


def _is_state(column: str) -> bool:
    name = column.lower()
    return bool(
        re.search(r"state|qpos|joint|gripper|proprio|eef|ee_pos|cartesian|pose", name)
        and not re.search(r"action|command|target|time|stamp", name)
        and not _NOT_POSITION.search(name)
        and not _LEADER.search(name)
    )


def choose_action(columns: Sequence[str]) -> list[str]:
    parts = [column for column in columns if re.match(r"actions?[./_](?!terminate)", column)]
    positions = [column for column in parts if not _NOT_POSITION.search(column)]
    # DROID's `action` is a pose with no names, beside a dictionary that names every command.
    if {"action_dict/joint_position", "observation/joint_position"} <= {*columns}:
        return positions
    for name in ("action", "actions"):
        if name in columns:
            return [name]
    return parts or [c for c in columns if _LEADER.search(c) and _is_state(_LEADER.sub("", c))]


_OUTCOMES = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0", "success", "successful", "succeeded"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "fail", "failed", "failure"), False),
    "unsuccessful": False,
}
_SUCCESS = re.compile(r"(is_|task_|episode_)?success(ful)?|succeeded")
_FAILURE = re.compile(r"(is_)?fail(ed|ure)?")
ROBOTS = ("robot_type", "robot", "robot_name", "robot_model", "embodiment")


def success_of(record: Mapping[str, Any]) -> bool | None:
    """Whether a vendor's record says that the attempt worked. Any mark of failure decides."""
    marks = set()
    for key, value in record.items():
        name = re.sub(r"[\s-]+", "_", key.strip().lower())
        if _SUCCESS.fullmatch(name):
            marks.add(_OUTCOMES.get(clean(value).lower()))
        elif name == "outcome" and re.match("succe|fail|unsucce", text := clean(value).lower()):
            marks.add(_OUTCOMES.get(text))
        elif _FAILURE.fullmatch(name) and clean(value).lower() in ("true", "yes", "1", "1.0"):
            marks.add(False)
    return False if False in marks else True if True in marks else None


def robot_of(record: Mapping[str, Any]) -> str:
    """The kind of robot that a vendor's record names."""
    names = (record.get(key) for key in ROBOTS)
    return next((clean(name, 100) for name in names if name and isinstance(name, str | bytes)), "")
