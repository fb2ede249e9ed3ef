"""Every role on every route with every method, against table.txt."""

import copy
import html
import re
from pathlib import Path

import pytest
from django.core.cache import cache
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from core import pdf
from tengate.dashboard.overview import overviews
from tengate.limited_roles import OWN_ACCOUNT
from tests.access import guards
from tests.api import contract

# A crawl would count as covered what no test looks at.
pytestmark = [pytest.mark.django_db, pytest.mark.no_cover]

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
ROLES = (
    "nobody",
    "vendor",
    "outsider",
    "admin",
    "viewer",
    "reviewer",
    "scorer",
    "approver",
    "lead",
)
LIMITED = ("finance", "counsel")
SECRET_NOTE = "calibration log looks copied"


def read_table():
    """A row that ends in `+finance` or `+counsel` lets that role in. Any other shuts it out."""
    lines = Path(__file__).with_name("table.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return [
        (route, method, scene, read_cells(cells))
        for route, methods, scene, *cells in rows
        for method in methods.split(",")
    ]


def read_cells(cells):
    found = dict(zip(ROLES, cells[: len(ROLES)], strict=True))
    marks = set(cells[len(ROLES) :])
    assert marks <= {f"+{role}" for role in LIMITED}, marks
    return found | {role: "ok" if f"+{role}" in marks else "403" for role in LIMITED}


def read_routes(patterns=None, namespace="", parameters=()):
    """Each route's name, with the names of its parameters."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        names = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            prefix = f"{entry.namespace}:" if entry.namespace else ""
            yield from read_routes(entry.url_patterns, namespace + prefix, names)
        else:
            yield f"{namespace}{entry.name}", names


TABLE = read_table()
ROUTES = dict(read_routes())


def person_of(world, role):
    # The second scorer is the one who has not submitted.
    return world.cast.accounts.get("scorer2" if role == "scorer" else role)


class Visitor:
    """One role's browser and API token. Each request is undone afterwards."""

    def __init__(self, world, role, account=None):
        self.world, self.role, self.account = world, role, account or person_of(world, role)
        self.client = Client()
        if self.account:
            self.client.force_login(self.account.person)
        self.cookies = copy.deepcopy(self.client.cookies)

    def send(self, route, method, scene):
        values = self.world.scenes.get(scene, {})
        path = reverse(route, kwargs={name: values[name] for name in ROUTES[route]})
        headers, self.client.cookies = {}, copy.deepcopy(self.cookies)
        if route.startswith("api:"):
            self.client.cookies.clear()
            if self.account:
                headers["Authorization"] = f"Bearer {self.account.token}"
        elif self.role == "vendor":
            unlocked = self.world.vendor_cookies
            self.client.cookies = copy.deepcopy(unlocked.get(values.get("token"), self.cookies))
        with transaction.atomic():
            response = self.client.generic(method, path, headers=headers)
            response.body = b"".join(response) if response.streaming else response.content
            transaction.set_rollback(True)
        return response


def outcome(response):
    """An empty form or body is often refused with 400. That comes after being let in."""
    status, target = response.status_code, response.get("Location", "")
    asks_who = "/accounts/login/?next=" in target or target.endswith("/passphrase/")
    if status == 401 or (asks_who and response.resolver_match.url_name != "portal_leave"):
        return "401"
    return "ok" if status < 400 or status in (400, 409) else str(status)


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture(autouse=True)
def quick_pdfs(monkeypatch):
    """Who gets a PDF is the question here. Drawing them has its own tests, and takes seconds."""
    monkeypatch.setattr(pdf, "render", lambda *args, **kwargs: b"%PDF")
    monkeypatch.setattr(pdf, "count_pages", lambda *args, **kwargs: 1)


def test_the_table_lists_every_route_and_no_other():
    names = [name for name, _ in read_routes()]

    assert sorted(names) == sorted({route for route, *_ in TABLE})


def test_a_method_that_the_table_does_not_list_is_not_allowed(world):
    visitors = {role: Visitor(world, role) for role in ROLES}
    listed = {(route, method) for route, method, *_ in TABLE}
    allowed = []
    for route, (scene, cells) in {route: rest for route, _, *rest in TABLE}.items():
        visitor = visitors[next((role for role in reversed(ROLES) if cells[role] == "ok"), "lead")]
        for method in METHODS:
            if (route, method) not in listed and visitor.send(
                route, method, scene
            ).status_code != 405:
                allowed.append(f"{route} {method}")

    assert not allowed, "\n".join(allowed)


