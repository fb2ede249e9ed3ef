import os
import re
from pathlib import Path

import pytest
from django.core.cache import cache
from django.db import connection
from django.http import HttpResponse
from django.test import Client
from rest_framework.test import APIClient

from core.db import triggers
from core.services import jobs, tokens
from tests import cast as people
from tests.needs import missing

pytest_plugins = ["tests.browser", "tests.hub_server", "tests.system.installation"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = {"db", "transactional_db", "workspace"} & set(item.fixturenames)
        if fixtures or item.get_closest_marker("django_db"):
            item.add_marker("database")


@pytest.fixture(autouse=True)
def pages_as_read(monkeypatch):
    """A page's `text` has white space collapsed, as a browser shows it, wherever a line wraps."""

    def text(response):
        found = response.content.decode(response.charset)
        is_page = "html" in response.get("Content-Type", "")
        return re.sub(r"[ \n]+", " ", found).replace(" >", ">") if is_page else found

    monkeypatch.setattr(HttpResponse, "text", property(text))


@pytest.fixture(scope="session")
def recordings():
    """The folder of real public recordings."""
    folder = os.environ.get("TENGATE_RECORDINGS")
    if not folder or not Path(folder).is_dir():
        missing("TENGATE_RECORDINGS does not name the folder of public recordings")
    return Path(folder)


@pytest.fixture
def cast(db):
    cache.clear()  # Rate limits count in it.
    return people.create()


@pytest.fixture
def web():
    """`web(person)` is a client that has signed in."""

    def sign_in(person):
        client = Client()
        client.force_login(person)
        return client

    return sign_in


@pytest.fixture
def api():
    """`api(person)` is a client that sends their bearer token."""

    def with_token(person):
        client = APIClient()
        secret = tokens.create(actor=person, name="Tests", days=30)
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
        return client

    return with_token


run_queued_jobs = jobs.run_queued_here


@pytest.fixture
def run_jobs(db):
    return run_queued_jobs


@pytest.fixture
def transactional_db(transactional_db):
    """Ask for this by name. It lets the flush after the test empty the append-only tables."""
    yield
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for name in triggers.expected():
                cursor.execute(f"DROP TRIGGER IF EXISTS {name}")
