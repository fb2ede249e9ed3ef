import html
import re
import socket
import time
from datetime import timedelta
from types import SimpleNamespace

import environ
import pytest
import requests
import time_machine
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.utils import timezone

from core import access
from core.errors import DomainError
from core.models import User
from core.services import identity, people
from procurement.services import team
from tengate.configuration import oidc
from tests.core import sign_in
from tests.core.sign_in import App, after_password, enrol, signed_in
from tests.decisions import build as decisions

pytestmark = sign_in.QUIET_PROVIDER

CONFIRM = "/accounts/sso/confirm/"


@pytest.fixture
def invitation(cast):
    return people.invite(actor=cast.admin, name="Counsel", email="counsel@example.com")


@pytest.fixture
def approver(cast, provider):
    """The browser of an approver who has no password."""
    cast.approver.set_unusable_password()
    cast.approver.save()
    provider.knows("a1", cast.approver.email)
    provider.visit(client := Client(), "a1")
    cast.approver.refresh_from_db()
    return client


@pytest.fixture
def decision(cast):
    return decisions.proposed(cast, *decisions.informal(cast))


def test_an_invited_person_gets_in_and_their_invitation_closes(invitation, provider, client):
    provider.knows("c1", "Counsel@Example.com", name="Somebody else")
    assert "Sign in with Company login" in client.get("/accounts/login/").text

    page = provider.visit(client, "c1", "/accounts/sso/?next=/purchases/")

    person = page.context["user"]
    assert (page.request["PATH_INFO"], person.name) == ("/purchases/", "Counsel")
    assert (person.has_joined, person.has_usable_password()) == (True, False)
    assert "code_challenge=" in provider.asked
    assert Client().get(f"/accounts/join/{invitation.link.token}/").status_code == 404


@pytest.mark.parametrize(
    ("email", "verified", "message"),
    [
        ("stranger@example.com", True, "has no account"),
        ("viewer@example.com", True, "is deactivated"),
        ("lead@example.com", False, "does not confirm"),
        ("lead@example.com", "false", "does not confirm"),
        ("lead@example.com", None, "does not confirm"),
        (None, True, "sent no email address"),
    ],
)
def test_nobody_else_gets_in(cast, provider, client, email, verified, message):
    people.set_active(actor=cast.admin, person=cast.viewer, active=False)
    before = list(User.objects.values())
    provider.knows("x1", email, email_verified=verified)

    assert message in provider.visit(client, "x1").text
    assert not signed_in(client)
    assert list(User.objects.values()) == before


def test_the_account_follows_the_subject_and_not_the_address(cast, provider, approver):
    provider.knows("a1", "married@example.com")
    provider.knows("a2", cast.approver.email)

    assert provider.visit(Client(), "a1").context["user"] == cast.approver
    assert "tied to somebody else" in provider.visit(Client(), "a2").text

    link = team.reset_password(actor=cast.admin, person=cast.approver)
    page = provider.visit(Client(), "a2", f"/accounts/join/{link.token}/sso/")
    assert page.context["user"] == cast.approver
    assert not signed_in(approver)
    people.set_active(actor=cast.admin, person=cast.approver, active=False)
    assert "is deactivated" in provider.visit(Client(), "a2").text


def test_an_invitation_vouches_for_its_own_address_alone(invitation, provider, client):
    path = f"/accounts/join/{invitation.link.token}/sso/"
    provider.knows("x1", "stranger@example.com")
    provider.knows("c1", "counsel@example.com", email_verified=None)

    assert "This link is for counsel@example.com" in provider.visit(client, "x1", path).text
    assert provider.visit(client, "c1", path).context["user"] == invitation.person
    assert provider.visit(Client(), "c1").context["user"] == invitation.person


def test_it_keeps_the_password_and_does_not_get_round_the_second_factor(cast, provider, client):
    app = enrol(cast.lead)
    provider.knows("l1", cast.lead.email)

    page = provider.visit(client, "l1", "/accounts/sso/?next=https://127.0.0.1:1/")

    assert ("Enter your code" in page.text, signed_in(client)) == (True, False)
    assert client.post("/accounts/login/code/", {"code": app.code()})["Location"] == "/"
    assert signed_in(client)
    assert after_password(cast.lead).get("/accounts/login/code/").status_code == 200


