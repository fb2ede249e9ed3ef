"""Finds a LeRobot episode's pictures, and compares their times with those a loader asks for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inspection.episodes import Array, Camera, Mismatch, Picture
from inspection.errors import InspectionError
from inspection.files import inside
from inspection.readers import CameraSize, video
from inspection.readers.parquet import Rows, tensor
from inspection.readers.sources import LeRobotSource, VideoSpan
from sheets.words import count

if TYPE_CHECKING:
    from av import VideoFrame

# 29.97 differs from 30 by twice this.
RATE_TOLERANCE = 0.0005
# Containers round a frame's time by up to this, in seconds.
ROUNDING_S = 0.001
# In frames. A measured clock wanders around the frames' times by less.
STRAY = 1.5


def embedded(root: Path, rows: Rows, column: str, start: int, stop: int) -> Iterator[Picture]:
    """Pictures in a column: as nested lists of pixels, as image files, or as paths to those."""
    images = video.Images()
    for scalar in rows.cells(column, start, stop):
        if column in rows.numeric:
            pixels = tensor(scalar)
            yield video.as_bytes(pixels) if pixels is not None and pixels.ndim in (2, 3) else None
            continue
        cell = scalar.as_py()
        data = (cell.get("bytes") or cell.get("path")) if isinstance(cell, dict) else cell
        if isinstance(data, str):
            try:
                data = inside(root, data).read_bytes()
            except InspectionError:
                data = None
        yield images.decode(data) if isinstance(data, bytes) else None


@dataclass
class EpisodeVideo:
    """One camera's video of one episode. `stamps` are the rows' timestamps, if they have any."""

    camera: Camera
    path: Path
    clip: VideoSpan
    rows: int
    fps: float
    stamps: Array | None
    size: CameraSize
    # Whether the file may hold other episodes too.
    is_shared: bool

    def pictures(self) -> Iterator[Picture]:
        self.camera.mismatches.clear()
        start = self.clip["from"]
        frames = video.frames(self.path, start + 0.25 / self.fps if start else 0)
        if (first := next(frames, None)) is None:
            return
        self._compare_size(first)
        step = float((first.duration or 0) * (first.time_base or 0)) or 1 / self.fps
        stride = self._stride(step)
        times: list[float] = []
        for at, frame in enumerate(self._own(chain([first], frames), step, self.rows * stride)):
            if at % stride == 0:
                times.append(frame.time or 0)
                yield frame
        # Other counts are a fault of their own, after which no row can be paired with a frame.
        if len(times) == self.rows > 1:
            self.camera.mismatches += self._compare_times(np.array(times) - start)

    def _stride(self, step: float) -> int:
        """Of a video with several frames for each row, a loader takes those at the rows' times."""
        stride = round(1 / (step * self.fps))
        if stride < 2 or abs(stride * step * self.fps - 1) > 0.01:
            return 1
        with video.open_video(self.path) as container:
            held = container.streams.video[0].frames
        return stride if held > stride * (self.clip.get("file_rows", self.rows) - 1) * 0.9 else 1

    def _own(
        self, frames: Iterator["VideoFrame"], step: float, wanted: int
    ) -> Iterator["VideoFrame"]:
        """Frames from `from_timestamp` on. As in LeRobot, `to_timestamp` does not end them."""
        if not self.is_shared:
            yield from frames
            return
        file, half = self.clip["file"], min(step, 1 / self.fps) / 2
        following = self.clip.get("next")
        overlaps = following is not None and following + half < _end(self.clip, self.rows, self.fps)
        if overlaps:
            self.camera.warnings.append(f"{file} gives some of its frames to two episodes")
        for frame in frames:
            time = (frame.time or 0) + half
            is_next = following is not None and time >= following
            if not wanted or (is_next and not overlaps):
                if not is_next:
                    self.camera.warnings.append(f"{file} has spare frames after this episode")
                return
            if time >= self.clip["from"]:
                wanted -= 1
                yield frame

    def _compare_size(self, frame: "VideoFrame") -> None:
        width, height = self.size.get("width"), self.size.get("height")
        if width and height and (width, height) != (frame.width, frame.height):
            clause = (
                f"camera {self.camera.name} is {frame.width}×{frame.height}, "
                f"and the metadata says {width}×{height}"
            )
            self.camera.mismatches.append(Mismatch(clause))

    def _compare_times(self, shown: Array) -> list[Mismatch]:
        asked = np.arange(self.rows) / self.fps if self.stamps is None else self.stamps
        span = shown[-1] - shown[0]
        # A broken clock, or a gap in it, is for the check of timestamps to name.
        if not (np.diff(asked) > 0).all() or not np.isfinite(asked).all() or span <= 0:
            return []
        rate = (self.rows - 1) / span
        off = np.abs(shown - asked) * rate
        name = self.camera.name
        error = abs(span - (self.rows - 1) / self.fps)
        # A video made at the rows' own measured rate is in step with them.
        follows_rows = abs(span - (asked[-1] - asked[0])) < error / 2
        if error > RATE_TOLERANCE * span + ROUNDING_S and not follows_rows:
            clause = f"the video of camera {name} runs at {rate:.4g} fps, not {self.fps:.4g}"
            if not len(wrong := np.flatnonzero(off > 0.5)):
                return [Mismatch(f"{clause}, so LeRobot's loader may refuse its frames")]
            clause += ", so a loader that seeks by timestamp gets the wrong frames, or none"
            return [Mismatch(clause, True, ((int(wrong[0]), int(wrong[-1])),))]
        is_one_gap = np.abs(np.diff(off)).max() > off.max() / 2
        if not is_one_gap and len(wrong := np.flatnonzero(off > STRAY)):
            clause = (
                f"the rows' timestamps are up to {off.max() / rate:,.2f} s from their frames' "
                f"times in camera {name}, so a loader must pair them in order, not by time"
            )
            return [Mismatch(clause, False, ((int(wrong[0]), int(wrong[-1])),))]
        return []


