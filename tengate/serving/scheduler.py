"""The scheduler of `tengate serve`. It does the periodic tasks itself, so no worker need stay."""

import logging
import signal
import sys
from typing import Any

from celery import beat
from django.db import close_old_connections

from tengate.celery import app
from tengate.serving import liveness

logger = logging.getLogger(__name__)


class InProcessScheduler(beat.PersistentScheduler):
    #: It needs no broker to send to.
    producer: Any = None

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        liveness.mark_alive(liveness.SCHEDULER)
        close_old_connections()
        try:
            app.tasks[entry.task](*entry.args, **entry.kwargs)
        except Exception:
            logger.exception("The scheduled task %s failed", entry.task)


def run() -> None:
    # On SystemExit, the service saves when each task last ran.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    beat.Service(app, scheduler_cls=InProcessScheduler).start()
