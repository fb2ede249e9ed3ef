"""What the pipeline gates and a lot's terms are judged on: measurements, else people's word."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from django.db.models import Sum
from django.utils import timezone

from pilots.models import Batch, Delivery, Episode
from pilots.rules import lot_terms, pipeline
from pilots.rules.evidence import Count, PilotInputs
from pilots.rules.metrics import PilotResult
from pilots.rules.requirements import Measured
from pilots.rules.tally import hours
from pilots.rules.timing import Timing
from pilots.selectors import review
from procurement.selectors import contracts, rivals


def gates(
    delivery: Delivery, batches: Sequence[Batch], metrics: PilotResult, inputs: PilotInputs
) -> tuple[pipeline.PipelineGate, ...]:
    """`batches` are those that count."""
    plan = delivery.plan
    if not plan.pipeline_gates:
        return ()
    found = pipeline.findings(plan, delivery.report, metrics, _losses(delivery), inputs.breaches)
    found |= pipeline.timing_findings(plan, _timings(delivery))
    found |= pipeline.compliance_findings(
        {b.number: b.papers for b in batches if b.state == b.State.LISTED}
    )
    reviewed = review.gate_conditions(delivery)
    return pipeline.gates(found, _findings(delivery, batches), reviewed, checksums(batches))


def terms(
    lot: Delivery,
    batches: Sequence[Batch],
    metrics: PilotResult,
    inputs: PilotInputs,
    measured: Sequence[Measured],
) -> list[lot_terms.LotTerm]:
    if (contract := lot.contract) is None:
        return []
    agreed, arrival, share = contract.terms, None, metrics.metric("yield").value
    if batches:
        total, versions = None, contracts.on_same_schedule(contract)
        if inputs.durations and share is not None:
            accepted = lot.offer.deliveries.filter(state=Delivery.State.ACCEPTED)
            total = round(hours(inputs.durations.total_s) * share, 6)
            left = agreed.usable_hours
            for each in accepted.defer("urdf", "report").prefetch_related("adjustments"):
                if each.contract_id in [version.pk for version in versions]:
                    total += each.adjusted_usable_hours or 0
                elif each.contract_id and each.contract_id < contract.pk:
                    # A new schedule is for the hours that were still to come.
                    left -= each.adjusted_usable_hours or 0
            agreed = agreed.model_copy(update={"usable_hours": max(left, Decimal(0))})
        moments = (versions[0].starts_at, max(batch.received_at for batch in batches))
        started, day = map(timezone.localdate, moments)
        arrival = lot_terms.Arrival(started, day, total)
    findings = _findings(lot, batches)
    return lot_terms.judge(agreed, lot.plan, metrics, measured, arrival, findings)


def withheld(lot: Delivery) -> dict[int, str]:
    """As in the annex."""
    agreed = lot.contract.terms.conditions if lot.contract else []
    return rivals.withheld_conditions(lot.offer, agreed)


def checksums(batches: Sequence[Batch]) -> dict[int, Count]:
    """By the number of each batch that came with any."""
    return {
        batch.number: Count(hits=sums["matched"], total=sums["listed"])
        for batch in batches
        if (sums := batch.files.get("checksums")) and sums["listed"]
    }


def _findings(delivery: Delivery, batches: Sequence[Batch]) -> dict[str, tuple[bool, str]]:
    latest = {row.condition: row for row in delivery.attestations.select_related("made_by")}
    return {
        key: (row.holds, f"{row.note} ({row.made_by})")
        for key, row in latest.items()
        # An attestation does not cover a batch that arrived after it.
        if not row.holds or all(batch.received_at <= row.made_at for batch in batches)
    }


def _losses(delivery: Delivery) -> Mapping[int, Mapping[str, int]]:
    groups = delivery.episodes.counted().order_by().values_list("batch__number", "cause")
    found: dict[int, dict[str, int]] = defaultdict(dict)
    for number, cause, microseconds in groups.annotate(Sum("microseconds")):
        found[number][cause] = microseconds
    return found


def _timings(delivery: Delivery) -> Mapping[int, list[Timing | None]]:
    """Where both the recording and a sheet time an episode's labels, a fault in either counts."""
    sheets = delivery.pre_label_sheets.values_list("timing", flat=True)
    imported = {int(pk): timing for sheet in sheets for pk, timing in sheet.items()}
    usable = delivery.episodes.filter(status=Episode.Status.USABLE).order_by()
    found: dict[int, list[Timing | None]] = defaultdict(list)
    for pk, number, own in usable.values_list("pk", "batch__number", "timing"):
        both = [Timing(*each) for each in (own, imported.get(pk)) if each]
        found[number].append(Timing.worst(both) if both else None)
    return found
