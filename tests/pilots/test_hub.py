"""Datasets on the Hub, in the command and as a batch."""

import json
import logging

import pytest
from click.testing import CliRunner
from django.db import connection

from core.errors import DomainError
from inspection import InspectionError
from inspection.hub.addresses import is_link, parse
from pilots.models import Batch
from pilots.services import batches, checks, chunks, lots
from tengate.cli import main
from tests import looks
from tests.inspection import deliveries
from tests.pilots import build
from tests.procurement import build as procurement

LINK = "hf://datasets/acme/totes"
TOKEN = "hf_madeUpForTests"
#: Of episodes 0 to 4, the two with the least SHA-256 of "7:" and their number.
DRAWN = ["3", "4"]


@pytest.fixture(scope="module")
def totes(tmp_path_factory):
    folder = deliveries.delivery(tmp_path_factory.mktemp("hub") / "totes", episodes=5)
    (folder / "README.md").write_text("# Totes\nEvery operator consented.")
    (folder / "LICENSE").write_text("Use it freely.")
    return folder


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", "--jobs", "1", "--no-video", *arguments])


def episodes_sent(hub):
    return sorted({str(int(name.split("_")[-1][:6])) for name in hub.sent if "episode_0" in name})


@pytest.mark.parametrize(
    ("text", "revision"),
    [
        (f" {LINK}/ ", None),
        (f"{LINK}@v2.1", "v2.1"),
        (f"{LINK}@refs/pr/3", "refs/pr/3"),
        ("https://huggingface.co/datasets/acme/totes?row=3", None),
        ("https://huggingface.co/datasets/acme/totes/viewer/default/train", None),
        ("huggingface.co/datasets/acme/totes", None),
        ("https://hf.co/datasets/acme/totes/tree/new%2Frig", "new/rig"),
    ],
)
def test_an_address_gives_the_dataset_and_revision(text, revision):
    assert is_link(text)
    assert parse(text) == ("acme/totes", revision)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com/datasets/acme/totes",
        "https://huggingface.co.example.com/datasets/acme/totes",
        "https://huggingface.co/acme/a-model",
        f"{LINK}/data",
        f"{LINK}@%2E%2E",
        "hf://datasets/totes",
    ],
)
def test_any_other_address_is_refused(text):
    with pytest.raises(InspectionError, match="Give a whole dataset"):
        parse(text)


def test_the_command_reports_as_on_the_folder_and_downloads_once(hub, totes, monkeypatch):
    commit = hub.push("acme/totes", totes, token=TOKEN, licence="mit")
    refused = inspect(LINK)
    assert refused.exit_code == 2
    assert "private and needs a token" in refused.output
    monkeypatch.setenv("HF_TOKEN", TOKEN)

    report = json.loads(inspect(LINK, "--json").stdout)
    origin = report.pop("hub")
    assert (origin["commit"], origin["licence"], origin["sample"]) == (commit, "mit", None)
    assert report == json.loads(inspect(str(totes), "--json").stdout)
    assert inspect(f"{LINK}@{commit}").stdout.startswith(f"{LINK}@{commit}: lerobot-v2.1, 5 ep")
    assert sorted(hub.sent) == sorted(hub.commits[commit])
    assert "has no revision v9" in inspect(f"{LINK}@v9").output


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_a_sample_follows_the_seed_and_the_rest_is_no_fault(hub, tmp_path, version):
    folder = deliveries.delivery(tmp_path / "totes", episodes=5, version=version)
    (folder / "SHA256SUMS").write_text(f"{'0' * 64}  data/left-out.parquet\n")
    hub.push("acme/totes", folder)

    result = inspect(LINK, "--sample", "2", "--seed", "7", "--json")

    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert report["hub"]["sample"] == {"episodes": DRAWN, "total": 5, "seed": "7"}
    assert [(each["id"], each["usable"]) for each in report["episodes"]] == [
        (name, True) for name in DRAWN
    ]
    assert report["notes"] == [
        "This is a sample of 2 of 5 episodes, drawn at random. "
        "The figures describe the sample alone."
    ]
    assert episodes_sent(hub) == (DRAWN if version == "v2.1" else [])
    assert "SHA256SUMS" not in hub.sent


