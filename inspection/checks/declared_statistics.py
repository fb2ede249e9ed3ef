"""Holds the statistics that a dataset declares for a column against the column's values."""

from typing import TypedDict

import numpy as np

from inspection.episodes import Array, DeclaredStatistics
from sheets.words import count

# How far a mean may be out, in standard deviations, and a limit, as a share of the range.
MEAN_ERROR = 0.5
LIMIT_ERROR = 0.25
STD_RATIO = 2
# For a part of the rows that the statistics describe, whose spread may honestly differ.
PART_STD_RATIO = 8
STANDARD_ERRORS = 4
MOST = 0.75
# A channel moves if its deviation is over this, and over this share of its size.
STILL = 1e-4
WORDS = {"min": "a minimum", "max": "a maximum", "mean": "a mean", "std": "a standard deviation"}
# Each has a value for every channel.
Figures = dict[str, Array]


class Comparison(TypedDict):
    file: str
    column: str
    of_episode: bool
    declared: dict[str, list[float | None]]
    declared_rows: int | None
    # Of the episode's rows that are finite. Empty if it has none.
    measured: dict[str, list[float]]
    rows: int
    is_finite: bool


def measure(statistics: DeclaredStatistics) -> Comparison:
    values = statistics.values.astype(float)
    values = values[(np.abs(values) < 1e15).all(axis=1)]
    channels = np.ascontiguousarray(values.T)
    return {
        "file": statistics.file,
        "column": statistics.column,
        "of_episode": statistics.of_episode,
        "declared": statistics.figures,
        "declared_rows": statistics.rows,
        "measured": {k: getattr(channels, k)(axis=1).tolist() for k in WORDS if values.size},
        "rows": len(values),
        "is_finite": len(values) == len(statistics.values),
    }


def fault(episodes: list[Comparison], total_rows: int) -> str:
    """What is wrong with one column's statistics, if anything. `episodes` may be a sample."""
    # A value that is not finite is a fault of its own, and spoils the statistics too.
    sound = [each for each in episodes if each["measured"] and each["is_finite"]]
    if not sound:
        return ""
    first = sound[0]
    start, width = f"{first['file']} gives {first['column']}", len(first["measured"]["mean"])
    declared = {key: np.array(row, float) for key, row in first["declared"].items()}
    for key in (key for key in WORDS if key in declared):
        if len(declared[key]) != width:
            given = count(len(declared[key]), "channel")
            return f"{start} {WORDS[key]} for {given}, and it has {width:,}"
        if np.isnan(declared[key]).any():
            at = np.isnan(declared[key]).argmax()
            return f"{start} {WORDS[key]} that is not a number, in channel {at}"
    sound = [each for each in sound if len(each["measured"]["mean"]) == width]
    measured = _pooled(sound)
    said, claimed = measured | declared, first["declared_rows"]
    # Statistics of more rows than there are come from a larger set that these were cut from.
    if claimed is None or claimed > total_rows:
        wrong = _wrong_for_part(said, measured)
    elif sum(each["rows"] for each in sound) < total_rows:
        wrong = _wrong_for_sample(said, measured)
    else:
        wrong = _wrong_for_all(said, measured)
    clauses = [
        f"{WORDS[key]} of {declared[key][at]:.4g} in channel {at}, "
        f"where the data has {measured[key][at]:.4g}"
        for key, channels in wrong.items()
        if key in declared
        for at in np.flatnonzero(channels)[:1]
    ]
    return f"{start} {', and '.join(clauses[:2])}" if clauses else ""


def _pooled(episodes: list[Comparison]) -> Figures:
    """The figures of all the rows together, and the standard errors of their mean and variance."""
    each = {key: np.array([e["measured"][key] for e in episodes]) for key in WORDS}
    weights = np.array([e["rows"] for e in episodes]) / sum(e["rows"] for e in episodes)
    mean = weights @ each["mean"]
    variances = each["std"] ** 2 + (each["mean"] - mean) ** 2
    return {
        "min": each["min"].min(axis=0),
        "max": each["max"].max(axis=0),
        "mean": mean,
        "std": np.sqrt(weights @ variances),
        "mean_error": each["mean"].std(axis=0) / np.sqrt(len(episodes)),
        "variance_error": variances.std(axis=0) / np.sqrt(len(episodes)),
        "still": STILL * np.maximum(np.abs(mean), 1),
    }


def _departures(said: Figures, measured: Figures) -> tuple[Array, Array, Array, Array]:
    """The channels that move, how far the mean is out, the larger deviation, a limit's margin."""
    return (
        measured["std"] > measured["still"],
        np.abs(said["mean"] - measured["mean"]) - measured["still"],
        np.maximum(said["std"], measured["std"]),
        LIMIT_ERROR * (measured["max"] - measured["min"]) + measured["still"],
    )


def _wrong_for_all(said: Figures, measured: Figures) -> Figures:
    """For each figure, the channels in which it is wrong."""
    moves, off, spread, margin = _departures(said, measured)
    return {
        "mean": off > MEAN_ERROR * spread,
        "std": moves & (spread > STD_RATIO * np.minimum(said["std"], measured["std"])),
        "min": np.abs(said["min"] - measured["min"]) > margin,
        "max": np.abs(said["max"] - measured["max"]) > margin,
    }


def _wrong_for_part(said: Figures, measured: Figures) -> Figures:
    moves, off, spread, margin = _departures(said, measured)
    # One channel may rest in every episode of the part, so most must agree to a wider spread.
    wide = moves & (said["std"] > PART_STD_RATIO * measured["std"])
    narrow = moves & (measured["std"] > PART_STD_RATIO * said["std"])
    far = off > spread + STANDARD_ERRORS * measured["mean_error"]
    return {
        "mean": far & ((off > 3 * spread) | (far.mean() > MOST)),
        "std": narrow | (wide & (wide.sum() > MOST * moves.sum())),
        "min": said["min"] - measured["min"] > margin,
        "max": measured["max"] - said["max"] > margin,
    }


def _wrong_for_sample(said: Figures, measured: Figures) -> Figures:
    moves, off, spread, _ = _departures(said, measured)
    wrong = _wrong_for_part(said, measured)
    variance, doubt = measured["std"] ** 2, STANDARD_ERRORS * measured["variance_error"]
    # An episode outside the sample can widen the deviation only by widening the range too.
    has_range = said["max"] - said["min"] < 2 * (measured["max"] - measured["min"])
    wide = has_range & (said["std"] ** 2 > STD_RATIO**2 * (variance + doubt))
    narrow = (STD_RATIO * said["std"]) ** 2 < variance - doubt
    return wrong | {
        "mean": off > MEAN_ERROR * spread + STANDARD_ERRORS * measured["mean_error"],
        "std": wrong["std"] | (moves & (wide | narrow)),
    }
