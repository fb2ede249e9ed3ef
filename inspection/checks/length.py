"""Is the episode far shorter or longer than others of its task?"""

import math
from collections import defaultdict
from statistics import median

from inspection.checks import UNREADABLE, Check, CheckResult, Measured, finding, rigs
from inspection.checks.findings import Finding
from inspection.profile import Profile

MIN_EPISODES = 5
DEVIATIONS = 3.5


def judge(episodes: list[Measured], profile: Profile) -> list[Finding]:
    timed = all(episode.rows["hours"] for episode in episodes if _has_length(episode))

    def size(episode: Measured) -> float:
        hours = episode.rows["hours"]
        return hours * 3600 if timed and hours else max(episode.rows["frames"], 1)

    # One robot may need far longer for a task than another.
    groups = rigs.comparison_groups(episodes)
    tasks = [(group.robot, e.entry.task) for e, group in zip(episodes, groups, strict=True)]
    by_task: dict[tuple[str, str], list[float]] = defaultdict(list)
    for episode, task in zip(episodes, tasks, strict=True):
        if _has_length(episode):
            by_task[task].append(math.log(size(episode)))
    # The floor matters for episodes ended by a timer, which have almost no spread.
    floor = math.log(profile.thresholds.length_factor)
    norms = {}
    for task, sizes in by_task.items():
        if len(sizes) >= MIN_EPISODES:
            middle = median(sizes)
            spread = 1.4826 * median(abs(value - middle) for value in sizes)
            norms[task] = (middle, max(DEVIATIONS * spread, floor))

    def result(episode: Measured, task: tuple[str, str]) -> Finding:
        if not _has_length(episode):
            return (
                finding("not_checked", "it holds no robot streams or video")
                if episode.readable
                else UNREADABLE
            )
        if task not in norms:
            clause = f"its task has fewer than {MIN_EPISODES} episodes to compare"
            return finding("not_checked", clause)
        middle, allowed = norms[task]
        off = math.log(size(episode)) - middle
        usual = f"{math.exp(middle):.1f} s" if timed else f"{math.exp(middle):.0f} frames"
        clause = f"it is {math.exp(off):.2f} times its task's median of {usual}"
        return finding("fail" if abs(off) > allowed + 1e-9 else "pass", clause)

    return [result(episode, task) for episode, task in zip(episodes, tasks, strict=True)]


def _has_length(episode: Measured) -> bool:
    rows = episode.rows
    return episode.readable and bool(rows["state"] or rows["action"] or rows["cameras"])


CHECK = Check(
    name="length",
    title="Length",
    judge=lambda episodes, settings: CheckResult(judge(episodes, settings.profile)),
)
