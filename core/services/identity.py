"""Showing again who you are, before an act for which a session or a token is not enough."""

from datetime import timedelta

from django.conf import settings
from django.core import signing

from core import access
from core.errors import DomainError
from core.models import User

CONFIRMATION_LIFETIME = timedelta(minutes=10)
WRONG_CODE = "That code is wrong or has been used. Try the next one that your app shows."
WRONG_PASSWORD = "That is not your password."
NEEDS_SECOND_FACTOR = (
    "Your sign-in provider cannot confirm that this is you. "
    "Set up a second factor under Your account, and give its code."
)


def provider_confirms() -> bool:
    """Whether a visit to the single sign-on provider can stand in for a password."""
    return settings.OIDC_REAUTHENTICATES or not settings.OIDC_NEEDS_AUTH_TIME


def needs_code_alone(person: User) -> bool:
    """With neither a password nor a provider that confirms, the second factor is the proof."""
    return not (person.has_usable_password() or provider_confirms())


def confirmation_counts(person: User, *, for_set_up: bool) -> bool:
    """Any visit to the provider shows more than a stolen session or token could.

    That is accepted for setting up the second factor of somebody who has no other proof.
    """
    return provider_confirms() or (for_set_up and needs_code_alone(person))


def require(person: User, *, password: str = "", confirmation: str = "", code: str = "") -> None:
    """The password or the provider's confirmation; and a code, if there is a second factor.

    Call it before taking a lock, since hashing a password is slow by design.
    """
    if not needs_code_alone(person):
        _require_first_factor(person, password, confirmation, for_set_up=False)
    elif not access.has_second_factor(person):
        raise DomainError.at("code", NEEDS_SECOND_FACTOR)
    _require_code(person, code)


def require_for_set_up(
    person: User, *, password: str = "", confirmation: str = "", code: str = ""
) -> None:
    """As `require`, before setting up a second factor."""
    _require_first_factor(person, password, confirmation, for_set_up=True)
    _require_code(person, code)


def _require_first_factor(
    person: User, password: str, confirmation: str, *, for_set_up: bool
) -> None:
    if not confirmation_counts(person, for_set_up=for_set_up):
        confirmation = ""
    if password and person.has_usable_password():
        if not person.check_password(password):
            raise DomainError.at("password", WRONG_PASSWORD)
    elif not is_confirmed(person, confirmation):
        if person.has_usable_password() and not confirmation:
            raise DomainError.at("password", "Give your password.")
        raise DomainError.at(
            "confirmation",
            "Confirm through single sign-on that this is you. A confirmation lasts ten minutes.",
        )


def _require_code(person: User, code: str) -> None:
    if authenticators := list(access.authenticators(person)):
        if not code:
            raise DomainError.at("code", "Enter a code from your app, or a recovery code.")
        if not any(each.wrap().validate_code(code) for each in authenticators):
            raise DomainError.at("code", WRONG_CODE)


def new_confirmation(person: User) -> str:
    """Stands in for the password of somebody whom the provider has just asked to sign in again."""
    return _signer(person).sign(str(person.pk))


def is_confirmed(person: User, confirmation: str) -> bool:
    try:
        return _signer(person).unsign(confirmation, CONFIRMATION_LIFETIME) == str(person.pk)
    except signing.BadSignature:
        return False


def _signer(person: User) -> signing.TimestampSigner:
    # Whatever ends the person's sessions ends their confirmations too.
    return signing.TimestampSigner(salt=f"confirmation:{person.get_session_auth_hash()}")
