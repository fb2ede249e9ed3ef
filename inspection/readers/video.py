"""Decodes video files and single images. Only the worker process calls these."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from inspection.errors import InspectionError

if TYPE_CHECKING:
    from av import VideoCodecContext, VideoFrame
    from av.container import InputContainer

MAX_SIDE = 8192
# FFmpeg tells formats by content, and its playlists would open other files and addresses.
CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpegts,ivf", "protocol_whitelist": "file"}
DECODING = {"max_pixels": str(MAX_SIDE * MAX_SIDE)}
IMAGE_CODECS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"BM": "bmp", b"RI": "webp"}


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
    return container


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InspectionError(
            f"its frames of {width}×{height} are over the limit of {MAX_SIDE:,} pixels a side"
        )


def frames(path: Path, start: float = 0.0) -> "Iterator[VideoFrame]":
    """Every frame from the last key frame at or before `start` seconds."""
    with open_video(path) as container:
        stream = container.streams.video[0]
        if start > 0 and stream.time_base:
            container.seek(int(start / stream.time_base), stream=stream)
        yield from container.decode(stream)


def decoder(codec: str) -> "VideoCodecContext":
    import av

    context = av.CodecContext.create(codec, "r")
    assert isinstance(context, av.VideoCodecContext)
    context.thread_count = 1
    context.options = dict(DECODING)
    return context


class Images:
    """Decodes JPEG, PNG, BMP and WebP images, keeping one decoder for each kind."""

    def __init__(self) -> None:
        self.decoders: dict[str, VideoCodecContext] = {}

    def decode(self, data: bytes | None) -> "VideoFrame | None":
        import av

        codec = IMAGE_CODECS.get(bytes(data[:2])) if data else None
        if not data or codec is None:
            return None
        if codec not in self.decoders:
            self.decoders[codec] = decoder(codec)
        try:
            decoded = self.decoders[codec].decode(av.Packet(data))
        except av.FFmpegError:
            del self.decoders[codec]
            return None
        return decoded[0] if decoded else None
