"""What one more batch does to a pilot's figures: unreadable, repeated, or of another robot."""

import io
import json

import pytest
from django.urls import reverse

from core.models import Job
from core.services import runs
from pilots import tasks
from pilots.exports import vendor_report
from pilots.models import Chunk
from pilots.services import batches, chunks
from tests.inspection import deliveries
from tests.inspection.formats import write_rlds
from tests.pilots import build
from tests.procurement import vendors


@pytest.fixture
def pilot(cast):
    return build.planned(cast, build.offer(cast))


def figures(pilot):
    rows = pilot.offer.measurements.order_by("requirement")
    published = rows.values_list("requirement", "value", "low", "high", "meets_limit")
    return pilot.result, pilot.measured, pilot.tally.losses, list(published)


def measured(pilot, key):
    return next(each for each in pilot.measured if each.requirement.key == key)


def send_notes(pilot):
    batch = batches.start_upload(actor=None, delivery=pilot, name="notes.zip", size=5)
    return batches.receive(actor=None, batch=batch, offset=0, content=io.BytesIO(b"notes"))


def test_a_batch_that_cannot_be_opened_fails_alone_and_both_sides_are_told(
    cast, web, pilot, mailoutbox, settings
):
    settings.MAIL_IS_SET_UP = True
    pilot.offer.contact_email = "sales@vendor.example"
    pilot.offer.save()
    vendor = vendors.portal(cast, pilot.offer)
    before = figures(build.inspected(cast, pilot, episodes=2))

    batch = send_notes(pilot)
    assert figures(pilot)[3] == before[3] != []
    build.settled(pilot)

    batch.refresh_from_db()
    assert (batch.state, pilot.is_inspecting, figures(pilot)) == ("failed", False, before)
    page = web(cast.lead).get(pilot.get_absolute_url()).text
    assert "Batch 2 could not be opened." in page
    assert "notes.zip is not a zip or tar archive." in page
    assert "Batch 2 could not be read." in vendor.get(f"{vendor.root}deliveries/").text
    told = {mail.to[0] for mail in mailoutbox if "notes.zip" in mail.body}
    assert told == {"sales@vendor.example", cast.lead.email}

    chunks.resume(actor=cast.lead, delivery=pilot)
    assert figures(build.settled(pilot)) == before
    assert build.inspected(cast, pilot, episodes=1, seed=1).tally.episodes == 3
    assert not pilot.is_inspecting


def test_the_same_archive_twice_changes_no_figure(cast, pilot, tmp_path):
    folder = deliveries.delivery(tmp_path / "batch", episodes=6, camera_lag_ms=66)
    next(folder.rglob("episode_000005.parquet")).write_bytes(b"cut short")
    archive = deliveries.zipped(folder)
    build.upload(cast, pilot, archive)
    before = figures(build.settled(pilot))
    assert measured(pilot, "sync_error").interval

    build.upload(cast, pilot, archive)

    assert figures(build.settled(pilot)) == before
    assert (pilot.tally.episodes, pilot.tally.repeats) == (6, 6)


def test_cameras_are_counted_in_each_episode_and_two_robots_are_named(cast, web, pilot, tmp_path):
    for seed, (robot, camera) in enumerate([("cr5", "front"), ("g1", "head")]):
        folder = deliveries.delivery(tmp_path / robot, episodes=1, seed=seed, cameras=(camera,))
        info = folder / "meta/info.json"
        info.write_text(json.dumps(json.loads(info.read_text()) | {"robot_type": robot}))
        build.upload(cast, pilot, deliveries.zipped(folder))

    cameras = measured(build.settled(pilot), "camera_count")

    assert (cameras.value, cameras.meets_limit) == (1, False)
    assert "2 robots: cr5, g1." in web(cast.lead).get(pilot.get_absolute_url()).text
    build.waive_all(cast, pilot)
    text = build.pdf_text(vendor_report.as_pdf(pilot))
    assert text.count("Waived") == len(pilot.inputs.breaches) > 0


def test_episodes_without_a_rate_add_no_hours_and_hold_the_verdict(cast, pilot, tmp_path):
    build.inspected(cast, pilot, episodes=1)
    write_rlds(tmp_path / "rlds", {"train": [[deliveries.take(7), deliveries.take(8)]]})
    build.upload(cast, pilot, deliveries.zipped(tmp_path / "rlds"))

    build.settled(pilot)

    assert (pilot.tally.episodes, pilot.tally.seconds) == (3, 4)
    assert any(each.startswith("No frame rate is known for 2") for each in pilot.inputs.pending)


def test_before_the_video_is_decoded_the_yield_is_a_provisional_range(
    cast, web, api, pilot, tmp_path
):
    folder = deliveries.delivery(tmp_path / "batch", episodes=4, faults={0: "nan", 1: "nan"})
    build.upload(cast, pilot, deliveries.zipped(folder))
    early = pilot.chunks.filter(step__lt=Chunk.Step.VIDEO, job__state=Job.State.QUEUED)
    while chunk := early.first():
        runs.execute(chunk.job_id, tasks.inspect)

    reply = api(cast.lead).get(reverse("api:delivery", args=[pilot.pk])).json()
    page = web(cast.lead).get(pilot.get_absolute_url()).text

    metric = reply["result"]["metrics"][0]
    assert (reply["verdict"], metric["value"], metric["provisional"]) == ("incomplete", None, True)
    assert "0.0 to 50.0%" in page
    assert "Provisional" in page
    assert build.settled(pilot).verdict == "fail"
