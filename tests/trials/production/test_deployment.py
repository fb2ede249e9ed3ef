"""The compose file's services at work, behind the TLS proxy."""

import io
import json
import os
import subprocess
import sys
import zipfile

import pytest
import requests

from tests.pilots.build import labels_sheet
from tests.servers import wait_for
from tests.trials.production.stack import APPLICATION, compose_config


@pytest.mark.parametrize("left_out", ["TENGATE_URL", "POSTGRES_PASSWORD", "REDIS_PASSWORD"])
def test_no_secret_or_address_has_a_default(tmp_path, left_out):
    given = {"TENGATE_URL": "https://a.example", "POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b"}
    del given[left_out]

    config = compose_config(tmp_path, given)

    assert (config.returncode, f"{left_out} is missing" in config.stderr) == (1, True)


def test_djangos_deployment_check_is_clean(stack):
    check = [sys.executable, "-m", "django", "check", "--deploy", "--settings", "tengate.settings"]

    done = subprocess.run(check, env=stack.exec.env, capture_output=True, text=True)

    assert done.stdout + done.stderr == "System check identified no issues (1 silenced).\n"


def test_the_setup_link_works_once_and_no_other_is_given(stack, world, visit):
    assert visit().get(world.setup_link.removeprefix(stack.url)).status_code == 404
    again = stack.exec.run("setup-link")
    assert (again.returncode, "already has an administrator" in again.stderr) == (2, True)


def test_pages_are_served_over_tls_alone(stack, visit):
    browser = visit()
    home = browser.sign_in("lead")

    assert home.url == f"{stack.url}/"
    assert home.headers["Strict-Transport-Security"].startswith("max-age=31536000")
    assert {cookie.secure for cookie in browser.cookies} == {True}
    assert browser.get("/static/tengate.css").status_code == 200
    assert browser.get("/healthz").json() == {"status": "ok"}
    browser.url = f"http://127.0.0.1:{stack.ports[8000]}"
    plain = browser.get("/purchases/", allow_redirects=False)
    assert plain.headers["Location"] == f"{stack.url}/purchases/"


def test_evidence_sheets_and_records_live_in_the_bucket(stack, world, visit, sealed_once):
    browser, content = visit(), os.urandom(9_000_000)
    browser.sign_in("lead")
    upload = {"file": ("licence.pdf", content)}
    page = browser.submit(f"/offers/{world.offer}/gates/2/", {"upload": ""}, files=upload)
    assert "licence.pdf" in page.text
    [(evidence, key)] = stack.rows(
        "SELECT e.id, content FROM procurement_evidence e "
        "JOIN core_storedfile f ON f.id = file_id WHERE name = 'licence.pdf'"
    )
    assert browser.get(f"/evidence/{evidence}/").content == content
    assert stack.bucket.Object(f"tengate/{key}").content_length == len(content)

    sheet = {"file": ("labels.csv", labels_sheet().read())}
    preview = browser.submit(f"/deliveries/{world.delivery}/labels/import/", {}, files=sheet)
    assert "150 rows in labels.csv" in preview.text
    held = "from core.services import sheet_files as s; s.HELD_FOR *= 0; s.discard_old()"
    assert len(list(stack.bucket.objects.filter(Prefix="tengate/imports/"))) == 1
    stack.exec.python(held)
    assert list(stack.bucket.objects.filter(Prefix="tengate/imports/")) == []

    visit("approver").sign(proposal := world.proposals.pop())
    record = sealed_once(proposal)
    bundle = visit("lead").get(f"/api/v1/records/{record['id']}/bundle/")
    with zipfile.ZipFile(io.BytesIO(bundle.content)) as files:
        assert any(files.read(name).startswith(b"%PDF") for name in files.namelist())
    assert not (stack.folder / "data/files").exists()


class From(requests.adapters.HTTPAdapter):
    """Connects from another loopback address, as another person's machine."""

    def __init__(self, address):
        self.address = address
        super().__init__()

    def init_poolmanager(self, *args, **options):
        super().init_poolmanager(*args, source_address=(self.address, 0), **options)


def test_sign_in_limits_count_the_real_address_across_processes(stack, visit):
    clumsy, other = visit(), visit()
    clumsy.mount("https://", From("127.0.0.2"))
    other.mount("https://", From("127.0.0.3"))

    def is_stopped(number):
        claim = {"X-Forwarded-For": f"203.0.113.{number}"}
        return "Too many failed" in clumsy.sign_in(f"nobody{number}", "wrong", headers=claim).text

    assert [is_stopped(number) for number in range(5)] == [False] * 5
    # New processes know only what Redis tells them.
    assert stack.stop("web") == 0
    stack.start("web")
    assert [is_stopped(number) for number in range(5, 11)] == [False] * 5 + [True]
    assert other.sign_in("viewer").url == f"{stack.url}/"
    assert '"client": "127.0.0.2"' in stack.log("web")
    assert "203.0.113" not in stack.log("web")


def test_every_log_line_is_json_and_none_holds_a_secret(stack, world, visit):
    browser = visit()
    assert browser.get(world.vendor_link).status_code == 200
    assert browser.post(f"{world.vendor_link}passphrase/").status_code == 403
    browser.get(f"/accounts/login/?next={world.vendor_link}")
    browser.submit("/accounts/password/reset/", {"email": "viewer@example.com"})
    [reset] = [word for word in stack.mail.received[-1].content.split() if b"/reset/key/" in word]
    reset = reset.decode().removeprefix(stack.url)
    assert "password1" in browser.get(reset).text
    visit("lead").api("POST", f"purchases/{world.asking}/activity/exports/")
    wait_for(lambda: "seal_statement) is done" in stack.log("worker"), "the job's line")

    logs = {name: stack.log(name) for name in ("migrate", *APPLICATION)}
    lines = [json.loads(line) for log in logs.values() for line in log.splitlines()]
    assert {"gunicorn.access", "gunicorn.error", "core.services.runs"} <= {
        line["logger"] for line in lines
    }
    assert "/vendor/…/passphrase/" in {line.get("path") for line in lines}
    links = (world.vendor_link, world.setup_link, reset)
    secrets = [link.split("/")[-2] for link in links] + list(world.tokens.values())
    secrets += [value for name, value in stack.settings.items() if "PASSWORD" in name]
    everything = "".join([*logs.values(), stack.log("postgres"), stack.log("nginx")])
    assert [secret for secret in secrets if secret in everything] == []
