"""Records Meta-World batches, and measures in closed loop what each does for a neural policy.

It imports nothing of Tengate's, and runs in an environment of its own:

    uv venv /tmp/mw && uv pip install -p /tmp/mw metaworld==3.0.0 mujoco==3.3.0 packaging
    /tmp/mw/bin/python benchmarks/probe_metaworld.py OUT push-v3 door-open-v3

`benchmarks.probe agreement OUT` then holds the probe's verdicts against these successes.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import metaworld
import numpy as np
from metaworld.policies import ENV_POLICY_MAP

Episode = tuple[Any, Any]
Policy = Callable[[Any], Any]
SEEDS, ROLLOUTS, STEPS = 3, 10, 1500


class Task:
    def __init__(self, name: str) -> None:
        self.env = metaworld.ALL_V3_ENVIRONMENTS[name]()
        self.env._partially_observable = self.env._freeze_rand_vec = False
        self.env._set_task_called = self.env.seeded_rand_vec = True
        # It was cached with the goal hidden, and would clip the goal to zero.
        del self.env.sawyer_observation_space
        self.expert = ENV_POLICY_MAP[name]()
        # Each reset would simulate the hand's way to the same start, which is half of all the work.
        self.env.reset()
        self.env._reset_hand()
        self.rest = self.env.get_env_state(), self.env.data.mocap_pos.copy()
        self.env._reset_hand = self._place_hand

    def _place_hand(self) -> None:
        self.env.data.mocap_pos[:] = self.rest[1]
        self.env.data.mocap_quat[:] = [1, 0, 1, 0]
        self.env.set_env_state(self.rest[0])

    def run(self, policy: Policy, start: int, limit: int) -> tuple[Episode, bool]:
        self.env.seed(start)
        seen, _ = self.env.reset()
        observations, actions = [], []
        for _ in range(limit):
            observations.append(seen.copy())
            actions.append(np.clip(policy(seen), -1, 1))
            seen, *_, info = self.env.step(actions[-1])
            if info["success"]:
                break
        return (np.array(observations), np.array(actions)), bool(info["success"])

    def record(self, starts: list[int]) -> list[Episode]:
        random = np.random.default_rng(starts)

        def noisy(seen: Any) -> Any:
            return self.expert.get_action(seen.copy()) + random.normal(0, 0.1, 4)

        runs = [self.run(noisy, start, 200) for start in starts]
        if sum(won for _, won in runs) < len(runs) / 2:
            raise SystemExit("The scripted policy fails at this task.")
        return [episode for episode, _ in runs]


def train(episodes: list[Episode], seed: int) -> Policy:
    """Two hidden layers of 128, by Adam on the squared error."""
    random = np.random.default_rng(seed)
    x, y = (np.concatenate(part).astype("f4") for part in zip(*episodes, strict=True))
    mean, scale = x.mean(0), x.std(0) + 0.01
    x = (x - mean) / scale
    sizes = list(pairwise((x.shape[1], 128, 128, y.shape[1])))
    weights = [random.normal(0, size[0] ** -0.5, size).astype("f4") for size in sizes]
    biases = [np.zeros(size[1], "f4") for size in sizes]
    moments = [[np.zeros_like(each), np.zeros_like(each)] for each in (*weights, *biases)]

    def forward(rows: Any) -> list[Any]:
        layers = [rows]
        for weight, bias in zip(weights[:-1], biases, strict=False):
            layers.append(np.maximum(layers[-1] @ weight + bias, 0))
        return [*layers, layers[-1] @ weights[-1] + biases[-1]]

    for step in range(1, STEPS + 1):
        rows = random.integers(len(x), size=64)
        layers = forward(x[rows])
        slopes = [(layers[-1] - y[rows]) / 64]
        for at in (2, 1):
            slopes.insert(0, slopes[0] @ weights[at].T * (layers[at] > 0))
        gradients = [layers[at].T @ slopes[at] for at in range(3)] + [s.sum(0) for s in slopes]
        rate = 2e-3 * (1 - step / STEPS) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for value, gradient, (first, second) in zip(
            (*weights, *biases), gradients, moments, strict=True
        ):
            # The small constants keep dead units out of the slow subnormal numbers.
            first += 0.1 * (gradient + 1e-15 - first)
            second += 0.001 * (gradient**2 + 1e-20 - second)
            value -= rate * first / (np.sqrt(second) + 1e-8)
    return lambda seen: forward((seen - mean) / scale)[-1]


def measure(name: str, out: Path) -> None:
    task = Task(name)
    reference = task.record(list(range(10)))
    varied = task.record(list(range(100, 140)))
    batches = {
        "reference": reference,
        "baseline": task.record(list(range(20, 24))),
        "varied": varied,
        "narrow": task.record([50] * 40),
        "mirrored": [(seen, action * [1, 1, 1, -1]) for seen, action in varied],
        "swapped": [(seen, action[:, [1, 0, 2, 3]]) for seen, action in varied],
    }
    limit = int(1.5 * max(len(seen) for seen, _ in batches["reference"]))
    successes: dict[str, list[int]] = {}
    for batch in list(batches)[1:]:
        episodes = batches["baseline"] + (batches[batch] if batch != "baseline" else [])
        for seed in range(SEEDS):
            policy, first = train(episodes, seed), 1000 + seed * ROLLOUTS
            won = sum(task.run(policy, first + n, limit)[1] for n in range(ROLLOUTS))
            successes.setdefault(batch, []).append(won)
    arrays: dict[str, Any] = {
        f"{batch}/{at}": np.hstack(episode)
        for batch, episodes in batches.items()
        for at, episode in enumerate(episodes)
    }
    np.savez(out / f"{name}.npz", **arrays)
    (out / f"{name}.json").write_text(json.dumps({"rollouts": ROLLOUTS, "successes": successes}))
    print(name, successes, f"{time.process_time():.0f} CPU s so far", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for each in sys.argv[2:]:
        measure(each, Path(sys.argv[1]))
