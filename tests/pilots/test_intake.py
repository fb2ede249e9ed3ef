import hashlib
import io
import json
import os
from datetime import timedelta

import pytest
from django.utils import timezone

from core.errors import DomainError
from pilots import tasks
from pilots.models import Batch
from pilots.selectors import inspection_status
from pilots.services import batches, plans, reports
from tests.inspection import deliveries
from tests.pilots import build
from tests.procurement import build as procurement
from tests.procurement import vendors

BYTES = "application/octet-stream"


@pytest.fixture
def pilot(cast):
    return build.planned(cast, build.offer(cast), must_run=["structure"])


@pytest.fixture
def folder(tmp_path):
    return deliveries.delivery(tmp_path / "allowed" / "pilot", episodes=2, cameras=())


def message(reply):
    return reply.status_code, reply.json()["error"]["message"]


def test_an_upload_goes_on_from_where_it_stopped(cast, api, pilot, folder, settings):
    content, lead = deliveries.zipped(folder).read_bytes(), api(cast.lead)
    start = f"/api/v1/deliveries/{pilot.pk}/batches/"
    announcement = {"name": "C:\\data\\pilot.zip", "size": len(content), "resume_key": "17"}
    url = lead.post(start, announcement).json()["upload_url"]

    def put(offset, piece):
        return lead.put(f"{url}?offset={offset}", piece, content_type=BYTES)

    assert put(0, content[:100]).json()["received"] == 100
    assert message(put(0, content[:100])) == (409, "The next piece starts at byte 100, not 0.")
    assert put(100, content).status_code == put(100, b"").status_code == 400
    assert "Batch 1 is not fully uploaded." in build.settled(pilot).result.reasons
    # As after a crash between writing a piece and counting it.
    with Batch.objects.get().sent_file.open("ab") as file:
        file.write(b"half a piece")
    again = lead.post(start, announcement).json()
    assert (again["upload_url"], again["received"], again["name"]) == (url, 100, "pilot.zip")
    assert put(100, content[100:]).json()["state"] == "arrived"

    assert build.settled(pilot).tally.episodes == 2
    batch = Batch.objects.get()
    assert batch.sha256 == hashlib.sha256(content).hexdigest()
    assert not batch.sent_file.exists()
    assert "has been opened, so it counts" in message(lead.delete(again["url"]))[1]
    with pytest.raises(DomainError, match="cannot mix a vendor's QA sheet with recordings"):
        build.reported(cast, pilot)
    settings.MAX_DELIVERY_BYTES = 1000
    assert "over the limit of 1 kB" in message(lead.post(start, announcement))[1]


def test_a_batch_that_cannot_be_opened_says_why_and_can_be_discarded(
    cast, web, pilot, folder, django_capture_on_commit_callbacks
):
    archive = deliveries.zipped(folder)
    archive.write_bytes(archive.read_bytes()[:500])
    batch, lead = build.upload(cast, pilot, archive), web(cast.lead)
    assert inspection_status.status(build.settled(pilot)).state == "failed"
    assert "Batch 1: The archive cannot be unpacked" in lead.get(pilot.get_absolute_url()).text

    with django_capture_on_commit_callbacks(execute=True):
        lead.post(f"/batches/{batch.pk}/discard/")

    assert not batch.folder.exists()
    assert (inspection_status.status(pilot).state, build.settled(pilot).is_inspecting) == (
        "idle",
        False,
    )


def test_a_folder_is_read_only_within_the_allowed_roots(cast, web, pilot, folder, settings):
    def add(location):
        return batches.add_location(actor=cast.lead, delivery=pilot, location=str(location))

    with pytest.raises(DomainError, match="An administrator sets TENGATE_DELIVERY_ROOTS"):
        add(folder)
    allowed, beside = folder.parent, folder.parent.with_name("allowed-not")
    beside.mkdir()
    (allowed / "link").symlink_to(beside)
    settings.DELIVERY_ROOTS = [allowed]
    for outside in (beside, allowed / "link", allowed / ".." / beside.name, "pilot"):
        with pytest.raises(DomainError, match="Give a folder within"):
            add(outside)
    (folder / "SHA256SUMS").write_text(f"{'0' * 64}  meta/info.json\n")

    batch = add(folder)

    assert build.settled(pilot).tally.episodes == 2
    page = web(cast.viewer).get(f"/deliveries/{pilot.pk}/data/").text
    assert "0 of 1 checksums match" in page
    assert not batch.folder.exists()
    with pytest.raises(DomainError, match="already batch 1"):
        add(folder)


