"""A process of `tengate serve`. It is a fork, so that all share the code that is loaded."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import connections
from setproctitle import setproctitle

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Child:
    def __init__(self, role: str, work: Callable[[], None]) -> None:
        self.started = time.monotonic()
        connections.close_all()
        self.process = multiprocessing.get_context("fork").Process(target=_run, args=(role, work))
        self.process.start()

    def wait(self, seconds: float | None = None) -> int | None:
        """The exit code, or None while it runs."""
        self.process.join(seconds)
        return self.process.exitcode

    def kill(self) -> None:
        """With whatever it started, such as decoders."""
        assert self.process.pid
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()


def _run(role: str, work: Callable[[], None]) -> None:
    # The garbage collector writes to each object that it visits, which would copy its page.
    gc.freeze()
    # Its own session lets one signal reach all that it starts.
    os.setsid()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    setproctitle(f"tengate {role}")
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    work()


def _end_with_supervisor() -> None:
    """Even after the supervisor's `kill -9`, nothing stays behind."""
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os.killpg(0, signal.SIGKILL)
