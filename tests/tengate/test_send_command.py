import gc
import http.client
import io
import json
import random
import shutil
import subprocess
import tarfile
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

import inspection
from core.errors import DomainError
from pilots.services import batches
from tengate.cli import main
from tengate.sending.parcel import Parcel
from tests.inspection import deliveries
from tests.pilots import build
from tests.pilots.test_real_workers import this_database
from tests.procurement.vendors import PASSPHRASE, portal
from tests.servers import wait_for

DIRECT = {"no_proxy": "*", "NO_PROXY": "*"}


@contextmanager
def relay(url, faults):
    """A proxy to `url`. `faults` maps the number of a PUT to "damage", "lose" or a function.

    The function is called once the server has the piece. `offsets` lists every PUT's.
    """
    offsets = []

    class Relay(BaseHTTPRequestHandler):
        def forward(self):
            body, fault = self.rfile.read(int(self.headers.get("Content-Length", 0))), None
            if self.command == "PUT":
                offsets.append(int(self.path.split("offset=")[1].split("&")[0]))
                fault = faults.get(len(offsets))
            with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as server:
                body = body[::-1] if fault == "damage" else body
                server.request(self.command, self.path, body, dict(self.headers))
                reply = server.getresponse()
                content = reply.read()
            if callable(fault):
                fault()
            elif fault != "lose":
                self.send_response_only(reply.status)
                for name, value in reply.getheaders():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = forward

    with HTTPServer(("127.0.0.1", 0), Relay) as proxy:
        thread = threading.Thread(target=proxy.serve_forever, args=[0.01])
        thread.start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", offsets
        finally:
            proxy.shutdown()
            thread.join()


