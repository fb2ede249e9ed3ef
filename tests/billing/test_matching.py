"""The faults that accounting systems are known for."""

from decimal import Decimal as D

import pytest

from billing.models import Invoice
from billing.rules import matching
from billing.services import approval, budgets
from core.errors import DomainError
from pilots.rules.lots import LotLine
from pilots.services import lots
from procurement.models import Contract
from tests.billing import build
from tests.billing.build import entered, line, matched
from tests.pilots import build as pilots
from tests.procurement import build as procurement


def statuses(invoice):
    return [each.match.status for each in matched(invoice).lines]


def refusal(cast, offer, *lines, **fields):
    before = Invoice.objects.count()
    with pytest.raises(DomainError) as caught:
        entered(cast.lead, offer, *lines, **fields)
    assert Invoice.objects.count() == before
    return caught.value.fields


def cannot_be_approved(cast, invoice, why):
    with pytest.raises(DomainError, match=f"cannot be approved.*{why}"):
        approval.approve(actor=cast.lead, invoice=invoice, reason="The vendor insists")


@pytest.fixture
def offer(cast):
    return build.contracted(cast)


def test_rejected_hours_are_never_billable(cast, offer):
    lot = build.accepted(cast, offer, 17, 8)
    attempts = {
        "200.00 too much. 20 payable hours": line(lot, 1000, "capture"),
        "It bills 25 hours": line(lot, 800, "capture", quantity=25),
        "0.01 too much": line(lot, "1078.01"),
        "72.00 too much. 17 labelled hours": line(lot, 225, "language"),
        "no such charge": line(lot, 200, "mask"),
    }
    for why, billed in attempts.items():
        invoice = entered(cast.lead, offer, billed)
        cannot_be_approved(cast, invoice, why)
        with pytest.raises(DomainError, match="not approved yet"):
            approval.pay(actor=cast.lead, invoice=invoice)
        approval.void(actor=cast.lead, invoice=invoice, reason="Wrong")

    assert matched(entered(cast.lead, offer, line(lot, 1078))).verdict == "matched"


def test_an_invoice_waits_for_its_lot_and_never_matches_one_that_is_sent_back(cast, offer):
    good, bad = pilots.lot(cast, offer, 17, 3), pilots.lot(cast, offer, 2, 2)
    early, doomed = (entered(cast.lead, offer, line(*each)) for each in ((good, 1053), (bad, 1)))
    assert [each.lot for each in build.account(offer).unbilled if each.lot] == []
    assert (matched(early).verdict, matched(early).lines[0].match.expected) == ("waiting", None)
    cannot_be_approved(cast, early, "Lot 1 has not been accepted")

    build.accept(cast, good)
    lots.decide(actor=cast.lead, lot=bad, accept=False, reason="Desync")

    assert approval.approve(actor=cast.lead, invoice=early).state == "approved"
    assert statuses(doomed) == ["not_billable"]
    cannot_be_approved(cast, doomed, "Lot 2 was sent back")


def test_the_same_number_or_lot_twice_is_caught(cast, offer):
    lot = build.accepted(cast, offer)
    first = entered(cast.lead, offer, number="INV-007")
    for number in ("INV-007", " inv 7", "Inv/0007"):
        fields = refusal(cast, offer, line(lot, 1), number=number)
        assert "Invoice INV-007 was already entered" in fields["number"]

    again = entered(cast.lead, offer, line(lot, 800, "capture"), line(lot, 1053), number="INV-70")

    assert (statuses(first), statuses(again)) == (["matched"] * 3, ["duplicate"] * 2)
    cannot_be_approved(cast, again, "Already billed on INV-007")
    for each in (first, again):
        approval.void(actor=cast.lead, invoice=each, reason="Entered twice")
    doubled = entered(cast.lead, offer, line(lot, 1053), line(lot, 100, "qa"), number="INV-007")
    assert statuses(doubled) == ["matched", "duplicate"]


def test_a_lot_is_billed_in_parts_and_again_for_what_an_appeal_adds(cast, offer):
    lot = build.accepted(cast, offer, 17, 8)
    build.paid(cast.lead, entered(cast.lead, offer, line(lot, 500, "capture")))
    build.paid(cast.lead, rest := entered(cast.lead, offer))
    assert rest.total == 578

    lot.adjustments.create(usable_hours=D("4.25"), reason="Upheld", made_by=cast.lead)

    added = entered(cast.lead, offer)
    assert [(each.kind, each.amount) for each in added.lines.all()] == [
        ("capture", 200),
        ("language", D("38.25")),
    ]
    assert matched(added).verdict == "matched"


