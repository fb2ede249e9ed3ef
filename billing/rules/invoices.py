"""An invoice or a credit note, as it is entered."""

import datetime
import re
import unicodedata
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from core.documents import MOST_DIGITS, Document, Number
from procurement.rules.contract_rates import LABELS, SETUP_FEE, STORAGE
from procurement.rules.cost import cents

LineKind = Literal[
    "lot",
    "capture",
    "qa",
    "language",
    "subtask",
    "mask",
    "storage",
    "setup_fee",
    "egress",
    "pilot_fee",
    "deposit",
    "deposit_deduction",
    "other",
]
#: The kinds of line that name a lot. But for the first, they are the keys of its account's lines.
LOT_KINDS = {"lot": "Whole lot", "capture": "Capture", "qa": "QA", **LABELS, "storage": STORAGE}
KINDS = LOT_KINDS | {
    "setup_fee": SETUP_FEE,
    "egress": "Egress",
    "pilot_fee": "Pilot’s fee",
    "deposit": "Deposit",
    "deposit_deduction": "Deposit deducted",
    "other": "Other",
}
MOST_LINES = 500
LONGEST_REFERENCE = 60
FIRST_DAY, LAST_DAY = datetime.date(2000, 1, 1), datetime.date(2199, 12, 31)


def _in_cents(amount: Decimal) -> Decimal:
    if amount.adjusted() >= MOST_DIGITS:
        raise ValueError(f"Use at most {MOST_DIGITS} digits before the point.")
    if amount != cents(amount):
        raise ValueError("Round it to two decimal places.")
    return cents(amount)


def _one_line(text: str) -> str:
    return " ".join(text.split())


Money = Annotated[Number, AfterValidator(_in_cents)]
Reference = Annotated[str, Field(max_length=LONGEST_REFERENCE), AfterValidator(_one_line)]
Day = Annotated[datetime.date, Field(ge=FIRST_DAY, le=LAST_DAY)]


class NewInvoiceLine(Document):
    kind: LineKind = Field(
        default="lot",
        description="`lot` bills a lot in one line. `capture` to `storage` each bill one line of "
        "the lot's account, by its `key`. The other kinds name no lot.",
    )
    lot: int | None = Field(default=None, description="The id of a lot of this vendor's contract.")
    amount: Money = Field(
        description="Before tax, with at most two decimal places. A `deposit_deduction` and the "
        "lines of a credit note are subtracted, whichever sign you give them."
    )
    quantity: Annotated[Number, Field(ge=0, lt=10**8)] | None = Field(
        default=None, description="The hours that the line bills, or the terabytes for `egress`."
    )
    description: str = Field(default="", max_length=200, description="Needed for `other`.")


class NewInvoice(Document):
    number: Reference = Field(description="The vendor's. Each is entered once.")
    date: Day = Field(description="As printed on it.")
    lines: tuple[NewInvoiceLine, ...] = Field(max_length=MOST_LINES)
    currency: str = Field(
        default="", description="It must be the contract's, which is the default."
    )
    total: Money | None = Field(default=None, description="If given, the lines must add up to it.")
    due_date: Day | None = None
    po_number: Reference = Field(
        default="", description="The purchase order number that it quotes."
    )
    note: str = ""
    credits: int | None = Field(
        default=None,
        description="Makes this a credit note for the invoice with that id. Each line then has "
        "the `kind` and `lot` of the line that it lowers.",
    )


def comparable(reference: str) -> str:
    """The same for "INV-007", "inv 7" and "Inv/0007", but not for "1-11" and "11-1"."""
    parts = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", reference).casefold())
    return "-".join(part.lstrip("0") or "0" for part in parts)


def signed(line: NewInvoiceLine, *, is_credit: bool) -> Decimal:
    """What the line adds to the amount that the buyer is to pay."""
    is_subtracted = is_credit != (line.kind == "deposit_deduction")
    return -abs(line.amount) if is_subtracted else abs(line.amount)
