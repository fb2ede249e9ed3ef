"""What a contract charges besides capture."""

from decimal import Decimal
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field

from core.documents import Document, Number, plain
from procurement.rules.cost import cents
from procurement.rules.quote import AnnotationPass, Charge, Quote
from procurement.rules.rate_card import PASSES


def _holds_as_a_fraction(percent: Decimal) -> Decimal:
    # A quote holds it divided by 100, and a `Number` cannot be under 1e-40.
    if 0 < percent < Decimal("1e-38"):
        raise ValueError("This percentage is too small.")
    return percent


Price = Annotated[Number, Field(ge=0)]
Percentage = Annotated[Number, Field(ge=0, le=100), AfterValidator(_holds_as_a_fraction)]
ALL = Decimal(100)
#: The name of each annotation pass, by the word with which its two fields begin.
LABELS = {key.removesuffix("_rate"): name for key, name in PASSES.items()}
STORAGE = "Storage and versioning"
SETUP_FEE = "One-off fees"


class LabelRate(NamedTuple):
    key: str
    name: str
    rate: Decimal
    #: The percentage of the usable hours that get this pass.
    share: Decimal


class RateCard(Document):
    """Charges besides capture, in the contract's currency. 0 means not charged."""

    qa_rate: Price = Field(default=Decimal(0), description="Per raw hour.")
    language_rate: Price = Field(
        default=Decimal(0), description="Per usable hour that is labelled."
    )
    language_share: Percentage = Field(default=ALL, description="Percent of the usable hours.")
    subtask_rate: Price = Field(default=Decimal(0), description="Per usable hour that is labelled.")
    subtask_share: Percentage = Field(default=ALL, description="Percent of the usable hours.")
    mask_rate: Price = Field(default=Decimal(0), description="Per usable hour that is labelled.")
    mask_share: Percentage = Field(default=ALL, description="Percent of the usable hours.")
    storage_share: Percentage = Field(
        default=Decimal(0), description="Percent of the charge for capture."
    )
    egress_price: Price = Field(default=Decimal(0), description="Per terabyte read.")
    setup_fee: Price = Field(default=Decimal(0), description="Once for the contract.")

    @classmethod
    def offered_in(cls, quote: Quote) -> Self:
        passes = {each.name: each for each in quote.passes}
        labels: dict[str, Decimal] = {}
        for key, name in LABELS.items():
            if found := passes.get(name):
                labels |= {f"{key}_rate": found.rate, f"{key}_share": found.share * 100}
        return cls(
            qa_rate=quote.qa_rate,
            storage_share=quote.storage_share * 100,
            egress_price=quote.egress_per_tb,
            setup_fee=sum((fee.amount for fee in quote.fees if fee.per == "once"), Decimal(0)),
            **labels,
        )

    @property
    def labels(self) -> list[LabelRate]:
        """The annotation passes that are charged."""
        found = [
            LabelRate(key, name, getattr(self, f"{key}_rate"), getattr(self, f"{key}_share"))
            for key, name in LABELS.items()
        ]
        return [each for each in found if each.rate and each.share]

    def applied_to(self, quote: Quote) -> Quote:
        """The quote with these rates in place of its own."""
        passes = tuple(
            AnnotationPass(name=each.name, rate=each.rate, share=each.share / 100)
            for each in self.labels
        )
        agreed = {
            "qa_rate": self.qa_rate,
            "passes": passes,
            "storage_share": self.storage_share / 100,
            "egress_per_tb": self.egress_price,
            "fees": (Charge(name=SETUP_FEE, amount=self.setup_fee),) if self.setup_fee else (),
        }
        return quote.model_copy(update=agreed)

    def in_words(self, currency: str) -> list[tuple[str, str]]:
        """Each charge that applies, as in ("QA", "USD 5.00 per raw hour")."""
        rows = []
        if self.qa_rate:
            rows.append(("QA", f"{price_in_words(self.qa_rate, currency)} per raw hour"))
        for each in self.labels:
            part = "" if each.share == ALL else f", on {plain(each.share)}% of the hours"
            rows.append((each.name, f"{price_in_words(each.rate, currency)} per usable hour{part}"))
        if self.storage_share:
            rows.append((STORAGE, f"{plain(self.storage_share)}% of capture"))
        if self.egress_price:
            rows.append(("Egress", f"{price_in_words(self.egress_price, currency)} per TB"))
        if self.setup_fee:
            rows.append((SETUP_FEE, price_in_words(self.setup_fee, currency)))
        return rows


def price_in_words(price: Decimal, currency: str) -> str:
    """With cents, and with any further digits that the price has."""
    shown = cents(price) if cents(price) == price else Decimal(plain(price))
    return f"{currency}\N{NO-BREAK SPACE}{shown:,f}"
