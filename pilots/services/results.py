"""From a delivery's episodes and evidence to its verdict, and to the purchase's measurements."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from core.rules import versions
from pilots.models import Batch, Delivery, Episode, LoaderTime
from pilots.models.episodes import PAUSED, WORKED
from pilots.rules import appeals, coverage, lot_terms, pipeline, requirements, sampled_yield
from pilots.rules.evidence import Breach, Durations, PilotInputs
from pilots.rules.metrics import PilotResult, evaluate
from pilots.rules.requirements import Measured
from pilots.rules.tally import OTHERS, PAUSES, UNVERIFIED, Loss, Slice, Tally
from pilots.selectors import conditions, imported_evidence, requirement_evidence, review
from pilots.services import measurements
from sheets.words import count

Status = Episode.Status
DIMENSIONS = ("operator", "rig", "site", "task")
#: Tasks can be free text, with as many values as there are episodes.
MOST_SLICES = 100


def recompute(delivery: Delivery) -> None:
    """Call it under the purchase's lock, after any change that could move a figure."""
    plan = delivery.plan
    batches = list(delivery.batches.exclude(state__in=[Batch.State.RETURNED, Batch.State.FAILED]))
    inspecting = delivery.chunks.unfinished().exists()
    pending = ["The inspection has not finished."] if inspecting else []
    pending += [f"{b} is not fully uploaded." for b in batches if b.state == Batch.State.UPLOADING]
    if untimed := delivery.report.get("without_rate"):
        pending.append(
            f"No frame rate is known for {count(untimed, 'episode')}, whose hours are left out. "
            "Amend the plan to give it."
        )
    durations, tally = _count(delivery.episodes.kept().order_by())
    audit, (trials, trials_gap) = (
        imported_evidence.audit(delivery),
        imported_evidence.policy_trials(delivery),
    )
    audits_here = review.audits_labels(delivery, audit)
    logged = [row.hours for row in delivery.loader_times.all()]
    inputs = PilotInputs(
        thresholds=plan.thresholds,
        durations=durations,
        trials=trials,
        loader_days=sum(logged, Decimal(0)) / LoaderTime.HOURS_A_DAY if logged else None,
        pending=tuple(pending),
        provisional=inspecting,
    )
    inputs = review.apply(delivery, inputs, audits_here)
    inputs, labels_gap = review.with_audit(inputs, audit, audits_here)
    tally = tally.with_estimate(sampled_yield.estimated_loss_s(durations, inputs.review))
    gaps = {"label_accuracy": labels_gap, "policy_delta": trials_gap}
    told = [gap for key, gap in gaps.items() if gap and key not in plan.thresholds.waived]
    metrics = evaluate(inputs)
    # A sample of a few hours says nothing of how the order will be spread.
    shows_spread = delivery.kind != Delivery.Kind.SAMPLE and not inspecting
    measured = requirements.measure(
        plan.requirements,
        delivery.report,
        metrics,
        requirement_evidence.spreads([delivery], plan.requirements) if shows_spread else None,
        requirement_evidence.yes_shares(delivery, inputs.review),
    )
    told += coverage.unsettled(measured)
    breaches = _breaches(delivery, batches, measured, metrics)
    inputs = inputs.model_copy(update={"breaches": breaches, "pending": (*inputs.pending, *told)})
    gates = conditions.gates(delivery, batches, metrics, inputs)
    terms = conditions.terms(delivery, batches, metrics, inputs, measured)
    inputs = lot_terms.held_to(
        pipeline.held_to(inputs, gates), terms, conditions.withheld(delivery)
    )
    result = evaluate(inputs)
    undrawn = inputs.review.labels_to_draw if inputs.review else durations and durations.usable_s
    restart = _appeal_period_restart(delivery, tally, inputs)
    delivery.verdict = result.verdict
    delivery.computed = {
        "rules": versions.current(),
        "inputs": inputs.to_json(),
        "result": result.to_json(),
        "measured": [item.to_json() for item in measured],
        "tally": tally.to_json(),
        "gates": [gate.to_json() for gate in gates],
        "terms": [term.to_json() for term in terms],
        "gaps": {key: gap for key, gap in gaps.items() if gap},
        "outside_audit": audit.is_outside and inputs.labels is audit.count,
        "labels_to_draw": audits_here and bool(undrawn or inspecting),
        "inspecting": inspecting,
        "self_reported": any(batch.source == Batch.Source.SHEET for batch in batches),
        **restart,
    }
    delivery.save(update_fields=["verdict", "computed"])
    measurements.publish(delivery)


