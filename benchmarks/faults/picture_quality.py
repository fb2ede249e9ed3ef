"""Blurred, dark, washed-out and blank pictures, in part of an episode or in a whole delivery."""

import numpy as np
from PIL import ImageFilter

from benchmarks.faults import Rates
from benchmarks.faults._filmed import each_frame, single_cameras


def relit(clip, gain, offset=0):
    return np.clip(np.arange(256) * gain + offset, 0, 255).astype(np.uint8)[clip]


def blurred(clip, random):
    """By 0.6% to 2% of the width, which is 4 to 13 pixels of 640."""
    blur = ImageFilter.GaussianBlur(random.uniform(0.006, 0.02) * clip.shape[2])
    return each_frame(clip, lambda frame: frame.filter(blur))


def hazy(clip, random):
    gain = random.uniform(0.15, 0.4)
    return relit(clip, gain, 255 * (1 - gain))


FAULTS = {
    "blurred": blurred,
    "dark": lambda clip, random: relit(clip, random.uniform(0.1, 0.25)),
    "hazy": hazy,
    "overexposed": lambda clip, random: relit(clip, random.uniform(3.5, 6)),
    "blank": lambda clip, random: np.full_like(clip, random.integers(40, 256)),
}


def plant(rates, rig, random):
    rates.sound(rig.judge())
    name = random.choice(list(rig.episodes[0]))
    for fault, spoil in FAULTS.items():
        spoilt = {at: {name: spoil(e[name], random)} for at, e in enumerate(rig.episodes)}
        for result in rig.judge(spoilt):
            caught = ("fail",) if fault == "blank" else ("warn", "fail")
            rates.planted(f"{fault}, whole delivery", result, caught)
        for at, episode in enumerate(rig.episodes):
            clip = episode[name].copy()
            length = round(random.uniform(0.5, 1) * len(clip))
            start = random.integers(len(clip) - length + 1)
            clip[start : start + length] = spoilt[at][name][start : start + length]
            result = rig.judge({at: {name: clip}})[at]
            rates.planted(f"{fault}, half to all of one episode", result, ("warn", "fail"))


def main():
    rates, random = Rates("picture_quality"), np.random.default_rng(0)
    for rig in single_cameras():
        plant(rates, rig, random)
    rates.show()
