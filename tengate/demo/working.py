"""Doing the jobs of one purchase in this process."""

import time

from celery import current_app

from core.errors import DomainError
from core.models import Job
from procurement.models import Purchase


def run_jobs(purchase: Purchase) -> None:
    """Only this purchase's: a visitor's jobs are for the server's workers, and for the present."""
    current_app.loader.import_default_modules()
    jobs = Job.objects.filter(chain_id=purchase.chain_id)
    while pending := list(jobs.filter(state__in=Job.PENDING, error="")):
        if job := next((each for each in pending if each.state == Job.State.QUEUED), None):
            current_app.tasks[job.task](job.pk)
        else:
            time.sleep(0.1)
    if failed := jobs.filter(state=Job.State.FAILED).first():
        raise DomainError(f"A job of the demo failed: {failed.label}. {failed.error}")
