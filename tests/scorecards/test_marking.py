"""The pages' forms, with the faults that other scoring tools are known for."""

import io

from django.core.files.base import ContentFile
from django.utils.html import escape
from openpyxl import load_workbook

from procurement.services import gates
from scorecards import access, record
from tests.procurement import build as early
from tests.scorecards import build

AUTOSAVE = {"X-Autosave": "1"}
ODD_NAME = 'Vendor\'s "sync" <10 ms'


def test_odd_names_and_decimal_weights_give_exactly_100_everywhere(cast, web):
    purchase, lead = early.published(cast), web(cast.lead)
    root = purchase.get_absolute_url()
    form = build.as_shown(lead.get(f"{root}criteria/edit/").context["form"])
    form |= {f"{key}.weight": "10.1" for key in build.KEYS}
    form |= {"calibration.name": ODD_NAME, "best_price": "40", "worst_price": "90"}
    saved = lead.post(f"{root}criteria/edit/", form, headers=AUTOSAVE).json()
    assert saved == {"revision": 1, "figures": {"total-weight": "101"}}
    assert "The weights add up to 101" in lead.post(f"{root}criteria/lock/", {"revision": 1}).text
    lead.post(f"{root}criteria/edit/", form | {"operators.weight": "9.1", "revision": 1})
    assert lead.post(f"{root}criteria/lock/", {"revision": 2}).status_code == 302

    offer = early.offer(cast, purchase, "=Arcline")
    round = build.start_round(cast, purchase, [offer])
    page = f"/scoring-rounds/{round.pk}/offers/{offer.pk}/"
    for client in (web(cast.scorer1), web(cast.scorer2)):
        marks = {f"{offer.pk}.{key}.mark": 5 for key in build.KEYS}
        saved = client.post(page, {"revision": 0, **marks}, headers=AUTOSAVE).json()
        assert saved["figures"][f"total-{offer.pk}"] == "100 of 100"
        shown = client.get(page)
        assert escape(ODD_NAME) in shown.text
        assert shown.context["form"][f"{offer.pk}.calibration.mark"].value() == 5
        client.post(f"/scoring-rounds/{round.pk}/submit/", {"revision": 1})
    build.confirm(offer, cast.scorer1, cast.scorer2)

    assert "<strong>100</strong>" in lead.get(f"{root}ranking/").text
    book = load_workbook(io.BytesIO(lead.get(f"{root}ranking/export/").getvalue()))
    headings, row = list(book["Ranking"].values)[-2:]
    assert (row[:3], headings[7], row[7]) == ((1, "=Arcline", 100), ODD_NAME, 10.1)
    assert book["Ranking"]["B5"].data_type == "s"
    stated = record.section(purchase).to_json()["offers"][0]
    assert (stated["total"], stated["lines"][2]["name"]) == ("100", ODD_NAME)


def test_a_mark_that_would_disqualify_is_pointed_out_before_submitting(cast, round, offers, web):
    a, b = offers
    build.mark(cast.scorer1, round, {a: [2] * 10, b: [3] * 10}, note="Thin evidence")

    page = web(cast.scorer1).get(f"/scoring-rounds/{round.pk}/submit/")

    # Three criteria have a knock-out, each at under 3.
    assert page.text.count("If agreed, this disqualifies the offer.") == 3


def test_saving_part_of_a_form_leaves_the_rest(cast, round, offers, web):
    (a, b), client = offers, web(cast.scorer1)
    build.mark(cast.scorer1, round, dict.fromkeys(offers, [4] * 10), note="Kept")
    by_offer, by_criterion = (
        f"/scoring-rounds/{round.pk}/{x}/" for x in (f"offers/{a.pk}", "criteria/price")
    )
    client.post(by_offer, {"revision": 1, f"{a.pk}.format.mark": 0, f"{a.pk}.modality.note": "New"})
    client.post(by_criterion, {"revision": 3, f"{b.pk}.price.mark": 1})

    stale = client.post(
        by_offer, {"revision": 1, f"{a.pk}.format.note": "Typed in an old tab"}
    ).text
    assert "changed elsewhere" in stale
    assert "Typed in an old tab" in stale
    assert (
        client.post(
            by_offer, {"revision": 2, f"{a.pk}.format.mark": 6}, headers=AUTOSAVE
        ).status_code
        == 400
    )
    altered = {
        (card.offer, key): (given.mark, given.note)
        for card in access.own_scorecards(cast.scorer1, round)
        for key in build.KEYS
        if ((given := card.own_marks[key]).mark, given.note) != (4, "Kept")
    }
    assert altered == {
        (a, "format"): (0, "Kept"),
        (a, "modality"): (4, "New"),
        (b, "price"): (1, "Kept"),
    }


def test_the_evidence_stands_beside_its_criterion(cast, round, offers, web):
    offer, client = offers[0], web(cast.scorer1)
    gates.add_evidence(
        actor=cast.lead, offer=offer, gate=8, upload=ContentFile(b"x", "consents.csv")
    )
    pages = {
        key: client.get(f"/scoring-rounds/{round.pk}/criteria/{key}/").text
        for key in ("licensing", "calibration", "price")
    }
    assert [key for key, text in pages.items() if "consents.csv" in text] == ["licensing"]
    assert [key for key, text in pages.items() if "Spec: at most 10" in text] == ["calibration"]
    # Capture at 40 and QA at 5 for each raw hour, of which 88% are usable.
    assert "51.14 per usable hour at the claimed yield of 88.0%" in pages["price"]
    assert "Suggested mark: 4." in pages["price"]


def test_an_autosave_is_held_to_the_same_rules_as_the_form(cast, round, offers, web, settings):
    offer, scorer = offers[0], web(cast.scorer1)
    settings.MAX_TEXT_CHARACTERS = 20

    def save(client, revision, note):
        form = {"revision": revision, f"{offer.pk}.price.note": note}
        page = f"/scoring-rounds/{round.pk}/offers/{offer.pk}/"
        return client.post(page, form, headers=AUTOSAVE)

    assert save(scorer, 0, " Two\r\nlines ").json()["revision"] == 1
    assert "changed elsewhere" in save(scorer, 0, "From an old tab").json()["message"]
    assert "at most 20 characters" in save(scorer, 1, "x" * 21).json()["message"]
    assert [save(web(it), 1, "").status_code for it in (cast.viewer, cast.outsider)] == [403, 404]
    assert access.own_scorecards(cast.scorer1, round)[0].own_marks["price"].note == "Two\nlines"
