"""Every page that the access table lists, in a real browser, on the demo's purchases."""

from django.test import override_settings
from django.urls import reverse

from tests import looks
from tests.access.test_routes import ROUTES, TABLE, person_of
from tests.access.world import World
from tests.browser import enter

#: Each page is seen by the first of these who may.
READERS = ("nobody", "vendor", "lead", "scorer", "approver", "reviewer", "admin")
#: These also see the pages that hold their own work.
ALSO = {"home": READERS[3:], "scoring": ["scorer"], "decision": ["approver"]}


def visits():
    for route, method, scene, cells in TABLE:
        if method == "GET" and not route.startswith("api:"):
            first = [role for role in READERS if cells[role] == "ok"][:1]
            for role in (*first, *ALSO.get(route, ())):
                yield route, scene, role


def test_no_page_has_a_serious_axe_finding_or_is_wider_than_a_phone(
    live_server, transactional_db, new_page, tmp_path
):
    with override_settings(DATA_DIR=tmp_path):
        world, faults, seen = World(), [], set()
        pages = {role: new_page(live_server.url) for role in READERS}
        for role, page in pages.items():
            if account := person_of(world, role):
                enter(page, live_server.url, account.person)

        for route, scene, role in visits():
            page, values = pages[role], world.scenes.get(scene, {})
            if role == "vendor":
                cookies = world.vendor_cookies[values["token"]]
                page.context.add_cookies(
                    [
                        {"name": k, "value": v.value, "url": live_server.url}
                        for k, v in cookies.items()
                    ]
                )
            path = reverse(route, kwargs={name: values[name] for name in ROUTES[route]})
            reply = page.request.get(path)
            assert reply.status < 500, path
            # Downloads and fragments are no pages, and several routes may lead to one page.
            if b"<!DOCTYPE html>" in reply.body()[:100] and (role, reply.url) not in seen:
                seen.add((role, reply.url))
                page.goto(path)
                if route == "api_docs":
                    page.locator(".opblock-tag").first.click()
                faults += looks.faults(page, f"{route}-{scene}-{role}")

    assert len(seen) > 120
    assert not faults, "\n".join(faults)


def test_a_faint_and_overwide_page_is_caught(new_page):
    page = new_page("about:blank")
    page.set_content('<p style="width: 600px; color: #eee; background: #fff">Too faint</p>')

    found = " ".join(looks.faults(page, "example"))

    assert "pixels wider than the screen" in found
    assert "contrast" in found
