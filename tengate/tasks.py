from celery import shared_task
from celery.signals import worker_init

from procurement.models import Purchase
from tengate.dashboard import summaries, waiting_mail, waiting_messages
from tengate.serving import broker, liveness


@shared_task(name="tengate.prune_broker")
def prune_broker() -> None:
    broker.prune()


@shared_task(name="tengate.note_scheduler")
def note_scheduler() -> None:
    """The scheduler of version 0.1.0 sends this, and may still run during an upgrade."""
    liveness.mark_alive(liveness.SCHEDULER)


@shared_task(name="tengate.renew_summaries")
def renew_summaries() -> None:
    summaries.renew(Purchase.objects.all())


@shared_task(name="tengate.mail_waiting")
def mail_waiting() -> None:
    waiting_mail.send_due()


@shared_task(name="tengate.announce_waiting")
def announce_waiting() -> None:
    waiting_messages.announce()


@worker_init.connect
def poll_often(**signal_arguments: object) -> None:
    if broker.is_embedded():
        from kombu.transport.sqlalchemy import Transport

        # As a transport option this would be passed on to SQLAlchemy, which refuses it.
        # Each poll costs about 2 ms, idle or not, and the default of a second feels slow.
        Transport.polling_interval = 0.15
