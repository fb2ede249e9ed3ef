import re
from datetime import date
from decimal import Decimal
from io import BytesIO

import docx
import pytest
from django.db import transaction
from django.utils import timezone
from playwright.sync_api import expect

from core.errors import DomainError
from pilots.exports import annex_content, annex_docx
from pilots.rules.annex import AnnexBlock, AnnexSection
from pilots.selectors import annexes as selectors
from pilots.selectors import orders
from pilots.services import annexes, lots, plans
from procurement.rules.contract_rates import RateCard
from procurement.rules.terms import Terms
from procurement.services import contracts, transactions
from tengate.dashboard import summaries
from tests import looks
from tests.decisions import build as decisions
from tests.pilots import build
from tests.procurement import build as procurement
from tests.procurement.vendors import PASSPHRASE, hidden, portal

CARD = {"qa_rate": 5, "language_rate": 9}


@pytest.fixture
def offer(cast):
    offer = build.offer(cast)
    build.contract(offer, rate_card=CARD, weekly_hours=75, conditions=["No <b>resale</b>"])
    return offer


def amend(offer, **changes):
    contract = offer.contracts.last()
    terms = Terms.parse(contract.content | changes)
    contracts.amend(contract, terms, reference="TG-2", at=timezone.now())


def word_text(content):
    document = docx.Document(BytesIO(content))
    return " ".join(
        block.text
        if hasattr(block, "text")
        else " ".join(c.text for r in block.rows for c in r.cells)
        for block in document.iter_inner_content()
    )


def acknowledge(vendor, page=None, name="Head of delivery"):
    page = page or vendor.get(f"{vendor.root}annex/")
    typed = {"terms_hash": hidden(page, "terms_hash"), "name": name}
    return vendor.post(f"{vendor.root}annex/", typed, follow=True)


def test_the_annex_shows_every_term_and_every_rate(offer):
    terms = {
        "usable_hours": (777, "777 usable hours"),
        "weekly_hours": (61, "61 usable hours per week"),
        "end_date": (date(2031, 3, 4), "4 Mar 2031"),
        "price": ("41.125", "USD 41.125 per raw hour"),
        "price_per": ("usable_hour", "Capture is paid for usable hours only."),
        "currency": ("EUR", "EUR 40.00"),
        "committed_yield": (91, "At least 91%"),
        "recollection_threshold": (12, "divided by 0.88"),
        "label_accuracy": ("98.5", "At least 98.5%"),
        "delivery_format": ("MCAP, HDF5", "MCAP or HDF5"),
        "conditions": (["Erase copies"], "Erase copies"),
        "may_reaudit": (False, "'Right to re-audit', 'None'"),
        "appeal_days": (9, "9 days"),
        "rate_card": (None, "The terms set no other price."),
    }
    rates = {name: 11 + at for at, name in enumerate(RateCard.model_fields)}
    contract = offer.contracts.get()
    agreed = contract.content

    def text(**changes):
        contract.content = agreed | changes
        annex = annex_content.compose(selectors.AnnexStatus(offer, contract))
        return str(annex.model_dump()["sections"]).replace("\\xa0", " ")

    assert set(terms) == set(Terms.model_fields)
    usual, full = text(), text(rate_card=rates)
    for name, (value, words) in terms.items():
        assert words in text(**{name: value}), name
        assert words not in usual, name
    assert [name for name, n in rates.items() if not re.search(rf" '?{n}(\.00|%)", full)] == []


def test_the_examples_are_the_accounts_of_real_lots(cast, offer):
    build.planned(cast, offer)
    payable = annex_content.compose(selectors.status(offer)).sections[3]
    tables = [block.rows for block in payable.blocks if block.adds_up]

    for rows, usable in zip(tables, (85, 68), strict=True):
        account = orders.account(build.lot(cast, offer, usable, 100 - usable))
        assert rows[:-1] == tuple((n.name, n.basis, f"{n.amount:,.2f}") for n in account.lines)
    assert [rows[-1][-1] for rows in tables] == ["5,265.00", "4,312.00"]
    assert "80 hours are payable, and 20 are owed." in payable.blocks[-2].text


