"""The JSON that measuring stores and judging reads.

Stored measurements outlive an upgrade, so a key is never renamed or given another meaning.
A measurement that only one check reads is typed in that check's module: see `checks.stored_as`.
"""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

StreamKind = Literal["state", "action"]
STREAM_KINDS: tuple[StreamKind, ...] = ("state", "action")
# A first and a last frame, both included, and then whatever the field's comment names.
Span: TypeAlias = list[Any]


class StreamSummary(TypedDict):
    """`low`, `high` and the frames at which they occur have one item for each name."""

    names: list[str]
    low: list[float]
    high: list[float]
    low_at: list[int]
    high_at: list[int]
    not_finite: list[Span]
    # Column, frame and size.
    jumps: list[list[Any]]


class Clock(TypedDict, total=False):
    """Besides its name, either `not_finite`, or `synthetic` and `hz`, or `hz` and the rest."""

    name: str
    not_finite: list[Span]
    synthetic: bool
    hz: float | None
    back: list[Span]
    still: list[Span]
    gap_count: int
    # With the length in seconds.
    widest: Span
    gaps: list[Span]


class ArmLag(TypedDict, total=False):
    """Only `name`, `fps` and `joints` for an arm that could not be timed."""

    name: str
    fps: float
    # How many have a command.
    joints: int
    # What the action is a copy of.
    copied: str
    kind: Literal["position", "velocity"]
    frames: float
    match: float
    activity: float
    # A lag beyond the search that gave `frames`, where one fits far better.
    far_frames: float
    # The median of the joints' own lags, in a short episode that matches loosely.
    middle_frames: float


class GripperSwings(TypedDict, total=False):
    """Only `name` for a gripper that is never told to move."""

    name: str
    copied: str
    # With the change of command, the change of state, and the travel of state.
    swings: list[Span]
    noise: float


class LagPeak(TypedDict):
    """One estimator's result: see `lag.estimate`."""

    ms: float
    doubt_ms: float
    top: float
    rise: float
    lead: float
    seconds: int


# By the estimator's name.
LagEstimate: TypeAlias = dict[str, LagPeak]


class CameraMeasurement(TypedDict, total=False):
    """`Rows` holds the first four keys, and `Video` the name and the rest."""

    name: str
    # Why the episode has no pictures from it. Empty if it has.
    absent: str
    depth: bool
    placeholder: bool

    error: str
    warnings: list[str]
    frames: int
    expected: int
    fps: float | None
    width: int
    height: int
    jointless: bool
    # Set where the rows' rate is no promise of this camera's.
    own_rate: bool
    # With the number of frames that count against the episode.
    undecoded: list[Span]
    black: list[Span]
    unseen: list[Span]
    # With that number, and then "frozen" or "doubtful".
    frozen: list[Span]
    black_frames: int
    # Frames in which the robot moves, and those of them that repeat the frame before.
    moving: int
    repeats: int
    identical: int

    lag: LagEstimate
    stamp_offset_ms: float


class Rows(TypedDict, total=False):
    """Everything but the pictures. An unreadable episode has the first five keys alone."""

    version: int
    frames: int
    hours: float | None
    fingerprint: str
    error: str

    fps: float | None
    cameras: list[CameraMeasurement]
    # Each run's first frame, the frame after its last, and its label.
    labels: list[list[Any]]
    faults: list[str]
    warnings: list[str]
    state: StreamSummary | None
    action: StreamSummary | None
    clocks: list[Clock]
    clock_kind: str
    arms: list[ArmLag]
    grippers: list[GripperSwings]


class Video(TypedDict):
    version: int
    cameras: list[CameraMeasurement]
    error: NotRequired[str]
