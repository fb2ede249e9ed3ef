"""What the checks found on an episode, worst first, without telling a blind auditor its task."""

from typing import NamedTuple

from inspection.checks import metadata
from pilots.models.episodes import StoredFindings
from pilots.rules.plan import CHECKS
from pilots.rules.readings import NEED_ATTENTION

ORDER = (*NEED_ATTENTION, "not_checked", "pass")
WITHHELD = "The details may name the task, so they are hidden until you have audited the labels."


class NamedFinding(NamedTuple):
    check: str
    outcome: str
    reason: str
    #: Whether it names stretches of the episode, and so has marks on the timeline.
    is_marked: bool


def readable(findings: StoredFindings, *, is_blind: bool) -> StoredFindings:
    """The metadata check quotes the tasks about which a delivery's files disagree.

    It only warns of that. So the reason for a rejection, which appeals and the vendor's report
    repeat, names no task.
    """
    found = findings.get(metadata.CHECK.name)
    if is_blind and found and found["outcome"] in NEED_ATTENTION and "task" in found["reason"]:
        return findings | {metadata.CHECK.name: {**found, "reason": WITHHELD}}
    return findings


def worst_first(findings: StoredFindings) -> list[NamedFinding]:
    named = [
        NamedFinding(check, found["outcome"], found["reason"], bool(found["frames"]))
        for check in CHECKS
        if (found := findings.get(check))
    ]
    return sorted(named, key=lambda each: ORDER.index(each.outcome))


def warnings(findings: StoredFindings, cause: str) -> list[NamedFinding]:
    """With the failures that are not the episode's cause: those overruled or not enforced."""
    found = worst_first(findings)
    return [each for each in found if each.outcome in NEED_ATTENTION and each.check != cause]
