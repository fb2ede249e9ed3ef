"""The job that turns a signed decision into its one sealed PDF, and its terms into contracts."""

from datetime import datetime
from typing import Any

from django.core.files.base import ContentFile
from django.db.models import Q
from django.utils import timezone

from core.models import Entry, StoredFile, User
from core.rules import versions
from core.services import files
from core.services.runs import Run
from decisions.exports import keys, printing
from decisions.models import Decision, ProposalDraft, Record
from decisions.rules.further_orders import FurtherOrderSnapshot, SignedFurtherOrder
from decisions.rules.snapshot import ChainEnd, GivenSignature, SignedContent, Snapshot, TeamMember
from decisions.selectors import decision_content
from decisions.services import proposals, signing
from procurement.models import Contract, Purchase, Role
from procurement.services import contracts, team
from procurement.services.transactions import lock, log, require_open

SIGNING_EVENTS = (
    team.PASSWORD_RESET,
    team.SECOND_FACTOR_RESET,
    proposals.SIGNER_REPLACED,
    signing.REFUSED,
)


def seal(run: Run) -> None:
    decision = Decision.objects.select_related("purchase").get(pk=run.args["decision"])
    with run.fenced():
        if not _still_stands(decision):
            return
        stated = snapshot(decision)
    key = keys.load()
    run.progress(1, 3, "Creating the PDF")
    with versions.using(decision.rules):
        pdf = printing.record(stated, _chain_texts(decision.purchase, stated.chain.length))
    run.progress(2, 3, "Sealing")
    sealed = printing.sealed(pdf, key, reason=f"Decision record {stated.reference}")
    with files.stored(ContentFile(sealed, f"{stated.reference}.pdf")) as file:
        with run.fenced():
            # Drawing takes seconds, during which the purchase was not locked.
            if _still_stands(decision):
                _put_in_force(decision, file, stated.sealed_at)
        if file.pk is None:
            file.content.delete(save=False)


def preview(decision: Decision) -> bytes:
    """The pages as they would be sealed now, watermarked."""
    with versions.using(decision.rules):
        return printing.record(snapshot(decision), [], preview=True)


def snapshot(decision: Decision) -> Snapshot | FurtherOrderSnapshot:
    """With the signatures so far, and the chain as it stands."""
    purchase = Purchase.objects.select_related("chain").get(pk=decision.purchase_id)
    # The content states the contracts as they were when it was proposed.
    ended_since = Q(action="contract.ended", at__gt=decision.proposed_at)
    events = purchase.chain.entries.filter(Q(action__in=SIGNING_EVENTS) | ended_since)
    signing: dict[str, Any] = {
        "reference": decision.reference,
        "sealed_at": timezone.now(),
        "content_hash": decision.content_hash,
        "signatures": [
            GivenSignature(
                signer=decision_content.signatory(each.person),
                at=each.given_at,
                comment=each.comment,
            )
            for each in decision.approvals.filter(signed=True).select_related("person")
        ],
        "team": _team(purchase),
        "signing_events": [decision_content.recorded_event(entry) for entry in events],
        "chain": ChainEnd(length=purchase.chain.length, head=purchase.chain.head),
    }
    if decision.is_further_order:
        return FurtherOrderSnapshot(content=SignedFurtherOrder.from_text(decision.text), **signing)
    return Snapshot(content=SignedContent.from_text(decision.text), **signing)


def _chain_texts(purchase: Purchase, length: int) -> list[str]:
    entries = Entry.objects.filter(chain=purchase.chain_id, number__lte=length)
    return list(entries.values_list("text", flat=True))


def _still_stands(decision: Decision) -> bool:
    lock(decision.purchase)
    decision.refresh_from_db(fields=["state"])
    if decision.state != Decision.State.SEALING:
        return False
    require_open(decision.purchase, after_decision=decision.is_further_order)
    if change := decision_content.change_since(decision):
        proposals.void(decision, change)
    return not change


def _put_in_force(decision: Decision, file: StoredFile, at: datetime) -> None:
    purchase, reference = decision.purchase, decision.reference
    file.save()
    earlier = None if decision.is_further_order else decision_content.record_in_force(purchase)
    Record.objects.create(decision=decision, file=file, supersedes=earlier, sealed_at=at)
    decision.state = Decision.State.SEALED
    decision.save(update_fields=["state"])
    if decision.is_further_order:
        content = decision.further_order
        contract = Contract.objects.get(pk=content.contract)
        contracts.amend(contract, content.award.terms, reference=reference, at=at)
    else:
        awards = decision.content.proposal.awards
        contracts.apply_record(
            purchase,
            {each.offer: each.terms for each in awards},
            restarted=[each.offer for each in awards if each.restarts],
            reference=reference,
            at=at,
        )
        purchase.state, purchase.closed_at = Purchase.State.DECIDED, at
        purchase.save()
        ProposalDraft.objects.filter(purchase=purchase).delete()
    log(None, purchase, "record.sealed", f"sealed record {reference}", sha256=file.sha256)


def _team(purchase: Purchase) -> list[TeamMember]:
    """From the chain too, so that giving a role up does not hide that it was held."""
    held = {person.pk: set(map(str, roles)) for person, roles in purchase.team.items()}
    held.setdefault(purchase.created_by_id, set()).add(Role.LEAD)
    for entry in purchase.chain.entries.filter(
        action__in=("team.roles_set", "team.lead_appointed")
    ):
        data = entry.content["data"]
        held.setdefault(data["person"], set()).update(data.get("roles", [Role.LEAD]))
    people = User.objects.in_bulk(held)
    return [
        TeamMember(name=people[pk].name, roles=[role.label for role in Role if role in roles])
        for pk, roles in held.items()
    ]
