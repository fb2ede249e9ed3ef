"""An episode's measurements as they are judged, and the verdict that they lead to."""

from dataclasses import dataclass
from typing import NamedTuple

from core.documents import UNSTORABLE
from inspection.episodes import Entry
from inspection.measurement_types import Rows, Video

#: The values of `Episode.Status` that judging gives.
USABLE, REJECTED, UNVERIFIED, REPEAT = "usable", "rejected", "unverified", "repeat"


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


def microseconds(hours: float | None) -> int:
    # Bounded, so that a damaged file's claim cannot overflow the sum of a delivery.
    return round(min(max(hours or 0, 0), 10_000) * 3600e6)


def short(text: str | None) -> str:
    return UNSTORABLE.sub("", text or "")[:200]
