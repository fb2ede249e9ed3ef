"""A new team's accounts, in a real browser, with a real provider, worker and mail server."""

import re
from email import message_from_bytes, policy

import pytest
from playwright.sync_api import expect

from tests import looks
from tests.cast import PASSWORD
from tests.core.sign_in import QUIET_PROVIDER, App, Provider
from tests.servers import wait_for
from tests.trials.production.stack import MailServer

pytestmark = QUIET_PROVIDER


@pytest.fixture
def provider(workspace, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    provider = Provider()
    workspace.env |= {
        "TENGATE_OIDC_ISSUER": provider.url,
        "TENGATE_OIDC_CLIENT_ID": "tengate",
        "TENGATE_OIDC_CLIENT_SECRET": "a secret",
        "TENGATE_OIDC_NAME": "Company login",
    }
    yield provider
    provider.stop()


@pytest.fixture
def mail_server(workspace):
    server = MailServer()
    server.start()
    workspace.env["EMAIL_URL"] = f"smtp://127.0.0.1:{server.port}"
    workspace.env["TENGATE_MAIL_DELAY_SECONDS"] = "0"
    yield server
    server.stop()


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()
    page.wait_for_load_state()


def fill(page, **values):
    for label, value in values.items():
        page.get_by_label(re.compile(rf"^\s*{label.replace('_', ' ')}\s*$")).fill(value)


def at_provider(page, subject):
    page.get_by_placeholder("sub").fill(subject)
    press(page, "Authorize")


def set_up_and_require_a_second_factor(look, installation, admin):
    admin.goto(installation.setup_link)
    fill(admin, Your_name="Founder", Email="founder@example.com", Password=PASSWORD)
    press(admin, "Create account")
    press(admin, "invite your colleagues")
    fill(admin, Name="Counsel", Email="counsel@example.com")
    press(admin, "Create invitation")
    press(admin, "Done")
    press(admin, "Set up your own first")
    assert admin.get_by_alt_text("QR code").evaluate("picture => picture.naturalWidth") > 0
    look(admin, "set-up")
    app = App(admin.get_by_label("Key", exact=True).input_value())
    fill(admin, Code=app.code(), Your_password=PASSWORD)
    press(admin, "Turn on")
    look(admin, "recovery-codes")
    press(admin, "I have kept them")
    press(admin, "Require it of everybody")
    look(admin, "people")


def join_through_the_provider(provider, look, mail_about, counsel):
    provider.knows("c1", "counsel@example.com")
    counsel.goto(mail_about("has invited you"))
    look(counsel, "join")
    press(counsel, "Continue with Company login")
    at_provider(counsel, "c1")
    look(counsel, "set-up-required")
    press(counsel, "Confirm with Company login")
    at_provider(counsel, "c1")
    app = App(counsel.get_by_label("Key", exact=True).input_value())
    fill(counsel, Code=app.code())
    press(counsel, "Turn on")
    press(counsel, "I have kept them")
    expect(counsel.get_by_role("heading", name="Waiting for you")).to_be_visible()
    counsel.goto("/accounts/sso/confirm/")
    at_provider(counsel, "c1")
    look(counsel, "account")
    counsel.goto("/accounts/logout/")
    counsel.get_by_role("main").get_by_role("button", name="Sign out").click()
    return app


def start_a_purchase_for_counsel(installation, admin):
    admin.goto("/accounts/")
    fill(admin, What_it_is_for="Starting a purchase")
    press(admin, "Create token")
    token = admin.get_by_label("API token").input_value()
    body = {"title": "Tote picking", "starter": "teleoperated"}
    status, purchase = installation.request("POST", "/api/v1/purchases/", token=token, body=body)
    assert status == 201, purchase
    admin.goto(f"/purchases/{purchase['id']}/team/")
    admin.get_by_label("Person").select_option(label="Counsel")
    admin.get_by_role("checkbox", name="Lead").first.check()
    press(admin, "Add to the team")


def sign_in_from_the_mail(look, mail_about, counsel, app):
    counsel.goto(step := mail_about("Write and publish the spec"))
    look(counsel, "sign-in")
    press(counsel, "Sign in with Company login")
    at_provider(counsel, "c1")
    look(counsel, "code")
    fill(counsel, Code=app.code())
    press(counsel, "Sign in")
    expect(counsel).to_have_url(step)


def reset_the_factor_while_the_provider_is_down(provider, look, mail_about, admin, counsel):
    press(admin, "People")
    press(admin, "Counsel")
    look(admin, "person")
    press(admin, "Reset the second factor")
    look(admin, "reset")
    press(admin, "Reset the second factor")
    provider.stop()
    counsel.goto(mail_about("Your second factor was reset"))
    press(counsel, "Sign in with Company login")
    expect(counsel.get_by_text("provider is not answering")).to_be_visible()


def test_a_team_joins_with_single_sign_on_and_a_required_second_factor(
    workspace, provider, mail_server, new_page
):
    faults = []

    def look(page, name):
        faults.extend(looks.faults(page, name))

    def mail_about(words):
        def found():
            mails = [
                message_from_bytes(m.content, policy=policy.default) for m in mail_server.received
            ]
            return [mail.get_content() for mail in mails if words in mail["Subject"]]

        wait_for(found, f"mail about {words}")
        [text] = found()
        return re.search(r"http\S+", text)[0]

    with workspace.serve() as installation:
        admin, counsel = new_page(installation.url), new_page(installation.url)
        # The provider's page links a stylesheet on the internet.
        counsel.route(re.compile("^https://"), lambda route: route.abort())

        set_up_and_require_a_second_factor(look, installation, admin)
        app = join_through_the_provider(provider, look, mail_about, counsel)
        start_a_purchase_for_counsel(installation, admin)
        sign_in_from_the_mail(look, mail_about, counsel, app)
        reset_the_factor_while_the_provider_is_down(provider, look, mail_about, admin, counsel)

    assert faults == []
