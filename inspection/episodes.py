"""The one episode type that every reader yields and every check takes."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias, TypedDict

import google_crc32c
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from av import VideoFrame

Array: TypeAlias = NDArray[Any]
Json: TypeAlias = dict[str, Any]
# None stands for one frame that cannot be decoded.
Picture: TypeAlias = "VideoFrame | Array | None"
# Stands in where a format has no rate and none was given. No figure in seconds is then reported.
ASSUMED_FPS = 10.0


class EntrySource(TypedDict, total=False):
    """Where an episode is. Each reader's own type adds what its format needs."""

    folder: str
    file: str
    # Set when the episode could not even be listed.
    error: str
    # Streams that only the listing could see.
    skipped: list["Uninspected"]


@dataclass(frozen=True)
class Entry:
    """One episode as a delivery lists it. `hours` is None when no rate is known.

    `fingerprint` hashes the content, not its name or place, and is empty when nothing could be
    read. `labels` holds whatever else the vendor says of the episode. `source` is the reader's own
    note of where to find it.
    """

    id: str
    index: int
    format: str
    frames: int
    hours: float | None
    task: str = ""
    site: str = ""
    operator: str = ""
    rig: str = ""
    split: str = ""
    fingerprint: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    source: EntrySource = field(default_factory=EntrySource)
    # The kind of robot, and whether the attempt worked, where the vendor says so.
    robot: str = ""
    success: bool | None = None

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, document: Json) -> Self:
        return cls(**document)


@dataclass
class Stream:
    """Named channels over time. `times` is set when the stream has a clock of its own."""

    values: Array
    names: list[str]
    times: Array | None = None

    @cached_property
    def channels(self) -> Array:
        """Channels × samples, since numpy works along the last axis several times faster."""
        return np.ascontiguousarray(self.values.T)


class Mismatch(NamedTuple):
    """Where metadata and data disagree. It `misleads` if a loader gets wrong rows or frames."""

    clause: str
    misleads: bool = False
    # The first and last frame concerned, where it is not all of them.
    frames: tuple[tuple[int, int], ...] = ()


class DeclaredStatistics(NamedTuple):
    """What `file` says of a column, beside the episode's `values` of it."""

    file: str
    column: str
    values: Array
    # By "min", "max", "mean" and "std". None stands for what is not a finite number.
    figures: dict[str, list[float | None]]
    # Whether they describe this episode alone, and of how many rows they claim to be.
    of_episode: bool
    rows: int | None


@dataclass
class Camera:
    """A lazy source of pictures. Without `times`, they pair with the rows by index."""

    name: str
    pictures: Callable[[], Iterator[Picture]] = lambda: iter(())
    file: str = ""
    absent: str = ""
    depth: bool = False
    times: Array | None = None
    # Whether the device stamped each picture, on the clock that stamped the joints.
    stamped: bool = False
    # Whether its times have a zero of their own, so that they cannot be held against the joints.
    loose: bool = False
    # Whether the vendor says that this episode has only a stand-in for it.
    placeholder: bool = False
    # Filled in while the pictures are read.
    warnings: list[str] = field(default_factory=list)
    mismatches: list[Mismatch] = field(default_factory=list)
    # Whether nothing declares its rate but its own file, so that it may be slower than the rows.
    own_rate: bool = False


StreamRole = Literal[
    "camera", "joints", "inertial", "audio", "depth", "force", "hand_pose", "other"
]


class Uninspected(NamedTuple):
    """A column, topic, dataset or file of an episode that no check reads.

    A "camera" or "joints" one is a gap in the evidence, and `why` says why it was not read.
    """

    name: str
    role: StreamRole
    why: str = ""


@dataclass
class Episode:
    frames: int
    fps: float | None
    state: Stream | None = None
    action: Stream | None = None
    cameras: list[Camera] = field(default_factory=list)
    clocks: dict[str, Array] = field(default_factory=dict)
    # What the clocks are, for a message log. Empty for formats with one row a frame.
    clock_kind: str = ""
    # Set where the length is not frames over rate.
    seconds: float | None = None
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Where the frames carry labels: each run's first frame, the frame after its last, and its name.
    labels: list[tuple[int, int, str]] = field(default_factory=list)
    # Identifies the content when there are no moving streams to hash.
    digest: Callable[[], bytes] = bytes
    uninspected: list[Uninspected] = field(default_factory=list)
    # None where the format has no metadata by which a loader finds rows and frames.
    mismatches: list[Mismatch] | None = None
    statistics: list[DeclaredStatistics] = field(default_factory=list)

    @property
    def duration(self) -> float | None:
        if self.seconds is not None:
            return self.seconds
        return self.frames / self.fps if self.fps else None

    def times_of(self, source: Stream | Camera, count: int) -> Array:
        """The time of each sample or picture, on the one clock that all of them share."""
        if source.times is not None and len(source.times) >= count:
            return source.times[:count]
        # Rows and pictures pair by index, so a sound row clock times both.
        clock = next(iter(self.clocks.values()), None)
        if not self.clock_kind and clock is not None and len(clock) >= count > 1:
            steps = np.diff(clock[:count]) * (self.fps or ASSUMED_FPS)
            if (steps > 0).all() and 0.5 < steps.mean() < 2:
                return clock[:count] - clock[0]
        return np.arange(count) / (self.fps or ASSUMED_FPS)

    def rate_of(self, source: Stream | Camera) -> float:
        times = source.times
        if times is not None and len(times) > 1 and 1e-6 < (span := float(np.ptp(times))) < 1e9:
            return (len(times) - 1) / span
        return self.fps or ASSUMED_FPS

    @cached_property
    def row_times(self) -> Array:
        """Findings count frames of the state, whichever stream they concern."""
        source = self.state or self.action or next(iter(self.cameras), Camera(""))
        return np.maximum.accumulate(self.times_of(source, self.frames))

    def row_at(self, time: float) -> int:
        return max(min(int(np.searchsorted(self.row_times, time - 1e-6)), self.frames - 1), 0)

    def fingerprint(self) -> str:
        """The same for a copy that was renumbered, re-encoded or converted to another format."""
        # Without the last row, whose action some formats drop.
        last = max(self.frames - 1, 1)
        streams = [s.values[:last] for s in (self.state, self.action) if s and s.values.size]
        content = hashlib.sha256()
        with np.errstate(over="ignore"):
            for values in streams:
                # A quick checksum of every row, and the slow hash of enough to rule out chance.
                rows = np.asarray(values, "<f4")
                content.update(google_crc32c.value(rows.tobytes()).to_bytes(4))
                content.update(rows[::16].tobytes())
        if all((v[-1] == v[0]).all() and (v == v[0]).all() for v in streams):
            digest = self.digest()
            if not digest:
                return ""
            content.update(digest)
        return content.hexdigest()[:32]
