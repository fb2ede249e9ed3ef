import pytest
from django.core.exceptions import PermissionDenied

from core.errors import DomainError
from core.services import audit, jobs, people
from procurement import access
from procurement.models import Purchase, Role
from procurement.services import specs, team
from tests.procurement import build

START = {"title": "Kitchens", "starter": "egocentric", "approach": "rfp", "currency": "eur"}


def test_whoever_starts_a_purchase_leads_it(cast, web):
    reply = web(cast.outsider).post("/purchases/start/", START)

    purchase = Purchase.objects.get()
    assert reply["Location"] == f"/purchases/{purchase.pk}/spec/edit/"
    assert purchase.team == {cast.outsider: [Role.LEAD]}
    assert (purchase.currency, purchase.spec_draft.document.needs_actions) == ("EUR", False)
    assert len(purchase.bank.questions) == 15


def test_an_unknown_currency_is_named(cast, api):
    reply = api(cast.lead).post("/api/v1/purchases/", START | {"currency": "EUX"})

    assert reply.json()["error"]["fields"] == {
        "currency": "“EUX” is not a currency code, such as USD, EUR or JPY."
    }


def test_the_approach_cannot_be_changed_to_dodge_a_stage(cast, api):
    client = api(cast.lead)
    fresh, locked = (
        f"/api/v1/purchases/{p.pk}/" for p in (build.started(cast), build.locked(cast))
    )

    def change(path, **values):
        return client.patch(path, values | {"revision": client.get(path).json()["revision"]}).json()

    assert change(fresh, approach="informal")["approach"] == "informal"
    assert "are fixed" in change(locked, approach="informal")["error"]["message"]
    renamed = change(locked, title="Totes")
    assert (renamed["title"], renamed["approach"]) == ("Totes", "pilot_first")


def test_cancelling_stops_jobs_and_every_later_change(cast, web):
    purchase = build.started(cast)
    job = jobs.enqueue(task="example", label="Reading", args={}, chain_id=purchase.chain_id)

    page = web(cast.lead).post(
        f"/purchases/{purchase.pk}/cancel/", {"reason": "The budget was cut"}, follow=True
    )

    job.refresh_from_db()
    assert job.state == "cancelled"
    assert "The reason: The budget was cut" in page.text
    assert "Next step" not in page.text
    with pytest.raises(DomainError, match="was cancelled"):
        specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    assert audit.first_fault(purchase.chain_id) is None


def test_one_person_can_hold_several_roles_and_lose_them(cast, web, api):
    purchase, client = build.started(cast), web(cast.lead)
    member = f"/purchases/{purchase.pk}/team/{cast.outsider.pk}/"

    roles = {"person": cast.outsider.pk, "roles": ["approver", "scorer"]}
    client.post(f"/purchases/{purchase.pk}/team/", roles)
    assert access.roles(cast.outsider, purchase) == {Role.SCORER, Role.APPROVER}
    script = api(cast.lead)
    change = script.get(f"/api/v1{member}").json() | {"roles": ["viewer"]}
    assert script.put(f"/api/v1{member}", change).json()["roles"] == ["viewer"]
    client.post(member, {})

    assert web(cast.outsider).get(purchase.get_absolute_url()).status_code == 404
    assert [entry.summary for entry in purchase.chain.entries.all()][-3:] == [
        "gave Outsider the role of scorer and approver",
        "gave Outsider the role of viewer",
        "removed Outsider from the team",
    ]


def test_a_purchase_keeps_a_lead(cast):
    purchase = build.started(cast)

    with pytest.raises(DomainError, match="needs a lead"):
        team.set_roles(actor=cast.lead, purchase=purchase, person=cast.lead, roles=[Role.VIEWER])


def test_a_service_authorises_against_the_database_not_the_page_that_was_open(cast):
    purchase = build.started(cast)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=[Role.LEAD])
    as_read = access.purchase(cast.viewer, purchase.pk, Role.LEAD)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=[Role.VIEWER])

    with pytest.raises(PermissionDenied, match="lead role"):
        specs.publish(actor=cast.viewer, purchase=as_read, revision=1)


def test_an_administrator_appoints_a_lead_only_when_none_is_left(cast, web):
    purchase, client = build.started(cast), web(cast.admin)
    path = f"/people/leaderless/{purchase.pk}/"
    assert client.post(path, {"person": cast.admin.pk}).status_code == 404
    assert purchase.title not in client.get("/people/").text

    people.set_active(actor=cast.admin, person=cast.lead, active=False)
    assert purchase.title in client.get("/people/").text
    client.post(path, {"person": cast.viewer.pk})

    assert purchase.holders(Role.LEAD) == [cast.viewer]
    assert "as administrator" in purchase.chain.entries.last().summary


def test_a_purchase_is_found_by_its_title_among_ones_own(cast, web):
    for title in ("Tote picking", "Cable routing"):
        build.started(cast, title=title)

    found = web(cast.viewer).get("/purchases/", {"search": "TOTE"}).text

    assert ("Tote picking" in found, "Cable routing" in found) == (True, False)
    assert "Tote picking" not in web(cast.outsider).get("/purchases/", {"search": "tote"}).text


def test_the_team_page_says_which_roles_are_still_needed(cast, web):
    purchase = build.started(cast)
    path = f"/purchases/{purchase.pk}/team/"
    assert "still needs" not in web(cast.lead).get(path).text

    for person in (cast.scorer2, cast.approver):
        team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=[])

    assert "still needs a second scorer and an approver." in web(cast.lead).get(path).text
