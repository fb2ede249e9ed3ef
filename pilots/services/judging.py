"""The job that judges all of a delivery's measurements together, whatever order they came in."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import F

import inspection
from core.services.runs import Run
from inspection.checks.registry import cause_of_loss, left_unchecked
from inspection.steps.unread_files import merged
from pilots.models import Batch, Chunk, Delivery, Episode, Reading
from pilots.rules import timing
from pilots.rules.plan import Plan
from pilots.selectors.copies import CHECK as COPIES
from pilots.services import chunks, delivery_summary, results, stored_readings
from pilots.services.copies import Comparison
from pilots.services.delivery_summary import Judged as Judged
from pilots.services.measuring import in_parts, microseconds, save_all
from pilots.services.stored_readings import StoredReading
from pilots.services.transactions import log

Status = Episode.Status


def judge(run: Run, chunk: Chunk) -> None:
    delivery = chunk.delivery
    with chunks.writing(run, chunk):
        Delivery.objects.filter(pk=delivery.pk).update(judgement=F("judgement") + 1)
        attempt = delivery.judgement + 1
    summary: dict[str, Any] = {}
    if readings := list(stored_readings.load(delivery)):
        copies = Comparison(delivery)
        batches = list(delivery.batches.filter(state=Batch.State.LISTED))
        resent = _resent(batches, readings)
        distinct = [each for each in readings if each.pk not in resent]
        report, whole = _reports(delivery, batches, readings, distinct, copies)
        copies.add(readings, whole)
        sense = delivery_summary.ways(distinct).get("gripper_sense", "")
        verdicts = list(_verdicts(delivery.plan, readings, whole, copies, resent, sense))
        for part in in_parts(list(zip(readings, verdicts, whole.episodes, strict=True))):
            changed, pairs = list(_changed(part)), copies.changed(each.pk for each, _, _ in part)
            if changed or pairs:
                with chunks.writing(run, chunk):
                    if delivery.judgement != attempt:
                        break
                    save_all([episode for episode, _ in changed], *Judged._fields)
                    save_all([findings for _, findings in changed], "findings")
                    copies.save(pairs)
        judged = list(zip(readings, verdicts, strict=True))
        summary = delivery_summary.summarise(report, judged, distinct)
    with chunks.writing(run, chunk):
        if delivery.judgement == attempt:
            delivery.report = summary
            delivery.save(update_fields=["report"])
        chunks.finish(chunk)
        results.recompute(delivery)
        if not delivery.is_inspecting:
            text = f"finished inspecting {delivery.in_words}"
            manifest, durations = delivery.report.get("manifest", ""), delivery.inputs.durations
            log(None, delivery, "inspection.finished", text, manifest=manifest, durations=durations)


def _resent(batches: Sequence[Batch], readings: Sequence[StoredReading]) -> set[int]:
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


def _reports(
    delivery: Delivery,
    batches: Sequence[Batch],
    readings: Sequence[StoredReading],
    distinct: Sequence[StoredReading],
    copies: Comparison,
) -> tuple[inspection.Report, inspection.Report]:
    """The report on the `distinct` readings, and one with a result for each of all of them.

    What was sent again is only matched with its original, so that it moves no norm or figure.
    """
    for index, each in enumerate(readings):
        of_batch = f" of batch {each.batch}" * (len(batches) > 1)
        each.entry = replace(each.entry, index=index, id=each.entry.id + of_batch)
    declared = _declared(batches, readings, distinct)

    def judged(some: Sequence[StoredReading], checks: Sequence[str]) -> inspection.Report:
        return inspection.judge(
            ((each.entry, each.rows, each.video) for each in some),
            profile=_profile(delivery),
            urdf=delivery.urdf or None,
            declared=declared,
            checks=checks,
            earlier=copies.earlier,
        )

    report = judged(distinct, delivery.checks)
    if len(distinct) == len(readings):
        return report, report
    whole = judged(readings, [name for name in delivery.checks if name == COPIES])
    own = {result.index: result for result in report.episodes}
    facts = report.facts.copy()
    facts["duplicates"] = whole.facts["duplicates"]
    facts["split_overlap"] = whole.facts["split_overlap"]
    episodes = [own.get(result.index, result) for result in whole.episodes]
    return replace(report, facts=facts), replace(whole, episodes=episodes)


def _profile(delivery: Delivery) -> inspection.Profile:
    profile = inspection.Profile.from_json(delivery.profile)
    if (tolerance := delivery.plan.sync_tolerance_ms) is not None:
        thresholds = replace(profile.thresholds, sync_tolerance_ms=tolerance)
        profile = replace(profile, thresholds=thresholds)
    thresholds = replace(profile.thresholds, max_pause_s=delivery.max_pause_s)
    profile = replace(profile, thresholds=thresholds)
    if delivery.plan.failed_attempts:
        profile = replace(profile, failed_attempts=delivery.plan.failed_attempts)
    return profile


def _declared(
    batches: Sequence[Batch], readings: Sequence[StoredReading], distinct: Sequence[StoredReading]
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


def _verdicts(
    plan: Plan,
    readings: Sequence[StoredReading],
    report: inspection.Report,
    copies: Comparison,
    resent: Collection[int],
    sense: str,
) -> Iterator[Judged]:
    """Each episode's verdict under the plan."""
    for reading, result in zip(readings, report.episodes, strict=True):
        length = microseconds(result.hours)
        repeat = reading.pk in resent or copies.is_repeat(reading.pk, result)
        checked, failed = (Status.REPEAT, "") if repeat else _verdict(result, plan)
        timed = timing.check_recording(reading.rows, sense)
        idle = None if result.idle_hours is None else min(microseconds(result.idle_hours), length)
        paused = min(microseconds(result.long_pause_hours), length)
        timings = list(timed) if timed else None
        yield Judged(length, result.fingerprint, checked, failed, timings, idle, paused)


def _changed(
    part: Sequence[tuple[StoredReading, Judged, inspection.EpisodeResult]],
) -> Iterator[tuple[Episode, Reading]]:
    """The rows to write. The readings hold findings alone, since an upsert writes all it has."""
    keys = [reading.pk for reading, _, _ in part]
    episodes = Episode.objects.order_by().in_bulk(keys)
    before = dict(Reading.objects.filter(pk__in=keys).values_list("pk", "findings"))
    for reading, verdict, result in part:
        episode, values = episodes[reading.pk], verdict._asdict()
        findings = {name: finding.to_json() for name, finding in result.checks.items()}
        if findings != before[reading.pk] or any(
            getattr(episode, k) != v for k, v in values.items()
        ):
            vars(episode).update(values)
            yield episode, Reading(pk=reading.pk, entry={}, findings=findings)


def _verdict(result: inspection.EpisodeResult, plan: Plan) -> tuple[str, str]:
    if cause := cause_of_loss(result.checks, plan.enforced):
        return Status.REJECTED, cause
    unchecked = any(left_unchecked(name, result.checks[name].outcome) for name in plan.must_run)
    return Status.UNVERIFIED if unchecked else Status.USABLE, ""
