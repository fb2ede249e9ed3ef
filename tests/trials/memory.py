"""Running `tengate` while measuring its peak memory."""

import subprocess
import sys
import time
from typing import NamedTuple

# A process's peak starts at that of its parent, so the parent is a small one.
PARENT = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stderr=subprocess.STDOUT).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


class Measured(NamedTuple):
    status: int
    output: str
    #: Of the largest process.
    megabytes: int
    seconds: float


def measured(workspace, *arguments):
    command = [sys.executable, "-c", PARENT, workspace.program, *map(str, arguments)]
    start = time.monotonic()
    done = subprocess.run(command, env=workspace.env, capture_output=True, text=True, check=True)
    status, kilobytes = map(int, done.stderr.split())
    found = Measured(status, done.stdout, kilobytes // 1000, time.monotonic() - start)
    print(f"tengate {arguments[0]}: {found.megabytes} MB, {found.seconds:.1f} s")
    return found
