"""Reading settings from environment variables. No error repeats a value, which may be a secret."""

import re
from typing import Any
from urllib.parse import quote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

_LOGIN = re.compile(
    r"(?P<scheme>[\w+]+://)(?P<user>[^:/]*):(?P<password>(?:(?!\?\w+=).)*)(?=@)", re.DOTALL
)
_NUMBERS = {int: "a whole number", float: "a number"}
#: Mail servers on these ports never begin with TLS.
_STARTTLS_PORTS = (25, 587, 2525)
_SMTP_PORTS = {"smtp": 25, "smtp+tls": 25, "smtp+ssl": 465, "smtps": 465}


class Environment(environ.Env):
    def get_value(self, var: str, cast: Any = None, default: Any = None, **options: Any) -> Any:
        """django-environ would read a value that starts with `$` as another variable's name."""
        if var not in self.ENVIRON:
            return default
        try:
            return self.parse_value(self.ENVIRON[var], cast)
        except ValueError:
            raise ImproperlyConfigured(f"{var} must be {_NUMBERS[cast]}.") from None

    def address(self, var: str) -> str:
        """An address whose password may be written as it is, or percent-encoded."""
        url = self.str(var, default="")
        if login := _LOGIN.match(url):
            user, password = (quote(login[part], safe="%") for part in ("user", "password"))
            url = f"{login['scheme']}{user}:{password}{url[login.end() :]}"
        return url

    def database(self, var: str) -> dict[str, Any]:
        """One entry of DATABASES, or nothing if the variable is empty."""
        if not (url := self.address(var)):
            return {}
        try:
            return self.db_url_config(url)
        except ValueError:
            raise _malformed(var, "postgres://user:password@host:5432/name") from None

    def redis(self, var: str) -> str:
        url = self.address(var)
        try:
            _ = urlsplit(url).port
        except ValueError:
            raise _malformed(var, "redis://:password@host:6379/0") from None
        return url

    def mail(self, var: str) -> dict[str, Any]:
        """Django's EMAIL_ settings."""
        url = self.address(var) or "dummymail://"
        try:
            config = self.email_url_config(url)
        except (ValueError, ImproperlyConfigured):
            raise _malformed(var, "smtp+tls://user:password@host:587") from None
        scheme = urlsplit(url).scheme
        if scheme not in _SMTP_PORTS:
            return config
        port = config["EMAIL_PORT"] or _SMTP_PORTS[scheme]
        config |= {"EMAIL_BACKEND": "core.backends.smtp.Backend", "EMAIL_PORT": port}
        # Everywhere but in django-environ, smtps means TLS from the first byte.
        if scheme == "smtps" and port not in _STARTTLS_PORTS:
            config |= {"EMAIL_USE_TLS": False, "EMAIL_USE_SSL": True}
        return config


def _malformed(var: str, example: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{var} must be written like {example}")
