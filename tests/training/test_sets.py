import io
import json
import shutil
import tarfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.errors import DomainError
from core.models import Entry, Job
from core.services import jobs
from pilots.models import Delivery
from pilots.services import lots
from tests.inspection.deliveries import FRONT
from tests.inspection.exports import Dataset
from tests.pilots import build
from training.models import TrainingSet
from training.rules.set_options import SetOptions
from training.services import set_writing, sets, withdrawals

ROWS_ONLY = ["structure"]


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"


def labels(number):
    return {"operator": ("Op-É", "op-2")[number % 2], "site": "Hall"}


def small_pilot(cast):
    delivery = build.planned(cast, build.offer(cast), must_run=ROWS_ONLY)
    return build.inspected(cast, delivery, episodes=3, cameras=(), labels=labels)


def written(cast, *deliveries, **options):
    made = sets.request(
        actor=cast.lead,
        offer=deliveries[0].offer,
        deliveries=[each.pk for each in deliveries],
        options=SetOptions(**options),
    )
    return build.settled(made)


def without_audit(client, delivery):
    assert client.post(f"/api/v1/deliveries/{delivery.pk}/abstentions/").status_code < 300


def body(response):
    return b"".join(response.streaming_content)


def test_a_pilot_becomes_a_set_that_respects_rulings_and_can_be_downloaded(cast, web, api):
    pilot = build.planned(cast, build.offer(cast))
    build.inspected(cast, pilot, faults={1: "gap", 2: "gap"}, camera_lag_ms=66, labels=labels)
    for name, usable in (("2", True), ("3", False)):
        episode = pilot.episodes.get(name=name)
        ruling = {"usable": usable, "reason": "Seen"}
        assert (
            api(cast.lead).post(f"/api/v1/episodes/{episode.pk}/rulings/", ruling).status_code < 300
        )
    pages, new = web(cast.lead), f"/offers/{pilot.offer_id}/training-sets/new/"
    form = {"deliveries": pilot.pk, "fix_lag": "on", "hold_out_percent": 10}

    assert "needs at least two sites" in pages.post(new, form | {"hold_out_by": "site"}).text
    page = pages.post(new, form).url
    assert "Waiting for a worker" in pages.get(page).text
    made = build.settled(TrainingSet.objects.get())

    dataset = Dataset(made.folder)
    assert dataset.ids == ["0", "2", "4"]
    assert dataset.left_out == {
        "1": "it fails the timestamps check",
        "3": "it was rejected by a person",
    }
    assert dataset.manifest["origins"][0]["sha256"] == pilot.batches.get().sha256
    assert "Permissions gate: pass" in dataset.manifest["origins"][0]["rights"]
    told = api(cast.viewer).get(f"/api/v1{page}").json()
    assert (told["state"], told["episodes"], told["left_out"]) == ("ready", 3, 2)
    assert told["shifts_ms"] == {FRONT: pytest.approx(66, abs=10)}
    entry = Entry.objects.get(action="training_set.written")
    assert entry.content["data"]["manifest"] == told["manifest"]["sha256"]

    # The lead has labels to audit blind, and the files name the tasks.
    assert pages.get(f"{page}manifest/json/").status_code == 403
    without_audit(api(cast.lead), pilot)
    assert json.loads(body(pages.get(f"{page}manifest/json/"))) == dataset.manifest
    assert body(pages.get(f"{page}manifest/csv/")).count(b"\n") == 6
    assert body(pages.get(f"{page}card.md")) == (made.folder / "README.md").read_bytes()
    response = pages.get(f"{page}dataset.tar")
    whole = body(response)
    assert int(response["Content-Length"]) == len(whole)
    with tarfile.open(fileobj=io.BytesIO(whole)) as tar:
        packed = {m.name.partition("/")[2]: tar.extractfile(m).read() for m in tar}
    files = (path for path in made.folder.rglob("*") if path.is_file())
    assert packed == {str(path.relative_to(made.folder)): path.read_bytes() for path in files}
    rest = api(cast.lead).get(f"/api/v1{page}dataset.tar", headers={"Range": "bytes=5000-"})
    assert (rest.status_code, body(rest)) == (206, whole[5000:])

    # As after a restore, which brings back the manifest alone.
    shutil.rmtree(made.folder)
    assert "Its files are not on this server" in pages.get(page).text
    assert api(cast.lead).get(f"/api/v1{page}dataset.tar").status_code == 400
    assert body(pages.get(f"{page}manifest/xlsx/"))[:2] == b"PK"


