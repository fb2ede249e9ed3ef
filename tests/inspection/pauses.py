"""Puts a pause into a generated episode."""

import numpy as np


def paused(first, stop):
    """A fault: everything rests from one frame up to another, and then goes on from there."""

    def change(take):
        count = len(take.state)
        rows = np.r_[0:first, [first] * (stop - first), first : first + count - stop].astype(int)
        take.state, take.action = take.state[rows], take.action[rows]
        take.state += np.random.default_rng(first).normal(0, 2e-4, take.state.shape)
        take.pictures = {name: clip[rows] for name, clip in take.pictures.items()}

    return change
