from celery import shared_task

from core.services.runs import Run, job_task
from messaging.services import announcing, comments, sending


@shared_task(name="messaging.send_due")
def send_due() -> None:
    announcing.announce_decisions()
    sending.start_due()


@shared_task(name="messaging.tell_mentions")
def tell_mentions() -> None:
    comments.tell_released()


@shared_task(name="messaging.prune")
def prune() -> None:
    sending.prune()


@job_task("messaging.send")
def send(run: Run) -> None:
    sending.attempt(run)
