"""Turns a recording's topics into streams on one clock."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from inspection.episodes import Array, Stream
from inspection.profile import Profile
from inspection.readers import bag_pictures, foxglove, ros_messages
from inspection.readers.mcap_records import Message, Topic
from inspection.readers.message_fields import ImageMessage, Joints, Unsupported, kind_of, package_of
from inspection.readers.naming import clean
from inspection.readers.ros_messages import CONTROLLER, UNPACED_TYPES
from inspection.signals.channels import is_gripper
from inspection.signals.movement import resample

COMMAND = re.compile(
    r"command|cmd|target|leader|master|goal|(?<![a-z])action|desired|teleop|gello|trajectory$", re.I
)
# ROS offers each camera on several topics, which differ in how the pictures are packed.
TRANSPORT = re.compile(r"/(compressed|compressedDepth|theora|ffmpeg|foxglove|zstd|h264)$")
# Stamps further than this from the joints', against the log's own clock, count from another zero.
OTHER_CLOCK_S = 5.0
MAX_LAYOUTS = 1000
# A command that is not followed by another within this time was held, not moved towards the next.
HELD_S = 0.25


@dataclass
class Track:
    """One topic's messages: when each was stamped and logged, and its joints by their names."""

    topic: Topic
    label: str
    read: Callable[[memoryview], Joints] | None = None
    stamps: list[int] = field(default_factory=list)
    logged: list[int] = field(default_factory=list)
    layouts: dict[tuple[str, ...], tuple["array[int]", "array[float]"]] = field(
        default_factory=dict
    )
    damaged: int = 0
    # Some drivers give one name to a whole arm, in every message.
    misnamed: bool = False
    depth: bool = False
    # Whether any picture was in a known format, and what stood in the way otherwise.
    decodable: bool = False
    obstacle: str = ""

    def add(self, logged: int, data: memoryview) -> None:
        try:
            if self.read is None:
                shot = ros_messages.shot(self.topic, data)
                stamp = shot.stamp
                if not self.decodable:
                    self._examine(shot)
            elif (message := self.read(data)).positions:
                stamp = message.stamp
                self._store(message)
            else:
                return
        except Unsupported as error:
            self.obstacle = str(error)
            self.damaged += 1
            return
        except ros_messages.DAMAGE:
            self.damaged += 1
            if self.read:
                return
            stamp = 0
        self.stamps.append(stamp)
        self.logged.append(logged)

    def _examine(self, shot: ImageMessage) -> None:
        self.decodable = bag_pictures.can_decode(shot)
        self.depth = bag_pictures.shows_depth(self.topic, shot)
        if not self.decodable and len(shot.data):
            name = clean(shot.encoding, 40) or "an unnamed format"
            self.obstacle = f"Tengate cannot decode pictures in {name}"

    @property
    def unreadable(self) -> str:
        """Why the topic cannot be read, where that is no sign of damage."""
        if self.layouts or self.decodable:
            return ""
        own_type = package_of(self.topic) not in ("", *ros_messages.PACKAGES)
        if own_type and self.damaged and ":" not in self.label:
            return f"{self.topic.type} is not laid out as the standard type of that name is"
        return self.obstacle

    def _store(self, message: Joints) -> None:
        if not self.layouts:
            self.misnamed = len(message.names) == 1 < len(message.positions)
        names = message.names
        if not names or (self.misnamed and len(names) == 1):
            names = tuple(map(str, range(len(message.positions))))
        new = names not in self.layouts
        if len(names) != len(message.positions) or (new and len(self.layouts) >= MAX_LAYOUTS):
            raise ValueError("the names and the positions disagree")
        rows, values = self.layouts.setdefault(names, (array("q"), array("d")))
        rows.append(len(self.stamps))
        values.extend(message.positions)

    @property
    def stamped(self) -> bool:
        """A simulator's first stamp may be 0. A publisher that never sets it leaves them all so."""
        return 2 * self.stamps.count(0) < len(self.stamps)

    def groups(self) -> list[tuple[list[str], Array, Array]]:
        """Joints that are published together: their names, messages' numbers and positions."""
        pieces: dict[str, list[tuple[Array, Array]]] = defaultdict(list)
        for names, (rows, values) in self.layouts.items():
            table = np.frombuffer(values).reshape(len(rows), len(names))
            for name, column in dict(zip(names, table.T, strict=True)).items():
                pieces[name].append((np.frombuffer(rows, np.int64), column))
        together: dict[bytes, tuple[list[str], Array, list[Array]]] = {}
        for name, parts in pieces.items():
            numbers, column = (np.concatenate(side) for side in zip(*parts, strict=True))
            order = np.argsort(numbers)
            group = together.setdefault(numbers[order].tobytes(), ([], numbers[order], []))
            group[0].append(name)
            group[2].append(column[order])
        return [
            (names, rows, np.stack(columns, axis=1)) for names, rows, columns in together.values()
        ]


