from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from core.models import KeyedRequest
from core.services import jobs, mail, sheet_files
from core.services.runs import Run, job_task


@shared_task(name="core.sweep")
def sweep() -> None:
    jobs.sweep()


@shared_task(name="core.discard_old_sheets")
def discard_old_sheets() -> None:
    sheet_files.discard_old()


@shared_task(name="core.clear_sessions")
def clear_sessions() -> None:
    """An expired one may still hold a form that was never sent."""
    SessionStore.clear_expired()


@shared_task(name="core.prune_idempotency_keys")
def prune_idempotency_keys() -> None:
    KeyedRequest.prune()


@job_task("core.send_mail")
def send_mail(run: Run) -> None:
    mail.send_queued(run)
