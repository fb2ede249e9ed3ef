"""A vendor's recordings against an acceptance file, by the rules that judge a delivery."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import inspection
from inspection.steps.running import Measurements
from pilots.rules import (
    compliance_fields,
    coverage,
    delivery_summary,
    judgement,
    pipeline,
    requirement_results,
    requirements,
)
from pilots.rules.acceptance import Acceptance
from pilots.rules.evidence import Breach, Count, Durations, PilotInputs
from pilots.rules.measured import Measured
from pilots.rules.metrics import PilotResult, evaluate
from pilots.rules.plan import Plan
from pilots.rules.readings import REJECTED, REPEAT, UNVERIFIED, USABLE, Judged, StoredReading, short
from pilots.rules.timing import Timing
from procurement.rules.spec import Requirement

Outcome = Literal["met", "missed", "unproven", "not_measured"]
OUTCOMES: dict[str, Outcome] = {"met": "met", "missed": "missed"}
#: The folder is judged as the one batch of a delivery.
BATCH = 1
NOT_REPEATED = inspection.Finding("not_checked", "It is an exact copy of another episode.")
DELIVERED = inspection.Finding("warn", "It was in an earlier delivery.")


@dataclass(frozen=True)
class PlannedResult(inspection.EpisodeResult):
    """`usable` is as the plan has it, which may be stricter or looser than the checks alone."""

    status: str = USABLE
    #: The check that rejects it, did not run on it, or finds it to be a repeat.
    charged_to: str | None = None

    @property
    def cause(self) -> str | None:
        return self.charged_to


class RequirementOutcome(NamedTuple):
    requirement: Requirement
    outcome: Outcome
    #: In words. For the yield it is the plan's, where that differs from the spec's.
    limit: str
    measured: Measured | None = None


@dataclass(frozen=True)
class Precheck:
    acceptance: Acceptance
    #: Its episodes are `PlannedResult`s.
    report: inspection.Report
    statuses: Counter[str]
    #: The usable share of the hours without repeats, before people review any.
    usable_share: Decimal | None
    requirements: list[RequirementOutcome]
    #: Why the delivery would fail.
    failures: list[str]
    #: Why it could not pass, although it would not fail.
    obstacles: list[str]

    @property
    def falls_short(self) -> bool:
        return bool(self.failures or self.obstacles)

    @property
    def verdict(self) -> Literal["pass", "fail", "incomplete"]:
        if self.failures:
            return "fail"
        return "incomplete" if self.obstacles or self.report.provisional else "pass"

    def to_json(self) -> dict[str, Any]:
        share = self.usable_share
        return {
            "verdict": self.verdict,
            "reasons": [*self.failures, *self.obstacles],
            "yield": None if share is None else float(share),
            "requirements": [
                {
                    "key": each.requirement.key,
                    "outcome": each.outcome,
                    "label": each.requirement.label,
                    "level": each.requirement.level,
                    "limit": each.limit,
                    "measured": each.measured and each.measured.figure,
                    "note": each.measured.note if each.measured else "",
                }
                for each in self.requirements
            ],
        }


def judge(found: Measurements, acceptance: Acceptance) -> Precheck:
    plan, delivered = acceptance.plan, set(acceptance.delivered)
    readings = [
        StoredReading(at, BATCH, short(entry.id), entry, rows, video, bool(rows.get("cameras")))
        for at, (entry, rows, video) in enumerate(found.episodes, start=1)
    ]
    judged = judgement.judge(
        readings,
        [judgement.ListedBatch(BATCH, "", found.declared)],
        plan=plan,
        checks=acceptance.checks,
        profile=inspection.Profile.from_json(acceptance.profile),
        urdf=acceptance.urdf,
        files=found.files,
    )
    excusable = judgement.COPIES not in plan.enforced
    verdicts = list(
        judged.verdicts(lambda _, each: judgement.is_repeat(each, delivered, excusable=excusable))
    )
    pairs = list(zip(readings, verdicts, strict=True))
    summary = delivery_summary.summarise(judged.report, pairs, judged.distinct)
    durations = _durations(pairs)
    metrics = evaluate(PilotInputs(thresholds=plan.thresholds, durations=durations))
    # A sample, or one episode, says nothing of how the order will be spread.
    shows_spread = acceptance.kind != "sample" and len(readings) > 1
    spreads = _spreads(pairs) if shows_spread else None
    measured = requirements.measure(plan.requirements, summary, metrics, spreads)
    breaches = requirements.breaches(measured, metrics, {})
    share = durations.usable_s / durations.total_s if durations.total_s else None
    failures, obstacles = _yield_faults(metrics, share, judged.report.provisional)
    failures += [breach.description for breach in breaches]
    failures += [each.description for each in pipeline.wrong_checksums(_checksums(found), {})]
    if plan.pipeline_gates:
        failures += _failed_conditions(plan, found, pairs, summary, metrics, breaches)
    episodes: list[inspection.EpisodeResult] = [
        _planned(result, verdict, plan, judged.report.checks)
        for result, verdict in zip(judged.whole.episodes, verdicts, strict=True)
    ]
    return Precheck(
        acceptance=acceptance,
        report=replace(judged.report, episodes=episodes),
        statuses=Counter(verdict.checked for verdict in verdicts),
        usable_share=share,
        requirements=list(_outcomes(plan, measured, metrics, breaches, share)),
        failures=failures,
        obstacles=obstacles + coverage.unsettled(measured),
    )


def _planned(
    result: inspection.EpisodeResult, verdict: Judged, plan: Plan, checks: Sequence[str]
) -> PlannedResult:
    findings, cause = dict.fromkeys(checks, NOT_REPEATED) | result.checks, None
    if verdict.checked == REJECTED:
        cause = verdict.failed
    elif verdict.checked == UNVERIFIED:
        cause = judgement.unchecked(result, plan)[0]
    elif verdict.checked == REPEAT:
        cause = judgement.COPIES
        own = findings.get(cause, NOT_REPEATED)
        findings[cause] = own if result.duplicate_of else DELIVERED
    fields = vars(result) | {"usable": verdict.checked == USABLE, "checks": findings}
    return PlannedResult(**fields, status=verdict.checked, charged_to=cause)


def _durations(pairs: Sequence[tuple[StoredReading, Judged]]) -> Durations:
    """Where no rate is known, frames give the share that any one rate would."""
    is_timed = any(verdict.microseconds for _, verdict in pairs)
    whole: Counter[str] = Counter()
    worked: Counter[str] = Counter()
    for reading, verdict in pairs:
        length = verdict.microseconds if is_timed else reading.rows["frames"]
        whole[verdict.checked] += length
        worked[verdict.checked] += length - verdict.long_pause_microseconds
    return Durations(
        total_s=Decimal(whole.total() - whole[REPEAT]).scaleb(-6),
        usable_s=Decimal(worked[USABLE]).scaleb(-6),
        unverified_s=Decimal(worked[UNVERIFIED]).scaleb(-6),
    )


def _spreads(pairs: Sequence[tuple[StoredReading, Judged]]) -> dict[str, coverage.Spread]:
    usable = [(each.entry, v.microseconds) for each, v in pairs if v.checked == USABLE]
    found = {
        name: coverage.Spread.from_groups((short(getattr(e, name)), 1, time) for e, time in usable)
        for name in coverage.COUNTS.values()
    }
    return {name: spread for name, spread in found.items() if spread}


def _checksums(found: Measurements) -> dict[int, Count]:
    sums = found.files and found.files["checksums"]
    return {BATCH: Count(hits=sums["matched"], total=sums["listed"])} if sums else {}


def _yield_faults(
    metrics: PilotResult, share: Decimal | None, provisional: bool
) -> tuple[list[str], list[str]]:
    metric = metrics.metric("yield")
    if metric.verdict in ("pass", "waived"):
        return [], []
    if share is None:
        return [], ["No hours count: every episode is a repeat, or is empty."]
    text = f"Usable-hour yield: measured {share:.1%}; needs at least {metric.threshold:.1%}."
    if metric.verdict == "fail":
        return [text], []
    unverified = "Hours on which a required check could not run are not usable."
    return [], [] if provisional else [f"{text} {unverified}"]


def _failed_conditions(
    plan: Plan,
    found: Measurements,
    pairs: Sequence[tuple[StoredReading, Judged]],
    summary: dict[str, Any],
    metrics: PilotResult,
    breaches: Sequence[Breach],
) -> Iterator[str]:
    """Of the processing checks, as far as the recordings show them."""
    losses: Counter[str] = Counter()
    for _, verdict in pairs:
        losses[verdict.failed] += verdict.microseconds * (verdict.checked != REPEAT)
    timings = [Timing(*v.timing) if v.timing else None for _, v in pairs if v.checked == USABLE]  # type: ignore[arg-type]
    findings = pipeline.findings(plan, summary, metrics, {BATCH: losses}, breaches)
    findings |= pipeline.timing_findings(plan, {BATCH: timings} if timings else {})
    if found.files:
        names = (line.partition("  ")[2] for line in found.files["manifest"].splitlines())
        stated = compliance_fields.stated(each.entry.labels for each, _ in pairs)
        papers = compliance_fields.with_files(stated, names)
        findings |= pipeline.compliance_findings({BATCH: papers})
    for gate in pipeline.gates(findings, {}, {}, {}):
        for each in gate.conditions:
            if each.holds is False:
                yield f"The {gate.name.lower()} check fails on “{each.text}”. {each.grounds}"


def _outcomes(
    plan: Plan,
    measured: Sequence[Measured],
    metrics: PilotResult,
    breaches: Sequence[Breach],
    share: Decimal | None,
) -> Iterator[RequirementOutcome]:
    results = requirement_results.judged(measured, metrics, breaches)
    by_key = {each.measured.requirement.key: each for each in results}
    for item in plan.requirements:
        if result := by_key.get(item.key):
            outcome = OUTCOMES.get(result.outcome, "unproven")
            yield RequirementOutcome(item, outcome, result.limit, result.measured)
        elif item.key == "usable_yield" and share is not None:
            so_far = Measured(requirement=item, value=round(share * 100, 6), unit="%")
            yield RequirementOutcome(item, "unproven", item.limit, so_far)
        else:
            yield RequirementOutcome(item, "not_measured", item.limit)
