"""Every page's queries and server time, at 50 purchases and at 500, side by side.

    python -m benchmarks.pages [ROUTE ...]
    python -m tests.servers benchmarks.pages     # on PostgreSQL and Redis

A page is asked for by the lead, who is in every purchase, or else by a role that may see it, and
in whichever purchase it is slowest. The run exits 1 if a target is missed.
"""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import median

from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from benchmarks.scale import databases
from core.models import User
from core.services import audit
from procurement.models import Purchase
from tests.access.test_routes import ROUTES, TABLE

SIZES, FEW, MANY = (50, 500), 3, 9
SLOWEST_MS, RATIO = 100, 1.5
ROLES = ("lead", "scorer", "approver", "reviewer", "admin", "vendor", "nobody")
#: The purchases that have most to show.
FULLEST = ("decision", "signed")
#: Drawing a PDF takes seconds; `seal_record` times that.
PDF = re.compile("pdf|decision_preview|record_bundle")


@dataclass
class Page:
    route: str
    role: str
    path: str
    values: dict[str, object]
    #: The first request of the process, which also compiles its templates.
    first_ms: float = 0
    note: str = ""
    queries: dict[int, int] = field(default_factory=dict)
    ms: dict[int, float] = field(default_factory=dict)
    changed_ms: float = 0

    @property
    def ratio(self) -> float:
        return self.ms[SIZES[1]] / self.ms[SIZES[0]]

    @property
    def misses(self) -> list[str]:
        slow = max(self.ms.values()) > SLOWEST_MS and self.note != "download"
        grows = len(set(self.queries.values())) > 1
        checks = {"queries": grows, "ratio": self.ratio > RATIO, "time": slow}
        return [name for name, missed in checks.items() if missed]


class Site:
    """One database, with a browser for each role."""

    def __init__(self, database: databases.Database, cookies: dict[str, dict[str, str]]) -> None:
        self.database, self.cookies = database, cookies
        self.clients = {role: Client() for role in ROLES}
        for role in ROLES[:-2]:
            # The second scorer is the one who has not submitted.
            email = f"{role.replace('scorer', 'scorer2')}@demo.example"
            self.clients[role].force_login(User.objects.get(email=email))
        for client in self.clients.values():
            client.get(reverse("health"))

    def get(self, page: Page) -> tuple[float, int, str]:
        """Milliseconds, queries, and what came if it was no page."""
        self.database.use()
        client, queries = self.clients[page.role], []
        if page.role == "vendor":
            client.cookies.load(self.cookies.get(page.values.get("token"), {}))
        with connection.execute_wrapper(lambda run, *query: queries.append(1) or run(*query)):
            start = time.perf_counter()
            response = client.get(page.path)
            if response.streaming:
                b"".join(response)
            ms = 1000 * (time.perf_counter() - start)
        if response.status_code != 200:
            return ms, len(queries), f"status {response.status_code}"
        return ms, len(queries), "" if "html" in response["Content-Type"] else "download"

    def change(self, page: Page) -> None:
        """As any change to the page's purchase would, or to a full one for a list."""
        self.database.use()
        with transaction.atomic():
            audit.lock(Purchase.objects.get(pk=page.values["purchase_id"]).chain_id)


def find_pages(site: Site, scenes: dict[str, dict], wanted: list[str]) -> Iterator[Page]:
    rows = {route: rest for route, method, *rest in TABLE if method == "GET"}
    for route, (scene, cells) in rows.items():
        if route.startswith("api:") or PDF.search(route) or (wanted and route not in wanted):
            continue
        role, names = next((role for role in ROLES if cells[role] == "ok"), None), ROUTES[route]
        if role is None:
            print(f"Left out, as nobody is let in with these settings: {route}")
            continue
        tried: dict[str, tuple[float, Page]] = {}
        for each in (scene, *FULLEST):
            values = {"purchase_id": scenes["decision"]["purchase_id"]} | scenes.get(each, {})
            if not values.keys() >= set(names):
                continue
            path = reverse(route, kwargs={name: values[name] for name in names})
            if path not in tried:
                page = Page(route, role, path, values)
                page.first_ms, _, page.note = site.get(page)
                tried[path] = page.first_ms if tried else site.get(page)[0], page
        _, page = max(tried.values(), key=lambda it: ("status" not in it[1].note, it[0]))
        page.first_ms = max(each.first_ms for _, each in tried.values())
        yield page


def measure(page: Page, sites: dict[int, Site]) -> None:
    """Medians of a few runs; of more for a page that is anywhere near a target."""
    times: dict[int, list[float]] = {size: [] for size in sites}
    for run in range(1, MANY + 1):
        for size, site in sites.items():
            ms, page.queries[size], _ = site.get(page)
            times[size].append(ms)
        page.ms = {size: median(each) for size, each in times.items()}
        if run >= FEW and page.ratio < 1.25 and max(page.ms.values()) < SLOWEST_MS * 0.8:
            break


def measure_after_a_change(page: Page, site: Site) -> None:
    """In the seconds before the worker has renewed the purchase's summary."""
    times: list[float] = []
    while not times or (len(times) < FEW and median(times) > SLOWEST_MS * 0.8):
        site.change(page)
        times.append(site.get(page)[0])
    page.changed_ms = median(times)


def report(pages: list[Page]) -> None:
    print(f"\n{'':<28}{'queries':^10}{'median ms':^12}{'':>7}{'after a':>9}{'first in':>9}")
    print(f"{'':<28}{'50  500':>9}{'50   500':>12}{'ratio':>8}{'change':>9}{'process':>9}")
    for page in sorted(pages, key=lambda page: -max(page.ms.values())):
        counts = "".join(f"{count:>5}" for count in page.queries.values())
        times = "".join(f"{ms:>6.0f}" for ms in page.ms.values())
        rest = f"{page.ratio:>8.2f}{page.changed_ms:>9.0f}{page.first_ms:>9.0f}"
        missed = "".join(f" MISSED: {name}" for name in page.misses)
        print(f"{page.route:<27}{counts}{times}{rest}  {page.note}{missed}".rstrip())
    print(f"{len(pages)} routes; the highest ratio is {max(page.ratio for page in pages):.2f}")
    shown = [page for page in pages if not page.note]
    for when, times in {
        "with fresh summaries": [max(page.ms.values()) for page in shown],
        "straight after a change": [page.changed_ms for page in shown],
        "first in the process": [page.first_ms for page in shown],
    }.items():
        over = sum(ms > SLOWEST_MS for ms in times)
        print(f"{len(shown)} pages {when}: median {median(times):.0f} ms, {over} over {SLOWEST_MS}")


def main(wanted: list[str]) -> int:
    seed, sites = databases.Seed(), {}
    with ExitStack() as stack:
        for size in SIZES:
            database = stack.enter_context(databases.filled(seed, size))
            print(f"{size} purchases: summarising all takes {databases.summarise():.1f} s")
            databases.check_copies()
            sites[size] = Site(database, seed.scenes["cookies"])
        pages = list(find_pages(sites[SIZES[0]], seed.scenes["values"], wanted))
        for page in pages:
            measure(page, sites)
        for page in pages:
            measure_after_a_change(page, sites[SIZES[1]])
    report(pages)
    return int(any(page.misses for page in pages))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
