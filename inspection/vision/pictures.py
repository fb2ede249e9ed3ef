"""Reduces each frame, decoded once, to the few numbers that the checks need."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from inspection.episodes import ASSUMED_FPS, Array, Camera, Picture
from inspection.errors import cause
from inspection.heartbeat import beat
from inspection.readers.video import check_size
from inspection.vision import flow, patterns, sampling, tears
from inspection.vision.snapshots import Snapshots, SnapshotTaker

THUMBNAIL_SIDE = 80
# The frames over which codec noise is judged, and those that are worked on together. Each turn
# from decoding to numpy and back empties the processor's caches.
BATCH = 8
WORKLOAD = 4 * BATCH
MIN_FLOW_SIDE = 16
THUMBNAILS_HZ = 3
MAX_THUMBNAILS = 1024
# In grey levels: the most by which lossy codecs change a thumbnail of the same picture.
CODEC_NOISE = 16.0
PLANAR_LUMA = {"gray", "nv12", "nv21"} | {
    f"yuv{full}{layout}p" for full in ("", "j") for layout in (411, 420, 422, 440, 444)
}


@dataclass
class Footage:
    """One value, or one row, for each frame.

    `change` is the peak and `energy` the mean squared difference from the frame before. A frame is
    `still` while it stays within codec noise of the frame at which the picture last moved.

    `thumbnails` are not for each frame. They are count × rows × columns of grey bytes, at
    most 120 a side, of the decoded frames numbered in `thumbnail_frames`. There are about three a
    second, and half as many each time that they would pass `MAX_THUMBNAILS`.
    """

    decoded: Array
    brightest: Array
    change: Array
    energy: Array
    still: Array
    motion: dict[str, Array] = field(default_factory=dict)
    width: int = 0
    height: int = 0
    error: str = ""
    thumbnails: Array = field(default_factory=lambda: np.zeros((0, 0, 0), np.uint8))
    thumbnail_frames: Array = field(default_factory=lambda: np.zeros(0, int))
    # For every frame, to find copies: see `patterns.describe`.
    patterns: Array = field(default_factory=lambda: np.zeros((0, 0)))
    # The numbers of the torn frames.
    torn: Array = field(default_factory=lambda: np.zeros(0, int))
    # None where no frame was decoded, or the frames are tiny.
    snapshots: Snapshots | None = None


def watch(camera: Camera, fps: float = ASSUMED_FPS, frames: int = 0) -> Footage:
    """`frames` is how many to expect of a camera that has no times of its own."""
    collector = _FrameCollector(fps, frames if camera.times is None else len(camera.times))
    error = ""
    try:
        for picture in camera.pictures():
            # A decoder hides damage by guessing, and flags the frame.
            collector.add(None if getattr(picture, "is_corrupt", False) else picture)
            beat()
    except Exception as problem:  # A decoder may raise anything at all on a damaged file.
        error = f"{camera.file or 'camera ' + camera.name} cannot be decoded: {cause(problem)}"
    return collector.finish(error)


def luma(picture: Picture) -> Array:
    """Brightness as rows × columns of bytes: a view of the decoder's own plane where possible."""
    assert picture is not None
    if isinstance(picture, np.ndarray):
        check_size(picture.shape[1], picture.shape[0])
        # Green is most of brightness, and is in the middle of both RGB and BGR.
        return picture if picture.ndim == 2 else picture[:, :, min(1, picture.shape[2] - 1)]
    width, height, layout = picture.width, picture.height, picture.format.name
    check_size(width, height)
    if layout not in PLANAR_LUMA:
        if layout.startswith(("rgb24", "bgr24", "rgba", "bgra")):
            return picture.to_ndarray()[:, :, 1]
        picture = picture.reformat(format="gray")
    plane = picture.planes[0]
    return np.ndarray((height, width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))


