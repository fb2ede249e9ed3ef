"""What goes into a dataset, settled before any file is written."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inspection.checks import Measured
from inspection.checks.findings import Lag
from inspection.episodes import Entry, Json
from inspection.errors import InspectionError
from inspection.profile import Profile

TRAIN, HELD_OUT = "train", "test"
STATE, ACTION = "observation.state", "action"
#: The fields of an `Entry` by which episodes can be held out.
HOLD_OUT_BY = ("site", "operator", "task", "rig", "split")
NO_TASK = "Unlabelled task"


@dataclass(frozen=True)
class HoldOut:
    """Whole sites, operators or tasks: those in `names`, or else about `share` of the hours."""

    by: str
    names: tuple[str, ...] = ()
    share: float = 0.1


@dataclass(frozen=True, kw_only=True)
class Options:
    fix_lag: bool = False
    #: Whether pictures may be blended, where whole frames cannot remove every camera's lag.
    blend: bool = True
    trim_idle: bool = False
    hold_out: HoldOut | None = None
    #: Only these cameras. Empty means those that most episodes have.
    cameras: tuple[str, ...] = ()
    #: Where robots differ: the one group to write, from 1, or whether to write them all.
    group: int | None = None
    merge: bool = False
    #: For episodes that name no task.
    task: str = NO_TASK


@dataclass(frozen=True, eq=False)
class Origin:
    """A folder of recordings. `about` is whatever the manifest should say of it."""

    name: str
    root: Path
    profile: Profile = field(default_factory=Profile)
    about: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Candidate:
    """An inspected episode. `key` is the caller's name for it, and unique in the dataset."""

    key: str
    origin: Origin
    measured: Measured
    #: Why the caller does not want it, as the middle of a sentence.
    left_out: str = ""
    #: The key of an episode of which it is, or may be, a copy.
    like: str = ""
    about: Json = field(default_factory=dict)


class View(NamedTuple):
    """A camera by its name in the recording and in the dataset."""

    name: str
    key: str
    width: int
    height: int


class Kind(NamedTuple):
    """What episodes must have in common to be trained on together."""

    robot: str
    state: tuple[str, ...]
    action: tuple[str, ...]
    views: tuple[View, ...]
    rate: float
    #: Whether its streams have clocks of their own, so that any rate near `rate` suits it.
    resampled: bool
    conventions: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class CameraLag:
    """One camera of one rig. `shift_ms` is 0 where the lag is left as it is, and `why` says why."""

    rig: str
    camera: str
    lag: Lag | None
    shift_ms: float
    why: str = ""


@dataclass(slots=True)
class Item:
    """A candidate without its measurements. Only one that is left out lacks a `kind`."""

    key: str
    origin: Origin
    entry: Entry
    fingerprint: str
    seconds: float
    like: str
    about: Json
    left_out: str = ""
    kind: Kind | None = None
    #: By the camera's name in the recording.
    frames: dict[str, int] = field(default_factory=dict)
    lags: dict[str, CameraLag] = field(default_factory=dict)
    #: The last row of its idle start and the first of its idle end, where they are to be trimmed.
    idle_ends: tuple[int | None, int | None] = (None, None)
    split: str = TRAIN
    may_blend: bool = True


@dataclass(frozen=True)
class Plan:
    """`items` are in the dataset's order, with those that are held out last."""

    items: list[Item]
    left_out: list[Item]
    kind: Kind
    options: Options
    held_out: list[str]
    notes: list[str]


class MixedRobots(InspectionError):
    """Each of `groups` has a `number`, `episodes`, `seconds`, `origins` and `differences`."""

    def __init__(self, message: str, groups: list[Json], can_merge: bool) -> None:
        super().__init__(message)
        self.groups, self.can_merge = groups, can_merge


class NothingToExport(InspectionError):
    def __init__(self, left_out: list[Item]) -> None:
        first = f" Episode {left_out[0].entry.id}: {left_out[0].left_out}." if left_out else ""
        super().__init__(f"No episode can be exported.{first}")
        self.left_out = left_out
