"""The job that judges all of a delivery's measurements together, whatever order they came in."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple

from django.db.models import F

import inspection
from core.services.runs import Run
from inspection.checks.registry import cause_of_loss, left_unchecked
from inspection.measurement_types import StreamSummary
from inspection.signals.channels import is_gripper
from inspection.steps.unread_files import merged
from pilots.models import Batch, Chunk, Delivery, Episode, Reading
from pilots.rules import conventions, statistics, timing
from pilots.rules.plan import Plan
from pilots.services import chunks, results, stored_readings
from pilots.services.copies import Comparison
from pilots.services.measuring import in_parts, microseconds, save_all
from pilots.services.stored_readings import StoredReading
from pilots.services.transactions import log

Status = Episode.Status


class Judged(NamedTuple):
    """The fields of an episode that judging sets."""

    microseconds: int
    fingerprint: str
    checked: str
    failed: str
    timing: list[int | None] | None
    idle_microseconds: int | None = None
    long_pause_microseconds: int = 0


def judge(run: Run, chunk: Chunk) -> None:
    delivery = chunk.delivery
    with chunks.writing(run, chunk):
        Delivery.objects.filter(pk=delivery.pk).update(judgement=F("judgement") + 1)
        attempt = delivery.judgement + 1
    summary: dict[str, Any] = {}
    if readings := list(stored_readings.load(delivery)):
        copies = Comparison(delivery)
        report = _report(delivery, readings, copies)
        copies.add(readings, report)
        verdicts = list(_verdicts(delivery, readings, report, copies))
        for part in in_parts(list(zip(readings, verdicts, report.episodes, strict=True))):
            changed, pairs = list(_changed(part)), copies.changed(each.pk for each, _, _ in part)
            if changed or pairs:
                with chunks.writing(run, chunk):
                    if delivery.judgement != attempt:
                        break
                    save_all([episode for episode, _ in changed], *Judged._fields)
                    save_all([findings for _, findings in changed], "findings")
                    copies.save(pairs)
        summary = _summary(readings, verdicts, report)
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


def _report(
    delivery: Delivery, readings: Sequence[StoredReading], copies: Comparison
) -> inspection.Report:
    profile = inspection.Profile.from_json(delivery.profile)
    if (tolerance := delivery.plan.sync_tolerance_ms) is not None:
        thresholds = replace(profile.thresholds, sync_tolerance_ms=tolerance)
        profile = replace(profile, thresholds=thresholds)
    thresholds = replace(profile.thresholds, max_pause_s=delivery.max_pause_s)
    profile = replace(profile, thresholds=thresholds)
    if delivery.plan.failed_attempts:
        profile = replace(profile, failed_attempts=delivery.plan.failed_attempts)
    batches = list(delivery.batches.filter(state=Batch.State.LISTED))
    for index, each in enumerate(readings):
        of_batch = f" of batch {each.batch}" * (len(batches) > 1)
        each.entry = replace(each.entry, index=index, id=each.entry.id + of_batch)
    triples, declared = (
        ((each.entry, each.rows, each.video) for each in readings),
        _declared(batches),
    )
    return inspection.judge(
        triples,
        profile=profile,
        urdf=delivery.urdf or None,
        declared=declared,
        checks=delivery.checks,
        earlier=copies.earlier,
    )


def _declared(batches: Sequence[Batch]) -> dict[str, Any]:
    totals: dict[str, Any] = {
        key: sum(batch.declared.get(key) or 0 for batch in batches) or None
        for key in ("episodes", "frames")
    }
    notes = [note for batch in batches for note in batch.declared.get("notes", [])]
    unread = [group for batch in batches for group in batch.declared.get("files_not_inspected", [])]
    totals["files_not_inspected"] = merged(unread)
    return batches[0].declared | totals | {"notes": list(dict.fromkeys(notes))}


def _verdicts(
    delivery: Delivery,
    readings: Sequence[StoredReading],
    report: inspection.Report,
    copies: Comparison,
) -> Iterator[Judged]:
    """Each episode's verdict under the plan."""
    plan = delivery.plan
    sense = _conventions(readings).get("gripper_sense", "")
    # Counted as nothing, an unreadable file of unknown length would cost the vendor no yield.
    typical = median([result.hours for result in report.episodes if result.hours] or [0])
    for reading, result in zip(readings, report.episodes, strict=True):
        length = microseconds(typical if result.hours is None else result.hours)
        repeat = copies.is_repeat(reading.pk, result)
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


def _summary(
    readings: Sequence[StoredReading], verdicts: Sequence[Judged], report: inspection.Report
) -> dict[str, Any]:
    summary = report.to_json(episodes=False)
    # `Tally` holds the coverage, as it stands after rulings.
    summary["facts"].pop("coverage", None)
    judged = list(zip(readings, verdicts, strict=True))
    listing = "".join(f"{each.name}\t{verdict.fingerprint}\n" for each, verdict in judged)
    states = _states(readings)
    return summary | {
        "manifest": hashlib.sha256(listing.encode()).hexdigest(),
        "streams": _streams(readings),
        "channels": list(dict.fromkeys(name for state in states for name in state["names"])),
        "conventions": _conventions(readings),
        "estimate": _estimate(judged),
    }


def _streams(readings: Sequence[StoredReading]) -> list[str]:
    """Those that most of the readable episodes hold, under the names that specs use."""
    readable = [(each, each.rows) for each in readings if "error" not in each.rows]
    counts: dict[str, int] = {}
    for reading, rows in readable:
        depths = [camera["depth"] for camera in rows["cameras"] if not camera["absent"]]
        names = rows["state"]["names"] if rows["state"] else []
        held = {
            "RGB video": not all(depths),
            "Depth": any(depths),
            "Joint states": bool(rows["state"]),
            "Actions": bool(rows["action"]),
            "Gripper state": bool(rows["grippers"]) or any(map(is_gripper, names)),
            "Language labels": bool(reading.entry.task),
        }
        for name, present in held.items():
            counts[name] = counts.get(name, 0) + present
    return [name for name, count in counts.items() if 2 * count > len(readable)]


def _states(readings: Sequence[StoredReading]) -> list[StreamSummary]:
    return [state for each in readings if (state := each.rows.get("state"))]


def _conventions(readings: Sequence[StoredReading]) -> dict[str, str]:
    states = _states(readings)
    alike = [state for state in states[:500] if state["names"] == states[0]["names"]]
    if not alike:
        return {}
    channels = [
        conventions.Channel(
            gripper=is_gripper(name),
            low=min(state["low"][at] for state in alike),
            high=max(state["high"][at] for state in alike),
        )
        for at, name in enumerate(alike[0]["names"])
    ]
    grippers = [gripper for each in readings for gripper in each.rows.get("grippers", [])]
    return conventions.describe(channels, [g["swings"][0][2] for g in grippers if g.get("swings")])


def _estimate(judged: Sequence[tuple[StoredReading, Judged]]) -> dict[str, Any] | None:
    """While video is decoded in random order: the yield of the part that is done."""
    filmed = [(each, v) for each, v in judged if each.filmed and v.checked != Status.REPEAT]
    done = [verdict for each, verdict in filmed if each.video is not None]
    total = sum(episode.microseconds for episode in done)
    if not total or len(done) == len(filmed):
        return None
    usable = [each for each in done if each.checked == Status.USABLE]
    share = sum(each.microseconds - each.long_pause_microseconds for each in usable) / total
    size = total**2 / sum(episode.microseconds**2 for episode in done)
    low, high = statistics.wilson(share * size, size)
    return {"value": share, "low": low, "high": high, "episodes": len(done)}
