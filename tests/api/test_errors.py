"""One shape, whatever goes wrong."""

import re
from pathlib import Path

from django.core.files.base import ContentFile
from rest_framework.throttling import UserRateThrottle

from core.api.errors import ERRORS
from procurement import access
from tests.procurement import build

PURCHASES = "/api/v1/purchases/"
JSON = "application/json"


def fault(reply):
    [(key, error)] = reply.json().items()
    assert (key, list(error)) == ("error", ["code", "message", "fields"])
    return reply.status_code, error["code"], error["message"]


def test_a_request_that_reaches_no_service_is_answered_in_the_one_shape(cast, api, client):
    lead = api(cast.lead)
    sheet = {"title": "Ours", "file": ContentFile(b"a", "a.csv")}
    replies = [
        (client.get(PURCHASES), 401, "unauthenticated", "not provided"),
        (lead.post("/api/v1/nothing/"), 404, "not_found", "does not exist"),
        (lead.post("/api/v1/purchases"), 404, "not_found", "ends with a slash"),
        (lead.get(f"{PURCHASES}{10**30}/"), 404, "not_found", "does not exist"),
        (lead.get(f"{PURCHASES}%00/"), 404, "not_found", "does not exist"),
        (lead.delete(PURCHASES), 405, "method_not_allowed", "DELETE"),
        (lead.options(f"{PURCHASES}1/team/1/"), 405, "method_not_allowed", "OPTIONS"),
        (lead.post("/api/v1/schema/"), 405, "method_not_allowed", "POST"),
        (lead.get(PURCHASES, headers={"Accept": "text/html"}), 406, "not_acceptable", "Accept"),
        (lead.post(PURCHASES, {"title": "x" * 2_000_000}), 413, "too_large", "over the limit"),
        (lead.post(PURCHASES, {}, format="multipart"), 415, "unsupported_media_type", "multipart"),
        (lead.post("/api/v1/banks/import/", {"a": 1}), 415, "unsupported_media_type", JSON),
        (lead.post(PURCHASES, b"\xff{", content_type=JSON), 400, "invalid", "not valid JSON"),
        (lead.post(PURCHASES, [1]), 400, "invalid", "Expected a dictionary"),
        (lead.post(PURCHASES, {"title": "a\0"}), 400, "invalid", "NUL"),
        (lead.post(PURCHASES, {"title": 2**53}), 400, "invalid", "whole number is over"),
        (lead.post(PURCHASES, {"title": "T", "curency": "EUR"}), 400, "invalid", "curency: There"),
        (lead.get(PURCHASES, {"title": "a\0"}), 400, "invalid", "Null characters"),
        (
            lead.post("/api/v1/banks/import/", sheet | {"answers.a\0": "b"}, format="multipart"),
            *(400, "invalid", "NUL"),
        ),
        (
            lead.post("/api/v1/banks/import/", b"junk", content_type="multipart/form-data"),
            *(400, "invalid", "boundary"),
        ),
    ]

    for reply, status, code, words in replies:
        assert fault(reply)[:2] == (status, code), words
        assert words in fault(reply)[2]
    assert not access.purchases(cast.lead)


def test_so_are_a_fault_in_the_server_and_too_many_requests(cast, api, monkeypatch):
    lead = api(cast.lead)
    lead.raise_request_exception = False
    monkeypatch.setattr(access, "purchases", lambda user: 1 / 0)
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", "1/min")

    failed, throttled = lead.get(PURCHASES), lead.get(PURCHASES)

    assert fault(failed)[:2] == (500, "server_error")
    assert fault(throttled)[:2] == (429, "throttled")
    assert int(throttled["Retry-After"]) > 0


def test_the_manual_lists_every_code():
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text()

    listed = re.findall(r"^\| (\d{3}) \| `(\w+)` \| (.*) \|$", manual, re.MULTILINE)

    assert {code: (int(status), meaning) for status, code, meaning in listed} == ERRORS


def test_a_number_too_large_to_compute_with_is_not_stored(cast, api):
    lead, path = api(cast.lead), f"{PURCHASES}{build.published(cast).pk}/cost-assumptions/"

    reply = lead.put(path, {"plan": {"usable_hours": "9" * 40}})

    assert fault(reply) == (
        400,
        "invalid",
        "A number is over the limit of 12 digits before its point.",
    )
    assert lead.put(path, {"plan": {"usable_hours": "9" * 12}}).status_code == 200
