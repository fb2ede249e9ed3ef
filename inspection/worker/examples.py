"""An episode thinned into training examples: what a policy sees, and the actions that follow."""

from dataclasses import dataclass

import numpy as np

from inspection.episodes import Array, Episode, Stream
from inspection.errors import InspectionError
from inspection.heartbeat import beat
from inspection.readers.stream_roles import words_of
from inspection.vision.pictures import luma

MOST_ROWS = 100
#: The steps ahead whose actions are predicted: four of the next eight.
HORIZON = np.array([0, 2, 4, 7])
SCENE_WORDS = {"environment", "object", "objects", "obj", "goal"}
#: Rows and columns of the brightness grid that stands for a picture.
GRID = (6, 8)
#: Beyond this a value is damage, and its square would overflow.
LARGEST = 1e12


@dataclass(frozen=True)
class Examples:
    state_names: list[str]
    action_names: list[str]
    #: Rows × channels, under "state", "motion" and, where there are any, "scene" and "picture".
    inputs: dict[str, Array]
    #: Rows × steps of `HORIZON` × channels.
    actions: Array
    #: The length of a step.
    step_s: float
    seconds: float
    fingerprint: str


def scene_columns(episode: Episode) -> list[str]:
    """Those that say where objects and goals are, which no check reads."""
    others = [each.name for each in episode.uninspected if each.role == "other"]
    return sorted(name for name in others if SCENE_WORDS & set(words_of(name)))


def examples(episode: Episode, scene: Stream | None, step_s: float | None, camera: str) -> Examples:
    """Without `step_s`, a step is one of the episode's own actions."""
    state, action = episode.state, episode.action
    if not (state and len(state.values) and action and len(action.values)):
        lacking = "state" if action and len(action.values) else "actions"
        raise InspectionError(f"it has no {lacking}")
    step_s = step_s or 1 / episode.rate_of(action)
    count = len(state.values)
    rows = np.linspace(0, count - 1, min(count, MOST_ROWS)).round().astype(int)
    times = episode.times_of(state, count)[rows]
    # The action in force at each time. The margin takes up the jitter of a measured clock.
    ahead = times[:, None] + (HORIZON + 0.25) * step_s
    actions = action.values[_latest(episode.times_of(action, len(action.values)), ahead)]
    before = _latest(episode.times_of(state, count), times - 0.75 * step_s)
    inputs = {"state": state.values[rows], "motion": state.values[rows] - state.values[before]}
    if scene and len(scene.values) == count:
        inputs["scene"] = scene.values[rows]
    if camera:
        inputs["picture"] = _pictures(episode, camera, times + 0.25 * step_s)
    every = np.hstack([actions.reshape(len(rows), -1), *inputs.values()])
    if not (sound := (np.abs(every) < LARGEST).all(axis=1)).any():
        raise InspectionError("each of its rows has a value that is not a number")
    return Examples(
        state.names,
        action.names,
        {name: values[sound].astype(np.float32) for name, values in inputs.items()},
        actions[sound].astype(np.float32),
        step_s,
        episode.duration or count / episode.rate_of(state),
        episode.fingerprint(),
    )


def _latest(clock: Array, times: Array) -> Array:
    return np.maximum(np.searchsorted(np.maximum.accumulate(clock), times, "right") - 1, 0)


def _pictures(episode: Episode, name: str, times: Array) -> Array:
    named = [each for each in episode.cameras if name in (each.name, each.name.split(".")[-1])]
    if not named or named[0].absent:
        raise InspectionError(f"it has no camera {name}")
    camera = named[0]
    frames = episode.frames if camera.times is None else len(camera.times)
    wanted = _latest(episode.times_of(camera, frames), times).tolist()
    grids, needed = {}, set(wanted)
    for at, picture in enumerate(camera.pictures()):
        beat()
        if at in needed and picture is not None:
            grids[at] = _grid(luma(picture))
    if not grids:
        raise InspectionError(f"camera {name} has no picture that can be decoded")
    return np.array([grids.get(at, np.full(GRID[0] * GRID[1], np.nan)) for at in wanted])


def _grid(pixels: Array) -> Array:
    """Without the mean brightness, which follows the lighting and not the scene."""
    rows, columns = (
        np.linspace(0, size - 1, 8 * cells).astype(int)
        for size, cells in zip(pixels.shape, GRID, strict=True)
    )
    grid = pixels[np.ix_(rows, columns)].reshape(GRID[0], 8, GRID[1], 8).mean(axis=(1, 3))
    return (grid - grid.mean()).ravel()
