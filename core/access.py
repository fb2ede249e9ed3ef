"""Who may read what, among people, links, second factors and tokens."""

from allauth.mfa.models import Authenticator
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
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


def managed_people(user: User) -> QuerySet[User]:
    require_admin(user)
    apps = Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)
    return people(user).annotate(has_second_factor=Exists(apps))


def managed_person(user: User, pk: int) -> User:
    return get_object_or_404(managed_people(user), pk=pk)


def authenticators(user: User) -> QuerySet[Authenticator]:
    """The authenticator app and the recovery codes, which come and go together."""
    return Authenticator.objects.filter(user=user)


def has_second_factor(user: User) -> bool:
    return authenticators(user).exists()


def owes_second_factor(user: User) -> bool:
    return user.second_factor_required and not has_second_factor(user)


def recovery_codes_left(user: User) -> int:
    codes = authenticators(user).filter(type=Authenticator.Type.RECOVERY_CODES).first()
    return len(codes.wrap().get_unused_codes()) if codes else 0


def installation_entries(user: User) -> QuerySet[Entry]:
    require_admin(user)
    return Entry.objects.filter(chain__uuid=Chain.INSTALLATION).order_by("-number")


def access_link(token: str) -> AccessLink | None:
    links = AccessLink.objects.select_related("person").filter(expires_at__gt=timezone.now())
    return links.filter(token_hash=canonical.hash_text(token)).first()


def api_tokens(user: User) -> QuerySet[ApiToken]:
    return user.api_tokens.filter(revoked_at=None, expires_at__gt=timezone.now())


def live_token(secret: str) -> ApiToken | None:
    live = ApiToken.objects.filter(
        owner__is_active=True, revoked_at=None, expires_at__gt=timezone.now()
    )
    return live.select_related("owner").filter(token_hash=canonical.hash_text(secret)).first()


def is_set_up() -> bool:
    return User.objects.exists()
