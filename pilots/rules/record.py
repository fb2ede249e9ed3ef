"""The pilots' part of a signed record, and its recomputation."""

from decimal import Decimal
from typing import Literal

from core.documents import Document, Number
from core.rules import versions
from pilots.rules.evidence import PilotInputs
from pilots.rules.metrics import NAMES, Metric, PilotResult, evaluate
from pilots.rules.plan import Plan
from pilots.rules.requirements import Measured
from pilots.rules.tally import Loss

#: Interval ends come from floating point, which may differ between machines in its last digits.
TOLERANCE = Decimal("1e-8")


class RecordedFile(Document):
    #: "batch", "labels" or "trials".
    kind: str
    name: str
    #: For a folder or a bucket prefix, that of the list of its files' hashes.
    sha256: str


class RecordedRuling(Document):
    episode: str
    usable: bool
    reason: str
    by: str


class RecordedReturn(Document):
    """A batch that a failed pipeline gate sent back. It is in none of the figures."""

    batch: int
    gate: str
    seconds: Number
    reason: str
    by: str


class RecordedAttempt(Document):
    offer: int
    vendor: str
    number: int
    #: The vendor's latest attempt, which is the one that counts.
    counts: bool
    plan: Plan
    locked_at: str
    #: The yield rests on the vendor's own QA sheet.
    self_reported: bool
    #: The label accuracy rests on a sample that Tengate did not draw.
    outside_audit: bool
    returns: tuple[RecordedReturn, ...]
    episodes: int
    manifest: str
    files: tuple[RecordedFile, ...]
    rulings: tuple[RecordedRuling, ...]
    losses: tuple[Loss, ...]
    measured: tuple[Measured, ...]
    inputs: PilotInputs
    result: PilotResult
    #: The version of the methods behind `result`, which is stored and so can predate the record.
    rules: int = 1


class PilotsSection(Document):
    version: Literal[1] = 1
    attempts: tuple[RecordedAttempt, ...] = ()

    def latest(self, offer: int) -> RecordedAttempt | None:
        return next((each for each in self.attempts if each.offer == offer and each.counts), None)


def faults(section: PilotsSection) -> list[str]:
    """Where the stated results do not follow from the stated inputs."""
    found = []
    for attempt in section.attempts:
        name = f"Pilot {attempt.number} of {attempt.vendor}"
        with versions.using(attempt.rules):
            result = evaluate(attempt.inputs)
        if attempt.inputs.thresholds != attempt.plan.thresholds:
            found.append(f"{name} was not judged by the thresholds of its plan.")
        time, plan = attempt.inputs.durations, attempt.plan
        reviewable = time and time.usable_s and "yield" not in plan.thresholds.waived
        if plan.review_share and reviewable and attempt.inputs.review is None:
            found.append(f"{name} leaves out the review that its plan asks for.")
        stated = {metric.key: metric for metric in attempt.result.metrics}
        found += [
            f"{name}: {NAMES[metric.key].lower()} does not follow from its inputs."
            for metric in result.metrics
            if metric.key not in stated or not _agree(metric, stated[metric.key])
        ]
        if result.verdict != attempt.result.verdict:
            found.append(f"{name} recomputes as {result.verdict}, not {attempt.result.verdict}.")
        last = max(each.number for each in section.attempts if each.offer == attempt.offer)
        if attempt.counts != (attempt.number == last):
            found.append(f"{name}: only the latest attempt may count.")
    return found


def _agree(computed: Metric, stated: Metric) -> bool:
    ends = ((computed.low, stated.low), (computed.high, stated.high))
    return all(
        getattr(computed, name) == getattr(stated, name)
        for name in ("threshold", "verdict", "value", "mid_p")
    ) and all(a == b if a is None or b is None else abs(a - b) <= TOLERANCE for a, b in ends)
