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


class SplitOverlap(TypedDict):
    splits: list[str]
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
    split_overlap: list[SplitOverlap]
    # What `verify_files` gives, without the manifest.
    files: Json | None
    # By arm.
    action_lag_ms: dict[str, float]
