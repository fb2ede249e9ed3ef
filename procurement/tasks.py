from celery import shared_task

from procurement.services import rfps


@shared_task(name="procurement.remind_vendors")
def remind_vendors() -> None:
    rfps.remind_vendors()
