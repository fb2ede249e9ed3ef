import io
import shutil
from decimal import Decimal as D

import h5py
import openpyxl
import pytest

from core.models import Job
from core.services import runs
from pilots import record, tasks
from pilots.exports import vendor_report
from pilots.models import Chunk
from pilots.selectors import inspection_status
from pilots.services import chunks, plans
from tengate.celery import app
from tests.inspection import deliveries
from tests.pilots import build
from tests.procurement import build as procurement


def outcomes(delivery):
    return [(each.outcome, each.cause) for each in delivery.episodes.all()]


def run_next():
    app.loader.import_default_modules()
    job = Job.objects.filter(state="queued").first()
    app.tasks[job.task](job.pk)
    return Chunk.objects.get(job=job).step


def test_a_camera_that_is_66_ms_late_throughout_fails_an_otherwise_perfect_pilot(cast, web):
    pilot = build.planned(cast, build.offer(cast))
    build.with_evidence(cast, build.inspected(cast, pilot, episodes=6, camera_lag_ms=66))
    lead = web(cast.lead)
    for key in ("camera_count", "camera_height"):
        lead.post(f"/deliveries/{pilot.pk}/waive/{key}/", {"reason": "A stand-in rig"})
    pilot.refresh_from_db()

    lag = pilot.offer.measurements.get(requirement="sync_error")
    assert (lag.value, lag.meets_limit) == (pytest.approx(D(66), abs=10), False)
    assert [metric.verdict for metric in pilot.result.metrics] == ["pass"] * 4
    reason, *others = pilot.result.reasons
    assert others == []
    assert reason.startswith("Camera-to-joint offset: measured ")
    assert reason.endswith(f"at most 10\xa0ms. Camera {deliveries.FRONT} runs late throughout.")
    page = lead.get(pilot.get_absolute_url()).text
    assert "This pilot fails" in page
    assert reason.replace(deliveries.FRONT, "front") in page


def test_batches_make_one_attempt_that_can_be_explored_overruled_and_reported(cast, web, api):
    pilot, lead = build.planned(cast, build.offer(cast)), web(cast.lead)
    labels = lambda n: {"operator": f"op_{n % 2}", "rig": "rig_1"}  # noqa: E731
    build.inspected(cast, pilot, episodes=3, faults={1: "frozen", 2: "nan"}, labels=labels)
    build.inspected(cast, pilot, episodes=1, labels=labels)
    assert outcomes(pilot) == [
        ("usable", ""),
        ("rejected", "camera"),
        ("rejected", "structure"),
        ("repeat", ""),
    ]
    assert pilot.inputs.durations.to_json() == {
        "total_s": "12",
        "usable_s": "4",
        "unverified_s": "0",
    }
    assert [(s.name, s.seconds, s.usable_s) for s in pilot.tally.slices["operator"]] == [
        ("op_0", 8, 4),
        ("op_1", 4, 0),
    ]

    good, frozen, _, repeat = pilot.episodes.all()
    explorer = f"/deliveries/{pilot.pk}/episodes/"
    assert list(lead.get(explorer, {"cause": "camera"}).context["page"]) == [frozen]
    listed = api(cast.viewer).get(f"/api/v1{explorer}", {"operator": "op_0", "outcome": "usable"})
    assert [row["id"] for row in listed.json()["results"]] == [good.pk]
    assert "is frozen for" in lead.get(frozen.get_absolute_url()).text
    assert [
        band.check for band in lead.get(f"/episodes/{frozen.pk}/signals/").context["bands"]
    ] == ["camera"]
    video = lead.get(f"/episodes/{frozen.pk}/video/0/", headers={"Range": "bytes=4-7"})
    assert (video.status_code, video.content) == (206, b"ftyp")
    assert lead.get(f"/episodes/{frozen.pk}/video/1/").status_code == 404
    script, episode = api(cast.viewer), f"/api/v1/episodes/{frozen.pk}/"
    assert script.get(f"{episode}videos/0/", headers={"Range": "bytes=4-7"}).content == b"ftyp"
    beyond = script.get(f"{episode}videos/0/", headers={"Range": "bytes=999999999-"})
    assert beyond.json()["error"]["message"] == "The range lies outside the video."
    signals = script.get(f"{episode}signals/").json()
    assert len(signals["channels"][0]["state"]) == len(signals["seconds"]) > 1

    ruling = {"usable": True, "reason": "Looks fine"}
    refused = api(cast.lead).post(f"/api/v1/episodes/{repeat.pk}/rulings/", ruling)
    assert "is a repeat, and never counts" in refused.text
    lead.post(frozen.get_absolute_url(), {"usable": "yes", "reason": "The arm was out of view"})
    lead.post(good.get_absolute_url(), {"usable": "no", "reason": "=The wrong tote"})
    pilot.refresh_from_db()
    plan = pilot.plan.model_copy(update={"enforced": ("camera",), "must_run": ("structure",)})
    plans.amend(actor=cast.lead, delivery=pilot, revision=1, plan=plan, reason="We mend gaps")
    assert outcomes(build.settled(pilot)) == [
        ("rejected", "ruling"),
        ("usable", ""),
        ("usable", ""),
        ("repeat", ""),
    ]
    assert pilot.result.metric("yield").value == D("0.6666666667")
    assert len(record.section(pilot.purchase).attempts[0].rulings) == 2

    book = openpyxl.load_workbook(io.BytesIO(vendor_report.as_sheet(pilot)))
    assert list(book.worksheets[0].values)[-2:] == [
        (1, "0", 4, "Rejected", "Rejected by a person", "=The wrong tote"),
        (2, "0", 4, "Repeat", "Repeat", "It is an exact copy of episode 0 of batch 1."),
    ]

    other = procurement.cleared_offer(cast, pilot.purchase, "Tessera Data")
    build.inspected(cast, build.planned(cast, other), episodes=1, fps=15, cameras=())
    compared = lead.get(f"/purchases/{pilot.purchase.pk}/pilots/").context["compared"]
    assert compared.differing == ["control rate"]
    assert outcomes(compared.attempts[1]) == [("unverified", "")]
    assert compared.attempts[1].result.metric("yield").verdict == "not_measured"


