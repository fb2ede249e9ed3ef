"""`tengate serve` with its database, files and temporary files on one small disk, which fills."""

import hashlib
import os
import shlex
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import sign_in
from tests.cast import PASSWORD
from tests.servers import wait_for
from tests.system.installation import TENGATE, Workspace
from tests.trials.production.stack import on_a_small_disk
from tests.trials.production.world import Client, archive, built_in

MOVE_IN = '''cp -a data disk && mkdir disk/tmp &&
export TENGATE_DATA_DIR="$PWD/disk/data" TMPDIR="$PWD/disk/tmp" && exec "$0" "$@"'''
FULL = "the server's disk is full"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full-disk")
    (folder / "disk").mkdir()
    command = [*on_a_small_disk(folder / "disk", "48m"), "sh", "-c", MOVE_IN, TENGATE]
    workspace = Workspace(folder)
    assert workspace.run("migrate").returncode == 0
    world = built_in(workspace)
    workspace.program = folder / "on-a-small-disk"
    workspace.program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    workspace.program.chmod(0o700)
    workspace.env["TENGATE_JOB_HEARTBEAT_SECONDS"] = "1"
    with workspace.serve() as site:
        site.world, site.disk = world, Path(f"/proc/{site.process.pid}/root{folder}/disk")
        site.lead = Client(site.url, token=world.tokens["lead"])
        yield site


@contextmanager
def room_for(site, size):
    filler = site.disk / "filler"
    with filler.open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(4096))
        file.truncate(file.tell() - size)
    try:
        yield
    finally:
        filler.unlink()
        print(site.log.read_text()[-6000:])


def stored_sizes(site, folder):
    return sorted(p.stat().st_size for p in (site.disk / "data" / folder).rglob("*") if p.is_file())


@pytest.mark.parametrize(
    ("size", "room", "status"),
    [(450_000, 300_000, 400), (6_000_000, 4_000_000, 507), (6_000_000, 9_000_000, 507)],
    ids=["as it is stored", "as the web server receives it", "as Django reads it"],
)
def test_evidence_that_does_not_fit_is_refused_and_can_be_sent_again(site, size, room, status):
    browser, content, before = Client(site.url), os.urandom(size), stored_sizes(site, "files")
    browser.sign_in("lead")
    with room_for(site, room):
        reply = site.lead.add_evidence(site.world.offer, "licence.pdf", content)
        assert (reply.status_code, FULL in reply.json()["error"]["message"]) == (status, True)
        gate, upload = f"/offers/{site.world.offer}/gates/1/", {"file": ("licence.pdf", content)}
        assert "disk is full" in browser.submit(gate, {"upload": ""}, files=upload).text
        assert stored_sizes(site, "files") == before

    added = site.lead.add_evidence(site.world.offer, "licence.pdf", content).json()

    assert site.lead.get(f"/api/v1/evidence/{added['id']}/file/").content == content


def test_an_upload_goes_on_from_its_last_piece_after_the_disk_was_full(site, tmp_path):
    (tmp_path / "pilot").mkdir()
    (tmp_path / "pilot/notes.bin").write_bytes(os.urandom(3_000_000))
    lead, content = site.lead, archive(tmp_path / "pilot", episodes=3)
    batch = lead.announce(site.world.delivery, "pilot.zip", content)
    batch = lead.send_piece(batch, content, 1_000_000).json()
    browser = Client(site.url)
    browser.sign_in("lead")

    with room_for(site, 300_000):
        for size in (450_000, 2_000_000):
            assert FULL in lead.send_piece(batch, content, size).json()["error"]["message"]
        assert stored_sizes(site, "deliveries") == [1_000_000]
    with room_for(site, 0):
        # The next one has to start on the full disk.
        site.processes("scheduler")[0].kill()
        wait_for(lambda: "scheduler process stopped" in site.log.read_text(), "the restart")
        assert FULL in lead.send_piece(batch, content, 1000).json()["error"]["message"]
        assert lead.api("GET", batch["url"])["received"] == 1_000_000
        assert browser.get(f"/deliveries/{site.world.delivery}/").status_code == 200
        assert "disk" in lead.get("/healthz").json()["problems"]

    batch = lead.announce(site.world.delivery, "pilot.zip", content)
    assert lead.send_piece(batch, content, len(content)).ok
    batch = lead.opened(batch)
    assert (batch["sha256"], batch["episode_count"]) == (hashlib.sha256(content).hexdigest(), 3)
    # The small disk is nearly full at the best of times.
    wait_for(lambda: lead.get("/healthz").json()["problems"].keys() == {"disk"}, "the workers")


def test_the_upload_page_names_a_full_disk_and_goes_on_afterwards(site, new_page, tmp_path):
    (tmp_path / "second").mkdir()
    (tmp_path / "second/notes.bin").write_bytes(os.urandom(2_000_000))
    archive(tmp_path / "second", episodes=2, seed=1)
    page = new_page(site.url)
    sign_in(page, "lead@example.com", PASSWORD)
    page.goto(f"/deliveries/{site.world.delivery}/data/")
    page.get_by_label("Zip or tar archive").set_input_files(tmp_path / "second.zip")

    with room_for(site, 1_000_000):
        page.get_by_role("button", name="Upload").click()
        expect(page.get_by_text("The server's disk is full.")).to_be_visible()
    page.get_by_role("button", name="Upload").click()

    page.wait_for_url(f"**/deliveries/{site.world.delivery}/")
    batches = site.lead.api("GET", f"deliveries/{site.world.delivery}/batches/")["results"]
    [batch] = [each for each in batches if each["name"] == "second.zip"]
    assert site.lead.opened(batch)["episode_count"] == 2