def test_a_wrong_checksum_fails_until_it_is_waived_and_always_fails_the_ingest_gate(
    cast, web, pilot, folder
):
    (folder / "SHA256SUMS").write_text(f"{'0' * 64}  meta/info.json\n")
    build.upload(cast, pilot, deliveries.zipped(folder))
    reason, lead = "Batch 1: 0 of 1 checksums match.", web(cast.lead)
    assert (build.settled(pilot).verdict, reason in pilot.result.reasons) == ("fail", True)
    url = f"/deliveries/{pilot.pk}/waive/checksums-1/"
    assert url in lead.get(pilot.get_absolute_url()).text
    lead.post(url, {"reason": "They edited the description"})
    assert reason not in build.settled(pilot).result.reasons

    plan = pilot.plan.model_copy(update={"pipeline_gates": True})
    plans.amend(actor=cast.lead, delivery=pilot, revision=1, plan=plan, reason="Stricter")

    ingest = build.settled(pilot).pipeline_gates[0]
    assert [each.text for each in ingest.conditions if each.holds is False] == [
        "The files match the vendor’s checksums"
    ]
    assert "The ingest gate fails: back to capture." in pilot.result.reasons


def test_a_vendor_uploads_to_its_own_pilot_and_reads_only_a_shared_report(cast, pilot, folder):
    content, vendor = deliveries.zipped(folder).read_bytes(), vendors.portal(cast, pilot.offer)
    rival = vendors.portal(cast, procurement.cleared_offer(cast, pilot.purchase, "Tessera Data"))
    announcement = json.dumps({"name": "week-1.zip", "size": len(content)})

    def announce(client, body=announcement):
        return client.post(f"{client.root}deliveries/pilot/1/batches/", body, "application/json")

    assert announce(rival).status_code == 404
    assert message(announce(vendor, "[]")) == (400, "Give the file's name and size.")
    url = announce(vendor).json()["upload_url"]
    assert vendor.put(f"{url}?offset=0", content, BYTES).json()["received"] == len(content)
    build.waive_all(cast, build.settled(pilot), "They are far cheaper")

    added = pilot.purchase.chain.entries.get(action="batch.added")
    assert added.actor_name == "Arcline Robotics"
    page = vendor.get(f"{vendor.root}deliveries/").text
    assert ("2 episodes received" in page, "Incomplete" in page) == (True, False)
    assert "week-1.zip" not in rival.get(f"{rival.root}deliveries/").text
    report = f"{vendor.root}deliveries/pilot/1/report/pdf/"
    assert vendor.get(report).status_code == 404
    reports.share(actor=cast.lead, delivery=pilot)
    text = build.pdf_text(b"".join(vendor.get(report).streaming_content))
    assert "Arcline Robotics · Pilot 1" in text
    assert "cheaper" not in text


def test_an_id_that_a_second_sheet_repeats_counts_once(cast, pilot):
    build.reported(cast, pilot, 8, 2)
    build.reported(cast, pilot, 10, 0, first=8)
    assert (pilot.tally.episodes, pilot.tally.repeats) == (18, 2)
    assert (pilot.hours, pilot.usable_hours) == (9, 8)
    with pytest.raises(DomainError, match="already batch 1"):
        build.reported(cast, pilot, 8, 2)


def test_a_vendor_has_a_quota_and_the_team_has_none(cast, pilot, settings, monkeypatch):
    vendors.portal(cast, pilot.offer)
    pilot.refresh_from_db()
    settings.MAX_VENDOR_BYTES = 1000
    monkeypatch.setattr(batches, "MOST_UNFINISHED", 2)

    def announce(size, actor=None):
        return batches.start_upload(actor=actor, delivery=pilot, name="a.zip", size=size)

    announce(600)
    with pytest.raises(
        DomainError, match=r"600 bytes already sent, .* limit of 1 kB for one pilot"
    ):
        announce(401)
    announce(400)
    with pytest.raises(DomainError, match="2 uploads are unfinished"):
        announce(1)
    assert announce(5000, cast.lead).number == 3


def test_abandoned_uploads_and_unplayed_previews_are_pruned(
    cast, pilot, django_capture_on_commit_callbacks
):
    old, recent = (
        batches.start_upload(actor=cast.lead, delivery=pilot, name=name, size=9)
        for name in ("old.zip", "recent.zip")
    )
    batches.receive(actor=cast.lead, batch=old, offset=0, content=io.BytesIO(b"half"))
    long_ago = timezone.now() - timedelta(days=8)
    Batch.objects.update(received_at=long_ago)
    batches.receive(actor=cast.lead, batch=recent, offset=0, content=io.BytesIO(b"half"))
    (previews := recent.folder / "previews").mkdir()
    for name in ("0-0.mp4", "1-0.mp4"):
        (previews / name).touch()
    os.utime(previews / "0-0.mp4", (long_ago.timestamp(),) * 2)

    with django_capture_on_commit_callbacks(execute=True):
        tasks.prune()

    assert (list(pilot.batches.all()), old.folder.exists()) == ([recent], False)
    assert [each.name for each in previews.iterdir()] == ["1-0.mp4"]
    assert build.settled(pilot).inputs.pending == ("Batch 2 is not fully uploaded.",)
