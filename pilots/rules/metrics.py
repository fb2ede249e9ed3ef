"""The four metrics of a pilot, and its verdict."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from core.documents import Document, Number, plain
from core.rules import versions
from pilots.rules import sampled_yield, statistics
from pilots.rules.evidence import MetricKey, PairedTrials, PilotInputs, Reviewed, Thresholds

Verdict = Literal["pass", "fail", "not_measured", "inconclusive", "waived"]
NAMES: dict[MetricKey, str] = {
    "yield": "Usable-hour yield",
    "label_accuracy": "Label accuracy",
    "policy_delta": "Policy success delta",
    "loader_days": "Loader time",
}


class Metric(Document):
    key: MetricKey
    threshold: Number
    verdict: Verdict = "not_measured"
    value: Number | None = None
    low: Number | None = None
    high: Number | None = None
    straddles: bool = False
    more_samples: int | None = None
    mid_p: Number | None = None
    note: str = ""
    #: There is no value yet, and `low` and `high` are what the checks so far leave possible.
    provisional: bool = False


class PilotResult(Document):
    verdict: Literal["pass", "fail", "incomplete"]
    metrics: tuple[Metric, ...]
    #: Why it did not pass.
    reasons: tuple[str, ...]

    def metric(self, key: MetricKey) -> Metric:
        return next(metric for metric in self.metrics if metric.key == key)


def evaluate(inputs: PilotInputs) -> PilotResult:
    metrics = tuple(
        metric.model_copy(update={"verdict": "waived"})
        if metric.key in inputs.thresholds.waived
        else metric
        for metric in (_yield(inputs), _labels(inputs), _policy(inputs), _loader(inputs))
    )
    failed = [f"{NAMES[m.key]} misses its threshold." for m in metrics if m.verdict == "fail"]
    failed += [breach.description for breach in inputs.breaches if not breach.waiver]
    unsettled = [
        f"{NAMES[metric.key]} is {metric.verdict.replace('_', ' ')}."
        for metric in metrics
        if metric.verdict in ("not_measured", "inconclusive") and not metric.provisional
    ]
    unsettled += inputs.pending
    if all(metric.verdict == "waived" for metric in metrics):
        unsettled.append("Every metric is waived, so nothing was measured.")
    if inputs.provisional:
        return PilotResult(verdict="incomplete", metrics=metrics, reasons=(*failed, *unsettled))
    return PilotResult(
        verdict="fail" if failed else "incomplete" if unsettled else "pass",
        metrics=metrics,
        reasons=(*failed, *unsettled),
    )


def _decimal(number: Fraction | float) -> Decimal:
    """Ten places: enough for any display, and short of a float's last digits."""
    return Decimal(plain(Decimal(round(Fraction(number) * 10**10)).scaleb(-10)))


def _yield(inputs: PilotInputs) -> Metric:
    limit, time = inputs.thresholds.usable_yield, inputs.durations
    if time is None or not time.total_s:
        return Metric(key="yield", threshold=limit, note="No hours are recorded.")
    review = inputs.review or Reviewed(stage="finished")
    estimate = sampled_yield.estimate(time, review)
    least = estimate.value
    most = least + Fraction(time.unverified_s) / Fraction(time.total_s)
    if inputs.provisional:
        low, high, note = _decimal(least), _decimal(most), "It may move until the inspection ends."
        return Metric(key="yield", threshold=limit, low=low, high=high, note=note, provisional=True)
    note = f"{time.unverified_s / 3600:.2f} hours are unverified." if time.unverified_s else ""
    if least < Fraction(limit) <= most:
        return Metric(key="yield", threshold=limit, note=f"{note} They could change the verdict.")
    if review.stage != "finished":
        if least >= Fraction(limit):
            note += f" Before review it stands at {float(least):.1%}."
            return Metric(key="yield", threshold=limit, note=note)
        note += " The review has not finished, and can only lower it."
    if estimate.unseen and not estimate.size:
        note = "The reviewed sample holds no time to estimate the rest from. Review more."
        return Metric(key="yield", threshold=limit, note=note)
    if estimate.size:
        drawn = sum(pool.drawn for pool in review.pools)
        left = sum(pool.episodes for pool in review.pools) - drawn
        metric = _sampled(
            "yield", inputs.thresholds, least, estimate.interval, drawn, "episodes", left
        )
        basis = f"Estimated from a random sample of {drawn:,}, reviewed by people."
        return metric.model_copy(update={"note": f"{note} {basis} {metric.note}".strip()})
    verdict: Verdict = "pass" if least >= Fraction(limit) else "fail"
    return Metric(key="yield", threshold=limit, verdict=verdict, value=_decimal(least), note=note)


