"""What approvers sign, and the JSON files that a sealed PDF carries."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Literal

from core.canonical import Verbatim
from core.documents import Document, Number
from core.rules import versions
from decisions.rules import award, earlier_contracts
from decisions.rules.award import Proposal
from decisions.rules.basis import Basis, RecordedEvent
from decisions.rules.earlier_contracts import EarlierContract
from procurement.rules.comparison import FollowThrough
from procurement.rules.cost import Cost
from procurement.rules.terms import Terms

SNAPSHOT_FILE = "snapshot.json"
CHAIN_FILE = "audit-chain.json"
RULES = versions.LATEST


class Signatory(Document):
    id: int
    name: str
    email: str


class CostedAward(Document):
    offer: int
    vendor: str
    terms: Terms
    cost: Cost
    #: Its contract had ended and stays ended, so it is no part of the order's totals.
    ended: bool = False


class Order(Document):
    """What is bought, from whom and for how much."""

    currency: str
    awards: list[CostedAward]
    usable_hours: Number
    total: Number

    @classmethod
    def from_proposal(
        cls, basis: Basis, proposal: Proposal, contracts: Sequence[EarlierContract] = ()
    ) -> "Order":
        awards = [
            CostedAward(
                offer=offer.id,
                vendor=offer.vendor,
                terms=each.terms,
                cost=award.cost_of(offer, each.terms),
                ended=earlier_contracts.stays_ended(contracts, each),
            )
            for each in proposal.awards
            if (offer := basis.offer(each.offer))
        ]
        return cls.from_awards(basis.currency, awards)

    @classmethod
    def from_awards(cls, currency: str, awards: list[CostedAward]) -> "Order":
        running = [each for each in awards if not each.ended]
        return cls(
            currency=currency,
            awards=awards,
            usable_hours=sum((each.terms.usable_hours for each in running), Decimal(0)),
            total=sum((each.cost.total or Decimal(0) for each in running), Decimal(0)),
        )

    of = from_proposal

    @property
    def per_usable_hour(self) -> Decimal | None:
        return self.total / self.usable_hours if self.usable_hours else None

    @property
    def headline(self) -> str:
        if not self.awards:
            return "No award"
        kind = "Award to" if len(self.awards) == 1 else "Split between"
        names = [f"{each.vendor}{' (ended)' if each.ended else ''}" for each in self.awards]
        return f"{kind} {award.listed(names)}"


class EarlierRecord(Document):
    reference: str
    sha256: str
    #: What was wrong with it.
    reason: str


class DecisionContent(Document):
    """Each approver signs the SHA-256 of this, in canonical JSON."""

    rules: int = RULES
    #: The id of the purchase's audit chain.
    purchase: str
    author: Signatory
    supersedes: EarlierRecord | None
    proposal: Proposal
    order: Order
    #: What each justification of the proposal answers, by its field.
    departures: dict[str, str]
    risks: list[str]
    requirements: FollowThrough
    basis: Basis
    #: Those that earlier records had made.
    contracts: list[EarlierContract] = []

    @property
    def closed_contracts(self) -> list[EarlierContract]:
        return earlier_contracts.closed(self.contracts, self.proposal)

    @property
    def justifications(self) -> list[tuple[str, str]]:
        """The rank's, then the pilot's: each cause with its answer."""
        ordered = sorted(self.departures.items(), reverse=True)
        return [(cause, getattr(self.proposal, field)) for field, cause in ordered]


class SignedContent(DecisionContent, Verbatim):
    """What goes into a record: the very JSON that was signed, perhaps under an earlier version."""


class GivenSignature(Document):
    signer: Signatory
    at: datetime
    comment: str


class TeamMember(Document):
    name: str
    #: Every role held at any time.
    roles: list[str]


class ChainEnd(Document):
    length: int
    head: str


class Snapshot(Document):
    """The snapshot.json of a decision record."""

    format: Literal["tengate-record/1"] = "tengate-record/1"
    reference: str
    sealed_at: datetime
    content: DecisionContent
    content_hash: str
    signatures: list[GivenSignature]
    team: list[TeamMember]
    #: Resets of passwords and second factors, replaced signers, refusals, and contracts ended
    #: since the proposal. They can follow the first signature.
    signing_events: list[RecordedEvent]
    chain: ChainEnd

    @property
    def risks(self) -> list[str]:
        return with_signing_risks(self.content.risks, self.signing_events, self.team)


def with_signing_risks(
    risks: Sequence[str], events: Sequence[RecordedEvent], team: Sequence[TeamMember]
) -> list[str]:
    """A content's risks, with those of the signing and the team."""
    overlapping = [each for each in team if len(set(each.roles) - {"Viewer"}) > 1]
    return [
        *(f"{event.by} {event.summary}." for event in events),
        *risks,
        *(f"{m.name} held several roles: {', '.join(m.roles).lower()}." for m in overlapping),
    ]


class StatementSnapshot(Document):
    """The snapshot.json of an erratum, or of an audit trail, which corrects nothing."""

    format: Literal["tengate-statement/1"] = "tengate-statement/1"
    reference: str
    title: str
    issued_by: str
    issued_at: datetime
    corrects: EarlierRecord | None
    chain: ChainEnd


class AuditChain(Document):
    """audit-chain.json. Each entry is the very text that was hashed."""

    format: Literal["tengate-chain/1"] = "tengate-chain/1"
    entries: list[str]
