"""Queueing a message, and trying it until it is delivered or has had all its attempts."""

import json
from datetime import timedelta
from http import HTTPStatus

from django.db import transaction
from django.utils import timezone

from core.services import jobs
from core.services.runs import Run
from messaging.exports import posting
from messaging.models import Destination, Message
from messaging.rules import events

#: After each failed attempt but the last.
PAUSES = [timedelta(minutes=each) for each in (1, 5, 30, 120, 300, 600, 1440)]
#: A job that has recorded no attempt by then is replaced.
JOB_ALLOWANCE = timedelta(hours=1)
KEPT_FOR = timedelta(days=30)
State = Message.State


def queue(destination: Destination, event: events.Event) -> Message:
    is_slack = destination.kind == Destination.Kind.SLACK
    message = destination.messages.create(
        purchase_id=event.purchase,
        type=event.type,
        has_details=bool(event.details),
        text=event.lines[-1],
        body=json.dumps(events.slack_body(event) if is_slack else events.webhook_body(event)),
    )
    start(message)
    return message


def start(message: Message) -> None:
    message.due_at = timezone.now() + JOB_ALLOWANCE
    Message.objects.filter(pk=message.pk).update(due_at=message.due_at)
    args = {"message": message.pk, "tries": message.tries}
    jobs.enqueue(task="messaging.send", label="Sending a message", args=args)


def start_due() -> None:
    for message in Message.objects.filter(state=State.PENDING, due_at__lte=timezone.now())[::-1]:
        with transaction.atomic():
            start(message)


def prune() -> None:
    Message.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def attempt(run: Run) -> None:
    """A worker that dies just after posting posts again: with the same id, which marks a copy."""
    mine = Message.objects.filter(pk=run.args["message"], tries=run.args["tries"])
    message = mine.filter(state=State.PENDING).select_related("destination").first()
    if message is None:
        return
    is_test = message.type == events.TEST
    if message.destination.is_active or is_test:
        reply = posting.post(message)
    else:
        reply = posting.Reply(None, "Not sent, because the address is paused.")
    is_gone = reply.status == HTTPStatus.GONE
    with run.fenced():
        if not mine.update(tries=message.tries + 1):
            return
        message.attempts.create(status=reply.status, outcome=reply.outcome)
        row = Message.objects.filter(pk=message.pk)
        # A lead may have cancelled it meanwhile.
        pending = row.filter(state=State.PENDING)
        if reply.is_accepted:
            row.update(state=State.DELIVERED)
        elif is_test or is_gone or message.tries >= len(PAUSES):
            pending.update(state=State.FAILED)
        else:
            pending.update(due_at=timezone.now() + PAUSES[message.tries])
        if is_gone:
            Destination.objects.filter(pk=message.destination_id).update(is_active=False)
