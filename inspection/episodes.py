"""The one episode type that every reader yields and every check takes."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from av import VideoFrame

Array: TypeAlias = NDArray[Any]
Json: TypeAlias = dict[str, Any]
# None stands for one frame that cannot be decoded.
Picture: TypeAlias = "VideoFrame | Array | None"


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
    source: Json = field(default_factory=dict)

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


@dataclass
class Camera:
    """A lazy source of pictures. Without `times`, they pair with the rows by index."""

    name: str
    pictures: Callable[[], Iterator[Picture]] = lambda: iter(())
    file: str = ""
    absent: str = ""
    depth: bool = False
    times: Array | None = None
    # Filled in while the pictures are read.
    warnings: list[str] = field(default_factory=list)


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
    # Identifies the content when there are no moving streams to hash.
    digest: Callable[[], bytes] = bytes

    @property
    def duration(self) -> float | None:
        if self.seconds is not None:
            return self.seconds
        return self.frames / self.fps if self.fps else None

    def fingerprint(self) -> str:
        """The same for a copy that was renumbered, re-encoded or converted to another format."""
        streams = [s.values for s in (self.state, self.action) if s and s.values.size]
        content = hashlib.sha256()
        with np.errstate(over="ignore"):
            for values in streams:
                content.update(np.ascontiguousarray(values, "<f4").data)
        if not any((values != values[0]).any() for values in streams):
            digest = self.digest()
            if not digest:
                return ""
            content.update(digest)
        return content.hexdigest()[:32]
