"""Measures episodes, by asking a worker."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from inspection.episodes import Entry
from inspection.errors import cause
from inspection.measurement_types import Rows, Video
from inspection.profile import Profile
from inspection.readers import MODULES
from inspection.worker.client import PATIENCE_S, Worker, WorkerLost
from inspection.worker.source import MEASUREMENT_VERSION, unreadable

T = TypeVar("T", Rows, Video)
# Short episodes go to the worker together, up to so many and so many rows.
READ_AHEAD = 16
READ_AHEAD_ROWS = 50_000
#: The formats whose rows are read in a worker, which is all of them.
ISOLATED = tuple(MODULES)


def measure_rows(
    root: Path | str, entries: Iterable[Entry], profile: Profile | None = None
) -> Iterator[Rows]:
    """One measurement for each entry, of everything but the pictures."""
    with Worker(Path(root), profile or Profile()) as worker:
        for batch in in_batches(entries):
            yield from batch_by(worker, batch)


def measure_video(
    root: Path | str,
    entries: Iterable[Entry],
    profile: Profile | None = None,
    *,
    patience: float = PATIENCE_S,
) -> Iterator[Video]:
    """One measurement for each entry. A decoder silent for `patience` seconds is stopped."""
    with Worker(Path(root), profile or Profile(), patience) as worker:
        for entry in entries:
            yield video_by(worker, entry)


def in_batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Only LeRobot's go together: an open episode of another format may hold its pictures too."""
    batch: list[Entry] = []
    for entry in entries:
        if batch and not (
            len(batch) < READ_AHEAD
            and sum(each.frames for each in batch) + entry.frames <= READ_AHEAD_ROWS
            and all(each.format.startswith("lerobot") for each in (batch[0], entry))
        ):
            yield batch
            batch = []
        batch.append(entry)
    if batch:
        yield batch


def batch_by(worker: Worker, batch: list[Entry]) -> list[Rows]:
    """If the worker is lost, each episode is measured alone, so that only the bad one fails."""
    if len(batch) > 1:
        with suppress(WorkerLost):
            return worker.ask("rows_of", batch)
    return [rows_by(worker, entry) for entry in batch]


def rows_by(worker: Worker, entry: Entry) -> Rows:
    try:
        return _storable(worker.ask("rows", entry))
    except WorkerLost as lost:
        return unreadable(entry, f"the episode's reader {lost}")


def video_by(worker: Worker, entry: Entry) -> Video:
    try:
        return _storable(worker.ask("video", entry))
    except WorkerLost as lost:
        return {"version": MEASUREMENT_VERSION, "error": f"the video decoder {lost}", "cameras": []}


def _storable(measurement: T) -> T:
    """No database takes a NaN, so one that a check has let through fails only its episode."""
    try:
        return json.loads(json.dumps(measurement, allow_nan=False))
    except ValueError as error:
        raise WorkerLost(f"failed: {cause(error)}") from error
