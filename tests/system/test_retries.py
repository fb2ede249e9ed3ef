"""Requests that are sent again, to a real server and from processes that die."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from tests.cast import PASSWORD
from tests.system.installation import empty_workspace

SEED = """
import json
from core.services import tokens
from tests import cast
from tests.decisions import build
from tests.scorecards import build as scoring
from tests.procurement import build as procurement
people = cast.create()
record = build.sealed(people, *build.informal(people))
purchase = scoring.locked(people)
offer = procurement.cleared_offer(people, purchase)
print(json.dumps({
    "record": record.pk, "purchase": record.decision.purchase_id, "offer": offer.pk,
    "round": scoring.start_round(people, purchase, [offer]).pk, "criterion": scoring.KEYS[0],
    **{who: tokens.create(actor=people[who], name="Script", days=1) for who in ("lead", "scorer1")},
}))
"""
#: One more web process, which kills itself when it gets to `function`.
DYING = """
import os, signal, sys
from unittest.mock import patch
from tengate.command_helpers.startup import open_workspace
open_workspace()
from django.test import Client
function, token, title = sys.argv[1:]
headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": title, "Host": "localhost"}
body = {"title": title}
with patch(function, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)):
    Client().post("/api/v1/purchases/", body, "application/json", headers=headers)
"""
A_MINUTE_LATER = """
from datetime import timedelta
from django.db.models import F
from core.models import KeyedRequest
KeyedRequest.objects.update(created_at=F("created_at") - timedelta(minutes=1))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with empty_workspace(tmp_path_factory.mktemp("retries")) as workspace:
        assert workspace.run("migrate").returncode == 0
        seeded = json.loads(workspace.python(SEED).splitlines()[-1])
        with workspace.serve() as site:
            site.seeded = seeded
            yield site


pytestmark = pytest.mark.database


def post(site, path, body, key=None):
    headers = {"Idempotency-Key": key} if key else {}
    token = site.seeded["lead"]
    return site.request("POST", f"/api/v1/{path}", token=token, body=body, headers=headers)


def ten_at_once(send):
    with ThreadPoolExecutor(10) as pool:
        return list(pool.map(lambda _: send(), range(10)))


def count(site, path, field, value):
    rows = site.request("GET", f"/api/v1/{path}", token=site.seeded["lead"])[1]["results"]
    return [row[field] for row in rows].count(value)


def errata(site, correction):
    return count(site, f"purchases/{site.seeded['purchase']}/statements/", "correction", correction)


def test_ten_requests_at_once_with_one_key_act_once_and_get_one_answer(site):
    replies = ten_at_once(lambda: post(site, "purchases/", {"title": "Bins"}, "bins"))

    assert replies == [(201, replies[0][1])] * 10
    assert count(site, "purchases/", "title", "Bins") == 1


@pytest.mark.parametrize("key", ["erratum", None])
def test_an_erratum_that_a_script_sends_ten_times_is_issued_once(site, key):
    path, correction = f"records/{site.seeded['record']}/errata/", f"Read totes, with key {key}."

    replies = ten_at_once(lambda: post(site, path, {"correction": correction}, key))

    assert {(status, body["id"]) for status, body in replies} == {(202, replies[0][1]["id"])}
    assert errata(site, correction) == 1


def test_an_erratum_whose_form_is_sent_ten_times_is_issued_once(site):
    def filled(url, **fields):
        inputs = re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', browser.get(url).text)
        return dict(inputs) | fields

    sign_in, page = (
        f"{site.url}/{p}/" for p in ("accounts/login", f"records/{site.seeded['record']}/erratum")
    )
    with requests.Session() as browser:
        browser.trust_env = False
        browser.post(sign_in, filled(sign_in, login="lead@example.com", password=PASSWORD))
        form = filled(page, correction="Read bins.")

        replies = ten_at_once(lambda: browser.post(page, form, allow_redirects=False))
        typed_again = browser.post(page, filled(page, correction="Read bins."))

    assert [reply.status_code for reply in replies] == [302] * 10
    assert (typed_again.status_code, errata(site, "Read bins.")) == (200, 1)


def test_marks_whose_reply_was_lost_can_be_sent_again(site):
    def send(mark):
        card = {"offer": site.seeded["offer"], "marks": {site.seeded["criterion"]: {"mark": mark}}}
        path, body = f"/api/v1/scoring-rounds/{site.seeded['round']}/marks/", {"scorecards": [card]}
        token = site.seeded["scorer1"]
        return site.request("PATCH", path, token=token, body=body | {"revision": 0})

    first = send(3)

    assert (first[0], send(3), send(4)[0]) == (200, first, 409)


def die(site, function, title):
    command = [sys.executable, "-c", DYING, function, site.seeded["lead"], title]
    done = subprocess.run(command, env=site.workspace.env, cwd=Path(__file__).parents[2])
    assert done.returncode == -9


def test_a_process_that_dies_before_its_commit_leaves_the_key_free(site):
    die(site, "core.services.audit.append", "Crates")

    assert post(site, "purchases/", {"title": "Crates"}, "Crates")[0] == 201
    assert count(site, "purchases/", "title", "Crates") == 1


def test_what_a_process_committed_before_it_died_is_not_done_again(site):
    die(site, "tengate.idempotency.answers.pack", "Trays")

    early = post(site, "purchases/", {"title": "Trays"}, "Trays")
    site.workspace.python(A_MINUTE_LATER)
    late = post(site, "purchases/", {"title": "Trays"}, "Trays")

    assert [body["error"]["code"] for _, body in (early, late)] == ["in_progress", "answer_lost"]
    assert count(site, "purchases/", "title", "Trays") == 1
