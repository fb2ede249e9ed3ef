"""Loads the code once, keeps the processes of an installation running, and stops them all."""

import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module

from django.conf import settings

from core.models import Job
from tengate.celery import app
from tengate.serving import web
from tengate.serving.child import STOP_SIGNALS, Child
from tengate.serving.roles import Role, Scheduler, Workers
from tengate.wsgi import application

CHECK_SECONDS, START_SECONDS, GRACE_SECONDS = 0.15, 10, 5


def preload() -> None:
    """What is imported before the forks is in memory once."""
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.loader.import_default_modules()
    import_module(settings.ROOT_URLCONF)


class Supervisor:
    def __init__(self, listener: socket.socket, *, web_processes: int, inspectors: int) -> None:
        # More threads would only queue for the interpreter, some while they hold a database lock.
        threads = max(8 // web_processes, 4)
        serve = partial(web.run, application, listener, threads)
        self.roles = [
            *(Role("web", serve) for _ in range(web_processes)),
            # Two keep mail moving while a PDF is drawn.
            Workers(Job.Queue.GENERAL.value, 2),
            Workers(Job.Queue.INSPECTION.value, inspectors),
            Scheduler(),
        ]
        if settings.PROBE_WORKERS > 0:
            self.roles.append(Workers(Job.Queue.PROBE.value, settings.PROBE_WORKERS))

    def run(self, *, on_ready: Callable[[], None]) -> None:
        stop = threading.Event()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: stop.set())
        is_ready, deadline = False, time.monotonic() + START_SECONDS
        try:
            while not stop.is_set():
                for role in self.roles:
                    role.check()
                if not is_ready and (self._has_started() or time.monotonic() > deadline):
                    is_ready = True
                    on_ready()
                time.sleep(CHECK_SECONDS)
        finally:
            self._stop([child for role in self.roles for child in role.children])

    def _has_started(self) -> bool:
        return all(role.is_up() or role.has_failed for role in self.roles)

    def _stop(self, children: list[Child]) -> None:
        """A job that outlasts the grace is requeued by the sweeper after the next start."""
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            child.wait(max(deadline - time.monotonic(), 0))
            child.kill()
