"""A worker or scheduler touches TENGATE_ALIVE_FILE while it is in touch with the broker.

A container's health check reads the file's age, which costs far less than starting Celery to ask.
"""

import os
from pathlib import Path
from typing import Any

from celery import Celery, bootsteps, signals

EVERY_SECONDS = 10


def install(app: Celery) -> None:
    if os.environ.get("TENGATE_ALIVE_FILE"):
        app.steps["consumer"].add(WhileConsuming)
        signals.beat_init.connect(_with_each_task_sent)


class WhileConsuming(bootsteps.StartStopStep):
    """Celery stops a consumer's steps when the connection breaks, and starts them on its return."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, parent: Any) -> None:
        _touch()
        self.timer = parent.timer.call_repeatedly(EVERY_SECONDS, _touch)

    def stop(self, parent: Any) -> None:
        if self.timer:
            self.timer.cancel()


def _with_each_task_sent(**signal_arguments: object) -> None:
    signals.after_task_publish.connect(_touch)


def _touch(**signal_arguments: object) -> None:
    Path(os.environ["TENGATE_ALIVE_FILE"]).touch()
