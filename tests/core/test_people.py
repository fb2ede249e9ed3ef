import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from core.errors import DomainError
from core.models import AccessLink, Entry, User
from core.services import people, tokens
from procurement.services import team
from tests.cast import PASSWORD
from tests.core.sign_in import signed_in
from tests.procurement import build
from tests.servers import free_port

NEW_PASSWORD = "a new pass phrase"
FIRST_ADMIN = {"name": "Founder", "email": "Founder@Example.com", "password": NEW_PASSWORD}
INVITED = {"name": "Counsel", "email": "counsel@example.com"}


def link_in(text):
    return re.search(r"http://127.0.0.1:8000(/accounts/[^\s\"]+)", text)[1]


def can_sign_in(email, password):
    client = Client()
    client.post("/accounts/login/", {"login": email, "password": password})
    return signed_in(client)


@pytest.fixture
def with_mail(settings):
    settings.MAIL_IS_SET_UP = True


def test_the_setup_link_creates_one_administrator_and_signs_them_in(db, client):
    replaced, link = people.offer_setup(), people.offer_setup()
    assert client.get(link_in(replaced.url)).status_code == 404

    client.post(link_in(link.url), FIRST_ADMIN)

    assert list(User.objects.values_list("email", "is_admin")) == [("founder@example.com", True)]
    assert signed_in(client)
    assert Client().post(link_in(link.url), FIRST_ADMIN | {"email": "b@b.org"}).status_code == 404
    assert people.offer_setup() is None


def test_before_the_first_account_every_way_in_says_how_to_create_it(db, client):
    paths = ["/accounts/login/", "/accounts/join/lost/"]
    assert ["tengate setup-link" in client.get(path).text for path in paths] == [True, True]

    Client().post(link_in(people.offer_setup().url), FIRST_ADMIN)

    assert ["tengate setup-link" in client.get(path).text for path in paths] == [False, False]


def test_an_invitation_that_is_opened_again_leads_to_sign_in(cast, client):
    path = link_in(people.invite(actor=cast.admin, **INVITED).link.url)
    client.post(path, {"password": NEW_PASSWORD})

    assert "You are signed in as Counsel" in client.get(path).text
    assert 'href="/accounts/login/">Sign in' in Client().get(path).text


def test_a_weak_password_is_refused_and_the_link_still_works(db, client):
    path = link_in(people.offer_setup().url)

    reply = client.post(path, FIRST_ADMIN | {"password": "1234567890"})

    assert "This password is too common." in reply.text
    assert client.post(path, FIRST_ADMIN).status_code == 302


def test_there_is_no_sign_up(cast, client):
    assert client.get("/accounts/signup/").status_code == 404
    assert "Sign up" not in client.get("/accounts/login/").text


def test_without_mail_an_invitation_is_a_link_to_copy_that_works_once(cast, web, client):
    page = web(cast.admin).post("/people/invite/", INVITED).text
    path = link_in(page)
    assert "mail is not set up" in page
    assert path.split("/")[-2] not in str(list(AccessLink.objects.values()))

    client.post(path, {"password": NEW_PASSWORD})

    assert signed_in(client)
    assert can_sign_in("Counsel@example.com", NEW_PASSWORD)
    assert Client().get(path).status_code == 404


def test_with_mail_the_invitation_is_sent(cast, api, with_mail, mailoutbox):
    cast.admin.name = "O'Neil\nBcc: somebody@example.com"
    cast.admin.save()

    reply = api(cast.admin).post("/api/v1/people/", INVITED).json()

    [message] = mailoutbox
    assert (reply["mail"], message.recipients()) == ("sent", ["counsel@example.com"])
    assert (
        message.subject == "[Tengate] O'Neil Bcc: somebody@example.com has invited you to Tengate"
    )
    assert reply["link"]["url"] in message.body


def test_with_mail_down_the_administrator_is_told_and_given_the_link(
    cast, web, settings, with_mail
):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()

    page = web(cast.admin).post("/people/invite/", INVITED).text

    assert "the mail server did not take it" in page
    assert Client().get(link_in(page)).status_code == 200


