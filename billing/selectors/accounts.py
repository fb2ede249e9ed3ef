"""A vendor's invoices, matched against its contract. Reads through `.all()`, for `PREFETCH`."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from billing.models import Invoice, InvoiceLine, PurchaseOrder
from billing.rules import matching
from billing.rules.invoices import comparable
from billing.rules.matching import ZERO, Agreed, Ledger, LineMatch, Unbilled, Verdict
from core.db.prefetching import prefetch
from core.templatetags.display import number
from pilots.models import Delivery
from pilots.rules.lots import LotLine
from pilots.selectors import orders
from procurement.models import Offer, Purchase
from procurement.rules import rate_card
from procurement.rules.contract_rates import price_in_words
from procurement.rules.cost import cents
from procurement.rules.questions import Kind
from sheets.words import plural

OFFER_PREFETCH = (*orders.PREFETCH, "purchase_order", "invoices__lines")
PREFETCH = tuple(f"offers__{name}" for name in OFFER_PREFETCH)


@dataclass(frozen=True)
class MatchedLine:
    line: InvoiceLine
    title: str
    #: What credit notes have left of it. Never negative.
    left: Decimal
    #: None on a credit note, and on a void invoice.
    match: LineMatch | None
    #: On an approved invoice: it would be wrong today, though it counts as matched.
    is_excused: bool = False
    #: What it bills of an accepted lot's account.
    charge: LotLine | None = None

    @property
    def note(self) -> str:
        """The match's note, with its hours rounded."""
        note = self.match.note if self.match else ""
        return matching.with_rounded_hours(note, self.charge, self.line.quantity)

    @property
    def quantity(self) -> str:
        if (quantity := self.line.quantity) is None:
            return ""
        if self.line.kind == "egress":
            return f"{number(quantity)} TB"
        return f"{matching.rounded_hours(quantity)} {plural(quantity, 'hour')}"

    @property
    def credited(self) -> Decimal:
        return abs(self.line.amount) - self.left

    @property
    def excess(self) -> Decimal:
        """What a credit note would have to take off, for the line to match."""
        if not (self.match and self.match.is_wrong):
            return ZERO
        return max(self.left - (self.match.expected or ZERO), ZERO)


@dataclass(frozen=True)
class MatchedInvoice:
    invoice: Invoice
    lines: list[MatchedLine]
    #: For a credit note: the invoice that it lowers.
    credits: Invoice | None
    #: Those that are not void.
    credit_notes: list[Invoice]
    #: What a person has to check besides the lines.
    warnings: list[str]

    @property
    def net_total(self) -> Decimal:
        return self.invoice.total + sum(each.total for each in self.credit_notes)

    @property
    def to_pay(self) -> Decimal:
        return ZERO if self.invoice.is_void or self.invoice.paid_on else self.net_total

    @property
    def overbilled(self) -> Decimal:
        """Too large a deduction is wrong as well, but it lowers the invoice."""
        charged = [each for each in self.lines if each.line.kind != "deposit_deduction"]
        return sum((each.excess for each in charged), ZERO)

    @property
    def has_rounded_hours(self) -> bool:
        return any(each.match and each.note != each.match.note for each in self.lines)

    @property
    def verdict(self) -> Verdict | None:
        if self.invoice.is_void:
            return None
        found = matching.verdict([each.match for each in self.lines if each.match])
        return "unchecked" if found == "matched" and self.warnings else found

    @property
    def verdict_label(self) -> str:
        return matching.SHOWN[self.verdict][0] if self.verdict else ""

    @property
    def verdict_tone(self) -> str:
        return matching.SHOWN[self.verdict][1] if self.verdict else ""

    @property
    def subjects(self) -> list[str]:
        """The lots and the fees that it bills."""
        return list(dict.fromkeys(each.title.partition(":")[0] for each in self.lines))

    @property
    def bills_lots(self) -> bool:
        return not self.credits and any(each.line.lot_id for each in self.lines)

    @property
    def follows_its_invoice(self) -> bool:
        """A credit note for an unpaid invoice is settled by paying that invoice less."""
        return self.credits is not None and self.credits.paid_on is None

    @property
    def may_be_approved(self) -> bool:
        return self.invoice.is_undecided and self.verdict in ("matched", "unchecked")

    def problems(self, *, only_blocking: bool = False, rounded: bool = False) -> list[str]:
        passed = ("matched", "unchecked") if only_blocking else ("matched",)
        found = [
            f"{each.title}. {each.note if rounded else each.match.note}"
            for each in self.lines
            if each.match and each.match.status not in passed
        ]
        return found if only_blocking else found + self.warnings


