import re

import pytest
from click.testing import CliRunner
from django.test import Client

from core import access
from core.errors import DomainError
from core.services import people, second_factor
from decisions.services import sealing
from procurement.services import team
from tengate.cli import main
from tests.cast import PASSWORD
from tests.core.sign_in import App, after_password, enrol, signed_in
from tests.decisions import build as decisions
from tests.procurement import build

SET_UP, CODE = "/accounts/second-factor/", "/accounts/login/code/"
NEW_PASSWORD = "a new pass phrase"


def opens(person, code, password=PASSWORD):
    client = after_password(person, password)
    client.post(CODE, {"code": code})
    return signed_in(client)


@pytest.fixture
def required(cast):
    enrol(cast.admin)
    second_factor.set_required(actor=cast.admin, required=True)


def test_setting_up_needs_the_password_and_a_code_and_ends_other_sessions(cast, web):
    here, elsewhere = web(cast.lead), web(cast.lead)
    key = here.get(SET_UP).context["key"]
    app = App(key)
    right = {"password": PASSWORD, "first_code": app.code()}

    assert "not your password" in here.post(SET_UP, right | {"password": "a guess"}).text
    refused = here.post(SET_UP, right | {"first_code": "12345"})
    assert "does not match" in refused.text
    assert refused.context["key"] == key
    assert not access.has_second_factor(cast.lead)
    codes = here.post(SET_UP, right).context["codes"].splitlines()

    assert len(set(codes)) == 10
    assert (signed_in(here), signed_in(elsewhere)) == (True, False)
    assert not signed_in(after_password(cast.lead))
    assert opens(cast.lead, app.code())
    assert opens(cast.lead, codes[0])
    assert "9 recovery codes left" in here.get("/accounts/").text


def test_each_code_works_once_and_only_for_its_owner(cast):
    app, other = enrol(cast.lead), enrol(cast.viewer)

    for code in (app.code(), app.recovery[0]):
        assert [opens(cast.lead, code), opens(cast.lead, code)] == [True, False]
    assert not opens(cast.lead, other.code())


def test_guessing_codes_is_rate_limited(cast):
    app, client = enrol(cast.lead), after_password(cast.lead)
    for _ in range(5):
        assert "That code is wrong" in client.post(CODE, {"code": "1"}).text

    assert "Too many failed attempts" in client.post(CODE, {"code": app.code()}).text
    assert not signed_in(client)


def test_a_sign_in_that_waits_for_its_code_can_be_left_or_cut_short(cast):
    app = enrol(cast.lead)
    left, waiting = after_password(cast.lead), after_password(cast.lead)
    assert "Enter your code" in waiting.post(CODE, {}, follow=True).text

    left.post("/accounts/logout/")
    assert left.get("/accounts/login/").status_code == 200
    people.set_active(actor=cast.admin, person=cast.lead, active=False)
    waiting.post(CODE, {"code": app.code()})
    assert "_auth_user_id" not in waiting.session


