"""Asking for slow work, and keeping track of it. `core.services.runs` does the work."""

import logging
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import partial

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from core.errors import DomainError
from core.models import Job

logger = logging.getLogger(__name__)


def enqueue(
    *,
    task: str,
    label: str,
    args: Mapping[str, object],
    chain_id: int | None = None,
    queue: Job.Queue = Job.Queue.GENERAL,
) -> Job:
    """Write the job with the change that asks for it. A worker is woken after the commit."""
    job = Job.objects.create(task=task, label=label, args=args, chain_id=chain_id, queue=queue)
    transaction.on_commit(partial(_wake, [job]))
    return job


def retry(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    now = timezone.now()
    if not stopped.update(
        state=Job.State.QUEUED,
        error="",
        losses=0,
        attempts_before_retry=F("attempt"),
        retried_at=now,
        woken_at=now,
        finished_at=None,
    ):
        raise DomainError("Only a job that failed or was cancelled can be tried again.")
    transaction.on_commit(partial(_wake, [job]))


def cancel(jobs: QuerySet[Job]) -> int:
    """A worker in mid-job notices at its next progress report or write, and stops."""
    pending = jobs.filter(state__in=Job.PENDING)
    return pending.update(state=Job.State.CANCELLED, finished_at=timezone.now())


def sweep() -> None:
    """Requeue the jobs of workers that died; wake those postponed, or lost by the broker."""
    now = timezone.now()
    cutoff = now - timedelta(seconds=settings.JOB_LOST_AFTER_SECONDS)
    lost = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=cutoff)
    lost.filter(losses__gte=settings.JOB_MAX_LOSSES - 1).update(
        state=Job.State.FAILED,
        finished_at=now,
        error=f"The worker stopped {settings.JOB_MAX_LOSSES} times during this job. "
        "It may have run out of memory.",
    )
    requeued = list(lost)
    lost.update(state=Job.State.QUEUED, losses=F("losses") + 1, woken_at=now)

    # A job that waits behind a running one is not lost, however long, until a later one passes it.
    running = Job.objects.filter(state=Job.State.RUNNING, queue=OuterRef("queue"))
    forgotten = Job.objects.filter(
        ~Exists(running) | Exists(running.filter(woken_at__gt=OuterRef("woken_at"))),
        state=Job.State.QUEUED,
        woken_at__lt=cutoff,
    )
    requeued += forgotten
    forgotten.update(woken_at=now)
    _wake(requeued)


def run_queued_here() -> None:
    """Do the queued jobs in this process, and those that they queue: for the demo, and tests."""
    current_app.loader.import_default_modules()
    while job := Job.objects.filter(state=Job.State.QUEUED, error="").first():
        current_app.tasks[job.task](job.pk)


def _wake(jobs: Iterable[Job]) -> None:
    try:
        for job in jobs:
            current_app.send_task(job.task, args=[job.pk], queue=job.queue, ignore_result=True)
    except Exception as error:
        # The change is committed, so its request must succeed. The sweeper tries again.
        logger.warning("The broker could not be reached: %s", error)
