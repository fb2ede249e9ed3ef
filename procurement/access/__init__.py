"""Who may read what. An outsider gets 404, and a member without the right 403."""

from collections.abc import Collection
from operator import attrgetter
from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from core.access import require_admin
from core.db.prefetching import fetch, prefetch
from core.models import Entry, Job, User
from procurement.access import limited
from procurement.access.limited import admits as admits
from procurement.models import (
    Declaration,
    Evidence,
    GateAssignment,
    Membership,
    Offer,
    OfferRevision,
    Purchase,
    Role,
    SpecVersion,
    Stage,
    Vendor,
)
from procurement.models.purchases import FULL_ROLES, SKIPPED_STAGES
from procurement.rules import gates

M = TypeVar("M", bound=Model)
#: Whoever can be given a gate.
GATE_ROLES = tuple(role for role in Role if role in FULL_ROLES or role == Role.COUNSEL)


def memberships(user: User) -> QuerySet[Membership]:
    """Without those in a limited role that the route has not admitted."""
    return Membership.objects.filter(person=user, role__in=sorted(limited.counting(user)))


def purchases(user: User) -> QuerySet[Purchase]:
    """An administrator gets no more than anybody else: access comes from a role alone."""
    return Purchase.objects.filter(pk__in=memberships(user).values("purchase"))


def is_member(user: User) -> Exists:
    """Filters rows that have a `purchase`. Unlike `purchases`, it lets a sorted page stop early."""
    return Exists(memberships(user).filter(purchase=OuterRef("purchase")))


def purchase(user: User, pk: int, *needed: Role) -> Purchase:
    """The purchase, if the person holds any role in it, or one of those `needed`."""
    for found in prefetch(fetch(Purchase, [pk]), "memberships"):
        if any(item.person_id == user.pk for item in found.memberships.all()):
            require(user, found, *needed)
            return found
    raise Http404("No Purchase matches the given query.")


def roles(user: User, purchase: Purchase) -> set[Role]:
    members = purchase.memberships.all()
    return {Role(item.role) for item in members if item.person == user and item.person.is_active}


def is_limited(user: User, purchase: Purchase) -> bool:
    """Whether a page that admits finance or counsel must leave out all that is not theirs."""
    return not roles(user, purchase) & FULL_ROLES


def is_lead(user: User, purchase: Purchase) -> bool:
    return Role.LEAD in roles(user, purchase)


def may_run(user: User, purchase: Purchase) -> bool:
    """Whether a page should offer this person the lead's actions."""
    return purchase.is_open and is_lead(user, purchase)


def require(user: User, purchase: Purchase, *needed: Role) -> None:
    _require_among(user, roles(user, purchase), needed)


def require_now(user: User, purchase: Purchase, *needed: Role) -> None:
    """As `require`, from the database and not from the team that is loaded."""
    mine = Membership.objects.filter(purchase=purchase, person=user, person__is_active=True)
    _require_among(user, set(map(Role, mine.values_list("role", flat=True))), needed)


def _require_among(user: User, held: set[Role], needed: Collection[Role]) -> None:
    if not held:
        raise PermissionDenied("You have no role in this purchase.")
    if not (needed or held & limited.counting(user)):
        raise limited.refusal(held)
    if needed and not held.intersection(needed):
        names = " or ".join(role.label.lower() for role in needed)
        raise PermissionDenied(f"This needs the {names} role in this purchase.")


def owned(user: User, rows: QuerySet[M], pk: int, *, path: str) -> M:
    """One row of a purchase that the person is in. `path` leads from the row to the purchase."""
    mine = rows.filter(**{f"{path}__in": user.memberships.values("purchase")}).select_related(path)
    found = prefetch([get_object_or_404(mine, pk=pk)], f"{path}__memberships")[0]
    require(user, attrgetter(path.replace("__", "."))(found))
    return found


def colleague(user: User, purchase: Purchase, pk: int) -> User:
    """A member of the purchase, or an active person who could be added to it."""
    require(user, purchase)
    known = Q(is_active=True) | Q(pk__in=purchase.memberships.values("person"))
    return get_object_or_404(User.objects.filter(known), pk=pk)


def spec_version(user: User, purchase: Purchase, number: int) -> SpecVersion:
    require(user, purchase)
    return get_object_or_404(purchase.spec_versions.all(), number=number)


def vendors(user: User) -> QuerySet[Vendor]:
    """Only those in the person's purchases, since who is bidding is private."""
    bids = Offer.objects.filter(is_member(user), vendor=OuterRef("pk"))
    return Vendor.objects.filter(Exists(bids))


def offers(user: User, purchase: Purchase) -> QuerySet[Offer]:
    """Every vendor of the purchase, for names and states. For content, use `readable_offers`."""
    require(user, purchase)
    return purchase.offers.all()


def readable_offers(user: User, purchase: Purchase) -> QuerySet[Offer]:
    """The offers in the running whose answers and evidence this person may read."""
    received = offers(user, purchase).filter(state=Offer.State.RECEIVED)
    return received.filter(declarations__person=user) if must_declare(user, purchase) else received