@pytest.mark.parametrize("role", ROLES)
def test_each_role_gets_what_the_table_says(world, role):
    visitor, wrong = Visitor(world, role), []
    for route, method, scene, cells in TABLE:
        response = visitor.send(route, method, scene)
        if outcome(response) != cells[role]:
            wrong.append(f"{route} {method} ({scene}): {outcome(response)}, not {cells[role]}")
        wrong += [f"{route} {method} {fault}" for fault in guards.faults(response, route, role)]
        if SECRET_NOTE.encode() in response.body:
            wrong.append(f"{route} {method} ({scene}) shows the first scorer's sealed note")

    assert not wrong, "\n".join(wrong)


def is_everybodys(world, route, scene, cells):
    """Whether the route needs no sign-in, or is about the person's own account."""
    if route.startswith("api:"):
        return cells["nobody"] == "ok"
    values = world.scenes.get(scene, {})
    view = resolve(reverse(route, kwargs={name: values[name] for name in ROUTES[route]})).func
    return route in OWN_ACCOUNT or not getattr(view, "login_required", True)


@pytest.mark.parametrize("leads_another", [False, True])
def test_finance_and_counsel_are_shut_out_unless_the_table_lets_them_in(world, leads_another):
    """One visitor holds all the roles that a row shuts out, so most rows take one request."""
    visitors, wrong = {}, []
    for route, method, scene, cells in TABLE:
        shut_out = tuple(role for role in LIMITED if cells[role] != "ok")
        if not shut_out or is_everybodys(world, route, scene, cells):
            continue
        if shut_out not in visitors:
            account = world.limited(shut_out, leads_another=leads_another)
            visitors[shut_out] = Visitor(world, "limited", account)
        expected = {"403"}
        if leads_another:
            # Outside these purchases they are a colleague like any other.
            expected = {"403", "404"} if cells["outsider"] == "404" else {cells["outsider"]}
        response = visitors[shut_out].send(route, method, scene)
        if outcome(response) not in expected:
            wrong.append(f"{route} {method} ({scene}): {outcome(response)} for {shut_out}")
        elif leads_another and any(title.encode() in response.body for title in world.titles):
            wrong.append(f"{route} {method} ({scene}) names a purchase to {shut_out}")

    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("role", LIMITED)
def test_a_limited_role_gets_what_the_table_lets_it_have_and_no_dead_link(world, role):
    visitor, wrong, links = Visitor(world, role, world.limited([role])), [], {}
    for route, method, scene, cells in TABLE:
        if cells[role] != "ok":
            continue
        response = visitor.send(route, method, scene)
        if outcome(response) != "ok":
            wrong.append(f"{route} {method} ({scene}): {outcome(response)}, not ok")
        wrong += [f"{route} {method} {fault}" for fault in guards.faults(response, route, role)]
        if SECRET_NOTE.encode() in response.body:
            wrong.append(f"{route} {method} ({scene}) shows the first scorer's sealed note")
        if route.startswith("api:") and method == "GET":
            wrong += [f"{route}: {fault}" for fault in contract.faults(response)]
        elif response.get("Content-Type", "").startswith("text/html"):
            found = re.findall(r'<a\s[^>]*?href="(/[^"#]*)', response.body.decode())
            links |= dict.fromkeys(map(html.unescape, found), route)
    for link, route in links.items():
        response = visitor.client.get(link, follow=True)
        response.getvalue()
        if response.status_code >= 400:
            wrong.append(f"{route} links to {link}, which gives {response.status_code}")

    assert len(links) > 8
    assert not wrong, "\n".join(wrong)


def test_each_answer_of_the_api_is_as_its_schema_says_and_no_row_of_a_list_queries(world):
    visitors, wrong = {role: Visitor(world, role) for role in ROLES}, []
    for route, method, scene, cells in TABLE:
        if route.startswith("api:") and method == "GET":
            role = next(role for role in reversed(ROLES) if cells[role] == "ok")
            with contract.queries_by_rows() as queries:
                response = visitors[role].send(route, method, scene)
            wrong += [f"{route}: {fault}" for fault in [*queries, *contract.faults(response)]]

    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("route", "scene"), [("evidence_download", "gates"), ("record_pdf", "signed")]
)
def test_the_guards_notice_a_file_that_is_served_carelessly(world, route, scene):
    response = Visitor(world, "lead").send(route, "GET", scene)
    response["Content-Security-Policy"] = "default-src *"
    del response["Content-Disposition"]

    assert list(guards.faults(response, route, "outsider")) == [
        "allows default-src *",
        "is a file outside the sandbox",
        "is a file but no attachment",
        "is a file for somebody without a role",
    ]


def test_the_sealed_note_is_there_for_its_author_to_see(world):
    response = Visitor(world, "scorer1").send("api:marks", "GET", "scoring")

    assert SECRET_NOTE.encode() in response.body


def test_the_demo_holds_a_purchase_at_each_stage(world):
    stages = {
        key: overview.current.stage if overview.purchase.is_open else "signed"
        for key, overview in zip(world.purchases, overviews(world.purchases.values()), strict=True)
    }

    assert stages == {key: key for key in world.purchases}
