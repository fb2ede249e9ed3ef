"""Checking a dataset without a purchase."""

from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.utils import timezone
from playwright.sync_api import expect

from core.errors import DomainError
from pilots.models import Batch, DatasetCheck, Delivery
from pilots.services import checks, pruning
from tengate.recovery import recordings
from tests import looks
from tests.inspection import deliveries
from tests.pilots import build, check_build
from tests.procurement import build as procurement

API = "/api/v1/dataset-checks/"


def darken(take):
    take.pictures = {name: pictures * 0 for name, pictures in take.pictures.items()}


@pytest.fixture(scope="module")
def totes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks") / "totes"
    deliveries.delivery(folder, episodes=3, faults={1: darken})
    (folder / f"{'é' * 80}.txt").write_text("A name too long for a plain tar header.")
    return folder


def test_a_newcomer_checks_a_folder_plays_it_attaches_it_and_deletes_it(
    browse, cast, run_jobs, totes
):
    page = browse(cast.lead)
    page.get_by_role("main").get_by_role("link", name="Check a dataset").click()
    page.wait_for_load_state()
    page.get_by_label("Or a folder").set_input_files(totes)
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_text("You can leave this page")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("2 of 3 episodes passed")).to_be_visible()
    check = DatasetCheck.objects.get()
    assert (check.root / "totes" / f"{'é' * 80}.txt").is_file()

    page.get_by_role("link", name="Rejected (1)").click()
    expect(page.get_by_role("link", name="Episode 0")).to_have_count(0)
    page.get_by_role("link", name="Episode 1").click()
    expect(page.get_by_role("group", name="Signals over time")).to_be_visible()
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    assert looks.faults(page, "checked-episode") == []

    offer = procurement.offer(cast, procurement.locked(cast))
    page.goto(check.get_absolute_url())
    page.get_by_label("Spec to judge it by").select_option(str(offer.purchase_id))
    page.get_by_role("button", name="Check it again").click()
    expect(page.get_by_text("You can leave this page")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Misses the spec")).to_be_visible()
    assert looks.faults(page, "dataset-check") == []
    page.get_by_role("link", name="Attach to an offer").click()
    page.get_by_label("Offer").select_option(label="Tote picking · Arcline Robotics · New sample")
    page.get_by_role("button", name="Attach it").click()
    expect(page.get_by_text("totes.tar is attached as batch 1.")).to_be_visible()

    page.goto(check.get_absolute_url())
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete the check").click()
    expect(page.get_by_text("The check of totes.tar is deleted.")).to_be_visible()
    assert not check.folder.exists()
    sample = build.settled(Delivery.objects.get())
    assert [each.status for each in sample.episodes.all()] == ["usable", "rejected", "usable"]


def test_a_link_from_the_top_bar_is_sampled_and_stays_a_sample_when_attached(
    browse, cast, run_jobs, totes, hub, api
):
    hub.push("acme/totes", totes, token="hf_madeUp")
    pilot = build.planned(cast, build.offer(cast))
    page = browse(cast.lead)
    page.get_by_role("navigation", name="Main").get_by_text("Check a dataset").click()
    page.get_by_label("Hub link").fill("hf://datasets/acme/totes")
    page.get_by_label("Episodes to sample").fill("1")
    page.get_by_role("button", name="Check it").click()
    expect(page.get_by_role("alert").filter(has_text="needs a token")).to_be_visible()
    page.get_by_label("Hub token").fill("hf_madeUp ")
    page.get_by_role("button", name="Check it").click()
    expect(page.get_by_text("You can leave this page")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("This is a sample of 1 of 3 episodes").first).to_be_visible()
    page.locator(".back").click()
    expect(page.get_by_role("link", name="acme/totes")).to_be_visible()
    assert looks.faults(page, "dataset-checks") == []

    check, asked = DatasetCheck.objects.get(), len(hub.requests)
    address, body = f"{API}{check.pk}/attachments/", {"delivery": pilot.pk}
    assert api(cast.lead).post(address, body, format="json").status_code == 201
    assert "already batch 1" in api(cast.lead).post(address, body, format="json").text
    assert build.settled(pilot).episodes.get().name == check.episodes.get().name
    assert (len(hub.requests), check.hub_token) == (asked, "")


def test_the_api_takes_one_recording_in_pieces_and_shows_it_to_nobody_else(
    cast, api, run_jobs, totes
):
    client, content = api(cast.outsider), next(totes.rglob("*0.mp4")).read_bytes()
    body = {"name": "clip.mp4", "size": len(content), "resume_key": "1"}
    for end in (100, len(content)):
        check = client.post(API, body, format="json").json()
        at = check["received"]
        address = f"{check['upload_url']}?offset={at}"
        client.put(address, content[at:end], content_type="application/octet-stream")
    run_jobs()

    assert client.get(check["url"]).json()["report"]["episodes"] == 1
    assert client.get(f"{check['url']}episodes/").json()["results"][0]["seconds"] == 4
    assert api(cast.admin).get(API).json()["results"] == []
    stored = DatasetCheck.objects.get()
    with pytest.raises(PermissionDenied):
        checks.delete(actor=cast.admin, check=stored)
    pilot = build.planned(cast, build.offer(cast))
    with pytest.raises(PermissionDenied):
        checks.attach(actor=cast.outsider, check=stored, to=pilot)
    assert (
        client.post(API, body | {"purchase": pilot.purchase.pk}, format="json").status_code == 404
    )
    assert not Batch.objects.exists()
    assert [each.path for each in recordings.checked(DatasetCheck)] == [f"{stored.uuid.hex}/copy"]


def test_a_folder_on_the_server_is_judged_by_a_spec_file_and_outlives_its_check(
    cast, api, run_jobs, totes, settings, django_capture_on_commit_callbacks
):
    settings.DELIVERY_ROOTS = [totes]
    client, spec = api(cast.lead), procurement.published(cast).spec.document
    url = client.post(f"{API}locations/", {"location": str(totes)}, format="json").json()["url"]
    wrong = client.post(f"{url}runs/", {"file": ContentFile(b"{}", "a.json")}, format="multipart")
    assert "neither a spec nor an acceptance file" in wrong.text
    file = ContentFile(spec.to_yaml().encode(), "spec.yaml")
    assert client.post(f"{url}runs/", {"file": file}, format="multipart").status_code == 201
    run_jobs()

    report = client.get(url).json()["report"]
    assert report["against_spec"]["verdict"] == "fail"
    assert report["outcomes"] == {"usable": 2, "rejected": 1}
    with django_capture_on_commit_callbacks(execute=True):
        assert client.delete(url).status_code == 204
    assert (totes / "meta/info.json").exists()


def test_what_is_no_dataset_says_so_and_cannot_be_attached(cast, web, tmp_path):
    (tmp_path / "notes.txt").write_text("No recording")
    check = check_build.uploaded(cast.lead, tmp_path / "notes.txt")

    assert "No recording was found" in web(cast.lead).get(check.get_absolute_url()).text
    with pytest.raises(DomainError, match="once it has been checked"):
        checks.attach(actor=cast.lead, check=check, to=build.offer(cast))


def test_an_upload_that_nobody_finished_is_pruned(cast):
    checks.start_upload(actor=cast.lead, name="old.zip", size=9)
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        checks.start_upload(actor=cast.lead, name="new.zip", size=9)
        pruning.prune()

    assert DatasetCheck.objects.get().name == "new.zip"
