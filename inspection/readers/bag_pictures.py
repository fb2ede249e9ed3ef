"""Turns a topic's image messages into pictures."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from inspection.episodes import Array, Picture
from inspection.readers import foxglove, raw_pixels, video
from inspection.readers.mcap_records import Topic
from inspection.readers.message_fields import ImageMessage
from inspection.readers.naming import is_depth

VIDEO_CODECS = {"h264": "h264", "h265": "hevc", "hevc": "hevc", "vp9": "vp9", "av1": "libdav1d"}
IMAGE_FORMATS = re.compile(r"jpe?g|png|webp|avif|bmp|tiff", re.I)
NOT_DEPTH = re.compile(r"(?<![a-z])ir(?![a-z])|infra|thermal|mono|intensity|amplitude", re.I)
DEPTH_HEADER_BYTES = 12


def can_decode(shot: ImageMessage) -> bool:
    """Whether its format is a known one. The picture itself may still be damaged."""
    if shot.width:
        return raw_pixels.layout_of(shot.encoding) is not None
    named = shot.encoding.lower() in VIDEO_CODECS or IMAGE_FORMATS.search(shot.encoding)
    return bool(named or video.image_codec(_content(shot)))


def shows_depth(topic: Topic, shot: ImageMessage) -> bool:
    """ROS keeps two encodings for depth. To Foxglove they are brightness, the floats up to 1."""
    encoding = shot.encoding.lower()
    if is_depth(encoding):
        return True
    if not encoding.startswith(("16uc1", "32fc1")) or NOT_DEPTH.search(topic.name):
        return False
    if not foxglove.owns(topic):
        return True
    values = _samples(shot) if encoding == "32fc1" else None
    with np.errstate(invalid="ignore"):
        return values is not None and bool((values > 1.01).any())


def pictures(shots: Iterator[ImageMessage | None]) -> Iterator[Picture]:
    images, bits = video.Images(), 0
    for shot in shots:
        if shot is None:
            yield None
        elif codec := VIDEO_CODECS.get(shot.encoding.lower()):
            packets = (bytes(each.data) if each else b"" for each in chain([shot], shots))
            yield from video.packets(codec, packets)
        elif not shot.width:
            yield images.decode(bytes(_content(shot)))
        else:
            video.check_size(shot.width, shot.height)
            layout, values = raw_pixels.layout_of(shot.encoding), _samples(shot)
            if layout is None or values is None:
                yield None
                continue
            # A sensor of 10 or 12 bits is stored in 16, and its high byte alone would be black.
            bits = max(bits, raw_pixels.bits_used(values))
            yield raw_pixels.picture(values, layout, bits)


def _samples(shot: ImageMessage) -> Array | None:
    if (layout := raw_pixels.layout_of(shot.encoding)) is None:
        return None
    size = (shot.height, shot.width, shot.step)
    return raw_pixels.samples(shot.data, layout, *size, shot.big_endian)


def _content(shot: ImageMessage) -> memoryview:
    """compressedDepth puts a header of its own before the PNG."""
    return shot.data[DEPTH_HEADER_BYTES if "compressedDepth" in shot.encoding else 0 :]
