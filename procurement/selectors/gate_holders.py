"""Who is asked to judge a gate."""

from collections.abc import Iterable

from core.models import User
from procurement.models import Purchase, Role


def holders(purchase: Purchase, gate: int) -> tuple[User, ...]:
    """Whoever it is assigned to, or else the leads. A lead may still judge any gate."""
    assigned = [item.person for item in purchase.gate_assignments.all() if item.gate == gate]
    return tuple([person for person in assigned if person.is_active] or purchase.holders(Role.LEAD))


def grouped(purchase: Purchase, gates: Iterable[int]) -> dict[tuple[User, ...], list[int]]:
    """These gates in order, by who holds them."""
    groups: dict[tuple[User, ...], list[int]] = {}
    for gate in sorted(set(gates)):
        groups.setdefault(holders(purchase, gate), []).append(gate)
    return groups
