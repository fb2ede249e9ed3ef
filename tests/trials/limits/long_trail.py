"""Prints the cost of exporting a long trail: `python -m tests.trials.limits.long_trail N PDF`.

It runs under a cap on memory, so that a fault ends it and not the machine.
"""

import json
import re
import sys
import time
from pathlib import Path

from sheets.process_limits import cap_memory
from tests.decisions.make_sample import open_scratch_workspace

CAP = 1_000_000_000


def main(count, target):
    open_scratch_workspace()
    from decisions.exports import keys, trail
    from tests import cast
    from tests.decisions import build

    people = cast.create()
    keys.ensure()
    purchase, _ = build.informal(people)
    build.lengthen_trail(people, purchase, int(count))
    cap_memory(CAP)
    taken = {}

    def note(name, start):
        # Not `ru_maxrss`, which starts at the peak of the parent process.
        peak = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) // 1024
        taken[name] = {"cpu_seconds": round(time.process_time() - start, 1), "peak_mb": peak}

    note("before", start := time.process_time())
    trail.sheet(trail.filtered(purchase.chain.entries.all(), words="gate"))
    note("sheet", start)
    start = time.process_time()
    Path(target).write_bytes(build.exported_trail(people, purchase))
    note("pdf", start)
    Path(target).with_suffix(".pem").write_bytes(keys.published())
    print(json.dumps(taken))


if __name__ == "__main__":
    main(*sys.argv[1:])
