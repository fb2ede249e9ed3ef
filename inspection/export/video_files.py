"""Writes one camera of one episode as an MP4. Only the worker process calls these.

Frame n of each file is shown at exactly n / fps, since LeRobot refuses one that is 0.1 ms off.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from inspection.episodes import Array, Picture
from inspection.errors import InspectionError
from inspection.export.plan import View
from inspection.heartbeat import beat
from inspection.readers import video
from inspection.worker.previews import as_frame

if TYPE_CHECKING:
    from av import Packet, VideoFrame
    from av.container import InputContainer, OutputContainer

COPIED_CODECS = ("h264", "hevc", "av1")
# Training reads single frames at random, which is slow where key frames are far apart.
ENCODING = {"preset": "veryfast", "crf": "18", "g": "10", "bf": "0", "threads": "1"}
# Colours are counted in one frame of so many, at this width.
SAMPLE_EVERY, SAMPLE_WIDTH = 150, 128


class Stretch(NamedTuple):
    """An episode's `frames` in a video file. `seconds` bounds them in a file that holds others."""

    path: Path
    frames: int
    seconds: tuple[float, float] | None = None
    # Whether frames beyond those are spare, and not spread among them.
    may_run_on: bool = False


@dataclass(frozen=True)
class VideoFile:
    codec: str
    pix_fmt: str
    copied: bool
    # Frames before the episode's first, which the decoder needs.
    lead_in: int
    # How often each of the 256 levels occurs in each colour.
    colours: Array


def copy(stretch: Stretch, first: int, count: int, target: Path, fps: float) -> VideoFile | None:
    """Copy frames without decoding them. None where that cannot be done."""
    with video.open_video(stretch.path) as source:
        stream = source.streams.video[0]
        codec = stream.codec_context.codec.canonical_name
        if codec not in COPIED_CODECS or not source.format.name.startswith(("mov", "matroska")):
            return None
        places, keys = _index(source, stretch)
    if (needed := _needed(places, keys, first, first + count - 1)) is None:
        return None
    zero = places[needed.start]
    # Decoding must run ahead of showing by as many frames as any is reordered.
    ahead = max(at - needed.start - (places[at] - zero) for at in needed)
    usable = [at for at in needed if keys[at] and places[at] >= first] or [needed.start]
    sampled = {usable[at] for at in _sample(len(usable), count)}
    frames, tick = [], 1 / _rate(fps)
    with video.open_video(stretch.path) as source, _create(target) as output:
        stream = source.streams.video[0]
        written = output.add_stream_from_template(stream, opaque=True)
        written.time_base = tick
        packets = islice(_packets(source, stretch), needed.start, needed.stop)
        for at, packet in zip(needed, packets, strict=True):
            if at in sampled:
                decoder = stream.codec_context
                frames += [*decoder.decode(packet), *decoder.decode(None)][:1]
                decoder.flush_buffers()
                # Loaders differ in whether they turn such a picture.
                if not frames or frames[-1].rotation:
                    return None
                pix_fmt, frames[-1] = frames[-1].format.name, _thumbnail(frames[-1])
            packet.pts, packet.dts = places[at] - zero, at - needed.start - ahead
            packet.duration, packet.time_base, packet.stream = 1, tick, written
            output.mux(packet)
    return VideoFile(codec, pix_fmt, True, first - zero, sum(map(_colours, frames), np.array(0)))


def _packets(source: "InputContainer", stretch: Stretch) -> Iterator["Packet"]:
    stream = source.streams.video[0]
    start, end = stretch.seconds or (0, np.inf)
    tick = float(stream.time_base or 0)
    if start > 0 and tick:
        source.seek(int((start + (end - start) / stretch.frames * 0.75) / tick), stream=stream)
    for packet in source.demux(stream):
        beat()
        if packet.is_keyframe and (packet.pts or 0) * tick >= end:
            return
        if packet.size:
            yield packet


