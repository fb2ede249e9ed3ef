"""Swapped and copied cameras, exchanged colours and torn frames."""

import numpy as np

from benchmarks.faults import Rates
from benchmarks.faults._filmed import Rig, clips, single_cameras

WARN = ("warn",)


def torn(clip, random):
    """From 5% to 40% of the frames, each from a row of its own."""
    clip, kind = clip.copy(), random.choice(["green", "shifted", "grey"])
    count = max(round(random.uniform(0.05, 0.4) * len(clip)), 2)
    for at in random.choice(len(clip), count, replace=False):
        part = clip[at, int(random.uniform(0.3, 0.75) * clip.shape[1]) :]
        part[:] = np.roll(part, int(random.uniform(0.1, 0.5) * clip.shape[2]), axis=1)
        if kind == "green":
            part[..., ::2] = 0
        elif kind == "grey":
            part[:] = 128
    return clip


def plant(rates, rig, random):
    rates.sound(rig.judge())
    for at, episode in enumerate(rig.episodes):
        name, *others = random.permutation(list(episode)).tolist()
        clip = episode[name]
        faults = {"torn": {name: torn(clip, random)}, "red and blue": {name: clip[..., ::-1]}}
        for other in others[:1]:
            faults |= {"swapped": {name: episode[other], other: clip}, "copy": {other: clip}}
        for fault, changed in faults.items():
            found = rig.judge({at: changed})[at].checks["pictures"]
            rates.count(
                f"{fault}: warns, naming it", fault in found.reason and found.outcome in WARN
            )


def main():
    rates, random = Rates("pictures"), np.random.default_rng(0)
    # No public recording has two cameras with video, so two recordings stand in for one rig.
    paired = Rig(first=clips("cr5"), second=clips("droid", 8))
    for rig in (*single_cameras(), paired):
        plant(rates, rig, random)
    rates.show()
