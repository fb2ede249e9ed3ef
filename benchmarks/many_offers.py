"""The processor time of scoring 60 offers, beside that of scoring 6.

    python -m benchmarks.many_offers

It uses a throwaway SQLite database, and exits 1 if ten times the offers cost over twelve times.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django

FEW, MANY, TARGET = 6, 60, 12


def score(cast: Any, size: int) -> dict[str, float]:
    """Processor seconds, by step."""
    from django.test import Client
    from django.urls import reverse

    from scorecards import record
    from scorecards.rules.record import faults
    from tests.procurement import build as procurement
    from tests.scorecards import build

    seconds = {}

    @contextmanager
    def step(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        seconds[name] = time.process_time() - start

    def page(route: str, *args: object) -> None:
        with step(f"page {route}"):
            assert client.get(reverse(route, args=args)).status_code == 200

    client = Client(headers={"Host": "localhost"})
    client.force_login(cast.scorer1)
    purchase, scorers = build.locked(cast), (cast.scorer1, cast.scorer2)
    offers = [procurement.offer(cast, purchase, f"Vendor {at}") for at in range(size)]
    given = {offer: [3 + (at >> bit) % 2 for bit in range(10)] for at, offer in enumerate(offers)}
    with step("start the round"):
        round = build.start_round(cast, purchase, offers)
    with step("mark"):
        for person in scorers:
            build.mark(person, round, given)
    page("marks_by_offer", round.pk, offers[0].pk)
    page("marks_by_criterion", round.pk, "price")
    page("api:marks", round.pk)
    with step("submit"):
        for person in scorers:
            build.submit(person, round, given)
    with step("reconcile and confirm each"):
        for offer in offers:
            build.agree(cast.scorer1, offer, price={"comment": "Fair"})
            build.confirm(offer, *scorers)
    page("reconcile", offers[0].pk)
    page("scoring", purchase.pk)
    page("ranking", purchase.pk)
    with step("write and verify the record's part"):
        assert faults(record.section(purchase)) == []
    return seconds | {"all": sum(seconds.values())}


def main() -> int:
    from django.core.management import call_command

    from tests import cast as people

    call_command("migrate", verbosity=0)
    cast = people.create()
    # The first run compiles the templates.
    _, few, many = (score(cast, size) for size in (2, FEW, MANY))
    print(f"{'milliseconds':<36}{FEW:>7}{MANY:>7}  ratio")
    for name in few:
        ratio = many[name] / few[name]
        print(f"{name:<36}{1000 * few[name]:>7.0f}{1000 * many[name]:>7.0f}{ratio:>7.1f}")
    return int(many["all"] > TARGET * few["all"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(TENGATE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="tengate.settings")
        django.setup()
        sys.exit(main())
