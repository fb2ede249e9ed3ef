"""The guards that no route shows: tests/access holds every route to the same policy."""

import io

import pytest
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from core import tasks
from core.api.throttling import PersonThrottle
from core.auth import rate_limits
from core.http.requests import download
from core.services import files
from tests.access import guards
from tests.procurement import build


class Unread(io.RawIOBase):
    def readinto(self, buffer):
        raise AssertionError("The body was read")


def test_the_policy_covers_what_no_view_answers(cast, web, settings, monkeypatch):
    lead, careful = web(cast.lead), Client(enforce_csrf_checks=True)
    lead.raise_request_exception = False
    monkeypatch.setattr("tengate.views.home.render", lambda *_: 1 / 0)
    replies = [
        lead.get("/static/icon.svg"),
        lead.get("/purchases"),
        lead.get("/", headers={"Host": "elsewhere.example"}),
        careful.post("/accounts/login/"),
        lead.get("/nothing/"),
        lead.delete("/"),
        lead.post("/", CONTENT_LENGTH=10**12),
        lead.get("/"),
    ]
    replies[0].getvalue()

    assert [reply.status_code for reply in replies] == [200, 301, 400, 403, 404, 405, 413, 500]
    assert [fault for reply in replies for fault in guards.header_faults(reply)] == []


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("../../etc/run.js", "run.js"),
        ("C:\\Users\\me\\page.html", "page.html"),
        ('a"\r\nSet-Cookie: b.svg', 'a\\"Set-Cookie: b.svg'),
    ],
)
def test_a_senders_file_name_is_neither_a_path_nor_a_header_nor_a_type(db, sent, shown):
    with files.stored(ContentFile(b"alert(1)", name=sent)) as file:
        response = download(file)
    response.file_to_stream.close()

    assert file.content.name.replace("/", "").isalnum()
    assert response["Content-Disposition"] == f'attachment; filename="{shown}"'
    assert response["Content-Type"] == "application/octet-stream"


@pytest.mark.parametrize("path", ["/accounts/login/", "/api/v1/purchases/"])
def test_an_upload_over_the_limit_is_refused_unread(path):
    client = Client(enforce_csrf_checks=True)
    client.cookies["tengate_csrf"] = "x" * 32
    body = {"wsgi.input": Unread(), "CONTENT_TYPE": "multipart/form-data; boundary=x"}

    reply = client.generic("POST", path, CONTENT_LENGTH=202_000_001, **body)

    assert reply.status_code == 413
    assert "over the limit of 200 MB" in reply.text


def test_each_limit_on_a_form_is_named(cast, web):
    for form, limit in [
        ({"title": "x" * 2_000_001}, "2 MB"),
        ({f"field{n}": "" for n in range(5_001)}, "5,000 fields"),
        ({"files": [ContentFile(b"x", name="x") for _ in range(101)]}, "100 files"),
    ]:
        assert f"over the limit of {limit}" in web(cast.lead).post("/purchases/start/", form).text


def test_evidence_over_the_limit_is_refused_by_name(cast, api, settings):
    settings.MAX_EVIDENCE_BYTES = 1000
    offer = build.offer(cast, build.locked(cast))
    path, upload = f"/api/v1/offers/{offer.pk}/gates/1/evidence/", ContentFile(bytes(2000), "a.pdf")

    reply = api(cast.lead).post(path, {"file": upload}, format="multipart")

    assert reply.json()["error"]["message"] == "a.pdf is 2 kB, over the limit of 1 kB."


def test_the_api_names_its_rate_and_counts_each_person_apart(cast, api, monkeypatch):
    monkeypatch.setitem(PersonThrottle.THROTTLE_RATES, "user", "2/min")
    replies = [api(cast.lead).get("/api/v1/purchases/") for _ in range(3)]

    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert "the limit is 2 per minute" in replies[-1].json()["error"]["message"]
    assert 0 < int(replies[-1]["Retry-After"]) <= 60
    assert api(cast.viewer).get("/api/v1/purchases/").status_code == 200


def test_failed_sign_ins_name_their_rate(cast, client):
    for _ in range(6):
        page = client.post("/accounts/login/", {"login": cast.lead.email, "password": "a guess"})

    assert "5 in 5 minutes for one account, and 10 per minute from one network address" in page.text


@pytest.mark.parametrize("slip", ["300", "300/min/key", "0/m/ip", "5/m/ip,", "5/m/ip5/m/ip"])
def test_a_rate_that_would_fail_at_the_first_request_is_not_accepted(slip):
    assert not rate_limits.ALLAUTH.fullmatch(slip)


def test_strangers_cannot_fill_the_database_with_forms(cast):
    form = {"title": "Kept", "form_author": cast.lead.pk}
    for _ in range(35):
        assert Client().post("/purchases/start/", form).status_code == 302
    assert Session.objects.count() == 30

    Session.objects.filter(pk=Session.objects.first().pk).update(expire_date=timezone.now())
    tasks.clear_sessions()
    assert Session.objects.count() == 29
