"""At the default limits, a hostile request to `tengate serve` is refused by name, and cheaply."""

import http.client
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests import looks
from tests.browser import sign_in
from tests.cast import PASSWORD
from tests.system.installation import Workspace
from tests.trials.limits import bombs
from tests.trials.limits.bombs import MB

SET_UP = """
open_workspace(migrate=True)
from core.services import tokens
from tests import cast
from tests.procurement import build
people = cast.create()
build.started(people)
print(tokens.create(actor=people.lead, name="Trials", days=1))
"""
SPEC, BANK = "/api/v1/purchases/1/spec/draft/import/", "/api/v1/banks/import/"
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
#: Each is the path, the JSON body or the file, and the limit that it passes.
CASES = {
    "deep JSON": ("/api/v1/purchases/", lambda: b"[" * MB, "32 levels"),
    "large JSON": ("/api/v1/purchases/", lambda: b" " * (150 * MB), "2,000,000 bytes"),
    "long text": ("/api/v1/purchases/", lambda: b'["' + b"x" * MB + b'"]', "20,000 characters"),
    "YAML aliases": (SPEC, LAUGHS.encode, "aliases"),
    "deep YAML": (SPEC, lambda: b"[" * MB, "32 levels"),
    "crowded YAML": (SPEC, lambda: b"[" + b"1," * 999_000, "50,000 values"),
    "large YAML": (SPEC, lambda: b"#" * (150 * MB), "2,000,000 bytes"),
    "large sheet": (BANK, lambda: b"#" * (150 * MB), "50,000,000 bytes"),
    "XLSX": (BANK, lambda: bombs.one_text_many_times(MB), "bytes of memory"),
    "ODS": (BANK, lambda: bombs.repeated_ods(MB, 90), "bytes of memory"),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("limits"))
    token = workspace.python(SET_UP).strip()
    with workspace.serve("--web-processes", "1") as server:
        server.token = token
        assert server.request("GET", "/api/v1/purchases/", token=token)[0] == 200
        [server.web] = server.processes("web")
        yield server


def peak_megabytes(process):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1e3
    )


@pytest.mark.parametrize("case", CASES)
def test_a_hostile_body_is_refused(server, case):
    path, make, limit = CASES[case]
    body, kind = make(), "application/json"
    if path in (SPEC, BANK):
        form = {"title": "Ours"} if path == BANK else {"revision": 1}
        form["file"] = ContentFile(body, name="upload")
        body, kind = encode_multipart(BOUNDARY, form), MULTIPART_CONTENT
    worked = sum(server.web.cpu_times()[:2])

    status, reply = server.request(
        "POST", path, token=server.token, body=body, headers={"Content-Type": kind}
    )

    assert status in (400, 413)
    assert limit in reply["error"]["message"]
    assert peak_megabytes(server.web) < 300
    assert sum(server.web.cpu_times()[:2]) - worked < 5


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    headers = {"Content-Length": str(5000 * MB), "Content-Type": MULTIPART_CONTENT}
    # What follows the headers is the start of the body, and must not be taken for a request.
    connection.request("POST", SPEC, b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", headers)
    socket = connection.sock.dup()

    with socket, socket.makefile("rb") as replies:
        heard = replies.read().decode()
    connection.close()

    assert re.findall(r"HTTP/1.1 (\d+)", heard) == ["413"]
    assert "over the limit of 200 MB" in heard


def test_a_browser_says_so_without_sending_the_file(server, new_page, tmp_path):
    with (large := tmp_path / "spec.yaml").open("wb") as file:
        file.truncate(201 * MB)
    page = new_page(server.url)
    sign_in(page, "lead@example.com", PASSWORD)
    page.goto("/purchases/1/spec/replace/")
    sent = []
    page.on("request", lambda request: sent.append(request.method))

    page.get_by_label("YAML file").set_input_files(large)
    page.locator("form:has([type=file]) button").first.click()

    assert "over the limit of 200 MB" in page.get_by_role("alert").inner_text()
    assert "POST" not in sent
    assert not looks.faults(page, "upload-too-large")
