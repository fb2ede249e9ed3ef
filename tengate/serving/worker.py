"""A worker of `tengate serve`: Celery without a pool, which ends when it has nothing to do.

With the embedded broker, a pool's processes share one locked pipe, and one that is killed while it
waits there stops the rest for good. Ending also gives back the memory of PDFs and decoding.
"""

import math
import signal
import threading
import time

from celery import signals
from celery.worker import state

from tengate.celery import app

#: After a task, since the next often follows, and a new worker imports its libraries again.
IDLE_SECONDS = 20


class IdleWatch(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.needed_until = 0.0
        signals.task_prerun.connect(self._on_task_start)
        signals.task_postrun.connect(self._on_task_end)

    def run(self) -> None:
        time.sleep(1)
        while time.monotonic() < self.needed_until:
            time.sleep(1)
        _stop_after_this_task()

    def _on_task_start(self, **signal_arguments: object) -> None:
        self.needed_until = math.inf

    def _on_task_end(self, **signal_arguments: object) -> None:
        self.needed_until = time.monotonic() + IDLE_SECONDS


def run(queue: str) -> None:
    watch = IdleWatch()
    worker = app.WorkController(
        pool_cls="solo",
        concurrency=1,
        queues=[queue],
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        ready_callback=lambda consumer: watch.start(),
    )
    signal.signal(signal.SIGTERM, _stop_after_this_task)
    worker.start()
    raise SystemExit(worker.exitcode)


def _stop_after_this_task(*signal_arguments: object) -> None:
    # The exit code, as Celery's own handler of SIGTERM sets it.
    state.should_stop = 0  # type: ignore[assignment]
