"""What is usual for a rig: the episodes to compare with, and how much they vary."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inspection.checks import Measured
from inspection.profile import Baseline, Profile, Robot
from inspection.signals import channels

MIN_RIG_EPISODES = 5
WHOLE_DELIVERY = ""
# Rousseeuw and Croux's corrections to Qn for small samples, from three values up.
SMALL_SAMPLES = (0.994, 0.512, 0.844, 0.611, 0.857, 0.669, 0.872)


class Group(NamedTuple):
    """The group that an episode is held against, and every group whose norm it helps to set."""

    name: str
    informs: frozenset[str]
    # The group of all its robot's episodes, and that of its own rig, however small.
    robot: str = WHOLE_DELIVERY
    own: str = WHOLE_DELIVERY


def comparison_groups(episodes: list[Measured]) -> list[Group]:
    """Each episode's rig. One with too few episodes of its own is held to all of its robot's.

    The delivery's usual robot has the group `WHOLE_DELIVERY`. No group holds two robots.
    """
    places = list(zip(_sorted_by_robot(episodes)[0], (e.entry.rig for e in episodes), strict=True))
    groups = {}
    for (robot, rig), size in Counter(places).items():
        own = _rig_key(rig, robot)
        name = own if size >= MIN_RIG_EPISODES else robot
        groups[robot, rig] = Group(name, frozenset((name, robot)), robot, own)
    return [groups[place] for place in places]


def robots(episodes: list[Measured]) -> dict[str, Robot]:
    """The delivery's robots, by the names of their groups."""
    return _sorted_by_robot(episodes)[1]


def _sorted_by_robot(episodes: list[Measured]) -> tuple[list[str], dict[str, Robot]]:
    kinds = [
        (e.entry.robot, tuple(state["names"]) if (state := e.rows.get("state")) else ())
        for e in episodes
    ]
    sizes = Counter(kinds)
    known: dict[str, Robot] = {}
    keys = {}
    # Those that say most about themselves come first, so that the others can join them.
    for kind in sorted(sizes, key=lambda kind: (not kind[1], -sizes[kind])):
        robot = Robot(name=kind[0], joints=list(kind[1]))
        key = _key_of(robot, known)
        if key is None:
            key = f"robot {robot.name}" if robot.name else f"robot of {len(kind[1])} joints"
            key = WHOLE_DELIVERY if not known else f"{key} ({len(known)})" if key in known else key
            known[key] = robot
        elif robot.name and not known[key].name:
            known[key] = replace(known[key], name=robot.name)
        keys[kind] = key
    return [keys[kind] for kind in kinds], known


def _key_of(robot: Robot, known: dict[str, Robot]) -> str | None:
    return next((key for key, other in known.items() if _same(robot, other)), None)


def _same(one: Robot, other: Robot) -> bool:
    if one.name and other.name and one.name.casefold() != other.name.casefold():
        return False
    these, those = set(one.joints), set(other.joints)
    if not these or not those or these == those:
        return True
    # A few named channels more or fewer make a damaged episode. Numbered ones have only their
    # count to tell two robots apart.
    numbered = all("".join(channels.key(name)[-1:]).isdigit() for name in these ^ those)
    return not numbered and 2 * len(these & those) > max(len(these), len(those))


def _rig_key(rig: str, robot: str) -> str:
    return ", ".join(filter(None, (rig, robot)))


def with_own_baselines(profile: Profile, episodes: list[Measured]) -> Profile:
    """The profile with agreed lags for every `Group.own` and `Group.robot`, each its own robot's.

    A baseline that does not say whose it is belongs to the delivery's usual robot.
    """
    given = profile.baseline
    robot_keys, known = _sorted_by_robot(episodes)
    places = set(zip(robot_keys, (episode.entry.rig for episode in episodes), strict=True))
    sources: dict[str, list[str]] = {}
    for robot, rig in places | {(robot, "") for robot in known}:
        agreed_as = _key_of(known[robot], given.robots) if given.robots else robot
        keys = [] if agreed_as is None else [agreed_as, _rig_key(rig, agreed_as)]
        if not given.robots and rig and (WHOLE_DELIVERY, rig) not in places:
            keys.append(rig)
        sources[_rig_key(rig, robot)] = keys

    def restated(lags: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        return {
            group: {name: ms for source in keys for name, ms in lags.get(source, {}).items()}
            for group, keys in sources.items()
        }

    baseline = Baseline(
        action_lag_ms=restated(given.action_lag_ms), camera_lag_ms=restated(given.camera_lag_ms)
    )
    return replace(profile, baseline=baseline)


def without_baseline(profile: Profile, episodes: list[Measured]) -> list[str]:
    """A note for each robot that the agreed baseline was not made for."""
    given = profile.baseline.robots
    return [
        f"The agreed baseline was made for another robot than "
        f"{robot.name or f'the one with {len(robot.joints)} joints'}, "
        "whose episodes are compared only with each other."
        for robot in (robots(episodes).values() if given else ())
        if _key_of(robot, given) is None
    ]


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
