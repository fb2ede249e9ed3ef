"""Makes an episode of named arrays with one row a frame, as HDF5 and Zarr hold them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias

import numpy as np

from inspection.episodes import Array, Camera, Episode, Json, Stream, StreamRole, Uninspected
from inspection.errors import InspectionError
from inspection.profile import Profile
from inspection.readers import array_pictures, naming
from inspection.readers.array_pictures import Stored, is_camera
from inspection.readers.expansion import check_numbers
from inspection.readers.stream_roles import role_of

Arrays: TypeAlias = Mapping[str, Stored]
RATES = ("fps", "frame_rate", "control_freq", "frequency", "hz")
CLOCK = re.compile(r"(obs/|observations?/)?(time|time_?stamps?)")
# A file of a few bytes can declare an array of any size.
MAX_NUMBERS = 30_000_000
# A measured rate this close to the layout's own is that rate.
RATE_TOLERANCE = 0.02
SENSORS = ("inertial", "audio", "force", "hand_pose")
# What a simulator or a converter keeps beside the readings: robomimic's `states` is the
# simulator's, its `next_obs` repeats `obs`, and UMI copies one pose into every row.
DERIVED = re.compile(r"^(next_obs/|initial_state|(env_)?states(/|$))|_(cos|sin)$|_demo_\w+_pose$")
# EgoDex keeps a transform for each joint of each hand.
HAND_JOINT = re.compile(r"transforms/(left|right)(Hand|Thumb|\w+Finger)")


@dataclass
class Choice:
    """Which arrays are an episode's streams, and what its layout says of them."""

    state: list[str]
    action: list[str]
    cameras: list[str]
    clock: str | None = None
    # The layout's rate, for a recording that neither states nor shows one.
    usual_fps: float | None = None
    # By array: its channels' names, and its columns where only some are wanted.
    names: dict[str, list[str]] = field(default_factory=dict)
    columns: dict[str, slice] = field(default_factory=dict)
    # By action: the array that lists the rows at which a command was sent.
    sent: dict[str, str] = field(default_factory=dict)
    # Whether one more observation follows the last action.
    last_observation: bool = False
    # Whether the layout is known to keep its joints in no other array.
    complete: bool = False

    def follow(self, profile: Profile) -> None:
        def named(names: list[str]) -> list[str]:
            return [name.strip("/") for name in names]

        self.state = named(profile.state) or self.state
        self.action = named(profile.action) or self.action
        self.cameras = named(profile.cameras) or self.cameras
        self.clock = profile.clock.strip("/") if profile.clock else self.clock
        self.complete |= bool(profile.state)

    def frames(self, arrays: Arrays) -> int | None:
        """None if the episode has none of the chosen arrays."""
        counted = [*self.action * self.last_observation, *self.state, *self.action, *self.cameras]
        return next((len(arrays[name]) for name in counted if name in arrays), None)

    def rows(self, name: str, array: Stored, frames: int) -> int:
        """How many of an array's rows belong to the episode."""
        spare = self.last_observation and name not in self.action and len(array) == frames + 1
        return len(array) - spare


def by_names(arrays: Arrays) -> Choice:
    """For a layout that nothing describes."""
    names = [name for name in arrays if not DERIVED.search(name)]
    cameras = [name for name in names if is_camera(name, arrays[name])]
    numbers = [
        name
        for name in names
        if name not in cameras
        and len(arrays[name].shape) <= 2
        and arrays[name].dtype.kind in "fiub"
        and not name.endswith("/index")
    ]
    action = _filled(arrays, naming.choose_action(numbers))
    # A hand's pose is the robot's own where something commands it.
    apart = ("inertial", "audio") if action else SENSORS
    state = _filled(arrays, naming.choose_state([n for n in numbers if role(n) not in apart]))
    clocks = (n for n in numbers if CLOCK.fullmatch(n) and arrays[n].dtype.kind != "b")
    return Choice(state, action, cameras, next(clocks, None))


def _filled(arrays: Arrays, names: list[str]) -> list[str]:
    """Recorders leave the arrays of unused sensors empty. A stream with no rows at all is lost."""
    return [name for name in names if arrays[name].size] or names


def role(name: str) -> StreamRole:
    return "hand_pose" if HAND_JOINT.match(name) else role_of(name)


def rate(arrays: Arrays, choice: Choice, said: Json, profile: Profile) -> float | None:
    stated = next(filter(None, (naming.rate(said.get(key)) for key in RATES)), None)
    if given := profile.fps or stated:
        return given
    measured, usual = _measured_rate(arrays.get(choice.clock or "")), choice.usual_fps
    close = measured and usual and abs(measured / usual - 1) < RATE_TOLERANCE
    return usual if close else measured or usual


