"""The kinds of process that `tengate serve` keeps, and when it starts another of each."""

import time
from collections.abc import Callable
from functools import partial

import click
from django.conf import settings

from tengate.serving import broker, liveness, scheduler, worker
from tengate.serving.child import Child

#: A process that dies sooner than this makes the next one wait twice as long.
YOUNG_SECONDS, LONGEST_PAUSE_SECONDS = 30, 60
#: How long a queue must wait for the workers that it has, before it gets another.
BACKLOG_SECONDS = 0.5


class Role:
    """One process, which is started again whenever it ends."""

    def __init__(self, name: str, work: Callable[[], None]) -> None:
        self.name, self.work = name, work
        self.children: list[Child] = []
        self.has_failed = False
        self._pause = 0
        self._paused_until = 0.0

    def check(self) -> None:
        for child in list(self.children):
            if (code := child.process.exitcode) is not None:
                child.kill()
                self.children.remove(child)
                self._on_exit(child, code)
        if time.monotonic() >= self._paused_until and self._needs_another():
            try:
                self._start()
            except OSError as error:
                self._on_failure(f"could not start ({error.strerror})")

    def is_up(self) -> bool:
        return bool(self.children)

    def _needs_another(self) -> bool:
        return not self.children

    def _start(self) -> None:
        broker.disconnect()
        self.children.append(Child(self.name, self.work))

    def _on_exit(self, child: Child, code: int) -> None:
        if time.monotonic() - child.started > YOUNG_SECONDS:
            self._pause = 0
        self._on_failure(f"stopped ({code})")

    def _on_failure(self, what: str) -> None:
        when = f" in {self._pause} s" if self._pause else ""
        click.echo(f"The {self.name} process {what}. Starting it again{when}.", err=True)
        self.has_failed = True
        self._paused_until = time.monotonic() + self._pause
        self._pause = min(2 * self._pause or 1, LONGEST_PAUSE_SECONDS)


class Scheduler(Role):
    def __init__(self) -> None:
        super().__init__(liveness.SCHEDULER, scheduler.run)
        liveness.mark_dead(self.name)

    def is_up(self) -> bool:
        return liveness.is_alive(self.name)

    def _on_failure(self, what: str) -> None:
        liveness.mark_dead(self.name)
        super()._on_failure(what)


class Workers(Role):
    """Up to `most` while the queue has work, and none while it has none.

    At first, and after a failure, one starts anyway: the queue counts as served only once a worker
    has connected to it.
    """

    def __init__(self, queue: str, most: int) -> None:
        super().__init__(queue, partial(worker.run, queue))
        self.most = most
        self._must_start = True
        self._has_connected = False
        self._marked_at = self._backlog_since = 0.0
        liveness.mark_dead(queue)

    def check(self) -> None:
        self._has_connected = self._has_connected or liveness.is_alive(self.name)
        super().check()
        now = time.monotonic()
        if self._has_connected and now > self._marked_at + settings.JOB_HEARTBEAT_SECONDS:
            liveness.mark_alive(self.name)
            self._marked_at = now

    def is_up(self) -> bool:
        return self._has_connected

    def _needs_another(self) -> bool:
        if self._must_start:
            return True
        if len(self.children) >= self.most or not broker.has_messages(self.name):
            self._backlog_since = time.monotonic()
            return False
        return not self.children or time.monotonic() > self._backlog_since + BACKLOG_SECONDS

    def _start(self) -> None:
        super()._start()
        self._must_start, self._backlog_since = False, time.monotonic()

    def _on_exit(self, child: Child, code: int) -> None:
        if code == 0 and self._has_connected:
            self._pause = 0
        else:
            super()._on_exit(child, code)

    def _on_failure(self, what: str) -> None:
        self._must_start, self._has_connected = True, False
        liveness.mark_dead(self.name)
        super()._on_failure(what)