def test_an_invitation_expires_and_can_be_replaced(cast, web, client):
    invitation = people.invite(actor=cast.admin, **INVITED)

    with time_machine.travel(timezone.now() + timedelta(days=7, seconds=1)):
        assert client.get(link_in(invitation.link.url)).status_code == 404
        again = web(cast.admin).post(f"/people/{invitation.person.pk}/invitation/")
        assert client.get(link_in(again.text)).status_code == 200


def test_a_mistyped_address_can_be_corrected_until_the_person_joins(cast, web, api, client):
    first = people.invite(actor=cast.admin, name="Counsel", email="consel@example.com")
    path = f"/people/{first.person.pk}/invitation/"
    assert "already has an account" in web(cast.admin).post(path, {"email": cast.lead.email}).text

    again = api(cast.admin).post(f"/api/v1{path}", {"email": "Counsel@example.com"}).json()

    assert client.get(link_in(first.link.url)).status_code == 404
    client.post(link_in(again["link"]["url"]), {"password": NEW_PASSWORD})
    assert can_sign_in("counsel@example.com", NEW_PASSWORD)
    assert "has joined already" in web(cast.admin).post(path, {"email": "x@example.com"}).text


def test_inviting_again_is_no_unlogged_way_into_an_account(cast):
    with pytest.raises(DomainError, match="has joined already"):
        people.invite_again(actor=cast.admin, person=cast.scorer1)
    with pytest.raises(DomainError, match="already has an account"):
        people.invite(actor=cast.admin, name="Twin", email="SCORER1@example.com")


def test_an_administrators_reset_ends_old_sessions_and_is_logged_in_the_purchases(cast, web):
    purchase, old_session = build.started(cast), web(cast.scorer1)

    page = web(cast.admin).post(f"/people/{cast.scorer1.pk}/password-reset/").text
    Client().post(link_in(page), {"password": NEW_PASSWORD})

    assert can_sign_in(cast.scorer1.email, NEW_PASSWORD)
    assert not can_sign_in(cast.scorer1.email, PASSWORD)
    assert not signed_in(old_session)
    entry = purchase.chain.entries.last()
    assert (
        f"{entry.actor_name} {entry}" == "Administrator made a password reset link for First scorer"
    )


def test_without_mail_the_reset_page_says_whom_to_ask(cast, client, mailoutbox):
    reply = client.post("/accounts/password/reset/", {"email": cast.lead.email})

    assert "Ask an administrator" in reply.text
    assert mailoutbox == []


def test_with_mail_people_reset_their_own_password(cast, client, with_mail, mailoutbox):
    replies = [
        client.post("/accounts/password/reset/", {"email": email}, follow=True).text
        for email in (cast.lead.email, "nobody@example.com")
    ]
    [message] = mailoutbox
    form = client.get(link_in(message.body))["Location"]
    assert "Choose a new password" in client.get(form).text

    done = client.post(form, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}, follow=True)

    assert replies[0] == replies[1]
    assert "Your password is changed" in done.text
    assert can_sign_in(cast.lead.email, NEW_PASSWORD)


def test_guessing_passwords_is_rate_limited(cast, client):
    for _ in range(5):
        client.post("/accounts/login/", {"login": cast.lead.email, "password": "a guess"})

    reply = client.post("/accounts/login/", {"login": cast.lead.email, "password": PASSWORD})

    assert "Too many failed attempts" in reply.text
    assert not signed_in(client)


def test_deactivation_ends_all_access_and_keeps_the_history(cast, web, api):
    purchase = build.published(cast)
    session, idle, script = web(cast.lead), web(cast.lead), api(cast.lead)

    web(cast.admin).post(f"/people/{cast.lead.pk}/activation/", {"active": "no"})

    assert not signed_in(session)
    assert script.get("/api/v1/purchases/").status_code == 401
    assert not can_sign_in(cast.lead.email, PASSWORD)
    activity = web(cast.viewer).get(f"/purchases/{purchase.pk}/activity/").text
    assert "<strong>Lead</strong> published version 1 of the spec" in activity

    api(cast.admin).put(f"/api/v1/people/{cast.lead.pk}/activation/", {"active": True})
    assert can_sign_in(cast.lead.email, PASSWORD)
    assert script.get("/api/v1/purchases/").status_code == 401
    assert not signed_in(idle)