def _index(source: "InputContainer", stretch: Stretch) -> tuple[list[int], list[bool]]:
    """For each packet, its frame's place in the episode or -1, and whether it is a key frame."""
    tick = float(source.streams.video[0].time_base or 0)
    packets = [(p.pts, p.is_keyframe, p.is_discard) for p in _packets(source, stretch)]
    stamps = [pts for pts, _, hidden in packets if pts is not None and not hidden]
    start, end = stretch.seconds or (-np.inf, np.inf)
    own = sorted(pts for pts in stamps if start <= pts * tick < end)
    fits = len(own) == stretch.frames or (stretch.may_run_on and len(own) > stretch.frames)
    if not fits or len(set(stamps)) < len(packets) or not packets[0][1]:
        return [], []
    places = {pts: place for place, pts in enumerate(own[: stretch.frames])}
    return [places.get(pts, -1) for pts in stamps], [is_key for _, is_key, _ in packets]


def _needed(places: list[int], keys: list[bool], first: int, last: int) -> range | None:
    """The packets that decode these frames. None if they would bring another episode's along."""
    starts = [at for at, place in enumerate(places) if keys[at] and 0 <= place <= first]
    if not starts:
        return None
    start = starts[-1]
    top = places[start]
    for at in range(start, len(places)):
        if places[at] < places[start]:
            return None
        top = max(top, places[at])
        if top >= last and at - start == top - places[start]:
            return range(start, at + 1)
    return None


def encode(
    pictures: Iterator[Picture],
    chosen: Array,
    view: View,
    target: Path,
    fps: float,
    blend: Array | None = None,
) -> VideoFile:
    """Encode the pictures with these numbers. One that cannot be decoded repeats the one before.

    `blend` gives for each how much of the picture before it is mixed in.
    """
    import av
    from av.video.reformatter import VideoReformatter

    pix_fmt = "yuv444p" if view.width % 2 or view.height % 2 else "yuv420p"
    sampled = set(_sample(len(chosen), 5 * len(chosen)))
    to_rgb, to_yuv, colours = VideoReformatter(), VideoReformatter(), np.array(0)

    def as_rgb(picture: "VideoFrame | Array") -> Array:
        """Through plain RGB, so that no source's range or colour space is taken for another."""
        frame = as_frame(picture) if isinstance(picture, np.ndarray) else picture
        return to_rgb.reformat(frame, view.width, view.height, "rgb24").to_ndarray()

    with _create(target) as output:
        stream = output.add_stream("libx264", _rate(fps), ENCODING)
        stream.width, stream.height, stream.pix_fmt = view.width, view.height, pix_fmt
        for at, (before, picture) in enumerate(_chosen(pictures, chosen, view.name)):
            rgb = as_rgb(picture)
            if blend is not None and (share := np.float32(blend[at])):
                rgb = (rgb * (1 - share) + as_rgb(before) * share + 0.5).astype(np.uint8)
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
            if at in sampled:
                colours = colours + _colours(_thumbnail(frame))
            frame = to_yuv.reformat(frame, format=pix_fmt)
            frame.pts, frame.time_base = at, 1 / _rate(fps)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return VideoFile("h264", pix_fmt, False, 0, colours)


def _chosen(
    pictures: Iterator[Picture], numbers: Array, camera: str
) -> Iterator[tuple["VideoFrame | Array", "VideoFrame | Array"]]:
    """Each of these pictures, after the one before it."""
    wanted, done, latest = numbers.tolist(), 0, None
    for at, picture in enumerate(pictures):
        beat()
        before, latest = latest, latest if picture is None else picture
        while latest is not None and done < len(wanted) and wanted[done] <= at:
            done += 1
            yield latest if before is None else before, latest
        if done == len(wanted):
            return
    raise InspectionError(f"camera {camera} has fewer pictures than when it was inspected")


def _create(target: Path) -> "OutputContainer":
    import av

    return av.open(str(target), "w", "mp4", container_options={"movflags": "faststart"})


def _rate(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(100)


def _sample(available: int, frames: int) -> list[int]:
    size = min(max(frames // SAMPLE_EVERY, 1), available)
    return [int((at + 0.5) * available / size) for at in range(size)]


def _thumbnail(frame: "VideoFrame") -> "VideoFrame":
    """Single pixels, since averaging them would narrow the spread."""
    step = max(frame.width // SAMPLE_WIDTH, 1)
    sides = (max(frame.width // step, 1), max(frame.height // step, 1))
    return frame.reformat(*sides, "rgb24", interpolation="POINT")


def _colours(frame: "VideoFrame") -> Array:
    pixels = frame.to_ndarray().reshape(-1, 3)
    return np.array([np.bincount(colour, minlength=256) for colour in pixels.T])
