"""Whether the encryption key in the data folder opens the secrets in the database."""

import logging
from collections.abc import Iterator

from allauth.mfa.models import Authenticator
from django.db.models import TextField
from django.db.models.functions import Cast

from core import encryption
from core.errors import DomainError
from messaging.models import Destination
from procurement.models.rfp import VendorLink

logger = logging.getLogger(__name__)


def require_key() -> None:
    """At start. A missing key would otherwise be replaced by a new one, without a word."""
    for fault in faults():
        if not encryption.key_file().exists():
            raise DomainError(fault)
        logger.error(fault)


def faults() -> Iterator[str]:
    path, encrypted = encryption.key_file(), list(filter(encryption.is_encrypted, _stored()))
    if encrypted and not path.exists():
        yield (
            f"{path} is missing, and the database's vendor links, second factors and webhooks "
            "are encrypted with it. Copy it from the earlier data folder or from a backup. "
            "If it is lost, see “The encryption key” in docs/security.md."
        )
    elif unreadable := sum(not _opens(stored) for stored in encrypted):
        yield (
            f"{path} does not open {unreadable:,} of the vendor links, second factors and "
            "webhooks. Put the earlier key back, or make new links, reset the second factors "
            "and add the webhooks again."
        )


def _opens(stored: str) -> bool:
    try:
        encryption.decrypt(stored)
    except encryption.WrongKey:
        return False
    return True


def _stored() -> list[str]:
    links = VendorLink.objects.filter(revoked_at=None).values_list(Cast("token", TextField()))
    apps = Authenticator.objects.filter(type=Authenticator.Type.TOTP)
    hooks = Destination.objects.values_list(Cast("url", TextField()))
    return [stored for (stored,) in [*links, *hooks]] + [app.data["secret"] for app in apps]
