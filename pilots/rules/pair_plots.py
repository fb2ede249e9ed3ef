"""A copy's signals with those of its original laid over them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from inspection.copies.pairs import Stretch
from pilots.rules import plots


def overlaid(
    copy: Mapping[str, Any], original: Mapping[str, Any], stretches: Sequence[Stretch], kind: str
) -> list[plots.Plot]:
    """Of `kind`, "state" or "action". The original is each plot's `command`, where they match."""
    seconds = np.array(copy["seconds"], float)
    there = np.full(len(seconds), np.nan)
    for start, end, original_start in stretches:
        inside = (seconds >= start) & (seconds <= end)
        there[inside] = seconds[inside] - start + original_start
    own, theirs = ([each for each in s["channels"] if each[kind]] for s in (copy, original))
    channels = []
    # By place, since a copy's channels may have been renamed.
    for channel, other in zip(own, theirs, strict=False):
        values = np.interp(there, original["seconds"], np.array(other[kind], float))
        laid_over = [None if np.isnan(value) else value for value in values.tolist()]
        channels.append({"name": channel["name"], "state": channel[kind], "action": laid_over})
    return plots.plots({"seconds": copy["seconds"], "channels": channels})
