"""The JSON of a report's `facts`."""

from typing import TypedDict

from inspection.episodes import Json


class Figure(TypedDict):
    declared: float | None
    measured: float | None


class Pixels(TypedDict):
    declared: int | None
    measured: int | None


class CameraFacts(TypedDict):
    width: Pixels
    height: Pixels
    other_sizes: int
    episodes: int
    depth: bool
    repeated_share: float | None
    effective_hz: float | None


class CoverageRow(TypedDict):
    name: str
    episodes: int
    hours: float
    usable_hours: float


class Duplicates(TypedDict):
    episodes: int
    hours: float


class FailedAttemptFacts(TypedDict):
    episodes: int
    # None where those episodes have no rate.
    hours: float | None
    # The episodes that say either way.
    marked: int


class SplitOverlap(TypedDict):
    splits: list[str]
    episodes: int


class Amount(TypedDict):
    episodes: int
    hours: float


class UnreadGroup(TypedDict):
    """`count` names that no check reads. With several, `name` is a pattern that they fit."""

    name: str
    role: str
    why: str
    count: int
    examples: list[str]


class UnreadStreams(UnreadGroup):
    episodes: int


class Facts(TypedDict, total=False):
    robot: str | None
    episodes: Figure
    frames: Figure
    rate_hz: Figure
    cameras: dict[str, CameraFacts]
    # By task, site, operator, rig and split.
    coverage: dict[str, list[CoverageRow]]
    duplicates: Duplicates
    failed_attempts: FailedAttemptFacts
    split_overlap: list[SplitOverlap]
    # What `verify_files` gives, without the manifest.
    files: Json | None
    files_not_inspected: list[UnreadGroup]
    # The readable episodes that hold a stream, read or not, by its role.
    streams: dict[str, Amount]
    # Those that may hold more: their video files were not opened, or they were measured earlier.
    streams_unknown: Amount
    not_inspected: list[UnreadStreams]
    # By arm.
    action_lag_ms: dict[str, float]
