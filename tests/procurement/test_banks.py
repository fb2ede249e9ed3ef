from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from procurement.models import Offer, Purchase
from procurement.models.banks import QuestionBank
from procurement.selectors import defaults
from procurement.services import banks, rfps, specs
from tests.procurement import build, vendors

SHEET = b"Question,Kind,Unit\nSites,Number,sites\nInsurer,,\n"


def titles(bank):
    return [question.title for question in bank.questions]


def import_sheet(client, url, content=SHEET):
    preview = client.post(url, {"file": SimpleUploadedFile("Site visit.csv", content)})
    return client.post(url, {"ticket": preview.context["sheet"].ticket, "confirm": ""})


def test_a_purchase_keeps_its_wording_whatever_becomes_of_the_bank(cast, web, api):
    lead, client = web(cast.lead), api(cast.lead)
    url = import_sheet(lead, "/library/banks/import/").url
    stored = QuestionBank.objects.get()
    purchase = build.published(cast, approach="informal")
    asked = f"/purchases/{purchase.pk}/questions/"
    chosen = {"revision": 1, "asked": [q.key for q in purchase.bank.questions]}
    chosen[f"bank-{stored.pk}"] = ["*"]
    lead.post(f"{asked}choose/", chosen)
    assert "changed elsewhere" in import_sheet(lead, f"{asked}replace/?revision=1").text
    build.offer(cast, purchase)
    sent = client.get(f"/api/v1{asked}").json()

    import_sheet(lead, f"{url}replace/", b"Question\nSomething else\n")
    assert (str(stored), titles(QuestionBank.objects.get().document)) == (
        "Site visit",
        ["Something else"],
    )
    lead.post(f"{url}delete/")
    refused = client.put(f"/api/v1{asked}", {"bank": defaults.bank().to_json(), "revision": 2})

    assert "The questions are fixed" in refused.json()["error"]["message"]
    assert "The questions are fixed" in import_sheet(lead, f"{asked}replace/").text
    assert client.get(f"/api/v1{asked}").json() == sent
    assert (sent["fixed"], sent["bank"]["questions"][-1]["title"]) == (True, "Insurer")
    assert not QuestionBank.objects.exists()
    again = specs.reuse(actor=cast.viewer, version=purchase.spec, title="Again")
    assert again.questions == sent["bank"]


def test_everybody_reads_a_bank_and_its_owner_or_an_administrator_changes_it(cast, web, api):
    url = (
        web(cast.viewer).post("/library/standard-banks/review/copy/", {"title": "<b>Ours</b>"}).url
    )
    stored, other = QuestionBank.objects.get(), web(cast.outsider)
    endpoint = f"/api/v1/banks/{stored.pk}/"

    assert "&lt;b&gt;Ours&lt;/b&gt;" in other.get("/library/").text
    assert "Reviewer drift" in other.get(url).text
    for action in ("choose", "edit", "arrange", "replace", "rename", "delete"):
        assert other.post(f"{url}{action}/").status_code == 403
    web(cast.admin).post(f"{url}rename/", {"title": "Labels", "revision": 1})
    owner, body = api(cast.viewer), {"bank": defaults.bank().to_json(), "revision": 1}
    assert owner.put(endpoint, body).status_code == 409

    sheet = SimpleUploadedFile("a.xlsx", owner.get(f"{endpoint}sheet/").getvalue())
    copy = owner.post("/api/v1/banks/import/", {"file": sheet, "title": "Copy"}, format="multipart")
    assert copy.json()["bank"]["questions"] == defaults.bank("review").to_json()["questions"]
    assert owner.put(endpoint, body | {"revision": 2}).json()["revision"] == 3
    assert owner.delete(endpoint).status_code == 204
    assert [item["bank"]["title"] for item in owner.get("/api/v1/banks/").json()["results"]] == [
        "Copy"
    ]


def test_a_field_that_costs_are_read_from_keeps_its_kind(cast, api):
    purchase = build.started(cast)
    bank = purchase.bank.to_json()
    bank["questions"][10]["parts"][1]["kind"] = "text"

    reply = api(cast.lead).put(
        f"/api/v1/purchases/{purchase.pk}/questions/", {"bank": bank, "revision": 1}
    )

    assert "must keep that field's kind" in reply.json()["error"]["message"]
    assert Purchase.objects.get().bank == defaults.bank()


def test_the_library_lists_only_your_specs_in_a_fixed_number_of_queries(
    cast, web, django_assert_num_queries
):
    lead = web(cast.lead)
    for title in ("Project Heron", "Project Ibis"):
        build.published(cast, title=title)
        banks.create(actor=cast.lead, bank=defaults.bank("review"))
        with django_assert_num_queries(7):
            assert title in lead.get("/library/").text

    assert "Project" not in web(cast.outsider).get("/library/").text


def test_an_rfp_without_the_default_questions_runs_through_to_the_comparison(cast, web):
    purchase = build.published(cast, approach="informal")
    lead, url = web(cast.lead), f"/purchases/{purchase.pk}/"
    chosen = {f"bank-{name}": "*" for name in defaults.BANKS[1:]}
    lead.post(f"{url}questions/choose/", {"revision": 1, **chosen})
    purchase.refresh_from_db()
    (offer,) = vendors.issued(cast, purchase, "Arcline Robotics")

    vendor = vendors.portal(cast, offer)
    withheld = {f"withheld-{q.key}": "on" for q in purchase.bank.questions if q.key != "sample"}
    typed = vendors.typed(buyer_picks_sample="No") | withheld
    check = vendor.post(f"{vendor.root}offer/", typed, follow=True)
    vendor.post(f"{vendor.root}offer/submit/", {"seen": vendors.hidden(check, "seen")})
    vendors.pass_deadline(purchase)
    rfps.open_offers(actor=cast.lead, purchase=purchase)

    assert len(purchase.bank.questions) == 19
    assert Offer.objects.get().answers.values == {"buyer_picks_sample": "No"}
    assert "The questions are fixed" in import_sheet(lead, f"{url}questions/replace/").text
    for name in ("comparison", "costs"):
        assert "Arcline Robotics" in lead.get(reverse(name, args=[purchase.pk])).text
    assert "We pick the sample" in lead.get(reverse("flags", args=[offer.pk])).text
    assert "We pick the sample" in lead.get(offer.get_absolute_url()).text
