"""Invoices through the API, the team's pages and the vendor's."""

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from billing.services import approval, budgets
from procurement.services import links
from tests import looks
from tests.api import contract
from tests.billing import build
from tests.billing.build import entered, line
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.procurement import vendors


def waiting(script):
    steps = script.get("/api/v1/me/steps/").json()["results"]
    return [step["text"] for step in steps if "invoice" in step["text"]]


def as_drawn(page, **typed):
    """What a browser posts for a form that nobody has changed, but for `typed`."""
    values = {field.name: field.value() for field in page.context["form"]}
    return {name: value for name, value in (values | typed).items() if value not in (None, False)}


def test_finance_takes_an_invoice_from_unbilled_lines_to_paid_through_the_api(cast, api):
    offer = build.decided(build.contracted(cast))
    build.accepted(cast, offer)
    script, lead = api(build.finance(offer.purchase)), api(cast.lead)
    own = f"/api/v1/offers/{offer.pk}/invoices/"

    def sent(path, body=None, status=200, **options):
        reply = script.post(path, body, **options)
        assert (reply.status_code, contract.faults(reply)) == (status, []), reply.content
        return reply.json()

    lines = [each for each in script.get(f"{own}unbilled/").json()["results"] if each["lot"]]
    body = {"number": "A-1", "date": "2026-03-01", "lines": lines, "total": "1053"}
    invoice = sent(own, body, 201)
    assert (invoice["match"], invoice["total"], invoice["currency"]) == (
        "matched",
        "1053.00",
        "USD",
    )
    assert list(sent(own, body, 400)["error"]["fields"]) == ["number"]
    assert waiting(script) == waiting(lead) == ["Approve invoice A-1 from Arcline Robotics"]

    path = f"/api/v1/invoices/{invoice['id']}/"
    assert script.get(f"{path}file/").status_code == 404
    for status in (200, 400):
        upload = {"file": ContentFile(b"%PDF", name="a-1.pdf")}
        sent(f"{path}attachment/", upload, status, format="multipart")
    assert b"".join(script.get(f"{path}file/")) == b"%PDF"

    assert sent(f"{path}query/", {"reason": "Whose bank account?"})["state"] == "queried"
    assert waiting(script) == []
    sent(f"{path}approval/")
    assert (waiting(script), waiting(lead)) == (["Pay invoice A-1 from Arcline Robotics"], [])
    assert list(sent(f"{path}payment/", {"paid_on": "2199-01-01"}, 400)["error"]["fields"]) == [
        "paid_on"
    ]
    done = sent(f"{path}payment/", {"reference": "TX 9"})
    assert [each["action"] for each in done["events"]] == ["queried", "approved", "paid"]
    for again, body in (("payment", None), ("void", {"reason": "Oops"})):
        assert sent(f"{path}{again}/", body, 400)["error"]["message"].endswith("is already paid.")
    listed = f"/api/v1/purchases/{offer.purchase_id}/invoices/?state="
    assert [script.get(listed + state).json()["count"] for state in ("paid", "void")] == [1, 0]
    assert waiting(script) == []


def test_of_two_people_with_the_same_form_the_second_is_told_of_the_first(cast, web):
    offer = build.contracted(cast)
    build.accepted(cast, offer)
    pages, url = web(cast.lead), f"/offers/{offer.pk}/invoices/new/"
    drawn = pages.get(url)
    entered(cast.lead, offer, number="First")
    build.accepted(cast, offer, 2, 0)

    page = pages.post(url, as_drawn(drawn, number="Second"), follow=True)

    assert page.text.count("Already billed on First.") == 3
    assert "Lot 2" not in page.text


def test_a_refused_form_names_the_line_and_keeps_what_was_typed(cast, web):
    offer = build.contracted(cast)
    lot, pages = build.accepted(cast, offer), web(cast.lead)
    url = f"/offers/{offer.pk}/invoices/new/"
    drawn = pages.get(url)
    further = {"further-1-kind": "qa", "further-1-amount": "12.5"}

    for typed, message in [
        (further, "Other line 2, Lot: Say which lot this line is for."),
        ({"further-0-amount": "3"}, "Other line 1, Charge: Fill this in"),
        ({f"line-{lot.pk}-qa": "-4"}, "Lot 1: QA: An amount cannot be negative."),
        ({f"line-{lot.pk}-qa": "1,000"}, "without commas"),
        ({f"bill-{lot.pk}": False}, "Give at least one line."),
        ({"due_date": "2001-01-01"}, "The due date is before"),
        ({"file": ContentFile(b"", name="empty.pdf")}, "empty"),
    ]:
        page = pages.post(url, as_drawn(drawn, number="A-1", **typed))
        assert (message in page.text, 'value="A-1"' in page.text) == (True, True), message
    assert not offer.invoices.exists()


def test_pages_round_hours_without_hiding_a_difference(cast, web):
    offer = build.contracted(cast, rate_card={})
    lot, pages = build.accepted(cast, offer, 5, 2), web(cast.lead)
    form = pages.get(f"/offers/{offer.pk}/invoices/new/").text
    invoice = entered(cast.lead, offer, line(lot, "235.60", "capture", quantity="5.8851"))

    page, query = (pages.get(invoice.get_absolute_url() + path).text for path in ("", "query/"))

    assert "5.88 payable hours" in form
    for text in (page, query):
        assert "It bills 5.89 hours, against 5.88 payable hours" in text
    assert "bills USD\N{NO-BREAK SPACE}0.31 too much" in page
    assert ["use the exact hours" in each for each in (form, page)] == [True, True]
    assert ["5.8824" in each or "5.8851" in each for each in (form, page, query)] == [False] * 3
    assert "5.8851 hours, against 5.8824 payable" in build.matched(invoice).problems()[0]


