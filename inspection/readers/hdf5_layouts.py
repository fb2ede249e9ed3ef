"""Where ALOHA, AgiBot, DROID, ManiSkill and robomimic keep their streams in an HDF5 file."""

import math
import re

from inspection.episodes import Json
from inspection.readers import naming
from inspection.readers.arrays import MAX_NUMBERS, Arrays, Choice, by_names

# The groups that are episodes. The first pattern that matches any decides.
EPISODES = (
    "data/demo_*",
    "traj_[0-9]*",
    "demo_[0-9]*",
    "episode_[0-9]*",
    "data/episode_[0-9]*",
)
SIDES = ("left", "right")
ALOHA_FPS = 50.0
ALOHA_ARM = ("waist", "shoulder", "elbow", "forearm_roll", "wrist_angle", "wrist_rotate", "gripper")
ALOHA_NAMES = {14: [f"{side}_{joint}" for side in SIDES for joint in ALOHA_ARM]}
ALOHA_NAMES[7] = list(ALOHA_ARM)
AGIBOT_FPS = 30.0
# By part, and then by its number of channels.
AGIBOT_NAMES = {
    "joint": {14: [f"{side}_arm_joint_{i}" for side in SIDES for i in range(1, 8)]},
    "effector": {
        2: [f"{side}_gripper" for side in SIDES],
        12: [f"{side}_finger_{i}" for side in SIDES for i in range(1, 7)],
    },
    "head": {2: ["head_yaw", "head_pitch"]},
    "waist": {2: ["waist_pitch", "waist_lift"]},
}
DROID_FPS = 15.0
DROID_STATE = "observation/robot_state/"
DROID_CAMERAS = "observation/camera_type/"
DROID_CLOCK = "observation/timestamp/control/step_start"
MANISKILL_FPS = 20.0
# An articulation's state is its root's pose and velocities, then its joints' positions and speeds.
ROOT_COLUMNS = 13
MANISKILL_ROBOTS = re.compile(r"panda|fetch|xarm|widowx|so10|koch|ur_?[0-9]|unitree|anymal|allegro")
PANDA_JOINTS = [f"panda_joint{i}" for i in range(1, 8)]


def choose(arrays: Arrays, group: str, said: Json) -> Choice:
    choice = by_names(arrays)
    if "observations/qpos" in arrays or (
        "action" in arrays and any(name.startswith("observations/images/") for name in arrays)
    ):
        _aloha(choice, arrays)
    elif "state/joint/position" in arrays:
        _agibot(choice, arrays)
    elif is_droid(arrays):
        _droid(choice, arrays)
    elif is_maniskill(arrays, group):
        _maniskill(choice, arrays, said)
    elif said.get("controller") == "OSC_POSE" and len(choice.action) == 1:
        choice.names[choice.action[0]] = _pose_names(choice.state)
    return choice


def _width(arrays: Arrays, name: str) -> int:
    return math.prod(arrays[name].shape[1:]) if name in arrays else 0


def _aloha(choice: Choice, arrays: Arrays) -> None:
    choice.state, choice.action = ["observations/qpos"], ["action"]
    if "observations/qpos" in arrays:
        choice.usual_fps, choice.complete = ALOHA_FPS, True
        for name in (*choice.state, *choice.action):
            choice.names[name] = ALOHA_NAMES.get(_width(arrays, name), [])


def _agibot(choice: Choice, arrays: Arrays) -> None:
    choice.state, choice.action = [], []
    choice.usual_fps, choice.complete = AGIBOT_FPS, True
    # Most tasks leave these where they are, which is no dead channel.
    parked = [part for part in ("head", "waist") if _is_parked(arrays, part)]
    parts = {part: known for part, known in AGIBOT_NAMES.items() if part not in parked}
    for kind, chosen in (("state", choice.state), ("action", choice.action)):
        for part, known in parts.items():
            name, index = f"{kind}/{part}/position", f"{kind}/{part}/index"
            if name in arrays and (arrays[name].size or name == "state/joint/position"):
                width = _width(arrays, name)
                chosen.append(name)
                choice.names[name] = known.get(width) or _numbered(part, width)
                if index in arrays and arrays[index].dtype.kind in "fiu":
                    choice.sent[name] = index


def _is_parked(arrays: Arrays, part: str) -> bool:
    found = (arrays.get(f"{kind}/{part}/position") for kind in ("state", "action"))
    stored = [array for array in found if array is not None]
    return all(each.size <= MAX_NUMBERS and (each[:] == each[:1]).all() for each in stored)


