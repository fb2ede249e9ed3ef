"""50 people save marks once a second, over HTTP, to `tengate serve` with 500 other purchases.

    python -m benchmarks.saving_marks [SECONDS]
    python -m tests.servers benchmarks.saving_marks     # on PostgreSQL and Redis

Ten scorers share each of five rounds of eight offers. A save posts an offer's whole form, as the
page does, with one more mark and note. Its time runs from when it was due, so a slow reply also
counts against the next. The run exits 1 if the target is missed, or a mark is not read back.
"""

import http.client
import json
import os
import random
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.test import Client
from django.urls import reverse

from benchmarks.scale import databases, seed
from core.models import User
from procurement.models import Role
from procurement.services import team
from scorecards.models import Round, Scorecard
from tests import cast as people
from tests.procurement import build as procurement
from tests.scorecards import build as scoring
from tests.system.installation import Installation, Workspace

PURCHASES, ROUNDS, SCORERS_A_ROUND, TARGET_MS = 500, 5, 10, 250


class Scorer:
    def __init__(self, person: User, round: Round, offers: list[int]) -> None:
        self.person, client = person, Client()
        client.force_login(person)
        self.cookies = {name: morsel.value for name, morsel in client.cookies.items()}
        self.paths = {pk: reverse("marks_by_offer", args=[round.pk, pk]) for pk in offers}
        self.cells = [(pk, key) for pk in offers for key in scoring.KEYS]
        self.forms: dict[int, dict[str, object]] = {pk: {"revision": 0} for pk in offers}
        self.acknowledged: dict[tuple[int, str], dict[str, object]] = {}
        self.times: list[float] = []
        self.refused: list[int] = []

    def open_page(self, url: str) -> None:
        self.browser = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        reply, _ = self._send("GET", next(iter(self.paths.values())))
        assert reply.status == 200, reply.status
        name, _, token = reply.headers["Set-Cookie"].partition(";")[0].partition("=")
        self.cookies[name] = token
        self.browser.close()

    def work(self, start: float, seconds: int) -> None:
        for second in range(seconds):
            time.sleep(max(start + second - time.perf_counter(), 0))
            self._save(*self.cells[second % len(self.cells)], second)
            self.times.append(1000 * (time.perf_counter() - start - second))
        self.browser.close()

    def lost(self) -> int:
        drafts = dict(Scorecard.objects.filter(scorer=self.person).values_list("offer", "draft"))
        return sum(drafts[pk].get(key) != given for (pk, key), given in self.acknowledged.items())

    def _save(self, offer: int, key: str, second: int) -> None:
        given = {"mark": second % 6, "note": f"{self.person} noted this in second {second}"}
        form = self.forms[offer]
        form |= {f"{offer}.{key}.{name}": value for name, value in given.items()}
        form["csrfmiddlewaretoken"] = self.cookies[settings.CSRF_COOKIE_NAME]
        blank = {f"{offer}.{each}.note": "" for each in scoring.KEYS}
        reply, body = self._send("POST", self.paths[offer], urlencode(blank | form).encode())
        if reply.status == 200:
            form["revision"] = json.loads(body)["revision"]
            self.acknowledged[offer, key] = given
        else:
            self.refused.append(reply.status)

    def _send(self, method: str, path: str, form: bytes | None = None) -> tuple:
        headers = {"Cookie": "; ".join(f"{name}={it}" for name, it in self.cookies.items())}
        if form:
            headers |= {"X-Autosave": "1", "Content-Type": "application/x-www-form-urlencoded"}
        self.browser.request(method, path, form, headers)
        reply = self.browser.getresponse()
        return reply, reply.read()


def start_rounds() -> list[Scorer]:
    cast = people.Cast(**{key: User.objects.get(name=name) for key, name in people.NAMES.items()})
    scorers = []
    for number in range(ROUNDS):
        purchase = scoring.locked(cast, title=f"Under load {number}")
        names = [f"Vendor {n}" for n in range(seed.OFFERS)]
        offers = [procurement.offer(cast, purchase, name) for name in names]
        panel = [
            User.objects.create(name=f"Scorer {number}.{n}", email=f"s{number}.{n}@example.com")
            for n in range(SCORERS_A_ROUND)
        ]
        for person in panel:
            team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=[Role.SCORER])
        round = scoring.start_round(cast, purchase, offers, panel)
        scorers += [Scorer(person, round, [offer.pk for offer in offers]) for person in panel]
    return scorers


def run(scorers: list[Scorer], installation: Installation, seconds: int) -> float:
    """Returns the processor seconds that the web server took."""
    for scorer in scorers:
        scorer.open_page(installation.url)
    web = installation.processes("web")
    before = sum(sum(each.cpu_times()[:2]) for each in web)
    # Long enough for the workers to have started.
    start, chance = time.perf_counter() + 3, random.Random(0)
    with ThreadPoolExecutor(len(scorers)) as pool:
        for done in [pool.submit(it.work, start + chance.random(), seconds) for it in scorers]:
            done.result()
    return sum(sum(each.cpu_times()[:2]) for each in web) - before


def main(seconds: int) -> int:
    with (
        databases.filled(databases.Seed(), PURCHASES) as database,
        tempfile.TemporaryDirectory() as folder,
    ):
        scorers = start_rounds()
        databases.summarise()
        database.close()
        workspace = Workspace(Path(folder))
        shutil.copytree(settings.DATA_DIR / "keys", Path(folder, "data", "keys"))
        workspace.env |= {"DATABASE_URL": database.url, "TENGATE_SECRET_KEY": settings.SECRET_KEY}
        workspace.env["REDIS_URL"] = os.environ.get("REDIS_URL", "")
        with workspace.serve() as installation:
            busy = run(scorers, installation, seconds)
        lost = sum(scorer.lost() for scorer in scorers)
    times = [ms for scorer in scorers for ms in scorer.times]
    refused = [status for scorer in scorers for status in scorer.refused]
    read = sum(len(scorer.acknowledged) for scorer in scorers) - lost
    cuts = quantiles(times, n=100)
    print(f"{len(times)} saves: {len(refused)} refused {sorted(set(refused)) or ''}")
    print(f"{1000 * busy / len(times):.1f} ms of the web server's processor time for each")
    print(f"{read} marks read back, {lost} lost")
    print(f"median {cuts[49]:.0f} ms, 95th percentile {cuts[94]:.0f} ms, most {max(times):.0f} ms")
    return int(bool(lost or refused) or cuts[94] >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 60))
