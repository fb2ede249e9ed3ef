"""An offer's ten gates, laid out for reading."""

from dataclasses import dataclass

from procurement.models import Evidence, GateJudgement, Offer
from procurement.rules import gates as rules
from procurement.rules.comparison import FollowThrough
from procurement.rules.spec import Level
from procurement.selectors import comparison, defaults, offer_eligibility

PREFETCH = ("judgements__judged_by", "revisions", "evidence__file")
CAPTURE_QUALITY = 2
#: The gates that the automated checks of a sample can speak to.
SAMPLED = (CAPTURE_QUALITY, rules.ROBOT_STREAMS)


@dataclass(frozen=True)
class GateLine:
    offer: Offer
    gate: rules.Gate
    level: Level
    judgement: GateJudgement | None
    tone: str
    stale: bool
    evidence: list[Evidence]

    @property
    def result(self) -> str:
        return self.judgement.get_result_display() if self.judgement else "Not judged"

    @property
    def revision(self) -> int:
        return self.judgement.revision if self.judgement else 0

    @property
    def removable(self) -> list[Evidence]:
        return [item for item in self.evidence if is_removable(item)]


@dataclass(frozen=True)
class GateReview:
    offer: Offer
    verdict: rules.Verdict
    lines: list[GateLine]

    @property
    def causes(self) -> list[str]:
        return offer_eligibility.eligibility(self.offer).causes

    @property
    def revision(self) -> int:
        """It rises with every judgement of any gate."""
        return sum(line.revision for line in self.lines)


def gate_review(offer: Offer) -> GateReview:
    """For an offer with answers, in a purchase that has gates."""
    spec, criteria = offer.purchase.spec, offer.purchase.criteria
    verdict = offer_eligibility.offer_verdict(offer)
    if not (spec and criteria and verdict):
        raise ValueError("This offer has no gates to review.")
    judged = {item.gate: item for item in offer.judgements.all()}
    stale, levels = offer_eligibility.stale_gates(offer), criteria.gate_levels
    lines = []
    for gate in defaults.gates():
        judgement, tone = judged.get(gate.number), "idle"
        if judgement:
            result = rules.Result(judgement.result)
            tone = rules.effect(result, needs_actions=spec.document.needs_actions).tone
        files = [item for item in offer.evidence.all() if item.gate == gate.number]
        lines.append(
            GateLine(offer, gate, levels[gate.number], judgement, tone, gate.number in stale, files)
        )
    return GateReview(offer, verdict, lines)


def is_removable(evidence: Evidence) -> bool:
    """What a vendor sent, or what answers a question, is part of the offer."""
    return bool(evidence.gate and evidence.added_by_id and not evidence.question)


def measured(offer: Offer) -> dict[int, FollowThrough]:
    """By gate, the requirements that bear on it and that a sample, pilot or lot has measured."""
    # A purchase that drops a default question still has the gates that it informed.
    questions = [*offer.purchase.bank.questions, *defaults.bank().questions]
    bears = {(gate, p.requirement) for item in questions for gate in item.gates for p in item.parts}
    bears.add((CAPTURE_QUALITY, "usable_yield"))
    keys = {item.requirement for item in offer.measurements.all()}
    rows = comparison.traced_requirements(offer.purchase, [offer], keys=keys).rows
    tables = {
        gate: [row for row in rows if (gate, row.requirement.key) in bears]
        for gate in rules.NUMBERS
    }
    return {gate: FollowThrough(rows=found) for gate, found in tables.items() if found}