def _numbered(stem: str, width: int) -> list[str]:
    return [f"{stem}_{i}" for i in range(min(width, naming.MAX_CHANNELS))]


def is_droid(arrays: Arrays) -> bool:
    return f"{DROID_STATE}joint_positions" in arrays


def _droid(choice: Choice, arrays: Arrays) -> None:
    """Each command is stored in several forms, and with a second reading of the state."""
    choice.state, choice.action = [f"{DROID_STATE}joint_positions"], ["action/joint_position"]
    for chosen, group in ((choice.state, DROID_STATE), (choice.action, "action/")):
        choice.names[chosen[0]] = PANDA_JOINTS
        if (gripper := f"{group}gripper_position") in arrays:
            chosen.append(gripper)
            choice.names[gripper] = ["gripper"]
    choice.clock = DROID_CLOCK if DROID_CLOCK in arrays else None
    choice.usual_fps, choice.complete = DROID_FPS, True


def droid_cameras(arrays: Arrays) -> dict[str, str]:
    """The name for each serial number, so that the cameras of different rigs can be compared."""
    kinds = {
        name.removeprefix(DROID_CAMERAS): array[:1].tolist()
        for name, array in sorted(arrays.items())
        if name.startswith(DROID_CAMERAS) and len(array.shape) == 1
    }
    wrist = next((serial for serial, kind in kinds.items() if kind == [0]), None)
    others = [serial for serial in kinds if serial != wrist]
    names = {serial: f"ext{number}" for number, serial in enumerate(others, 1)}
    return names | ({wrist: "wrist"} if wrist else {})


def is_maniskill(arrays: Arrays, group: str) -> bool:
    own = ("obs/agent/", "env_states", "terminated", "truncated")
    return bool(re.fullmatch(r"traj_[0-9]+", group)) and any(n.startswith(own) for n in arrays)


def maniskill_robots(arrays: Arrays, said: Json) -> list[str]:
    """The articulations that are robots, and not cabinets or taps."""
    prefix = "env_states/articulations/"
    names = [name.removeprefix(prefix) for name in arrays if name.startswith(prefix)]
    stated = naming.robot_of(said)
    robots = [n for n in names if n == stated or "-agent-" in n or MANISKILL_ROBOTS.match(n)]
    return [prefix + name for name in robots or (names if len(names) == 1 else [])]


def _maniskill(choice: Choice, arrays: Arrays, said: Json) -> None:
    choice.usual_fps, choice.last_observation, choice.complete = MANISKILL_FPS, True, True
    choice.state = [name for name in arrays if re.fullmatch(r"obs/agent/(.+/)?qpos", name)]
    widths = [_width(arrays, name) for name in choice.state]
    robots = maniskill_robots(arrays, said)
    if not choice.state:
        # The published demonstrations hold no observations, only the simulator's state.
        for name in robots:
            joints, odd = divmod(_width(arrays, name) - ROOT_COLUMNS, 2)
            if joints > 0 and not odd:
                choice.state.append(name)
                choice.columns[name] = slice(ROOT_COLUMNS, ROOT_COLUMNS + joints)
                widths.append(joints)
    if len(choice.state) != 1 or choice.action != ["actions"]:
        return
    mode, commands = str(said.get("control_mode", "")), _width(arrays, "actions")
    choice.names[choice.state[0]] = _numbered("joint", widths[0])
    if widths == [9] and "panda" in "".join([naming.robot_of(said), *robots]):
        # One command drives both fingers.
        choice.names[choice.state[0]] = [*PANDA_JOINTS, "gripper", "finger"]
        if commands == 8 and "_ee_" not in mode:
            choice.names["actions"] = [*PANDA_JOINTS, "gripper"]
        elif commands in (4, 7):
            choice.names["actions"] = [*_numbered("tool", commands - 1), "gripper"]
    elif "_ee_" in mode:
        choice.names["actions"] = _numbered("tool", commands)


def _pose_names(state: list[str]) -> list[str]:
    """The channels of a pose controller's command, named after the position that they move."""
    found = (name.rpartition("/")[2] for name in state if re.search(r"(ee|eef)_pos$", name))
    position = next(found, "eef_pos")
    return [*(f"{part}_{axis}" for part in (position, "rotation") for axis in range(3)), "gripper"]
