"""How fast a pilot's pages answer, and its metrics recompute, with many episodes.

Run it from the checkout: python benchmarks/pilot_pages.py [EPISODES]
A tenth are reviewed, and the processing checks are on. It uses a throwaway SQLite database, and
exits 1 if a target is missed.
"""

import os
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import django

PAGE_TARGET_MS, RECOMPUTE_TARGET_MS = 200, 5000


def timed(work: Callable[[], object], runs: int) -> tuple[float, float]:
    """The median milliseconds of the clock and of the processor, after one run to warm up."""
    work()
    clock, processor = [], []
    for _ in range(runs):
        start = time.perf_counter(), time.process_time()
        work()
        clock.append(time.perf_counter() - start[0])
        processor.append(time.process_time() - start[1])
    return 1000 * median(clock), 1000 * median(processor)


def main(count: int) -> int:
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from pilots.models import Batch, Episode
    from pilots.rules.readings import flagged
    from pilots.services import results
    from tests import cast as people
    from tests.pilots import build, review_build

    call_command("migrate", verbosity=0)
    cast = people.create()
    pilot = build.planned(cast, build.offer(cast), review_share="0.1", pipeline_gates=True)
    batch = Batch.objects.create(delivery=pilot, number=1, source="folder", state="listed")
    draw = random.Random(0)
    causes = draw.choices(["", "camera", "desync", "length"], [85, 7, 5, 3], k=count)
    Episode.objects.bulk_create(
        Episode(
            delivery=pilot,
            batch=batch,
            index=index,
            name=f"episode_{index:06}",
            microseconds=draw.randrange(10**7, 5 * 10**7),
            fingerprint=draw.randbytes(16).hex(),
            checked="rejected" if cause else "usable",
            failed=cause,
            flagged=flagged(filter(None, [cause, "idle" * (index % 10 == 0)])),
            task=f"Put item {draw.randrange(500)} into the tote on the left",
            operator=f"operator_{draw.randrange(40)}",
            rig=f"rig_{draw.randrange(12)}",
            site=f"site_{draw.randrange(3)}",
        )
        for index, cause in enumerate(causes)
    )
    with transaction.atomic():
        results.recompute(pilot)
    review_build.reviewed_by_sheet(cast, review_build.drawn(cast, pilot))
    build.with_evidence(cast, pilot, labels=count // 20)
    assert pilot.result.metric("yield").low is not None
    client = Client(headers={"Host": "localhost"})
    client.force_login(cast.lead)

    def page(path: str) -> Callable[[], None]:
        def fetch() -> None:
            assert client.get(path).status_code == 200, path

        return fetch

    root = pilot.get_absolute_url()
    explorer = f"{root}episodes/"
    last = pilot.episodes.latest("index").get_absolute_url()
    cases = {
        "Recompute the metrics": transaction.atomic(lambda: results.recompute(pilot)),
        "Pilot page": page(root),
        "Breakdown": page(f"{root}breakdown/"),
        "Processing checks": page(f"{root}pipeline/"),
        "Explorer, first page": page(explorer),
        "Explorer, last page": page(f"{explorer}?page={count}"),
        "Explorer, by cause and rig": page(f"{explorer}?cause=length&rig=rig_3&page={count}"),
        "Explorer, with a warning": page(f"{explorer}?warning=any&page={count}"),
        "Explorer, by task": page(f"{explorer}?task={pilot.tally.slices['task'][0].name}"),
        "Explorer, by name": page(f"{explorer}?name={count - 1}"),
        "Search, one episode": page(f"/search/?q=episode_{count - 1:06}"),
        "Search, every episode": page("/search/?q=episode"),
        "Search, no match": page("/search/?q=nowhere"),
        "Search, five words": page("/search/?q=arcline+pilot+1+rig_3+operator_7"),
        "Episode page": page(f"{last}?cause=length"),
    }
    print(f"{f'{count:,} episodes':<30}{'clock':>10}{'processor':>12}{'target':>10}")
    missed = False
    for name, work in cases.items():
        target = RECOMPUTE_TARGET_MS if name.startswith("Recompute") else PAGE_TARGET_MS
        clock, processor = timed(work, 5)
        missed |= clock > target
        print(f"{name:<30}{clock:>7.0f} ms{processor:>9.0f} ms{target:>7} ms")
    return int(missed)


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    os.environ.pop("DATABASE_URL", None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 60_000))
