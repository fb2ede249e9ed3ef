"""Who may read what, among people, links and tokens."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from core import canonical
from core.models import AccessLink, ApiToken, Chain, Entry, User


def require_admin(user: User) -> None:
    if not (user.is_admin and user.is_active):
        raise PermissionDenied("Only an administrator can manage people.")


def people(user: User) -> QuerySet[User]:
    """Everybody knows their active colleagues; an administrator also sees those who left."""
    return User.objects.all() if user.is_admin else User.objects.filter(is_active=True)


def managed_person(user: User, pk: int) -> User:
    require_admin(user)
    return get_object_or_404(people(user), pk=pk)


def installation_entries(user: User) -> QuerySet[Entry]:
    require_admin(user)
    return Entry.objects.filter(chain__uuid=Chain.INSTALLATION).order_by("-number")


def access_link(token: str) -> AccessLink | None:
    links = AccessLink.objects.select_related("person").filter(expires_at__gt=timezone.now())
    return links.filter(token_hash=canonical.hash_text(token)).first()


def api_tokens(user: User) -> QuerySet[ApiToken]:
    return user.api_tokens.filter(revoked_at=None, expires_at__gt=timezone.now())


def token_owner(token: str) -> User | None:
    return User.objects.filter(
        is_active=True,
        api_tokens__token_hash=canonical.hash_text(token),
        api_tokens__revoked_at=None,
        api_tokens__expires_at__gt=timezone.now(),
    ).first()


def is_set_up() -> bool:
    return User.objects.exists()
