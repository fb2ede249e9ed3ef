"""`tengate serve`, idle and under 200 signed-in people, beside another checkout's.

    python -m benchmarks.serving OTHER/.venv/bin/tengate [--seconds 30] [--idle 60] [--people 200]
    python -m tests.servers benchmarks.serving ...     # on PostgreSQL and Redis

Each program in turn is left idle, then used by people who each act every two seconds, and then by
the same people without a pause, which shows how much it can serve. A person waits for one reply
before the next request. The run exits 1 if a target is missed.
"""

import argparse
import http.client
import json
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode, urlsplit

import psutil

from tests.system.installation import TENGATE, Installation, Workspace, empty_workspace

#: Out of 100 actions. A comment makes its purchase's summary stale.
MIX = {
    "home": 15,
    "purchases": 10,
    "purchase": 20,
    "offers": 5,
    "comparison": 10,
    "scoring": 5,
    "marks_by_offer": 10,
    "save a mark": 20,
    "comment": 5,
}
PACED, UNPACED = "every 2 s", "without a pause"
PAUSES = {PACED: 2, UNPACED: 0}
PATIENCE_SECONDS, SETTLE_SECONDS, TARGET_RATIO = 20, 15, 3


@dataclass
class Tally:
    #: When each successful request ended, and how long it took.
    served: list[tuple[float, float]] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)


class Browser:
    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE_SECONDS)
        self.headers: dict[str, str] = {}

    def send(self, path: str, body: str | None = None, **headers: str) -> bytes:
        method = "GET" if body is None else "POST"
        self.connection.request(method, path, body and body.encode(), self.headers | headers)
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status not in (200, 201):
            raise http.client.HTTPException(f"status {reply.status}")
        return content

    def act(self) -> None:
        self.send("/healthz")

    def work(self, start: float, end: float, pause: float) -> Tally:
        tally, due = Tally(), start
        with closing(self.connection):
            while (due := max(due, time.monotonic())) < end:
                time.sleep(max(due - time.monotonic(), 0))
                began, due = time.monotonic(), due + pause
                try:
                    self.act()
                    tally.served.append((now := time.monotonic(), now - began))
                except (OSError, http.client.HTTPException) as error:
                    tally.failures["connection" if isinstance(error, OSError) else "reply"] += 1
                    self.connection.close()
                    due = max(due, began + 1)
        return tally


class Person(Browser):
    def __init__(self, url: str, seed: int, session: str, paths: dict, cells: list[str]) -> None:
        super().__init__(url)
        self.chance, self.paths, self.cells = random.Random(seed), paths, cells
        csrf = secrets.token_hex(16)
        cookies = f"tengate_session={session}; tengate_csrf={csrf}"
        self.headers = {"Cookie": cookies, "X-CSRFToken": csrf}
        self.form = {f"{cell}.note": "" for cell in cells}
        self.revision: int | None = 0
        #: Each write carries a word of its own, which is looked for afterwards.
        self.acknowledged: set[str] = set()

    def act(self) -> None:
        [action] = self.chance.choices(list(MIX), list(MIX.values()))
        if action in self.paths:
            self.send(self.paths[action])
            return
        word = secrets.token_hex(6)
        if action == "comment":
            kind = {"Content-Type": "application/json"}
            self.send(self.paths["api:spec_comments"], json.dumps({"text": word}), **kind)
        else:
            self._save_mark(word)
        self.acknowledged.add(word)

    def _save_mark(self, word: str) -> None:
        path, cell = self.paths["marks_by_offer"], self.chance.choice(self.cells)
        if self.revision is None:
            # The last reply was lost, so the page is opened again.
            self.revision = int(re.search(rb'name="revision" value="(\d+)', self.send(path))[1])
        self.form[f"{cell}.note"] += f" {word}"
        self.form[f"{cell}.mark"] = str(self.chance.randrange(6))
        body, self.revision = urlencode(self.form | {"revision": self.revision}), None
        kind = {"Content-Type": "application/x-www-form-urlencoded", "X-Autosave": "1"}
        self.revision = json.loads(self.send(path, body, **kind))["revision"]


