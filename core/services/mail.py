"""Mail, which is optional: whatever a message says can also be seen or copied on a page."""

import logging
from collections.abc import Mapping

from django.conf import settings
from django.core.mail import send_mail
from django.db import models
from django.template import Context
from django.template.engine import Engine

from core.services import jobs

logger = logging.getLogger(__name__)


class Outcome(models.TextChoices):
    SENT = "sent", "Sent by mail"
    NOT_SET_UP = "not_set_up", "Not sent, because mail is not set up"
    FAILED = "failed", "Not sent, because the mail server did not take it"


def absolute(path: str) -> str:
    return settings.SITE_URL + path


def send_now(*, to: str, template: str, context: Mapping[str, object]) -> Outcome:
    """For a message with a secret link: the sender learns the outcome, and no job row holds it.

    Call it after the transaction, since a mail server can take seconds to answer.
    """
    if not settings.MAIL_IS_SET_UP:
        return Outcome.NOT_SET_UP
    try:
        deliver(to=to, **_compose(template, context))
    except OSError as error:
        logger.warning("Mail could not be sent: %s", error)
        return Outcome.FAILED
    return Outcome.SENT


def send_later(*, to: str, template: str, context: Mapping[str, object]) -> None:
    """Queue a notice inside the transaction that causes it."""
    if settings.MAIL_IS_SET_UP:
        args = {"to": to, **_compose(template, context)}
        jobs.enqueue(task="core.send_mail", label="Sending mail", args=args)


def deliver(*, to: str, subject: str, body: str) -> None:
    send_mail(subject, body, None, [to])


def _compose(template: str, context: Mapping[str, object]) -> dict[str, str]:
    """A template under mail/ is its subject, a line of three dashes, and its plain-text body."""
    source = Engine.get_default().get_template(f"mail/{template}.txt")
    subject, body = source.render(Context(dict(context), autoescape=False)).split("\n---\n", 1)
    # A line break in a name must not start a new header.
    return {"subject": "[Tengate] " + " ".join(subject.split()), "body": body.strip() + "\n"}