def test_rows_come_first_and_stopping_or_losing_a_worker_changes_no_total(
    cast, api, tmp_path, monkeypatch
):
    monkeypatch.setattr(chunks, "ROWS_A_CHUNK", 2)
    monkeypatch.setattr(chunks, "VIDEOS_A_CHUNK", 1)
    pilot, lead = build.planned(cast, build.offer(cast)), api(cast.lead)
    root = f"/api/v1/deliveries/{pilot.pk}/inspection/"
    folder = deliveries.delivery(tmp_path / "pilot", episodes=4, faults={1: "nan", 2: "black"})
    build.upload(cast, pilot, deliveries.zipped(folder))

    assert run_next() == Chunk.Step.OPEN
    assert {job.queue for job in Job.objects.all()} == {"inspection"}
    lost = runs.claim(Job.objects.filter(state="queued").first().pk)
    Job.objects.filter(pk=lost.job.pk).update(state="queued")
    while run_next() != Chunk.Step.JUDGE:
        pass
    with pytest.raises(runs.Superseded), chunks.writing(lost, Chunk.objects.get(job=lost.job)):
        pass
    tasks.inspect(lost)
    pilot.refresh_from_db()
    assert [status for status, _ in outcomes(pilot)].count("unverified") == 3
    assert outcomes(pilot)[1] == ("rejected", "structure")

    assert lead.post(f"{root}cancellation/").json()["state"] == "stopped"
    assert build.settled(pilot).is_inspecting
    assert not pilot.offer.measurements.exists()
    assert record.blockers(pilot.purchase) == [
        "The inspection of pilot 1 of Arcline Robotics has not finished."
    ]

    assert lead.post(f"{root}resumption/").json()["state"] == "running"
    while not pilot.report["estimate"]:
        run_next()
        pilot.refresh_from_db()
    assert pilot.report["estimate"]["episodes"] == 3
    assert inspection_status.status(pilot).seconds_left is not None
    assert outcomes(build.settled(pilot)) == [
        ("usable", ""),
        ("rejected", "structure"),
        ("rejected", "camera"),
        ("usable", ""),
    ]
    assert lead.get(root).json() == {
        "state": "idle",
        "rows": {"done": 4, "total": 4},
        "video": {"done": 4, "total": 4},
        "seconds_left": None,
        "failures": [],
    }
    assert pilot.purchase.chain.entries.filter(action="inspection.finished").count() == 1


