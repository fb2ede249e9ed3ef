"""Who holds which role in a purchase."""

from collections.abc import Collection

from django.db import transaction

from core.access import require_admin
from core.errors import DomainError
from core.models import User
from core.revisions import require_revision
from core.services import people, second_factor
from procurement import access
from procurement.models import Purchase, Role
from procurement.services.transactions import begin, lock, log

PASSWORD_RESET = "team.password_reset"
SECOND_FACTOR_RESET = "team.second_factor_reset"


@transaction.atomic
def set_roles(
    *,
    actor: User,
    purchase: Purchase,
    person: User,
    roles: Collection[str],
    revision: int | None = None,
) -> None:
    """Give the person exactly these roles. None removes them; what they did stays."""
    begin(actor, purchase, Role.LEAD, after_decision=True)
    wanted = [role for role in Role if role in roles]
    held = set(purchase.memberships.filter(person=person).values_list("role", flat=True))
    if held == set(wanted):
        return
    require_revision(revision, purchase.roles_revision(person), f"What {person} may do")
    person.refresh_from_db()
    if not person.is_active and not held.issuperset(wanted):
        raise DomainError(f"{person} is deactivated, and cannot take a new role.")
    if Role.LEAD not in wanted and purchase.holders(Role.LEAD) == [person]:
        raise DomainError("A purchase needs a lead. Make somebody else a lead first.")

    purchase.memberships.filter(person=person).exclude(role__in=wanted).delete()
    for role in wanted:
        if role not in held:
            purchase.memberships.create(person=person, role=role)
    if not set(wanted).intersection(access.GATE_ROLES):
        purchase.gate_assignments.filter(person=person).delete()
    if wanted:
        names = " and ".join(role.label.lower() for role in wanted)
        summary = f"gave {person} the role of {names}"
    else:
        summary = f"removed {person} from the team"
    log(actor, purchase, "team.roles_set", summary, person=person.pk, roles=wanted)


@transaction.atomic
def appoint_lead(*, actor: User, purchase: Purchase, person: User) -> None:
    """An administrator's one power over a purchase: to replace leads who have all left."""
    lock(purchase)
    require_admin(actor)
    if not access.leaderless_purchases(actor).filter(pk=purchase.pk).exists():
        raise DomainError("This purchase has a lead, who decides on its roles.")
    if not person.is_active:
        raise DomainError(f"{person} is deactivated, and cannot take a new role.")
    purchase.memberships.create(person=person, role=Role.LEAD)
    summary = f"made {person} lead, as administrator, because no lead was active"
    log(actor, purchase, "team.lead_appointed", summary, person=person.pk)


@transaction.atomic
def reset_password(*, actor: User | None, person: User) -> people.Link:
    """Whoever holds the link can act as the person, so each of their purchases is told."""
    link = people.issue_reset(actor=actor, person=person)
    _tell_purchases(actor, person, PASSWORD_RESET, f"made a password reset link for {person}")
    return link


@transaction.atomic
def reset_second_factor(*, actor: User | None, person: User) -> None:
    """The password alone then opens the account, so each of the person's purchases is told."""
    second_factor.reset(actor=actor, person=person)
    _tell_purchases(actor, person, SECOND_FACTOR_RESET, f"reset the second factor of {person}")


def _tell_purchases(actor: User | None, person: User, action: str, summary: str) -> None:
    for purchase in Purchase.objects.filter(memberships__person=person).distinct().order_by("pk"):
        log(actor or people.OPERATOR, purchase, action, summary, person=person.pk)