def cpu_seconds(site: Installation) -> float:
    """Of all its processes, with those that have ended."""
    total = 0.0
    for process in (psutil.Process(site.process.pid), *site.processes()):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def memory(site: Installation, when: str) -> dict[str, float]:
    """RSS counts a shared page in each process, and PSS once in all."""
    sizes = [p.memory_full_info() for p in (psutil.Process(site.process.pid), *site.processes())]
    return {
        f"{when}: sum of PSS, MB": sum(each.pss for each in sizes) / 1e6,
        f"{when}: sum of RSS, MB": sum(each.rss for each in sizes) / 1e6,
    }


def idle(site: Installation, seconds: float) -> dict[str, float]:
    time.sleep(SETTLE_SECONDS)
    before = cpu_seconds(site)
    time.sleep(seconds)
    used = cpu_seconds(site) - before
    return {"idle: CPU seconds a minute": 60 * used / seconds} | memory(site, "idle")


def load(site: Installation, people: list[Person], seconds: float, pause: float) -> dict:
    before, start = cpu_seconds(site), time.monotonic() + 0.5
    end = start + seconds
    with ThreadPoolExecutor(len(people) + 1) as pool:
        working = [
            pool.submit(person.work, start + pause * number / len(people), end, pause)
            for number, person in enumerate(people)
        ]
        monitor = Browser(site.url)
        monitor.headers["Connection"] = "close"
        health = pool.submit(monitor.work, start + 2, end, 1).result()
        tallies = [each.result() for each in working]
    # Requests that people gave up on may still be queued.
    site.request("GET", "/accounts/login/")
    served = [each for tally in tallies for each in tally.served]
    in_time = [sum(ended <= end for ended, _ in tally.served) for tally in tallies]
    failures = sum((tally.failures for tally in tallies), Counter())
    cuts = quantiles([1000 * took for _, took in served], n=100)
    return {
        "requests a second": sum(in_time) / seconds,
        "median, ms": cuts[49],
        "95th percentile, ms": cuts[94],
        "server CPU a request, ms": 1000 * (cpu_seconds(site) - before) / len(served),
        "connections refused or timed out": failures["connection"],
        "error replies": failures["reply"],
        "people never served": in_time.count(0),
        "/healthz failures": health.failures.total(),
        "/healthz slowest, ms": 1000 * max((took for _, took in health.served), default=0),
    }


def company(workspace: Workspace, *arguments: object) -> list:
    python = Path(workspace.program).with_name("python")
    command = [python, "-P", Path(__file__).with_name("serving_company.py"), *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=workspace.env, cwd=workspace.folder))


def measure(program: str, options: argparse.Namespace) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, empty_workspace(Path(folder)) as workspace:
        workspace.program = program
        given = company(workspace, "build", options.people)
        with redirect_stdout(sys.stderr), workspace.serve() as site:
            people = [Person(site.url, seed, **each) for seed, each in enumerate(given)]
            # Not counted: each process compiles its templates.
            load(site, people[:8], 3, 0)
            found = idle(site, options.idle) if options.idle else {}
            for name, pause in PAUSES.items():
                figures = load(site, people, options.seconds, pause)
                found |= {f"{name}: {label}": value for label, value in figures.items()}
            found |= memory(site, "after the load")
        written = {word for person in people for word in person.acknowledged}
        lost = written - set(company(workspace, "stored"))
        return found | {"writes acknowledged": len(written), "writes lost": len(lost)}


def is_missed(label: str, this: float, other: float) -> bool:
    if label == f"{UNPACED}: requests a second":
        return this < TARGET_RATIO * other
    if label.startswith("idle"):
        return this > other / 2
    return bool(re.search("refused|error|never|failures|lost", label) and this)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path, help="`tengate` in another checkout's .venv")
    parser.add_argument("--seconds", type=float, default=30, help="of each load")
    parser.add_argument("--idle", type=float, default=60, help="seconds; 0 leaves it out")
    parser.add_argument("--people", type=int, default=200)
    options = parser.parse_args()
    other, this = (measure(str(it), options) for it in (options.other.absolute(), TENGATE))
    missed = [label for label in this if is_missed(label, this[label], other[label])]
    print(f"{'':<52}{'other':>9}{'this':>9}{'ratio':>7}")
    for label in this:
        values = "".join(f"{round(side[label], 1):>9}" for side in (other, this))
        ratio = f"{this[label] / other[label]:>7.2f}" if other[label] else " " * 7
        print(f"{label:<52}{values}{ratio}{'  MISSED' * (label in missed)}".rstrip())
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
