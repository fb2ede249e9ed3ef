"""Decodes video files and single images. Only the worker process calls these."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inspection.episodes import Array, Picture
from inspection.errors import InspectionError
from inspection.readers import raw_pixels

if TYPE_CHECKING:
    from av import VideoCodecContext, VideoFrame
    from av.container import InputContainer

# From the environment, which also reaches the decoding processes and the offline command.
MAX_SIDE = int(os.environ.get("TENGATE_MAX_FRAME_PIXELS", "8192"))
# FFmpeg tells formats by content, and its playlists would open other files and addresses.
CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpegts,ivf", "protocol_whitelist": "file"}
DECODING = {"max_pixels": str(MAX_SIDE * MAX_SIDE)}
IMAGE_CODECS = {
    b"\xff\xd8": "mjpeg",
    b"\x89P": "png",
    b"BM": "bmp",
    b"RI": "webp",
    b"II": "tiff",
    b"MM": "tiff",
}


def open_video(path: Path) -> "InputContainer":
    import av

    container = av.open(
        str(path), container_options=CONTAINERS, options=DECODING, metadata_errors="replace"
    )
    try:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise InspectionError("it holds no video that can be decoded")
        codec = container.streams.video[0].codec_context
        check_size(codec.width, codec.height)
    except InspectionError:
        container.close()
        raise
    # Episodes are spread over processes, which is cheaper than threads within a frame.
    codec.thread_count = 1
    codec.options = dict(DECODING)
    return container


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InspectionError(
            f"its frames of {width}×{height} are over the limit of {MAX_SIDE:,} pixels a side"
        )


def frames(path: Path, start: float = 0.0) -> "Iterator[VideoFrame]":
    """Every frame from the last key frame at or before `start` seconds."""
    import av

    with open_video(path) as container:
        stream = container.streams.video[0]
        # FFmpeg forgets a size that is over `max_pixels`.
        is_sized = bool(stream.codec_context.width)
        if start > 0 and stream.time_base:
            container.seek(int(start / stream.time_base), stream=stream)
        try:
            yield from container.decode(stream)
        except av.FFmpegError as error:
            if is_sized:
                raise
            raise InspectionError(
                f"its frames have no size, or are over the limit of {MAX_SIDE:,} pixels a side"
            ) from error


def packets(codec: str, stream: Iterable[bytes]) -> Iterator[Picture]:
    """One picture for each packet of a bare video stream, or None until its first key frame."""
    import av

    context, shown, count = decoder(codec), 0, 0
    for count, data in enumerate(chain(stream, [None])):
        packet = av.Packet(data) if data else None
        if packet is not None:
            packet.pts = count
        try:
            decoded = context.decode(packet) if data != b"" else []
        except MemoryError:
            raise
        except av.FFmpegError:
            continue
        for frame in decoded:
            # A frame that was reordered comes out late, and its place is not left empty.
            skipped = 0 if context.has_b_frames and shown else max((frame.pts or 0) - shown, 0)
            yield from [*[None] * skipped, frame]
            shown += skipped + 1
    yield from [None] * (count - shown)


def raw_image(data: memoryview, encoding: str, height: int, width: int, step: int) -> Array | None:
    """The pixels of a ROS image. Packed YUV gives its brightness, and 16 bits their high byte."""
    check_size(width, height)
    if (layout := raw_pixels.layout_of(encoding)) is None:
        return None
    values = raw_pixels.samples(data, layout, height, width, step, big_endian=False)
    return None if values is None else raw_pixels.picture(values, layout)


def as_bytes(pixels: Array) -> Array:
    """An array of any usual type and order as rows × columns (× colours) of bytes."""
    if pixels.ndim == 3 and pixels.shape[0] <= 4 < pixels.shape[2]:
        pixels = pixels.transpose(1, 2, 0)
    if pixels.dtype == np.uint8:
        return pixels
    pixels = np.nan_to_num(pixels.astype(np.float32))
    top = pixels.max(initial=0)
    return np.clip(pixels * (255 if top <= 1 else min(255 / top, 1)), 0, 255).astype(np.uint8)


def decoder(codec: str) -> "VideoCodecContext":
    import av

    context = av.CodecContext.create(codec, "r")
    assert isinstance(context, av.VideoCodecContext)
    context.thread_count = 1
    context.options = dict(DECODING)
    return context


def image_codec(data: bytes | memoryview) -> str | None:
    """The decoder for an image, told by how it begins."""
    if data[4:8] == b"ftyp":
        return "libdav1d" if re.search(b"avi[fs]", data[8:40]) else None
    return IMAGE_CODECS.get(bytes(data[:2]))


def _avif(data: bytes) -> "list[VideoFrame]":
    import av

    with av.open(
        io.BytesIO(data), "r", "mov", options=DECODING, metadata_errors="replace"
    ) as container:
        streams = container.streams.video
        coded = bytes(next(container.demux(streams[0]), b"")) if streams else b""
    context = decoder("libdav1d")
    return [*context.decode(av.Packet(coded)), *context.decode(None)] if coded else []


class Images:
    """Decodes JPEG, PNG, BMP, TIFF, WebP and AVIF images, keeping one decoder for each kind."""

    def __init__(self) -> None:
        self.decoders: dict[str, VideoCodecContext] = {}

    def decode(self, data: bytes | None) -> "VideoFrame | None":
        import av

        codec = image_codec(data) if data else None
        if not data or codec is None:
            return None
        try:
            if codec == "libdav1d":
                return next(iter(_avif(data)), None)
            if codec not in self.decoders:
                self.decoders[codec] = decoder(codec)
            decoded = self.decoders[codec].decode(av.Packet(data))
        except MemoryError:
            raise
        except av.FFmpegError:
            self.decoders.pop(codec, None)
            return None
        return decoded[0] if decoded else None


# A released name: the bytes of a pixel in the commonest encodings.
RAW_DEPTHS = {"mono8": 1, "8uc1": 1, "mono16": 2, "rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4}
