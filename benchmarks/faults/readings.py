"""Readings that stop or drop to zero, for a stretch or in scattered rows."""

import numpy as np

from benchmarks.faults import Rates
from benchmarks.faults._rows import arm_recordings, busiest_arm, changed


def stretch(episode, arm, random, to_end):
    """From 1 s to half of the episode, in which a joint covers a fifth of the arm's widest range.

    Readings that stop while the arm rests are not wrong, so none is planted there.
    """
    positions = [column for column in arm if "vel" not in episode.state.names[column]]
    values = episode.state.values[:, positions]
    while True:
        length = int(random.uniform(episode.fps, episode.frames / 2))
        first = int(random.integers(episode.frames - length))
        rows = slice(first, None if to_end else first + length)
        if np.ptp(values[rows], axis=0).max() > np.ptp(values, axis=0).max() / 5:
            return rows


def faults(episode, random):
    arm, state = busiest_arm(episode), episode.state.values
    for columns in (slice(None), arm):
        for place in ("for a stretch", "to the end", "throughout"):
            rows = stretch(episode, arm, random, place == "to the end")
            rows = slice(0, None) if place == "throughout" else rows
            stale, zero = state.copy(), state.copy()
            stale[rows, columns], zero[rows, columns] = state[rows.start, columns], 0
            yield f"stale {place}", stale
            yield "zero for a stretch, or throughout", zero
        scattered = state.copy()
        rows = random.choice(len(state), max(int(len(state) * random.uniform(0.01, 0.2)), 4), False)
        for row in rows:
            scattered[row, columns] = 0
        yield "zero in 1 to 20% of the rows", scattered


def main():
    rates, random = Rates("readings"), np.random.default_rng(0)
    for recording in arm_recordings():
        rates.sound(recording.judge().episodes)
        for at, episode in enumerate(recording.episodes):
            for name, state in faults(episode, random):
                report = recording.judge({at: changed(episode, state=state)}, checks=["readings"])
                rates.planted(name, report.episodes[at])
            every = int(random.integers(2, episode.fps / 2 + 1))
            slow = episode.state.values[np.arange(episode.frames) // every * every]
            result = recording.judge({at: changed(episode, state=slow)}).episodes[at]
            rates.count("a slow sensor: fail", result.checks["readings"].outcome == "fail")
    rates.show()
