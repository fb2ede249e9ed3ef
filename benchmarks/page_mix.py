"""The processor time of a request, on the pages in daily use while purchases keep changing.

    python benchmarks/page_mix.py [--beside CHECKOUT] [--every N]

It runs in one process on the demo's purchases. One of them changes before every Nth request, which
makes its summary stale. `--beside` names another checkout, with its own .venv, to run at the same
moment. The run then exits 1 unless this checkout takes at most half of that one's time.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import copytree
from statistics import mean
from typing import Any

import django

ROUNDS, TARGET = 5, 0.5


def requests(purchases: list[Any]) -> list[tuple[str, Callable[[], Any]]]:
    from django.test import Client
    from django.urls import reverse

    from core.models import User
    from scorecards.models import Scorecard

    card = Scorecard.objects.filter(scorer__email="scorer2@demo.example", round__opened_at=None)[0]
    marking = reverse("marks_by_offer", args=[card.round_id, card.offer_id])
    lead, scorer = Client(headers={"Host": "localhost"}), Client(headers={"Host": "localhost"})
    lead.force_login(User.objects.get(email="lead@demo.example"))
    scorer.force_login(card.scorer)

    def autosave() -> Any:
        note = f"{card.offer_id}.{card.criteria[0]}.note"
        data = {"revision": card.revision, note: f"Note {card.revision}"}
        response = scorer.post(marking, data, headers={"X-Autosave": "1"})
        card.revision = response.json()["revision"]
        return response

    routes: list[tuple[Any, ...]] = [("home",), ("purchases",)] * 3 + [("api:purchases",)]
    for each in purchases:
        names = ["purchase", "comparison", "gates", "api:stages" if each.pk % 2 else "api:offers"]
        routes += [(name, each.pk) for name in names + ["scoring"] * each.has_stage("scoring")]
    reads = [(name, partial(lead.get, reverse(name, args=args))) for name, *args in routes]
    return reads + [("marking", partial(scorer.get, marking))] * 2 + [("autosave", autosave)] * 5


def measure(every: int) -> dict[str, float]:
    """Mean milliseconds by route, with the code of the current folder."""
    from django.core.management import call_command

    from core.services import audit
    from procurement.models import Purchase

    call_command("migrate", verbosity=0)
    purchases = list(Purchase.objects.filter(offers__state="received").distinct())
    mix, draw, times = requests(purchases), random.Random(0), defaultdict(list)
    for round in range(ROUNDS + 1):
        draw.shuffle(mix)
        for at, (name, send) in enumerate(mix):
            if at % every == 0:
                audit.lock(draw.choice(purchases).chain_id)
            start = time.process_time()
            assert send().status_code == 200, name
            # The first round compiles the templates.
            if round:
                times[name].append(1000 * (time.process_time() - start))
    whole = mean(each for taken in times.values() for each in taken)
    return {name: mean(taken) for name, taken in sorted(times.items())} | {"all": whole}


def compare(checkouts: list[Path], every: int) -> list[dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:

        def start(checkout: Path, workspace: str, *arguments: str) -> subprocess.Popen[bytes]:
            env = os.environ | {
                "TENGATE_DATA_DIR": f"{folder}/{workspace}",
                "DJANGO_SETTINGS_MODULE": "tengate.settings",
                "DATABASE_URL": "",
                "PYTHONPATH": str(checkout),
            }
            command = [checkout / ".venv/bin/python", *arguments]
            return subprocess.Popen(command, cwd=checkout, env=env, stdout=subprocess.PIPE)

        # The other checkout makes the demo, since this one can migrate it.
        demo = start(checkouts[-1], "demo", "-m", "tengate", "demo")
        demo.communicate()
        assert demo.returncode == 0
        runs = []
        for at, checkout in enumerate(checkouts):
            copytree(f"{folder}/demo", f"{folder}/{at}")
            runs.append(start(checkout, str(at), __file__, "--here", f"--every={every}"))
        return [json.loads(run.communicate()[0]) for run in runs]


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--every", type=int, default=5)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        django.setup()
        print(json.dumps(measure(options.every)))
        return 0
    checkouts = [each.resolve() for each in (Path(__file__).parents[1], options.beside) if each]
    ours, *others = compare(checkouts, options.every)
    for name, ms in ours.items():
        beside = "".join(f" beside {it[name]:5.1f}: {ms / it[name]:.2f}" for it in others)
        print(f"{name:<16}{ms:6.1f} ms{beside}")
    return int(any(ours["all"] > TARGET * each["all"] for each in others))


if __name__ == "__main__":
    sys.exit(main())