def test_an_answer_works_once_and_in_the_browser_that_asked(cast, provider, client):
    provider.knows("l1", cast.lead.email)
    back = provider.answer(client, "/accounts/sso/", sub="l1")
    denied = provider.answer(client, "/accounts/sso/", action="deny")
    garbled = provider.answer(client, "/accounts/sso/", sub="l1").replace("code=", "code=x")

    assert "began in another browser" in Client().get(back, follow=True).text
    assert "cancelled or refused" in client.get(denied, follow=True).text
    assert "could not be used" in client.get(garbled, follow=True).text
    assert client.get(back, follow=True).context["user"] == cast.lead
    assert "took too long" in client.get(back, follow=True).text


def test_a_provider_that_is_down_gives_a_message_and_passwords_still_work(
    cast, provider, client, settings
):
    provider.knows("l1", cast.lead.email)
    back = provider.answer(client, "/accounts/sso/", sub="l1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        down = SimpleNamespace(url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with sign_in.configured(down, settings):
            for path in (back, "/accounts/sso/"):
                assert "provider is not answering" in client.get(path, follow=True).text
            assert signed_in(after_password(cast.lead))


def test_without_a_password_one_signs_after_signing_in_again(provider, approver, decision):
    path, body = f"/decisions/{decision.pk}/sign/", {"content_hash": decision.content_hash}
    assert "Confirm with Company login" in approver.get(path).text
    assert "Confirm through single sign-on" in approver.post(path, body).text

    page = provider.visit(approver, "a1", f"{CONFIRM}?next={path}")

    assert "prompt=login&max_age=0" in provider.asked
    assert "Sign the decision" in page.text
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert "Confirm through single sign-on" in approver.post(path, body).text
    approver.post(path, body)
    assert decision.approvals.get().signed


def test_only_a_fresh_sign_in_as_oneself_confirms(cast, provider, approver, settings):
    def attempt(subject, email, **claims):
        provider.knows(subject, email, **claims)
        page = provider.visit(approver, subject, CONFIRM)
        return page.context["confirmation"] or page.text

    assert "as somebody else" in attempt("l1", cast.lead.email)
    assert "did not ask you" in attempt("a1", cast.approver.email, auth_time=int(time.time()) - 120)
    assert "auth_time" in attempt("a1", cast.approver.email, auth_time=None)
    settings.OIDC_NEEDS_AUTH_TIME = False
    assert identity.is_confirmed(cast.approver, attempt("a1", cast.approver.email, auth_time=None))


def test_without_a_password_one_sets_up_a_second_factor_and_signs_through_the_api(
    cast, provider, approver, decision, api
):
    set_up = "/accounts/second-factor/"
    app = App(provider.visit(approver, "a1", f"{CONFIRM}?next={set_up}").context["key"])
    assert "Keep your recovery codes" in approver.post(set_up, {"first_code": app.code()}).text
    confirmation = provider.visit(approver, "a1", CONFIRM).context["confirmation"]
    script, path = api(cast.approver), f"/api/v1/decisions/{decision.pk}/signatures/"
    body = {"content_hash": decision.content_hash, "code": app.code()}

    for proof in ({}, {"password": "x"}, {"confirmation": identity.new_confirmation(cast.lead)}):
        assert "confirmation" in script.post(path, body | proof).json()["error"]["fields"]
    assert script.post(path, body | {"confirmation": confirmation}).status_code == 201


def test_mail_gives_no_password_to_somebody_who_has_none(
    cast, approver, invitation, client, settings, mailoutbox
):
    settings.MAIL_IS_SET_UP = True
    for person in (cast.approver, invitation.person):
        client.post("/accounts/password/reset/", {"email": person.email})

    assert "Sign in with Company login" in mailoutbox[0].body
    assert "Use your invitation" in mailoutbox[1].body
    assert not any("/reset/" in mail.body for mail in mailoutbox)
    assert approver.get("/accounts/password/change/")["Location"] == "/accounts/"


@pytest.mark.parametrize(
    ("issuer", "secret", "message"),
    [("https://id.example", "", "needs all of"), ("http://id.example", "s", "https://")],
)
def test_a_faulty_setting_is_named(monkeypatch, issuer, secret, message):
    for name, value in (("ISSUER", issuer), ("CLIENT_ID", "tengate"), ("CLIENT_SECRET", secret)):
        monkeypatch.setenv(f"TENGATE_OIDC_{name}", value)

    with pytest.raises(ImproperlyConfigured, match=message):
        oidc.providers(environ.Env())


def test_a_token_without_an_address_joins_by_invitation_alone(invitation, provider, client):
    """As Entra ID sends for an account without a mailbox."""
    for subject in ("x1", "c1"):
        provider.knows(subject, None, email_verified=None, preferred_username="counsel@example.com")
    path = f"/accounts/join/{invitation.link.token}/sso/"

    assert "start from your invitation link" in provider.visit(client, "x1").text
    assert provider.visit(client, "c1", path).context["user"] == invitation.person
    assert provider.visit(Client(), "c1").context["user"] == invitation.person
    assert "has been used" in provider.visit(stranger := Client(), "x1", path).text
    assert not signed_in(stranger)


def test_an_invitation_without_an_address_is_not_tied_to_a_colleague(
    cast, invitation, provider, approver
):
    provider.knows("a1", None)

    page = provider.visit(Client(), "a1", f"/accounts/join/{invitation.link.token}/sso/")

    assert "This link is for counsel@example.com" in page.text


@pytest.mark.parametrize("verified", [True, False])
def test_entra_vouches_for_an_address_with_its_own_claim(cast, provider, client, verified):
    claims = {"email": cast.lead.email, "xms_edov": verified}
    requests.put(f"{provider.url}/users/e1", json=claims).raise_for_status()

    provider.visit(client, "e1")

    assert signed_in(client) == verified


@pytest.fixture
def google(cast, provider, approver, settings):
    """The approver's provider does not sign them in again, and sends no `auth_time`."""
    settings.OIDC_REAUTHENTICATES = False
    provider.knows("a1", cast.approver.email, auth_time=None)


def test_google_is_known_not_to_sign_in_again(monkeypatch):
    for issuer, expected in (("https://accounts.google.com", False), ("https://id.example", True)):
        monkeypatch.setenv("TENGATE_OIDC_ISSUER", issuer)
        assert oidc.reauthenticates(environ.Env()) is expected


def test_a_google_user_is_led_to_a_second_factor_and_signs_with_its_code(
    google, provider, approver, decision, settings, run_jobs, mailoutbox
):
    def follow(page, words):
        return html.unescape(re.search(rf'href="([^"]+)">{words}', page.text)[1])

    settings.MAIL_IS_SET_UP = True
    path, body = f"/decisions/{decision.pk}/sign/", {"content_hash": decision.content_hash}
    set_up = follow(approver.get(path), "Set up a second factor")

    page = provider.visit(approver, "a1", follow(approver.get(set_up), "Confirm with"))
    app = App(page.context["key"])

    assert "prompt=select_account" in provider.asked
    assert "cannot confirm" in approver.post(path, body).text
    assert approver.post(set_up, {"first_code": app.code()}).context["next"] == path
    run_jobs()
    assert "second factor was set up" in mailoutbox[-1].subject
    assert "code is wrong" in approver.post(path, body | {"code": "12345"}).text
    assert not decision.approvals.exists()
    approver.post(path, body | {"code": app.code()})
    assert decision.approvals.get().signed


def test_a_google_users_session_alone_sets_up_no_second_factor(cast, google, approver):
    app = App(approver.get("/accounts/second-factor/").context["key"])

    page = approver.post("/accounts/second-factor/", {"first_code": app.code()})

    assert "Confirm through single sign-on" in page.text
    assert not access.has_second_factor(cast.approver)


def test_a_visit_to_google_signs_nothing_and_replaces_no_password(cast, google, decision, api):
    script, path = api(cast.approver), f"/api/v1/decisions/{decision.pk}/signatures/"
    visit = {"confirmation": identity.new_confirmation(cast.approver)}
    body = {"content_hash": decision.content_hash}

    assert "Set up a second factor" in script.post(path, body | visit).json()["error"]["message"]
    with pytest.raises(DomainError, match="Give your password"):
        enrol(cast.lead, confirmation=identity.new_confirmation(cast.lead))
    app = enrol(cast.approver, **visit)
    assert script.post(path, body).status_code == 400
    assert script.post(path, body | {"code": app.code()}).status_code == 201
