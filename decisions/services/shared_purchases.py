"""Bringing another purchase's team, vendors and rights evidence into one for other data."""

from dataclasses import dataclass

from django.db import transaction

from core.errors import DomainError
from core.models import User
from decisions import access
from decisions.services.repeat_purchases import offer_result
from procurement import access as purchase_access
from procurement.models import Offer, Purchase, Role, Stage
from procurement.selectors import offer_eligibility
from procurement.services import gates, offers, team
from procurement.services.transactions import begin, log

#: Provenance and permissions are about the vendor. The other gates are about one kind of data.
SHARED_GATES = (7, 8)


@dataclass(frozen=True)
class Shared:
    """How many of each were new to the purchase."""

    people: int
    vendors: int
    gate_results: int


@transaction.atomic
def share(
    *,
    actor: User,
    purchase: Purchase,
    source: Purchase,
    with_team: bool = True,
    with_vendors: bool = True,
) -> Shared:
    """Adds what is missing, so it can be repeated as either purchase moves on.

    Gate results are only offered, for a person to reconfirm.
    """
    begin(actor, purchase, Role.LEAD)
    purchase_access.require_now(actor, source, Role.LEAD)
    access.require_reader(actor, source)
    if source == purchase:
        raise DomainError.at("source", "Choose another purchase.")
    people = _add_team(actor, source, purchase) if with_team else 0
    present = {offer.vendor_id: offer for offer in purchase.offers.all()}
    vendors = results = 0
    for theirs in source.offers.all():
        offer = present.get(theirs.vendor_id)
        if offer is None and with_vendors:
            vendors += 1
            offer = offers.add_vendor(
                actor=actor,
                purchase=purchase,
                name=str(theirs),
                contact_name=theirs.contact_name,
                contact_email=theirs.contact_email,
            )
        if offer and purchase.has_stage(Stage.GATES):
            results += _offer_results(theirs, offer)
    if results:
        summary = f"brought in results on gates 7 and 8 from “{source}”, to be reconfirmed"
        log(actor, purchase, "purchase.shared", summary, source=str(source.chain.uuid))
    return Shared(people, vendors, results)


def _add_team(actor: User, source: Purchase, purchase: Purchase) -> int:
    """Members keep their roles, and gates their judges."""
    members = set(purchase.team)
    new = {p: roles for p, roles in source.team.items() if p.is_active and p not in members}
    if members == {actor}:
        roles = {*purchase.team[actor], *source.team[actor]}
        team.set_roles(actor=actor, purchase=purchase, person=actor, roles=roles)
    for person, held in new.items():
        team.set_roles(actor=actor, purchase=purchase, person=person, roles=held)
    if purchase.has_stage(Stage.GATES):
        taken = purchase.gate_assignments.values("gate")
        for each in source.gate_assignments.filter(person__in=new).exclude(gate__in=taken):
            gates.assign(actor=actor, purchase=purchase, gate=each.gate, person=each.person)
    return len(new)


def _offer_results(theirs: Offer, offer: Offer) -> int:
    """A result replaces one that was offered before, unless it is older or the same."""
    settled = {*offer_eligibility.stale_gates(theirs), *(it.gate for it in offer.judgements.all())}
    offered = {each.gate: each for each in offer.earlier_judgements.all()}
    count = 0
    for result in theirs.judgements.filter(gate__in=SHARED_GATES).exclude(gate__in=settled):
        if old := offered.get(result.gate):
            files = set(theirs.evidence.filter(gate=result.gate).values_list("file", flat=True))
            same_files = files == set(old.evidence.values_list("file", flat=True))
            if old.judged_at > result.judged_at or (
                old.judged_at == result.judged_at and same_files
            ):
                continue
            old.delete()
        offer_result(result, offer)
        count += 1
    return count
