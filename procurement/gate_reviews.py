"""An offer's ten gates, laid out for reading."""

from dataclasses import dataclass

from procurement import defaults, standing
from procurement.models import Evidence, GateJudgement, Offer
from procurement.rules import gates as rules
from procurement.rules.spec import Level

PREFETCH = ("judgements__judged_by", "evidence__file")


@dataclass(frozen=True)
class Line:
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


@dataclass(frozen=True)
class Review:
    offer: Offer
    verdict: rules.Verdict
    lines: list[Line]


def of(offer: Offer) -> Review:
    """For an offer with answers, in a purchase that has gates."""
    spec, criteria = offer.purchase.spec, offer.purchase.criteria
    verdict = standing.gate_verdict(offer)
    if not (spec and criteria and verdict):
        raise ValueError("This offer has no gates to review.")
    judged = {item.gate: item for item in offer.judgements.all()}
    stale, levels = standing.stale_gates(offer), criteria.gate_levels
    lines = []
    for gate in defaults.gates():
        judgement, tone = judged.get(gate.number), "idle"
        if judgement:
            result = rules.Result(judgement.result)
            tone = rules.effect(result, needs_actions=spec.document.needs_actions).tone
        files = [item for item in offer.evidence.all() if item.gate == gate.number]
        lines.append(
            Line(offer, gate, levels[gate.number], judgement, tone, gate.number in stale, files)
        )
    return Review(offer, verdict, lines)