def test_the_page_the_pdf_and_the_docx_say_the_same(cast, offer, web, api):
    base, client = f"/api/v1/offers/{offer.pk}/annex/", api(cast.viewer)
    annex = client.get(base).json()["annex"]
    pdf = build.pdf_text(b"".join(client.get(f"{base}pdf/")))
    word = word_text(b"".join(client.get(f"{base}docx/")))
    page = web(cast.viewer).get(f"/offers/{offer.pk}/annex/").text

    def words(text):
        return set(re.findall(r"[a-z]{4,}|\d[\d,.]*\d", text.lower()))

    blocks = [block for section in annex["sections"] for block in section["blocks"]]
    said = [annex["notice"], *(block["text"] for block in blocks)]
    said += [cell for block in blocks for row in block["rows"] for cell in row]
    for text in (pdf, word, page):
        assert words(" ".join(said)) - words(text) == set()
        assert "not legal advice" in " ".join(text.split())
    assert "No <b>resale</b>" in pdf
    assert "No <b>resale</b>" in word
    assert "No &lt;b&gt;resale" in page


def test_word_gets_the_specs_markdown_as_formatting(offer):
    text = "A **bold** [link](https://example.com/a)\x07 & <i>\n\n"
    text += "3. Three\n   - Inner\n\n|a|b|\n|-|-|\n|1|2|"
    section = AnnexSection(heading="Spec", blocks=[AnnexBlock(kind="markdown", text=text)])
    annex = annex_content.compose(selectors.status(offer)).model_copy(
        update={"sections": [section]}
    )

    document = docx.Document(BytesIO(annex_docx.render(annex)))

    shown = [(each.style.name, each.text) for each in document.paragraphs if each.text][-3:]
    assert shown == [
        ("Normal", "A bold link (https://example.com/a) & <i>"),
        ("List", "3.\tThree"),
        ("List Bullet 2", "Inner"),
    ]
    assert [r.text for each in document.paragraphs for r in each.runs if r.bold] == ["bold"]
    assert [cell.text for cell in document.tables[-1].rows[1].cells] == ["1", "2"]


def test_a_split_annex_holds_nothing_of_the_other_vendor(cast, web, api):
    purchase, (own, rival) = decisions.informal(cast, "Arcline Robotics", "Northgate Data")
    build.contract(own, conditions=["Match northgate’s 37.77", "Send a datasheet"])
    build.contract(rival, price="37.77", usable_hours=613)
    vendor, other = portal(cast, own), portal(cast, procurement.offer(cast, purchase, "Third Ltd"))
    annexes.send(actor=cast.lead, offer=own)

    acceptance = b"".join(vendor.get(f"{vendor.root}deliveries/lot/1/acceptance/")).decode()
    word = word_text(b"".join(vendor.get(f"{vendor.root}annex/docx/")))
    page = re.sub(r"<[^>]+>", " ", vendor.get(f"{vendor.root}annex/").text)

    for text in (page, word, acceptance):
        assert not re.search(r"northgate|37\.77|613", text, re.IGNORECASE)
    assert "Send a datasheet" in word
    assert annex_content.WITHHELD in word
    assert "Condition 1 names Northgate Data" in web(cast.lead).get(f"/offers/{own.pk}/annex/").text
    assert api(cast.lead).get(f"/api/v1/offers/{own.pk}/annex/").json()["withheld_conditions"] == [
        1
    ]
    assert other.get(f"{other.root}annex/").status_code == 404


def test_the_vendor_learns_of_the_award_only_when_the_buyer_tells_them(cast, offer):
    vendor = portal(cast, offer)
    hidden_pages = ("annex/", "annex/pdf/", "annex/docx/", "deliveries/lot/1/acceptance/")
    assert {vendor.get(vendor.root + page).status_code for page in hidden_pages} == {404}
    assert "annex" not in vendor.get(vendor.root).text
    assert "Invoices" not in vendor.get(vendor.root).text
    assert vendor.get(f"{vendor.root}invoices/new/").status_code == 404
    assert "lot 1" not in vendor.get(f"{vendor.root}deliveries/command-line/").text

    build.lot(cast, offer)
    build.lot(cast, offer)

    assert offer.annex_sendings.count() == 1
    assert "Read and acknowledge the annex" in vendor.get(vendor.root).text
    assert "Invoices" in vendor.get(vendor.root).text


