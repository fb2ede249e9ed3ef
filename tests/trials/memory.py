"""Running `tengate` while measuring its peak memory and its work."""

import subprocess
import sys
from typing import NamedTuple

# A process's peak starts at that of its parent, so the parent is a small one.
PARENT = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stderr=subprocess.STDOUT).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_maxrss, used.ru_utime + used.ru_stime, file=sys.stderr)
"""


class Measured(NamedTuple):
    status: int
    output: str
    #: Of the largest process.
    megabytes: int
    #: Unlike the clock, this hardly depends on what else the machine is doing.
    processor_seconds: float


def measured(workspace, *arguments):
    command = [sys.executable, "-c", PARENT, workspace.program, *map(str, arguments)]
    done = subprocess.run(command, env=workspace.env, capture_output=True, text=True, check=True)
    status, kilobytes, seconds = done.stderr.split()
    found = Measured(int(status), done.stdout, int(kilobytes) // 1000, float(seconds))
    print(f"tengate {arguments[0]}: {found.megabytes} MB, {found.processor_seconds:.1f} CPU s")
    return found