def test_the_last_administrator_cannot_lock_themselves_out(cast):
    with pytest.raises(DomainError, match="cannot deactivate yourself"):
        people.set_active(actor=cast.admin, person=cast.admin, active=False)
    with pytest.raises(DomainError, match="Only another administrator"):
        people.edit(actor=cast.admin, person=cast.admin, name="Administrator", is_admin=False)


def test_a_change_of_name_or_rank_is_logged(cast, web):
    web(cast.admin).post(f"/people/{cast.viewer.pk}/", {"name": "Auditor", "is_admin": "on"})

    assert [entry.summary for entry in Entry.objects.all()] == [
        "renamed Viewer to Auditor",
        "made Auditor an administrator",
    ]


def test_a_token_is_shown_once_and_works_until_revoked_or_expired(cast, web, client):
    def status(secret):
        return client.get("/api/v1/me/", headers={"Authorization": f"Bearer {secret}"}).status_code

    session = web(cast.lead)
    secret = session.post("/accounts/", {"name": "Training", "days": 30}).context["secret"]
    brief = tokens.create(actor=cast.lead, name="Brief", days=1)
    assert secret not in session.get("/accounts/").text + str(list(cast.lead.api_tokens.values()))

    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert (status(secret), status(brief)) == (200, 401)
    session.post(f"/accounts/tokens/{cast.lead.api_tokens.get(name='Training').pk}/revoke/")
    assert (status(secret), status(brief)) == (401, 200)


def test_a_tokens_last_use_is_shown_and_seldom_written(cast, web, api, django_assert_num_queries):
    script = api(cast.lead)
    assert "Never used" in web(cast.lead).get("/accounts/").text

    script.get("/api/v1/me/")
    with django_assert_num_queries(1):
        script.get("/api/v1/me/")
    with time_machine.travel(later := timezone.now() + timedelta(hours=1), tick=False):
        script.get("/api/v1/me/")

    assert cast.lead.api_tokens.get().last_used_at == later
    assert "Last used" in web(cast.lead).get("/accounts/").text


@pytest.mark.parametrize(("way", "status"), [("link", 401), ("mail", 401), ("change", 200)])
def test_a_reset_revokes_tokens_and_any_new_password_closes_a_reset_link(
    cast, web, api, client, with_mail, mailoutbox, way, status
):
    script, link = api(cast.lead), team.reset_password(actor=cast.admin, person=cast.lead)
    new = dict.fromkeys(["password", "password1", "password2"], NEW_PASSWORD)

    if way == "link":
        client.post(link_in(link.url), new)
    elif way == "mail":
        client.post("/accounts/password/reset/", {"email": cast.lead.email})
        client.post(client.get(link_in(mailoutbox[0].body))["Location"], new)
    else:
        session = web(cast.lead)
        session.post("/accounts/password/change/", new | {"oldpassword": PASSWORD})
        assert signed_in(session)

    assert can_sign_in(cast.lead.email, NEW_PASSWORD)
    assert script.get("/api/v1/me/").status_code == status
    assert Client().get(link_in(link.url)).status_code == 404
    assert Entry.objects.last().action == "person.password_chosen"


@pytest.mark.parametrize("name", ["First scorer", "first  SCORER", "First\u00a0scorer"])
def test_two_people_cannot_go_by_one_name(cast, web, name):
    people.set_active(actor=cast.admin, person=cast.scorer1, active=False)
    admin = web(cast.admin)
    form = admin.get(f"/people/{cast.scorer2.pk}/").context["form"]

    invited = admin.post("/people/invite/", INVITED | {"name": name})
    renamed = admin.post(f"/people/{cast.scorer2.pk}/", form.initial | {"name": name})

    for reply in (invited, renamed):
        assert "scorer1@example.com is called First scorer already" in reply.text
    assert admin.post("/people/invite/", INVITED | {"name": f"{name} (legal)"}).context["link"]
