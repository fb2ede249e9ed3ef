from importlib import import_module

import pytest
from allauth.mfa.models import Authenticator
from django.apps import apps
from django.contrib.sessions.backends import db as plain_sessions
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client

from core import encryption
from core.key_files import read_or_create
from core.models import Job
from core.services import identity, jobs, second_factor
from procurement.models import Offer
from procurement.models.rfp import VendorLink
from procurement.services import links
from tengate.recovery import stored_secrets
from tests.cast import PASSWORD
from tests.core.sign_in import App, after_password, enrol, signed_in
from tests.procurement import build


@pytest.fixture
def link(cast):
    return links.grant(actor=cast.lead, offer=build.offer(cast, build.locked(cast)))


def sql(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchone()[0] if cursor.description else None


def stored_token():
    return sql("SELECT token FROM procurement_vendorlink")


def opens(token):
    return Client().get(f"/vendor/{token}/passphrase/").status_code == 200


def test_a_link_is_read_and_found_by_its_token_and_not_by_what_is_stored(link):
    assert VendorLink.objects.values_list("token", flat=True).get() == link.token
    assert Offer.objects.get(link__token__in=[link.token]) == link.offer
    assert (opens(link.token), opens(stored_token())) == (True, False)


def test_a_stored_session_key_signs_nobody_in(cast, web):
    browser = web(cast.lead)
    thief = Client()
    thief.cookies["tengate_session"] = Session.objects.get().session_key

    assert (signed_in(browser), signed_in(thief)) == (True, False)
    browser.post("/accounts/logout/")
    assert not Session.objects.exists()


def test_a_wrong_key_is_named_and_destroys_nothing(cast, link, web, settings, tmp_path):
    app, folder = enrol(cast.approver), settings.DATA_DIR
    settings.DATA_DIR = tmp_path

    assert "is missing" in next(stored_secrets.faults())
    read_or_create(encryption.key_file())
    assert "does not open 2 of" in next(stored_secrets.faults())
    page = after_password(cast.approver).post("/accounts/login/code/", {"code": app.code()})
    assert "put keys/encryption-key back" in page.text
    assert "/vendor/" not in web(cast.lead).get(f"/offers/{link.offer_id}/link/").text
    VendorLink.objects.get().save()

    settings.DATA_DIR = folder
    assert (opens(link.token), [*stored_secrets.faults()]) == (True, [])


def test_new_links_and_resets_get_over_a_lost_key(cast, link, settings, tmp_path):
    enrol(cast.approver)
    settings.DATA_DIR = tmp_path

    new = links.grant(actor=cast.lead, offer=Offer.objects.get())
    second_factor.reset(actor=cast.admin, person=cast.approver)

    assert (opens(new.token), [*stored_secrets.faults()]) == (True, [])


def test_the_migrations_encrypt_what_was_plain_and_it_goes_on_working(
    cast, link, settings, run_jobs, mailoutbox
):
    sql("UPDATE procurement_vendorlink SET token = %s", link.token)
    secret = second_factor.new_secret()
    factor = Authenticator.objects.create(user=cast.approver, type="totp", data={"secret": secret})
    mail = {"to": "sales@example.com", "subject": "News", "body": link.url}
    jobs.enqueue(task="core.send_mail", label="Mail", args=mail)
    settings.SESSION_ENGINE = plain_sessions.__name__
    (before := Client()).force_login(cast.lead)
    settings.SESSION_ENGINE = "core.backends.sessions"

    for name in (
        "core.migrations.0004_encrypt_secrets",
        "procurement.migrations.0002_encrypt_links",
    ):
        import_module(name).encrypt(apps, None)

    factor.refresh_from_db()
    stored = [stored_token(), factor.data["secret"], Job.objects.get().args["body"]]
    assert all(map(encryption.is_encrypted, [*stored, Session.objects.get().session_data]))
    (after := Client()).cookies = before.cookies
    assert (signed_in(after), opens(link.token)) == (True, True)
    identity.require(cast.approver, password=PASSWORD, code=App(secret).code())
    run_jobs()
    assert mailoutbox[0].body == link.url
