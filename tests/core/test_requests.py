"""What holds for every request: limits, error shapes, headers, and forms that outlive a session."""

import logging

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from playwright.sync_api import expect

from core.backends.logs import RedactingFormatter
from core.errors import DomainError
from core.http.requests import download
from core.services import files
from tests.browser import go_back
from tests.cast import PASSWORD
from tests.procurement import build


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{"title": "' + "x" * 20_001 + '"}', "A text is over the limit of 20,000 characters."),
        ("[" * 33 + "]" * 33, "The input is nested over the limit of 32 levels."),
        ("[" * 100_000, "The input is nested over the limit of 32 levels."),
        ('{"title": "a\\u0000"}', "A text holds a NUL or half of a surrogate pair."),
        ('{"title": NaN}', "The body is not valid JSON: NaN is not a number"),
        ('{"approach": "hybrid"}', "title: This field is required."),
    ],
    ids=["text", "depth", "great depth", "NUL", "NaN", "missing"],
)
def test_the_api_refuses_bad_input_in_one_shape_that_names_the_cause(cast, api, body, message):
    reply = api(cast.lead).post("/api/v1/purchases/", body, content_type="application/json")

    assert reply.status_code == 400
    assert reply.json()["error"].keys() == {"code", "message", "fields"}
    assert reply.json()["error"]["message"] == message


def test_a_fault_inside_a_document_is_named_by_its_path(cast, api):
    requirement = {"key": "x", "label": "X", "comparison": "about"}
    spec = {"title": "T", "sections": [{"heading": "H", "requirements": [requirement]}]}

    reply = api(cast.lead).post("/api/v1/purchases/", {"title": "T", "spec": spec})

    assert list(reply.json()["error"]["fields"]) == ["spec.sections.0.requirements.0.comparison"]


def test_a_form_names_the_text_limit_and_keeps_what_was_typed(cast, web, settings):
    settings.MAX_TEXT_CHARACTERS = 10
    path = f"/purchases/{build.started(cast).pk}/cancel/"

    page = web(cast.lead).post(path, {"reason": "The budget was cut"}).text

    assert "at most 10 characters" in page
    assert "The budget was cut</textarea>" in page


def test_pages_allow_only_their_own_scripts_and_are_not_shared_by_caches(db, client):
    headers = client.get("/accounts/login/").headers

    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "private" in headers["Cache-Control"]


def test_a_file_is_stored_with_its_hash_and_served_as_a_sandboxed_attachment(db):
    with files.stored(ContentFile(b"abc", name="page.html")) as file:
        file.save()

    response = download(file)

    assert file.sha256 == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert "page" not in file.content.name
    assert response["Content-Disposition"] == 'attachment; filename="page.html"'
    assert "sandbox" in response["Content-Security-Policy"]
    with response.file_to_stream as content:
        assert content.read() == b"abc"


def test_the_bytes_of_a_refused_file_are_removed(db):
    with (
        pytest.raises(DomainError) as refusal,
        files.stored(ContentFile(b"abc", name="a.txt")) as file,
    ):
        raise DomainError(file.content.name)

    assert not default_storage.exists(refusal.value.message)


def test_a_form_sent_after_the_session_ended_is_offered_back(cast, browse):
    page = browse(cast.lead)
    page.goto("/purchases/start/")
    page.get_by_label("Title").fill("Typed before lunch")
    page.context.clear_cookies(name="tengate_session")

    page.get_by_role("button", name="Start the purchase").click()
    page.get_by_label("Email").fill(cast.lead.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Send it now").click()
    page.get_by_role("heading", name="Edit the spec").wait_for()

    assert cast.lead.memberships.get().purchase.title == "Typed before lunch"


def test_a_kept_form_can_be_discarded_and_one_without_an_author_is_not_kept(cast, client):
    form = {"title": "Typed before lunch"}
    assert client.post("/purchases/start/", form).url.endswith("?next=/purchases/start/")
    sent = client.post("/purchases/start/", form | {"form_author": cast.lead.pk}, follow=True)
    assert "Sign in again to send what you typed" in sent.text
    client.force_login(cast.lead)

    unsent = client.get("/", follow=True).context["unsent"]
    client.post("/accounts/resume/", {"form_author": cast.lead.pk, "kept_form": unsent["cookie"]})

    assert unsent["fields"] == [["title", "Typed before lunch"]]
    assert client.get("/").status_code == 200


def test_the_tests_browser_has_the_back_forward_cache(browse):
    page = browse(None)
    page.goto("/static/icon.svg")
    page.evaluate("addEventListener('pageshow', (event) => (window.restored = event.persisted))")
    page.goto("/accounts/login/")

    go_back(page)

    page.wait_for_function("() => window.restored")


def test_back_keeps_what_was_typed_in_an_ordinary_form(cast, browse):
    page = browse(cast.lead)
    page.goto("/purchases/start/")
    page.get_by_label("Title").fill("Half a thought")
    page.get_by_role("link", name="Portfolio").click()
    page.wait_for_url("**/portfolio/")

    go_back(page)

    expect(page.get_by_label("Title")).to_have_value("Half a thought")


def test_the_log_holds_no_private_link():
    record = logging.makeLogRecord({"msg": "Error: /vendor/s3cret/answers/ /accounts/join/s3cret/"})

    assert RedactingFormatter().format(record) == "Error: /vendor/…/answers/ /accounts/join/…/"
