"""The job that judges all of a delivery's measurements together, whatever order they came in."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import F

import inspection
from core.services.runs import Run
from pilots.models import Batch, Chunk, Delivery, Episode, Reading
from pilots.rules import delivery_summary, judgement, lag_series
from pilots.rules.readings import Judged as Judged
from pilots.rules.readings import StoredReading
from pilots.services import chunks, results, stored_readings
from pilots.services.copies import Comparison
from pilots.services.measuring import in_parts, save_all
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
        listed = delivery.batches.filter(state=Batch.State.LISTED)
        found = judgement.judge(
            readings,
            [judgement.ListedBatch(each.number, each.sha256, each.declared) for each in listed],
            plan=delivery.plan,
            checks=delivery.checks,
            profile=inspection.Profile.from_json(delivery.profile),
            urdf=delivery.urdf,
            earlier=copies.earlier,
        )
        copies.add(readings, found.whole)
        verdicts = list(found.verdicts(copies.is_repeat))
        for part in in_parts(list(zip(readings, verdicts, found.whole.episodes, strict=True))):
            changed, pairs = list(_changed(part)), copies.changed(each.pk for each, _, _ in part)
            if changed or pairs:
                with chunks.writing(run, chunk):
                    if delivery.judgement != attempt:
                        break
                    save_all([episode for episode, _ in changed], *Judged._fields)
                    save_all([findings for _, findings in changed], "findings")
                    copies.save(pairs)
        judged = list(zip(readings, verdicts, strict=True))
        summary = delivery_summary.summarise(found.report, judged, found.distinct)
        summary["lag_series"] = lag_series.summarise(found.distinct, found.report.episode_lags)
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