def test_another_contracts_lot_and_another_currency_are_refused(cast):
    purchase = procurement.locked(cast)
    ours, theirs = (
        build.contracted(cast, procurement.cleared_offer(cast, purchase, name))
        for name in ("Arcline Robotics", "Corvid Data")
    )
    lot, foreign = build.accepted(cast, ours), build.accepted(cast, theirs)
    pilot = ours.deliveries.get(kind="pilot")

    for other in (foreign, pilot):
        assert refusal(cast, ours, line(lot, 1), line(other, 1053)) == {
            "lines.1.lot": "This is no lot of the contract with Arcline Robotics."
        }
    assert refusal(cast, ours, currency="EUR") == {
        "currency": "The contract is in USD, so this must be too."
    }
    assert list(refusal(cast, ours, line(lot, 1), credits=entered(cast.lead, theirs).pk)) == [
        "credits"
    ]

    Contract.objects.filter(offer=ours).update(ended_at=lot.closed_at)
    pilots.contract(ours, currency="EUR")
    assert "priced in USD" in refusal(cast, ours, currency="EUR")["lines.0.lot"]
    assert entered(cast.lead, ours).currency == "USD"


def test_line_roundings_add_up_to_the_total(cast):
    rates = {"qa_rate": "5.005", "language_rate": "9.005", "storage_share": "3.3"}
    offer = build.contracted(cast, price="40.005", rate_card=rates)
    lots_ = [build.accepted(cast, offer, 1, 0), build.accepted(cast, offer, 5, 2)]
    assert "add up to" in refusal(cast, offer, total="1")["total"]
    assert list(refusal(cast, offer, line(lots_[0], "40.005"))) == ["lines.0.amount"]

    build.paid(cast.lead, invoice := entered(cast.lead, offer, total="378.51"))

    amounts = ["40.01", "5.01", "9.01", "1.32", "235.32", "35.04", "45.03", "7.77"]
    assert [str(each.amount) for each in invoice.lines.all()] == amounts
    spending = build.spending(offer)
    assert (spending.accepted, spending.paid, spending.owed) == (D("378.51"), D("378.51"), 0)


def test_hours_rounded_to_two_places_match_and_leave_nothing_to_bill(cast):
    offer = build.contracted(cast, rate_card={})
    lot = build.accepted(cast, offer, 5, 2)
    assert build.account(offer).unbilled[0].amount == D("235.29")

    build.paid(
        cast.lead, entered(cast.lead, offer, line(lot, "235.20", "capture", quantity="5.88"))
    )

    assert (build.account(offer).unbilled_lots, build.spending(offer).owed) == ([], 0)


@pytest.mark.parametrize(
    ("hours", "stored", "shown"),
    [
        ("20", "20", "20"),
        ("1234.4012", "1,234.4012", "1,234.40"),
        ("20.004951", "20.005", "20.00"),
        ("0.00421", "0.0042", "0.0042"),
    ],
)
def test_hours_are_shown_as_they_are_compared(hours, stored, shown):
    basis = f"{stored} raw hours at USD 5.005"
    charge = LotLine(key="qa", name="QA", hours=hours, rate="5.005", basis=basis, amount=0)
    assert matching.with_rounded_hours(basis, charge) == f"{shown} raw hours at USD 5.005"


def test_a_line_with_too_many_hours_and_too_little_money_has_nothing_to_credit(cast, offer):
    billed = line(build.accepted(cast, offer), 700, "capture", quantity=25)
    found = matched(entered(cast.lead, offer, billed))
    assert (found.verdict, found.lines[0].excess, found.overbilled) == ("mismatch", 0, 0)


