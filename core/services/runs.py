"""One worker's attempt at one job: claim, heartbeat, fenced writes, outcome."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.errors import DomainError
from core.models import Job
from core.services import audit

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled, or handed to another worker."""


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
        self._mine().update(state=state, error=error, finished_at=timezone.now())

    @contextmanager
    def _heartbeat(self) -> Iterator[None]:
        stop = threading.Event()

        def beat() -> None:
            while not stop.wait(settings.JOB_HEARTBEAT_SECONDS):
                try:
                    self._mine().update(heartbeat_at=timezone.now())
                except DatabaseError as error:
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
    attempt wrote. A `DomainError` fails the job with that message.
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
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        run._finish(Job.State.FAILED, f"{type(error).__name__}: {error}")
    else:
        run._finish(Job.State.DONE)
