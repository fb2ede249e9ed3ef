"""A vendor's own file, from attaching it to asking for what it lacks."""

import io
from decimal import Decimal

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from benchmarks.proposals.rates import written
from core.errors import DomainError
from procurement.models import ProposalFile
from procurement.rules.questions import Answers
from procurement.selectors import costs
from procurement.services import answer_requests, notices, offers, proposals
from scorecards.selectors import presets
from scorecards.selectors.suggested_levels import suggested_level
from tests.procurement import build, vendors

LETTER = "We guarantee 88% usable hours. Capture costs €42 per raw hour."
SHEET = "Leistung | Ab Std. | EUR\nAufnahme | 0 | 40\n | 500 | 38\n | 2000 | 34\nQA | 0 | 5"


def awaited(cast, purchase=None):
    return offers.add_vendor(actor=cast.lead, purchase=purchase or build.locked(cast), name="Arc")


def send(client, offer, name="offer.txt", data=None):
    upload = SimpleUploadedFile(name, data or LETTER.encode())
    return client.post(
        f"/api/v1/offers/{offer.pk}/proposals/", {"file": upload}, format="multipart"
    )


def test_a_file_suggests_answers_enters_none_and_is_evidence_once_recorded(cast, api, web):
    offer, lead = awaited(cast), api(cast.lead)
    reply = send(lead, offer)
    price = "Capture costs €42 per raw hour."
    assert (reply.status_code, reply.json()["currency"]) == (201, "EUR")
    assert reply.json()["suggestions"] == [
        {"key": "committed_yield", "value": "88", "quote": "We guarantee 88% usable hours."},
        {"key": "price_basis", "value": "Per raw hour", "quote": price},
        {"key": "capture_rate", "value": "42", "quote": price},
    ]
    assert send(lead, offer).json() == reply.json()
    offer.refresh_from_db()
    assert (offer.current, offer.drafts.count(), offer.evidence.count()) == (None, 0, 0)

    answers = Answers(currency="EUR", values={"capture_rate": "42"})
    offers.enter_answers(actor=cast.lead, offer=offer, answers=answers)
    download = web(cast.viewer).get(offer.evidence.get().get_absolute_url())
    assert b"".join(download) == LETTER.encode()
    assert lead.delete(f"/api/v1/proposal-files/{reply.json()['id']}/").status_code == 400


def test_a_scan_is_shown_and_any_other_file_is_kept(cast, api):
    offer, lead, scan = awaited(cast), api(cast.lead), io.BytesIO()
    Image.new("RGB", (200, 300), "red").save(scan, "PDF")
    found = send(lead, offer, "scan.pdf", scan.getvalue()).json()
    assert found["suggestions"] == []
    assert "scan.pdf is attached, but is unreadable. It is a scan" in found["problem"]
    path = f"/api/v1/proposal-files/{found['id']}/"
    with Image.open(io.BytesIO(b"".join(lead.get(f"{path}pages/1/")))) as drawn:
        assert drawn.getpixel((500, 500)) == pytest.approx((255, 0, 0), abs=5)
    assert lead.get(f"{path}pages/2/").status_code == 400
    assert "damaged" in send(lead, offer, "cut.pdf", scan.getvalue()[:60]).json()["problem"]
    assert lead.delete(path).status_code == 204
    assert [str(item) for item in ProposalFile.objects.all()] == ["cut.pdf"]


def test_the_criteria_lock_and_the_seal_hold_for_files(cast, api):
    lead = api(cast.lead)
    assert "Lock the criteria" in send(lead, awaited(cast, build.published(cast))).text
    assert not ProposalFile.objects.exists()

    [offer] = vendors.issued(cast, build.locked(cast), "Arc")
    path = f"/api/v1/proposal-files/{send(lead, offer).json()['id']}/"
    vendors.submit(vendors.portal(cast, offer))
    for reply in (lead.get(path), lead.get(f"{path}file/"), send(lead, offer)):
        assert (reply.status_code, "is sealed" in reply.text) == (400, True)
    assert not offer.evidence.exists()


def test_a_mapped_sheet_gives_prices_and_tiers_that_count_only_once_accepted(cast, api, web):
    offer, lead = awaited(cast), api(cast.lead)
    file = ContentFile(written(SHEET, "xlsx"), "preise.xlsx")
    path = f"/api/v1/proposal-files/{proposals.attach(actor=cast.lead, offer=offer, file=file).pk}/"
    mapping = {"columns": ["item", "volume", "price"], "rows": dict.fromkeys("234", "capture_rate")}
    assert lead.put(f"{path}prices/", mapping | {"table": 2}).status_code == 400
    found = lead.put(f"{path}prices/", mapping).json()
    assert {s["key"]: s["value"] for s in found["suggestions"]} == {
        "capture_rate": "40",
        "qa_rate": "5",
    }
    assert found["currency"] == "EUR"

    form = {"currency": "EUR", "answer-capture_rate": "40", "replaces": 0}
    browser, page = web(cast.lead), f"/offers/{offer.pk}/enter/"
    assert browser.post(page, form).status_code == 302
    assert not offer.cost_adjustments.exists()
    again = form | {"replaces": 1, "reason": "Tiers", "tiers": "on"}
    assert browser.post(page, again).status_code == 302
    tiers = [(tier.from_hours, tier.discount) for tier in costs.adjustment(offer).tiers]
    assert tiers == [(500, Decimal("0.05")), (2000, Decimal("0.15"))]


def test_a_vendor_who_is_asked_fills_in_the_blanks_and_nothing_else(cast, api):
    offer = build.offer(cast, build.locked(cast), sync_error="")
    vendor = vendors.portal(cast, offer)
    with pytest.raises(DomainError, match="No request"):
        answer_requests.reply(offer=offer, answers=Answers(currency="USD"))
    keys = api(cast.lead).post(f"/api/v1/offers/{offer.pk}/answer-requests/").json()["keys"]
    assert {"sync_error", "payment_days"} <= set(keys)
    assert not {"capture_rate", "mask_rate", "egress_price"} & set(keys)
    assert "Synchronisation: Largest measured offset" in notices.invitation(offer)[1]
    assert "Add the missing answers" in vendor.get(vendor.root).text

    page = f"{vendor.root}offer/missing/"
    assert "at least one answer" in vendor.post(page, {}).text
    vendor.post(page, {"answer-sync_error": "4", "answer-capture_rate": "1", "currency": "JPY"})
    vendor.post(page, {"answer-sync_error": "2", "answer-payment_days": "30"})
    offer.refresh_from_db()
    assert offer.answers.values == build.ANSWERS | {"sync_error": "4", "payment_days": "30"}
    assert offer.answers.currency == "USD"


def test_figures_suggest_a_level_only_under_the_standard_wording(cast):
    purchase, rubric = build.locked(cast), presets.rubrics()["balanced"]
    good = build.offer(cast, purchase, sync_method="An LED", label_sample="500")
    poor = build.offer(
        cast, purchase, "B", committed_yield="50", weekly_hours="5000", sync_error=""
    )

    def levels(offer):
        found = {item.key: suggested_level(offer, item) for item in rubric.scored}
        return {key: item.level for key, item in found.items() if item}

    assert levels(good)["data_quality"] == levels(good)["calibration"] == 3
    assert (levels(poor)["data_quality"], levels(poor)["throughput"]) == (2, 1)
    assert "calibration" not in levels(poor)
    quality = rubric.criterion("data_quality")
    assert "50% misses the spec" in suggested_level(poor, quality).reason
    assert suggested_level(good, quality.model_copy(update={"levels": list("abcdef")})) is None
