"""Each episode's verdict under a plan. The server and `tengate inspect --spec` both call this."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import inspection
from inspection.checks import copies
from inspection.checks.registry import cause_of_loss, left_unchecked
from inspection.copies.pairs import Sketch
from inspection.steps.unread_files import merged
from pilots.rules import delivery_summary, timing
from pilots.rules.plan import Plan
from pilots.rules.readings import (
    NEED_ATTENTION,
    REJECTED,
    REPEAT,
    UNVERIFIED,
    USABLE,
    Judged,
    StoredReading,
    flagged,
    microseconds,
)

COPIES = copies.CHECK.name


class ListedBatch(NamedTuple):
    number: int
    sha256: str
    declared: dict[str, Any]


@dataclass(frozen=True)
class Judgement:
    plan: Plan
    readings: Sequence[StoredReading]
    #: Without what was sent again, which is only matched with its original and moves no figure.
    distinct: Sequence[StoredReading]
    #: On the distinct readings.
    report: inspection.Report
    #: With a result for each reading.
    whole: inspection.Report

    def verdicts(
        self, is_repeat: Callable[[int, inspection.EpisodeResult], bool]
    ) -> Iterator[Judged]:
        """`is_repeat` is given each reading's key and its result."""
        sense = delivery_summary.ways(self.distinct).get("gripper_sense", "")
        distinct = {each.pk for each in self.distinct}
        for reading, result in zip(self.readings, self.whole.episodes, strict=True):
            length = microseconds(result.hours)
            repeat = reading.pk not in distinct or is_repeat(reading.pk, result)
            checked, failed = (REPEAT, "") if repeat else _verdict(result, self.plan)
            timed = timing.check_recording(reading.rows, sense)
            idle = result.idle_hours
            yield Judged(
                length,
                result.fingerprint,
                checked,
                failed,
                list(timed) if timed else None,
                None if idle is None else min(microseconds(idle), length),
                min(microseconds(result.long_pause_hours), length),
                flagged(name for name, it in result.checks.items() if it.outcome in NEED_ATTENTION),
            )


def judge(
    readings: Sequence[StoredReading],
    batches: Sequence[ListedBatch],
    *,
    plan: Plan,
    checks: Sequence[str],
    profile: inspection.Profile,
    urdf: str,
    earlier: Sequence[Sketch] = (),
    files: dict[str, Any] | None = None,
) -> Judgement:
    """`readings` are in the order of delivery, and their entries are renumbered in place."""
    resent = _resent(batches, readings)
    distinct = [each for each in readings if each.pk not in resent]
    for index, each in enumerate(readings):
        of_batch = f" of batch {each.batch}" * (len(batches) > 1)
        each.entry = replace(each.entry, index=index, id=each.entry.id + of_batch)
    declared = _declared(batches, readings, distinct)

    def judged(some: Sequence[StoredReading], names: Sequence[str]) -> inspection.Report:
        return inspection.judge(
            ((each.entry, each.rows, each.video) for each in some),
            profile=profile_under(plan, profile),
            urdf=urdf or None,
            declared=declared,
            files=files,
            checks=names,
            earlier=earlier,
        )

    report = whole = judged(distinct, checks)
    if resent:
        whole = judged(readings, [name for name in checks if name == COPIES])
        own = {result.index: result for result in report.episodes}
        facts = report.facts.copy()
        facts["duplicates"] = whole.facts["duplicates"]
        facts["split_overlap"] = whole.facts["split_overlap"]
        episodes = [own.get(result.index, result) for result in whole.episodes]
        report, whole = replace(report, facts=facts), replace(whole, episodes=episodes)
    return Judgement(plan, readings, distinct, report, whole)


def profile_under(plan: Plan, profile: inspection.Profile) -> inspection.Profile:
    """With what the plan says in place of the profile's own."""
    thresholds = profile.thresholds
    if (tolerance := plan.sync_tolerance_ms) is not None:
        thresholds = replace(thresholds, sync_tolerance_ms=tolerance)
    if plan.max_pause_s is not None:
        thresholds = replace(thresholds, max_pause_s=float(plan.max_pause_s))
    failed_attempts = plan.failed_attempts or profile.failed_attempts
    return replace(profile, thresholds=thresholds, failed_attempts=failed_attempts)


def is_repeat(result: inspection.EpisodeResult, paid: Container[str], *, excusable: bool) -> bool:
    """`paid` holds fingerprints. Only an altered copy can be excused, never an exact one."""
    excused = excusable and result.pair is not None and result.pair.kind != "exact"
    return result.fingerprint in paid or (result.duplicate_of is not None and not excused)


def unchecked(result: inspection.EpisodeResult, plan: Plan) -> list[str]:
    """The checks that had to run on the episode, and did not."""
    return [name for name in plan.must_run if left_unchecked(name, result.checks[name].outcome)]


def _verdict(result: inspection.EpisodeResult, plan: Plan) -> tuple[str, str]:
    if cause := cause_of_loss(result.checks, plan.enforced):
        return REJECTED, cause
    return UNVERIFIED if unchecked(result, plan) else USABLE, ""


def _resent(batches: Sequence[ListedBatch], readings: Sequence[StoredReading]) -> set[int]:
    """The keys of exact repeats. One that cannot be read is known only by its batch's hash."""
    hashes = {batch.number: batch.sha256 for batch in batches}
    firsts: dict[object, int] = {}
    found = set()
    for each in readings:
        file = hashes.get(each.batch)
        mark = each.rows["fingerprint"] or (file and (file, each.entry.index)) or each.pk
        if firsts.setdefault(mark, each.pk) != each.pk:
            found.add(each.pk)
    return found


def _declared(
    batches: Sequence[ListedBatch],
    readings: Sequence[StoredReading],
    distinct: Sequence[StoredReading],
) -> dict[str, Any]:
    """What the batches declare together, less what was sent again."""
    only_repeats = {each.batch for each in readings} - {each.batch for each in distinct}
    claims = [batch.declared for batch in batches if batch.number not in only_repeats]
    kept = {each.pk for each in distinct}
    again = [each for each in readings if each.pk not in kept and each.batch not in only_repeats]
    less = {"episodes": len(again), "frames": sum(each.rows["frames"] for each in again)}
    totals: dict[str, Any] = {
        key: max(sum(claim.get(key) or 0 for claim in claims) - number, 0) or None
        for key, number in less.items()
    }
    notes = [note for claim in claims for note in claim.get("notes", [])]
    unread = [group for claim in claims for group in claim.get("files_not_inspected", [])]
    return totals | {
        "fps": min(filter(None, (claim.get("fps") for claim in claims)), default=None),
        "robot": ", ".join(dict.fromkeys(filter(None, (claim.get("robot") for claim in claims)))),
        "cameras": {name: size for c in claims for name, size in c.get("cameras", {}).items()},
        "files_not_inspected": merged(unread),
        "notes": list(dict.fromkeys(notes)),
    }