def test_a_credit_note_corrects_an_invoice_and_is_settled_with_it(cast, offer):
    lot = build.accepted(cast, offer, 17, 8)
    invoice = entered(cast.lead, offer, line(lot, 1000, "capture"), number="7")
    approval.query(actor=cast.lead, invoice=invoice, reason="Five hours were rejected")
    credit = {"credits": invoice.pk, "number": "7"}
    assert (
        "Only USD" in refusal(cast, offer, line(lot, 1001, "capture"), **credit)["lines.0.amount"]
    )
    assert list(refusal(cast, offer, line(lot, 1, "qa"), **credit)) == ["lines.0.kind"]

    note = entered(cast.lead, offer, line(lot, 200, "capture"), **credit)
    found = matched(invoice)
    assert (found.invoice.state, found.verdict, found.net_total) == ("received", "matched", 800)

    approval.approve(actor=cast.lead, invoice=invoice)
    approval.void(actor=cast.lead, invoice=note, reason="A wrong date")
    assert (matched(invoice).invoice.state, matched(invoice).verdict) == ("received", "mismatch")

    note = entered(cast.lead, offer, line(lot, -200, "capture"), **credit)
    with pytest.raises(DomainError, match="settled when you pay Invoice 7"):
        build.paid(cast.lead, note)
    approval.approve(actor=cast.lead, invoice=invoice)
    with pytest.raises(DomainError, match=r"after any credit notes, is USD.800\.00"):
        approval.pay(actor=cast.lead, invoice=invoice, amount=D(1000))
    approval.pay(actor=cast.lead, invoice=invoice, amount=D(800))
    assert (matched(note).invoice.state_label, build.spending(offer).paid) == ("Settled", 800)

    refund = entered(cast.lead, offer, line(lot, 50, "capture"), credits=invoice.pk)
    assert (build.spending(offer).invoiced, build.spending(offer).paid) == (750, 800)
    build.paid(cast.lead, refund)
    assert build.spending(offer).paid == 750


def test_a_deposit_is_deducted_once_from_later_invoices(cast, offer):
    budgets.set_purchase_order(actor=cast.lead, offer=offer, deposit=D(1500), pilot_fee=D(0))
    build.paid(cast.lead, entered(cast.lead, offer, line(None, 1500, "deposit")))
    assert (build.spending(offer).accepted, build.spending(offer).owed) == (0, -1500)

    totals = []
    for _ in range(2):
        build.accepted(cast, offer)
        offered = [each._asdict() for each in build.account(offer).unbilled]
        totals.append(build.paid(cast.lead, entered(cast.lead, offer, *offered)).total)

    assert (totals, build.spending(offer).owed) == ([0, 606], 0)
    more = [line(None, 9, "deposit_deduction"), line(None, 9, "pilot_fee")]
    assert statuses(entered(cast.lead, offer, *more)) == ["too_high", "not_billable"]
    assert statuses(entered(cast.lead, offer, line(None, 1500, "deposit"))) == ["duplicate"]
    assert "More of the deposit" in refusal(cast, offer, more[0])["lines"]
    first = offer.invoices.all()[1]
    assert "cannot raise" in refusal(cast, offer, more[0], credits=first.pk)["lines"]


def test_what_the_terms_do_not_settle_is_approved_only_with_a_reason(cast):
    offer = build.contracted(cast, rate_card=None)
    budgets.set_purchase_order(actor=cast.lead, offer=offer, number="PO-1", pilot_fee=D(0))
    lot = build.accepted(cast, offer)
    lines = [line(lot, 800), line(lot, 100, "qa"), line(None, 30, "other", description="Courier")]
    invoice = entered(cast.lead, offer, *lines, po_number="PO-2")
    assert statuses(invoice) == ["matched", "unchecked", "unchecked"]

    with pytest.raises(DomainError, match=r"Say what you checked.*quotes purchase order PO-2"):
        approval.approve(actor=cast.lead, invoice=invoice)
    build.paid(cast.lead, invoice, "As in the signed order")

    assert (build.spending(offer).accepted, build.spending(offer).owed) == (930, 0)
    assert statuses(entered(cast.lead, offer, lines[1])) == ["duplicate"]


def test_egress_and_one_off_fees_follow_the_rate_card(cast):
    offer = build.contracted(cast, rate_card={"egress_price": 90, "setup_fee": 500})
    egress = [line(None, amount, "egress", quantity=2) for amount in (180, 181)]
    fees = [line(None, 500, "setup_fee")] * 2

    found = statuses(entered(cast.lead, offer, *egress, *fees))

    assert found == ["unchecked", "too_high", "matched", "duplicate"]