def test_a_credit_note_without_an_amount_is_told_where_to_give_one(cast, web):
    offer = build.contracted(cast)
    invoice, pages = entered(cast.lead, offer, line(build.accepted(cast, offer), 9)), web(cast.lead)
    url = f"{invoice.get_absolute_url()}credit/"

    page = pages.post(url, as_drawn(pages.get(url), number="C-1"))

    assert "Lot 1: Enter the amount to credit on at least one line." in page.text
    assert offer.invoices.count() == 1


def test_only_those_who_handle_invoices_are_told_to_query_one(cast, web):
    offer = build.contracted(cast)
    invoice = entered(cast.lead, offer, line(build.accepted(cast, offer), 1153))

    def advice(person):
        text = web(person).get(invoice.get_absolute_url()).text
        assert "100.00 too much, so it can’t be approved" in text
        return "Query it" in text, "to answer the query" in text

    assert [advice(cast.lead), advice(cast.approver)] == [(True, False), (False, False)]
    approval.query(actor=cast.lead, invoice=invoice, reason="Too much")
    assert advice(cast.lead) == (False, True)


def test_a_vendor_sees_their_own_invoices_and_nothing_of_the_teams(cast):
    purchase = procurement.locked(cast)
    offer, rival = (
        build.contracted(cast, procurement.cleared_offer(cast, purchase, name))
        for name in ("Arcline Robotics", "Corvid Data")
    )
    budgets.set_budget(actor=cast.lead, purchase=purchase, amount=77777)
    vendor, courier = vendors.portal(cast, offer), line(None, 30, "other", description="Courier")
    theirs, ours = (entered(cast.lead, each, courier, with_file=True) for each in (rival, offer))
    approval.approve(actor=cast.lead, invoice=ours, reason="Not worth a fight")
    pilots.lot(cast, offer, 17, 3)
    root = f"{vendor.root}invoices/"

    for path in ("", "file/", "credit/", "withdraw/", "attach/"):
        assert vendor.get(f"{root}{theirs.pk}/{path}").status_code == 404
    text = "".join(vendor.get(root + path).text for path in ("", "new/", f"{ours.pk}/"))
    assert "Courier" in text
    hidden = ("Not worth", "77,777", "Corvid", f"{cast.lead.name},", "800.00")
    assert [each for each in hidden if each in text] == []
    assert "is already approved" in vendor.post(f"{root}{ours.pk}/withdraw/", {"reason": "x"}).text

    approval.query(actor=cast.lead, invoice=ours, reason="Which parcel?")
    assert "Which parcel?" in vendor.get(f"{root}{ours.pk}/").text
    vendor.post(f"{root}{ours.pk}/", {"reason": "The disks"})
    assert build.matched(ours).invoice.state == "received"
    vendor.post(f"{root}{ours.pk}/withdraw/", {"reason": "We pay for it"})
    assert build.matched(ours).invoice.state == "void"


def test_a_vendor_bills_too_much_and_finance_queries_approves_and_pays(browse, cast, tmp_path):
    offer = build.decided(build.contracted(cast, usable_hours=170))
    budgets.set_purchase_order(actor=cast.lead, offer=offer, number="PO-4471")
    budgets.set_budget(actor=cast.lead, purchase=offer.purchase, amount=11000)
    build.accepted(cast, offer)
    build.accepted(cast, offer, 17, 8)
    pilots.lot(cast, offer, 3, 0)
    vendor, finance, faults = browse(None), browse(build.finance(offer.purchase)), []
    (file := tmp_path / "1042.pdf").write_bytes(b"%PDF-1.7")

    def press(page, name):
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()
        page.wait_for_load_state()

    vendor.goto(links.grant(actor=cast.lead, offer=offer).get_absolute_url())
    for box in vendor.locator("[type=password]").all():
        box.fill(vendors.PASSPHRASE)
    vendor.keyboard.press("Enter")
    press(vendor, "Invoices")
    press(vendor, "Send an invoice")
    expect(vendor.get_by_label("Total", exact=True)).to_have_text("2,131.00")
    vendor.get_by_label("Invoice number").fill("1042")
    vendor.get_by_label("File").set_input_files(file)
    vendor.get_by_label("Lot 2: Capture").fill("1000")
    expect(vendor.get_by_label("Total", exact=True)).to_have_text("2,331.00")
    faults += looks.faults(vendor, "invoice-form")
    press(vendor, "Send the invoice")

    finance.reload()
    press(finance, "Query invoice 1042")
    expect(finance.get_by_role("row", name="Lot 2: Capture")).to_contain_text("200.00 too much")
    faults += looks.faults(finance, "invoice-too-high")
    press(finance, "Query")
    press(finance, "Send the query")

    vendor.reload()
    press(vendor, "Send a credit note")
    vendor.get_by_label("Credit note number").fill("C-7")
    press(vendor, "Send the credit note")

    finance.goto("/")
    press(finance, "Approve invoice 1042")
    press(finance, "Approve USD 2,131.00")
    press(finance, "Mark as paid")
    expect(finance.get_by_text("Invoice 1042 is paid.")).to_be_visible()
    press(finance, "Invoices")
    faults += looks.faults(finance, "invoices")
    assert (build.spending(offer).paid, build.spending(offer).owed, faults) == (2131, 0, [])
