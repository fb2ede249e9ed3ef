"""API tokens."""

import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from core import canonical
from core.models import ApiToken, User
from core.services import audit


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
