"""The four pipeline gates. Failing one returns the batch to the stage before."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from core.documents import Document
from inspection.checks.registry import REGISTRY
from pilots.rules import compliance_fields
from pilots.rules.evidence import Breach, Count, PilotInputs
from pilots.rules.metrics import PilotResult
from pilots.rules.plan import Plan
from pilots.rules.timing import Timing

#: Each gate's name, the stage to which a failure returns, and its conditions.
GATES: dict[str, tuple[str, str, dict[str, str]]] = {
    "ingest": (
        "Ingest",
        "capture",
        {
            "sync": "The streams are in sync",
            "frame_drops": "Dropped and frozen frames are within bounds",
            "calibration": "Calibration is present",
            "consent": "Consent is on record",
            "licence": "The licence is on record",
        },
    ),
    "pre_label": (
        "Pre-label",
        "ingest",
        {"distribution": "The classes are spread about as expected"},
    ),
    "review": (
        "Review",
        "pre-labelling",
        {
            "agreement": "Reviewers agree enough on each class",
            "gold": "Reviewers are accurate enough on gold items",
            "adjudication": "Nothing waits for adjudication",
        },
    ),
    "delivery": (
        "Delivery",
        "review",
        {
            "schema": "The schema is valid",
            "taxonomy": "The taxonomy’s version is pinned",
            "flicker": "Labels do not flicker over time",
            "grasps": "Labelled grasps coincide with the gripper closing",
            "audit": "The held-out audit has passed",
        },
    ),
}
CONDITIONS = {key: text for _, _, texts in GATES.values() for key, text in texts.items()}
#: A further condition of the ingest gate, where the vendor gave any.
CHECKSUMS = "The files match the vendor’s checksums"
#: The checks whose losses are charged to each condition.
CAUSES = {
    key: names
    for key in CONDITIONS
    if (names := tuple(check.name for check in REGISTRY if check.gate_condition == key))
}


class Finding(NamedTuple):
    #: None where Tengate cannot tell; `grounds` then says why.
    holds: bool | None
    grounds: str
    #: The numbers of the batches at fault. Empty where the fault is the whole delivery's.
    batches: tuple[int, ...] = ()


class GateCondition(Document):
    key: str
    text: str
    holds: bool | None
    grounds: str
    #: Tengate's own finding. Otherwise a person attested it, or it is still open.
    measured: bool
    batches: tuple[int, ...] = ()

    @property
    def accepts_attestation(self) -> bool:
        """A consent or licence that is present may be invalid, which only a person can tell."""
        return not self.measured or (self.key in compliance_fields.KINDS and bool(self.holds))

    takes_word = accepts_attestation


class PipelineGate(Document):
    key: str
    name: str
    returns_to: str
    conditions: tuple[GateCondition, ...]

    @property
    def passed(self) -> bool | None:
        states = [each.holds for each in self.conditions]
        return False if False in states else None if None in states else True

    def faults_of(self, batch: int) -> list[str]:
        """The failing conditions that this batch is, or may be, to blame for."""
        failing = [each for each in self.conditions if each.holds is False]
        return [each.text for each in failing if batch in each.batches or not each.batches]


def findings(
    plan: Plan,
    report: Mapping[str, Any],
    metrics: PilotResult,
    losses: Mapping[int, Mapping[str, int]],
    breaches: Sequence[Breach],
) -> dict[str, Finding]:
    """`losses` is each batch's time by cause, with what is not lost under "".

    A cause fails its condition when it alone loses more of a batch than the yield allows.
    Where the hours that its checks did not reach could tip that, nothing is found.
    """
    found = {}
    audit = metrics.metric("label_accuracy")
    if audit.verdict in ("pass", "fail"):
        found["audit"] = Finding(audit.verdict == "pass", f"Label accuracy is {audit.value:.1%}.")
    totals = {number: total for number, time in losses.items() if (total := sum(time.values()))}
    if not report or not totals:
        return found
    allowed = 1 - plan.thresholds.usable_yield
    for key, checks in CAUSES.items():
        # A check that an amendment has just added is not in the report yet.
        shares = [report["checked_share"].get(name, 0) for name in checks if name in plan.enforced]
        if checked := round(Decimal(max(shares, default=0)), 6):
            lost = {number: sum(losses[number].get(c, 0) for c in checks) for number in totals}
            found[key] = _within(allowed, lost, totals, 1 - checked, "hours fail", "the yield")
    failing = {"sync_error": "sync", "camera_rate": "frame_drops", "delivery_format": "schema"}
    for breach in breaches:
        if breach.key in failing:
            found[failing[breach.key]] = Finding(False, breach.description)
    return found


def timing_findings(
    plan: Plan, timings: Mapping[int, Sequence[Timing | None]]
) -> dict[str, Finding]:
    """From the timed labels of each batch's usable episodes. A fault counts as a wrong label."""
    timed = {number: list(filter(None, each)) for number, each in timings.items()}
    totals = {number: len(each) for number, each in timings.items()}
    known = [each for of_batch in timed.values() for each in of_batch]
    if not known:
        return dict.fromkeys(("flicker", "grasps"), Finding(None, "No labels have times."))
    allowed, total = 1 - plan.thresholds.label_accuracy, sum(totals.values())

    def finding(field: str, fault: str) -> Finding:
        bad = {n: sum(bool(getattr(each, field)) for each in timed[n]) for n in totals}
        unknown = Decimal(total - sum(getattr(each, field) is not None for each in known)) / total
        return _within(allowed, bad, totals, unknown, f"episodes {fault}", "the label accuracy")

    grasps = Finding(None, "No label names a grasp.")
    if any(each.grasps for each in known):
        grasps = finding("missed", "have a grasp with no closing")
    return {"flicker": finding("flickers", "flicker"), "grasps": grasps}