def test_a_folder_over_the_browsers_limit_arrives_through_a_kill_and_lost_replies(
    transactional_db, cast, workspace, settings, tmp_path
):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
    pilot = build.planned(cast, build.offer(cast))
    root = portal(cast, pilot.offer).root
    folder = deliveries.delivery(tmp_path / "week 1", episodes=2, cameras=())
    (folder / "notes.bin").write_bytes(random.Random(0).randbytes(26_000_000))
    workspace.env |= DIRECT | {
        "DATABASE_URL": this_database(),
        "TENGATE_MAX_DELIVERY_BYTES": "10000000",
        "TENGATE_PASSPHRASE": PASSPHRASE,
    }
    shutil.copytree(settings.DATA_DIR / "keys", tmp_path / "data/keys")
    started = threading.Event()

    def kill():
        started.wait()
        first.kill()

    faults = {1: "damage", 2: "lose", 4: kill, 6: "lose"}
    with workspace.serve() as site, relay(site.url, faults) as (url, offsets):
        first = subprocess.Popen([workspace.program, "send", folder, url + root], env=workspace.env)
        started.set()
        assert first.wait() == -9
        assert pilot.batches.get().received == 16_000_000

        second = workspace.run("send", folder, url + root)

        assert second.returncode == 0, second.stderr
        assert "Resumed after 16.0 MB.\nSent week 1 (" in second.stdout
        assert "as batch 1 of pilot 1." in second.stdout
        assert [offset // 8_000_000 for offset in offsets] == [0, 0, 0, 1, 2, 3, 3]
        batch = wait_for(lambda: pilot.batches.exclude(files={}).first(), "the files' hashes")
    assert batch.files["hash"] == inspection.verify_files(folder)["hash"]
    assert (pilot.batches.count(), batch.episode_count) == (1, 2)
    assert f"SHA-256: {batch.sha256}" in second.stdout


@pytest.fixture
def scene(live_server, transactional_db, cast, monkeypatch, tmp_path):
    monkeypatch.setattr(batches, "PIECE_BYTES", 16_000)
    pilot = build.planned(cast, build.offer(cast))
    folder = deliveries.delivery(tmp_path / "week", episodes=2, cameras=())
    yield pilot, folder, portal(cast, pilot.offer).root
    # A refusal's traceback holds its socket, and so the server's connection to the database.
    gc.collect()


def send(*arguments, passphrase=PASSPHRASE):
    command = ["send", *map(str, arguments)]
    return CliRunner().invoke(main, command, input=passphrase, env=DIRECT, catch_exceptions=False)


def refusal(result):
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def test_a_changed_folder_replaces_its_unfinished_upload_and_nothing_is_sent_twice(
    scene, live_server, settings
):
    pilot, folder, root = scene
    late = folder / "zz.txt"
    late.write_text("a" * 40_000)

    with relay(live_server.url, {1: lambda: late.write_text("b" * 40_000)}) as (url, _):
        assert "week changed during the upload" in refusal(send(folder, url + root))
    unfinished = pilot.batches.get(state="uploading")
    sent = json.loads(send(folder, live_server.url + root, "--json").stdout)
    again = send(folder, f"{live_server.url}{root}deliveries/")

    batch = pilot.batches.get()
    assert batch.uuid != unfinished.uuid
    assert (sent["sha256"], sent["bytes"], sent["resumed_at"]) == (batch.sha256, batch.size, 0)
    assert "is already batch 1 of pilot 1. Nothing was sent again." in again.stdout
    with batch.sent_file.open("r+b") as stored:
        stored.seek(-2000, 2)
        stored.write(b"rot")
    assert build.settled(pilot).batches.get().state == "failed"
    assert "as batch 2" in send(folder, live_server.url + root).stdout
    assert build.settled(pilot).episodes.count() == 2


def test_what_cannot_be_sent_is_refused_with_its_cause(
    scene, live_server, cast, settings, tmp_path
):
    pilot, folder, root = scene
    link = live_server.url + root

    assert "LINK is the address" in refusal(send(folder, "vendor"))
    assert "does not know this link" in refusal(send(folder, f"{live_server.url}/vendor/nope/"))
    assert "not the passphrase" in refusal(send(folder, link, passphrase="another one"))
    assert "TENGATE_PASSPHRASE" in refusal(send(folder, link, passphrase=""))
    assert "No such file" in refusal(send(tmp_path / "nothing", link))
    sample = build.planned(cast, pilot.offer, kind="sample")
    assert "--to: pilot-1, sample-1." in refusal(send(folder, link))
    assert "lot-1 is not open" in refusal(send(folder, link, "--to", "lot-1"))
    settings.MAX_DELIVERY_FILES = 3
    assert "over the limit of 3 for one batch" in refusal(send(folder, link, "--to", "pilot-1"))
    settings.MAX_DELIVERY_FILES, settings.MAX_VENDOR_BYTES = 100, 10_000
    assert "over the limit of 10" in refusal(send(folder, link, "--to", "pilot-1"))
    assert not pilot.batches.exists()
    settings.MAX_VENDOR_BYTES = 10**6
    assert send(deliveries.zipped(folder), link, "--to", "Sample 1").exit_code == 0
    assert build.settled(sample).episodes.count() == 2


def test_a_parcel_is_one_tar_from_any_offset(tmp_path):
    files = {"a/.zarray": b"{}", "a/é" + "x" * 150: b"1" * 700, "b": b"", "c": b"2" * 512}
    for name, content in (files | {".git/.zarray": b"{}", ".DS_Store": b"3"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    parcel = Parcel(tmp_path)

    whole = b"".join(parcel.pieces(0, 1000))

    with tarfile.open(fileobj=io.BytesIO(whole)) as tar:
        assert {member.name: tar.extractfile(member).read() for member in tar} == files
    assert len(whole) == parcel.size
    for offset in range(0, len(whole), 61):
        assert b"".join(parcel.pieces(offset, 300)) == whole[offset:]


def test_a_link_out_of_the_folder_is_refused_and_not_left_out(tmp_path):
    (tmp_path / "lot").mkdir()
    (tmp_path / "elsewhere.mcap").write_text("1")
    (tmp_path / "lot/a.mcap").symlink_to(tmp_path / "elsewhere.mcap")

    with pytest.raises(DomainError, match=r"a\.mcap leads outside the delivery"):
        Parcel(tmp_path / "lot")
