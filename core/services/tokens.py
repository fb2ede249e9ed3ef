"""API tokens."""

import secrets
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import OperationalError, transaction
from django.utils import timezone

from core import access, canonical
from core.errors import SECOND_FACTOR_OWED
from core.models import ApiToken, User
from core.services import audit

#: A token's last use is noted this coarsely, so that reading through the API seldom writes.
USE_NOTED_EVERY = timedelta(minutes=10)


@transaction.atomic
def create(*, actor: User, name: str, days: int) -> str:
    """Returns the token itself, which cannot be read again."""
    secret = "tg_" + secrets.token_urlsafe(32)
    token = ApiToken.objects.create(
        owner=actor,
        name=name,
        token_hash=canonical.hash_text(secret),
        expires_at=timezone.now() + timedelta(days=days),
    )
    _log(actor, "created", token)
    return secret


def use(secret: str) -> User | None:
    """The person for whom the token acts; None if it is unknown, revoked or has expired."""
    token, now = access.live_token(secret), timezone.now()
    if token is None:
        return None
    if access.owes_second_factor(token.owner):
        raise PermissionDenied(SECOND_FACTOR_OWED)
    if token.last_used_at is None or now - token.last_used_at >= USE_NOTED_EVERY:
        # A full disk must not stop a script that only reads.
        with suppress(OperationalError):
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.owner


@transaction.atomic
def revoke(*, actor: User, token: ApiToken) -> None:
    if token.owner_id != actor.pk:
        raise PermissionDenied("This token is somebody else's.")
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        _log(actor, "revoked", token)


def _log(actor: User, verb: str, token: ApiToken) -> None:
    audit.append(
        actor=actor,
        chain_id=audit.lock_installation().pk,
        action=f"token.{verb}",
        summary=f"{verb} the API token “{token.name}”",
        data={"token": token.pk},
    )
