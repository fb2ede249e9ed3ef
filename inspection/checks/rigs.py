"""What is usual for a rig: the episodes to compare with, and how much they vary."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inspection.checks import Measured
from inspection.profile import Baseline

MIN_RIG_EPISODES = 5
WHOLE_DELIVERY = ""
# Rousseeuw and Croux's corrections to Qn for small samples, from three values up.
SMALL_SAMPLES = (0.994, 0.512, 0.844, 0.611, 0.857, 0.669, 0.872)


class Group(NamedTuple):
    """The group that an episode is held against, and every group whose norm it helps to set."""

    name: str
    informs: frozenset[str]


def comparison_groups(episodes: list[Measured]) -> list[Group]:
    """Each episode's rig. One with too few episodes of its own is held to the whole delivery.

    A robot with other joints than the delivery's usual one is only ever compared with itself.
    """
    states = (episode.rows.get("state") for episode in episodes)
    robots = [frozenset(state["names"] if state else ()) for state in states]
    usual = next(iter(Counter(filter(None, robots)).most_common(1)), [None])[0]
    sizes = Counter(zip(robots, (episode.entry.rig for episode in episodes), strict=True))
    others: dict[frozenset[str], str] = {}
    found = []
    for episode, robot in zip(episodes, robots, strict=True):
        rig, whole = episode.entry.rig, WHOLE_DELIVERY
        # A few channels more or fewer make a damaged episode, not another robot.
        if usual and robot and 2 * len(robot & usual) <= max(len(robot), len(usual)):
            whole = others.setdefault(robot, f"robot of episode {episode.entry.id}")
        name = rig if rig and sizes[robot, rig] >= MIN_RIG_EPISODES else whole
        found.append(Group(name, frozenset((name, whole))))
    return found


def agreed(baseline: Baseline, kind: str, rig: str, name: str) -> float | None:
    lags: dict[str, dict[str, float]] = getattr(baseline, kind)
    return lags.get(rig, {}).get(name, lags.get(WHOLE_DELIVERY, {}).get(name))


def spread(values: Sequence[float]) -> float:
    """Qn: a standard deviation that holds when up to half of the values are faulty."""
    if len(values) < 3:
        return 0.0
    sample = np.sort(values)[:: len(values) // 200 + 1]
    count, half = len(sample), len(sample) // 2 + 1
    distances = np.sort((sample[None] - sample[:, None])[np.triu_indices(count, 1)])
    correction = SMALL_SAMPLES[count - 3] if count < 10 else count / (count + (3.8, 1.4)[count % 2])
    return float(2.2219 * correction * distances[half * (half - 1) // 2 - 1])


of_each = comparison_groups
