"""`make demo`, as a visitor meets it: it fills in while they look, and leaves no process behind."""

import re
import subprocess

import psutil
from playwright.sync_api import expect

from tests import looks
from tests.decisions import pdfs
from tests.servers import wait_for
from tests.system.installation import Workspace

SECONDS = 600


def test_the_demo_tells_its_story_while_it_is_served(new_page, tmp_path):
    workspace, log = Workspace(tmp_path), tmp_path / "demo.log"
    command = [workspace.program, "demo", "--serve", "0"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=workspace.env, stdout=output, stderr=output) as demo,
    ):
        try:
            url = wait_for(lambda: re.search(r"is at (\S+)/", log.read_text()), "it", SECONDS)[1]
            faults = visit(new_page(url))
            started = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.terminate()
            print(log.read_text())

    assert (demo.returncode, faults) == (0, [])
    assert psutil.wait_procs(started, timeout=10)[1] == []
    record = (tmp_path / "data/demo-record.pdf").read_bytes()
    assert pdfs.verify(record, tmp_path / "data/keys/certificates.pem") == pdfs.GOOD


def visit(page):
    page.goto("/")
    page.get_by_role("button", name="Lead", exact=True).click()
    notice = page.get_by_label("About this demo")
    expect(notice).to_contain_text("still filling in")
    faults = looks.faults(page, "demo-filling")
    expect(notice).not_to_contain_text("still filling in", timeout=SECONDS * 1000)
    expect(notice).not_to_contain_text("stopped")
    expect(notice).to_contain_text(re.compile(r"lag of 4 ms\. Inspection found 6\d ms"))

    paths = [link.get_attribute("href") for link in notice.get_by_role("link").all()]
    assert len(paths) == 8
    for number, path in enumerate(["/", *paths]):
        assert page.goto(path).status == 200
        faults += looks.faults(page, f"demo-{number}")
    return faults
