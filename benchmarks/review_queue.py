"""How fast a sample is drawn, reviewed and imported, with many episodes.

Run it from the checkout: python benchmarks/review_queue.py [EPISODES]
It uses a throwaway SQLite database, and exits 1 if a target is missed.
"""

import os
import random
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time

import django

PAGE_TARGET_MS, BULK_TARGET_MS = 200, 5000


def main(count: int) -> int:
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from pilots.models import Batch, Episode
    from pilots.selectors import review_queue
    from pilots.services import results
    from tests import cast as people
    from tests.pilots import build, review_build

    call_command("migrate", verbosity=0)
    cast = people.create()
    pilot = build.planned(cast, build.offer(cast), review_share="0.1")
    batch = Batch.objects.create(delivery=pilot, number=1, source="folder", state="listed")
    draw = random.Random(0)
    Episode.objects.bulk_create(
        Episode(
            delivery=pilot,
            batch=batch,
            index=index,
            name=f"episode_{index:06}",
            microseconds=draw.randrange(10**7, 5 * 10**7),
            checked="usable",
            task=f"Put item {draw.randrange(500)} into the tote",
            operator=f"operator_{draw.randrange(40)}",
            rig=f"rig_{draw.randrange(12)}",
        )
        for index in range(count)
    )
    recompute = transaction.atomic(lambda: results.recompute(pilot))
    recompute()
    client = Client(headers={"Host": "localhost"})
    client.force_login(cast.reviewer)
    root, missed = f"{pilot.get_absolute_url()}review/", []

    def report(name: str, work: Callable[[], object], target: int, runs: int = 1) -> None:
        start = perf_counter(), process_time()
        for _ in range(runs):
            work()
        clock, processor = perf_counter() - start[0], process_time() - start[1]
        missed.append(1000 * clock / runs > target)
        print(f"{name:<30}{1000 * clock / runs:>7.0f} ms{1000 * processor / runs:>9.0f} ms")

    def save_and_go_on() -> None:
        item = review_queue.next_item(cast.reviewer, pilot)
        assert item is not None
        form = {"item": item.key, "usable": "usable", "label": item.vendor_label}
        assert client.post(f"{root}queue/", form, follow=True).redirect_chain

    print(f"{f'{count:,} episodes':<30}{'clock':>10}{'processor':>12}")
    report("Draw a tenth", lambda: review_build.drawn(cast, pilot), BULK_TARGET_MS)
    save_and_go_on()
    report("Save a verdict, show the next", save_and_go_on, PAGE_TARGET_MS, 10)
    report("Import the rest", lambda: review_build.reviewed_by_sheet(cast, pilot), BULK_TARGET_MS)
    report("Recompute the metrics", recompute, BULK_TARGET_MS)
    client.get(root)
    report("Review tab", lambda: client.get(root), PAGE_TARGET_MS, 5)
    return int(any(missed))


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    os.environ.pop("DATABASE_URL", None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 60_000))
