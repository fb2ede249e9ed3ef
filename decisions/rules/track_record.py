"""What vendors have offered and delivered, across purchases."""

from collections.abc import Iterable
from decimal import Decimal

from core.documents import Document, Number
from decisions.rules.snapshot import CostedAward
from procurement.rules.gates import Verdict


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
    #: The verdict of each attempt, in order.
    pilots: list[str] = []
    lots_accepted: int = 0
    lots_sent_back: int = 0
    accepted_hours: Number = Decimal(0)
    #: Under the record in force.
    award: CostedAward | None = None
    contract_ended: bool = False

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
    offers: int
    awards: int
    pilots: int
    pilots_passed: int
    lots_accepted: int
    lots_sent_back: int
    mean_yield_gap: Number | None

    @property
    def lots(self) -> int:
        return self.lots_accepted + self.lots_sent_back


def spend(dealings: Iterable[Dealing]) -> list[Spend]:
    """A contract that was ended counts only for the hours that were accepted."""
    sums: dict[str, list[Decimal]] = {}
    for each in dealings:
        if award := each.award:
            hours = each.accepted_hours if each.contract_ended else award.terms.usable_hours
            cost = (award.cost.total or 0) * hours / award.terms.usable_hours
            row = sums.setdefault(award.cost.currency, [Decimal(0)] * 3)
            row[:] = row[0] + cost, row[1] + hours, row[2] + each.accepted_hours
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


def vendors(dealings: Iterable[Dealing]) -> list[VendorSummary]:
    grouped: dict[int, list[Dealing]] = {}
    for each in sorted(dealings, key=lambda each: each.vendor.casefold()):
        grouped.setdefault(each.vendor_id, []).append(each)
    return [_summary(own) for own in grouped.values()]


def _summary(own: list[Dealing]) -> VendorSummary:
    gaps = [each.yield_gap for each in own if each.yield_gap is not None]
    return VendorSummary(
        id=own[0].vendor_id,
        name=own[0].vendor,
        offers=sum(each.has_offer for each in own),
        awards=sum(each.award is not None for each in own),
        pilots=sum(len(each.pilots) for each in own),
        pilots_passed=sum(each.pilots.count("pass") for each in own),
        lots_accepted=sum(each.lots_accepted for each in own),
        lots_sent_back=sum(each.lots_sent_back for each in own),
        mean_yield_gap=sum(gaps, Decimal(0)) / len(gaps) if gaps else None,
    )
