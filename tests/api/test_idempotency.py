"""A POST with a key acts once. tests/system/test_retries.py sends them to a real server."""

from datetime import timedelta

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from core import tasks
from core.models import ApiToken, KeyedRequest
from core.services import people
from procurement.models import Purchase
from procurement.services import links, team
from tengate.api.schema import document
from tests.cast import PASSWORD
from tests.procurement import build, vendors
from tests.procurement.vendors import hidden

KEY = {"Idempotency-Key": "7f3c"}
PURCHASES, NEW = "/api/v1/purchases/", {"title": "Bins"}


def code(reply):
    return reply.status_code, reply.json()["error"]["code"]


def test_a_replay_gives_the_first_answer_and_another_request_is_refused(cast, api):
    script = api(cast.lead)

    first, again = (script.post(PURCHASES, NEW, headers=KEY) for _ in range(2))

    assert (first.status_code, again.status_code, again.content) == (201, 201, first.content)
    assert [reply.get("Idempotent-Replayed") for reply in (first, again)] == [None, "true"]
    assert code(script.post(PURCHASES, {"title": "Crates"}, headers=KEY)) == (422, "key_reused")
    assert code(script.post("/api/v1/people/", NEW, headers=KEY)) == (422, "key_reused")
    assert Purchase.objects.count() == 1


def test_a_key_belongs_to_one_person_whichever_token_they_send(cast, api):
    ids = [
        api(person).post(PURCHASES, NEW, headers=KEY).json()["id"]
        for person in (cast.lead, cast.viewer, cast.lead)
    ]

    assert ids[0] == ids[2] != ids[1]


def test_a_refusal_leaves_the_key_free_also_after_a_rollback(cast, api):
    script, path = api(cast.lead), f"{PURCHASES}{build.started(cast).pk}/offers/"
    assert script.post(path, {"name": "Arcline"}).status_code == 201

    assert code(script.post(path, {}, headers=KEY)) == (400, "invalid")
    assert code(script.post(path, {"name": "Arcline"}, headers=KEY)) == (400, "refused")
    assert script.post(path, {"name": "Corvid"}, headers=KEY).status_code == 201


def test_a_request_that_changed_nothing_does_not_act_when_it_is_sent_later(cast, web):
    browser, path = web(cast.lead), "/accounts/mail/"
    browser.post(path, {"wanted": "yes"}, headers=KEY)
    people.choose_mail(actor=cast.lead, wanted=False)

    assert browser.post(path, {"wanted": "yes"}, headers=KEY).status_code == 302
    cast.lead.refresh_from_db()
    assert not cast.lead.wants_mail


@pytest.mark.parametrize("key", ["", "a b", "é", "k" * 256])
def test_a_malformed_key_is_refused(cast, api, key):
    reply = api(cast.lead).post(PURCHASES, NEW, headers={"Idempotency-Key": key})

    assert code(reply) == (400, "invalid")
    assert not Purchase.objects.exists()


def test_a_body_over_the_limit_is_refused_as_it_is_without_a_key(cast, api):
    reply = api(cast.lead).post(PURCHASES, {"title": "x" * 2_000_000}, headers=KEY)

    assert code(reply) == (413, "too_large")


def test_a_file_counts_by_its_content_and_not_by_the_boundary(cast, api):
    offer, script = build.offer(cast, build.locked(cast)), api(cast.lead)

    def send(boundary, content):
        body = (
            f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
            f"{content}\r\n--{boundary}--\r\n"
        )
        kind = f"multipart/form-data; boundary={boundary}"
        path = f"/api/v1/offers/{offer.pk}/gates/1/evidence/"
        return script.post(path, body, content_type=kind, headers=KEY)

    first, again = send("one", "Licence"), send("two", "Licence")

    assert (first.status_code, again.content) == (201, first.content)
    assert code(send("one", "Consent")) == (422, "key_reused")
    assert offer.evidence.get().file.size == len("Licence")


def test_a_replay_serves_nobody_who_has_lost_access(cast, api):
    purchase = build.started(cast)
    script, path = api(cast.viewer), f"{PURCHASES}{purchase.pk}/spec/comments/"

    def send():
        return script.post(path, {"text": "Too slow"}, headers=KEY)

    assert send().status_code == 201
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=[])
    assert code(send()) == (403, "forbidden")
    people.set_active(actor=cast.admin, person=cast.viewer, active=False)
    assert code(send()) == (401, "unauthenticated")


def test_a_former_administrator_does_not_get_the_invitation_again(cast, api):
    people.edit(actor=cast.admin, person=cast.lead, name=cast.lead.name, is_admin=True)
    script, body = api(cast.lead), {"name": "Counsel", "email": "counsel@example.com"}
    assert "/accounts/join/" in script.post("/api/v1/people/", body, headers=KEY).text

    people.edit(actor=cast.admin, person=cast.lead, name=cast.lead.name, is_admin=False)

    assert code(script.post("/api/v1/people/", body, headers=KEY)) == (403, "forbidden")


def test_a_vendors_replay_needs_the_passphrase_and_a_live_link(cast):
    [offer] = vendors.issued(cast, build.locked(cast), "Arcline Robotics")
    vendor = vendors.portal(cast, offer)

    def send(client):
        form = {"place": "1", "uploads": ContentFile(b"Licence", "a.txt")}
        return client.post(f"{vendor.root}evidence/", form, headers=KEY)

    first, again = send(vendor), send(vendor)

    assert (first.status_code, again["Location"]) == (302, first["Location"])
    assert (again["Idempotent-Replayed"], offer.attachments.count()) == ("true", 1)
    assert send(Client())["Location"].endswith("/passphrase/")
    links.revoke(actor=cast.lead, offer=offer)
    assert send(vendor).status_code == 410


def test_a_form_acts_once_until_it_is_changed_or_opened_again(cast, web):
    browser = web(cast.lead)

    def opened():
        key = hidden(browser.get("/accounts/"), "idempotency_key")
        return {"idempotency_key": key, "name": "Training", "days": 5}

    form = opened()
    first, reloaded = (browser.post("/accounts/", form) for _ in range(2))

    assert first.context["secret"] in reloaded.text
    assert ApiToken.objects.count() == 1
    browser.post("/accounts/", form | {"days": 6})
    browser.post("/accounts/", opened())
    assert ApiToken.objects.count() == 3


def test_signing_in_is_checked_again_and_never_replayed(cast):
    form = {"login": cast.lead.email, "password": PASSWORD}
    for browser in (Client(), Client()):
        browser.post("/accounts/login/", form, headers=KEY)
        assert browser.get("/").status_code == 200


def test_a_key_is_kept_for_a_day(cast, api):
    script = api(cast.lead)
    script.post(PURCHASES, NEW, headers=KEY)

    for hours, kept in ((23, 1), (25, 0)):
        with time_machine.travel(timezone.now() + timedelta(hours=hours)):
            tasks.prune_idempotency_keys()
        assert KeyedRequest.objects.count() == kept
    assert "Idempotent-Replayed" not in script.post(PURCHASES, NEW, headers=KEY)


def test_the_schema_offers_the_header_on_every_post():
    posts = [path["post"] for path in document()["paths"].values() if "post" in path]

    assert posts
    for operation in posts:
        assert "Idempotency-Key" in [each["name"] for each in operation["parameters"]]
