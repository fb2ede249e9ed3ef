"""Credit notes, deposits and voids in an order that could pay twice, through the API."""

from decimal import Decimal as D

import pytest
from django.utils import timezone

from billing.services import approval, budgets
from core.errors import DomainError
from pilots.services import lots
from procurement.services import contracts
from tests.billing import build
from tests.billing.build import entered, line, matched
from tests.procurement import vendors


@pytest.fixture
def offer(cast):
    return build.contracted(cast)


@pytest.fixture
def act(cast, api):
    lead = api(cast.lead)
    return lambda step, invoice, **body: lead.post(f"/api/v1/invoices/{invoice.pk}/{step}/", body)


def deposit(cast, offer, amount):
    budgets.set_purchase_order(actor=cast.lead, offer=offer, deposit=D(amount), pilot_fee=D(0))
    return entered(cast.lead, offer, line(None, amount, "deposit"))


def test_a_credit_note_that_was_billed_again_cannot_be_withdrawn_to_pay_twice(cast, offer, act):
    lot = build.accepted(cast, offer)
    first = build.paid(cast.lead, entered(cast.lead, offer, line(lot, 1053)))
    note = entered(cast.lead, offer, line(lot, 1053), credits=first.pk)
    again = entered(cast.lead, offer, line(lot, 1053))
    assert act("approval", again).json()["state"] == "approved"

    act("void", note, reason="Sent by mistake")

    assert (matched(again).invoice.state, matched(again).verdict) == ("received", "mismatch")
    assert act("payment", again).status_code == 400

    note = entered(cast.lead, offer, line(lot, 1053), credits=first.pk)
    build.paid(cast.lead, again)
    vendor = vendors.portal(cast, offer)
    refused = vendor.post(f"{vendor.root}invoices/{note.pk}/withdraw/", {"reason": "A slip"})

    assert "invoice INV-3 relies on it and is paid" in refused.text
    assert (matched(note).invoice.state, build.spending(offer).invoiced) == ("received", 1053)


def test_a_deposit_that_was_deducted_is_not_made_void_unnoticed(cast, offer, act):
    advance, lot = deposit(cast, offer, 500), build.accepted(cast, offer)
    invoice = entered(cast.lead, offer, line(lot, 1053), line(None, 500, "deposit_deduction"))
    approval.approve(actor=cast.lead, invoice=invoice)

    act("void", advance, reason="A wrong date")

    assert (matched(invoice).invoice.state, matched(invoice).verdict) == ("received", "mismatch")
    advance = deposit(cast, offer, 500)
    build.paid(cast.lead, invoice)
    assert "relies on it and is paid" in act("void", advance, reason="A wrong date").text


def test_a_credit_note_cannot_take_an_unpaid_invoice_below_zero(cast, offer):
    build.paid(cast.lead, deposit(cast, offer, 1500))
    lot = build.accepted(cast, offer)
    invoice = entered(cast.lead, offer, line(lot, 1200), line(None, 1200, "deposit_deduction"))
    with pytest.raises(DomainError, match=r"below zero. Credit USD.147\.00 of the deposit"):
        entered(cast.lead, offer, line(lot, 147), credits=invoice.pk)

    entered(
        cast.lead, offer, line(lot, 147), line(None, 147, "deposit_deduction"), credits=invoice.pk
    )

    assert (matched(invoice).verdict, matched(invoice).net_total) == ("matched", 0)
    assert build.account(offer).undeducted_deposit == 447


def test_the_last_invoice_does_not_match_while_the_deposit_is_not_deducted(cast, offer, act):
    build.paid(cast.lead, deposit(cast, offer, 500))
    first, last = build.accepted(cast, offer), build.accepted(cast, offer)
    lots.end_contract(actor=cast.lead, offer=offer, reason="Enough")
    early = entered(cast.lead, offer, line(first, 1053))
    assert act("approval", early).status_code == 200, "The deposit can come off the other lot."

    invoice = entered(cast.lead, offer, line(last, 1053))

    assert "500.00 of the deposit has no later lot" in act("approval", invoice).text
    act("void", invoice, reason="It forgets the deposit")
    right = entered(cast.lead, offer, line(last, 1053), line(None, 500, "deposit_deduction"))
    assert matched(right).verdict == "matched"


def test_a_deposit_in_dollars_does_not_match_its_deduction_in_yen(cast, offer):
    build.paid(cast.lead, deposit(cast, offer, 500))
    contract = offer.contracts.get()
    in_yen = contract.terms.model_copy(update={"currency": "JPY"})
    contracts.amend(contract, in_yen, reference="TG-2", at=timezone.now())
    lot = build.accepted(cast, offer)

    invoice = entered(cast.lead, offer, line(lot, 1053), line(None, 500, "deposit_deduction"))

    assert [each.match.status for each in matched(invoice).lines] == ["matched", "unchecked"]
