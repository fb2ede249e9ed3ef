"""The statistics by which LeRobot scales each feature, for an episode and for the dataset."""

import numpy as np

from inspection.episodes import Array, Json

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
SHARES = np.array(list(QUANTILES.values()))
# The quantiles of a larger dataset come from a random sample of so many rows.
SAMPLE_ROWS = 50_000


class ColumnStatistics:
    """Adds up episodes in a fixed amount of memory. All but the quantiles are exact."""

    def __init__(self, total_rows: int, width: int) -> None:
        size = min(total_rows, SAMPLE_ROWS)
        # One row at random from each of `size` equal stretches.
        edges = np.arange(size + 1) * total_rows // size
        self.chosen = np.random.default_rng(0).integers(edges[:-1], edges[1:])
        self.sample = np.empty((size, width), np.float32)
        self.count, self.mean, self.squares = 0, np.zeros(width), np.zeros(width)
        self.low, self.high = np.full(width, np.inf), np.full(width, -np.inf)

    def add(self, values: Array) -> Json:
        """Returns the figures of these rows alone."""
        values, rows = values.astype(float), len(values)
        ordered, mean, variance = np.sort(values, axis=0), values.mean(axis=0), values.var(axis=0)
        first, stop = np.searchsorted(self.chosen, [self.count, self.count + rows])
        self.sample[first:stop] = values[self.chosen[first:stop] - self.count]
        apart, share = mean - self.mean, rows / (self.count + rows)
        self.squares += rows * variance + apart**2 * self.count * share
        self.mean, self.count = self.mean + apart * share, self.count + rows
        self.low, self.high = np.minimum(self.low, ordered[0]), np.maximum(self.high, ordered[-1])
        return _figures(ordered[0], ordered[-1], mean, variance, _quantiles(ordered), rows)

    def whole(self) -> Json:
        self.sample.sort(axis=0)
        quantiles = np.clip(_quantiles(self.sample), self.low, self.high)
        variance = self.squares / self.count
        return _figures(self.low, self.high, self.mean, variance, quantiles, self.count)


class ColourStatistics:
    """Of a camera's three colours, from 0 to 1. Each episode weighs as much as its frames."""

    def __init__(self) -> None:
        self.levels, self.frames = np.zeros((3, 256)), 0

    def add(self, levels: Array, frames: int) -> Json:
        self.levels += frames * levels / levels[0].sum()
        self.frames += frames
        return _of_levels(levels, frames)

    def whole(self) -> Json:
        return _of_levels(self.levels, self.frames)


def _of_levels(levels: Array, frames: int) -> Json:
    shares, values = levels / levels.sum(axis=1, keepdims=True), np.arange(256) / 255
    mean, seen = shares @ values, shares > 0
    variance = np.maximum(shares @ values**2 - mean**2, 0)
    low, high = values[seen.argmax(axis=1)], values[::-1][seen[:, ::-1].argmax(axis=1)]
    quantiles = values[(shares.cumsum(axis=1) >= SHARES[:, None, None]).argmax(axis=2)]
    low, high, mean, variance, quantiles = (
        each[..., None, None] for each in (low, high, mean, variance, quantiles)
    )
    return _figures(low, high, mean, variance, quantiles, frames)


def _quantiles(ordered: Array) -> Array:
    places = SHARES * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return below + (above - below) * (places % 1)[:, None]


def _figures(
    low: Array, high: Array, mean: Array, variance: Array, quantiles: Array, count: int
) -> Json:
    named = {"min": low, "max": high, "mean": mean, "std": np.sqrt(variance)}
    named |= dict(zip(QUANTILES, quantiles, strict=True))
    return {name: values.tolist() for name, values in named.items()} | {"count": [count]}
