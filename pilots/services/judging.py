"""The job that judges all of a delivery's measurements together, whatever order they came in."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import median
from typing import Any

from django.db.models import F, Q

import inspection
from core.services.runs import Run
from inspection.channels import is_gripper
from pilots.models import Batch, Chunk, Delivery, Episode, Reading
from pilots.rules import conventions, statistics
from pilots.rules.plan import Plan
from pilots.services import chunks, results
from pilots.services.measuring import in_parts, microseconds, save_all
from pilots.services.transactions import log

Status = Episode.Status
JUDGED = ("microseconds", "fingerprint", "checked", "failed")


def judge(run: Run, chunk: Chunk) -> None:
    delivery = chunk.delivery
    with chunks.writing(run, chunk):
        Delivery.objects.filter(pk=delivery.pk).update(judgement=F("judgement") + 1)
        ticket = delivery.judgement + 1
    measured = Reading.objects.filter(episode__delivery=delivery, rows__isnull=False)
    readings = list(measured.select_related("episode").order_by("episode__batch", "episode__index"))
    summary: dict[str, Any] = {}
    if readings:
        report = _report(delivery, readings)
        for part in in_parts(list(_apply(delivery, readings, report))):
            with chunks.writing(run, chunk):
                if delivery.judgement != ticket:
                    break
                save_all([reading.episode for reading in part], *JUDGED)
                save_all([_findings_alone(reading) for reading in part], "findings")
        summary = _summary(readings, report)
    with chunks.writing(run, chunk):
        if delivery.judgement == ticket:
            delivery.report = summary
            delivery.save(update_fields=["report"])
        chunks.finish(chunk)
        results.recompute(delivery)
        if not delivery.is_inspecting:
            text = f"finished inspecting {delivery.in_words}"
            manifest, durations = delivery.report.get("manifest", ""), delivery.inputs.durations
            log(None, delivery, "inspection.finished", text, manifest=manifest, durations=durations)


def _report(delivery: Delivery, readings: Sequence[Reading]) -> inspection.Report:
    profile = inspection.Profile.from_json(delivery.profile)
    if (tolerance := delivery.plan.sync_tolerance_ms) is not None:
        thresholds = replace(profile.thresholds, sync_tolerance_ms=tolerance)
        profile = replace(profile, thresholds=thresholds)
    batches = {batch.pk: batch for batch in delivery.batches.filter(state=Batch.State.LISTED)}
    triples = []
    for index, reading in enumerate(readings):
        entry = inspection.Entry.from_json(reading.entry)
        of_batch = f" of batch {batches[reading.episode.batch_id].number}" * (len(batches) > 1)
        entry = replace(entry, index=index, id=entry.id + of_batch)
        triples.append((entry, reading.rows or {}, reading.video))
    declared = _declared(list(batches.values()))
    return inspection.judge(triples, profile=profile, urdf=delivery.urdf or None, declared=declared)


def _declared(batches: Sequence[Batch]) -> dict[str, Any]:
    totals = {
        key: sum(batch.declared.get(key) or 0 for batch in batches) or None
        for key in ("episodes", "frames")
    }
    notes = [note for batch in batches for note in batch.declared.get("notes", [])]
    return batches[0].declared | totals | {"notes": list(dict.fromkeys(notes))}


def _apply(
    delivery: Delivery, readings: Sequence[Reading], report: inspection.Report
) -> Iterator[Reading]:
    """Set each episode's verdict under the plan, and yield those that change."""
    plan, earlier = delivery.plan, _in_other_lots(delivery)
    # Counted as nothing, an unreadable file of unknown length would cost the vendor no yield.
    typical = median([result.hours for result in report.episodes if result.hours] or [0])
    for reading, result in zip(readings, report.episodes, strict=True):
        episode = reading.episode
        length = microseconds(typical if result.hours is None else result.hours)
        repeat = result.duplicate_of is not None or result.fingerprint in earlier
        verdict = (Status.REPEAT, "") if repeat else _verdict(result, plan)
        values = dict(zip(JUDGED, (length, result.fingerprint, *verdict), strict=True))
        findings = {name: finding.to_json() for name, finding in result.checks.items()}
        if findings != reading.findings or any(getattr(episode, k) != v for k, v in values.items()):
            vars(episode).update(values)
            reading.findings = findings
            yield reading