class _FrameCollector:
    """Collects samples of the frames, and works on them a batch at a time."""

    def __init__(self, fps: float, expected: int) -> None:
        self.snapshots = SnapshotTaker(expected)
        self.stride = max(round(fps / THUMBNAILS_HZ), 1)
        self.thumbnails: dict[int, Array] = {}
        self.decoded: list[bool] = []
        self.parts: dict[str, list[Array]] = defaultdict(list)
        self.still: list[bool] = []
        self.shape = (0, 0)
        self.filled = 0

    def add(self, picture: Picture) -> None:
        plane = None if picture is None else luma(picture)
        if plane is not None and not plane.size:
            plane = None
        if plane is not None and self.shape == (0, 0):
            self._begin(plane)
        if plane is not None:
            self.snapshots.offer(len(self.decoded), picture, plane)
        self.decoded.append(plane is not None)
        if self.shape != (0, 0):
            self._store(plane)

    def _begin(self, plane: Array) -> None:
        self.shape = plane.shape
        self.step = max(min(round(max(plane.shape) / (2 * THUMBNAIL_SIDE)), min(plane.shape)), 1)
        sample = plane[:: self.step, :: self.step]
        self.halved = max(sample.shape) >= 1.5 * THUMBNAIL_SIDE and min(sample.shape) >= 2
        # Slot 0 holds the last frame of the batch before.
        self.samples = np.repeat(sample[None], WORKLOAD + 1, axis=0)
        self.anchor: Array | None = None
        for _ in self.decoded:
            self._store(None)

    def _store(self, plane: Array | None) -> None:
        self.filled += 1
        if plane is None:
            self.samples[self.filled] = self.samples[self.filled - 1]
        elif plane.shape == self.shape:
            self.samples[self.filled] = sampling.every(self.step, plane[:: self.step])
        else:
            sides = zip(plane.shape, self.samples.shape[1:], strict=True)
            self.samples[self.filled] = plane[np.ix_(*(np.arange(n) * m // n for m, n in sides))]
        if self.filled == WORKLOAD:
            self._process_batch()

    def _process_batch(self) -> None:
        samples = self.samples[: self.filled + 1]
        thumbnails = sampling.thumbnails(samples) if self.halved else samples.astype(np.float32)
        self._keep(thumbnails[1:])
        self.parts["patterns"].append(patterns.describe(thumbnails[1:]))
        flat = thumbnails.reshape(len(thumbnails), -1)
        difference = flat[1:] - flat[:-1]
        np.abs(difference, out=difference)
        change, brightest = difference.max(axis=1), flat[1:].max(axis=1)
        self.parts["brightest"].append(brightest)
        self.parts["change"].append(change)
        self.parts["squared"].append(np.vecdot(difference, difference) / flat.shape[1])
        self.parts["seams"].append(tears.seams(samples[1:]))
        self.parts["rows"].append(tears.row_means(difference.reshape(thumbnails[1:].shape)))
        for at in range(0, self.filled, BATCH):
            part = slice(at, at + BATCH)
            self._note_still(flat[1:][part], change[part], float(brightest[part].max()))
        if min(thumbnails.shape[1:]) >= MIN_FLOW_SIDE:
            for name, rows in flow.describe(thumbnails).items():
                self.parts[name].append(rows)
        self.samples[0] = samples[-1]
        self.filled = 0

    def _note_still(self, frames: Array, change: Array, brightest: float) -> None:
        # A dim or flat picture has less codec noise, and less contrast to move.
        noise = min(max(0.12 * (brightest - float(frames[-1].min())), 3.0), CODEC_NOISE)
        for frame, peak in zip(frames, change.tolist(), strict=True):
            anchor = self.anchor
            still = anchor is not None and peak <= noise and np.abs(frame - anchor).max() <= noise
            self.still.append(bool(still))
            self.anchor = anchor if still else frame

    def _keep(self, thumbnails: Array) -> None:
        for frame, thumbnail in enumerate(thumbnails, start=len(self.still)):
            if frame % self.stride == 0 and self.decoded[frame]:
                self.thumbnails[frame] = thumbnail.astype(np.uint8)
        if len(self.thumbnails) > MAX_THUMBNAILS:
            self.stride *= 2
            self.thumbnails = {n: t for n, t in self.thumbnails.items() if n % self.stride == 0}

    def finish(self, error: str) -> Footage:
        decoded = np.array(self.decoded, bool)
        if self.shape == (0, 0):
            blank = np.zeros(len(decoded))
            return Footage(decoded, blank, blank, blank, blank > 0, error=error)
        if self.filled:
            self._process_batch()
        parts = {name: np.concatenate(rows) for name, rows in self.parts.items()}
        brightest, change, energy = (parts.pop(n) for n in ("brightest", "change", "squared"))
        torn = np.flatnonzero(tears.torn(parts.pop("seams"), parts.pop("rows")))
        height, width = self.shape
        still = np.array(self.still)
        footage = Footage(decoded, brightest, change, energy, still, parts, width, height, error)
        footage.patterns = parts.pop("patterns")
        footage.torn, footage.snapshots = torn, self.snapshots.finish()
        if self.thumbnails:
            footage.thumbnails = np.array(list(self.thumbnails.values()))
            footage.thumbnail_frames = np.array(list(self.thumbnails))
        return footage
