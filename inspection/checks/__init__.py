"""The checks. Each module measures one episode, and later judges all the measurements.

Measurements are plain JSON and depend on no threshold. Judging sees the whole delivery, because
most faults are departures from what the rig does in the other episodes.

A module describes itself in a `Check`, which `registry` lists.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from inspection.checks.fact_types import Facts
from inspection.checks.findings import Finding, IdleTime, Lag, Outcome
from inspection.copies.pairs import Pair, Sketch
from inspection.episodes import ASSUMED_FPS, Camera, Entry, Episode
from inspection.measurement_types import CameraMeasurement, Rows, StreamKind, Video
from inspection.profile import Joint, Profile
from inspection.signals.channels import Layout
from inspection.signals.movement import Body
from inspection.vision.pictures import Footage
from sheets import words

T = TypeVar("T", bound=Mapping[str, object])
WORST_FIRST: tuple[Outcome, ...] = ("fail", "warn", "pass", "not_checked")
UNREADABLE = Finding("not_checked", "The episode could not be read.")
NO_VIDEO = Finding("not_checked", "The video was not decoded.")
NOT_MEASURED = Finding("not_checked", "The episode was measured before this check was added.")


@dataclass
class Measured:
    """One episode's measurements, as they are judged."""

    entry: Entry
    rows: Rows
    video: Video | None
    duplicate_of: str | None = None
    # The streams that most similar episodes have and this one lacks.
    lacks: list[StreamKind] = field(default_factory=list)
    # Whether it is a copy that tells nothing new of the rig.
    copied: bool = False
    cameras: dict[str, CameraMeasurement] = field(init=False)

    def __post_init__(self) -> None:
        # Stored as a list, because databases do not keep the order of an object's keys.
        listed = {camera["name"]: camera for camera in self.rows.get("cameras", [])}
        decoded = {camera["name"]: camera for camera in self.video["cameras"]} if self.video else {}
        self.cameras = {name: camera | decoded.get(name, {}) for name, camera in listed.items()}

    @property
    def readable(self) -> bool:
        return "error" not in self.rows

    @property
    def seconds(self) -> float:
        """Its length, at the assumed rate where it has none."""
        return (self.rows["hours"] or 0) * 3600 or self.rows["frames"] / ASSUMED_FPS

    @property
    def undecoded(self) -> bool:
        """Whether it has video that has not been measured."""
        return bool(self.rows.get("cameras")) and self.video is None


@dataclass(frozen=True)
class DecodedCamera:
    """One camera of one episode. `body` is None without joints to time the pictures against."""

    episode: Episode
    camera: Camera
    footage: Footage
    body: Body | None
    # The video file, if the pictures come from one.
    path: Path | None = None


@dataclass(frozen=True)
class Settings:
    """What the buyer gives for judging. `urdf` is the text of the file."""

    profile: Profile
    urdf: str | None = None
    # Episodes of other deliveries, of which these may be copies.
    earlier: Sequence[Sketch] = ()


@dataclass
class CheckResult:
    """A finding for each episode, in their order, and what the check adds to the report."""

    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    camera_lag: dict[str, Lag | None] = field(default_factory=dict)
    # For each episode: the lag of each camera that could be timed, in milliseconds.
    episode_lags: list[dict[str, float]] = field(default_factory=list)
    # New values for fields of `Baseline`.
    baseline: dict[str, Any] = field(default_factory=dict)
    # The joint mapping to propose.
    joints: dict[str, Joint] = field(default_factory=dict)
    # Copies and suspected copies, by their place among the episodes.
    pairs: dict[int, Pair] = field(default_factory=dict)
    # For each episode, from the one check that measures it.
    idle: list[IdleTime | None] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Check:
    # Its key in reports, plans and the API.
    name: str
    # Its name on pages and PDFs.
    title: str
    judge: Callable[[list[Measured], Settings], CheckResult]
    # What these return is merged into `Measured.rows`, and into the camera's item of
    # `Measured.cameras`. No two checks may use the same key.
    measure_rows: Callable[[Episode, Layout], Mapping[str, object]] | None = None
    measure_camera: Callable[[DecodedCamera], Mapping[str, object]] | None = None
    # Whether a proposed plan leaves the hours on which the check could not run unverified.
    must_run: Literal["never", "always", "if_spec_has_cameras"] = "never"
    # The condition of the pipeline gates to which the hours that it rejects are charged.
    gate_condition: Literal["sync", "frame_drops", "schema"] | None = None
    # Whether its warning means that part of the episode was not checked.
    warning_is_gap: bool = False
    # Checks that its fault also makes fail, in the same frames. The hours are charged to this one.
    explains: tuple[str, ...] = ()
    # Whether its result has `pairs`. It then runs first, and sets `Measured.copied` for the rest.
    finds_copies: bool = False


def stored_as(shape: type[T], measurement: Mapping[str, object]) -> T | None:
    """A check's own keys, as the TypedDict `shape`. None where it has not measured the episode."""
    typed_dict: Any = shape
    return cast(T, measurement) if typed_dict.__required_keys__ <= measurement.keys() else None


def finding(outcome: Outcome, clause: str, frames: Iterable[Sequence[int]] = ()) -> Finding:
    """A finding whose reason is `clause` as a sentence. Names keep their case."""
    return _finding(outcome, clause, tuple((s[0], s[1]) for s in frames) if frames else ())


# Most episodes have the same findings, and then share one object.
@lru_cache(maxsize=256)
def _finding(outcome: Outcome, clause: str, frames: tuple[tuple[int, int], ...]) -> Finding:
    first = clause.partition(" ")[0]
    text = clause[0].upper() + clause[1:] if first.isalpha() else clause
    return Finding(outcome, f"{text}.", frames)


def worst(findings: Sequence[Finding]) -> Finding:
    """The worst outcome, with every reason that led to it."""
    if findings.count(findings[0]) == len(findings):
        return findings[0]
    outcome = min((f.outcome for f in findings), key=WORST_FIRST.index)
    chosen = [f for f in findings if f.outcome == outcome]
    reasons = " ".join(dict.fromkeys(f.reason for f in chosen))
    return Finding(outcome, reasons, tuple(sorted({span for f in chosen for span in f.frames})))


# Released names.
count = words.count
some = words.some
