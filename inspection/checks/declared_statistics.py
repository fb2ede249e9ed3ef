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
# A channel moves if its deviation is over this, and over this share of its size.
STILL = 1e-4
WORDS = {"min": "a minimum", "max": "a maximum", "mean": "a mean", "std": "a standard deviation"}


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
    measured, doubt = _pooled(sound)
    rows = sum(each["rows"] for each in sound)
    # Statistics of more rows than these: the episodes are a sample, or were cut from a larger set.
    is_part = rows < total_rows or (first["declared_rows"] or total_rows + 1) > total_rows
    wrong = _wrong(declared, measured, doubt if is_part else None)
    clauses = [
        f"{WORDS[key]} of {declared[key][at]:.4g} in channel {at}, "
        f"where the data has {measured[key][at]:.4g}"
        for key, channels in wrong.items()
        for at in np.flatnonzero(channels)[:1]
    ]
    return f"{start} {', and '.join(clauses[:2])}" if clauses else ""


def _pooled(episodes: list[Comparison]) -> tuple[dict[str, Array], Array]:
    """The figures of all the rows together, and the standard error of their mean."""
    each = {key: np.array([e["measured"][key] for e in episodes]) for key in WORDS}
    weights = np.array([e["rows"] for e in episodes]) / sum(e["rows"] for e in episodes)
    mean = weights @ each["mean"]
    between = weights @ (each["mean"] - mean) ** 2
    std = np.sqrt(weights @ each["std"] ** 2 + between)
    pooled = {"min": each["min"].min(axis=0), "max": each["max"].max(axis=0)}
    return pooled | {"mean": mean, "std": std}, np.sqrt(between / len(episodes))


def _wrong(
    declared: dict[str, Array], measured: dict[str, Array], doubt: Array | None
) -> dict[str, Array]:
    """For each figure, the channels in which it is wrong. `doubt` is set for a part of the rows."""
    said = measured | declared
    floor = STILL * np.maximum(np.abs(measured["mean"]), 1)
    moves = measured["std"] > floor
    spread = np.maximum(said["std"], measured["std"])
    off = np.abs(said["mean"] - measured["mean"]) - floor
    margin = LIMIT_ERROR * (measured["max"] - measured["min"]) + floor
    low, high = said["min"] - measured["min"], measured["max"] - said["max"]
    if doubt is None:
        wrong = {
            "mean": off > MEAN_ERROR * spread,
            "std": moves & (spread > STD_RATIO * np.minimum(said["std"], measured["std"])),
            "min": np.abs(low) > margin,
            "max": np.abs(high) > margin,
        }
    else:
        # One channel may rest in every episode of the part, so most must agree to a wider spread.
        wide = moves & (said["std"] > PART_STD_RATIO * measured["std"])
        far = off > spread + STANDARD_ERRORS * doubt
        wrong = {
            "mean": far & ((off > 3 * spread) | (far.mean() > 0.75)),
            "std": (moves & (measured["std"] > PART_STD_RATIO * said["std"]))
            | (wide & (wide.sum() > 0.75 * moves.sum())),
            "min": low > margin,
            "max": high > margin,
        }
    return {key: channels for key, channels in wrong.items() if key in declared}