def test_a_contract_takes_its_accepted_lots_and_asks_before_mixing_units(cast, web, api):
    def in_degrees(take):
        take.state[:, :5] *= 57.3
        take.action[:, :5] *= 57.3

    offer, lead = build.offer(cast), api(cast.lead)
    build.planned(cast, offer, must_run=ROWS_ONLY)
    build.contract(offer)
    offer.contracts.update(record="TG-1")
    address = f"/api/v1/offers/{offer.pk}/training-sets/"
    assert "no accepted lot" in lead.post(address, {}).json()["error"]["message"]
    for seed, accept in ((1, True), (2, False), (3, True)):
        options = {"episodes": 1, "faults": {0: in_degrees}} if seed == 3 else {"episodes": 2}
        lot = lots.open_lot(actor=cast.lead, offer=offer)
        build.inspected(cast, lot, cameras=(), seed=seed, **options)
        lots.decide(actor=cast.lead, lot=lot, accept=accept, reason="Decided")
    sent_back = offer.deliveries.get(state=Delivery.State.SENT_BACK)
    assert lead.post(address, {"deliveries": [sent_back.pk]}).status_code == 400

    made = build.settled(TrainingSet.objects.get(pk=lead.post(address, {}).json()["id"]))

    page = made.get_absolute_url()
    assert (made.state, made.folder.exists()) == ("mixed", False)
    assert "2 groups, which differ in units" in web(cast.viewer).get(page).text
    assert lead.get(f"/api/v1{page}").json()["groups"][1]["origins"] == ["Lot 3, batch 1"]
    assert lead.post(f"/api/v1{page}choice/", {"group": 3}).status_code == 400
    web(cast.lead).post(page, {"group": 1})
    assert lead.post(f"/api/v1{page}choice/", {"group": None}).status_code == 400
    origins = build.settled(made).summary["origins"]
    assert [(each["name"], each["episodes"], each["record"]) for each in origins] == [
        ("Lot 1, batch 1", 2, "TG-1"),
        ("Lot 3, batch 1", 0, "TG-1"),
    ]


def test_a_withdrawal_names_the_sets_that_hold_its_episodes_and_keeps_them_out(cast, web, api):
    pilot, pages, lead = small_pilot(cast), web(cast.lead), api(cast.lead)
    without_audit(lead, pilot)
    first, offer = (
        written(cast, pilot, hold_out_by="operator", hold_out_names=["op-2"]),
        pilot.offer,
    )
    listing, address = (
        f"/offers/{offer.pk}/training-sets/",
        f"/offers/{offer.pk}/consent-withdrawals/",
    )

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert pages.get(listing).status_code == 200
        return len(captured)

    typo = lead.post(f"/api/v1{address}", {"by": "operator", "name": "op-3", "reason": "Mail"})
    assert list(typo.json()["error"]["fields"]) == ["name"]
    told = lead.post(
        f"/api/v1{address}", {"by": "operator", "name": "op-é", "reason": "Mail"}
    ).json()
    assert told["training_sets"] == [
        {"id": first.pk, "number": 1, "is_deleted": False, "episode_indexes": [0, 1]}
    ]
    again = pages.post(f"{address}new/", {"subject": "operator:Op-É", "reason": "Mail"})
    assert "already withdrawn" in again.text
    assert "Op-" not in Entry.objects.get(action="consent.withdrawn").text
    assert "Contains withdrawn episodes" in pages.get(f"/consent-withdrawals/{told['id']}/").text
    refused = lead.get(f"/api/v1/training-sets/{first.pk}/dataset.tar").json()
    assert "2 episodes whose consent was withdrawn" in refused["error"]["message"]
    queries()
    with_one = queries()

    # The same recordings come again under another operator's name.
    later = build.planned(cast, offer, must_run=ROWS_ONLY)
    build.inspected(cast, later, episodes=3, cameras=(), labels=lambda _: {"operator": "op-9"})
    second = written(cast, later)
    assert Dataset(second.folder).left_out == dict.fromkeys("02", "its consent was withdrawn")
    form = {"subject": f"episodes:{later.pk}", "episodes": "1\r\n7", "reason": "Mail"}
    assert "has no episode 7" in pages.post(f"{address}new/", form).text
    listed = pages.post(f"{address}new/", form | {"episodes": "1"}).url
    assert [s["number"] for s in lead.get(f"/api/v1{listed}").json()["training_sets"]] == [2, 1]
    queries()
    assert queries() == with_one

    pages.post(f"/training-sets/{first.pk}/delete/")
    assert (build.settled(first).state, first.folder.exists()) == ("deleted", False)
    assert lead.get(f"/api/v1{listed}").json()["training_sets"][1]["is_deleted"]
    third = pages.post(f"/training-sets/{second.pk}/again/").url
    build.settled(second)
    assert "No episode can be exported" in pages.get(third).text
    pages.post(listed, {"reason": "A mistake"})
    assert lead.get(f"/api/v1/training-sets/{second.pk}/").json()["withdrawn_episodes"] == 0
    with pytest.raises(DomainError, match="already been lifted"):
        withdrawals.lift(actor=cast.lead, withdrawal=offer.consent_withdrawals.first(), reason="x")


def test_a_job_that_dies_after_the_last_file_finishes_without_writing_again(cast, monkeypatch):
    pilot = small_pilot(cast)
    with monkeypatch.context() as patch:
        patch.setattr(set_writing, "log", lambda *args, **kwargs: 1 / 0)
        made = written(cast, pilot)
    assert (made.state, made.job.state) == ("writing", Job.State.FAILED)
    shutil.rmtree(pilot.batches.get().root)

    jobs.retry(made.job)

    assert (build.settled(made).state, made.episodes.count()) == ("ready", 3)
    assert "not on this worker’s disk" in written(cast, pilot).job.error


def test_a_set_that_is_deleted_while_it_is_written_leaves_no_files(cast, monkeypatch):
    pilot, finish = small_pilot(cast), set_writing._finish

    def deleted_meanwhile(run, training_set, summary):
        sets.delete(actor=cast.lead, training_set=TrainingSet.objects.get())
        finish(run, training_set, summary)

    monkeypatch.setattr(set_writing, "_finish", deleted_meanwhile)
    made = written(cast, pilot)

    assert (made.state, made.manifest, made.folder.exists()) == ("deleted", None, False)
