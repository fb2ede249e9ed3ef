"""An episode's signals as lines in a box, with its faults as bands."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

WIDTH, HEIGHT, MARGIN = 600, 60, 3
#: So that a fault of one frame can be seen.
NARROWEST_BAND = 3
MOST_PLACES = 6


@dataclass(frozen=True)
class Plot:
    name: str
    #: SVG paths; empty where the channel has no such stream.
    state: str
    command: str
    extent: str


@dataclass(frozen=True)
class Band:
    check: str
    outcome: str
    x: str
    width: str
    start_s: float
    end_s: float


def plots(signals: Mapping[str, Any]) -> list[Plot]:
    places = _places(signals["seconds"])
    drawn = []
    for channel in signals["channels"]:
        streams = (channel["state"] or [], channel["action"] or [])
        known = [value for stream in streams for value in stream if value is not None] or [0]
        low, high = min(known), max(known)
        state, command = (_path(places, stream, low, high) for stream in streams)
        drawn.append(Plot(channel["name"], state, command, _extent(low, high)))
    return drawn


def bands(signals: Mapping[str, Any], findings: Mapping[str, Any]) -> list[Band]:
    frames, seconds = signals["frames"], signals["seconds"]
    places = _places(seconds)
    found = []
    for check, finding in findings.items():
        for span in finding["frames"] if frames else []:
            first, last = (min(bisect_left(frames, frame), len(frames) - 1) for frame in span)
            width = max(places[last] - places[first], NARROWEST_BAND)
            box = (f"{min(places[first], WIDTH - width):.1f}", f"{width:.1f}")
            found.append(Band(check, finding["outcome"], *box, seconds[first], seconds[last]))
    return sorted(found, key=lambda band: band.start_s)


def _extent(low: float, high: float) -> str:
    """Both ends to the same place: the third digit of the larger."""
    places = min(max(2 - Decimal(max(abs(low), abs(high)) or 1).adjusted(), 0), MOST_PLACES)
    return f"{low:z,.{places}f} to {high:z,.{places}f}".replace("-", "−")


def _places(seconds: Sequence[float]) -> list[float]:
    end = max(seconds, default=0) or 1
    return [WIDTH * max(second, 0) / end for second in seconds]


def _path(places: Sequence[float], values: Sequence[float | None], low: float, high: float) -> str:
    """A value that is not a number breaks the line."""
    steps, pen = [], "M"
    for x, value in zip(places, values, strict=False):
        if value is None:
            pen = "M"
            continue
        share = (value - low) / (high - low) if high > low else 0.5
        steps.append(f"{pen}{x:.1f} {HEIGHT - MARGIN - share * (HEIGHT - 2 * MARGIN):.1f}")
        pen = "L"
    return "".join(steps)
