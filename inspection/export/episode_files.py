"""Writes one episode's videos, and stages its rows. It runs in the worker process."""

import errno
import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np

from inspection.episodes import Array, Camera, Entry, Episode, Json
from inspection.errors import InspectionError, cause
from inspection.export import extra_columns, video_files
from inspection.export.output_folder import OutputFolder, video_path
from inspection.export.plan import ACTION, STATE, Item, Kind
from inspection.export.timeline import Timeline, clock_of, read_at, timeline
from inspection.files import inside
from inspection.heartbeat import beat
from inspection.readers import Reader, lerobot
from inspection.readers.sources import LeRobotSource
from inspection.worker.source import Source

#: The staged arrays that are not columns. No column's name has a slash.
TASK_PLACES, COLOURS = "/task", "/colours/"
UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)


def write(
    source: Source, entry: Entry, *, item: Item, kind: Kind, number: int, out: OutputFolder
) -> str:
    """Returns why nothing can be written, which is no fault of the episode, or else ""."""
    try:
        with np.errstate(all="ignore"):
            _write(source, item, kind, number, out)
    except OSError as error:
        if error.errno in UNWRITABLE or str(error.filename).startswith(str(out.path)):
            return cause(error)
        raise
    return ""


def _write(source: Source, item: Item, kind: Kind, number: int, out: OutputFolder) -> None:
    entry, fps = item.entry, kind.rate
    episode, reader = source.read(entry), source.reader_of(entry)
    if episode.fingerprint() != item.fingerprint:
        raise InspectionError("its files have changed since it was inspected")
    line = timeline(episode, item, fps)
    extras = extra_columns.NONE
    if isinstance(reader, lerobot.Reader):
        extras = extra_columns.read(reader, entry, episode)
    arrays = _streams(episode, kind, line)
    clock = episode.row_times
    for name, (values, _) in extras.columns.items():
        arrays.setdefault(name, read_at(values, clock, line.times, fps))
    rows = read_at(np.arange(len(clock)), clock, line.times, fps)
    digest = hashlib.sha256(b"".join(arrays[n].tobytes() for n in (STATE, ACTION) if n in arrays))
    columns = {name: [values.dtype.name, values.shape[1]] for name, values in arrays.items()}
    tasks = [entry.task]
    arrays[TASK_PLACES] = np.zeros(len(rows), int)
    if extras.task_places is not None:
        used, arrays[TASK_PLACES] = np.unique(extras.task_places[rows], return_inverse=True)
        tasks = [extras.tasks[at] for at in used]
    root = source.root / entry.source.get("folder", "")
    assert item.kind is not None
    videos = {}
    for view in item.kind.views:
        camera = next((c for c in episode.cameras if c.name == view.name and not c.absent), None)
        if camera is None:
            raise InspectionError(f"camera {view.name} has gone since it was inspected")
        chosen, target = line.frames[view.name], out.path / video_path(view.key, number)
        blend = line.blends.get(view.name)
        with out.replacing(target) as part:
            written = None
            if camera.file and blend is None and (np.diff(chosen) == 1).all():
                stretch = _stretch(reader, root, item, camera)
                written = video_files.copy(stretch, int(chosen[0]), len(chosen), part, fps)
            if written is None:
                written = video_files.encode(camera.pictures(), chosen, view, part, fps, blend)
        arrays[COLOURS + view.key] = written.colours
        videos[view.key] = {
            "camera": view.name,
            "file": video_path(view.key, number),
            "sha256": sha256(target),
            "bytes": target.stat().st_size,
            "codec": written.codec,
            "pix_fmt": written.pix_fmt,
            "copied": written.copied,
            "blended": blend is not None,
            "from_timestamp": written.lead_in / fps,
            "shift_ms": line.shifts_ms[view.name],
            "source_frames": [int(chosen[0]), int(chosen[-1])],
        }
    recorded = [c.name for c in episode.cameras] + [each.name for each in episode.uninspected]
    carried = {*columns, *item.frames}
    record = {
        "frames": len(rows),
        "tasks": tasks,
        "columns": columns,
        "names": {name: names for name, (_, names) in extras.columns.items()},
        "not_exported": [name for name in recorded if name not in carried],
        "loose": [c.name for c in episode.cameras if c.loose and c.name in item.frames],
        "rows_sha256": digest.hexdigest(),
        "source_rows": [int(rows[0]), int(rows[-1])],
        "source_files": _source_files(source.root, entry, episode),
        "trimmed_s": line.trimmed_s,
        "labels": _labels(episode, rows),
        "videos": videos,
    }
    with out.replacing(out.staged(number, "npz")) as part, part.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    # Last, since it marks the episode as done.
    with out.replacing(out.staged(number, "json")) as part:
        part.write_text(json.dumps(record))


def _streams(episode: Episode, kind: Kind, line: Timeline) -> dict[str, Array]:
    """With their channels in the dataset's order."""
    arrays = {}
    for name, stream, names in (
        (STATE, episode.state, kind.state),
        (ACTION, episode.action, kind.action),
    ):
        if stream:
            values = np.asarray(stream.values, np.float32)
            if tuple(stream.names) != names:
                values = values[:, [stream.names.index(each) for each in names]]
            if not np.isfinite(values).all():
                raise InspectionError("its state or action holds values that are not numbers")
            arrays[name] = read_at(values, clock_of(episode, stream), line.times, kind.rate)
    return arrays


def _stretch(reader: Reader, root: Path, item: Item, camera: Camera) -> video_files.Stretch:
    path, frames = inside(root, camera.file), item.frames[camera.name]
    if not isinstance(reader, lerobot.Reader):
        return video_files.Stretch(path, frames, may_run_on=True)
    if reader.meta.major == 2:
        return video_files.Stretch(path, frames)
    period = 1 / (reader.meta.fps or reader.fps or lerobot.USUAL_FPS)
    start = cast(LeRobotSource, item.entry.source)["videos"][camera.name]["from"] - period / 2
    return video_files.Stretch(path, frames, (start, start + frames * period))


def _labels(episode: Episode, rows: Array) -> list[Json]:
    """The episode's subtasks, in the frames that were exported."""
    spans = [(np.searchsorted(rows, run[:2]).tolist(), run[2]) for run in episode.labels]
    return [{"first": a, "last": b - 1, "label": label} for (a, b), label in spans if a < b]


def _source_files(root: Path, entry: Entry, episode: Episode) -> list[Json]:
    source: Any = entry.source
    names = [source.get("data"), source.get("file"), *source.get("files", [])]
    names += [name for name, _ in source.get("beside", [])]
    names += [camera.file for camera in episode.cameras if not camera.absent]
    found = []
    for name in (source.get("folder", "") + name for name in dict.fromkeys(names) if name):
        try:
            path = inside(root, name)
            digest = _shared_sha256(path, path.stat().st_mtime_ns)
        except InspectionError:
            digest = None  # A Zarr store is a folder.
        found.append({"path": name, "sha256": digest})
    return found


@lru_cache(maxsize=64)
def _shared_sha256(path: Path, _changed_at: int) -> str:
    """Many episodes may lie in one file."""
    return sha256(path)


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 18):
            digest.update(block)
            beat()
    return digest.hexdigest()
