import json
import logging
import secrets

import pytest

from core.backends.logs import JsonFormatter, redact

TOKEN = secrets.token_urlsafe(32)


@pytest.mark.parametrize(
    ("text", "logged"),
    [
        ("/accounts/password/reset/key/1-abc-def/", "/accounts/password/reset/key/…/"),
        ("GET /accounts/sso/callback/?code=abc&state=d 500", "GET /accounts/sso/callback/?… 500"),
        (f"/vendr/{TOKEN}/answers/", "/vendr/…/answers/"),
        (f"Bearer tg_{TOKEN}", "Bearer tg_…"),
        (
            "Cannot connect to redis://:p@ss@redis:6379/0",
            "Cannot connect to redis://:…@redis:6379/0",
        ),
        ("GET /purchases/12/gates/. Is it there?", "GET /purchases/12/gates/. Is it there?"),
    ],
    ids=["reset", "query", "mistyped link", "token", "password", "harmless"],
)
def test_secrets_are_cut_out(text, logged):
    assert redact(text) == logged


def test_a_json_line_holds_the_fields_and_the_traceback_without_their_secrets():
    error = ValueError(f"Bad\n{TOKEN}")
    record = logging.makeLogRecord(
        {
            "msg": "Failed: %s",
            "args": (f"/vendor/{TOKEN}",),
            "exc_info": (ValueError, error, None),
            "fields": {"path": f"/vendor/{TOKEN}", "status": 500},
        }
    )

    [line] = JsonFormatter().format(record).splitlines()

    assert {
        "message": "Failed: /vendor/…",
        "path": "/vendor/…",
        "status": 500,
        "exception": "ValueError: Bad\n…",
    }.items() <= json.loads(line).items()