class Account:
    """All that one vendor bills in one purchase."""

    def __init__(self, offer: Offer) -> None:
        self.offer = offer
        self.contracts = list(offer.contracts.all())
        self.purchase_order = PurchaseOrder.of(offer)

    @cached_property
    def order(self) -> orders.Order | None:
        return orders.offer_order(self.offer) if self.contracts else None

    @cached_property
    def currencies(self) -> list[str]:
        """The one in force first. A later record may have changed it."""
        agreed = [each.terms.currency for each in reversed(self.contracts)]
        offered = self.offer.answers.currency if self.offer.answers else None
        billed = [each.currency for each in self.offer.invoices.all() if not each.is_void]
        return list(
            dict.fromkeys([*(agreed or [offered or self.offer.purchase.currency]), *billed])
        )

    @cached_property
    def offered_pilot_fee(self) -> Decimal | None:
        answers = self.offer.answers
        if not (_has_pilot(self.offer) and answers and answers.currency == self.currencies[0]):
            return None
        fee = rate_card.stated(self.offer.purchase.bank, answers, Kind.MONEY).get("pilot_price")
        return None if fee is None else cents(fee)

    @cached_property
    def agreed(self) -> Agreed:
        fee = self.purchase_order.pilot_fee
        return Agreed(
            currency=self.currencies[0],
            rate_card=self.contracts[-1].terms.rate_card if self.contracts else None,
            deposit=self.purchase_order.deposit,
            pilot_fee=self.offered_pilot_fee if fee is None else fee,
            has_changed_currency=len(self.currencies) > 1,
        )

    @cached_property
    def lots(self) -> dict[int, matching.Lot]:
        found = {}
        for line in self.order.lines if self.order else ():
            assert line.lot.contract is not None
            terms = line.lot.contract.terms
            found[line.lot.pk] = matching.Lot(
                title=line.lot.title,
                state=line.lot.state,
                currency=terms.currency,
                account=line.account if line.is_accepted else None,
                has_rate_card=terms.rate_card is not None,
            )
        return found

    @property
    def invoices(self) -> list[MatchedInvoice]:
        """In the order in which they were entered."""
        return [self._matched[0][each.pk] for each in self.offer.invoices.all()]

    def matched(self, invoice: Invoice) -> MatchedInvoice:
        return self._matched[0][invoice.pk]

    @property
    def undeducted_deposit(self) -> Decimal:
        return self._matched[1].undeducted

    @cached_property
    def unbilled(self) -> list[Unbilled]:
        """The lines of the next invoice. It takes as much of the deposit off as the lots cover."""
        lines = list(self._matched[1].unbilled())
        for_lots = sum((line.amount for line in lines if line.lot), ZERO)
        if deduction := min(for_lots, self.undeducted_deposit):
            lines.append(Unbilled(None, "deposit_deduction", -deduction, ""))
        return lines

    @property
    def unbilled_lots(self) -> list[str]:
        return list(dict.fromkeys(self.lots[each.lot].title for each in self.unbilled if each.lot))

    def currency_of(self, lot: int | None) -> str:
        return self.lots[lot].currency if lot else self.agreed.currency

    def charge(self, kind: str, lot: int | None) -> LotLine | None:
        return self.lots[lot].charge(kind) if lot else None

    def title(self, kind: str, lot: int | None) -> str:
        return matching.title(kind, self.lots[lot].title if lot else "")

    @cached_property
    def _matched(self) -> tuple[dict[int, MatchedInvoice], Ledger]:
        """Of two invoices for one thing, the paid or approved is right, or else the earlier."""
        rows = {each.pk: each for each in self.offer.invoices.all()}
        standing = [each for each in rows.values() if not each.is_void]
        lines = [line for each in standing for line in each.lines.all()]
        deposits = sum((line.amount for line in lines if line.kind == "deposit"), ZERO)
        ledger, found = Ledger(self.lots, self.agreed, deposits), {}
        for invoice in sorted(rows.values(), key=_precedence):
            notes = [each for each in standing if each.credits_id == invoice.pk]
            found[invoice.pk] = MatchedInvoice(
                invoice=invoice,
                lines=self._lines(invoice, notes, ledger),
                credits=rows[invoice.credits_id] if invoice.credits_id else None,
                credit_notes=notes,
                warnings=self._warnings(invoice) if invoice.is_undecided else [],
            )
        if left := self._stranded_deposit(ledger):
            rest = price_in_words(left, self.agreed.currency)
            for each in found.values():
                if each.invoice.is_undecided and each.bills_lots and each.net_total > 0:
                    each.warnings.append(f"{rest} of the deposit has no later lot to come off.")
        return found, ledger

    def _stranded_deposit(self, ledger: Ledger) -> Decimal:
        """Once no more lots will come: what is left of it after the lots yet to be billed."""
        order = self.order
        if not (ledger.undeducted and order):
            return ZERO
        is_over = order.contract.ended_at or order.forecast.share >= 1
        if not is_over or any(lot.state == Delivery.State.OPEN for lot in self.lots.values()):
            return ZERO
        to_bill = sum((line.amount for line in ledger.unbilled() if line.lot), ZERO)
        return max(ledger.undeducted - to_bill, ZERO)

    def _lines(self, invoice: Invoice, notes: list[Invoice], ledger: Ledger) -> list[MatchedLine]:
        rows, found = list(invoice.lines.all()), []
        credits = [line.billed for note in notes for line in note.lines.all()]
        left = matching.less_credits([row.billed for row in rows], credits)
        for row, billed in zip(rows, left, strict=True):
            match, is_excused = None, False
            if not (invoice.is_void or invoice.is_credit_note):
                match = ledger.enter(billed, invoice.number, invoice.currency)
                # A later change to what was agreed does not undo an approval.
                if invoice.is_approved and match.status != "matched":
                    is_excused = match.is_wrong
                    match = replace(match, status="matched", expected=None, note="Approved.")
            title, charge = self.title(row.kind, row.lot_id), self.charge(row.kind, row.lot_id)
            found.append(MatchedLine(row, title, billed.amount, match, is_excused, charge))
        return found

    def _warnings(self, invoice: Invoice) -> list[str]:
        quoted, ours = invoice.po_number, self.purchase_order.number
        if quoted and ours and comparable(quoted) != comparable(ours):
            return [f"It quotes purchase order {quoted}, not {ours}."]
        return []


def _precedence(invoice: Invoice) -> tuple[bool, bool, int]:
    return invoice.paid_on is None, not invoice.is_approved, invoice.pk


def may_bill(offer: Offer) -> bool:
    """A vendor who lost may still bill for their pilot."""
    return bool(offer.contracts.all()) or _has_pilot(offer)


def _has_pilot(offer: Offer) -> bool:
    return any(each.kind == Delivery.Kind.PILOT for each in offer.deliveries.all())


def of_offer(offer: Offer) -> Account:
    """It loads what it needs. After a change, pass an offer that has been read again."""
    return Account(prefetch([offer], *OFFER_PREFETCH)[0])


def of_purchase(purchase: Purchase) -> list[Account]:
    """Of the vendors that have a contract or a pilot."""
    prefetch([purchase], *PREFETCH)
    return [Account(offer) for offer in purchase.offers.all() if may_bill(offer)]
