"""Everything that a decision rests on, as the record states it."""

from datetime import datetime

from core.documents import Document
from pilots.rules.record import PilotsSection, RecordedAttempt
from procurement.rules.flags import RaisedFlag
from procurement.rules.gates import Result, Verdict
from procurement.rules.questions import Answers, Bank
from procurement.rules.rate_card import CostAdjustment, Costing, CostPlan
from procurement.rules.spec import Level, Spec
from scorecards.rules.record import ScoredOffer, ScoringSection


class RecordedEvent(Document):
    """Something that a person did, in words."""

    at: datetime
    by: str
    summary: str
    reason: str = ""


class RecordedGate(Document):
    number: int
    title: str
    level: Level


class RecordedJudgement(Document):
    gate: int
    result: Result
    note: str
    is_condition: bool
    by: str
    at: datetime


class RecordedEvidence(Document):
    name: str
    size: int
    sha256: str
    gate: int | None


class RecordedDataset(Document):
    name: str
    licence: str
    verdict: str
    note: str
    mismatch: str
    by: str


class RecordedOffer(Document):
    id: int
    vendor: str
    revision: int
    source: str
    entered_at: datetime
    #: In words. Blank for an offer that was on time.
    lateness: str
    answers: Answers
    judgements: list[RecordedJudgement]
    #: None where the approach skips the gates.
    verdict: Verdict | None
    flags: list[RaisedFlag]
    evidence: list[RecordedEvidence]
    adjustment: CostAdjustment
    adjustment_reason: str
    costing: Costing

    @property
    def conditions(self) -> list[str]:
        """What passing a gate was made to depend on. Any contract carries it."""
        return [f"Gate {item.gate}: {item.note}" for item in self.judgements if item.is_condition]


class Basis(Document):
    title: str
    approach: str
    currency: str
    #: The stages that the approach leaves out: "criteria", "gates", "scoring" or "pilot".
    skipped: list[str]
    spec: Spec
    spec_version: int
    spec_published_at: datetime
    criteria_locked_at: datetime | None
    open_datasets: list[RecordedDataset]
    questions: Bank
    gates: list[RecordedGate]
    offers: list[RecordedOffer]
    #: Why each other vendor has no offer in the running, by name.
    absent: list[tuple[str, str]]
    offer_events: list[RecordedEvent]
    cost_plan: CostPlan
    scoring: ScoringSection
    pilots: PilotsSection
    amendments: list[RecordedEvent]

    def offer(self, pk: int) -> RecordedOffer | None:
        return next((offer for offer in self.offers if offer.id == pk), None)

    def score(self, offer: RecordedOffer) -> ScoredOffer | None:
        return next((each for each in self.scoring.offers if each.offer == offer.id), None)

    def pilot(self, offer: RecordedOffer) -> RecordedAttempt | None:
        return self.pilots.latest(offer.id)


# Released names.
Happening = RecordedEvent
