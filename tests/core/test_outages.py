"""What the site does while something it needs is down. tests/trials takes the real things away."""

import errno
import socket
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils import timezone

from core.errors import DomainError
from core.models import Job
from core.services import files, jobs, mail
from tengate.celery import app
from tengate.serving import health, liveness
from tests.mail_server import SmtpServer
from tests.servers import free_port


@pytest.fixture
def closed_port():
    """Ours, so that nothing else answers on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


class Mailbox:
    def __init__(self):
        self.reply, self.offered = "250 OK", []

    async def handle_DATA(self, server, session, envelope):
        self.offered.append(envelope.content)
        return self.reply


@pytest.fixture
def mailbox(settings):
    server = SmtpServer(Mailbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    settings.MAIL_IS_SET_UP = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    server.start()
    yield server.handler
    server.stop()


def queue_a_letter():
    mail.send_later(to="a@example.com", template="letter", context={"subject": "S", "letter": "L"})
    return Job.objects.get()


def test_mail_that_is_put_off_is_offered_again_as_the_same_message(db, mailbox):
    job, mailbox.reply = queue_a_letter(), "451 Try later"
    jobs.run_queued_here()
    job.refresh_from_db()
    assert (job.state, health.problems()["mail"]) == (
        "queued",
        "Mail is waiting for the mail server.",
    )

    mailbox.reply = "250 OK"
    app.tasks[job.task](job.pk)

    job.refresh_from_db()
    assert (job.state, job.error) == ("done", "")
    first, second = (it.split(b"Message-ID: ")[1].split()[0] for it in mailbox.offered)
    assert first == second


def test_mail_that_is_refused_for_good_fails_with_the_servers_words(db, mailbox):
    job, mailbox.reply = queue_a_letter(), "554 Looks like spam"

    jobs.run_queued_here()

    job.refresh_from_db()
    assert (job.state, "Looks like spam" in job.error) == ("failed", True)


def test_a_file_that_does_not_fit_leaves_no_part_behind(db, settings, tmp_path):
    class TooLarge(ContentFile):
        def chunks(self):
            yield b"abc"
            if any(tmp_path.iterdir()):
                raise OSError(errno.ENOSPC, "No space left on device")

    settings.MEDIA_ROOT = tmp_path
    with (
        pytest.raises(DomainError, match=r"a\.txt could not be stored: the server's disk is full"),
        files.stored(TooLarge(b"abcdef", name="a.txt")),
    ):
        pass

    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_file_stays_when_nobody_knows_whether_its_row_was_committed(db):
    with pytest.raises(OperationalError), files.stored(ContentFile(b"abc", name="a.txt")) as file:
        raise OperationalError("server closed the connection unexpectedly")

    assert default_storage.exists(file.content.name)


def test_a_bucket_that_cannot_be_reached_is_named(db, client, settings, closed_port, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    options = {"bucket_name": "files", "access_key": "key", "secret_key": "secret"}
    options |= {"endpoint_url": f"http://127.0.0.1:{closed_port}", "region_name": "us-east-1"}
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "core.backends.storage_s3.Bucket", "OPTIONS": options}
    }

    with (
        pytest.raises(DomainError, match="could not be stored: the file store cannot be reached"),
        files.stored(ContentFile(b"abc", name="a.txt")),
    ):
        pass
    assert client.get("/healthz").json()["problems"]["files"] == "Stored files cannot be read."


PARTS = ("general", "inspection", "scheduler")


def test_health_is_ok_only_while_each_part_keeps_reporting(
    db, client, settings, tmp_path, time_machine
):
    def problems():
        reply = client.get("/healthz")
        assert reply.status_code == 200
        return reply.json().get("problems")

    settings.DATA_DIR, settings.JOB_HEARTBEAT_SECONDS = tmp_path, 10
    all_down = {
        "workers": "No worker is taking general or inspection jobs.",
        "scheduler": "Scheduled tasks are not running.",
    }
    assert problems() == all_down

    for part in PARTS:
        liveness.mark_alive(part)
    assert problems() is None

    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    assert problems() == all_down


def test_health_names_a_queue_whose_workers_run_but_take_no_job(db, settings, tmp_path):
    settings.DATA_DIR, settings.JOB_LOST_AFTER_SECONDS = tmp_path, 60
    for part in PARTS:
        liveness.mark_alive(part)
    job = jobs.enqueue(task="example", label="Reading", args={}, queue=Job.Queue.INSPECTION)
    assert health.problems() == {}

    Job.objects.update(created_at=timezone.now() - timedelta(minutes=3))
    assert health.problems() == {"workers": "No worker is taking inspection jobs."}

    jobs.cancel(Job.objects.all())
    jobs.retry(job)
    assert health.problems() == {}
