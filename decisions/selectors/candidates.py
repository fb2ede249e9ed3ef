"""Each offer with all that is known of it, laid out for the decision page and the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from decisions.rules import award
from decisions.rules.basis import Basis, RecordedGate, RecordedJudgement, RecordedOffer
from decisions.rules.snapshot import CostedAward
from pilots.rules.record import RecordedAttempt
from procurement.models import Offer
from procurement.rules import checklist, gates, limits
from procurement.rules.comparison import FollowThrough, RequirementTraces
from procurement.rules.flags import FlagState, RaisedFlag
from procurement.rules.questions import Part, Question
from procurement.selectors.offer_eligibility import Eligibility, eligibility
from scorecards.rules.record import AgreedLine, ScoredOffer

SKIPPED = ("off", "Skipped")
PILOT_TONES = {"pass": "good", "fail": "bad", "incomplete": "warn"}


class Status(NamedTuple):
    tone: str
    word: str


class GateCell(NamedTuple):
    gate: RecordedGate
    judgement: RecordedJudgement | None
    tone: str


@dataclass(frozen=True)
class Candidate:
    basis: Basis
    offer: RecordedOffer
    score: ScoredOffer | None
    pilot: RecordedAttempt | None
    blocks: list[str]
    award: CostedAward | None
    #: Whether a required gate has to be judged again. Never so in a proposal or a record.
    is_stale: bool = False

    def __str__(self) -> str:
        return self.offer.vendor

    @property
    def gates(self) -> Status:
        if self.offer.verdict is None:
            return Status(*SKIPPED)
        excluded, held = award.exclusions(self.offer), award.holds(self.offer)
        outcome = Eligibility(excluded, held, [], self.is_stale).outcome
        return Status(outcome.tone, outcome.label)

    @property
    def piloted(self) -> Status:
        if "pilot" in self.basis.skipped:
            return Status(*SKIPPED)
        if self.pilot is None:
            return Status("idle", "Not piloted")
        verdict = self.pilot.result.verdict
        return Status(PILOT_TONES[verdict], verdict.capitalize())

    @property
    def flags(self) -> list[RaisedFlag]:
        return [raised for raised in self.offer.flags if raised.state != FlagState.DISMISSED]

    @property
    def checklist(self) -> checklist.Checklist:
        return checklist.fill(self.basis.questions, self.offer.answers)

    @property
    def gate_cells(self) -> list[GateCell]:
        judged = {item.gate: item for item in self.offer.judgements}
        needs_actions = self.basis.spec.needs_actions
        return [
            GateCell(gate, item, gates.effect(item.result, needs_actions=needs_actions).tone)
            if (item := judged.get(gate.number))
            else GateCell(gate, None, "idle")
            for gate in self.basis.gates
        ]

    @property
    def gate_notes(self) -> list[GateCell]:
        return [cell for cell in self.gate_cells if cell.judgement and cell.judgement.note]

    @property
    def scorers(self) -> str:
        lines = self.score.lines if self.score else []
        return ", ".join(each.scorer for each in lines[0].given) if lines else ""

    @property
    def remarks(self) -> list[AgreedLine]:
        """The criteria on which somebody wrote something."""
        lines = self.score.lines if self.score else []
        return [line for line in lines if line.reason or any(each.note for each in line.given)]

    def answer(self, question: Question, part: Part) -> Status:
        """What it stated, with the tone "bad" where that misses the spec."""
        given, limit = self.offer.answers, self.basis.spec.requirement(part.requirement)
        if not (text := given.shown(part)):
            return Status("muted", "Will not state" if question.key in given.withheld else "–")
        misses = limit and limits.meets(limit, given.claim(part), part.claim_unit) is False
        return Status("bad" if misses else "", text)


def from_basis(
    basis: Basis, awards: Sequence[CostedAward] = (), offers: Sequence[Offer] = ()
) -> list[Candidate]:
    """The awarded first, then those that could be, by rank and then by cost.

    Give the `offers` where the basis is of the purchase as it stands, and may be stale.
    """
    stale = {offer.pk for offer in offers if eligibility(offer).rests_on_stale}
    awarded = {each.offer: each for each in awards}
    found = [
        Candidate(
            basis,
            offer,
            basis.score(offer),
            basis.pilot(offer),
            award.blocks(basis, offer),
            awarded.get(offer.id),
            offer.id in stale,
        )
        for offer in basis.offers
    ]
    last = len(found) + 1
    return sorted(
        found,
        key=lambda each: (
            each.award is None,
            bool(each.blocks),
            (each.score and each.score.rank) or last,
            each.offer.costing.cost.rank or last,
        ),
    )


def narrowed(table: FollowThrough, wanted: Sequence[Candidate]) -> FollowThrough:
    ids = {each.offer.id for each in wanted}
    rows = [
        row.model_copy(update={"traces": [trace for trace in row.traces if trace.offer in ids]})
        for row in table.rows
    ]
    return FollowThrough(rows=rows)


def split_by_findings(table: FollowThrough) -> tuple[FollowThrough, FollowThrough]:
    """The requirements with a contradicted claim or a missed limit, and the others."""
    return (
        FollowThrough(rows=[row for row in table.rows if _has_finding(row)]),
        FollowThrough(rows=[row for row in table.rows if not _has_finding(row)]),
    )


def _has_finding(row: RequirementTraces) -> bool:
    readings = (r for t in row.traces for r in (t.claim, t.sample, t.pilot, t.contract, t.lots))
    is_missed = any(reading and reading.meets is False for reading in readings)
    return is_missed or any(trace.contradicted_by for trace in row.traces)