def test_neither_kind_of_password_reset_gets_round_it(cast, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    app, by_link, by_mail = enrol(cast.lead), Client(), Client()

    link = team.reset_password(actor=cast.admin, person=cast.lead)
    reply = by_link.post(f"/accounts/join/{link.token}/", {"password": NEW_PASSWORD})
    assert (reply["Location"], signed_in(by_link)) == (CODE, False)
    by_link.post(CODE, {"code": app.code()})
    assert signed_in(by_link)

    by_mail.post("/accounts/password/reset/", {"email": cast.lead.email})
    form = by_mail.get(re.search(r"/accounts/\S+", mailoutbox[0].body)[0])["Location"]
    by_mail.post(form, {"password1": PASSWORD, "password2": PASSWORD})
    assert (signed_in(by_mail), signed_in(after_password(cast.lead))) == (False, False)
    assert opens(cast.lead, app.recovery[0])


def test_renewing_the_codes_and_removing_it_need_both_factors(cast, web):
    app = enrol(cast.lead)
    client, proof = web(cast.lead), {"password": PASSWORD, "code": app.recovery[0]}
    for path in ("codes/", "remove/"):
        assert "That code is wrong" in client.post(SET_UP + path, proof | {"code": "1"}).text
        assert "not your password" in client.post(SET_UP + path, proof | {"password": "x"}).text

    new = client.post(SET_UP + "codes/", proof).context["codes"].splitlines()
    assert not opens(cast.lead, app.recovery[1])
    client.post(SET_UP + "remove/", proof | {"code": new[0]})

    assert signed_in(after_password(cast.lead))


def test_an_administrator_requires_it_only_once_they_have_their_own(cast, api):
    script, body = api(cast.admin), {"second_factor_required": True}
    assert "your own" in script.put("/api/v1/sign-in-policy/", body).json()["error"]["message"]

    enrol(cast.admin)

    assert script.put("/api/v1/sign-in-policy/", body).json() == body
    assert api(cast.lead).get("/api/v1/me/").status_code == 403


def test_where_it_is_required_nothing_else_works_until_it_is_set_up(cast, required, web, api):
    client, script = web(cast.lead), api(cast.lead)

    for path in ("/", "/accounts/", "/accounts/password/change/"):
        assert client.get(path)["Location"] == f"{SET_UP}?next={path}"
    for reply in (client.get("/api/v1/me/"), script.get("/api/v1/me/")):
        assert reply.status_code == 403
        assert "needs a second factor" in reply.json()["error"]["message"]
    form = {"name": "Typed before", "days": 1, "form_author": cast.lead.pk}
    detour = client.post("/accounts/", form)["Location"]
    assert cast.lead.api_tokens.count() == 1

    code = App(client.get(detour).context["key"]).code()
    done = client.post(detour, {"password": PASSWORD, "first_code": code})

    assert "Typed before" in client.get(done.context["next"]).text
    assert script.get("/api/v1/me/").status_code == 200


def test_the_requirement_holds_for_newcomers_until_it_is_lifted(cast, required, web, client):
    link = people.invite(actor=cast.admin, name="Counsel", email="counsel@example.com").link

    reply = client.post(f"/accounts/join/{link.token}/", {"password": NEW_PASSWORD}, follow=True)

    assert "Your organisation requires" in reply.text
    assert "8 people have not set it up" in web(cast.admin).get("/people/").text
    web(cast.admin).post("/people/second-factor/", {"required": "no"})
    assert signed_in(client)


def test_a_reset_ends_sessions_and_tokens_and_reaches_the_record(
    cast, web, api, settings, run_jobs, mailoutbox
):
    decision = decisions.proposed(cast, *decisions.informal(cast))
    settings.MAIL_IS_SET_UP = True
    enrol(cast.approver)
    session, script = web(cast.approver), api(cast.approver)

    web(cast.admin).post(f"/people/{cast.approver.pk}/second-factor-reset/")
    run_jobs()

    assert (signed_in(session), script.get("/api/v1/me/").status_code) == (False, 401)
    assert signed_in(after_password(cast.approver))
    [event] = sealing.snapshot(decision).signing_events
    assert (event.by, event.summary) == ("Administrator", "reset the second factor of Approver")
    assert [mail.to for mail in mailoutbox] == [[cast.approver.email]]


def test_an_administrators_own_is_reset_by_the_operator_and_not_by_themselves(cast):
    purchase = build.started(cast)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.admin, roles=["viewer"])
    enrol(cast.admin)
    with pytest.raises(DomainError, match="ask another administrator"):
        team.reset_second_factor(actor=cast.admin, person=cast.admin)

    done, again = (
        CliRunner().invoke(main, ["reset-second-factor", cast.admin.email]) for _ in "12"
    )

    assert (done.exit_code, again.exit_code) == (0, 2)
    assert "has no second factor" in again.stderr
    assert purchase.chain.entries.last().actor_name == "The server's operator"


@pytest.mark.parametrize("way", ["page", "api"])
def test_a_signature_asks_for_it(cast, web, api, way):
    decision, app = decisions.proposed(cast, *decisions.informal(cast)), enrol(cast.approver)
    client, path = {
        "page": (web(cast.approver), f"/decisions/{decision.pk}/sign/"),
        "api": (api(cast.approver), f"/api/v1/decisions/{decision.pk}/signatures/"),
    }[way]
    body, code = {"content_hash": decision.content_hash}, app.code()

    for proof in ({"password": PASSWORD}, {"password": PASSWORD, "code": "1"}, {"code": code}):
        client.post(path, body | proof)
    assert not decision.approvals.exists()

    client.post(path, body | {"password": PASSWORD, "code": code})
    assert decision.approvals.get().signed
