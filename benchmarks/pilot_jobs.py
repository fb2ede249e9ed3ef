"""How soon a pilot has results from its rows, through `tengate serve` and its real workers.

    python -m benchmarks.pilot_jobs [--hours 50] [--layout v3.0] [--work FOLDER]

The clock runs from the request that adds the folder until the yield is there. The delivery is
kept in --work, so a second run starts at once. It exits 1 if the target is missed.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.inspect_speed import write_rows
from tests.system.installation import empty_workspace

TARGET_S = 60
PLAN_A_PILOT = """
import json
from core.services import tokens
from tests import cast as people
from tests.pilots import build
cast = people.create()
pilot = build.planned(cast, build.offer(cast), must_run=["structure"])
print(json.dumps([pilot.pk, tokens.create(actor=cast.lead, name="Benchmark", days=1)]))
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=50)
    parser.add_argument("--layout", choices=["v2.1", "v3.0"], default="v3.0")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "tengate-jobs"))
    options = parser.parse_args()
    folder = options.work.resolve() / f"rows-{options.hours:g}-{options.layout}"
    if not (folder / "meta/info.json").exists():
        write_rows(folder, options.hours, options.layout)
    with tempfile.TemporaryDirectory() as scratch, empty_workspace(Path(scratch)) as workspace:
        workspace.env["TENGATE_DELIVERY_ROOTS"] = str(folder.parent)
        with workspace.serve() as site:
            pilot, token = json.loads(workspace.python(PLAN_A_PILOT).splitlines()[-1])
            url, largest = f"/api/v1/deliveries/{pilot}/", 0
            start = time.perf_counter()
            site.request("POST", f"{url}locations/", token=token, body={"location": str(folder)})
            while (found := site.request("GET", url, token=token)[1])["usable_hours"] is None:
                progress = site.request("GET", f"{url}inspection/", token=token)[1]
                assert not progress["failures"], progress
                with suppress(psutil.NoSuchProcess):
                    sizes = [each.memory_info().rss for each in site.processes("inspection")]
                    largest = max([largest, *sizes])
                time.sleep(0.5)
            seconds = time.perf_counter() - start
    print(
        f"{found['tally']['episodes']:,} episodes, {float(found['hours']):g} hours, "
        f"{options.layout}: {seconds:.1f} s (target {TARGET_S}); "
        f"largest worker {largest / 1e6:.0f} MB"
    )
    return int(seconds > TARGET_S)


if __name__ == "__main__":
    sys.exit(main())
