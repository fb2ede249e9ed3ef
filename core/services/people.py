"""Inviting people, letting them in, and shutting them out."""

import secrets
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from core import access, canonical
from core.errors import DomainError
from core.models import AccessLink, User
from core.revisions import require_revision
from core.services import audit, mail

Purpose = AccessLink.Purpose
OPERATOR = "The server's operator"

LIFETIME = {
    Purpose.SETUP: timedelta(days=1),
    Purpose.INVITATION: timedelta(days=7),
    Purpose.RESET: timedelta(days=1),
}


@dataclass(frozen=True)
class Link:
    """A new link in plain text. Only its hash is stored, so it cannot be shown again."""

    token: str
    expires_at: datetime

    @property
    def url(self) -> str:
        return mail.absolute(reverse("join", args=[self.token]))


@dataclass(frozen=True)
class Invitation:
    person: User
    link: Link
    mail: mail.Outcome


@transaction.atomic
def offer_setup() -> Link | None:
    """A link that creates the first administrator; None once anybody has an account."""
    audit.lock_installation()
    return None if access.is_set_up() else _new_link(Purpose.SETUP, None)


def create_first_admin(*, token: str, name: str, email: str, password: str) -> User:
    person = User(name=name, email=email.lower(), is_admin=True)
    _set_password(person, password)
    with transaction.atomic():
        audit.lock_installation()
        link = live_link(token)
        if link.purpose != Purpose.SETUP or access.is_set_up():
            raise DomainError("Tengate already has an administrator. Ask them for an invitation.")
        link.delete()
        person.save()
        log(person, "person.set_up", "became the first administrator", person)
    return person


def invite(*, actor: User, name: str, email: str, is_admin: bool = False) -> Invitation:
    """The account exists at once, so that roles can be given before the person has joined."""
    with transaction.atomic():
        lock_as_admin(actor)
        _require_free_address(email)
        person = User(name=name, email=email.lower(), is_admin=is_admin)
        _require_own_name(person, name)
        person.second_factor_required = actor.second_factor_required
        person.set_unusable_password()
        person.save()
        link = _new_link(Purpose.INVITATION, person)
        rank = " as an administrator" if is_admin else ""
        log(actor, "person.invited", f"invited {person}{rank}", person)
    return _send_invitation(actor, person, link)


def invite_again(*, actor: User, person: User, email: str = "") -> Invitation:
    """`email` corrects the address, which is fixed once the person has joined."""
    with transaction.atomic():
        lock_as_admin(actor)
        _require_active(person)
        if person.has_joined:
            raise DomainError(f"{person} has joined already. Reset their password instead.")
        summary = f"invited {person} again"
        if email and email.lower() != person.email:
            _require_free_address(email)
            summary += f", at {email.lower()} in place of {person.email}"
            person.email = email.lower()
            person.save(update_fields=["email"])
        link = _new_link(Purpose.INVITATION, person)
        log(actor, "person.invited", summary, person)
    return _send_invitation(actor, person, link)


@transaction.atomic
def issue_reset(*, actor: User | None, person: User) -> Link:
    """Call this through `procurement.services.team.reset_password`, which tells the purchases.

    No actor means the command line, whose user can read the database anyway.
    """
    lock_as_admin(actor)
    _require_active(person)
    log(actor, "person.password_reset", f"made a password reset link for {person}", person)
    return _new_link(Purpose.RESET, person)


def choose_password(*, token: str, password: str) -> User:
    """Use up an invitation or a reset link. Only the second factor outlasts it."""
    person = live_link(token).person
    if person is None:
        raise DomainError("This link creates the first administrator; it sets no password.")
    _set_password(person, password)
    with transaction.atomic():
        audit.lock_installation()
        link = live_link(token)
        link.delete()
        person.sso_issuer = person.sso_subject = ""
        person.save(update_fields=["password", "sso_issuer", "sso_subject"])
        shut_out(person)
        if link.purpose == Purpose.INVITATION:
            log(person, "person.joined", "accepted their invitation", person)
        else:
            log(person, "person.password_chosen", "chose a new password", person)
    return person


def change_password(*, actor: User, password: str, forgotten: bool) -> None:
    """By the old password, or by a link that the person had mailed to themselves."""
    _set_password(actor, password)
    with transaction.atomic():
        audit.lock_installation()
        actor.save(update_fields=["password"])
        AccessLink.objects.filter(person=actor).delete()
        if forgotten:
            shut_out(actor)
        summary = "reset their password by mail" if forgotten else "changed their password"
        log(actor, "person.password_chosen", summary, actor)


