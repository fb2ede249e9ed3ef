"""What is compared of an episode, and what is found."""

from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from inspection.episodes import Json

Kind = Literal["exact", "altered", "cut", "looped", "replayed", "mirrored", "similar"]
Evidence = Literal["fingerprint", "joints", "actions", "pictures"]


class View(NamedTuple):
    """The trace of the joints or of one camera. `step` is the seconds between its samples."""

    trace: str
    step: float
    # For a camera: see `patterns.ASYMMETRIC`.
    tilt: tuple[float, ...] = ()


@dataclass(frozen=True)
class Sketch:
    """One episode. An `earlier` one is of another delivery: it can be an original, never a copy."""

    id: str
    fingerprint: str = ""
    joints: View | None = None
    cameras: tuple[View, ...] = ()
    # A hash of the actions. Empty where they are too plain to tell episodes apart.
    actions: str = ""
    # Whether the joints jump, as they do where two recordings are joined.
    jumps: bool = False
    earlier: bool = False
    # False for an earlier episode that may be delivered again.
    counted: bool = True


class Stretch(NamedTuple):
    """In seconds: where it starts and ends in the copy, and where it starts in the original."""

    start: float
    end: float
    original_start: float


@dataclass(frozen=True)
class Pair:
    """An episode's likeness to `original`, which is None where it repeats itself."""

    original: str | None
    kind: Kind
    evidence: Evidence
    # Whether it is a copy beyond doubt. Anything less is for a person to look at.
    certain: bool
    # Of the episode's motion, the share that matches.
    share: float = 1.0
    # Where they match, as a share of the motion.
    difference: float = 0.0
    stretches: tuple[Stretch, ...] = ()

    def to_json(self) -> Json:
        return asdict(self) | {"stretches": [each._asdict() for each in self.stretches]}
