"""A worker of `tengate serve`: Celery without a pool, which ends when it has nothing to do.

With the embedded broker, a pool's processes share one locked pipe, and one that is killed while it
waits there stops the rest for good. Ending also gives back the memory of PDFs and decoding.
"""

import math
import signal
import time

from celery import signals
from celery.worker import state

from tengate.celery import app

#: After a task, since the next often follows, and a new worker imports its libraries again.
IDLE_SECONDS = 20


def run(queue: str) -> None:
    worker = app.WorkController(
        pool_cls="solo",
        concurrency=1,
        queues=[queue],
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        ready_callback=lambda consumer: consumer.timer.call_repeatedly(1, stop_if_idle),
    )
    needed_until = 0.0

    def on_task(signal: object, **signal_arguments: object) -> None:
        nonlocal needed_until
        is_starting = signal is signals.task_prerun
        needed_until = math.inf if is_starting else time.monotonic() + IDLE_SECONDS

    def stop_if_idle() -> None:
        if time.monotonic() > needed_until:
            _stop_after_this_task()

    signals.task_prerun.connect(on_task)
    signals.task_postrun.connect(on_task)
    signal.signal(signal.SIGTERM, _stop_after_this_task)
    worker.start()
    raise SystemExit(worker.exitcode)


def _stop_after_this_task(*signal_arguments: object) -> None:
    # The exit code, as Celery's own handler of SIGTERM sets it.
    state.should_stop = 0
