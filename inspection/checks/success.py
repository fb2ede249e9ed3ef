"""Does the vendor mark the attempt as failed, and does the buyer want such attempts?"""

from inspection.checks import Check, CheckResult, Measured, Settings, finding
from inspection.episodes import Entry
from inspection.readers.naming import success_of

SUCCEEDED = finding("pass", "it is marked as successful")
UNMARKED = finding("not_checked", "the recording does not say whether the attempt succeeded")
# By the profile's `failed_attempts`.
FAILED = {
    None: finding(
        "warn", "it is marked as failed, and counts unless the plan or profile says otherwise"
    ),
    "wanted": finding("pass", "it is marked as failed, and failed attempts are wanted"),
    "unwanted": finding("fail", "it is marked as failed, and failed attempts are not wanted"),
}


def judge(episodes: list[Measured], settings: Settings) -> CheckResult:
    marks = [_mark(episode.entry) for episode in episodes]
    findings = {True: SUCCEEDED, None: UNMARKED, False: FAILED[settings.profile.failed_attempts]}
    hours = [e.rows["hours"] for e, mark in zip(episodes, marks, strict=True) if mark is False]
    return CheckResult(
        [findings[mark] for mark in marks],
        facts={
            "failed_attempts": {
                "episodes": len(hours),
                "hours": sum(filter(None, hours), 0.0) if any(hours) or not hours else None,
                "marked": len(marks) - marks.count(None),
            }
        },
    )


def _mark(entry: Entry) -> bool | None:
    """An episode that an earlier release listed has the mark only among its labels."""
    return success_of(entry.labels) if entry.success is None else entry.success


CHECK = Check(name="success", title="Marked as failed", judge=judge)
