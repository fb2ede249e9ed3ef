"""The two shapes in which LeRobot's evaluation has written `eval_info.json`."""

import json

import pytest

from core.errors import DomainError
from pilots.rules import trials
from pilots.rules.evidence import Count, PairedTrials


def by_episode(successes, seed=1000):
    episodes = [
        {"episode_ix": n, "sum_reward": 3.5, "max_reward": 1.0, "success": won}
        | {"seed": seed and seed + n}
        for n, won in enumerate(successes)
    ]
    return read({"per_episode": episodes, "aggregated": {"pc_success": 50.0}, "video_paths": []})


def by_task(*tasks):
    listed = [
        {"task_group": "libero_10", "task_id": n, "metrics": {"successes": won, "video_paths": []}}
        for n, won in tasks
    ]
    return read({"per_task": listed, "per_group": {}, "overall": {"avg_sum_reward": float("nan")}})


def read(info):
    return trials.read_eval_info(json.dumps(info).encode(), "candidate")


def test_results_by_episode_are_paired_only_by_the_same_seeds():
    def overall(seed):
        return trials.from_rollouts(
            by_episode([True, True]), by_episode([True, False], seed)
        ).overall

    assert overall(1000) == PairedTrials(both=1, candidate_only=1, baseline_only=0, neither=0)
    assert overall(2000).baseline == overall(None).baseline == Count(hits=1, total=2)


def test_results_by_task_come_in_any_order_and_are_paired_on_request():
    candidate = by_task((0, [True, False]), (1, [True, True]))
    baseline = by_task((1, [0, 1]), (0, [0.0, 1.0]))
    found = trials.from_rollouts(candidate, baseline)
    assert found.overall.candidate == Count(hits=3, total=4)
    assert found.tasks["libero_10 1"].baseline == Count(hits=1, total=2)
    paired = trials.from_rollouts(candidate, baseline, same_seed=True).overall
    assert paired == PairedTrials(both=1, candidate_only=2, baseline_only=1, neither=0)

    with pytest.raises(DomainError, match="Only one of the policies ran “libero_10 1”"):
        trials.from_rollouts(candidate, by_task((0, [True, False])))
    with pytest.raises(DomainError, match="differ in their seeds or numbers"):
        trials.from_rollouts(candidate, baseline[1:], same_seed=True)


def test_results_by_task_that_list_their_seeds_are_paired_by_them():
    def seeded(*outcomes):
        listed = [{"seed": seed, "success": won} for seed, won in outcomes]
        metrics = {"successes": [won for _, won in outcomes], "per_episode": listed}
        return read({"per_task": [{"task_group": "pusht", "task_id": 0, "metrics": metrics}]})

    candidate = seeded((7, True), (8, False))
    assert candidate == [("pusht 0", True, 7), ("pusht 0", False, 8)]
    paired = trials.from_rollouts(candidate, seeded((8, False), (7, True))).overall
    assert paired == PairedTrials(both=1, candidate_only=0, baseline_only=0, neither=1)

    others = seeded((1, True), (2, False))
    assert trials.from_rollouts(candidate, others).overall.baseline == Count(hits=1, total=2)
    with pytest.raises(DomainError, match="differ in their seeds"):
        trials.from_rollouts(candidate, others, same_seed=True)


@pytest.mark.parametrize(
    ("info", "words"),
    [
        ({"overall": {"pc_success": 80}}, "needs per_episode or per_task"),
        ({"per_task": []}, "holds no trials"),
        ({"per_episode": [{"success": 0.5}]}, "true or false"),
        ([], "needs per_episode or per_task"),
    ],
)
def test_a_file_without_single_results_is_refused(info, words):
    with pytest.raises(DomainError, match=words):
        read(info)
