"""Whether the scheduler and each queue's workers are running, as the age of a file each.

`/healthz` reads those in the data folder, and a container's health check TENGATE_ALIVE_FILE.
Both cost far less than asking Celery.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import Celery, bootsteps, signals
from django.conf import settings

SCHEDULER = "scheduler"


def is_alive(part: str) -> bool:
    """`part` is a queue, or the scheduler."""
    # Under `serve` the scheduler does its tasks itself, and so may be silent for longer.
    heartbeats = 6 if part == SCHEDULER else 3
    try:
        age = time.time() - _file(part).stat().st_mtime
    except FileNotFoundError:
        return False
    return age < max(heartbeats * settings.JOB_HEARTBEAT_SECONDS, 10)


def mark_alive(part: str) -> None:
    # A full disk must not stop the process that says so.
    with suppress(OSError):
        _file(part).touch()
        if container_file := os.environ.get("TENGATE_ALIVE_FILE"):
            Path(container_file).touch()


def mark_dead(part: str) -> None:
    # The file stays, since a full disk might not take a new one.
    with suppress(FileNotFoundError):
        os.utime(_file(part), (0, 0))


def _file(part: str) -> Path:
    return settings.DATA_DIR / f"{part}-seen"


def install(app: Celery) -> None:
    app.steps["consumer"].add(WhileConsuming)
    signals.beat_init.connect(_on_scheduler_start)


class WhileConsuming(bootsteps.StartStopStep):
    """Celery stops a consumer's steps when the connection breaks, and starts them on its return."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, parent: Any) -> None:
        def mark() -> None:
            for queue in parent.task_consumer.queues:
                mark_alive(queue.name)

        mark()
        self.timer = parent.timer.call_repeatedly(settings.JOB_HEARTBEAT_SECONDS, mark)

    def stop(self, parent: Any) -> None:
        if self.timer:
            self.timer.cancel()


def _on_scheduler_start(**signal_arguments: object) -> None:
    _mark_scheduler()
    signals.after_task_publish.connect(_mark_scheduler)


def _mark_scheduler(**signal_arguments: object) -> None:
    mark_alive(SCHEDULER)
