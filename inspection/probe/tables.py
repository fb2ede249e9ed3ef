"""Examples as tables of numbers, on the scale of the reference episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inspection.episodes import Array
from inspection.signals.channels import layout
from inspection.worker.examples import Examples

#: How much each input counts in the distance between two moments. More of the motion would teach
#: the policy to go on as it was moving, which any batch can teach.
WEIGHTS = {"state": 0.6, "motion": 0.4, "scene": 0.8, "picture": 0.8}
#: In standard deviations. An input further out is simply far away.
FURTHEST = 6
STILL = 1e-6


class Table(NamedTuple):
    inputs: Array
    #: Rows × (steps × channels).
    targets: Array
    #: The next action as it was recorded.
    actions: Array
    #: The place of each row's episode among those given.
    episodes: Array

    def rows(self, chosen: Array) -> "Table":
        return Table(*(column[chosen] for column in self))

    def thinned(self, most: int, random: np.random.Generator) -> "Table":
        count = len(self.episodes)
        return self if count <= most else self.rows(np.sort(random.permutation(count)[:most]))


class Scale:
    """Fixed by the reference alone, so that no candidate moves the measure it is judged by."""

    def __init__(self, reference: Sequence[Examples], inputs: Sequence[str]) -> None:
        self.inputs = {}
        for name in inputs:
            values = _stacked(reference, name)
            spread = _spread(values)
            size = max(float(np.linalg.norm(values.std(axis=0) / spread)), 1)
            self.inputs[name] = (values.mean(axis=0), spread, WEIGHTS[name] / size)
        self.positions = _position_commands(reference)
        moves = self._moves(reference)
        flat = moves.reshape(-1, moves.shape[2])
        self.centre, self.spread = flat.mean(axis=0), _spread(flat)

    def table(self, episodes: Sequence[Examples]) -> Table:
        inputs = [
            np.clip((_stacked(episodes, name) - centre) / spread, -FURTHEST, FURTHEST) * weight
            for name, (centre, spread, weight) in self.inputs.items()
        ]
        targets = (self._moves(episodes) - self.centre) / self.spread
        return Table(
            np.hstack(inputs).astype(np.float32),
            targets.reshape(len(targets), -1).astype(np.float32),
            np.vstack([each.actions[:, 0] for each in episodes]).astype(float),
            np.repeat(np.arange(len(episodes)), [len(each.actions) for each in episodes]),
        )

    def _moves(self, episodes: Sequence[Examples]) -> Array:
        """A position is taken from where the joint is, or copying the state would score well."""
        actions = np.vstack([each.actions for each in episodes]).astype(float)
        state = _stacked(episodes, "state")
        for reading, command in self.positions:
            actions[:, :, command] -= state[:, reading, None]
        return actions


def _stacked(episodes: Sequence[Examples], name: str) -> Array:
    return np.vstack([each.inputs[name] for each in episodes]).astype(float)


def _spread(values: Array) -> Array:
    """At least half the usual one, so that the noise of a resting joint is not blown up."""
    spread = values.std(axis=0)
    moving = spread[spread > STILL]
    return np.maximum(spread, np.median(moving) / 2 if len(moving) else 1)


def _position_commands(reference: Sequence[Examples]) -> list[tuple[int, int]]:
    """The columns of the state and of the action where the one stays near the other."""
    first, state = reference[0], _stacked(reference, "state")
    action = np.vstack([each.actions[:, 0] for each in reference])
    pairs = layout(tuple(first.state_names), tuple(first.action_names), ()).commands
    found = {
        j: i
        for i, j in pairs.items()
        if np.abs(action[:, j] - state[:, i]).mean()
        < np.abs(action[:, j] - action[:, j].mean()).mean() / 2
    }
    return [(i, j) for j, i in found.items()]
