"""Run by `test_adding_a_check.py`, on a copy of `inspection` that has the made-up check."""

import json
import subprocess
import sys

import pytest

from inspection import CHECKS
from pilots.models import Delivery, Reading
from pilots.rules import pipeline
from pilots.rules.plan import Plan
from pilots.services import chunks, lots, plans
from tests.decisions import pdfs
from tests.inspection import deliveries
from tests.pilots import build

assert CHECKS[-1] == "made_up"
EARLIER = list(CHECKS[:-1])


def high_commands(take):
    take.action += 9


BATCH = {"episodes": 2, "faults": {1: high_commands}}


def causes(delivery):
    return [episode.cause or None for episode in build.settled(delivery).episodes.all()]


@pytest.fixture
def older_pilot(cast):
    """As it was locked and measured before the check was added."""
    pilot = build.planned(cast, build.offer(cast), enforced=EARLIER, must_run=["structure"])
    Delivery.objects.update(checks=EARLIER)
    pilot.refresh_from_db()
    build.inspected(cast, pilot, **BATCH, cameras=())
    for reading in Reading.objects.all():
        del reading.rows["highest_command"]
        reading.save()
    return pilot


def test_the_command_and_a_pilot_agree_and_every_page_names_the_check(cast, web, api, tmp_path):
    folder = deliveries.delivery(tmp_path / "batch", **BATCH)
    command = [sys.executable, "-P", "-m", "tengate", "inspect", "--json", "--jobs", "1", folder]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    offer, lead = build.offer(cast), web(cast.lead)
    form = lead.get(f"/offers/{offer.pk}/pilots/plan/").context["form"]
    pilot = build.planned(cast, offer)
    build.upload(cast, pilot, deliveries.zipped(folder))

    assert causes(pilot) == [None, "made_up"]
    assert [each["usable"] for each in report["episodes"]] == [True, False]
    assert [each.status for each in pilot.episodes.all()] == ["usable", "rejected"]
    findings = [each.reading.findings for each in pilot.episodes.all()]
    assert findings == [each["checks"] for each in report["episodes"]]

    for name in ("enforced", "must_run"):
        ticked = [box.choice_label for box in form[name] if box.data["selected"]]
        assert "High commands" in ticked
    assert "made_up" in Plan.model_json_schema()["properties"]["enforced"]["items"]["enum"]
    shown = api(cast.lead).get(f"/api/v1/deliveries/{pilot.pk}/").json()
    assert "made_up" in shown["plan"]["enforced"]
    assert "made_up" in pipeline.CAUSES["schema"]
    here = pilot.get_absolute_url()
    for url in (here, f"{here}plan/", f"{here}data/", pilot.episodes.last().get_absolute_url()):
        assert "High commands" in lead.get(url).text, url
    pdf = b"".join(lead.get(f"{here}report/pdf/").streaming_content)
    assert "High commands" in " ".join(pdfs.pages(pdf))


def test_a_locked_plan_and_its_lots_keep_their_checks(cast, older_pilot):
    before = (older_pilot.planned, older_pilot.report, older_pilot.computed)
    chunks.judge_again(older_pilot)

    assert causes(older_pilot) == [None, None]
    assert (older_pilot.plan.to_json(), older_pilot.report, older_pilot.computed) == before
    assert [set(each.findings) for each in Reading.objects.all()] == [set(EARLIER)] * 2
    build.contract(older_pilot.offer)
    lot = lots.open_lot(actor=cast.lead, offer=older_pilot.offer)
    assert (lot.checks, list(lot.plan.enforced)) == (EARLIER, EARLIER)


def test_an_amendment_or_another_attempt_takes_up_the_check(cast, older_pilot):
    proposed = plans.propose(older_pilot.offer, "pilot")
    assert (proposed.enforced[-1], proposed.must_run) == ("made_up", ("structure", "made_up"))

    plans.amend(actor=cast.lead, delivery=older_pilot, revision=1, reason="Agreed", plan=proposed)

    assert causes(older_pilot) == [None, "made_up"]


def test_a_signed_record_still_verifies():
    record = (pdfs.SAMPLE / "record.pdf").read_bytes()
    assert pdfs.verify(record, pdfs.SAMPLE / "certificates.pem") == pdfs.GOOD