def compliance_findings(batches: Mapping[int, Mapping[str, Any]]) -> dict[str, Finding]:
    found = {}
    for kind in compliance_fields.KINDS if batches else ():
        said = {number: compliance_fields.finding(kind, each) for number, each in batches.items()}
        holds = next(s for s in (False, None, True) if any(h is s for h, _ in said.values()))
        told = [number for number, (each, _) in said.items() if each is holds]
        texts = dict.fromkeys(said[number][1] for number in told)
        if len(told) == len(said) and len(texts) == 1:
            grounds = next(iter(texts))
        else:
            grounds = " ".join(
                f"Batch {n}: {said[n][1][0].lower()}{said[n][1][1:]}" for n in told[:3]
            )
        found[kind] = Finding(holds, grounds, tuple(told) if holds is False else ())
    named = {v for each in batches.values() for v in each.get("taxonomy", {}).get("versions", ())}
    if len(named) > 1 and found["taxonomy"].holds is not False:
        found["taxonomy"] = Finding(False, f"The batches name {', '.join(sorted(named))}.")
    return found


def _within(
    allowed: Decimal,
    bad: Mapping[int, int],
    totals: Mapping[int, int],
    unknown: Decimal,
    fault: str,
    limit: str,
) -> Finding:
    """Each batch by itself, so that good ones do not hide a bad one."""
    shares = {number: Decimal(bad[number]) / total for number, total in totals.items()}
    allows = f"{limit} allows {allowed:.1%}."
    if over := tuple(number for number in sorted(shares) if shares[number] > allowed):
        worst = max(over, key=shares.__getitem__)
        return Finding(
            False, f"In batch {worst}, {shares[worst]:.1%} of the {fault}; {allows}", over
        )
    share = Decimal(sum(bad.values())) / sum(totals.values())
    if share + unknown > allowed:
        return Finding(None, f"{unknown:.1%} of the data could not be checked for this.")
    return Finding(True, f"{share:.1%} of the {fault}; {allows}")


def gates(
    measured: Mapping[str, Finding],
    attested: Mapping[str, tuple[bool, str]],
    reviewed: Mapping[str, Sequence[tuple[str, bool | None]]],
    checksums: Mapping[int, Count],
) -> tuple[PipelineGate, ...]:
    """Where the review is run in Tengate, its own conditions stand for the two middle gates."""

    def condition(key: str) -> GateCondition:
        found = measured.get(key, Finding(None, ""))
        own = GateCondition(
            key=key, text=CONDITIONS[key], measured=found.holds is not None, **found._asdict()
        )
        if key in attested and own.accepts_attestation and not (own.measured and attested[key][0]):
            holds, grounds = attested[key]
            return own.model_copy(update={"holds": holds, "grounds": grounds, "measured": False})
        return own

    found = []
    for key, (name, back, texts) in GATES.items():
        of_review = [
            GateCondition(key=f"{key}_{n}", text=text, holds=holds, grounds="", measured=True)
            for n, (text, holds) in enumerate(reviewed.get(key, ()))
        ]
        own = [] if of_review and key in ("pre_label", "review") else map(condition, texts)
        conditions = (*own, *of_review, *(_matching(checksums) if key == "ingest" else ()))
        found.append(PipelineGate(key=key, name=name, returns_to=back, conditions=conditions))
    return tuple(found)


def _matching(sums: Mapping[int, Count]) -> Iterator[GateCondition]:
    wrong = tuple(number for number, count in sums.items() if count.hits < count.total)
    if sums:
        yield GateCondition(
            key="checksums",
            text=CHECKSUMS,
            holds=not wrong,
            grounds="",
            measured=True,
            batches=wrong,
        )


def wrong_checksums(sums: Mapping[int, Count], waivers: Mapping[str, str]) -> tuple[Breach, ...]:
    """One for each batch, with the gates on or off, so that a waiver covers no later batch."""
    return tuple(
        Breach(
            key=f"checksums-{number}",
            description=f"Batch {number}: {count.hits:,} of {count.total:,} checksums match.",
            waiver=waivers.get(f"checksums-{number}", ""),
        )
        for number, count in sums.items()
        if count.hits < count.total
    )


def held_to(inputs: PilotInputs, gates: Sequence[PipelineGate]) -> PilotInputs:
    """A failed gate is a breach, and one that is not settled keeps anything from passing."""
    failed = [
        Breach(key=f"pipeline-{gate.key}", description=_failure(gate.name, gate.returns_to))
        for gate in gates
        if gate.passed is False
    ]
    unsettled = [_unsettled(gate.name) for gate in gates if gate.passed is None]
    return inputs.model_copy(
        update={"breaches": (*inputs.breaches, *failed), "pending": (*inputs.pending, *unsettled)}
    )


def reworded(reason: str) -> str:
    """A stored reason for people, who know the gates as processing checks. Records keep theirs."""
    for name, back, _ in GATES.values():
        if reason == _failure(name, back):
            return f"The {name.lower()} check fails: return the batch to {back}."
        if reason == _unsettled(name):
            return f"The {name.lower()} check is not settled."
    return reason


def _failure(name: str, returns_to: str) -> str:
    return f"The {name.lower()} gate fails: back to {returns_to}."


def _unsettled(name: str) -> str:
    return f"The {name.lower()} gate is not settled."


of_timing = timing_findings
of_papers = compliance_findings