def test_it_is_acknowledged_once_and_again_after_an_amendment(cast, offer, api):
    vendor, base, lead = portal(cast, offer), f"/api/v1/offers/{offer.pk}/annex/", api(cast.lead)
    assert lead.get(base).json()["state"] == "not_sent"
    assert lead.post(f"{base}sendings/").json()["state"] == "waiting"
    page = vendor.get(f"{vendor.root}annex/")
    assert acknowledge(vendor, page, name=" ").context["form"].errors.keys() == {"name"}

    acknowledge(vendor, page)
    second = acknowledge(vendor, page, name="A colleague")

    assert "Acknowledged for the vendor by Head of delivery" in second.text
    assert lead.post(f"{base}sendings/").status_code == 400
    build.lot(cast, offer)
    assert lead.get(base).json()["state"] == "acknowledged"

    amend(offer, price=44)

    assert lead.get(base).json()["state"] == "amended"
    assert "has changed since you acknowledged it" in vendor.get(vendor.root).text
    stale = acknowledge(vendor, page)
    assert "changed while you were reading it" in stale.text
    prices = [
        (c.before[4:9], c.after[4:9]) for c in stale.context["changes"] if c.name == "Capture"
    ]
    assert (prices, len(stale.context["changes"])) == ([("40.00", "44.00")], 1)
    acknowledge(vendor, stale)
    assert [each["number"] for each in lead.get(base).json()["acknowledgements"]] == [1, 2]
    first = word_text(b"".join(lead.get(f"{base}docx/?acknowledgement=1")))
    assert ("40.00 per raw hour" in first, "44.00" in first) == (True, False)
    assert vendor.get(f"{vendor.root}annex/docx/?acknowledgement=3").status_code == 404
    assert offer.purchase.chain.entries.filter(action="annex.acknowledged").count() == 2


def test_home_asks_the_lead_to_send_it_after_the_award_and_after_an_amendment(cast, offer):
    def on_home():
        return [row.text for row in summaries.waiting(cast.lead) if "annex" in row.text]

    assert on_home() == ["Send the contract annex to Arcline Robotics"]
    annexes.send(actor=cast.lead, offer=offer)
    assert on_home() == []

    with transaction.atomic():
        transactions.lock(offer.purchase)
        amend(offer, price=44)

    assert on_home() == ["Send the changed annex to Arcline Robotics"]
    lots.open_lot(actor=cast.lead, offer=offer)
    assert on_home() == [], "Opening a lot sends it."


def test_a_stricter_plan_asks_again_and_an_ended_contract_does_not(cast, offer):
    vendor = portal(cast, offer)
    lot = lots.open_lot(actor=cast.lead, offer=offer)
    acknowledge(vendor)
    stricter = lot.plan.model_copy(update={"max_pause_s": Decimal(3)})

    plans.amend(actor=cast.lead, delivery=lot, revision=1, reason="Idling", plan=stricter)

    page = vendor.get(f"{vendor.root}annex/")
    assert page.context["changes"] == [("Pauses", "Count in full", "Stop counting after 3 s")]
    lots.end_contract(actor=cast.lead, offer=offer, reason="Northgate is cheaper")
    ended = acknowledge(vendor, page)
    assert offer.annex_acknowledgements.count() == 1
    assert ("Northgate" in ended.text, "terms_hash" in ended.text) == (False, False)
    with pytest.raises(DomainError, match="No contract"):
        annexes.send(actor=cast.lead, offer=offer)


def test_a_lead_sends_it_and_the_vendor_acknowledges_it_in_the_browser(browse, cast, offer):
    lead, vendor = browse(cast.lead), browse(None)
    lead.goto(f"/purchases/{offer.purchase_id}/lots/")
    lead.get_by_role("link", name="Contract annex").click()
    lead.get_by_role("button", name="Send to the vendor").click()
    link = lead.get_by_label("Link of Arcline Robotics").input_value()
    vendor.goto(link[link.index("/vendor/") :])
    vendor.get_by_label("Passphrase").fill(PASSPHRASE)
    vendor.get_by_label("Type it again").fill(PASSPHRASE)
    vendor.get_by_role("button", name="Set the passphrase").click()
    vendor.get_by_role("link", name="Read and acknowledge the annex").click()
    vendor.get_by_label("Your name").fill("Head of delivery")
    assert looks.faults(vendor, "portal-annex") == []

    vendor.get_by_role("button", name="Acknowledge the annex").click()

    expect(vendor.get_by_text("The annex is acknowledged by Head of delivery.")).to_be_visible()
    lead.reload()
    expect(lead.get_by_text("Acknowledged for the vendor by Head of delivery")).to_be_visible()
