import hashlib

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.urls import reverse

from core.errors import DomainError, StaleEdit
from procurement.models import Evidence
from procurement.rules.gate_file import GateFile
from procurement.rules.gates import Result
from procurement.selectors import offer_eligibility
from procurement.services import gates
from tests.procurement import build
from tests.procurement.measured import measure
from tests.procurement.reading import words


@pytest.fixture
def offer(cast):
    return build.offer(cast, build.locked(cast))


def results(offer):
    return {item.gate: item.result for item in offer.judgements.all()}


def upload(text, name="gates.yaml"):
    return ContentFile(text.encode(), name)


def test_the_video_only_example_through_the_api(cast, api):
    offer = build.offer(cast, build.locked(cast, starter="egocentric"))
    client, url = api(cast.lead), f"/api/v1/offers/{offer.pk}/gates/"

    def judge(gate, result, **more):
        body = {"result": result, "note": "Seen", **more}
        assert client.put(f"{url}{gate}/", body, format="json").status_code == 200
        return client.get(url).json()["verdict"]["outcome"], offer_eligibility.eligibility(offer)

    gates.pass_several(actor=cast.lead, offer=offer, gates=[1, 2, 4, 6, 9])
    for gate, result in [
        (3, "not_claimed"),
        (5, "pass_with_note"),
        (7, "outstanding"),
        (10, "partial"),
    ]:
        judge(gate, result)
    assert judge(8, "fail") == (
        "do_not_proceed",
        offer_eligibility.Eligibility(["Failed required gate 8"], [], []),
    )
    assert judge(8, "pass", revision=1) == (
        "hold",
        offer_eligibility.Eligibility([], ["On hold for gate 7"], []),
    )
    assert judge(7, "pass", revision=1) == ("proceed", offer_eligibility.Eligibility([], [], []))


def test_a_faulty_or_overtaken_judgement_is_refused(cast, offer):
    for judgement, message in [
        ({"gate": 1, "result": Result.PARTIAL, "note": " "}, "needs a note"),
        ({"gate": 1, "result": Result.NOT_CLAIMED, "note": "x"}, "Only gate 3"),
        ({"gate": 1, "result": Result.PASS, "is_condition": True}, "Only a pass with note"),
        ({"gate": 11, "result": Result.PASS}, "numbered from 1 to 10"),
    ]:
        with pytest.raises(DomainError, match=message):
            gates.judge(actor=cast.lead, offer=offer, **judgement)
    gates.judge(actor=cast.lead, offer=offer, gate=8, result=Result.FAIL, note="No records")
    with pytest.raises(StaleEdit):
        gates.judge(actor=cast.lead, offer=offer, gate=8, result=Result.PASS)
    with pytest.raises(StaleEdit, match="There is a result for gate 8 already"):
        gates.pass_several(actor=cast.lead, offer=offer, gates=[7, 8])
    assert results(offer) == {8: "fail"}


def test_counsel_judges_only_the_gates_assigned_to_them(cast, web, offer):
    url = f"/purchases/{offer.purchase_id}/gates/assign/"
    web(cast.lead).post(url, {"7": cast.viewer.pk, "8": cast.viewer.pk})
    counsel, body = web(cast.viewer), {"result": "pass", "revision": 0}

    assert counsel.post(f"/offers/{offer.pk}/gates/7/", body).url == f"/offers/{offer.pk}/gates/8/"
    assert counsel.post(f"/offers/{offer.pk}/gates/6/", body).status_code == 403
    review = GateFile.from_yaml("gates: [{number: 8, result: pass}, {number: 9, result: pass}]")
    with pytest.raises(PermissionDenied):
        gates.import_review(actor=cast.viewer, offer=offer, review=review, revision=1)
    assert results(offer) == {7: "pass"}


def test_an_amendment_makes_a_result_stale_until_it_is_reconfirmed(cast, web):
    offer = build.cleared_offer(cast, build.locked(cast))
    build.amended(cast, offer.purchase)
    assert (
        "Reconfirm gates 2 and 3, because of an amendment"
        in offer_eligibility.eligibility(offer).stale
    )

    web(cast.lead).post(f"/offers/{offer.pk}/gates/reconfirm/")

    assert offer_eligibility.stale_gates(offer) == []


def test_neither_button_of_a_gate_loses_what_was_meant_for_the_other(cast, web, offer):
    lead, url = web(cast.lead), f"/offers/{offer.pk}/gates/2/"
    typed = {"result": "partial", "note": "Half a thought", "revision": 0}

    page = lead.post(url, typed | {"upload": "", "file": upload("a", "probe.txt")})
    assert "Half a thought" in words(page)
    assert hashlib.sha256(b"a").hexdigest() in page.text
    page = lead.post(url, typed | {"file": upload("a", "again.txt")})
    assert "This gate already has that file, as probe.txt." in words(page)
    assert results(offer) == {}

    lead.post(url, typed | {"file": upload("b", "calibration.txt")})
    assert [str(item) for item in offer.evidence.all()] == ["probe.txt", "calibration.txt"]
    assert results(offer) == {2: "partial"}


