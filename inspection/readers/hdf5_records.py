"""What the JSON files beside ManiSkill's, AgiBot's and DROID's recordings say of an episode."""

import json
from pathlib import Path, PurePosixPath

from inspection.episodes import Json
from inspection.files import read_json, read_json_text
from inspection.readers.naming import items, mapping, whole

# DROID's words for who recorded what, and on which robot.
DROID_WORDS = {
    "user": "operator",
    "current_task": "task",
    "robot_serial_number": "rig",
    "robot_serial": "rig",
}


def in_usual_words(said: Json) -> Json:
    return {DROID_WORDS.get(key, key): value for key, value in said.items()}


def droid(root: Path, name: str) -> Json:
    """Only the keys that describe the episode: the rest are paths and calibrations."""
    record = in_usual_words(read_json(root, name))
    kept = ("lab", "operator", "task", "rig", "building", "scene_id", "date", "uuid", "success")
    return {key: record[key] for key in kept if key in record}


def maniskill(root: Path, name: str) -> dict[str, Json]:
    """By the name of the episode's group."""
    document = read_json(root, name)
    environment = mapping(document.get("env_info"))
    options = mapping(environment.get("env_kwargs"))
    timing = mapping(options.get("sim_config") or options.get("sim_cfg")) or options
    robots = options.get("robot_uids")
    shared = {
        "env_name": environment.get("env_id"),
        "control_freq": timing.get("control_freq"),
        "control_mode": options.get("control_mode"),
        "robot": ", ".join(map(str, robots)) if isinstance(robots, list) else robots,
        "source_type": document.get("source_type"),
    }
    records = {}
    for episode in map(mapping, items(document.get("episodes"))):
        # ManiSkill 2 keeps the outcome in `info`.
        said = shared | {"success": mapping(episode.get("info")).get("success")} | episode
        group = f"traj_{whole(said.pop('episode_id', None), -1)}"
        records[group] = {key: value for key, value in said.items() if value is not None}
    return records


def agibot_name(recording: str) -> str:
    """Where the records are of the task to which a proprio_stats.h5 belongs."""
    folders = PurePosixPath(recording).parts[:-1]
    if len(folders) < 3 or folders[-3] != "proprio_stats":
        return ""
    return "/".join([*folders[:-3], "task_info", f"task_{folders[-2]}.json"])


def agibot(root: Path, name: str) -> dict[str, Json]:
    """By the name of the episode's folder."""
    episodes = map(mapping, items(json.loads(read_json_text(root, name))))
    return {str(episode.get("episode_id")): episode for episode in episodes}


def beside(recording: str) -> str:
    """Where ManiSkill keeps the records of a file's episodes."""
    return str(PurePosixPath(recording).with_suffix(".json"))
