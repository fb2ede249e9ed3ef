"""Policy trials with their breakdown by task, from a sheet or from LeRobot's evaluation."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from core.documents import UNSTORABLE, Document
from core.errors import DomainError
from pilots.rules import tables
from pilots.rules.evidence import Count, PairedTrials, PilotInputs, Thresholds, Trials
from pilots.rules.metrics import Metric, evaluate
from sheets import Table

ARMS = ("candidate", "baseline")
MOST_TASKS = 100


class Rollout(NamedTuple):
    task: str
    success: bool
    #: What it started from, if the file says: rollouts that share it can be paired.
    seed: int | None = None


class TrialResults(Document):
    overall: Trials | PairedTrials
    tasks: dict[str, Trials] = {}


def arms(trials: Trials | PairedTrials) -> Trials:
    if isinstance(trials, Trials):
        return trials
    pairs = trials.both + trials.candidate_only + trials.baseline_only + trials.neither
    return Trials(
        candidate=Count(hits=trials.both + trials.candidate_only, total=pairs),
        baseline=Count(hits=trials.both + trials.baseline_only, total=pairs),
    )


def delta(trials: Trials | PairedTrials, thresholds: Thresholds) -> Metric:
    return evaluate(PilotInputs(thresholds=thresholds, trials=trials)).metric("policy_delta")


def require_both_policies(trials: Trials | PairedTrials) -> None:
    """An import replaces the one before it, so it must be able to stand alone."""
    counted = arms(trials)
    missing = [arm for arm in ARMS if not getattr(counted, arm).total]
    if len(missing) == len(ARMS):
        raise DomainError("The sheet holds no trials.")
    if missing:
        raise DomainError(
            f"The sheet holds no trials of the {missing[0]}. Put both policies in one sheet."
        )


def from_table(table: Table) -> TrialResults:
    overall = tables.trials(table)
    require_both_policies(overall)
    candidate, baseline = (
        [Rollout(row["task"] or "", row["success"]) for row in table.rows if row["policy"] == arm]
        for arm in ARMS
    )
    return TrialResults(overall=overall, tasks=_by_task(candidate, baseline))


def from_rollouts(
    candidate: Sequence[Rollout], baseline: Sequence[Rollout], *, same_seed: bool = False
) -> TrialResults:
    """Paired where both policies ran from the very same seeds.

    Older results by task name none. LeRobot counts each task's seeds up from one, so with
    `same_seed` their order pairs them.
    """
    tasks, base_tasks = ({each.task for each in arm} - {""} for arm in (candidate, baseline))
    if tasks and base_tasks and (odd := tasks ^ base_tasks):
        message = f"Only one of the policies ran “{min(odd)}”. Both need the same evaluation set."
        raise DomainError.at("baseline", message)
    new, old = (_by_seed(arm, same_seed) for arm in (candidate, baseline))
    overall: Trials | PairedTrials = _counted(candidate, baseline)
    if new.keys() == old.keys() and len(new) == len(candidate) == len(baseline):
        pairs = [(new[key], old[key]) for key in new]
        overall = PairedTrials(
            both=pairs.count((True, True)),
            candidate_only=pairs.count((True, False)),
            baseline_only=pairs.count((False, True)),
            neither=pairs.count((False, False)),
        )
    elif same_seed:
        raise DomainError.at("same_seed", "These files differ in their seeds or numbers of trials.")
    return TrialResults(overall=overall, tasks=_by_task(candidate, baseline))


def _by_seed(arm: Sequence[Rollout], by_order: bool) -> dict[tuple[str, int], bool]:
    found = {}
    places: Counter[str] = Counter()
    for each in arm:
        places[each.task] += 1
        if each.seed is not None or by_order:
            found[each.task, -places[each.task] if each.seed is None else each.seed] = each.success
    return found


def read_eval_info(content: bytes, field: str) -> list[Rollout]:
    """LeRobot's `eval_info.json`: `per_episode`, or `per_task` since its multi-task evaluation."""
    try:
        rollouts = _rollouts(json.loads(content))
    except json.JSONDecodeError as error:
        raise DomainError.at(
            field, f"This file is not valid JSON, at line {error.lineno}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise DomainError.at(field, "This file is not valid JSON.") from error
    except (KeyError, TypeError, AttributeError) as error:
        message = "This is not an eval_info.json: it needs per_episode or per_task results."
        raise DomainError.at(field, message) from error
    if not rollouts:
        raise DomainError.at(field, "This file holds no trials.")
    if not all(each.success in (0, 1) for each in rollouts):
        raise DomainError.at(field, "Each trial's success must be true or false.")
    return [each._replace(success=bool(each.success)) for each in rollouts]


def _rollouts(info: dict[str, Any]) -> list[Rollout]:
    if "per_episode" in info:
        return [Rollout("", each["success"], _seed(each)) for each in info["per_episode"]]
    return [rollout for task in info["per_task"] for rollout in _of_task(task)]


def _of_task(task: dict[str, Any]) -> list[Rollout]:
    """LeRobot 0.7.1 lists each trial with its seed. Earlier versions give the outcomes alone."""
    name = UNSTORABLE.sub("", f"{task['task_group']} {task['task_id']}")[:200]
    if trials := task["metrics"].get("per_episode"):
        return [Rollout(name, each["success"], _seed(each)) for each in trials]
    return [Rollout(name, success) for success in task["metrics"]["successes"]]


def _seed(trial: dict[str, Any]) -> int | None:
    """Other tools rewrite 7 as 7.0 or "7"."""
    text = str(trial.get("seed")).removesuffix(".0")
    return int(text) if text.isdecimal() else None


def _counted(candidate: Sequence[Rollout], baseline: Sequence[Rollout]) -> Trials:
    new, old = (
        Count(hits=sum(each.success for each in arm), total=len(arm))
        for arm in (candidate, baseline)
    )
    return Trials(candidate=new, baseline=old)


def _by_task(candidate: Sequence[Rollout], baseline: Sequence[Rollout]) -> dict[str, Trials]:
    tasks: dict[str, tuple[list[Rollout], list[Rollout]]] = defaultdict(lambda: ([], []))
    for place, arm in enumerate((candidate, baseline)):
        for each in arm:
            if each.task:
                tasks[each.task][place].append(each)
    largest = sorted(tasks, key=lambda name: -sum(map(len, tasks[name])))[:MOST_TASKS]
    return {name: _counted(*tasks[name]) for name in largest}
