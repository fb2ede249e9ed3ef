"""What vendors have offered and delivered, across purchases."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple, Self

from core.documents import Document, Number
from decisions.rules.snapshot import CostedAward
from procurement.rules.gates import Verdict
from training.rules.effects import PolicyEffect


class Outlay(NamedTuple):
    """What one award commits."""

    currency: str
    committed: Decimal
    ordered_hours: Decimal
    accepted_hours: Decimal


class Dealing(Document):
    """One vendor in one purchase. Yields are percentages; what is not known is None."""

    purchase: int
    title: str
    offer: int
    vendor_id: int
    vendor: str
    outcome: str
    #: Whether it made an offer that this reader may see.
    has_offer: bool = False
    gates: Verdict | None = None
    score: Number | None = None
    rank: int | None = None
    claimed_yield: Number | None = None
    piloted_yield: Number | None = None
    delivered_yield: Number | None = None
    #: Those of `yields` that rest on the vendor's own QA sheet.
    self_reported: list[str] = []
    #: The verdict of each attempt, in order.
    pilots: list[str] = []
    lots_accepted: int = 0
    lots_sent_back: int = 0
    accepted_hours: Number = Decimal(0)
    #: The last that any record made. It stays when a later record ends a contract with lots.
    award: CostedAward | None = None
    contract_ended: bool = False
    #: What trials and probes found, on pilots and on lots.
    policy_effects: list[PolicyEffect] = []
    #: Of the accepted hours, all in, at the cost that each lot's record stated.
    accepted_cost: Number | None = None

    @property
    def yields(self) -> dict[str, Decimal | None]:
        return {
            "Claimed": self.claimed_yield,
            "Piloted": self.piloted_yield,
            "Delivered": self.delivered_yield,
        }

    @property
    def yield_gap(self) -> Decimal | None:
        """In points, from the claim to the best-founded measurement."""
        measured = self.piloted_yield if self.delivered_yield is None else self.delivered_yield
        if measured is None or self.claimed_yield is None:
            return None
        return measured - self.claimed_yield

    @property
    def outlay(self) -> Outlay | None:
        """A contract that was ended counts only for the hours that were accepted."""
        if not (award := self.award):
            return None
        hours = self.accepted_hours if self.contract_ended else award.terms.usable_hours
        cost = (award.cost.total or 0) * hours / award.terms.usable_hours
        if self.contract_ended and self.accepted_cost is not None:
            cost = self.accepted_cost
        return Outlay(award.cost.currency, cost, hours, self.accepted_hours)

    def without_results(self) -> Self:
        known = {"purchase", "title", "offer", "vendor_id", "vendor", "outcome"}
        return self.model_validate(self.model_dump(include=known))


class Spend(Document):
    """Of one currency, since no rate is known between purchases."""

    currency: str
    committed: Number
    ordered_hours: Number
    accepted_hours: Number
    per_usable_hour: Number | None


class VendorSummary(Document):
    id: int
    name: str
    offers: int = 0
    awards: int = 0
    pilots: int = 0
    pilots_passed: int = 0
    lots_accepted: int = 0
    lots_sent_back: int = 0
    mean_yield_gap: Number | None

    @property
    def lots(self) -> int:
        return self.lots_accepted + self.lots_sent_back


def spend(outlays: Iterable[Outlay]) -> list[Spend]:
    sums: dict[str, list[Decimal]] = {}
    for currency, cost, hours, accepted in outlays:
        row = sums.setdefault(currency, [Decimal(0)] * 3)
        row[:] = row[0] + cost, row[1] + hours, row[2] + accepted
    return [
        Spend(
            currency=currency,
            committed=cost,
            ordered_hours=hours,
            accepted_hours=accepted,
            per_usable_hour=cost / hours if hours else None,
        )
        for currency, (cost, hours, accepted) in sorted(sums.items())
    ]


def mean(gaps: Sequence[Decimal]) -> Decimal | None:
    return sum(gaps, Decimal(0)) / len(gaps) if gaps else None
