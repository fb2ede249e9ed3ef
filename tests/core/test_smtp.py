"""Mail through a real SMTP server that demands TLS and a password."""

import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from core.models import Job
from core.services import jobs
from tengate.configuration.environment import Environment
from tests.mail_server import SmtpServer
from tests.servers import free_port

# aiosmtpd warns of its own attribute, and does not count implicit TLS as TLS.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


class Mailbox:
    def __init__(self):
        self.messages = []

    async def handle_DATA(self, server, session, envelope):
        assert server.transport.get_extra_info("ssl_object")
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def server(settings, monkeypatch, tmp_path):
    """Starts a server, and points the settings at it as EMAIL_URL would."""

    @contextmanager
    def start(scheme, *, password="right", given=None, trusted=True):
        authority, mailbox, port = trustme.CA(), Mailbox(), free_port()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        monkeypatch.setenv("EMAIL_URL", f"{scheme}://me:{given or password}@127.0.0.1:{port}")
        for name, value in Environment().mail("EMAIL_URL").items():
            setattr(settings, name, value)
        settings.MAIL_IS_SET_UP = True

        def check(server, session, envelope, mechanism, login):
            return AuthResult(success=login == (b"me", password.encode()), handled=False)

        tls = (
            {"tls_context": context, "require_starttls": True}
            if scheme == "smtp+tls"
            else {"ssl_context": context, "auth_require_tls": False}
        )
        controller = SmtpServer(
            mailbox, "127.0.0.1", port, authenticator=check, auth_required=True, **tls
        )
        controller.start()
        try:
            yield mailbox.messages
        finally:
            controller.stop()

    return start


def queue_a_message():
    args = {"to": "lead@example.com", "subject": "Prüfung", "body": "Größe: 5 µm\n"}
    return jobs.enqueue(task="core.send_mail", label="Sending mail", args=args)


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl", "smtps"])
@pytest.mark.parametrize("password", ["a/b#c", "pässwörd€"])
def test_a_notice_arrives_encrypted(server, run_jobs, scheme, password):
    with server(scheme, password=password) as messages:
        queue_a_message()
        run_jobs()
    [message] = messages
    assert (message["To"], message["Subject"]) == ("lead@example.com", "Prüfung")
    assert message.get_content().strip() == "Größe: 5 µm"


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtps"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"given": "wrong"}, "535"),
        ({"given": "fälsch"}, "535"),
        ({"trusted": False}, "certificate verify failed"),
    ],
)
def test_a_notice_waits_with_the_cause_if_the_server_refuses_or_is_not_trusted(
    server, db, scheme, fault, cause
):
    with server(scheme, **fault) as messages:
        job = queue_a_message()
        jobs.run_queued_here()
    job.refresh_from_db()
    assert (messages, job.state) == ([], Job.State.QUEUED)
    assert cause in job.error
