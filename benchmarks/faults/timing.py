"""Every episode of a rig with late readings, or with each state stored after its action."""

import numpy as np

from benchmarks.faults import Rates
from benchmarks.faults._rows import arm_recordings, changed


def shifted(episode, frames):
    """With the state so many frames later, or earlier if negative."""
    rows = np.clip(np.arange(episode.frames) - frames, 0, episode.frames - 1)
    return changed(episode, state=episode.state.values[rows])


def after_action(episode, share):
    """The recorded motion as the commands of a servo that closes this share of its gap a row."""
    action, state = episode.state.values, episode.state.values.copy()
    for row in range(1, len(state)):
        state[row] = state[row - 1] + share * (action[row] - state[row - 1])
    episode = changed(episode, state=state)
    episode.action = changed(episode, state=action).state
    return episode


def main():
    rates = Rates("timing")
    for recording in arm_recordings():
        rates.sound(recording.judge().episodes)
        episodes = list(enumerate(recording.episodes))
        for seconds in (0.5, 0.9, 1.3, 2.0):
            late = {at: shifted(each, round(seconds * each.fps)) for at, each in episodes}
            for result in recording.judge(late).episodes:
                rates.planted(f"readings {seconds} s later", result, ("warn",))
        for share in (0.7, 0.8, 0.95):
            early = {at: after_action(each, share) for at, each in episodes}
            for result in recording.judge(early).episodes:
                rates.planted("state stored after the action", result, ("warn",))
    rates.show()
