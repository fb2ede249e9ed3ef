"""The four pipeline gates. Failing one returns the batch to the stage before."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from core.documents import Document
from pilots.rules.evidence import Breach, Count, PilotInputs
from pilots.rules.metrics import PilotResult
from pilots.rules.plan import Plan
from pilots.rules.tally import Tally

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
#: Whether a condition holds, and on what grounds.
Found = Mapping[str, tuple[bool, str]]


class GateCondition(Document):
    key: str
    text: str
    holds: bool | None
    grounds: str
    #: Tengate's own finding, which no person's word replaces.
    measured: bool


class PipelineGate(Document):
    key: str
    name: str
    returns_to: str
    conditions: tuple[GateCondition, ...]

    @property
    def passed(self) -> bool | None:
        states = [each.holds for each in self.conditions]
        return False if False in states else None if None in states else True


def findings(
    plan: Plan,
    report: Mapping[str, Any],
    metrics: PilotResult,
    tally: Tally,
    breaches: Sequence[Breach],
) -> dict[str, tuple[bool, str]]:
    """A cause fails its condition when it alone loses more hours than the yield allows.

    Where the hours that its checks did not reach could tip that, nothing is found.
    """
    found = {}
    audit = metrics.metric("label_accuracy")
    if audit.verdict in ("pass", "fail"):
        found["audit"] = (audit.verdict == "pass", f"Label accuracy is {audit.value:.1%}.")
    if not report or not tally.seconds:
        return found
    causes = {
        "sync": ("camera_sync", "desync"),
        "frame_drops": ("camera", "timestamps"),
        "schema": ("structure",),
    }
    allowed = 1 - plan.thresholds.usable_yield
    for key, checks in causes.items():
        shares = [report["checked_share"][check] for check in checks if check in plan.enforced]
        if checked := round(Decimal(max(shares, default=0)), 6):
            lost = sum(each.seconds for each in tally.losses if each.cause in checks)
            share = lost / tally.seconds
            grounds = f"{share:.1%} of the hours fail; the yield allows {allowed:.1%}."
            if share > allowed or share + 1 - checked <= allowed:
                found[key] = (share <= allowed, grounds)
    failing = {"sync_error": "sync", "camera_rate": "frame_drops", "delivery_format": "schema"}
    for breach in breaches:
        if breach.key in failing:
            found[failing[breach.key]] = (False, breach.description)
    return found


def gates(
    measured: Found, attested: Found, reviewed: Mapping[str, Sequence[tuple[str, bool | None]]]
) -> tuple[PipelineGate, ...]:
    """Where the review is run in Tengate, its own conditions stand for the two middle gates."""

    def condition(key: str) -> GateCondition:
        holds, grounds = measured.get(key) or attested.get(key) or (None, "")
        return GateCondition(
            key=key, text=CONDITIONS[key], holds=holds, grounds=grounds, measured=key in measured
        )

    found = []
    for key, (name, back, texts) in GATES.items():
        of_review = [
            GateCondition(key=f"{key}_{n}", text=text, holds=holds, grounds="", measured=True)
            for n, (text, holds) in enumerate(reviewed.get(key, ()))
        ]
        own = [] if of_review and key in ("pre_label", "review") else map(condition, texts)
        conditions = (*own, *of_review)
        found.append(PipelineGate(key=key, name=name, returns_to=back, conditions=conditions))
    return tuple(found)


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
        Breach(
            key=f"pipeline-{gate.key}",
            description=f"The {gate.name.lower()} gate fails: back to {gate.returns_to}.",
        )
        for gate in gates
        if gate.passed is False
    ]
    unsettled = [f"The {g.name.lower()} gate is not settled." for g in gates if g.passed is None]
    return inputs.model_copy(
        update={"breaches": (*inputs.breaches, *failed), "pending": (*inputs.pending, *unsettled)}
    )
