"""Runs a command so that neither it nor what it starts outlasts its time limit or its worker."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

#: All that a command gets of the worker's environment, which holds Tengate's secrets.
INHERITED = ("HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES")
#: Leads the process group, and kills it when its input closes: also if the worker is killed.
GUARD = ("/bin/sh", "-c", "trap '' TERM; read _; kill -s KILL 0")
TICK_SECONDS, GRACE_SECONDS, POLL_SECONDS = 2.0, 10.0, 0.1
READ_BYTES = 1 << 20


class OutOfTime(Exception):
    pass


def environment(own: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    # So that `tengate` is found, where it was started by its full path.
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    return inherited | {"PATH": path, "PYTHONUNBUFFERED": "1", "HF_HUB_OFFLINE": "1", **own}


def execute(
    command: Sequence[str],
    *,
    folder: Path,
    variables: Mapping[str, str],
    seconds: float,
    on_output: Callable[[bytes], None],
    on_tick: Callable[[], None],
) -> int:
    """The exit code. An exception of `on_tick` ends the command too."""
    with (
        subprocess.Popen(GUARD, stdin=subprocess.PIPE, env={}, process_group=0) as guard,
        subprocess.Popen(
            command,
            cwd=folder,
            env=environment(variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=guard.pid,
        ) as process,
    ):
        try:
            if not _follow(process, seconds, on_output, on_tick):
                raise OutOfTime
        finally:
            try:
                _signal(guard.pid, signal.SIGTERM)
                _follow(process, GRACE_SECONDS, on_output, lambda: None)
            finally:
                _signal(guard.pid, signal.SIGKILL)
                process.kill()
        return process.returncode


def _follow(
    process: "subprocess.Popen[bytes]",
    seconds: float,
    on_output: Callable[[bytes], None],
    on_tick: Callable[[], None],
) -> bool:
    """Whether it ended in time. Its output may stay open after that, held by what it started."""
    assert process.stdout
    pipes, deadline, next_tick = [process.stdout], time.monotonic() + seconds, 0.0
    while True:
        has_ended = process.poll() is not None
        if select.select(pipes, [], [], 0 if has_ended else POLL_SECONDS)[0]:
            if output := os.read(process.stdout.fileno(), READ_BYTES):
                on_output(output)
            else:
                pipes = []
        now = time.monotonic()
        if has_ended or now > deadline:
            return has_ended
        if now >= next_tick:
            on_tick()
            next_tick = now + TICK_SECONDS


def _signal(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
