"""How often `camera_sync` catches a known shift, and how often it raises a false alarm.

    python benchmarks/inspect_lag.py [real] [arm] [block] [wrist] [--deliveries 3] [--seed 200]

The real recordings are those under TENGATE_RECORDINGS. The other scenes are rendered.
Each episode in turn is shifted, both ways, and judged among its untouched neighbours.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from inspection import Profile, judge, open_delivery
from inspection.signals.movement import resample
from inspection.synthetic import SyntheticEpisode, draw, simulate, write_lerobot
from inspection.vision import pictures as watching
from inspection.vision.pictures import luma
from inspection.worker.source import Source

EPISODES = 8
SIZE = (160, 120)


def waves(random):
    """Every joint sways without pause: the hardest motion to time."""
    hertz, phase = random.uniform(0.2, 1.5, (6, 3)), random.uniform(0, 2 * np.pi, (6, 3))
    return lambda t: np.sin(2 * np.pi * hertz * t[:, None, None] + phase).sum(axis=2) / 4


def reaches(random):
    joints = simulate(int(random.integers(10**9)), frames=4000, fps=200, cameras=()).action
    return lambda t: resample(joints, np.arange(4000) / 200 - 1, t)


def texture(random):
    noise = np.fft.rfft2(random.normal(size=(512, 512)))
    frequency = np.hypot(np.fft.fftfreq(512)[:, None], np.fft.rfftfreq(512))
    pattern = np.fft.irfft2(noise * np.exp(-((frequency / 0.06) ** 2)))
    return 120 + 35 * pattern / pattern.std()


def arm(joints, random):
    return draw(joints, SIZE)


def block(joints, random):
    pictures = np.repeat(0.4 * texture(random)[None, :120, :160] + 30, len(joints), axis=0)
    for picture, (x, y) in zip(pictures, [72, 52] + [85, 60] * joints[:, :2], strict=True):
        picture[int(y) : int(y) + 16, int(x) : int(x) + 16] = 240
    return pictures


def wrist(joints, random):
    table, (y, x) = texture(random), np.mgrid[-60:60, -80:80]
    return np.array(
        [
            table[
                (256 + y * (1 + c / 4) + 90 * b).astype(int),
                (256 + x * (1 + c / 4) + 100 * a).astype(int),
            ]
            for a, b, c in joints[:, :3]
        ]
    )


def render(folder, scene, motion, seed):
    takes = []
    for episode in range(EPISODES):
        random = np.random.default_rng([seed, episode])
        times, move = np.arange(random.integers(200, 360)) / 30, motion(random)
        pictures = scene(move(times), random)
        pictures = np.clip(pictures + random.normal(0, 2, pictures.shape), 0, 255).astype("u1")
        state = move(times) + random.normal(0, 0.001, (len(times), 6))
        takes.append(SyntheticEpisode(state, move(times + 0.1), times, {"front": pictures}))
    return write_lerobot(folder, takes, crf="26", preset="veryfast")


class Bench(Source):
    """A delivery decoded once, whose episodes can be measured again with a fault."""

    def __init__(self, folder):
        delivery = open_delivery(folder, fingerprints=False)
        super().__init__(delivery.root, Profile())
        self.entries, self.episodes, self.clips = delivery.episodes, [], []
        for entry in self.entries:
            episode = super().read(entry)
            episode.cameras = [camera for camera in episode.cameras if not camera.absent]
            # Thumbnails of a 640-pixel picture use every fourth pixel, so this changes nothing.
            planes = map(luma, episode.cameras[0].pictures())
            self.clips.append([(p[::4, ::4] if p.shape[1] == 640 else p).copy() for p in planes])
            self.episodes.append(episode)
        self.fps, self.footage = self.episodes[0].fps, {}

    def read(self, entry):
        return self.current

    def measure(self, ms=0.0, frames=0, swap=0):
        """Make the picture older by `ms` (moving the joints) or `frames` (moving the pictures)."""
        measured = []
        for at, (entry, episode) in enumerate(zip(self.entries, self.episodes, strict=True)):
            clip, times = self.clips[at - swap], episode.row_times
            shown = [clip[i] for i in np.clip(np.arange(episode.frames) - frames, 0, len(clip) - 1)]
            state = replace(
                episode.state, values=resample(episode.state.values, times, times + ms / 1000)
            )
            camera = replace(episode.cameras[0], pictures=shown.__iter__)
            self.current = replace(episode, state=state, cameras=[camera])
            # Moving the joints leaves the pictures as they were.
            if (key := (at, frames, swap)) not in self.footage:
                self.footage[key] = watching.watch(camera)
            with mock.patch.object(watching, "watch", return_value=self.footage[key]):
                measured.append((entry, self.rows(entry), self.video(entry)))
        return measured


def outcomes(report):
    return [episode.checks["camera_sync"].outcome for episode in report.episodes]


def pooled(measured):
    lag = next(iter(judge(measured).camera_lag.values()))
    return lag and lag.ms


def trial(bench, tally):
    clean = bench.measure()
    base = pooled(clean)
    tally["pooled lag, ms"].append(base)
    found = outcomes(judge(clean))
    tally["untouched: fail"] += [outcome == "fail" for outcome in found]
    tally["untouched: warn"] += [outcome == "warn" for outcome in found]

    def singly(odd):
        return [
            outcomes(judge([*clean[:at], odd[at], *clean[at + 1 :]]))[at] for at in range(len(odd))
        ]

    frame_ms = 1000 / bench.fps
    shifts = [("66 ms: fail", 66, 0), ("66 ms: fail", 0, 2), ("40 ms: warn or fail", 40, 0)]
    if bench.fps < 25:
        steps = round(100 / frame_ms)
        shifts = [("100 ms: fail", 100, 0), ("100 ms: fail", 0, steps)]
    for label, ms, frames in shifts:
        for sign in (1, -1):
            odd = bench.measure(sign * ms, sign * frames)
            tally[label] += [outcome in label for outcome in singly(odd)]
            moved, shift = pooled(odd), sign * (ms + frames * frame_ms)
            tally["whole shift, worst error, ms"].append(
                None if None in (moved, base) else abs(moved - base - shift)
            )
    tally["250 ms: fail"] += [outcome == "fail" for outcome in singly(bench.measure(250))]
    for swap in (1, 2, 3):
        wrong = bench.measure(swap=swap)
        found = singly(wrong)
        tally["one wrong video: a wrong lag"] += [outcome == "fail" for outcome in found]
        tally["one wrong video: passes"] += [outcome == "pass" for outcome in found]
        tally["all wrong: given a lag"] += [pooled(wrong[:n]) is not None for n in (1, 3, 5, None)]


def show(name, tally):
    print(name)
    for label, values in tally.items():
        figures = [value for value in values if value is not None]
        if label.startswith("pooled"):
            result = ", ".join("abstains" if v is None else f"{v:.0f}" for v in values)
        elif label.endswith("ms"):
            result = f"{max(figures, default=np.nan):.1f} ({len(values) - len(figures)} abstain)"
        else:
            result = f"{sum(values)} of {len(values)}"
        print(f"  {label:32}{result}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=3, help="of each rendered kind")
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("parts", nargs="*", default=["real", "arm", "block", "wrist"])
    options = parser.parse_args()
    if "real" in options.parts and (recordings := os.environ.get("TENGATE_RECORDINGS")):
        for name in ("g1", "cr5", "gr1-sim"):
            tally = defaultdict(list)
            trial(Bench(Path(recordings, name)), tally)
            show(name, tally)
    for scene in (s for s in (arm, block, wrist) if s.__name__ in options.parts):
        for motion in (reaches, waves):
            tally = defaultdict(list)
            for seed in range(options.seed, options.seed + options.deliveries):
                with tempfile.TemporaryDirectory() as folder:
                    trial(Bench(render(Path(folder), scene, motion, seed)), tally)
            show(f"{scene.__name__}, {motion.__name__}", tally)


if __name__ == "__main__":
    main()
