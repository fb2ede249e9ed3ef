"""Mail, which is optional: whatever a message says can also be seen or copied on a page."""

import logging
import smtplib
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import models
from django.template import Context
from django.template.engine import Engine

from core import encryption
from core.backends import logs
from core.errors import DomainError
from core.services import jobs
from core.services.runs import Postponed, Run

logger = logging.getLogger(__name__)

#: At the longest pause between them, these take about three days.
ATTEMPTS = 300


class Outcome(models.TextChoices):
    SENT = "sent", "Sent by mail"
    NOT_SET_UP = "not_set_up", "Not sent, because mail is not set up"
    FAILED = "failed", "Not sent, because the mail server did not take it"


def absolute(path: str) -> str:
    return settings.SITE_URL + path


def send_now(
    *, to: str, template: str, context: Mapping[str, object], reply_to: Sequence[str] = ()
) -> Outcome:
    """For a message with a secret link: the sender learns the outcome, and no job is queued.

    Call it after the transaction, since a mail server can take seconds to answer.
    """
    if not settings.MAIL_IS_SET_UP:
        return Outcome.NOT_SET_UP
    try:
        deliver(to=to, reply_to=reply_to, **_compose(template, context))
    except OSError as error:
        logger.warning("Mail could not be sent: %s", error)
        return Outcome.FAILED
    return Outcome.SENT


def send_later(
    *, to: str, template: str, context: Mapping[str, object], reply_to: Sequence[str] = ()
) -> None:
    """Queue a notice inside the transaction that causes it."""
    if settings.MAIL_IS_SET_UP:
        message = _compose(template, context)
        # A letter to a vendor holds their link.
        message["body"] = encryption.encrypt(message["body"])
        args = {"to": to, "reply_to": list(reply_to), **message}
        jobs.enqueue(task="core.send_mail", label="Sending mail", args=args)


def send_queued(run: Run) -> None:
    """A worker that dies just after sending sends again: with the same id, which marks a copy."""
    job, host = run.job, urlsplit(settings.SITE_URL).hostname
    identity = f"<{job.pk}.{job.created_at:%Y%m%d%H%M%S%f}@{host}>"
    try:
        deliver(**run.args | {"body": encryption.decrypt(run.args["body"])}, identity=identity)
    except OSError as error:
        # A spam filter may quote the link that it objects to.
        cause = logs.redact(str(error))
        if _is_final(error):
            raise DomainError(f"The mail server refused the message: {cause}") from error
        raise Postponed(f"The mail server did not take it: {cause}", attempts=ATTEMPTS) from error


def deliver(
    *, to: str, subject: str, body: str, identity: str = "", reply_to: Sequence[str] = ()
) -> None:
    headers = {"Message-ID": identity} if identity else {}
    EmailMessage(subject, body, to=[to], reply_to=reply_to, headers=headers).send()


def _is_final(error: OSError) -> bool:
    """A refusal of this very message. A wrong password or sender is for the operator to mend."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 for code, _ in error.recipients.values())
    return isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500


def _compose(template: str, context: Mapping[str, object]) -> dict[str, str]:
    """A template under mail/ is its subject, a line of three dashes, and its plain-text body."""
    source = Engine.get_default().get_template(f"mail/{template}.txt")
    subject, body = source.render(Context(dict(context), autoescape=False)).split("\n---\n", 1)
    # A line break in a name must not start a new header.
    return {"subject": "[Tengate] " + " ".join(subject.split()), "body": body.strip() + "\n"}
