"""Django's SMTP backend, able to sign in with a name or password that is not ASCII."""

import smtplib
from base64 import b64encode

from django.core.mail.backends.smtp import EmailBackend


class Connection(smtplib.SMTP):
    def login(
        self, user: str, password: str, *, initial_response_ok: bool = True
    ) -> tuple[int, bytes]:
        if (user + password).isascii():
            return super().login(user, password, initial_response_ok=initial_response_ok)
        # RFC 4616 sends both as UTF-8, but smtplib encodes them as ASCII.
        self.ehlo_or_helo_if_needed()
        credentials = b64encode(f"\0{user}\0{password}".encode()).decode()
        code, reply = self.docmd("AUTH", f"PLAIN {credentials}")
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, reply)
        return code, reply


class TlsConnection(Connection, smtplib.SMTP_SSL):
    pass


class Backend(EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return TlsConnection if self.use_ssl else Connection

    def open(self) -> bool | None:
        try:
            return super().open()
        except OSError:
            # Django would leave the socket of a refused sign-in open.
            self.close()
            raise
