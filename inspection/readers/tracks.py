"""Finds what a video file holds besides its picture: sound, motion sensors, further pictures."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from inspection.episodes import Uninspected
from inspection.readers.naming import clean
from inspection.readers.stream_roles import role_of
from inspection.readers.video import CONTAINERS

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.stream import Stream

# With no decoder allowed, FFmpeg reads the headers and decodes no frame.
HEADERS_ONLY = CONTAINERS | {"codec_whitelist": "none"}
# The keys of the accelerometer and the gyroscope in GoPro's GPMF.
GOPRO_SENSORS = (b"ACCL", b"GYRO")
MAX_TRACKS = 16
MAX_PACKETS = 2000


# Many episodes may share one file.
@lru_cache(maxsize=16)
def other_tracks(path: Path, modified: int) -> tuple[Uninspected, ...] | None:
    """None if the file cannot be opened. `modified` keeps a replaced file out of the cache."""
    import av

    try:
        with av.open(
            str(path), container_options=HEADERS_ONLY, metadata_errors="replace"
        ) as container:
            found = [_track(container, stream) for stream in list(container.streams)[:MAX_TRACKS]]
    except av.FFmpegError:
        return None
    return tuple(dict.fromkeys(filter(None, found)))


def _track(container: "InputContainer", stream: "Stream") -> Uninspected | None:
    from av.stream import Disposition

    handler = clean(stream.metadata.get("handler_name") or stream.metadata.get("title", ""), 60)
    if stream.type == "audio":
        return Uninspected("audio track", "audio")
    if stream.type == "video":
        if stream.index == container.streams.video[0].index:
            return None
        if stream.disposition & Disposition.attached_pic or stream.frames == 1:
            return Uninspected("cover picture", "other")
        if role_of(handler) == "depth":
            return Uninspected("depth track", "depth")
        return Uninspected("second video track", "camera", "only a file's first one is decoded")
    if "GoPro MET" in handler and _has_gopro_sensors(container, stream):
        return Uninspected("GoPro motion track", "inertial")
    if "CameraMetadataMotion" in handler or role_of(handler) == "inertial":
        return Uninspected("motion track", "inertial")
    return Uninspected(f"{handler or stream.type} track", "other")


def _has_gopro_sensors(container: "InputContainer", stream: "Stream") -> bool:
    for packet, _ in zip(container.demux(), range(MAX_PACKETS), strict=False):
        if packet.stream.index == stream.index and any(k in bytes(packet) for k in GOPRO_SENSORS):
            return True
    return False
