"""Finance and counsel are shut out of every route that does not say `@admits(ROLE)`.

A role counts for nothing in `access` until the route has admitted it, so somebody who leads one
purchase and is counsel in another gets no more of the second than counsel does.
"""

from collections.abc import Callable, Collection
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.urls import resolve

from core.models import User
from procurement.models.purchases import FULL_ROLES, LIMITED_ROLES, Membership, Role

V = TypeVar("V")

REACH = {
    Role.FINANCE: "invoices and spend",
    Role.COUNSEL: "the gates given to you, and their evidence",
}


def admits(*roles: Role) -> Callable[[V], V]:
    """Lets limited roles into a view, an `Endpoint` or one of its methods. It goes on top.

    They then pass wherever `access` asks for any member. Where it names roles, name them too.
    """

    def mark(view: Any) -> Any:
        view.admitted_roles = frozenset(roles)
        return view

    return mark


def admitted_by(view: object) -> frozenset[Role]:
    """A subclass of an `Endpoint` inherits no admission."""
    return vars(getattr(view, "view_class", view)).get("admitted_roles", frozenset())


def enter(user: User, view: object, method: object = None) -> None:
    """At the start of a request. It refuses somebody whose roles are all limited and shut out."""
    admitted = admitted_by(view) | getattr(method, "admitted_roles", frozenset())
    user.admitted_roles, user.held_roles = admitted, None
    if admitted != LIMITED_ROLES and (only := only_roles(user)) and not only & admitted:
        raise refusal(only)


def counting(user: User) -> frozenset[str]:
    """The roles that make this person a member, on the route that they are on."""
    return frozenset(FULL_ROLES | user.admitted_roles)


def held(user: User) -> set[Role]:
    """In any purchase. A request reads them once."""
    if user.held_roles is None:
        rows = user.memberships.order_by().values_list("role", flat=True)
        user.held_roles = frozenset(rows.distinct())
    return set(map(Role, user.held_roles))


def only_roles(user: User) -> set[Role]:
    """The person's roles if every one is limited. Otherwise, and for an administrator, empty."""
    return set() if user.is_admin or held(user) & FULL_ROLES else held(user)


def read_in_full(user: User) -> QuerySet[Membership, Any]:
    """The ids of the purchases in which the person has more than limited roles."""
    return user.memberships.filter(role__in=sorted(FULL_ROLES)).values("purchase")


def confined_in(user: User) -> set[int]:
    """The ids of the purchases in which the person has limited roles alone."""
    if not held(user) & LIMITED_ROLES:
        return set()
    mine = user.memberships.exclude(purchase__in=read_in_full(user))
    return set(mine.values_list("purchase", flat=True))


def opens(roles: Collection[Role], url: str) -> bool:
    """Whether a link would let in somebody who holds these roles in its purchase."""
    if not FULL_ROLES.isdisjoint(roles):
        return True
    return bool(url) and not admitted_by(resolve(urlsplit(url).path).func).isdisjoint(roles)


def refusal(roles: Collection[Role]) -> PermissionDenied:
    limited = [role for role in REACH if role in roles]
    names = " and ".join(role.label.lower() for role in limited)
    reach = ", and ".join(REACH[role] for role in limited)
    return PermissionDenied(f"As {names}, you see only {reach}. A lead can give you another role.")