def _sampled(
    key: MetricKey,
    plan: Thresholds,
    value: Fraction,
    interval: Callable[[float], statistics.Interval],
    size: int,
    unit: str,
    left: int | None = None,
) -> Metric:
    """`left` is how many more there are to sample, where that is known."""
    limit: Decimal = getattr(plan, "usable_yield" if key == "yield" else key)
    low, high = map(_decimal, interval(1))
    straddles = low < limit <= high
    verdict: Verdict = "pass" if value >= Fraction(limit) else "fail"
    more, note = None, ""
    if straddles:
        more = statistics.more_to_settle(interval, size, float(limit))
        if more and left and versions.current() >= 2:
            more = min(more, left)
        advice = f"About {more:,} more {unit}" if more else f"No sensible number of {unit}"
        note = f"The interval straddles the threshold. {advice} would settle it."
    return Metric(
        key=key,
        threshold=limit,
        verdict="inconclusive" if straddles and key in plan.demand_confidence else verdict,
        value=_decimal(value),
        low=low,
        high=high,
        straddles=straddles,
        more_samples=more,
        note=note,
    )


def _labels(inputs: PilotInputs) -> Metric:
    plan, count = inputs.thresholds, inputs.labels
    if count is None or not count.total:
        note = "No labels are audited."
        return Metric(key="label_accuracy", threshold=plan.label_accuracy, note=note)
    return _sampled(
        "label_accuracy",
        plan,
        Fraction(count.hits, count.total),
        lambda k: statistics.wilson(count.hits * k, count.total * k),
        count.total,
        "labels",
    )


def _policy(inputs: PilotInputs) -> Metric:
    plan, trials = inputs.thresholds, inputs.trials
    if isinstance(trials, PairedTrials):
        cells = (trials.both, trials.candidate_only, trials.baseline_only, trials.neither)
        if pairs := sum(cells):
            return _sampled(
                "policy_delta",
                plan,
                Fraction(trials.candidate_only - trials.baseline_only, pairs),
                lambda k: statistics.newcombe_paired(*(cell * k for cell in cells)),
                pairs,
                "pairs",
            ).model_copy(update={"mid_p": _decimal(statistics.mcnemar_mid_p(*cells[1:3]))})
    elif trials and trials.candidate.total and trials.baseline.total:
        new, old = trials.candidate, trials.baseline
        return _sampled(
            "policy_delta",
            plan,
            Fraction(new.hits, new.total) - Fraction(old.hits, old.total),
            lambda k: statistics.newcombe(new.hits * k, new.total * k, old.hits * k, old.total * k),
            new.total + old.total,
            "trials",
        )
    note = "Trials of both the baseline and the candidate are needed."
    return Metric(key="policy_delta", threshold=plan.policy_delta, note=note)


def _loader(inputs: PilotInputs) -> Metric:
    limit, days = inputs.thresholds.loader_days, inputs.loader_days
    if days is None:
        return Metric(key="loader_days", threshold=limit, note="No time is logged.")
    verdict: Verdict = "pass" if days <= limit else "fail"
    return Metric(key="loader_days", threshold=limit, verdict=verdict, value=days)
