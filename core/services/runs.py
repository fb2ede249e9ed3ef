"""One worker's attempt at one job: claim, heartbeat, fenced writes, outcome."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import outages
from core.errors import DomainError
from core.models import Job
from core.services import audit

logger = logging.getLogger(__name__)

LONGEST_PAUSE = timedelta(minutes=15)
#: How long a worker holds a job's outcome for a database that is down.
HOLD_SECONDS = 600


class Superseded(Exception):
    """The job was cancelled, or handed to another worker."""


class Postponed(Exception):
    """Something that the job needs is down. It is tried `attempts` times, then fails."""

    def __init__(self, message: str, *, attempts: int) -> None:
        super().__init__(message)
        self.attempts = attempts


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.args: dict[str, Any] = job.args

    def progress(self, done: int, total: int, note: str = "") -> None:
        if not self._mine().update(done=done, total=total, note=note[:200]):
            raise Superseded

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """A transaction for results, entered only while this attempt still holds the job."""
        with transaction.atomic():
            if self.job.chain_id:
                # Chain first, then job, as in the services: the same order cannot deadlock.
                audit.lock(self.job.chain_id)
            if not self._mine().update(heartbeat_at=timezone.now()):
                raise Superseded
            yield

    def _mine(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def _finish(self, state: Job.State, error: str = "") -> None:
        self._record(state=state, error=error, finished_at=timezone.now())

    def _postpone(self, cause: Postponed) -> None:
        if self.job.attempt - self.job.attempts_before_retry >= cause.attempts:
            self._finish(Job.State.FAILED, str(cause))
            return
        # The sweeper wakes it. The pause grows with the outage, so a short one costs little.
        asked_at = self.job.retried_at or self.job.created_at
        pause = min((timezone.now() - asked_at) / 4, LONGEST_PAUSE)
        self._record(state=Job.State.QUEUED, error=str(cause), woken_at=timezone.now() + pause)

    def _record(self, *, state: Job.State, error: str, **fields: object) -> None:
        """Waits for the database, since a job whose end goes unrecorded would run again."""
        job, deadline = self.job, time.monotonic() + HOLD_SECONDS
        while True:
            try:
                self._mine().update(state=state, error=error, **fields)
                break
            except outages.DATABASE_ERRORS:
                if time.monotonic() > deadline:
                    raise
                connection.close()
                time.sleep(0.25)
        facts = {"job": job.pk, "task": job.task, "attempt": job.attempt, "state": state}
        logger.log(
            logging.WARNING if error else logging.INFO,
            f"Job {job.pk} ({job.task}) is {state.value}. {error}".strip(),
            extra={"fields": facts},
        )

    @contextmanager
    def _heartbeat(self) -> Iterator[None]:
        stop = threading.Event()

        def beat() -> None:
            while not stop.wait(settings.JOB_HEARTBEAT_SECONDS):
                try:
                    self._mine().update(heartbeat_at=timezone.now())
                except Error as error:
                    logger.warning("Job %s missed a heartbeat: %s", self.job.pk, error)
                finally:
                    connection.close()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


Work = Callable[[Run], None]


def job_task(name: str) -> Callable[[Work], Work]:
    """Register `work` as the Celery task that `jobs.enqueue(task=name)` wakes.

    It may run more than once, so it writes inside `run.fenced()` and finds what an earlier
    attempt wrote. A `DomainError` fails the job with that message, and `Postponed` puts it off.
    """

    def register(work: Work) -> Work:
        @shared_task(name=name)
        def task(job_id: int) -> None:
            execute(job_id, work)

        return work

    return register


def claim(job_id: int) -> Run | None:
    """None when the wake-up is a duplicate, or the job was cancelled."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None:
        return None
    now = timezone.now()
    unclaimed = Job.objects.filter(pk=job_id, state=Job.State.QUEUED, attempt=job.attempt)
    job.attempt += 1
    won = unclaimed.update(
        state=Job.State.RUNNING, attempt=job.attempt, started_at=now, heartbeat_at=now
    )
    return Run(job) if won else None


def execute(job_id: int, work: Work) -> None:
    run = claim(job_id)
    if run is None:
        return
    try:
        with run._heartbeat():
            work(run)
    except Superseded:
        logger.info("Job %s was cancelled or taken over", job_id)
    except DomainError as error:
        run._finish(Job.State.FAILED, error.message)
    except Postponed as cause:
        run._postpone(cause)
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        if outages.is_full_disk(error):
            run._finish(Job.State.FAILED, "The server's disk is full. Make room, then try again.")
        elif isinstance(error, outages.DATABASE_ERRORS):
            run._postpone(Postponed("The database stopped answering.", attempts=10))
        else:
            run._finish(Job.State.FAILED, f"{type(error).__name__}: {error}")
    else:
        run._finish(Job.State.DONE)
