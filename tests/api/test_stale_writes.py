"""Of two people who read the same thing and then change it, the second is told so.

Drafts, gates, flags, costs, marks, plans and debriefs are tried with their own stages.
"""

import re

from tests.pilots import build as pilots
from tests.procurement import build
from tests.scorecards import build as scorecards


def revision_on(browser, page):
    return int(re.search(r'name="revision" value="(\d+)"', browser.get(page).text)[1])


def race(api, web, person, *, page, path, method, change, late):
    """A form is opened, a script makes `change`, and then both send what they had read."""
    browser, script, path = web(person), api(person), f"/api/v1/{path}"
    shown = revision_on(browser, page)
    assert script.get(path).json()["revision"] == shown
    send = getattr(script, method)

    first = send(path, change[0] | {"revision": shown})
    by_script = send(path, change[1] | {"revision": shown})
    by_page = browser.post(page, late | {"revision": shown})

    assert first.status_code < 300, first.content
    assert (by_script.status_code, by_script.json()["error"]["code"]) == (409, "stale")
    assert "was changed elsewhere after you opened it" in by_page.text
    again = send(path, change[1] | {"revision": first.json()["revision"]})
    assert again.status_code < 300, again.content


def test_settings_roles_contacts_assignments_and_accounts(cast, api, web):
    purchase = build.locked(cast)
    own, offer = f"purchases/{purchase.pk}/", f"offers/{build.offer(cast, purchase).pk}/"
    member, person = f"{own}team/{cast.viewer.pk}/", f"people/{cast.viewer.pk}/"
    gates = [{"assignments": [{"gate": 7, "person": pk}]} for pk in (cast.viewer.pk, None)]

    titles = [{"title": "Bins"}, {"title": "Crates"}]
    roles = [{"roles": ["reviewer"]}, {"roles": ["approver"]}]
    contacts = [{"contact_name": "Sales"}, {"contact_name": "Legal"}]
    names = [{"name": name, "is_admin": False} for name in ("Counsel", "Finance")]
    for actor, page, path, method, change, late in [
        (cast.lead, f"{own}settings/", own, "patch", titles, titles[1]),
        (cast.lead, member, member, "put", roles, roles[1]),
        (cast.lead, f"{offer}contact/", offer, "put", contacts, contacts[1]),
        (cast.lead, f"{own}gates/assign/", f"{own}gate-assignments/", "patch", gates, {}),
        (cast.admin, person, person, "put", names, {"name": "Finance"}),
    ]:
        options = {"path": path, "method": method, "change": change, "late": late}
        race(api, web, actor, page=f"/{page}", **options)


def test_the_shortlist(cast, api, web):
    purchase = scorecards.example(cast)[0]
    own = f"purchases/{purchase.pk}/"
    ranking = api(cast.lead).get(f"/api/v1/{own}ranking/").json()["offers"]
    change = [{"offers": [row["offer"]]} for row in ranking if row["rank"]]

    options = {"path": f"{own}shortlist/", "method": "put", "change": change, "late": change[1]}
    race(api, web, cast.lead, page=f"/{own}ranking/", **options)


def test_the_counts_of_the_later_stages(cast, api, web):
    pilot = pilots.reported(cast, pilots.planned(cast, pilots.offer(cast), yield_tree=True))
    path = f"deliveries/{pilot.pk}/breakdown/"
    change = [{"counts": {"perception": {"hits": hits, "total": 90}}} for hits in (45, 60)]
    late = {"interaction_in": 90, "interaction_out": 80}

    options = {"path": path, "method": "post", "change": change, "late": late}
    race(api, web, cast.lead, page=f"/{path}counts/", **options)

    assert [row.came_out for row in pilot.stage_counts.all()] == [45, 60]


def test_a_finding_collides_only_with_another_on_the_same_condition(cast, api, web):
    pilot = pilots.reported(cast, pilots.planned(cast, pilots.offer(cast), pipeline_gates=True))
    browser, script = web(cast.lead), api(cast.reviewer)
    page = f"/deliveries/{pilot.pk}/findings/consent/"
    path = f"/api/v1/deliveries/{pilot.pk}/pipeline/"
    shown = revision_on(browser, page)
    finding = {"condition": "consent", "holds": False, "note": "Two forms are missing"}

    first = script.post(path, finding)
    other = script.post(path, finding | {"condition": "flicker"})
    by_script = script.post(path, finding | {"holds": True})
    by_page = browser.post(page, {"holds": "yes", "note": "All there", "revision": shown})

    assert (first.status_code, other.status_code, by_script.status_code) == (200, 200, 409)
    assert "was changed elsewhere after you opened it" in by_page.text
    assert "All there" in by_page.text
    assert not pilot.attestations.filter(holds=True).exists()
    latest = first.json()["revisions"]["consent"]
    assert revision_on(browser, page) == latest
    assert script.post(path, finding | {"holds": True, "revision": latest}).status_code == 200
