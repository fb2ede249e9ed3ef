"""Real video to plant faults in: short, small clips that are encoded again after each change."""

import io
from functools import cache
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from benchmarks.faults import _InMemory, recordings
from inspection import Profile, judge
from inspection.episodes import Camera, Entry, Episode

FRAMES = 48
WIDTH = 320
FPS = 10
CHECKS = ("pictures", "picture_quality", "drift")


def shortened(pictures, count, parts=1):
    """`parts` clips of RGB frames, each spread evenly over its part of the video."""
    wanted = set(np.linspace(0, count - 1, min(FRAMES * parts, count)).astype(int).tolist())
    kept = []
    for at, frame in enumerate(pictures):
        if at in wanted:
            width = min(WIDTH, frame.width)
            size = {"width": width, "height": frame.height * width // frame.width // 2 * 2}
            kept.append(frame.to_ndarray(format="rgb24", interpolation="AREA", **size))
    return np.array_split(np.array(kept), parts)


@cache
def clips(name, parts=1):
    """The first camera of each episode of a public recording."""
    (recording,) = recordings(name)
    found = []
    for episode in recording.episodes:
        camera = next(camera for camera in episode.cameras if not camera.absent)
        found += shortened(camera.pictures(), episode.frames, parts)
    return found


def each_frame(clip, change):
    return np.array([change(Image.fromarray(frame)) for frame in clip])


def _encoded(clip):
    file, scaler = io.BytesIO(), VideoReformatter()
    with av.open(file, "w", "mp4") as container:
        options = {"preset": "ultrafast", "crf": "26", "threads": "1"}
        stream = container.add_stream("libx264", FPS, options)
        stream.height, stream.width = clip.shape[1:3]
        for picture in np.ascontiguousarray(clip):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            container.mux(stream.encode(scaler.reformat(frame, format="yuv420p", threads=1)))
        container.mux(stream.encode(None))
    file.seek(0)
    with av.open(file, "r") as container:
        container.streams.video[0].thread_count = 1
        yield from container.decode(video=0)


class Rig:
    """Episodes, each of which is a clip for each camera's name."""

    def __init__(self, **cameras):
        self.episodes = [
            dict(zip(cameras, c, strict=True)) for c in zip(*cameras.values(), strict=False)
        ]
        self.untouched = [self.measure(at, each) for at, each in enumerate(self.episodes)]

    def measure(self, at, episode):
        frames = min(map(len, episode.values()))
        cameras = [Camera(name, lambda c=c: _encoded(c[:frames])) for name, c in episode.items()]
        source = _InMemory(Path(), Profile(), Episode(frames, FPS, cameras=cameras))
        entry = Entry(str(at), at, "clips", frames, frames / FPS / 3600)
        return entry, source.rows(entry), source.video(entry)

    def judge(self, changed=None):
        """The episodes' results, with the clips in `changed` (by episode and camera) put in."""
        measured = list(self.untouched)
        for at, replaced in (changed or {}).items():
            measured[at] = self.measure(at, self.episodes[at] | replaced)
        return judge(measured, checks=CHECKS).episodes


@cache
def single_cameras():
    """A wrist camera, two head cameras, and a fixed camera's one episode cut into eight."""
    sources = (clips("cr5"), clips("g1"), clips("gr1-sim"), clips("droid", 8))
    return [Rig(camera=source) for source in sources]
