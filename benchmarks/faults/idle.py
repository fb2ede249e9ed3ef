"""Pauses put into real episodes, with the noise of their own sensors."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.faults import Rates
from benchmarks.faults._rows import arm_recordings, changed


def paused(episode, row, frames, random, *, alone=False):
    """With `frames` of rest before `row`, or with nothing but the rest."""
    streams = {}
    for kind in ("state", "action"):
        values = getattr(episode, kind).values
        rest = np.repeat(values[row : row + 1], frames, axis=0)
        if kind == "state":
            noise = np.percentile(np.abs(np.diff(values, 2, axis=0)), 25, axis=0) / 0.78
            rest += random.normal(0, 1, rest.shape) * noise
        streams[kind] = rest if alone else np.concatenate([values[:row], rest, values[row:]])
    return replace(changed(episode, **streams), frames=len(streams["state"]), clocks={})


def judged_with_pause(recording, at, random, frames, **options):
    episode = recording.episodes[at]
    idle = paused(episode, int(random.integers(episode.frames)), int(frames), random, **options)
    return recording.judge({at: idle}).episodes[at]


def main():
    rates, random = Rates("idle"), np.random.default_rng(0)
    for recording in arm_recordings():
        before = recording.judge().episodes
        rates.sound(before)
        for at, episode in enumerate(recording.episodes):
            judged = partial(judged_with_pause, recording, at, random)
            rates.planted("nothing moves", judged(episode.frames, alone=True))
            mostly = judged(episode.frames * random.uniform(1.5, 9))
            rates.planted("60 to 90% idle", mostly, ("warn",))
            seconds = random.uniform(2, 10)
            result = judged(seconds * episode.fps)
            added = 3600 * (result.idle_hours - before[at].idle_hours)
            rates.count("a pause of 2 to 10 s: measured within 1 s", abs(added - seconds) <= 1)
            for each in (mostly, result):
                rates.count(
                    "with a pause: `readings` fails", each.checks["readings"].outcome == "fail"
                )
    rates.show()