def span_mismatches(name: str, clip: VideoSpan, rows: int, fps: float) -> Iterator[Mismatch]:
    """What is wrong with a camera's `from_timestamp` and `to_timestamp`, without decoding."""
    if "taken_from" in clip:
        clause = (
            f"from_timestamp of camera {name} points into the video of episode "
            f"{clip['taken_from']}, so a loader gets the wrong frames"
        )
        yield Mismatch(clause, True)
    # Writers give the time of the last frame, or of the one after it.
    elif clip["to"] is not None and abs((held := (clip["to"] - clip["from"]) * fps) - rows) > 1.5:
        yield Mismatch(
            f"from_timestamp and to_timestamp of camera {name} are {held / fps:,.2f} s apart, "
            f"and {count(rows, 'row')} take {rows / fps:,.2f} s"
        )


def mark_neighbours(sources: list[LeRobotSource], fps: float) -> None:
    """Note where the next episode's pictures begin, and which episodes begin in another's."""
    files: dict[str, list[tuple[VideoSpan, int, int]]] = defaultdict(list)
    for source in sources:
        for clip in source["videos"].values() if not source["unlisted"] else ():
            files[clip["file"]].append((clip, source["episode"], source["length"] or 0))
    for shared in files.values():
        ranges = [(clip["from"] * fps, _end(clip, rows, fps) * fps) for clip, _, rows in shared]
        for at, other in misplaced(ranges, [rows for _, _, rows in shared], slack=1.5).items():
            shared[at][0]["taken_from"] = shared[other][1]
        total = sum(rows for _, _, rows in shared)
        # A misplaced episode must not cut a sound one short.
        following = None
        for clip, _, _ in sorted(shared, key=lambda each: each[0]["from"])[::-1]:
            clip["next"], clip["file_rows"] = following, total
            following = following if "taken_from" in clip else clip["from"]


def misplaced(
    ranges: list[tuple[float, float]], lengths: list[int], slack: float = 0
) -> dict[int, int]:
    """The ranges that overlap another and are the ones at fault, each with that other.

    A range is in its place if it begins after the `lengths` before it, or if it goes on from the
    range before it, and that one is in its place.
    """
    placed, total, end = [], 0, 0.0
    for (first, stop), length in zip(ranges, lengths, strict=True):
        placed.append(min(abs(first - total), abs(first - end)) <= slack)
        total, end = total + length, stop if placed[-1] else end + length
    found: dict[int, int] = {}
    furthest = None
    for at in sorted(range(len(ranges)), key=lambda at: ranges[at][0]):
        if furthest is not None and ranges[at][0] + slack < ranges[furthest][1]:
            found |= {a: b for a, b in ((at, furthest), (furthest, at)) if not placed[a]}
        if furthest is None or ranges[at][1] > ranges[furthest][1]:
            furthest = at
    return found


def _end(clip: VideoSpan, rows: int, fps: float) -> float:
    """When the episode's pictures end, by the earlier of its two claims."""
    by_rows = clip["from"] + rows / fps
    return by_rows if clip["to"] is None or clip["to"] <= clip["from"] else min(clip["to"], by_rows)
