"""From a delivery's episodes and evidence to its verdict, and to the purchase's measurements."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from django.db.models import Count, Q, QuerySet, Sum

from pilots import review
from pilots.models import Batch, Delivery, Episode, LoaderTime
from pilots.rules import pipeline, requirements
from pilots.rules.evidence import Breach, Durations, PilotInputs
from pilots.rules.evidence import Count as Matches
from pilots.rules.metrics import PilotResult, evaluate
from pilots.rules.tally import Loss, Slice, Tally
from pilots.services import measurements

Status = Episode.Status
DIMENSIONS = ("operator", "rig", "site", "task")
#: Tasks can be free text, with as many values as there are episodes.
MOST_SLICES = 100


def recompute(delivery: Delivery) -> None:
    """Call it under the purchase's lock, after any change that could move a figure."""
    plan = delivery.plan
    batches = list(delivery.batches.all())
    inspecting = delivery.chunks.filter(done_at=None).exists()
    pending = ["The inspection has not finished."] if inspecting else []
    pending += [f"{b} is not fully uploaded." for b in batches if b.state == Batch.State.UPLOADING]
    durations, tally = _count(delivery.episodes.order_by())
    audit = delivery.label_audits.last()
    trials = delivery.trial_sets.filter(batch=None).last()
    logged = [row.hours for row in delivery.loader_times.all()]
    inputs = PilotInputs(
        thresholds=plan.thresholds,
        durations=durations,
        labels=audit.count if audit else None,
        trials=trials.results.overall if trials else None,
        loader_days=sum(logged, Decimal(0)) / LoaderTime.HOURS_A_DAY if logged else None,
        pending=tuple(pending),
    )
    inputs = review.apply(delivery, inputs)
    metrics = evaluate(inputs)
    measured = requirements.measure(plan.requirements, delivery.report, metrics)
    waivers = {row.requirement: row.reason for row in delivery.waivers.all()}
    breaches = requirements.breaches(measured, metrics, waivers)
    breaches += pipeline.wrong_checksums(_checksums(batches), waivers)
    inputs = inputs.model_copy(update={"breaches": breaches})
    gates = _gates(delivery, batches, metrics, tally, breaches) if plan.pipeline_gates else ()
    inputs = pipeline.held_to(inputs, gates)
    result = evaluate(inputs)
    delivery.verdict = result.verdict
    delivery.computed = {
        "inputs": inputs.to_json(),
        "result": result.to_json(),
        "measured": [item.to_json() for item in measured],
        "tally": tally.to_json(),
        "gates": [gate.to_json() for gate in gates],
        "inspecting": inspecting,
        "self_reported": any(batch.source == Batch.Source.SHEET for batch in batches),
    }
    delivery.save(update_fields=["verdict", "computed"])
    measurements.publish(delivery)


def _gates(
    delivery: Delivery,
    batches: Sequence[Batch],
    metrics: PilotResult,
    tally: Tally,
    breaches: Sequence[Breach],
) -> tuple[pipeline.PipelineGate, ...]:
    latest = {row.condition: row for row in delivery.attestations.select_related("made_by")}
    words = {
        key: (row.holds, f"{row.note} ({row.made_by})")
        for key, row in latest.items()
        # Nobody has vouched for a batch that came after they looked.
        if not row.holds or all(batch.added_at <= row.made_at for batch in batches)
    }
    found = pipeline.findings(delivery.plan, delivery.report, metrics, tally, breaches)
    more = review.gate_conditions(delivery)
    if sums := _checksums(batches).values():
        more["ingest"] = [(pipeline.CHECKSUMS, all(each.hits == each.total for each in sums))]
    return pipeline.gates(found, words, more)


def _checksums(batches: Sequence[Batch]) -> dict[int, Matches]:
    """By the number of each batch that came with any."""
    return {
        batch.number: Matches(hits=sums["matched"], total=sums["listed"])
        for batch in batches
        if (sums := batch.files.get("checksums")) and sums["listed"]
    }


def _seconds(microseconds: int | None) -> Decimal:
    return Decimal(microseconds or 0).scaleb(-6)


def _count(episodes: QuerySet[Episode]) -> tuple[Durations | None, Tally]:
    numbers: Counter[str] = Counter()
    time: Counter[str] = Counter()
    lost_numbers: Counter[str] = Counter()
    lost_time: Counter[str] = Counter()
    groups = episodes.values_list("status", "cause").annotate(Count("pk"), Sum("microseconds"))
    for status, cause, number, microseconds in groups:
        numbers[status] += number
        time[status] += microseconds
        if cause or status == Status.REJECTED:
            lost_numbers[cause] += number
            lost_time[cause] += microseconds
    if not numbers:
        return None, Tally()
    durations = Durations(
        total_s=_seconds(time.total() - time[Status.REPEAT]),
        usable_s=_seconds(time[Status.USABLE]),
        unverified_s=_seconds(time[Status.UNVERIFIED]),
    )
    counted = episodes.exclude(status=Status.REPEAT)
    causes = sorted(lost_time, key=lambda cause: (-lost_time[cause], cause))
    return durations, Tally(
        episodes=numbers.total() - numbers[Status.REPEAT],
        seconds=durations.total_s,
        repeats=numbers[Status.REPEAT],
        losses=tuple(
            Loss(cause=cause, episodes=lost_numbers[cause], seconds=_seconds(lost_time[cause]))
            for cause in causes[:MOST_SLICES]
        ),
        slices={name: found for name in DIMENSIONS if (found := _slices(counted, name))},
    )


def _slices(episodes: QuerySet[Episode], dimension: str) -> tuple[Slice, ...]:
    groups = episodes.values_list(dimension).annotate(
        number=Count("pk"),
        time=Sum("microseconds"),
        usable=Sum("microseconds", filter=Q(status=Status.USABLE, cause="")),
    )
    slices = tuple(
        Slice(name=name, episodes=number, seconds=_seconds(time), usable_s=_seconds(usable))
        for name, number, time, usable in groups.order_by("-time", dimension)[:MOST_SLICES]
    )
    return slices if any(each.name for each in slices) else ()
