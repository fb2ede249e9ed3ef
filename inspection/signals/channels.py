"""Tells from their names which channels are arms and grippers, and which command drives which."""

import re
from dataclasses import dataclass
from functools import lru_cache

GRIPPERS = {"gripper", "grip", "jaw", "claw", "effector", "robotiq"}
FINGERS = {"hand", "finger", "thumb", "pinky", "ring", "middle", "index"}
NOT_ARMS = {"wheel", "base", "caster", "leg", "hip", "knee", "ankle", "neck", "head", "waist"}
PARTS = {"torso", "chassis", "hand"} | NOT_ARMS
# Words that say what is recorded of a joint, not which joint it is.
FILLER = {
    *("pos", "position", "positions", "qpos", "vel", "velocity", "velocities", "delta", "angle"),
    *(
        "state",
        "states",
        "action",
        "actions",
        "target",
        "cmd",
        "command",
        "goal",
        "joint",
        "joints",
    ),
    *("leader", "follower", "main", "master", "puppet", "observation", "k", "rad", "deg"),
}


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`kLeftShoulderPitch` and `left_shoulder_pitch` give the same words, but for the `k`."""
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[0-9]+", name)
    return tuple(word.lower() for word in found)


def key(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word not in FILLER)


@dataclass(frozen=True)
class Layout:
    """Columns of the state, and (state, action) pairs of columns."""

    body: list[int]
    groups: dict[str, list[int]]
    arms: dict[str, list[tuple[int, int]]]
    grippers: dict[str, tuple[int, int]]
    commands: dict[int, int]


def is_gripper(name: str) -> bool:
    found = set(words(name))
    return bool(found & GRIPPERS) and not ("effector" in found and found & {"end", "x", "y", "z"})


def side(name: str) -> str:
    found = set(words(name))
    if found & {"left", "l"}:
        return "left arm"
    return "right arm" if found & {"right", "r"} else "arm"


@lru_cache(maxsize=64)
def layout(state: tuple[str, ...], action: tuple[str, ...], grippers: tuple[str, ...]) -> Layout:
    gripping = {i for i, name in enumerate(state) if name in grippers or is_gripper(name)}
    body = [
        i for i, name in enumerate(state) if i not in gripping and not FINGERS & set(words(name))
    ]
    groups: dict[str, list[int]] = {}
    for i in body:
        if (
            not NOT_ARMS & set(words(state[i]))
            or "arm" in words(state[i])
            or "base" in key(state[i])
        ):
            groups.setdefault(side(state[i]), []).append(i)
    commands = _commands(state, action, gripping)
    arms = {
        arm: pairs
        for arm, columns in groups.items()
        if (pairs := [(i, commands[i]) for i in columns if i in commands])
    }
    paired = {state[i]: (i, commands[i]) for i in sorted(gripping) if i in commands}
    return Layout(body, groups, arms, paired, commands)


def _commands(
    state: tuple[str, ...], action: tuple[str, ...], gripping: set[int]
) -> dict[int, int]:
    """For each state column, the action column that commands it."""
    by_key: dict[tuple[str, ...], int] = {}
    # Where a joint has both, its position command says more than its velocity command.
    for j in sorted(range(len(action)), key=lambda j: "vel" in action[j].lower()):
        by_key.setdefault(key(action[j]), j)
    found = {i: by_key[key(name)] for i, name in enumerate(state) if key(name) in by_key}
    if _first_number(state) != _first_number(action):
        # joint1… against action_0… would be paired one place out.
        found = {i: j for i, j in found.items() if not _is_number(key(state[i]))}
    # Where names begin with their topic's, the joint's own name and its side must do.
    by_joint: dict[tuple[object, ...], list[int]] = {}
    for j, name in enumerate(action):
        by_joint.setdefault(_joint(name), []).append(j)
    for i, name in enumerate(state):
        options = by_joint.get(_joint(name), [])
        if i not in found and len(options) == 1 and "/" in name + action[options[0]]:
            found[i] = options[0]
    if not found and len(state) == len(action):
        return {i: i for i in range(len(state))}
    for i in gripping - found.keys():
        options = [j for j, n in enumerate(action) if is_gripper(n) and side(n) == side(state[i])]
        if len(options) == 1:
            found[i] = options[0]
    return found


def _is_number(name: tuple[str, ...]) -> bool:
    return len(name) == 1 and name[0].isdigit()


def _first_number(names: tuple[str, ...]) -> int | None:
    return min((int(key(name)[0]) for name in names if _is_number(key(name))), default=None)


def _joint(name: str) -> tuple[object, ...]:
    """A joint's name without its topic's, and what else tells it from others of that name."""
    return name.rpartition("/")[2], side(name), is_gripper(name), *sorted(PARTS & set(words(name)))
