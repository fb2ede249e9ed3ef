"""Playwright on the system's Chromium."""

import os
import shutil

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.needs import missing

# Other test runs share the machine, so a page may take a while.
expect.set_options(timeout=30_000)

# The headless shell needs a third of the processor time of the whole browser.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def chromium():
    found = os.environ.get("TENGATE_CHROMIUM") or next(
        filter(None, map(shutil.which, BROWSERS)), ""
    )
    if not found:
        missing("Chromium is not on PATH, and TENGATE_CHROMIUM does not name it")
    # Playwright runs an event loop in this thread, in which Django would refuse to query.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(
            executable_path=found,
            # People's browsers have the back/forward cache. Playwright turns it off, and the
            # headless shell has none unless it is asked.
            args=["--disable-gpu", "--enable-bfcache"],
            ignore_default_args=["--disable-back-forward-cache"],
        )
        yield browser
        browser.close()


@pytest.fixture
def new_page(chromium):
    """`new_page(base_url)` is a browser of its own. A script or policy error fails the test."""
    contexts, faults = [], []

    def note(message):
        if message.type == "error" and "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(base_url, **options):
        options.setdefault("viewport", {"width": 1280, "height": 860})
        contexts.append(chromium.new_context(base_url=base_url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", note)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def browse(live_server, transactional_db, new_page):
    """`browse(person)` is that person's browser, on an in-process server over the test's data."""

    def signed_in(person, **options):
        page = new_page(live_server.url, **options)
        if person:
            enter(page, live_server.url, person)
            page.goto("/")
        return page

    return signed_in


def enter(page, url, person):
    """Hands the browser a session, for tests that are not about signing in."""
    client = Client()
    client.force_login(person)
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": url}])


def go_back(page):
    """`page.go_back()` waits for a load, which a page from the back/forward cache never has."""
    page.go_back(wait_until="commit")


def sign_in(page, email, password):
    page.goto("/accounts/login/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("heading", name="Waiting for you", exact=True).wait_for()
