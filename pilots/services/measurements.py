"""Handing what a delivery measured to the purchase's requirement table and cost comparison."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.utils import timezone

from pilots.models import Delivery
from pilots.rules import coverage, requirements
from pilots.rules.evidence import Count, Durations, PilotInputs
from pilots.rules.metrics import PilotResult, evaluate
from pilots.rules.requirements import Measured
from pilots.selectors import requirement_evidence
from procurement.models import Measurement
from procurement.rules.limits import meets

SOURCES: dict[str, str] = {
    Delivery.Kind.SAMPLE: Measurement.Source.SAMPLE,
    Delivery.Kind.PILOT: Measurement.Source.PILOT,
    Delivery.Kind.LOT: Measurement.Source.LOTS,
}
Figures = dict[str, dict[str, Any]]


def publish(delivery: Delivery) -> None:
    """The latest sample or pilot, or all lots together. They stand while an inspection runs."""
    if delivery.is_inspecting:
        return
    alike = delivery.offer.deliveries.filter(kind=delivery.kind).defer("urdf", "report")
    counting = list(alike.prefetch_related("adjustments")) if delivery.is_lot else [delivery]
    settled = [each for each in counting if each.hours or not delivery.is_lot]
    settled = [each for each in settled if not each.is_inspecting]
    figures: Figures = {}
    if settled:
        last = settled[-1]
        figures = _of_lots(settled) if delivery.is_lot else _figures(last.measured, last.result)
    theirs = any(each.self_reported for each in settled)
    for key, values in figures.items():
        values["self_reported"] = theirs and key in ("usable_yield", "usable_hours")
    source = SOURCES[delivery.kind]
    rows = delivery.offer.measurements.filter(source=source)
    rows.exclude(requirement__in=figures).delete()
    known = {row.requirement: row for row in rows}
    for key, values in figures.items():
        row = known.get(key) or Measurement(offer=delivery.offer, source=source, requirement=key)
        if not row.pk or any(getattr(row, name) != value for name, value in values.items()):
            vars(row).update(values, measured_at=timezone.now())
            row.save()


def _figures(measured: Sequence[Measured], result: PilotResult) -> Figures:
    figures = {
        item.requirement.key: _row(
            item.value, item.low, item.high, item.unit, item.meets_limit, item.options
        )
        for item in measured
    }
    # The cost comparison needs the yield, also where the spec sets no limit on it.
    for key, name in requirements.METRICS.items():
        metric = result.metric(name)
        if key not in figures and metric.value is not None:
            low, high = (None if end is None else end * 100 for end in (metric.low, metric.high))
            figures[key] = _row(metric.value * 100, low, high, "%", None)
    return figures


def _of_lots(lots: Sequence[Delivery]) -> Figures:
    """Yield, accuracy and coverage over the lots, the hours accepted, and the latest's others."""
    plan = lots[-1].plan
    usable = [(lot, hours) for lot in lots if (hours := lot.adjusted_usable_hours) is not None]
    audits = [count for lot in lots if (count := lot.inputs.labels)]
    pooled = evaluate(
        PilotInputs(
            durations=Durations(
                total_s=sum((lot.adjusted_hours for lot, _ in usable), Decimal(0)) * 3600,
                usable_s=sum((hours for _, hours in usable), Decimal(0)) * 3600,
            ),
            labels=Count(hits=sum(a.hits for a in audits), total=sum(a.total for a in audits)),
        )
    )
    kept = [lot for lot in lots if lot.state != Delivery.State.SENT_BACK]
    spreads = requirement_evidence.spreads(kept, plan.requirements)
    over_all = {*requirements.METRICS, *coverage.DIMENSIONS}
    latest = [item for item in lots[-1].measured if item.requirement.key not in over_all]
    together = requirements.measure(plan.requirements, {}, pooled, spreads)
    figures = _figures([*latest, *together], pooled)
    if accepted := [hours for lot, hours in usable if lot.state == Delivery.State.ACCEPTED]:
        total, limit = sum(accepted, Decimal(0)), plan.requirement("usable_hours")
        # An order that is under way has not missed its volume.
        met = (limit and meets(limit, total, "hours")) or None
        figures["usable_hours"] = _row(total, None, None, "hours", met)
    return figures


def _row(
    value: Decimal | None,
    low: Decimal | None,
    high: Decimal | None,
    unit: str,
    met: bool | None,
    options: Sequence[str] = (),
) -> dict[str, Any]:
    numbers = {"value": value, "low": low, "high": high}
    stored = {name: None if each is None else round(each, 6) for name, each in numbers.items()}
    return stored | {"unit": unit, "meets_limit": met, "options": list(options)}
