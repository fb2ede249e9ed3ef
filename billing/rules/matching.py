"""Invoices against the contract and its accepted lots, line by line."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, NamedTuple

from billing.rules.invoices import KINDS
from core.documents import plain
from pilots.rules.lots import LotAccount, LotLine
from procurement.rules.contract_rates import RateCard, price_in_words
from procurement.rules.cost import cents

ZERO = Decimal("0.00")
Status = Literal["matched", "waiting", "unchecked", "too_high", "duplicate", "not_billable"]
Verdict = Literal["matched", "waiting", "unchecked", "mismatch"]
#: The words and the tone of each status of a line, and of each verdict on an invoice.
SHOWN = {
    "matched": ("Matches", "good"),
    "waiting": ("Waiting for the lot", "idle"),
    "unchecked": ("Needs a check", "warn"),
    "too_high": ("Too high", "bad"),
    "duplicate": ("Billed twice", "bad"),
    "not_billable": ("Not billable", "bad"),
    "mismatch": ("Does not match", "bad"),
}
#: A line's lot, if it has one, and its kind.
Key = tuple[int | None, str]


class Lot(NamedTuple):
    title: str
    state: str
    currency: str
    #: Only once it is accepted.
    account: LotAccount | None
    has_rate_card: bool

    def charge(self, kind: str) -> LotLine | None:
        charges = self.account.lines if self.account else ()
        return next((each for each in charges if each.key == kind), None)


@dataclass(frozen=True)
class Agreed:
    """What lines that name no lot are matched against. None where nothing was agreed."""

    currency: str
    rate_card: RateCard | None = None
    deposit: Decimal | None = None
    pilot_fee: Decimal | None = None
    #: A later record changed it, so a deposit and its deduction may be in different ones.
    has_changed_currency: bool = False

    def fee(self, kind: str) -> Decimal | None:
        if kind == "setup_fee":
            return cents(self.rate_card.setup_fee) if self.rate_card else None
        return {"deposit": self.deposit, "pilot_fee": self.pilot_fee}.get(kind)


class Billed(NamedTuple):
    """A line of an invoice, less what credit notes took off it. The amount is never negative."""

    lot: int | None
    kind: str
    amount: Decimal
    quantity: Decimal | None = None


@dataclass(frozen=True)
class LineMatch:
    status: Status
    #: The most that the line may bill, where that is known.
    expected: Decimal | None
    note: str
    #: What approving it adds to the accounts of the accepted lots.
    extra: Decimal = ZERO

    @property
    def label(self) -> str:
        return SHOWN[self.status][0]

    @property
    def tone(self) -> str:
        return SHOWN[self.status][1]

    @property
    def is_wrong(self) -> bool:
        return self.tone == "bad"


class Unbilled(NamedTuple):
    lot: int | None
    kind: str
    amount: Decimal
    description: str


class Ledger:
    """What one vendor has billed so far. Each line is matched against those entered before it."""

    def __init__(self, lots: Mapping[int, Lot], agreed: Agreed, deposits: Decimal) -> None:
        self.lots, self.agreed = lots, agreed
        #: Billed on any invoice, so that the order of approval does not matter to a deduction.
        self.deposits = deposits
        self._billed: defaultdict[Key, Decimal] = defaultdict(lambda: ZERO)
        self._numbers: defaultdict[Key, list[str]] = defaultdict(list)

    @property
    def undeducted(self) -> Decimal:
        return max(self.deposits - self._billed[None, "deposit_deduction"], ZERO)

    def enter(self, line: Billed, number: str, currency: str) -> LineMatch:
        if not line.amount:
            return LineMatch("matched", None, "Credited in full.")
        counted = line.amount
        if line.lot is not None:
            found = self._of_lot(line, self.lots[line.lot])
            if found.status == "matched":
                counted -= found.extra
        else:
            found = self._of_fee(line, currency)
            if line.kind not in ("deposit", "deposit_deduction"):
                found = replace(found, extra=line.amount)
        self._billed[line.lot, line.kind] += counted
        self._numbers[line.lot, line.kind].append(number)
        return found

    def unbilled(self) -> Iterator[Unbilled]:
        """The lines that a new invoice could hold and match, but for a deduction of the deposit."""
        for pk, lot in self.lots.items():
            if not (account := lot.account):
                continue
            if self._billed[pk, "lot"]:
                if left := self._left_of_lot(pk, account):
                    yield Unbilled(pk, "lot", left, "The rest of its account")
                continue
            for charge in account.lines:
                billed = self._billed[pk, charge.key]
                if charge.amount > billed:
                    basis = f"The rest of {charge.basis}" if billed else charge.basis
                    yield Unbilled(pk, charge.key, charge.amount - billed, basis)
        for kind in ("deposit", "setup_fee", "pilot_fee"):
            if (left := (self.agreed.fee(kind) or ZERO) - self._billed[None, kind]) > 0:
                yield Unbilled(None, kind, left, "")

    def _left_of_lot(self, pk: int, account: LotAccount) -> Decimal:
        by_charge = sum(min(self._billed[pk, each.key], each.amount) for each in account.lines)
        return max(account.total - self._billed[pk, "lot"] - by_charge, ZERO)

    def _of_lot(self, line: Billed, lot: Lot) -> LineMatch:
        assert line.lot is not None
        if lot.state == "sent_back":
            note = f"{lot.title} was sent back, so nothing is payable for it."
            return LineMatch("not_billable", ZERO, note)
        earlier = [
            number
            for (pk, kind), numbers in self._numbers.items()
            if pk == line.lot and (kind == line.kind or "lot" in (kind, line.kind))
            for number in numbers
        ]
        if not (account := lot.account):
            also = f" It is also billed on {_listed(earlier)}." if earlier else ""
            return LineMatch("waiting", None, f"{lot.title} has not been accepted yet.{also}")
        charges = [each for each in account.lines if line.kind in ("lot", each.key)]
        if not charges:
            return self._off_the_card(line, lot)
        due = sum((each.amount for each in charges), ZERO)
        left = self._left_of_lot(line.lot, account)
        basis = f"The account of {lot.title.lower()} totals {price_in_words(due, lot.currency)}."
        if line.kind != "lot":
            left = min(left, max(due - self._billed[line.lot, line.kind], ZERO))
            basis = f"{charges[0].basis}."
            if _bills_more_hours(line, charges[0]) and not earlier:
                note = f"{_bills(plain(line.quantity or ZERO))}, against {basis}"
                return LineMatch("too_high", left, note)
        if not earlier and line.amount != due and line.amount == sum(map(_rounded, charges)):
            note = f"{basis} It differs only by rounding the hours to two decimal places."
            return LineMatch("matched", due, note, extra=line.amount - due)
        return _compare(line.amount, left, earlier, basis, lot.currency)

    def _off_the_card(self, line: Billed, lot: Lot) -> LineMatch:
        if lot.has_rate_card:
            return LineMatch("not_billable", ZERO, "The contract has no such charge.")
        if earlier := self._numbers[line.lot, line.kind]:
            return LineMatch("duplicate", ZERO, f"Already billed on {_listed(earlier)}.")
        note = "The contract’s terms fix the price of capture alone."
        return LineMatch("unchecked", None, note, extra=line.amount)

    def _of_fee(self, line: Billed, currency: str) -> LineMatch:
        earlier = self._numbers[None, line.kind]
        if line.kind == "deposit_deduction":
            if self.deposits and self.agreed.has_changed_currency:
                note = "The contract’s currency has changed, so check it against the deposit."
                return LineMatch("unchecked", None, note)
            if line.amount <= self.undeducted:
                return LineMatch("matched", self.undeducted, "")
            rest = price_in_words(self.undeducted, currency)
            return LineMatch("too_high", self.undeducted, f"Only {rest} of deposit is left.")
        if line.kind == "other":
            return LineMatch("unchecked", None, "This is no part of the contract’s terms.")
        if currency != self.agreed.currency:
            return LineMatch("unchecked", None, f"The contract is now in {self.agreed.currency}.")
        if line.kind == "egress":
            return self._of_egress(line, currency)
        if (agreed := self.agreed.fee(line.kind)) is None:
            also = f" It is also billed on {_listed(earlier)}." if earlier else ""
            return LineMatch("unchecked", None, f"No agreed amount is recorded.{also}")
        if not agreed:
            return LineMatch("not_billable", ZERO, "It was agreed that this is not charged.")
        left = max(agreed - self._billed[None, line.kind], ZERO)
        basis = f"{price_in_words(agreed, currency)} was agreed."
        return _compare(line.amount, left, earlier, basis, currency)

    def _of_egress(self, line: Billed, currency: str) -> LineMatch:
        if not self.agreed.rate_card:
            return LineMatch("unchecked", None, "No agreed price is recorded.")
        if not (price := self.agreed.rate_card.egress_price):
            return LineMatch("not_billable", ZERO, "The contract has no such charge.")
        basis = f"The contract’s price is {price_in_words(price, currency)} per TB."
        due = None if line.quantity is None else cents(line.quantity * price)
        if due is not None and line.amount > due:
            return _compare(line.amount, due, [], basis, currency)
        return LineMatch("unchecked", due, f"{basis} Tengate does not know how much was read.")


def verdict(matches: Sequence[LineMatch]) -> Verdict:
    statuses = {each.status for each in matches}
    if any(each.is_wrong for each in matches):
        return "mismatch"
    if "waiting" in statuses:
        return "waiting"
    return "unchecked" if "unchecked" in statuses else "matched"


def less_credits(lines: Sequence[Billed], credits: Sequence[Billed]) -> list[Billed]:
    """Each credit comes off the lines of its lot and kind, the last of them first."""
    left: defaultdict[Key, Decimal] = defaultdict(Decimal)
    for credit in credits:
        left[credit.lot, credit.kind] += credit.amount
    found = []
    for line in reversed(lines):
        taken = min(left[line.lot, line.kind], line.amount)
        left[line.lot, line.kind] -= taken
        # After a credit, the hours that were billed no longer say anything.
        found.append(Billed(line.lot, line.kind, line.amount - taken) if taken else line)
    return found[::-1]


def title(kind: str, lot: str = "") -> str:
    """As in "Lot 2: QA"."""
    return lot if kind == "lot" else f"{lot}: {KINDS[kind]}" if lot else KINDS[kind]


def rounded_hours(hours: Decimal) -> str:
    """To the two places at which hours are compared. Under an hour, those would say too little."""
    if hours < 1 or hours == int(hours):
        return f"{Decimal(plain(round(hours, 4))):,f}"
    return f"{_two_places(hours):,f}"


def with_rounded_hours(text: str, charge: LotLine | None, quantity: Decimal | None = None) -> str:
    """A note on this charge as pages and mail give it. The API and the sheet keep every place."""
    if charge is None or charge.hours is None:
        return text
    if quantity is not None:
        text = text.replace(_bills(plain(quantity)), _bills(rounded_hours(quantity)))
    # From the hours themselves: rounding the four places in the text could give another figure.
    basis = f"{rounded_hours(charge.hours)} {charge.basis.partition(' ')[2]}"
    return text.replace(charge.basis, basis)


def _bills(hours: str) -> str:
    return f"It bills {hours} hours"


def _compare(
    amount: Decimal, left: Decimal, earlier: Sequence[str], basis: str, currency: str
) -> LineMatch:
    gap = price_in_words(abs(amount - left), currency)
    if amount <= left:
        rest = f" {gap} is left to bill." if amount < left else ""
        return LineMatch("matched", left, f"{basis}{rest}")
    if earlier:
        rest = f" Only {price_in_words(left, currency)} is left to bill." if left else ""
        return LineMatch("duplicate", left, f"Already billed on {_listed(earlier)}.{rest}")
    return LineMatch("too_high", left, f"{gap} too much. {basis}")


def _two_places(hours: Decimal) -> Decimal:
    return hours.quantize(Decimal("0.01"), ROUND_HALF_UP)


def _rounded(charge: LotLine) -> Decimal:
    """As an accounting system that keeps hours to two decimal places would bill it."""
    return charge.amount if charge.hours is None else cents(_two_places(charge.hours) * charge.rate)


def _bills_more_hours(line: Billed, charge: LotLine) -> bool:
    if line.quantity is None or charge.hours is None:
        return False
    return _two_places(line.quantity) > _two_places(charge.hours)


def _listed(numbers: Sequence[str]) -> str:
    return ", ".join(dict.fromkeys(numbers))
