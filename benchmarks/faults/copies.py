"""Altered copies of real episodes, added to their recordings. Each must name its original."""

import tempfile
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from benchmarks.faults import Rates, recordings
from inspection import judge
from inspection.episodes import Camera, Episode, Stream
from inspection.synthetic import write_video
from inspection.vision.pictures import luma

WITH_JOINTS = ("cr5", "g1-joints", "koch", "b601", "droid", "gr1-sim")
WITH_VIDEO = ("cr5", "g1", "gr1-sim")
CLIPS = 5


def rows_of(episode, rows, random, state_noise=0.0, action_noise=0.0):
    """Noise is a share of each channel's standard deviation."""

    def changed(stream, noise):
        values = stream.values[rows]
        added = random.normal(0, 1, values.shape) * noise * stream.values.std(axis=0)
        return Stream((values + added).astype(values.dtype), stream.names)

    state, action = changed(episode.state, state_noise), changed(episode.action, action_noise)
    return Episode(len(rows), episode.fps, state, action)


def part(frames, random, low=0.4, high=0.9):
    length = int(frames * random.uniform(low, high))
    return random.integers(frames - length) + np.arange(length)


def joint_copies(episode, random):
    every, noise = np.arange(episode.frames), 10 ** random.uniform(-3, -1.3)
    trimmed = int(episode.frames * random.uniform(0.02, 0.4))
    yield "noise of 0.1 to 5%", rows_of(episode, every, random, noise, noise)
    yield (
        "one end cut",
        rows_of(episode, every[trimmed:] if trimmed % 2 else every[:-trimmed], random),
    )
    yield "a part, with noise", rows_of(episode, part(episode.frames, random), random, noise, noise)
    yield "a part, looped", rows_of(episode, np.tile(part(episode.frames, random, 0.3), 3), random)
    replay = rows_of(episode, every, random, noise)
    drift = np.sin(every[:, None] / 40 + random.uniform(0, 6, len(replay.state.names)))
    replay.state.values += drift * random.uniform(0, 0.1) * episode.state.values.std(axis=0)
    yield "replayed", replay


def clip(pictures, fps):
    camera = Camera("clip", lambda: iter(pictures))
    return Episode(len(pictures), fps, cameras=[camera])


def encoded(pictures, fps, random, shrink=1):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        height, width = (int(side / shrink) // 2 * 2 for side in pictures[0].shape)
        frames = (av.VideoFrame.from_ndarray(np.ascontiguousarray(p), "gray") for p in pictures)
        sized = (frame.reformat(width, height).to_ndarray() for frame in frames)
        write_video(path, sized, fps, crf=str(random.integers(20, 33)))
        with av.open(str(path)) as container:
            return clip([luma(frame).copy() for frame in container.decode(video=0)], fps)


def picture_copies(pictures, fps, random):
    piece = [pictures[at] for at in part(len(pictures), random)]
    yield "clip re-encoded", encoded(pictures, fps, random)
    yield "clip shrunk", encoded(pictures, fps, random, random.uniform(1.5, 3))
    yield "clip mirrored", encoded([picture[:, ::-1] for picture in pictures], fps, random)
    yield "clip cut and shrunk", encoded(piece, fps, random, 2)
    yield "clip looped", encoded(piece * 2, fps, random, 2)


def planted(recording, originals, at, copy):
    entry, rows, video = recording.measure(at, copy)
    added = (replace(entry, id="copy", index=10**6), rows, video)
    return judge([*originals, added], checks=["copies"]).episodes


def count_copy(rates, kind, results, at):
    # A copy that is as long as its original may be taken for the original.
    named = results[-1].duplicate_of == results[at].id or results[at].duplicate_of == "copy"
    rates.count(f"{kind}: original named", named)


def count_sound(rates, originals, what):
    for result in judge(originals, checks=["copies"]).episodes:
        rates.count(f"untouched {what}: accused", result.pair and result.pair.certain)
        rates.count(f"untouched {what}: suspected", result.pair and not result.pair.certain)


def main():
    rates, random = Rates("copies"), np.random.default_rng(0)
    for recording in recordings(*WITH_JOINTS, video=False):
        originals = recording.untouched
        count_sound(rates, originals, "joints")
        for at, episode in enumerate(recording.episodes):
            for kind, copy in joint_copies(episode, random):
                count_copy(rates, kind, planted(recording, originals, at, copy), at)
            looped = rows_of(episode, np.tile(part(episode.frames, random, 0.3), 2), random)
            result = judge([recording.measure(at, looped)], checks=["copies"]).episodes[0]
            rates.planted("looped, with no original", result)
    for recording in recordings(*WITH_VIDEO):
        films, originals = [], []
        for at, episode in enumerate(recording.episodes):
            camera = next(camera for camera in episode.cameras if not camera.absent)
            pictures = [luma(picture).copy() for picture in camera.pictures()]
            originals.append(recording.measure(at, clip(pictures, episode.fps)))
            films += [(pictures, episode.fps)] * (at < CLIPS)
        count_sound(rates, originals, "clips")
        for at, film in enumerate(films):
            for kind, copy in picture_copies(*film, random):
                count_copy(rates, kind, planted(recording, originals, at, copy), at)
    rates.show()
