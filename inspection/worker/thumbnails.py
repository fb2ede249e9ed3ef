"""One small picture of an episode. Only the worker process calls this."""

import re
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from inspection.episodes import Camera, Entry, Episode, Picture
from inspection.errors import InspectionError
from inspection.worker.previews import as_frame

if TYPE_CHECKING:
    from av import VideoFrame

    from inspection.worker.source import Source

LONGEST_SIDE = 320
#: Episodes begin alike, so the middle is best. But cameras decode in order, which takes time.
LATEST_FRAME = 60
ON_THE_ARM = re.compile("wrist|hand|gripper", re.IGNORECASE)
#: JPEG's quantiser, from 2 (best) to 31.
COARSENESS = "5"


def thumbnail(source: "Source", entry: Entry) -> bytes:
    episode = source.read(entry)
    cameras = [camera for camera in episode.cameras if not camera.absent]
    for camera in sorted(cameras, key=_overview_first):
        if (picture := _picture(episode, camera)) is not None:
            return _jpeg(as_frame(picture) if isinstance(picture, np.ndarray) else picture)
    raise InspectionError("it has no picture that can be decoded")


def _overview_first(camera: Camera) -> tuple[bool, bool, bool]:
    return camera.placeholder, camera.depth, bool(ON_THE_ARM.search(camera.name))


def _picture(episode: Episode, camera: Camera) -> Picture:
    latest = None
    for picture in islice(camera.pictures(), min(episode.frames // 2, LATEST_FRAME) + 1):
        latest = latest if picture is None else picture
    return latest


def _jpeg(frame: "VideoFrame") -> bytes:
    import av

    scale = min(LONGEST_SIDE / max(frame.width, frame.height), 1)
    width, height = (max(int(side * scale) // 2 * 2, 2) for side in (frame.width, frame.height))
    small = frame.reformat(width, height, "rgb24", interpolation="AREA")
    encoder = av.CodecContext.create("mjpeg", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuvj420p"
    encoder.time_base, encoder.thread_count = Fraction(1), 1
    encoder.options = {"qmin": COARSENESS, "qmax": COARSENESS}
    # Through plain pixels, which leaves the source's range, matrix and time stamps behind.
    packets = [*encoder.encode(as_frame(small.to_ndarray())), *encoder.encode(None)]
    return b"".join(map(bytes, packets))
