"""Each camera's lag from episode to episode, reduced to a size that one chart can hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from statistics import median
from typing import Any, NamedTuple, TypedDict

from pilots.rules.readings import StoredReading

#: For each camera. With more episodes than this, a point stands for several in a row.
MOST_POINTS = 60
MOST_CAMERAS = 6
#: The plot's edges, in pixels. Across, places are percentages, so text keeps its size.
TOP, BOTTOM = 8, 148


class LagPoint(TypedDict):
    #: The places of its first and last episode in the order of delivery, from 1.
    first: int
    last: int
    #: The median, the least and the most of those that could be timed.
    ms: int
    low: int
    high: int
    #: The key of the episode that is furthest out of step.
    episode: int


class LagSeries(TypedDict):
    episodes: int
    cameras: dict[str, list[LagPoint]]


def summarise(readings: Sequence[StoredReading], lags: Sequence[Mapping[str, float]]) -> LagSeries:
    """`lags` has each reading's milliseconds by camera, or is empty if the check was not run."""
    size = max(ceil(len(readings) / MOST_POINTS), 1)
    names = sorted({name for each in lags for name in each})[:MOST_CAMERAS]
    cameras: dict[str, list[LagPoint]] = {name: [] for name in names}
    for start in range(0, len(lags), size):
        places = range(start, min(start + size, len(lags)))
        for name, points in cameras.items():
            if timed := {at: lags[at][name] for at in places if name in lags[at]}:
                _, furthest = max((abs(ms), at) for at, ms in timed.items())
                points.append(
                    LagPoint(
                        first=places[0] + 1,
                        last=places[-1] + 1,
                        ms=round(median(timed.values())),
                        low=round(min(timed.values())),
                        high=round(max(timed.values())),
                        episode=readings[furthest].pk,
                    )
                )
    return LagSeries(episodes=len(readings), cameras=cameras)


class Dot(NamedTuple):
    point: LagPoint
    x: str
    y: str
    y_low: str
    y_high: str


@dataclass(frozen=True)
class LagChart:
    camera: str
    #: The camera's `Lag` over the whole delivery, as the report stores it.
    overall: Mapping[str, Any] | None
    dots: list[Dot]


@dataclass(frozen=True)
class LagCharts:
    """All cameras share one scale."""

    charts: list[LagChart]
    episodes: int
    limit_ms: float
    #: The edges of the band within the limit.
    limit_top: str
    limit_bottom: str
    limit_height: str
    #: Each value with its height.
    ticks: list[tuple[int, str]]

    @property
    def episodes_a_dot(self) -> int:
        return ceil(self.episodes / MOST_POINTS)


def charts(report: Mapping[str, Any]) -> LagCharts | None:
    """None where no episode could be timed, or an earlier release judged the delivery."""
    series: LagSeries | None = report.get("lag_series")
    if not (series and series["cameras"]):
        return None
    limit = report["thresholds"]["sync_tolerance_ms"]
    points = [point for each in series["cameras"].values() for point in each]
    least = min(-limit, *(point["low"] for point in points))
    most = max(limit, *(point["high"] for point in points))
    step = _round_step(max(most - least, 10) / 4)
    ticks = range(floor(least / step) * step, (floor(most / step) + 1) * step + 1, step)

    def y(ms: float) -> float:
        return round(BOTTOM + (TOP - BOTTOM) * (ms - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    def dot(point: LagPoint) -> Dot:
        x = (point["first"] + point["last"] - 1) / 2 / series["episodes"]
        heights = (str(y(ms)) for ms in (point["ms"], point["low"], point["high"]))
        return Dot(point, f"{x:.2%}", *heights)

    return LagCharts(
        charts=[
            LagChart(name, report["camera_lag"].get(name), [dot(point) for point in each])
            for name, each in sorted(series["cameras"].items())
        ],
        episodes=series["episodes"],
        limit_ms=limit,
        limit_top=str(y(limit)),
        limit_bottom=str(y(-limit)),
        limit_height=f"{y(-limit) - y(limit):.1f}",
        ticks=[(ms, str(y(ms))) for ms in ticks],
    )


def _round_step(rough: float) -> int:
    power = 10 ** floor(log10(rough))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
