"""Runs of frames, as inclusive [first, last] pairs."""

import numpy as np

from inspection.episodes import Array

# Enough to show where an episode is faulty, few enough to store for every episode.
MAX_SPANS = 20


def runs(mask: Array) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(mask.astype(np.int8), prepend=0, append=0))
    return (edges.reshape(-1, 2) - [0, 1]).tolist()


def longest(mask: Array) -> list[list[int]]:
    """The longest runs, in the order in which they occur."""
    if not mask.any():
        return []
    return sorted(sorted(runs(mask), key=lambda span: span[0] - span[1])[:MAX_SPANS])
