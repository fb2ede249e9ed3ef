"""An episode's measurements as they are judged, and the verdict that they lead to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from core.documents import UNSTORABLE
from inspection.episodes import Entry
from inspection.measurement_types import Rows, Video

#: The values of `Episode.Status` that judging gives.
USABLE, REJECTED, UNVERIFIED, REPEAT = "usable", "rejected", "unverified", "repeat"
#: The outcomes of a check that a person should look at.
NEED_ATTENTION = ("fail", "warn")


@dataclass(slots=True)
class StoredReading:
    pk: int
    batch: int
    name: str
    entry: Entry
    rows: Rows
    video: Video | None
    filmed: bool


class Judged(NamedTuple):
    """The fields of an episode that judging sets."""

    microseconds: int
    fingerprint: str
    checked: str
    failed: str
    timing: list[int | None] | None
    idle_microseconds: int | None = None
    long_pause_microseconds: int = 0
    flagged: str = ""


def flagged(checks: Iterable[str]) -> str:
    """With a space on each side of every name, so that a search for one finds no other."""
    names = " ".join(sorted(checks))
    return names and f" {names} "


def microseconds(hours: float | None) -> int:
    # Bounded, so that a damaged file's claim cannot overflow the sum of a delivery.
    return round(min(max(hours or 0, 0), 10_000) * 3600e6)


def short(text: str | None) -> str:
    return UNSTORABLE.sub("", text or "")[:200]
