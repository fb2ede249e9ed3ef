"""What a check concludes about an episode, or about a camera."""

from dataclasses import dataclass
from typing import Literal, TypedDict

Outcome = Literal["pass", "warn", "fail", "not_checked"]


class StoredFinding(TypedDict):
    outcome: Outcome
    reason: str
    frames: list[list[int]]


@dataclass(frozen=True)
class Finding:
    """One check's result on one episode. `frames` holds inclusive (first, last) ranges."""

    outcome: Outcome
    reason: str
    frames: tuple[tuple[int, int], ...] = ()

    def to_json(self) -> StoredFinding:
        frames = [list(span) for span in self.frames]
        return {"outcome": self.outcome, "reason": self.reason, "frames": frames}


@dataclass(frozen=True)
class Lag:
    """How much older a camera's picture is than the joints, with a 95% interval.

    `verdict` sets it against the sync tolerance. Pixels can show that a tight tolerance is missed,
    never that it is met, so "unproven" is the best that they usually give.
    """

    ms: float
    low: float
    high: float
    episodes: int
    verdict: Literal["met", "missed", "unproven"]


@dataclass(frozen=True)
class IdleTime:
    """An episode's hours in pauses, and the part of them beyond the longest pause that counts."""

    hours: float
    long_pause_hours: float
