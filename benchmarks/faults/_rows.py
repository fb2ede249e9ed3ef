"""What the benchmarks of the row checks share."""

from dataclasses import replace

import numpy as np

from benchmarks.faults import recordings
from inspection.episodes import Stream
from inspection.signals.channels import layout

ARMS = ("koch", "b601", "cr5", "g1-joints", "gr1-sim")


def arm_recordings():
    return recordings(*ARMS, video=False)


def changed(episode, **values):
    """With other values for its `state` or `action`."""
    streams = {kind: Stream(rows, getattr(episode, kind).names) for kind, rows in values.items()}
    return replace(episode, **streams)


def busiest_arm(episode):
    """Its columns of the state."""
    groups = layout(tuple(episode.state.names), tuple(episode.action.names), ()).groups
    return max(groups.values(), key=lambda arm: np.ptp(episode.state.values[:, arm], axis=0).sum())