def test_a_file_added_by_mistake_can_be_removed_but_not_the_vendors(cast, web, api, offer):
    added = gates.add_evidence(actor=cast.lead, offer=offer, gate=2, upload=upload("a", "a.txt"))
    theirs = Evidence.objects.create(offer=offer, gate=2, file=added.file)
    reason = {"reason": "Another vendor's"}

    refusal = api(cast.lead).post(f"/api/v1/evidence/{theirs.pk}/removal/", reason, format="json")
    assert "a file that the vendor sent" in refusal.json()["error"]["message"]
    assert web(cast.viewer).post(f"/evidence/{added.pk}/remove/", reason).status_code == 403
    web(cast.lead).post(f"/evidence/{added.pk}/remove/", reason)

    assert list(offer.evidence.all()) == [theirs]
    entry = offer.purchase.chain.entries.get(action="evidence.removed")
    assert entry.content["data"]["sha256"] == added.file.sha256


def test_a_measurement_stands_beside_the_gates_that_it_bears_on(cast, web, offer):
    measure(offer, "sync_error", "66", "ms", meets=False, source="sample")
    viewer = web(cast.viewer)

    shown = {n: words(viewer.get(f"/offers/{offer.pk}/gates/{n}/")) for n in (2, 3, 4)}

    row = "6 ms Contradicted by the sample 66 ms Misses"
    assert [number for number, text in shown.items() if row in text] == [2, 3]


def test_a_gate_leads_to_a_sample_and_to_a_request_for_evidence(cast, web, offer):
    lead = web(cast.lead)
    page = lead.get(f"/offers/{offer.pk}/gates/2/")

    for route, query in [("sample_plan", ""), ("evidence_request", "?gate=2")]:
        url = reverse(route, args=[offer.pk]) + query
        assert (f'href="{url}"' in page.text, lead.get(url).status_code) == (True, 200)


def test_a_review_moves_to_another_purchase_as_yaml(cast, web, api, offer):
    note = "Consent: “for each”\nNO exceptions"
    gates.judge(
        actor=cast.lead,
        offer=offer,
        gate=8,
        result=Result.PASS_WITH_NOTE,
        note=note,
        is_condition=True,
    )
    gates.add_evidence(actor=cast.lead, offer=offer, gate=8, upload=upload("a", "consent.pdf"))
    exported = api(cast.viewer).get(f"/api/v1/offers/{offer.pk}/gates/yaml/").getvalue().decode()
    again = build.offer(cast, build.locked(cast))
    gates.pass_several(actor=cast.lead, offer=again, gates=[1])
    lead, url = web(cast.lead), f"/offers/{again.pk}/gates/import/"

    preview = lead.post(url, {"file": upload(exported)})
    assert "files that are not attached to this offer: consent.pdf." in words(preview)
    assert results(again) == {1: "pass"}
    confirmation = preview.context["confirm"].initial
    lead.post(url, confirmation)

    assert results(again) == {1: "pass", 8: "pass_with_note"}
    assert again.judgements.values_list("note", "is_condition").get(gate=8) == (note, True)
    assert lead.post(url, confirmation).status_code == 302
    gates.judge(actor=cast.lead, offer=again, gate=8, result=Result.PASS, revision=1)
    assert "A gate was changed elsewhere" in words(lead.post(url, confirmation))


def test_a_faulty_review_is_refused_whole(cast, api, offer):
    client, url = api(cast.lead), f"/api/v1/offers/{offer.pk}/gates/import/"
    good = "gates:\n- {number: 1, result: Evidence outstanding, note: Asked}\n"
    for text, message in [
        (good + "- {number: 2, result: fail}", "Gate 2: “Fail” needs a note"),
        (good + "- {number: 2, note: Fine}", "Gate 2: A note needs a result."),
        (good + "- {number: 2, result: maybe}", "“maybe” is not one of"),
        (good + "- {number: 1, result: pass}", "Gate 1 is there more than once."),
        (good + "vendor: Tessera", "This is a review of Tessera, not of Arcline Robotics."),
        ("gates: [", "not valid YAML"),
    ]:
        reply = client.post(url, {"file": upload(text)}, format="multipart")
        assert message in reply.json()["error"]["message"]
    assert results(offer) == {}

    assert client.post(url, {"file": upload(good)}, format="multipart").json()["revision"] == 1
    assert results(offer) == {1: "outstanding"}
