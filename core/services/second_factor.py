"""An authenticator app with its recovery codes. django-allauth asks for them at sign-in."""

from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.db import transaction

from core import access
from core.errors import DomainError
from core.models import User
from core.services import audit, identity, mail, people


def new_secret() -> str:
    return generate_totp_secret()


def turn_on(*, actor: User, secret: str, first_code: str, **proof: str) -> list[str]:
    """Returns the recovery codes. The person's sessions end, having shown no second factor."""
    identity.require_for_set_up(actor, **proof)
    with transaction.atomic():
        audit.lock_installation()
        if access.has_second_factor(actor):
            raise DomainError("You have a second factor already.")
        if not TOTP.activate(actor, secret).validate_code(first_code):
            raise DomainError.at(
                "first_code",
                "That code does not match. Try the next one, and check the phone's clock.",
            )
        people.end_sessions(actor)
        people.log(actor, "person.second_factor_on", "set up a second factor", actor)
        if identity.needs_code_alone(actor):
            # It is all that signing will ask of them, and no password was needed to add it.
            mail.send_later(to=actor.email, template="second_factor_on", context={"person": actor})
        return RecoveryCodes.activate(actor).get_unused_codes()


def renew_recovery_codes(*, actor: User, **proof: str) -> list[str]:
    identity.require(actor, **proof)
    with transaction.atomic():
        audit.lock_installation()
        if not access.has_second_factor(actor):
            raise DomainError("You have no second factor.")
        access.authenticators(actor).filter(type=Authenticator.Type.RECOVERY_CODES).delete()
        people.log(actor, "person.recovery_codes_renewed", "made new recovery codes", actor)
        return RecoveryCodes.activate(actor).get_unused_codes()


def turn_off(*, actor: User, **proof: str) -> None:
    """Where one is required, this leads straight to setting up another: the way to a new phone."""
    identity.require(actor, **proof)
    with transaction.atomic():
        audit.lock_installation()
        if access.has_second_factor(actor):
            access.authenticators(actor).delete()
            people.log(actor, "person.second_factor_off", "removed their second factor", actor)


@transaction.atomic
def reset(*, actor: User | None, person: User) -> None:
    """Call this through `procurement.services.team.reset_second_factor`, which tells the purchases.

    No actor means the command line.
    """
    people.lock_as_admin(actor)
    if person == actor:
        # Otherwise an administrator's open session would be enough to remove it.
        raise DomainError("Remove your own under Your account, or ask another administrator.")
    if not access.has_second_factor(person):
        raise DomainError(f"{person} has no second factor.")
    access.authenticators(person).delete()
    people.shut_out(person)
    people.log(actor, "person.second_factor_reset", f"reset the second factor of {person}", person)
    if person.is_active:
        context = {"actor": actor or people.OPERATOR, "person": person, "url": mail.absolute("/")}
        mail.send_later(to=person.email, template="second_factor_reset", context=context)


@transaction.atomic
def set_required(*, actor: User, required: bool) -> None:
    people.lock_as_admin(actor)
    if required == actor.second_factor_required:
        return
    if required and not access.has_second_factor(actor):
        raise DomainError("Set up your own second factor first, under Your account.")
    User.objects.update(second_factor_required=required)
    actor.second_factor_required = required
    summary = f"made a second factor {'required of' if required else 'optional for'} everybody"
    people.log(actor, "person.second_factor_policy", summary, actor)
