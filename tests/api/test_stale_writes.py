"""Of two people who read the same thing and then change it, the second is told so.

Drafts, gates, flags, costs, marks, plans and debriefs are tried with their own stages.
"""

import re

from tests.procurement import build
from tests.scorecards import build as scorecards


def race(api, web, person, *, page, path, method, change, late):
    """A form is opened, a script makes `change`, and then both send what they had read."""
    browser, script, path = web(person), api(person), f"/api/v1/{path}"
    shown = int(re.search(r'name="revision" value="(\d+)"', browser.get(page).text)[1])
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
