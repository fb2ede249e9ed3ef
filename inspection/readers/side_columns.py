"""Columns beside the state and action, in LeRobot and RLDS: success, and further joints."""

import numpy as np

from inspection.episodes import Array, Stream, Uninspected
from inspection.profile import Profile
from inspection.readers.naming import success_of


def is_success(column: str) -> bool:
    """Whether a column says at each step if the task is done."""
    name = column.rpartition("/")[2].removeprefix("next.").removeprefix("is_")
    return success_of({name: True}) is True


def spare_joints(name: str, profile: Profile) -> Uninspected:
    """A column of joints beside those that are read. It is no gap where the buyer chose those."""
    if profile.state or profile.action:
        return Uninspected(name, "other", "the profile leaves it out")
    return Uninspected(name, "joints", "a profile can name it as part of the state or action")


def repeated_joints(name: str) -> Uninspected:
    return Uninspected(name, "other", "its values are also in the state or action")


def repeats(values: Array, streams: list[Stream]) -> bool:
    """Whether each channel that moves is also in one of the streams, by a few of their rows."""
    rows = min([len(values), *(len(stream.values) for stream in streams)])
    taken = slice(0, rows, max(rows // 8, 1))
    moving = values[taken][:, (values != values[:1]).any(axis=0)].T
    read = {_key(channel) for stream in streams for channel in stream.values[taken].T}
    return all(_key(channel) in read for channel in moving)


def _key(channel: Array) -> bytes:
    with np.errstate(over="ignore"):
        return channel.astype(np.float32).tobytes()