def loaded_offers(user: User, purchase: Purchase, *lookups: str) -> list[Offer]:
    """`readable_offers` with `lookups` loaded. The side bar then reads the same instances."""
    require(user, purchase)
    prefetch([purchase], "offers")
    found = [offer for offer in purchase.offers.all() if offer.is_received]
    if must_declare(user, purchase):
        readable = set(readable_offers(user, purchase).values_list("pk", flat=True))
        found = [offer for offer in found if offer.pk in readable]
    return prefetch(found, *lookups)


def must_declare(user: User, purchase: Purchase) -> bool:
    """A scorer declares their interests before reading an offer; a lead has to handle it first."""
    held = roles(user, purchase)
    return Role.SCORER in held and Role.LEAD not in held and purchase.has_stage(Stage.SCORING)


def offers_in_reach(user: User) -> QuerySet[Offer]:
    """Across purchases, those that `offer` gives on a route that admits no limited role."""
    mine = user.memberships.values("purchase")
    unscored = [key for key, skipped in SKIPPED_STAGES.items() if Stage.SCORING in skipped]
    return Offer.objects.filter(
        ~Q(purchase__in=mine.filter(role=Role.SCORER))
        | Q(purchase__in=mine.filter(role=Role.LEAD))
        | Q(purchase__approach__in=unscored)
        | Q(pk__in=Declaration.objects.filter(person=user).values("offer")),
        purchase__in=limited.read_in_full(user),
    )


def offers_to_counsel(user: User) -> QuerySet[Offer]:
    """Across purchases, those of which the person reads some gates as counsel, and no more."""
    given = GateAssignment.objects.filter(person=user).values("purchase")
    mine = user.memberships.filter(role=Role.COUNSEL, purchase__in=given)
    alone = mine.exclude(purchase__in=limited.read_in_full(user)).values("purchase")
    return Offer.objects.filter(purchase__in=alone, state=Offer.State.RECEIVED)


def offer(user: User, pk: int, *needed: Role) -> Offer:
    """One offer, in any state, with the right to read `offer.current` and its evidence."""
    found = owned(user, Offer.objects.all(), pk, path="purchase")
    require(user, found.purchase, *needed)
    require_declared(user, found)
    return found


def require_declared(user: User, offer: Offer) -> None:
    if must_declare(user, offer.purchase) and not offer.declarations.filter(person=user).exists():
        raise PermissionDenied(
            "As a scorer, you declare any conflict of interest before you read an offer. "
            "Open Scoring to do that."
        )


def revisions(offer: Offer) -> QuerySet[OfferRevision]:
    """Of an offer that came from `offer()`. A revision past the current one is still sealed."""
    opened = offer.revisions.filter(number__lte=offer.current.number if offer.current else 0)
    return opened.select_related("entered_by").order_by("-number")


def evidence(user: User, pk: int) -> Evidence:
    found = owned(user, Evidence.objects.select_related("file"), pk, path="offer__purchase")
    require_declared(user, found.offer)
    if is_limited(user, found.offer.purchase):
        require_readable_gates(user, found.offer.purchase, [found.gate])
    return found


def gated_offer(user: User, pk: int, *, judging: Collection[int] = ()) -> Offer:
    """An offer that has gates to show, with the right to judge those in `judging`."""
    found = offer(user, pk)
    if not (found.current and found.purchase.has_stage(Stage.GATES)):
        raise Http404
    if not set(judging) <= set(gates.NUMBERS):
        raise Http404
    if is_limited(user, found.purchase):
        require_any_gate(user, found.purchase)
    require_judge(user, found.purchase, judging)
    return found


def require_judge(user: User, purchase: Purchase, numbers: Collection[int]) -> None:
    if others := set(numbers) - judgeable_gates(user, purchase):
        raise PermissionDenied(f"Gate {min(others)} is for a lead, or whoever it is assigned to.")


def judgeable_gates(user: User, purchase: Purchase) -> set[int]:
    if is_lead(user, purchase):
        return set(gates.NUMBERS)
    return {item.gate for item in purchase.gate_assignments.all() if item.person_id == user.pk}


def readable_gates(user: User, purchase: Purchase) -> set[int]:
    return judgeable_gates(user, purchase) if is_limited(user, purchase) else set(gates.NUMBERS)


def require_readable_gates(user: User, purchase: Purchase, numbers: Collection[int | None]) -> None:
    if not readable_gates(user, purchase).issuperset(numbers):
        raise limited.refusal([Role.COUNSEL])


def may_hold_gates(person: User, purchase: Purchase) -> bool:
    return not roles(person, purchase).isdisjoint(GATE_ROLES)


def entries(user: User, purchase: Purchase) -> QuerySet[Entry]:
    require(user, purchase)
    return Entry.objects.filter(chain=purchase.chain_id).order_by("-number")


def job(user: User, pk: int) -> Job:
    return owned(user, Job.objects.all(), pk, path="chain__purchase")


def leaderless_purchases(user: User) -> QuerySet[Purchase]:
    """For an administrator, who may see these titles in order to appoint a lead."""
    require_admin(user)
    led = Membership.objects.filter(role=Role.LEAD, person__is_active=True).values("purchase")
    return Purchase.objects.exclude(pk__in=led).exclude(state=Purchase.State.CANCELLED)


def require_any_gate(user: User, purchase: Purchase) -> None:
    if not judgeable_gates(user, purchase):
        raise PermissionDenied("No gates are assigned to you. Ask a lead to assign some.")