def test_the_lead_confirms_the_proposed_joints_and_they_are_judged_again(
    cast, web, recordings, tmp_path
):
    urdf = next((recordings / "urdf").glob("so101*.urdf")).read_text()
    pilot = build.planned(cast, build.offer(cast), urdf=urdf, must_run=["structure"])
    build.inspected(cast, pilot, episodes=2, cameras=())
    lead, url = web(cast.lead), f"/deliveries/{pilot.pk}/plan/joints/"
    assert url in lead.get(pilot.get_absolute_url()).text
    form = lead.get(url).context["form"]
    proposed = {field.name: field.value() for field in form if field.value() is not False}
    assert (proposed["joint_0"], proposed["unit_0"]) == ("shoulder_pan", "radians")

    lead.post(url, proposed | {"offset_0": "3"})

    assert outcomes(build.settled(pilot)) == [("rejected", "joint_limits")] * 2
    assert url not in lead.get(pilot.get_absolute_url()).text


def test_a_format_without_a_rate_has_no_hours_until_the_plan_gives_one(cast, api, tmp_path):
    (folder := tmp_path / "pilot").mkdir()
    take = deliveries.take(0, cameras=())
    with h5py.File(folder / "episode_0.hdf5", "w") as file:
        file["state"], file["action"] = take.state, take.action
    pilot = build.planned(cast, build.offer(cast), must_run=["structure"])
    build.upload(cast, pilot, deliveries.zipped(folder))
    build.settled(pilot)
    assert (pilot.hours, pilot.result.metric("yield").verdict) == (0, "not_measured")
    assert "Format: measured HDF5; needs LeRobot." in pilot.result.reasons

    body = {"revision": 1, "reason": "The vendor says 30 Hz", "profile": {"fps": 30}}
    api(cast.lead).post(f"/api/v1/deliveries/{pilot.pk}/amendments/", body)

    assert build.settled(pilot).inputs.durations.usable_s == 4


def test_recordings_that_are_gone_are_named_and_lose_no_measurement(cast, web, api):
    pilot = build.planned(cast, build.offer(cast), must_run=["structure"])
    seen, unseen = build.inspected(cast, pilot, episodes=2, cameras=()).episodes.all()
    lead = web(cast.lead)
    plots = lead.get(f"/episodes/{seen.pk}/signals/").context["plots"]
    shutil.rmtree(seen.batch.root)

    assert lead.get(f"/episodes/{seen.pk}/signals/").context["plots"] == plots
    assert "batch 1 are not on this server" in lead.get(f"/episodes/{unseen.pk}/signals/").text
    body = {"revision": 1, "reason": "The vendor says 20 Hz", "profile": {"fps": 20}}
    refused = api(cast.lead).post(f"/api/v1/deliveries/{pilot.pk}/amendments/", body)
    assert "Put them back first." in refused.text
    assert (build.settled(pilot).revision, pilot.inputs.durations.usable_s) == (1, 8)


def test_a_page_shows_the_results_of_an_inspection_that_ends_while_it_is_built(
    cast, web, run_jobs, tmp_path, monkeypatch
):
    pilot = build.planned(cast, build.offer(cast))
    build.upload(cast, pilot, deliveries.zipped(deliveries.delivery(tmp_path / "a", episodes=1)))
    status = inspection_status.status

    def after_the_last_job(delivery):
        run_jobs()
        return status(delivery)

    monkeypatch.setattr(inspection_status, "status", after_the_last_job)
    page = web(cast.lead).get(pilot.get_absolute_url()).text

    assert "The inspection has not finished." not in page
    assert "Where the hours went" in page
