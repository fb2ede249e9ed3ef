"""Starts the processes of an installation, restarts one that dies, and stops them all."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import click

from tengate import workspace

ROLES = ("web", "general", "inspection", "scheduler")
#: A process that dies sooner than this, this many times in a row, will not recover.
YOUNG_SECONDS, YOUNG_DEATHS = 30, 5
GRACE_SECONDS = 5
FULL_BELOW_BYTES = 1_000_000


def _is_disk_full() -> bool:
    return shutil.disk_usage(workspace.location()).free < FULL_BELOW_BYTES


class Child:
    def __init__(self, role: str, listener: socket.socket) -> None:
        self.role, self.listener, self.young_deaths = role, listener, 0
        self.awaits_room = False
        self.start()

    def start(self) -> None:
        shared = [self.listener.fileno()] if self.role == "web" else []
        self.started = time.monotonic()
        # Its own session lets one signal reach its workers and their decoders. Its standard input
        # is a lifeline, which closes however the supervisor ends.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tengate.serving.child", self.role, *map(str, shared)],
            stdin=subprocess.PIPE,
            pass_fds=shared,
            start_new_session=True,
        )

    def kill(self) -> None:
        if self.awaits_room:
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def restart_if_dead(self) -> None:
        if (code := self.process.poll()) is None:
            return
        if self.awaits_room:
            if not _is_disk_full():
                self.awaits_room = False
                self.start()
            return
        self.kill()
        # It would only die again, and in the end take the pages down with it.
        if self.role != "web" and _is_disk_full():
            self.awaits_room = True
            message = f"The disk is full. The {self.role} process starts again once there is room."
            click.echo(message, err=True)
            return
        young = time.monotonic() - self.started < YOUNG_SECONDS
        self.young_deaths = self.young_deaths + 1 if young else 0
        if self.young_deaths >= YOUNG_DEATHS:
            raise click.ClickException(
                f"The {self.role} process keeps stopping; see above for why."
            )
        click.echo(f"The {self.role} process stopped ({code}). Starting it again.", err=True)
        self.start()


class Supervisor:
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.children: list[Child] = []

    def run(self, *, on_ready: Callable[[], None]) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stop.set())
        try:
            for role in ROLES:
                self.children.append(Child(role, self.listener))
            # The socket is listening already, so an early request waits and does not fail.
            on_ready()
            while not stop.wait(0.5):
                for child in self.children:
                    child.restart_if_dead()
        finally:
            self._stop()

    def _stop(self) -> None:
        """A job that outlasts the grace is requeued by the sweeper after the next start."""
        for child in self.children:
            child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self.children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(deadline - time.monotonic(), 0))
            child.kill()
