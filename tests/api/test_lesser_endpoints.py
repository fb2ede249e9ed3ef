"""What the pages do that no stage's own tests send through the API."""

from django.core.files.base import ContentFile

from core.services import people
from tests.procurement import build


def test_several_gates_pass_at_once_but_never_over_a_result(cast, api):
    lead = api(cast.lead)
    path = f"/api/v1/offers/{build.offer(cast, build.locked(cast)).pk}/gates/passes/"

    review = lead.post(path, {"gates": [1, 3]}).json()

    assert [line["number"] for line in review["gates"] if line["judgement"]] == [1, 3]
    assert lead.post(path, {"gates": [2, 3]}).status_code == 409


def test_an_administrator_appoints_a_lead_who_then_has_work_waiting(cast, api):
    purchase, admin = build.started(cast), api(cast.admin)
    people.set_active(actor=cast.admin, person=cast.lead, active=False)

    [orphan] = admin.get("/api/v1/leaderless-purchases/").json()["results"]
    admin.post(f"/api/v1/leaderless-purchases/{orphan['id']}/lead/", {"person": cast.viewer.pk})

    steps = api(cast.viewer).get("/api/v1/me/steps/?stage=spec").json()["results"]
    assert [step["purchase"] for step in steps] == [purchase.pk]


def test_a_rubric_goes_out_and_comes_back_as_yaml(cast, api):
    lead = api(cast.lead)
    file = ContentFile(lead.get("/api/v1/rubrics/balanced/yaml/").getvalue(), "ours.yaml")

    saved = lead.post("/api/v1/rubrics/import/", {"file": file}, format="multipart").json()

    listed = {row["key"]: row["rubric"] for row in lead.get("/api/v1/rubrics/").json()["results"]}
    assert listed[saved["key"]] == listed["balanced"]
