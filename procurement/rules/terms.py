"""The contract terms that a decision fixes for one vendor."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from core.documents import Document, Number
from procurement.rules.contract_rates import RateCard
from procurement.rules.questions import Currency
from sheets.words import count

Percentage = Annotated[Number, Field(ge=0, le=100)]
Positive = Annotated[Number, Field(gt=0)]
#: The appeal period of a pilot, and of a contract that names no other.
APPEAL_DAYS = 14
MOST_APPEAL_DAYS = 365


class Terms(Document):
    """Percentages are written as in the spec: 85 is 85%."""

    usable_hours: Positive
    weekly_hours: Positive | None = None
    end_date: date | None = None
    price: Annotated[Number, Field(ge=0)]
    price_per: Literal["raw_hour", "usable_hour"] = "raw_hour"
    currency: Currency
    committed_yield: Annotated[Percentage, Field(gt=0)] | None = None
    #: The rejection rate above which the vendor recollects free. None: there is no such clause.
    recollection_threshold: Percentage | None = None
    label_accuracy: Percentage | None = None
    delivery_format: str = ""
    conditions: list[str] = []
    may_reaudit: bool = True
    #: How long the vendor has to appeal a lot's rejected episodes. With 0 they cannot.
    #: None in terms that are silent on it.
    appeal_days: Annotated[int, Field(ge=0, le=MOST_APPEAL_DAYS)] | None = None
    #: None in terms that fixed the price of capture alone. A proposal without one gets the offer's.
    rate_card: RateCard | None = None

    @property
    def other_charges(self) -> list[tuple[str, str]]:
        """The name and the rate, in words, of each charge besides capture."""
        return self.rate_card.in_words(self.currency) if self.rate_card else []

    @property
    def applied_appeal_days(self) -> int:
        return APPEAL_DAYS if self.appeal_days is None else self.appeal_days

    @property
    def appeal_period(self) -> str:
        """In words, which do not pass off the usual period as an agreed one."""
        if self.appeal_days is None:
            return f"Not fixed in the terms. Appeals are taken for {APPEAL_DAYS} days."
        return count(self.appeal_days, "day") if self.appeal_days else "No appeals"

    @property
    def formats(self) -> list[str]:
        """Those that `delivery_format` lists. A lot may come in any of them."""
        names = (" ".join(name.split()) for name in self.delivery_format.split(","))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def applied_threshold(self) -> Decimal | None:
        """The threshold to show. A price per usable hour pays for no rejected hour, so has none."""
        return self.recollection_threshold if self.price_per == "raw_hour" else None

    @property
    def schedule(self) -> tuple[Decimal, Decimal | None, date | None]:
        return self.usable_hours, self.weekly_hours, self.end_date
