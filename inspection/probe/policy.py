"""The small policy: the mean of a kernel regression and of the nearest moments' actions.

Both are built from parts that are worked out once for each group of episodes, so a policy for any
choice of groups costs one small solve.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inspection.episodes import Array
from inspection.probe.tables import Table

FEATURES = 320
FREQUENCY = 0.8
NEIGHBOURS = 8
PENALTIES = (0.003, 0.03, 0.3, 3.0, 30.0)


class Neighbours(NamedTuple):
    """For each reference row, the nearest rows of one group: how far, and what they did."""

    distances: Array
    values: Array

    @classmethod
    def among(cls, inputs: Array, values: Array, reference: Array) -> "Neighbours":
        # Without the reference row's own square, which changes no order.
        distances = (inputs**2).sum(axis=1) - 2 * reference @ inputs.T
        nearest = _smallest(distances)
        return cls(np.take_along_axis(distances, nearest, axis=1), values[nearest])


def nearest_mean(groups: Sequence[Neighbours]) -> Array:
    nearest = _smallest(np.hstack([each.distances for each in groups]))
    values = np.hstack([each.values for each in groups])
    return values[np.arange(len(values))[:, None], nearest].mean(axis=1)


def _smallest(distances: Array) -> Array:
    count = min(NEIGHBOURS, distances.shape[1])
    return np.argpartition(distances, count - 1, axis=1)[:, :count]


class Regression:
    """Ridge regression on random Fourier features, whose draw is the luck of training."""

    def __init__(
        self, groups: Sequence[Table], reference: Array, random: np.random.Generator
    ) -> None:
        directions = random.normal(0, FREQUENCY, (reference.shape[1], FEATURES)).astype(np.float32)
        phases = random.uniform(0, 2 * np.pi, FEATURES).astype(np.float32)

        def features(inputs: Array) -> Array:
            waves = np.cos(inputs @ directions + phases) * np.float32((2 / FEATURES) ** 0.5)
            return np.hstack([waves, np.ones((len(inputs), 1))], dtype=float)

        self.reference = features(reference)
        self.grams, self.products = [], []
        for group in groups:
            rows = features(group.inputs)
            self.grams.append(rows.T @ rows)
            self.products.append(rows.T @ group.targets)
        self.ranges = np.array([(g.targets.min(axis=0), g.targets.max(axis=0)) for g in groups])

    def predict(self, groups: Sequence[int], penalty: float) -> Array:
        # The last feature is the constant, which is not penalised.
        gram = np.diag([penalty] * FEATURES + [0])
        for at in groups:
            gram += self.grams[at]
        weights = np.linalg.solve(gram, sum(self.products[at] for at in groups))
        ranges = self.ranges[list(groups)]
        return np.clip(self.reference @ weights, ranges.min(axis=(0, 1)), ranges.max(axis=(0, 1)))
