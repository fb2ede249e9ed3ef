"""The eight checks. Each module measures one episode, and later judges all the measurements.

Measurements are plain JSON and depend on no threshold. Judging sees the whole delivery, because
most faults are departures from what the rig does in the other episodes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from inspection.episodes import Entry, Json
from inspection.report import Finding, Outcome

WORST_FIRST: tuple[Outcome, ...] = ("fail", "warn", "pass", "not_checked")
UNREADABLE = Finding("not_checked", "The episode could not be read.")
NO_VIDEO = Finding("not_checked", "The video was not decoded.")


@dataclass
class Measured:
    entry: Entry
    rows: Json
    video: Json | None
    duplicate_of: str | None = None
    # Of "state" and "action", those that its neighbours have and it lacks.
    lacks: list[str] = field(default_factory=list)
    cameras: dict[str, Json] = field(init=False)

    def __post_init__(self) -> None:
        # Stored as a list, because databases do not keep the order of an object's keys.
        listed = {camera["name"]: camera for camera in self.rows.get("cameras", [])}
        decoded = {camera["name"]: camera for camera in (self.video or {}).get("cameras", [])}
        self.cameras = {name: camera | decoded.get(name, {}) for name, camera in listed.items()}

    @property
    def readable(self) -> bool:
        return "error" not in self.rows

    @property
    def undecoded(self) -> bool:
        """Whether it has video that has not been measured."""
        return bool(self.rows.get("cameras")) and self.video is None


def finding(outcome: Outcome, clause: str, frames: Iterable[Sequence[int]] = ()) -> Finding:
    """A finding whose reason is `clause` as a sentence. Names keep their case."""
    return _finding(outcome, clause, tuple((s[0], s[1]) for s in frames) if frames else ())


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


def some(names: Sequence[str], limit: int = 4) -> str:
    if len(names) > limit:
        return f"{', '.join(names[: limit - 1])} and {len(names) - limit + 1} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
