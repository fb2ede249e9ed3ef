"""Demonstrations of a task that can be learnt: reach a goal, and close the gripper there."""

import numpy as np

from inspection.episodes import Episode, Stream
from inspection.probe.comparison import Sample
from inspection.synthetic import SyntheticEpisode, write_lerobot
from inspection.worker.examples import examples

NAMES = ("x", "y", "z", "gripper")
FPS, FRAMES = 10, 40


def take(seed, *, start=None, reversed_gripper=False, **labels):
    """The hand curves in to the origin, so what to do depends on where it is."""
    random = np.random.default_rng(seed)
    hand, closed = np.random.default_rng(seed if start is None else start).uniform(-1, 1, 3), 0
    states, actions = [], []
    for _ in range(FRAMES):
        move = np.tanh(3 * (0.6 * np.array([-hand[1], hand[0], 0]) - hand))
        action = np.append(move, 1 if np.linalg.norm(hand) < 0.4 else -1)
        action += random.normal(0, 0.03, 4)
        states.append([*hand, closed])
        actions.append(action * [1, 1, 1, -1 if reversed_gripper else 1])
        hand, closed = hand + 0.04 * action[:3], closed + 0.3 * (action[3] - closed)
    times = np.arange(FRAMES) / FPS
    return SyntheticEpisode(
        np.array(states), np.array(actions), times, {}, labels=labels, names=NAMES
    )


def takes(first, count, **options):
    return [take(seed, **options) for seed in range(first, first + count)]


def written(folder, episodes):
    return write_lerobot(folder, episodes, fps=FPS, version="v3.0")


def sample(episodes):
    """In memory, as the reader would give them."""
    found = []
    for each in episodes:
        state, action = (Stream(values, list(each.names)) for values in (each.state, each.action))
        found.append(examples(Episode(len(each.state), FPS, state, action), None, None, ""))
    return Sample(found, sum(each.seconds for each in found))