def test_a_sample_of_another_format_is_refused_before_any_download(hub, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.mcap").write_bytes(b"log")
    hub.push("acme/totes", tmp_path / "logs")

    assert "A sample needs LeRobot" in inspect(LINK, "--sample", "1").output
    assert hub.sent == []


def test_a_private_batch_keeps_its_commit_resumes_and_forgets_the_token(
    hub, totes, cast, api, tmp_path, caplog
):
    caplog.set_level(logging.INFO)
    commit = hub.push("acme/totes", totes, token=TOKEN)
    pilot = build.planned(cast, build.offer(cast))
    body = {"location": LINK, "token": TOKEN}
    answer = api(cast.lead).post(f"/api/v1/deliveries/{pilot.pk}/locations/", body, format="json")
    assert answer.json()["name"] == f"{LINK}@{commit}"
    with connection.cursor() as cursor:
        cursor.execute("SELECT hub_token FROM pilots_batch")
        assert cursor.fetchone()[0].startswith("aes-siv:")
    hub.push("acme/totes", deliveries.delivery(tmp_path / "later", episodes=1), token=TOKEN)
    hub.refused = {list(hub.commits[commit])[-1]}
    build.settled(pilot)
    assert Batch.objects.get().state == "failed"

    hub.refused = set()
    chunks.resume(actor=cast.lead, delivery=pilot)
    build.settled(pilot)

    assert sorted(hub.sent) == sorted(hub.commits[commit])
    assert [each.status for each in pilot.episodes.all()] == ["usable"] * 5
    assert Batch.objects.get().hub_token == ""
    chain = "".join(pilot.purchase.chain.entries.values_list("text", flat=True))
    assert commit in chain
    assert TOKEN not in chain + caplog.text + answer.content.decode()


def test_nothing_is_fetched_while_it_is_off_or_over_a_limit(
    hub, totes, cast, settings, monkeypatch
):
    hub.push("acme/totes", totes)
    monkeypatch.setenv("HF_TOKEN", "hf_theServersOwn")
    pilot = build.planned(cast, build.offer(cast))
    settings.DELIVERY_HUB = False
    with pytest.raises(DomainError, match="TENGATE_DELIVERY_HUB"):
        batches.add_location(actor=cast.lead, delivery=pilot, location=LINK)
    assert hub.requests == []

    settings.DELIVERY_HUB = True
    batch = batches.add_location(actor=cast.lead, delivery=pilot, location=LINK)
    with pytest.raises(DomainError, match="already batch 1"):
        batches.add_location(actor=cast.lead, delivery=pilot, location=f"{LINK}@main")
    for files, size, words in ((3, 10**9, "files, over the limit of 3"), (99, 10, "MB, over the")):
        settings.MAX_DELIVERY_FILES, settings.MAX_DELIVERY_BYTES = files, size
        build.settled(pilot)
        assert words in batch.chunks.get().job.error
        chunks.resume(actor=cast.lead, delivery=pilot)
    assert hub.sent == []
    assert set(hub.requests) == {None}


def test_a_bare_name_is_a_dataset_on_the_hub(hub, totes, cast, settings):
    commit = hub.push("acme/totes", totes)
    settings.DELIVERY_HUB = False
    with pytest.raises(DomainError, match=r"give its full path\. For a dataset on the Hugging"):
        checks.add_location(actor=cast.lead, location="acme/totes")
    assert hub.requests == []

    settings.DELIVERY_HUB = True
    for typed in ("acme/totes", "acme/totes@main"):
        check = checks.add_location(actor=cast.lead, location=typed)
        assert (check.hub["repo"], check.hub["commit"]) == ("acme/totes", commit)


def test_a_lot_takes_no_sample(hub, totes, cast):
    hub.push("acme/totes", totes)
    offer = build.offer(cast)
    build.passed(cast, offer)
    build.contract(offer)
    lot = lots.open_lot(actor=cast.lead, offer=offer)

    with pytest.raises(DomainError, match="all of it is inspected"):
        batches.add_location(actor=cast.lead, delivery=lot, location=LINK, sample=2)


def test_a_lead_samples_a_link_and_files_its_card_as_evidence(hub, totes, cast, browse, api):
    commit = hub.push("acme/totes", totes, licence="cc-by-4.0")
    offer = procurement.offer(cast, procurement.locked(cast))
    sample = build.planned(cast, offer, kind="sample")
    page = browse(cast.lead)
    page.goto(f"{sample.get_absolute_url()}data/")
    page.get_by_text("Read it from the Hugging Face Hub").click()
    page.get_by_label("Hub link").fill("https://huggingface.co/datasets/acme/totes")
    page.get_by_label("Episodes to sample").fill("2")
    page.get_by_role("button", name="Inspect it").click()
    page.get_by_role("heading", name="Inspecting").wait_for()
    page.goto("about:blank")
    build.settled(sample)

    assert [(each.name, each.status) for each in sample.episodes.all()] == [
        (name, "usable") for name in episodes_sent(hub)
    ]
    assert len(episodes_sent(hub)) == 2
    page.goto(f"{sample.get_absolute_url()}data/")
    page.get_by_text("A sample of 2 of 5 episodes · Licence: cc-by-4.0").wait_for()
    page.get_by_role("button", name="Gate 7").click()
    page.get_by_text("The card and licence are evidence on gate 7.").wait_for()
    assert looks.faults(page, "hub-batch") == []
    address = f"/api/v1/batches/{Batch.objects.get().pk}/card/"
    assert api(cast.lead).post(address, {"gates": [10]}, format="json").status_code == 201
    assert api(cast.lead).post(address, {"gates": [2]}, format="json").status_code == 400
    assert sorted(each.gate for each in offer.evidence.all()) == [7, 10]
    with offer.evidence.first().file.content.open("rb") as file:
        text = file.read().decode()
    for part in (commit, "cc-by-4.0", "Every operator consented.", "Use it freely."):
        assert part in text
