from django.urls import reverse
from playwright.sync_api import expect

from core.models import AccessLink, ApiToken, User
from core.services import tokens
from tests import looks
from tests.cast import PASSWORD
from tests.core.sign_in import enrol
from tests.procurement.vendors import hidden


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_reload_shows_the_same_link_or_token_and_makes_no_other(browse, cast):
    page = browse(cast.admin)

    def stays(label, model):
        shown, rows = page.get_by_label(label, exact=True).input_value(), list(model.objects.all())
        page.reload()
        expect(page.get_by_label(label, exact=True)).to_have_value(shown)
        assert list(model.objects.all()) == rows

    page.goto(f"/people/{cast.scorer1.pk}/")
    press(page, "Make a reset link")
    stays("Link", AccessLink)
    page.goto("/people/invite/")
    page.get_by_label("Name").fill("New colleague")
    page.get_by_label("Email").fill("new@example.com")
    press(page, "Create invitation")
    stays("Link", AccessLink)
    page.goto(f"/people/{User.objects.get(name='New colleague').pk}/")
    page.get_by_role("link", name="Invite again").click()
    press(page, "Create invitation")
    stays("Link", AccessLink)
    page.goto("/accounts/")
    page.get_by_label("What it is for").fill("Training")
    press(page, "Create token")
    stays("API token", ApiToken)


def test_a_reload_shows_the_same_recovery_codes(cast, web):
    app = enrol(cast.lead)
    cast.lead.refresh_from_db()
    client, url = web(cast.lead), reverse("second_factor_codes")
    key = hidden(client.get(url), "idempotency_key")
    form = {"idempotency_key": key, "password": PASSWORD, "code": app.code()}
    first, reloaded = (client.post(url, form) for _ in range(2))
    assert " ".join(first.context["codes"].split()) in reloaded.text


def test_deactivating_and_revoking_ask_first(browse, cast):
    page, person = browse(cast.admin), User.objects.filter(pk=cast.scorer1.pk)
    page.goto(f"/people/{cast.scorer1.pk}/")
    press(page, "Deactivate")
    assert looks.faults(page, "deactivate") == []
    page.keyboard.press("Enter")
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    assert person.get().is_active
    press(page, "Deactivate")
    press(page, "Deactivate the account")
    expect(page.get_by_text("is deactivated.")).to_be_visible()
    assert not person.get().is_active

    tokens.create(actor=cast.admin, name="Training", days=1)
    page.goto("/accounts/")
    press(page, "Revoke Training")
    press(page, "Revoke the token")
    expect(page.get_by_text("You have no tokens.")).to_be_visible()


def test_signing_in_takes_the_keyboard_alone(browse, cast):
    page = browse(None)
    page.goto("/")
    expect(page.get_by_label("Email")).to_be_focused()

    page.keyboard.type(cast.lead.email)
    page.keyboard.press("Tab")
    page.keyboard.type(PASSWORD)
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="Waiting for you", exact=True)).to_be_visible()
