"""What a worker does for each request: reads an episode, and measures or shows it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from inspection.checks import DecodedCamera
from inspection.checks.registry import REGISTRY
from inspection.episodes import Entry, Episode, Json, Uninspected
from inspection.errors import InspectionError, cause, is_out_of_memory
from inspection.files import inside
from inspection.measurement_types import CameraMeasurement, Rows, Video
from inspection.profile import Profile
from inspection.readers import Listing, Reader, reader_for
from inspection.readers.naming import clean
from inspection.signals.channels import Layout, layout
from inspection.signals.movement import Body
from inspection.vision import pictures
from inspection.worker import previews
from inspection.worker.examples import Examples, examples, scene_columns

MEASUREMENT_VERSION = 1
UNMEASURABLE = (InspectionError, ValueError, LookupError, ArithmeticError, OSError)


class Source:
    """A delivery that is open for measuring."""

    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root.resolve(), profile
        self._open: tuple[str, str, Reader] | None = None
        self._scene: Source | None = None

    def _reader(self, format: str, folder: str) -> Reader:
        if self._open is None or self._open[:2] != (format, folder):
            self._open = (format, folder, reader_for(format, self.root / folder, self.profile))
        return self._open[2]

    def reader_of(self, entry: Entry) -> Reader:
        return self._reader(entry.format, entry.source.get("folder", ""))

    def apply(self, entry: Entry, function: Callable[..., Any], **arguments: Any) -> Any:
        """For the packages above this one, whose work on an episode needs the same isolation."""
        return function(self, entry, **arguments)

    def listing(self, format: str, folder: str, files: list[str]) -> Listing:
        # A reader's notes are those of its listing, so one that has been used is not kept.
        return reader_for(format, self.root / folder, self.profile).listing(files)

    def describe(self, format: str, name: str, folder: str = "") -> Json:
        reader: Any = self._reader(format, folder)
        return reader.describe(name)

    def read(self, entry: Entry) -> Episode:
        if "error" in entry.source:
            raise InspectionError(entry.source["error"])
        try:
            episode = self.reader_of(entry).read(entry)
        except Exception as error:  # A library may raise anything at all on a damaged file.
            if is_out_of_memory(error):
                raise MemoryError from error
            if isinstance(error, InspectionError):
                raise
            raise InspectionError(f"the episode cannot be read: {cause(error)}") from error
        if skipped := entry.source.get("skipped"):
            episode.uninspected = [*episode.uninspected, *map(Uninspected._make, skipped)]
        return episode

    def layout(self, episode: Episode) -> Layout:
        state, action = (tuple(s.names) if s else () for s in (episode.state, episode.action))
        return layout(state, action, tuple(self.profile.grippers))

    def rows(self, entry: Entry) -> Rows:
        return self.rows_of([entry])[0]

    @np.errstate(all="ignore")
    def rows_of(self, entries: list[Entry]) -> list[Rows]:
        """One step at a time over all the episodes, which keeps its code in the cache."""
        found: list[Rows] = [{} for _ in entries]
        sound = {}
        for at, entry in enumerate(entries):
            try:
                episode = self.read(entry)
                sound[at] = (episode, self.layout(episode))
            except InspectionError as error:
                found[at] = unreadable(entry, str(error))
        for step in ROW_STEPS:
            for at in list(sound):
                try:
                    found[at] |= cast(Rows, step(*sound[at]))
                except UNMEASURABLE as error:
                    why = f"the episode cannot be measured: {cause(error)}"
                    found[at] = unreadable(entries[at], why)
                    del sound[at]
        return found

    @np.errstate(all="ignore")
    def video(self, entry: Entry) -> Video:
        try:
            episode = self.read(entry)
        except InspectionError as error:
            return {"version": MEASUREMENT_VERSION, "error": clean(error), "cameras": []}
        body = Body.from_episode(episode, self.layout(episode))
        cameras = []
        for source in episode.cameras:
            if not source.absent:
                timed = None if source.loose else body
                footage = pictures.watch(source, episode.rate_of(source), episode.frames)
                path = self._video_file(entry, source.file)
                cameras.append(_camera(DecodedCamera(episode, source, footage, timed, path)))
        return {"version": MEASUREMENT_VERSION, "cameras": cameras}

    def _video_file(self, entry: Entry, name: str) -> Path | None:
        try:
            return inside(self.root / entry.source.get("folder", ""), name) if name else None
        except InspectionError:
            return None

    def signals(self, entry: Entry, points: int) -> Json:
        episode = self.read(entry)
        return previews.signals(episode, self.layout(episode), points)

    @np.errstate(all="ignore")
    def examples(self, entry: Entry, step_s: float | None, camera: str) -> Examples:
        episode, scene = self.read(entry), None
        if names := scene_columns(episode):
            # A reader gives any columns as the state when its profile names them.
            if self._scene is None or self._scene.profile.state != names:
                self._scene = Source(self.root, replace(self.profile, state=names, state_names=[]))
            with suppress(InspectionError):
                scene = self._scene.read(entry).state
        return examples(episode, scene, step_s, camera)

    def preview(self, entry: Entry, camera: str, target: str) -> None:
        previews.preview(self.read(entry), camera, target)


def _outline(episode: Episode) -> Rows:
    rows: Rows = {
        "version": MEASUREMENT_VERSION,
        "frames": episode.frames,
        "hours": None if episode.duration is None else episode.duration / 3600,
        "fps": episode.fps,
        "fingerprint": episode.fingerprint(),
        "cameras": [
            {
                "name": c.name,
                "absent": clean(c.absent),
                "depth": c.depth,
                "placeholder": c.placeholder,
            }
            for c in episode.cameras
        ],
    }
    if episode.labels:
        rows["labels"] = [list(run) for run in episode.labels]
    return rows


ROW_STEPS: tuple[Callable[[Episode, Layout], Mapping[str, object]], ...] = (
    lambda episode, _: _outline(episode),
    *(check.measure_rows for check in REGISTRY if check.measure_rows),
)


def _camera(decoded: DecodedCamera) -> CameraMeasurement:
    found: CameraMeasurement = {}
    for check in REGISTRY:
        if check.measure_camera:
            found |= cast(CameraMeasurement, check.measure_camera(decoded))
    return found


def unreadable(entry: Entry, error: str) -> Rows:
    """An episode that cannot be read counts at its declared length."""
    return {
        "version": MEASUREMENT_VERSION,
        "error": clean(error),
        "frames": entry.frames,
        "hours": entry.hours,
        "fingerprint": "",
    }