class Tracks:
    """Sorts messages into state, action and camera tracks, by the profile or by convention."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.by_role: dict[str, list[Track]] = {"state": [], "action": [], "cameras": []}
        self.count, self.first, self.last = 0, 0, 0
        self.topics: dict[Topic, list[Track]] = {}

    def take(self, messages: Iterable[Message]) -> None:
        for topic, logged, data in messages:
            if topic not in self.topics:
                self.topics[topic] = self._tracks(topic)
            for track in self.topics[topic]:
                track.add(logged, data)
            self.first = min(self.first, logged) if self.count else logged
            self.last, self.count = max(self.last, logged), self.count + 1

    def _tracks(self, topic: Topic) -> list[Track]:
        kind, profile = kind_of(topic), self.profile
        jointed, filmed = ros_messages.has_joints(topic), ros_messages.has_pictures(topic)
        command = kind in (CONTROLLER, "JointTrajectory") or bool(COMMAND.search(topic.name))
        named = topic.name in (*profile.state, *profile.action)
        guessed = {
            "state": jointed
            and kind in ("JointState", foxglove.JOINTS)
            and not command
            and not named,
            "action": jointed and command and not named,
            "cameras": filmed,
        }
        tracks = []
        for role, found in self.by_role.items():
            for label in getattr(profile, role) or [topic.name] * guessed[role]:
                name, _, path = label.partition(":")
                if name != topic.name or not (path or (filmed if role == "cameras" else jointed)):
                    continue
                track = Track(topic, clean(label))
                if path:
                    track.read = ros_messages.field_reader(topic, path)
                elif role != "cameras":
                    track.read = partial(ros_messages.joints, topic, known={})
                tracks.append(track)
                found.append(track)
        return tracks

    def with_role(self, role: str) -> list[Track]:
        """The busiest first, since the others are resampled to it."""
        heard = [track for track in self.by_role[role] if track.stamps and not track.unreadable]
        if role == "cameras" and not self.profile.cameras:
            heard = self._one_for_each_camera(heard)
        if not getattr(self.profile, role):
            # A controller says what it aims at in each cycle, which is more than its plan does.
            paced = {_node(track) for track in heard if kind_of(track.topic) == CONTROLLER}
            heard = [t for t in heard if _node(t) not in paced or kind_of(t.topic) == CONTROLLER]
        return sorted(heard, key=lambda t: (-len(t.stamps) * (role != "cameras"), t.label))

    of = with_role

    def _one_for_each_camera(self, tracks: list[Track]) -> list[Track]:
        """The topic with most pictures, unless the profile requires another."""
        required = [track for track in tracks if track.label in self.profile.required_cameras]
        best: dict[str, Track] = {camera_of(track.topic): track for track in required}
        for track in sorted(tracks, key=lambda t: (not t.decodable, -len(t.stamps), t.label)):
            best.setdefault(camera_of(track.topic), track)
        return [t for t in tracks if t in required or best[camera_of(t.topic)] is t]


def camera_of(topic: Topic) -> str:
    return TRANSPORT.sub("", topic.name)


def _node(track: Track) -> str:
    return track.topic.name.rpartition("/")[0]


class Clock:
    """Puts every track on the clock of the first: its header stamps, or failing those log time."""

    def __init__(self, first: Track) -> None:
        self.stamped = first.stamped
        self.zero = first.stamps[0] if first.stamped else first.logged[0]
        self.delay = self._delay(first) if first.stamped else 0

    @staticmethod
    def _delay(track: Track) -> int:
        delays = sorted(a - b for a, b in zip(track.logged, track.stamps, strict=True))
        return delays[len(delays) // 2]

    def shares_stamps(self, track: Track) -> bool:
        return track.stamped and abs(self._delay(track) - self.delay) < OTHER_CLOCK_S * 1e9

    def times(self, track: Track) -> Array:
        if not track.stamped:
            return (
                np.array([logged - self.delay - self.zero for logged in track.logged], float) / 1e9
            )
        shift = 0 if self.shares_stamps(track) else self._delay(track) - self.delay
        return np.array([stamp + shift - self.zero for stamp in track.stamps], float) / 1e9


def stream(
    tracks: list[Track], clock: Clock, given: list[str], clocks: dict[str, Array]
) -> Stream | None:
    """The tracks' joints as one stream. Adds to `clocks` those of the topics that tick steadily."""
    parts = []
    for track in tracks:
        times, groups = clock.times(track), track.groups()
        for at, (names, rows, values) in enumerate(sorted(groups, key=lambda g: -len(g[1]))):
            # Several topics repeat their joints' names, and only the topic says whose they are.
            whose = len(tracks) > 1 or (names[0] == "0" and is_gripper(track.label))
            labels = [clean(f"{track.label.strip('/')}/" * whose + name, 100) for name in names]
            if kind_of(track.topic) in UNPACED_TYPES:
                parts.append((labels, *_held(times[rows], values)))
            else:
                parts.append((labels, times[rows], values))
                clocks[track.label + (f" ({clean(names[0], 40)})" if at else "")] = times[rows]
    if not parts:
        return None
    base = parts[0][1]
    columns = [parts[0][2]] + [
        resample(values, np.maximum.accumulate(times), base)
        if len(times) > 1
        else values.repeat(len(base), axis=0)
        for _, times, values in parts[1:]
    ]
    names = [name for part in parts for name in part[0]]
    return Stream(np.hstack(columns), given if len(given) == len(names) else names, base)


def _held(times: Array, values: Array) -> tuple[Array, Array]:
    """Each command again just before the next, where there is a pause between them."""
    last = np.flatnonzero(np.diff(times) > HELD_S)
    return np.insert(times, last + 1, times[last + 1] - 1e-3), np.insert(
        values, last + 1, values[last], axis=0
    )