def _appeal_period_restart(delivery: Delivery, tally: Tally, inputs: PilotInputs) -> dict[str, str]:
    """When a shared report last rejected more episodes. The vendor has a whole period from then."""
    if not delivery.shared:
        return {}
    before = appeals.rejections_shown(delivery.tally, delivery.inputs)
    now = appeals.rejections_shown(tally, inputs)
    grew = any(number > before.get(cause, 0) for cause, number in now.items())
    moment = timezone.now().isoformat() if grew else delivery.computed.get("rejected_more_at")
    return {"rejected_more_at": moment} if moment else {}


def _breaches(
    delivery: Delivery, batches: Sequence[Batch], measured: Sequence[Measured], metrics: PilotResult
) -> tuple[Breach, ...]:
    rows = list(delivery.waivers.all())
    waived = {r.requirement: (Measured.parse(r.measured), r.reason) for r in rows if r.measured}
    reasons = {row.requirement: row.reason for row in rows}
    wrong = pipeline.wrong_checksums(conditions.checksums(batches), reasons)
    return requirements.breaches(measured, metrics, waived) + wrong


def _seconds(microseconds: int | None) -> Decimal:
    return Decimal(microseconds or 0).scaleb(-6)


def _count(episodes: QuerySet[Episode]) -> tuple[Durations | None, Tally]:
    numbers: Counter[str] = Counter()
    time: Counter[str] = Counter()
    lost_numbers: Counter[str] = Counter()
    lost_time: Counter[str] = Counter()
    worked: Counter[str] = Counter()
    idle, paused = [], 0
    groups = episodes.values_list("status", "cause").annotate(
        number=Count("pk"),
        time=Sum("microseconds"),
        worked=Sum(WORKED),
        idle=Sum("idle_microseconds"),
        paused=Count("pk", filter=PAUSED),
    )
    for status, cause, number, microseconds, without_pauses, idle_time, with_pauses in groups:
        numbers[status] += number
        time[status] += microseconds
        worked[status] += without_pauses
        if idle_time is not None and status != Status.REPEAT:
            idle.append(idle_time)
        if with_pauses:
            paused += microseconds - without_pauses
            lost_numbers[PAUSES] += with_pauses
            lost_time[PAUSES] += microseconds - without_pauses
        if cause or status == Status.REJECTED:
            lost_numbers[cause] += number
            lost_time[cause] += microseconds
        elif status == Status.UNVERIFIED and without_pauses:
            lost_numbers[UNVERIFIED] += number
            lost_time[UNVERIFIED] += without_pauses
    if not numbers:
        return None, Tally()
    durations = Durations(
        total_s=_seconds(time.total() - time[Status.REPEAT]),
        usable_s=_seconds(worked[Status.USABLE]),
        unverified_s=_seconds(worked[Status.UNVERIFIED]),
    )
    counted = episodes.exclude(status=Status.REPEAT)
    for cause, _ in lost_time.most_common()[MOST_SLICES:]:
        lost_numbers[OTHERS] += lost_numbers.pop(cause)
        lost_time[OTHERS] += lost_time.pop(cause)
    causes = sorted(lost_time, key=lambda cause: (-lost_time[cause], cause))
    return durations, Tally(
        episodes=numbers.total() - numbers[Status.REPEAT],
        seconds=durations.total_s,
        repeats=numbers[Status.REPEAT],
        losses=tuple(
            Loss(cause=cause, episodes=lost_numbers[cause], seconds=_seconds(lost_time[cause]))
            for cause in causes
        ),
        slices={name: found for name in DIMENSIONS if (found := _slices(counted, name))},
        idle_s=_seconds(sum(idle)) if idle else None,
        long_pause_s=_seconds(paused),
    )


def _slices(episodes: QuerySet[Episode], dimension: str) -> tuple[Slice, ...]:
    groups = episodes.values_list(dimension).annotate(
        number=Count("pk"),
        time=Sum("microseconds"),
        usable=Sum(WORKED, filter=Q(status=Status.USABLE, cause="")),
    )
    slices = tuple(
        Slice(name=name, episodes=number, seconds=_seconds(time), usable_s=_seconds(usable))
        for name, number, time, usable in groups.order_by("-time", dimension)[:MOST_SLICES]
    )
    return slices if any(each.name for each in slices) else ()
