"""One purchase from spec to sealed record, through the REST API alone."""

from django.core.files.base import ContentFile

from decisions.exports import keys
from tests.cast import PASSWORD, ROLES
from tests.inspection import deliveries
from tests.pilots import build as pilot_sheets
from tests.procurement.build import ANSWERS
from tests.scorecards.build import EXAMPLE, KEYS

WINNER, KNOCKED_OUT, RUNNER_UP = EXAMPLE


class Script:
    def __init__(self, client):
        self.client = client

    def send(self, method, path, body=None, **options):
        reply = getattr(self.client, method)(f"/api/v1/{path}", body, **options)
        assert reply.status_code < 300, reply.content
        return reply.getvalue() if reply.streaming else reply.content and reply.json()

    def get(self, path):
        return self.send("get", path)

    def post(self, path, **body):
        return self.send("post", path, body)

    def put(self, path, **body):
        return self.send("put", path, body)

    def patch(self, path, **body):
        return self.send("patch", path, body)

    def upload(self, path, file):
        return self.send("post", path, {"file": file}, format="multipart")


def publish_spec(cast, lead):
    purchase = f"purchases/{lead.post('purchases/', title='Totes', starter='teleoperated')['id']}"
    for key, role in ROLES.items():
        lead.put(f"{purchase}/team/{cast[key].pk}/", roles=[role])
    draft = lead.get(f"{purchase}/spec/draft/")
    limits = {"camera_count": "1", "camera_height": "48"}
    for section in draft["spec"]["sections"]:
        for requirement in section["requirements"]:
            requirement["value"] = limits.get(requirement["key"], requirement["value"])
    draft = lead.put(f"{purchase}/spec/draft/", **draft)
    lead.post(f"{purchase}/spec/versions/", revision=draft["revision"])
    return purchase


def enter_offers_and_pass_gates(lead, purchase):
    criteria = lead.patch(f"{purchase}/criteria/draft/", revision=0, best_price=40, worst_price=90)
    lead.post(f"{purchase}/criteria/", revision=criteria["revision"])
    offers = {name: lead.post(f"{purchase}/offers/", name=name)["id"] for name in EXAMPLE}
    for pk in offers.values():
        lead.post(f"offers/{pk}/revisions/", answers={"currency": "USD", "values": ANSWERS})
        lead.upload(f"offers/{pk}/gates/2/evidence/", ContentFile(b"640x480", name="probe.txt"))
        for gate in range(1, 11):
            lead.put(f"offers/{pk}/gates/{gate}/", result="pass")
        assert lead.get(f"offers/{pk}/gates/")["verdict"]["outcome"] == "proceed"
    return offers


def score_and_shortlist(cast, lead, first, second, purchase, offers):
    scorers = [cast.scorer1.pk, cast.scorer2.pk]
    started = lead.post(f"{purchase}/scoring-rounds/", offers=[*offers.values()], scorers=scorers)
    cards = [
        {
            "offer": offers[name],
            "marks": {k: {"mark": m, "note": "Seen"} for k, m in zip(KEYS, marks, strict=True)},
        }
        for name, marks in EXAMPLE.items()
    ]
    for scorer in (first, second):
        none = [{"offer": pk} for pk in offers.values()]
        scorer.post(f"{purchase}/declarations/", declarations=none)
        own = scorer.patch(f"scoring-rounds/{started['id']}/marks/", scorecards=cards, revision=0)
        scorer.post(f"scoring-rounds/{started['id']}/submission/", revision=own["revision"])
    for pk in offers.values():
        seen = first.get(f"offers/{pk}/reconciliation/")["fingerprint"]
        for scorer in (first, second):
            scorer.post(f"offers/{pk}/reconciliation/confirmation/", fingerprint=seen)
    ranking = lead.get(f"{purchase}/ranking/")["offers"]
    assert [(row["vendor"], row["total"], row["rank"]) for row in ranking] == [
        (WINNER, "78.8", 1),
        (RUNNER_UP, "77.8", 2),
        (KNOCKED_OUT, "89.4", None),
    ]
    lead.put(f"{purchase}/shortlist/", offers=[offers[WINNER]])


def run_pilot(run_jobs, tmp_path, lead, offers):
    plan = lead.get(f"offers/{offers[WINNER]}/proposed-plan/")["plan"] | {"review_share": "0"}
    pilot = f"deliveries/{lead.post(f'offers/{offers[WINNER]}/deliveries/', plan=plan)['id']}"
    archive = deliveries.zipped(deliveries.delivery(tmp_path / "pilot", episodes=4)).read_bytes()
    batch = lead.post(f"{pilot}/batches/", name="pilot.zip", size=len(archive))
    for offset in range(0, len(archive), 50_000):
        path, piece = f"batches/{batch['id']}/content/?offset={offset}", archive[offset:][:50_000]
        lead.send("put", path, piece, content_type="application/octet-stream")
    run_jobs()
    lead.upload(f"{pilot}/label-audits/", pilot_sheets.labels_sheet())
    lead.upload(f"{pilot}/trials/", pilot_sheets.trials_sheet())
    lead.post(f"{pilot}/loader-times/", hours="4")
    result = lead.get(f"{pilot}/")["result"]
    assert (result["verdict"], [m["verdict"] for m in result["metrics"]]) == ("pass", ["pass"] * 4)


def propose_and_sign(run_jobs, lead, approver, purchase, offers):
    ready = lead.get(f"{purchase}/decision-readiness/")
    [terms] = [row["proposed_terms"] for row in ready["offers"] if row["offer"] == offers[WINNER]]
    awards = [{"offer": offers[WINNER], "terms": terms}]
    decision = lead.post(f"{purchase}/decisions/", awards=awards, reason="First, and it passed.")
    path = f"decisions/{decision['id']}"
    approver.post(f"{path}/signatures/", content_hash=decision["content_hash"], password=PASSWORD)
    run_jobs()
    return approver.get(f"records/{approver.get(f'{path}/')['record']}/pdf/")


def test_a_script_takes_a_purchase_from_spec_to_sealed_record(cast, api, run_jobs, tmp_path):
    keys.ensure()
    lead, first, second, approver = (
        Script(api(cast[key])) for key in ("lead", "scorer1", "scorer2", "approver")
    )

    purchase = publish_spec(cast, lead)
    offers = enter_offers_and_pass_gates(lead, purchase)
    score_and_shortlist(cast, lead, first, second, purchase, offers)
    run_pilot(run_jobs, tmp_path, lead, offers)
    record = propose_and_sign(run_jobs, lead, approver, purchase, offers)

    findings = approver.upload("verification/", ContentFile(record, name="record.pdf"))["findings"]
    assert [findings[key] for key in ("intact", "trusted", "recomputed")] == [True, True, True]
    assert lead.get(f"{purchase}/")["state"] == "decided"
