"""Trains the policy with and without a candidate, and gives the change in error its interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspection.episodes import Array
from inspection.probe.policy import PENALTIES, Neighbours, Regression, nearest_mean
from inspection.probe.tables import Table
from inspection.worker.examples import HORIZON

GROUPS = 8
TRAININGS = 3
#: Added to each error, in spreads of the action, so that a ratio of two perfect fits is one.
LEAST_ERROR = 0.005


@dataclass(frozen=True)
class Errors:
    """Mean absolute errors on the reference. Each array holds all channels as one, then each."""

    without: Array
    with_it: Array
    #: Of the best constant action.
    guessing: float
    #: Half the width of the 95% interval of the logarithm of their ratio.
    margin: Array

    @property
    def change(self) -> Array:
        return self.with_it / self.without - 1

    @property
    def low(self) -> Array:
        return (self.change + 1) * np.exp(-self.margin) - 1

    @property
    def high(self) -> Array:
        return (self.change + 1) * np.exp(self.margin) - 1


def errors(
    reference: Table, baseline: Table, candidate: Table, random: np.random.Generator
) -> Errors:
    old, new = _grouped(baseline, random), _grouped(candidate, random)
    groups = [*old, *new]
    neighbours = [Neighbours.among(g.inputs, g.targets, reference.inputs) for g in groups]
    regressions = [Regression(groups, reference.inputs, random) for _ in range(TRAININGS)]

    def train(chosen: Sequence[int], penalties: Sequence[float], times: int) -> tuple[Array, float]:
        """Trainings × episodes × channels, at the penalty that suits these groups best."""
        near = nearest_mean([neighbours[at] for at in chosen])

        def error(regression: Regression, penalty: float) -> Array:
            return _by_episode(reference, (near + regression.predict(chosen, penalty)) / 2)

        first = {penalty: error(regressions[0], penalty) for penalty in penalties}
        best = min(first, key=lambda penalty: first[penalty][:, 0].mean())
        return np.array([first[best], *(error(r, best) for r in regressions[1:times])]), best

    every = range(len(groups))
    without, _ = train(every[: len(old)], PENALTIES, TRAININGS)
    with_it, penalty = train(every, PENALTIES, TRAININGS)
    before, after = without.mean(axis=(0, 1)), with_it.mean(axis=(0, 1))

    by_reference = with_it.mean(axis=0) / after - without.mean(axis=0) / before
    by_training = np.log(with_it.mean(axis=1) / without.mean(axis=1))
    # A jackknife: the candidate again, without each group of its episodes in turn.
    by_draw = np.log(
        [
            train([at for at in every if at != left], [penalty], 1)[0].mean(axis=(0, 1))
            for left in every[len(old) :]
        ]
    )
    margin = _margin(
        (by_reference.var(axis=0, ddof=1) / len(by_reference), len(by_reference) - 1),
        (by_training.var(axis=0, ddof=1), TRAININGS - 1),
        (by_draw.var(axis=0) * (len(new) - 1), len(new) - 1),
    )
    guessing = _by_episode(reference, np.median(reference.targets, axis=0))[:, 0].mean()
    return Errors(before, after, float(guessing), margin)


def _grouped(table: Table, random: np.random.Generator) -> list[Table]:
    """Whole episodes, since the rows of one are much alike."""
    episodes, places = np.unique(table.episodes, return_inverse=True)
    group = (random.permutation(len(episodes)) % GROUPS)[places]
    return [table.rows(group == at) for at in range(min(GROUPS, len(episodes)))]


def _by_episode(reference: Table, predicted: Array) -> Array:
    misses = np.abs(predicted - reference.targets)
    misses = misses.reshape(len(misses), len(HORIZON), -1).mean(axis=1)
    _, starts, counts = np.unique(reference.episodes, return_index=True, return_counts=True)
    channels = np.add.reduceat(misses, starts) / counts[:, None] + LEAST_ERROR
    return np.column_stack([channels.mean(axis=1), channels])


def _margin(*parts: tuple[Array, int]) -> Array:
    """From independent variances, each with its degrees of freedom, as Welch combines them."""
    total = np.sum([variance for variance, _ in parts], axis=0) + 1e-12
    inverse = np.sum([(variance / total) ** 2 / freedom for variance, freedom in parts], axis=0)
    # Student's t at 97.5%, as a series in one over the degrees of freedom.
    return np.polyval([1.59, 2.556, 2.823, 2.372, 1.96], inverse) * np.sqrt(total)
