"""The single sign-on provider that the environment names, in django-allauth's terms."""

from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

GOOGLE = "accounts.google.com"


def providers(env: environ.Env) -> dict[str, Any]:
    issuer, client_id, secret = (
        env.str(f"TENGATE_OIDC_{name}", default="")
        for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
    )
    if not (issuer or client_id or secret):
        return {}
    if not (issuer and client_id and secret):
        raise ImproperlyConfigured(
            "single sign-on needs all of TENGATE_OIDC_ISSUER, TENGATE_OIDC_CLIENT_ID and "
            "TENGATE_OIDC_CLIENT_SECRET."
        )
    address = urlsplit(issuer)
    local = address.scheme == "http" and address.hostname in ("127.0.0.1", "::1", "localhost")
    # Only TLS shows that an ID token comes from the provider.
    if not (local or (address.scheme == "https" and address.hostname)):
        raise ImproperlyConfigured("TENGATE_OIDC_ISSUER must be an address with https://.")
    app = {
        "provider_id": "sso",
        "name": env.str("TENGATE_OIDC_NAME", default="") or "single sign-on",
        "client_id": client_id,
        "secret": secret,
        "settings": {"server_url": issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    return {"openid_connect": {"APPS": [app]}}


def reauthenticates(env: environ.Env) -> bool:
    """Whether the provider signs a person in again when it is asked to. Google does not."""
    is_google = urlsplit(env.str("TENGATE_OIDC_ISSUER", default="")).hostname == GOOGLE
    return env.bool("TENGATE_OIDC_REAUTHENTICATES", default=not is_google)
