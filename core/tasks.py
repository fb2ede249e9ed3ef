from celery import shared_task

from core.services import jobs, mail, sheet_files
from core.services.runs import Run, job_task


@shared_task(name="core.sweep")
def sweep() -> None:
    jobs.sweep()
    sheet_files.discard_old()


@job_task("core.send_mail")
def send_mail(run: Run) -> None:
    mail.deliver(**run.args)
