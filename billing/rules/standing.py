"""Where the contracts of a purchase stand: hours, lateness, yield, spend and concerns."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from billing.rules.spend import ZERO, Spending
from core.documents import Document, Number
from pilots.rules.lateness import Lateness


class Concern(Document):
    kind: Literal["lateness", "overrun", "lot", "yield", "owed_hours", "ended", "policy"]
    tone: Literal["bad", "warn"]
    vendor: str = Field(default="", description="Blank where it is about the whole purchase.")
    text: str
    url: str = Field(description="The path of the page that says more.")


class LotYield(Document):
    """Over every lot whose yield is known, also those that are open or were sent back."""

    raw_hours: Number = ZERO
    usable_hours: Number = ZERO
    share: Number | None = Field(default=None, description="A fraction: 0.8 is 80%.")
    committed: Number | None = Field(
        default=None, description="What those lots' terms promised, weighted by their raw hours."
    )
    self_reported: bool = Field(
        default=False, description="Whether a lot's yield rests on the vendor's own QA sheet."
    )

    @property
    def is_short(self) -> bool:
        return self.share is not None and self.committed is not None and self.share < self.committed


class ContractStanding(Document):
    offer: int
    vendor: str
    is_running: bool
    ordered_hours: Number = Field(description="In the latest terms, also of an ended contract.")
    accepted_hours: Number = Field(description="Usable hours, with those that appeals added.")
    lots_accepted: int
    lots_sent_back: int
    lots_open: int
    last_lot_failed: bool = Field(description="Of the lots that have a verdict.")
    lateness: Lateness
    lot_yield: LotYield
    pilot_yield: Number | None

    @property
    def hours_to_come(self) -> Decimal:
        return max(self.ordered_hours - self.accepted_hours, ZERO) if self.is_running else ZERO


class OrderStanding(Document):
    ordered_hours: Number = Field(
        description="An ended contract counts with its accepted hours, unless none is running."
    )
    accepted_hours: Number
    hours_to_come: Number = Field(description="One vendor's surplus makes up for no other's lack.")
    lateness: Lateness = Field(description="Of the contract that is furthest behind.")
    lateness_vendor: str = Field(description="That contract's vendor.")
    lot_yield: LotYield
    spend: Spending
    unconverted: list[str] = Field(
        description="Currencies that `spend` leaves out, since the cost plan has no rate for them."
    )
    contracts: list[ContractStanding]
    concerns: list[Concern] = Field(description="The most serious first.")

    @property
    def share(self) -> Decimal:
        return min(self.accepted_hours / self.ordered_hours, Decimal(1))

    @property
    def alert(self) -> tuple[str, str]:
        """The worst of it in a word or two, and its tone. Both are blank when all is well."""
        failing = any(each.last_lot_failed and each.hours_to_come for each in self.contracts)
        found = (
            (self.lateness.is_late, "Late", "bad"),
            (self.spend.over_budget, "Over budget", "bad"),
            (failing, "Lot failed", "bad"),
            (self.lateness.standing == "stalled", "Behind", "warn"),
            (self.spend.over_committed, "Overrun", "warn"),
            (self.lateness.standing == "ended", "Ended early", "warn"),
        )
        return next(((words, tone) for holds, words, tone in found if holds), ("", ""))
