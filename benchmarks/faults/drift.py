"""A fixed camera that is shifted by 2% to 12% of its width, and turned a little, part way."""

import numpy as np
from PIL import Image

from benchmarks.faults import Rates
from benchmarks.faults._filmed import Rig, clips, each_frame, single_cameras

MARGIN = 0.12


def viewed(clip, across=0.0, down=0.0, degrees=0.0):
    """The middle of the picture, so that a shift brings in real scenery and no border."""
    height, width = clip.shape[1:3]
    margin = round(MARGIN * width / 2) * 2
    box = (margin, margin, width - margin, height - margin)
    shift = (across * (width - 2 * margin), down * (width - 2 * margin))
    return each_frame(clip, lambda f: f.rotate(degrees, Image.BILINEAR, translate=shift).crop(box))


def plant(rates, source, random, trials=8):
    rig = Rig(camera=[viewed(clip) for clip in source])
    for _ in range(trials):
        size, angle = random.uniform(0.02, MARGIN), random.uniform(0, 2 * np.pi)
        move = (size * np.cos(angle), size * np.sin(angle), random.uniform(-1, 1))
        later = range(random.integers(2, len(source)), len(source))
        results = rig.judge({at: {"camera": viewed(source[at], *move)} for at in later})
        for at, result in enumerate(results):
            if at in later:
                rates.planted("after a shift", result, ("warn",))
            else:
                rates.count("before a shift: warn", result.checks["drift"].outcome == "warn")


def main(seed=0):
    rates, random = Rates("drift"), np.random.default_rng(seed)
    for rig in single_cameras():
        rates.sound(rig.judge())
    plant(rates, clips("droid", 8), random, trials=16)
    rates.show()
