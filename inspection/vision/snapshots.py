"""A few frames spread over an episode, kept in enough detail to judge focus and colour."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from inspection.episodes import Array, Picture
from inspection.vision import sampling

if TYPE_CHECKING:
    from av import VideoFrame
    from av.video.reformatter import VideoReformatter

COUNT = 16
DETAIL_SIDE = 320
# Rows and columns of the grid over which pictures are compared, whatever their own shape.
GRID = (24, 32)
# In grey levels: the brightest that the bars around a picture are, codec noise included.
BAR = 6
MIN_SIDE = 16


@dataclass
class Snapshots:
    """`grey` is count × rows × columns of bytes from `black` to `white`, without letterbox bars.

    `colours` is count × `GRID` × RGB. `bars` counts the rows and the columns cut from each side.
    """

    frames: Array
    grey: Array
    colours: Array
    black: int
    white: int
    bars: tuple[int, int]

    @cached_property
    def cells(self) -> Array:
        """The mean brightness of each cell of `GRID`, from 0 to 255."""
        step = 2 if min(self.grey.shape[1:]) >= 4 * GRID[0] else 1
        means = shrink(sampling.every(step, self.grey[:, ::step]).astype(np.uint8), GRID)
        return np.clip((means - self.black) * (255 / (self.white - self.black)), 0, 255)


def shrink(pictures: Array, shape: tuple[int, int]) -> Array:
    """Averages the last two axes down to `shape`."""
    down, across = map(_shares, shape, pictures.shape[-2:])
    return down @ pictures.astype(np.float32) @ across.T


def _shares(cells: int, pixels: int) -> Array:
    covered = np.clip(np.linspace(0, pixels, cells + 1)[:, None] - np.arange(pixels), 0, 1)
    return (np.diff(covered, axis=0) * (cells / pixels)).astype(np.float32)


class SnapshotTaker:
    """Keeps about `COUNT` frames, and never more than twice that if `expected` is too low."""

    def __init__(self, expected: int) -> None:
        self.stride = max(expected // COUNT, 1)
        self.due = 0
        self.taken: list[tuple[int, Array, Array]] = []
        self.levels = (0, 255)

    def offer(self, frame: int, picture: Picture, plane: Array) -> None:
        if frame < self.due or picture is None or min(plane.shape) < MIN_SIDE:
            return
        step = max(min(round(max(plane.shape) / DETAIL_SIDE), min(plane.shape) // MIN_SIDE), 1)
        grey = sampling.every(step, plane[::step]).astype(np.uint8)
        if self.taken and grey.shape != self.taken[0][1].shape:
            grey = _resized(plane, self.taken[0][1].shape)
        if isinstance(picture, np.ndarray):
            colours = np.atleast_3d(_resized(picture, GRID))
            colours = colours[:, :, :3] if colours.shape[2] >= 3 else colours[:, :, [0, 0, 0]]
        else:
            colours = self._colours(picture)
            self.levels = (16, 235) if _has_video_levels(picture) else (0, 255)
        self.taken.append((frame, grey, colours))
        if len(self.taken) > 2 * COUNT:
            self.taken, self.stride = self.taken[::2], 2 * self.stride
        self.due = frame + self.stride

    @cached_property
    def _scaler(self) -> "VideoReformatter":
        from av.video.reformatter import VideoReformatter

        return VideoReformatter()

    def _colours(self, picture: "VideoFrame") -> Array:
        small = self._scaler.reformat(
            picture, GRID[1], GRID[0], "rgb24", interpolation="POINT", threads=1
        )
        return small.to_ndarray().copy()

    def finish(self) -> Snapshots | None:
        if not self.taken:
            return None
        frames, grey, colours = map(np.array, zip(*self.taken, strict=True))
        black, white = self.levels
        lit = grey.max(axis=0) > black + BAR
        top, left = _bar(lit[:, ::4].mean(axis=1)), _bar(lit[::4].mean(axis=0))
        grey = grey[:, top : grey.shape[1] - top, left : grey.shape[2] - left]
        return Snapshots(frames, grey, colours, black, white, (top, left))


def _resized(picture: Array, shape: tuple[int, ...]) -> Array:
    sides = zip(picture.shape, shape, strict=False)
    return picture[np.ix_(*(np.arange(new) * old // new for old, new in sides))]


def _has_video_levels(picture: "VideoFrame") -> bool:
    """Whether `pictures.luma` gives 16 for black. A `color_range` of 2 is the full range."""
    name = picture.format.name
    planar = name.startswith("nv") or (name.startswith("yuv4") and name.endswith("p"))
    return planar and picture.color_range != 2


def _bar(lit: Array) -> int:
    """The width of equal black bars at both ends, given the lit share of each line."""
    inside = np.flatnonzero(lit > 0.5)
    if not len(inside):
        return 0
    first, last = int(inside[0]), len(lit) - 1 - int(inside[-1])
    # The codec smears the line between bar and picture.
    width = max(first, last) + 2
    even = min(first, last) > 2 and abs(first - last) <= 2
    return width if even and not lit[: first - 2].mean() > 0.1 and len(lit) - 2 * width > 8 else 0