def choose_mail(*, actor: User, wanted: bool) -> None:
    actor.wants_mail = wanted
    actor.save(update_fields=["wants_mail"])


@transaction.atomic
def set_active(*, actor: User, person: User, active: bool) -> None:
    """Deactivation ends access at once. What the person did stays, under their name."""
    lock_as_admin(actor)
    if person == actor:
        raise DomainError("You cannot deactivate yourself. Ask another administrator.")
    person.refresh_from_db()
    if person.is_active == active:
        return
    person.is_active = active
    person.save(update_fields=["is_active"])
    if not active:
        AccessLink.objects.filter(person=person).delete()
        shut_out(person)
    verb = "reactivated" if active else "deactivated"
    log(actor, f"person.{verb}", f"{verb} {person}", person)


@transaction.atomic
def edit(
    *, actor: User, person: User, name: str, is_admin: bool, revision: int | None = None
) -> None:
    lock_as_admin(actor)
    person.refresh_from_db()
    if (name, is_admin) == (person.name, person.is_admin):
        return
    require_revision(revision, person.revision, "The account")
    # With deactivation's rule, this keeps at least one administrator.
    if person == actor and not is_admin:
        raise DomainError.at(
            "is_admin", "Only another administrator can remove your administrator rights."
        )
    if name != person.name:
        _require_own_name(person, name)
        log(actor, "person.renamed", f"renamed {person} to {name}", person)
    if is_admin != person.is_admin:
        change = "an administrator" if is_admin else "an ordinary member"
        log(actor, "person.rank_changed", f"made {name} {change}", person)
    person.name, person.is_admin = name, is_admin
    person.save(update_fields=["name", "is_admin"])


def lock_as_admin(actor: User | None) -> None:
    audit.lock_installation()
    if actor:
        actor.refresh_from_db(fields=["is_admin", "is_active", "second_factor_required"])
        access.require_admin(actor)


def end_sessions(person: User) -> None:
    User.objects.filter(pk=person.pk).update(session_epoch=F("session_epoch") + 1)
    person.refresh_from_db(fields=["session_epoch"])


def shut_out(person: User) -> None:
    """End the sessions and tokens, which whoever knew a lost secret may hold."""
    end_sessions(person)
    access.api_tokens(person).update(revoked_at=timezone.now())


def _require_free_address(email: str) -> None:
    if existing := User.objects.filter(email=email.lower()).first():
        cure = "" if existing.is_active else " Reactivate it instead."
        raise DomainError.at("email", f"{existing} already has an account with this address.{cure}")


def _require_own_name(person: User, name: str) -> None:
    def as_read(text: str) -> list[str]:
        return unicodedata.normalize("NFKC", text).casefold().split()

    for other, email in User.objects.exclude(pk=person.pk).values_list("name", "email"):
        if as_read(other) == as_read(name):
            raise DomainError.at(
                "name",
                f"{email} is called {other} already. Marks and records go by name, so add what "
                "tells the two apart, such as an initial or a team.",
            )


def _require_active(person: User) -> None:
    person.refresh_from_db()
    if not person.is_active:
        raise DomainError(f"{person} is deactivated. Reactivate them first.")


def _new_link(purpose: Purpose, person: User | None) -> Link:
    link = Link(secrets.token_urlsafe(32), timezone.now() + LIFETIME[purpose])
    AccessLink.objects.filter(person=person).delete()
    AccessLink.objects.create(
        purpose=purpose,
        person=person,
        token_hash=canonical.hash_text(link.token),
        expires_at=link.expires_at,
    )
    return link


def live_link(token: str) -> AccessLink:
    link = access.access_link(token)
    if link is None:
        raise DomainError("This link has been used, replaced or has expired. Ask for a new one.")
    return link


def _set_password(person: User, password: str) -> None:
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise DomainError.at("password", " ".join(error.messages)) from error
    person.set_password(password)


def _send_invitation(actor: User, person: User, link: Link) -> Invitation:
    context = {"actor": actor, "person": person, "link": link, "site": mail.absolute("/")}
    outcome = mail.send_now(to=person.email, template="invitation", context=context)
    return Invitation(person, link, outcome)


def log(actor: User | None, action: str, summary: str, person: User) -> None:
    audit.append(
        actor=actor or OPERATOR,
        chain_id=audit.lock_installation().pk,
        action=action,
        summary=summary,
        data={"person": person.pk, "email": person.email},
    )
