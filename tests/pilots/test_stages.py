from decimal import Decimal as D

import pytest
from django.core.files.base import ContentFile

from core.errors import DomainError
from pilots.rules.pipeline import CONDITIONS
from pilots.services import evidence, lots, stages
from procurement.selectors import costs
from tests.pilots import build


def test_the_yield_tree_shows_what_is_not_measured_and_prices_each_depth(cast, web, api):
    offer, lead = build.offer(cast), web(cast.lead)
    pilot = build.reported(cast, build.planned(cast, offer, yield_tree=True))
    url = f"/deliveries/{pilot.pk}/breakdown/"
    tree = lead.get(url).context["breakdown"].tree
    assert [stage.rate for stage in tree.stages] == [1, D("0.9"), None, None, None, None]
    assert not tree.is_complete

    assert "“In” must be above 0" in lead.post(f"{url}counts/", {"perception_in": 5}).text
    lead.post(f"{url}counts/", {"perception_in": 90, "perception_out": 45})
    sheet = ContentFile(b"Stage;In;Out\nInteraction;45;45\nRobot-ready;45;36\n", "stages.csv")
    ticket = lead.post(f"{url}counts/import/", {"file": sheet}).context["sheet"].ticket
    lead.post(f"{url}counts/import/", {"ticket": ticket, "confirm": ""})
    counts = {"counts": {"reconstruction": {"hits": 45, "total": 45}}}
    counts["revision"] = api(cast.reviewer).get(f"/api/v1{url}").json()["revision"]
    found = api(cast.reviewer).post(f"/api/v1{url}", counts).json()

    assert (found["tree"]["product"], found["tree"]["worst"]) == ("0.36", "perception")
    usable = costs.offer_costing(offer).cost.per_usable_hour
    hourly = [usable * D("0.9"), usable, usable * 2, usable * D("0.9") * 50 / 36]
    assert [D(each["amount"]) for each in found["unit_costs"][:4]] == pytest.approx(hourly)
    assert found["unit_costs"][4]["amount"] is None
    assert "<strong>72.0%</strong>" in lead.get(url, {"stage": "perception", "rate": 100}).text


def test_no_waiver_or_reason_gets_a_lot_past_a_pipeline_gate(cast, web):
    offer = build.offer(cast)
    build.planned(cast, offer, pipeline_gates=True)
    build.contract(offer, label_accuracy=97)
    lot = build.audited(cast, build.lot(cast, offer))

    def attest(condition, holds=True):
        stages.attest(actor=cast.lead, delivery=lot, condition=condition, holds=holds, note="Seen")

    assert lot.result.reasons[0] == "The ingest gate is not settled."
    with pytest.raises(DomainError, match="is measured"):
        attest("audit")
    for condition in CONDITIONS.keys() - {"audit"}:
        attest(condition, holds=condition != "consent")
    assert lot.result.reasons == ("The ingest gate fails: back to capture.",)
    with pytest.raises(DomainError, match="cannot be waived"):
        evidence.waive(actor=cast.lead, delivery=lot, requirement="pipeline-ingest", reason="Late")
    with pytest.raises(DomainError, match="These processing checks must pass first: Ingest"):
        lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Needed now")

    body = {"holds": "yes", "note": "The forms came"}
    page = web(cast.reviewer).post(f"/deliveries/{lot.pk}/findings/consent/", body, follow=True)
    assert "The forms came (Reviewer)" in page.text

    build.reported(cast, lot, 10, 0)
    assert "The ingest gate is not settled." in lot.result.reasons
    for condition in CONDITIONS.keys() - {"audit"}:
        attest(condition)
    build.vouched(cast, build.audited(cast, lot, 147))
    assert lots.decide(actor=cast.lead, lot=lot, accept=True).verdict == "pass"


def test_the_report_becomes_evidence_for_the_gates(cast, web):
    pilot = build.reported(cast, build.planned(cast, build.offer(cast)), 10, 201)
    web(cast.lead).post(f"/deliveries/{pilot.pk}/report/", {"gates": [2, 9]})
    second, ninth = pilot.offer.evidence.all()
    assert (second.gate, ninth.gate) == (2, 9)
    with second.file.content.open("rb") as file:
        text = build.pdf_text(file.read())
    assert "Camera desync: 201 in batch 1" in text
    assert [f"ep_{n}" in text.replace(",", " ").split() for n in (9, 10, 210)] == [
        False,
        True,
        True,
    ]
