"""Which person a single sign-on provider's answer stands for. It never creates one."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction

from core.errors import DomainError
from core.models import AccessLink, User
from core.services import audit, identity, people

#: How far the provider's clock may be behind ours.
CLOCK_SKEW = timedelta(minutes=1)


@dataclass(frozen=True)
class Claims:
    issuer: str
    subject: str
    email: str
    email_verified: bool
    #: When the provider last asked who this is, if it says.
    authenticated_at: datetime | None

    @property
    def address(self) -> str:
        # Some other letters have an ASCII letter as their lower case.
        return self.email.lower() if self.email.isascii() else self.email


@transaction.atomic
def recognise(claims: Claims) -> User:
    """A verified address finds the person the first time; from then on, the subject does."""
    audit.lock_installation()
    if person := _holder(claims):
        return _active(person)
    if not claims.email:
        raise DomainError(
            "The provider sent no email address for you. The first time, start from your "
            "invitation link, or ask an administrator for one."
        )
    if not claims.email_verified:
        raise DomainError(
            "The provider does not confirm that your email address is yours. "
            "Start from your invitation link, or ask an administrator for one."
        )
    person = User.objects.filter(email=claims.address).first()
    if person is None:
        raise DomainError(f"{claims.email} has no account. Ask an administrator for an invitation.")
    _active(person)
    if person.sso_issuer == claims.issuer:
        raise DomainError(
            f"The account of {claims.email} is tied to somebody else at the provider. "
            "If it is yours, ask an administrator for a reset link."
        )
    _tie(person, claims)
    return person


@transaction.atomic
def join(*, token: str, claims: Claims) -> User:
    """Use up an invitation or a reset link, which alone shows whose account it is.

    The provider's address, if it sends one, only guards against choosing the wrong account there.
    """
    audit.lock_installation()
    person = people.live_link(token).person
    if person is None:
        raise DomainError("The first administrator starts with a password.")
    if claims.address not in ("", person.email) or _holder(claims) not in (None, person):
        raise DomainError(f"This link is for {person.email}. Sign in at the provider as them.")
    person.set_unusable_password()
    person.save(update_fields=["password"])
    people.shut_out(person)
    _tie(person, claims)
    return person


def confirm(*, actor: User, claims: Claims, asked_at: datetime) -> str:
    """A confirmation for `identity.require`, if the actor has signed in there since being asked."""
    if _holder(claims) != actor:
        raise DomainError("You signed in at the provider as somebody else.")
    if not settings.OIDC_REAUTHENTICATES:
        # `identity.require` decides what this is good for.
        return identity.new_confirmation(actor)
    if claims.authenticated_at is None:
        if settings.OIDC_NEEDS_AUTH_TIME:
            raise DomainError(
                "The provider did not say when you signed in. Whoever runs Tengate has to make it "
                "send the auth_time claim, or set TENGATE_OIDC_REAUTHENTICATES=false so that you "
                "can use a second factor instead."
            )
    elif claims.authenticated_at < asked_at - CLOCK_SKEW:
        raise DomainError("The provider did not ask you to sign in again. Sign out there first.")
    return identity.new_confirmation(actor)


def _holder(claims: Claims) -> User | None:
    return User.objects.filter(sso_issuer=claims.issuer, sso_subject=claims.subject).first()


def _active(person: User) -> User:
    if not person.is_active:
        raise DomainError("This account is deactivated. An administrator can reactivate it.")
    return person


def _tie(person: User, claims: Claims) -> None:
    person.sso_issuer, person.sso_subject = claims.issuer, claims.subject
    person.save(update_fields=["sso_issuer", "sso_subject"])
    # An invitation left open would be an unlogged way into the account.
    AccessLink.objects.filter(person=person).delete()
    people.log(person, "person.sso_tied", "began to use single sign-on", person)