def _measured_rate(clock: Stored | None) -> float | None:
    """The usual step of the clock. One under a hertz is counting in another unit."""
    if clock is None or clock.dtype.kind not in "fiu" or not 1 < len(clock) <= clock.size:
        return None
    if clock.size > MAX_NUMBERS:
        return None
    steps = np.diff(naming.seconds(clock[:].reshape(len(clock), -1)[:, 0]))
    step = float(np.median(steps))
    if not 0 < step < 1:
        return None
    # A clock in whole milliseconds steps by 33, 33 and 34 at 30 Hz.
    near = steps[np.abs(steps - step) <= 0.25 * step]
    return naming.rate(float(f"{1 / (near.mean() if len(near) else step):.3g}"))


def episode(
    arrays: Arrays, choice: Choice, frames: int, fps: float | None, profile: Profile
) -> Episode:
    if not 0 < frames <= MAX_NUMBERS:
        why = f"is over the limit of {MAX_NUMBERS:,} rows" if frames else "has no rows"
        raise InspectionError(f"the episode {why}")
    sizes = (arrays[name].size for name in (*choice.state, *choice.action) if name in arrays)
    check_numbers(sum(size for size in sizes if size <= MAX_NUMBERS))
    made = Episode(frames, fps, uninspected=list(unread(arrays, choice, frames)))
    stream = partial(_stream, made, arrays, choice)
    made.state = stream(choice.state, profile.state_names)
    made.action = stream(choice.action, profile.action_names)
    if choice.clock and (times := stream([choice.clock], [])):
        made.clocks[choice.clock] = naming.seconds(times.values[:, 0])
    for name in choice.cameras:
        label = re.sub(r"^(observations/images|observations|obs/sensor_data|obs)/", "", name)
        camera = Camera(naming.clean(label), depth=naming.is_depth(name))
        if name in arrays:
            rows = choice.rows(name, arrays[name], frames)
            camera.pictures = partial(array_pictures.pictures, camera, arrays[name], rows)
        else:
            camera.absent = f"there is no dataset {name}"
        made.cameras.append(camera)
    shown = [arrays[name] for name in choice.cameras if name in arrays and len(arrays[name])]
    made.digest = lambda: b"".join(array_pictures.digest(each, len(each)) for each in shown)
    return made


def unread(arrays: Arrays, choice: Choice, frames: int) -> Iterator[Uninspected]:
    read = {*choice.state, *choice.action, *choice.cameras, choice.clock, *choice.sent.values()}
    for name, array in arrays.items():
        if name not in read:
            yield Uninspected(name, *_kind(name, array, choice, frames))


def _kind(name: str, array: Stored, choice: Choice, frames: int) -> tuple[StreamRole, str]:
    """A name alone makes no gap in the evidence: the array must be able to hold such a stream."""
    if not array.size:
        return "other", "it is empty"
    if DERIVED.search(name):
        return "other", ""
    kind = role(name)
    if is_camera(name, array) and kind != "depth":
        return "camera", "the profile's `cameras` leave it out"
    if kind == "camera":
        is_file = array.dtype == np.uint8 and len(array.shape) == 1 and len(array) > 4 * frames
        if is_file or (len(array.shape) > 4 and min(sorted(array.shape)[-2:]) >= 8):
            return "camera", "it does not hold one picture a row"
        return "other", ""
    if kind == "joints":
        # Where no state was found, a table with a row for each frame may well be it.
        fits = not choice.state and len(array.shape) == 2 and len(array) == frames
        numbers = array.dtype.kind in "fiu" and len(array) > 1
        readings = numbers and (fits or naming.choose_state([name]))
        if choice.complete or not readings:
            return "other", ""
        return "joints", "name it in a profile's `state` to have it read"
    return kind, ""


def _stream(
    episode: Episode, arrays: Arrays, choice: Choice, names: list[str], given: list[str]
) -> Stream | None:
    columns = []
    for name in names:
        array, label = arrays.get(name), naming.clean(name)
        if array is None or array.dtype.kind not in "fiub":
            episode.faults.append(f"there is no dataset of numbers named {label}")
        elif choice.rows(name, array, episode.frames) != episode.frames:
            episode.faults.append(
                f"the dataset {label} has {len(array):,} rows, not {episode.frames:,}"
            )
        elif array.size > MAX_NUMBERS:
            episode.faults.append(
                f"the dataset {label} is over the limit of {MAX_NUMBERS:,} numbers"
            )
        else:
            values = array[: episode.frames].astype(float).reshape(episode.frames, -1)
            values = values[:, choice.columns.get(name, slice(None))]
            if name in choice.sent:
                values = _held(values, arrays[choice.sent[name]][: episode.frames])
            columns.append((name, values, choice.names.get(name)))
    if not given and all(own and len(own) == values.shape[1] for _, values, own in columns):
        given = [channel for _, _, own in columns for channel in own or ()]
    return naming.join_columns(columns, given)


def _held(values: Array, sent: Array) -> Array:
    """A blank row at which no command was sent takes the command that was in force."""
    rows = np.arange(len(values))
    kept = np.isin(rows, sent) | (np.isfinite(values).all(axis=1) & values.any(axis=1))
    return values[np.maximum.accumulate(np.where(kept, rows, kept.argmax()))]
