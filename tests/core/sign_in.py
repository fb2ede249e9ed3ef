"""An authenticator app, and a single sign-on provider on loopback."""

import base64
import threading
import time
from contextlib import contextmanager

import environ
import oidc_provider_mock
import pytest
import requests
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client
from werkzeug.serving import make_server

from core.services import second_factor
from tengate.configuration import oidc
from tests.cast import PASSWORD

#: The provider's own libraries warn of what it uses.
QUIET_PROVIDER = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")


def signed_in(client):
    return client.get("/").status_code == 200


def after_password(person, password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": person.email, "password": password})
    return client


class App:
    """Makes codes with another library than the one that checks them."""

    def __init__(self, key):
        self.totp = TOTP(base64.b32decode(key.replace(" ", "")), 6, SHA1(), 30)
        self.used = set()

    def code(self):
        """The present code, or the next if that has been used."""
        codes = (self.totp.generate(time.time() + ahead).decode() for ahead in (0, 30))
        code = next(code for code in codes if code not in self.used)
        self.used.add(code)
        return code


def enrol(person, **proof):
    secret = second_factor.new_secret()
    app = App(secret)
    app.recovery = second_factor.turn_on(
        actor=person, secret=secret, first_code=app.code(), **proof or {"password": PASSWORD}
    )
    return app


class Provider:
    def __init__(self):
        self.server = make_server("127.0.0.1", 0, oidc_provider_mock.app(), threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.thread = threading.Thread(target=self.server.serve_forever, args=[0.02])
        self.thread.start()

    def stop(self):
        self.server.shutdown()
        self.thread.join()

    def knows(self, subject, email, **claims):
        claims = {"email": email, "email_verified": True} | claims
        requests.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def answer(self, client, path, **form):
        """Follow `path` to the provider and fill in its form. Returns the way back."""
        self.asked = client.get(path)["Location"]
        assert self.asked.startswith(self.url)
        return requests.post(self.asked, form, allow_redirects=False).headers["Location"]

    def visit(self, client, subject, path="/accounts/sso/"):
        return client.get(self.answer(client, path, sub=subject), follow=True)


@contextmanager
def configured(provider, settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("TENGATE_OIDC_ISSUER", provider.url)
        patch.setenv("TENGATE_OIDC_CLIENT_ID", "tengate")
        patch.setenv("TENGATE_OIDC_CLIENT_SECRET", "a secret")
        patch.setenv("TENGATE_OIDC_NAME", "Company login")
        settings.SOCIALACCOUNT_PROVIDERS = oidc.providers(environ.Env())
        yield provider