def _verdict(result: inspection.EpisodeResult, plan: Plan) -> tuple[str, str]:
    for name, finding in result.checks.items():
        if finding.outcome == "fail" and name in plan.enforced:
            return Status.REJECTED, name
    unchecked = any(result.checks[name].outcome == "not_checked" for name in plan.must_run)
    return Status.UNVERIFIED if unchecked else Status.USABLE, ""


def _in_other_lots(delivery: Delivery) -> set[str]:
    """The fingerprints that an accepted lot has counted, or an earlier open one holds."""
    if not delivery.is_lot:
        return set()
    earlier = Q(delivery__state=Delivery.State.OPEN, delivery__number__lt=delivery.number)
    accepted = Q(delivery__state=Delivery.State.ACCEPTED) & ~Q(checked=Status.REPEAT)
    lots = delivery.offer.deliveries.filter(kind=delivery.kind)
    paid = Episode.objects.filter(earlier | accepted, delivery__in=lots)
    return set(paid.exclude(fingerprint="").values_list("fingerprint", flat=True))


def _findings_alone(reading: Reading) -> Reading:
    """Spares the upsert the measurements, which it would only write to throw away."""
    return Reading(pk=reading.pk, entry={}, findings=reading.findings)


def _summary(readings: Sequence[Reading], report: inspection.Report) -> dict[str, Any]:
    summary = report.to_json(episodes=False)
    # `Tally` holds the coverage, as it stands after rulings.
    summary["facts"].pop("coverage", None)
    listing = "".join(f"{each.episode.name}\t{each.episode.fingerprint}\n" for each in readings)
    states = [state for each in readings if (state := (each.rows or {}).get("state"))]
    return summary | {
        "manifest": hashlib.sha256(listing.encode()).hexdigest(),
        "streams": _streams(readings),
        "channels": list(dict.fromkeys(name for state in states for name in state["names"])),
        "conventions": _conventions(readings, states),
        "estimate": _estimate(readings),
    }


def _streams(readings: Sequence[Reading]) -> list[str]:
    """Those that most of the readable episodes hold, under the names that specs use."""
    readable = [(each, each.rows) for each in readings if each.rows and "error" not in each.rows]
    counts: dict[str, int] = {}
    for reading, rows in readable:
        depths = [camera["depth"] for camera in rows["cameras"] if not camera["absent"]]
        names = tuple(rows["state"]["names"]) if rows["state"] else ()
        held = {
            "RGB video": not all(depths),
            "Depth": any(depths),
            "Joint states": bool(rows["state"]),
            "Actions": bool(rows["action"]),
            "Gripper state": bool(rows["grippers"]) or _has_gripper(names),
            "Language labels": bool(reading.episode.task),
        }
        for name, present in held.items():
            counts[name] = counts.get(name, 0) + present
    return [name for name, count in counts.items() if 2 * count > len(readable)]


@lru_cache(maxsize=64)
def _has_gripper(names: tuple[str, ...]) -> bool:
    return any(map(is_gripper, names))


def _conventions(readings: Sequence[Reading], states: Sequence[dict[str, Any]]) -> dict[str, str]:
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
    grippers = [gripper for each in readings for gripper in (each.rows or {}).get("grippers", [])]
    return conventions.describe(channels, [g["swings"][0][2] for g in grippers if g.get("swings")])


def _estimate(readings: Sequence[Reading]) -> dict[str, Any] | None:
    """While video is decoded in random order: the yield of the part that is done."""
    filmed = [each for each in readings if each.filmed and each.episode.checked != Status.REPEAT]
    done = [each.episode for each in filmed if each.video is not None]
    total = sum(episode.microseconds for episode in done)
    if not total or len(done) == len(filmed):
        return None
    share = sum(each.microseconds for each in done if each.checked == Status.USABLE) / total
    size = total**2 / sum(episode.microseconds**2 for episode in done)
    low, high = statistics.wilson(share * size, size)
    return {"value": share, "low": low, "high": high, "episodes": len(done)}
