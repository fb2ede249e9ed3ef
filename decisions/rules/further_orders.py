"""More hours on a running contract's terms: what its approvers sign, and how it recomputes."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from core.canonical import Verbatim
from core.documents import Document, Number, plain
from core.rules import versions
from decisions.rules import award, schedule
from decisions.rules.basis import RecordedEvent, RecordedOffer
from decisions.rules.snapshot import (
    ChainEnd,
    CostedAward,
    GivenSignature,
    Signatory,
    TeamMember,
    with_signing_risks,
)
from procurement.rules.terms import Positive, Terms
from sheets.words import plural


class FurtherOrder(Document):
    """What the lead asks for. Every other term stays as it is."""

    #: To add to the contract's.
    usable_hours: Positive
    #: None keeps the contract's.
    weekly_hours: Positive | None = None
    #: None moves the contract's, if it has one, as far as the weekly rate needs.
    end_date: date | None = None
    reason: str


class RecordedLot(Document):
    """A lot that was accepted or sent back."""

    id: int
    number: int
    accepted: bool
    #: "pass", "fail" or "incomplete".
    verdict: str
    decided_on: date
    raw_hours: Number
    #: With any hours upheld on appeal. None for a lot sent back before its yield was known.
    usable_hours: Number | None
    self_reported: bool
    reason: str

    @property
    def usable_share(self) -> Decimal | None:
        known = self.usable_hours is not None and self.raw_hours
        return (self.usable_hours or Decimal(0)) / self.raw_hours if known else None


class NamedRecord(Document):
    reference: str
    sha256: str


class FurtherOrderContent(Document):
    """Each approver signs the SHA-256 of this, in canonical JSON."""

    rules: int = versions.LATEST
    #: The id of the purchase's audit chain.
    purchase: str
    title: str
    author: Signatory
    proposed_on: date
    #: The record that chose the vendor. It stays in force.
    rests_on: NamedRecord
    #: As that record holds it.
    offer: RecordedOffer
    #: The id of the contract's version that this amends, and its terms.
    contract: int
    before: Terms
    lots: list[RecordedLot]
    request: FurtherOrder
    #: The whole contract afterwards, costed at the yield of the lots.
    award: CostedAward
    added_cost: Number
    risks: list[str]

    @property
    def headline(self) -> str:
        return f"{schedule.hours(self.request.usable_hours)} more hours from {self.offer.vendor}"

    @property
    def accepted_hours(self) -> Decimal:
        return accepted_hours(self.lots)

    @property
    def warnings(self) -> list[str]:
        found = schedule.warning(self.award.terms, self.proposed_on, self.accepted_hours)
        return [found] if found else []

    @property
    def per_usable_hour(self) -> Decimal:
        return self.added_cost / self.request.usable_hours


class SignedFurtherOrder(FurtherOrderContent, Verbatim):
    """What goes into a record: the very JSON that was signed."""


class FurtherOrderSnapshot(Document):
    """The snapshot.json of a further order."""

    format: Literal["tengate-further-order/1"] = "tengate-further-order/1"
    reference: str
    sealed_at: datetime
    content: FurtherOrderContent
    content_hash: str
    signatures: list[GivenSignature]
    team: list[TeamMember]
    signing_events: list[RecordedEvent]
    chain: ChainEnd

    @property
    def risks(self) -> list[str]:
        return with_signing_risks(self.content.risks, self.signing_events, self.team)


def accepted_hours(lots: Sequence[RecordedLot]) -> Decimal:
    return sum((lot.usable_hours or Decimal(0) for lot in lots if lot.accepted), Decimal(0))


def delivered_yield(lots: Sequence[RecordedLot]) -> Decimal:
    """Over the lots that were sent back too. At least one lot must have usable hours."""
    known = [lot for lot in lots if lot.usable_hours is not None]
    usable = sum((lot.usable_hours or Decimal(0) for lot in known), Decimal(0))
    return min(round(usable / sum(lot.raw_hours for lot in known), 8), Decimal(1))


def extended(before: Terms, request: FurtherOrder, accepted: Decimal, today: date) -> Terms:
    total = before.usable_hours + request.usable_hours
    weekly, end = request.weekly_hours or before.weekly_hours, request.end_date
    if end is None and before.end_date:
        end = max(before.end_date, schedule.end_date(total - accepted, weekly, today) or date.min)
    return before.model_copy(
        update={"usable_hours": total, "weekly_hours": weekly, "end_date": end}
    )


def costed(
    offer: RecordedOffer, lots: Sequence[RecordedLot], before: Terms, after: Terms
) -> tuple[CostedAward, Decimal]:
    """The whole contract, and what the order adds to it. One-off costs are not counted again."""
    source = "self-reported" if any(lot.self_reported for lot in lots) else "delivered"
    measured = {"usable_yield": delivered_yield(lots), "yield_source": source}
    quote = offer.costing.quote.model_copy(update=measured)
    offer = offer.model_copy(update={"costing": offer.costing.model_copy(update={"quote": quote})})
    then, now = award.cost_of(offer, before), award.cost_of(offer, after)
    added = (now.total or Decimal(0)) - (then.total or Decimal(0))
    return CostedAward(offer=offer.id, vendor=offer.vendor, terms=after, cost=now), added


def list_risks(
    lots: Sequence[RecordedLot], before: Terms, after: Terms, today: date
) -> Iterator[str]:
    accepted, share = accepted_hours(lots), delivered_yield(lots) * 100
    if warning := schedule.warning(after, today, accepted):
        yield warning
    if before.committed_yield and share < before.committed_yield:
        committed = plain(before.committed_yield)
        yield f"The lots’ yield is {share:.1f}%, below the committed {committed}%."
    if (left := before.usable_hours - accepted) > 0:
        yield f"{schedule.hours(left)} hours that are already ordered are still to come."
    if before.end_date and after.end_date != before.end_date and left > 0 and after.end_date:
        moved = f"{schedule.day(before.end_date)} to {schedule.day(after.end_date)}"
        yield f"The end date moves from {moved} for those hours too."
    if after.usable_hours > 2 * before.usable_hours:
        yield "This more than doubles the contract, and no other vendor was asked."
    groups = {
        "Sent back": [lot for lot in lots if not lot.accepted],
        "Accepted without passing": [lot for lot in lots if lot.accepted and lot.verdict != "pass"],
        "Judged on the vendor’s own QA sheet": [lot for lot in lots if lot.self_reported],
    }
    for words, group in groups.items():
        if numbers := [str(lot.number) for lot in group]:
            yield f"{words}: {plural(len(numbers), 'lot')} {award.listed(numbers)}."


def faults(content: FurtherOrderContent, entries: Sequence[dict[str, Any]]) -> list[str]:
    """Each stated result that does not follow from the stated inputs and the audit chain."""
    found = []
    sealed = {each["data"]["sha256"] for each in entries if each["action"] == "record.sealed"}
    if content.rests_on.sha256 not in sealed:
        found.append(f"Record {content.rests_on.reference} is not in the audit chain.")
    logged = {(each["action"], each["data"].get("delivery")) for each in entries}
    for lot in content.lots:
        if ("lot.accepted" if lot.accepted else "lot.sent_back", lot.id) not in logged:
            found.append(f"Lot {lot.number} is not in the audit chain as it is stated.")
    with versions.using(content.rules):
        before = content.before
        after = extended(before, content.request, content.accepted_hours, content.proposed_on)
        if (content.award, content.added_cost) != costed(
            content.offer, content.lots, before, after
        ):
            found.append(
                "The terms and cost of the order do not follow from the contract and lots."
            )
    return found
