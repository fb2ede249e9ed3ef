"""Judging the ten gates, with evidence."""

from collections.abc import Collection, Mapping
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from core.errors import DomainError, StaleEdit
from core.models import User
from core.revisions import is_repeat
from core.services import files
from procurement import access
from procurement.exports import gate_files
from procurement.models import Evidence, GateJudgement, Offer, Purchase, Role, Stage
from procurement.rules import gates as rules
from procurement.rules.gate_file import GateFile
from procurement.rules.gates import Result
from procurement.selectors import gate_holders, gate_reviews, offer_eligibility
from procurement.services.transactions import begin, log, require_reason, require_revision


@transaction.atomic
def judge(
    *,
    actor: User,
    offer: Offer,
    gate: int,
    result: Result,
    note: str = "",
    is_condition: bool = False,
    revision: int = 0,
) -> GateJudgement:
    """`revision` is that of the result being replaced, or 0 for the first."""
    _begin(actor, offer, [gate])
    existing = offer.judgements.filter(gate=gate).first()
    stored = (existing.result, existing.note, existing.is_condition) if existing else None
    same = stored == (result, note.strip(), is_condition)
    if is_repeat(revision, existing.revision if existing else 0, f"Gate {gate}", unchanged=same):
        assert existing
        return existing
    return _record(actor, offer, gate, result, note, is_condition, revision)


def _record(
    actor: User,
    offer: Offer,
    gate: int,
    result: Result,
    note: str = "",
    is_condition: bool = False,
    revision: int = 0,
) -> GateJudgement:
    note = note.strip()
    rules.check(gate, result, note, is_condition=is_condition)
    judgement, _ = GateJudgement.objects.update_or_create(
        offer=offer,
        gate=gate,
        defaults={
            "result": result,
            "note": note,
            "is_condition": is_condition,
            "revision": revision + 1,
            "judged_by": actor,
            "judged_at": timezone.now(),
            "reconfirmed_by": None,
            "reconfirmed_at": None,
        },
    )
    log(
        actor,
        offer.purchase,
        "gate.judged",
        f"judged gate {gate} for {offer}: {result.label.lower()}",
        offer=offer.pk,
        gate=gate,
        result=result,
        note=note,
        is_condition=is_condition,
    )
    return judgement


@transaction.atomic
def pass_several(*, actor: User, offer: Offer, gates: Collection[int]) -> None:
    """A plain pass for gates without a result. It never overwrites somebody's judgement."""
    _begin(actor, offer, gates)
    if not gates:
        raise DomainError.at("gates", "Tick the gates that pass.")
    existing = offer.judgements.filter(gate__in=gates)
    if existing.filter(result=Result.PASS, note="", judged_by=actor).count() == len(set(gates)):
        return  # The same request, sent twice.
    if judged := [item.gate for item in existing]:
        raise StaleEdit(
            f"There is a result for {rules.in_words(judged)} already, so none was passed."
        )
    for gate in sorted(set(gates)):
        _record(actor, offer, gate, Result.PASS)


@transaction.atomic
def pass_for_offers(*, actor: User, passes: Mapping[Offer, Collection[int]]) -> None:
    """`pass_several` for several offers of one purchase, all or none."""
    if not any(passes.values()):
        raise DomainError.at("passes", "Tick the gates that pass.")
    for offer, gates in passes.items():
        try:
            pass_several(actor=actor, offer=offer, gates=gates)
        except StaleEdit as error:
            raise StaleEdit(f"{offer}: {error.message}") from error


@transaction.atomic
def import_review(*, actor: User, offer: Offer, review: GateFile, revision: int = 0) -> list[int]:
    """Judge the gates on which the file differs, all or none. It never clears a result.

    `revision` is that of the whole review, as it was read.
    """
    _begin(actor, offer, [])
    changes = gate_files.changes(offer, review)
    if changes:
        require_revision(revision, gate_reviews.gate_review(offer).revision, "A gate")
    for change in changes:
        judge(
            actor=actor,
            offer=offer,
            gate=change.line.gate.number,
            result=change.result,
            note=change.note,
            is_condition=change.is_condition,
            revision=change.line.revision,
        )
    return [change.line.gate.number for change in changes]


@transaction.atomic
def reconfirm(*, actor: User, offer: Offer) -> None:
    """Say that the stale results of the gates that the actor holds stand. Their author stays."""
    _begin(actor, offer, [])
    stale = [
        gate
        for gate in offer_eligibility.stale_gates(offer)
        if actor in gate_holders.holders(offer.purchase, gate)
    ]
    if not stale:
        raise DomainError("None of your gates needs reconfirming.")
    offer.judgements.filter(gate__in=stale).update(
        reconfirmed_by=actor, reconfirmed_at=timezone.now()
    )
    summary = f"reconfirmed {rules.in_words(stale)} for {offer}"
    log(actor, offer.purchase, "gate.reconfirmed", summary, offer=offer.pk, gates=stale)


def add_evidence(*, actor: User, offer: Offer, gate: int, upload: File[Any]) -> Evidence:
    with (
        files.stored(upload, max_bytes=settings.MAX_EVIDENCE_BYTES) as file,
        transaction.atomic(),
    ):
        _begin(actor, offer, [gate])
        if same := offer.evidence.filter(gate=gate, file__sha256=file.sha256).first():
            raise DomainError.at("file", f"This gate already has that file, as {same}.")
        file.save()
        log(
            actor,
            offer.purchase,
            "evidence.added",
            f"added {file} as evidence on gate {gate} for {offer}",
            offer=offer.pk,
            gate=gate,
            sha256=file.sha256,
        )
        return Evidence.objects.create(offer=offer, gate=gate, file=file, added_by=actor)


@transaction.atomic
def remove_evidence(*, actor: User, evidence: Evidence, reason: str) -> None:
    """For a file that the team added by mistake. The chain keeps its name and hash."""
    offer = evidence.offer
    _begin(actor, offer, [evidence.gate] if evidence.gate else [])
    if not gate_reviews.is_removable(evidence):
        raise DomainError("You can't remove a file that the vendor sent.")
    reason = require_reason(reason)
    if not offer.evidence.filter(pk=evidence.pk).delete()[0]:
        raise DomainError(f"{evidence} has been removed already.")
    log(
        actor,
        offer.purchase,
        "evidence.removed",
        f"removed {evidence} from the evidence on gate {evidence.gate} for {offer}",
        offer=offer.pk,
        gate=evidence.gate,
        sha256=evidence.file.sha256,
        reason=reason,
    )


@transaction.atomic
def assign_all(
    *, actor: User, purchase: Purchase, people: Mapping[int, User | None], revision: int | None
) -> None:
    """`people` is by gate. A gate that it leaves out stays with whoever has it."""
    begin(actor, purchase, Role.LEAD, stage=Stage.GATES)
    assigned = dict(purchase.gate_assignments.values_list("gate", "person"))
    if any(assigned.get(gate) != (person and person.pk) for gate, person in people.items()):
        require_revision(revision, purchase.assignments_revision, "The list of assignments")
    for gate, person in people.items():
        assign(actor=actor, purchase=purchase, gate=gate, person=person)


@transaction.atomic
def assign(*, actor: User, purchase: Purchase, gate: int, person: User | None) -> None:
    """Hand a gate to a member, such as 7 and 8 to counsel. None hands it back to the leads."""
    begin(actor, purchase, Role.LEAD, stage=Stage.GATES)
    _require_gates([gate])
    if person and not access.roles(person, purchase):
        raise DomainError(f"{person} has no role in this purchase. Add them to the team first.")
    if person and not access.may_hold_gates(person, purchase):
        raise DomainError(f"{person} is finance, and sees no gates. Make them counsel too.")
    current = purchase.gate_assignments.filter(gate=gate).first()
    if (current.person if current else None) == person:
        return
    purchase.gate_assignments.filter(gate=gate).delete()
    if person:
        purchase.gate_assignments.create(gate=gate, person=person)
    summary = f"assigned gate {gate} to {person or 'the lead'}"
    log(actor, purchase, "gate.assigned", summary, gate=gate, person=person.pk if person else None)


def _begin(actor: User, offer: Offer, gates: Collection[int]) -> None:
    begin(actor, offer.purchase, *access.GATE_ROLES, stage=Stage.GATES)
    offer.refresh_from_db()
    _require_gates(gates)
    access.require_any_gate(actor, offer.purchase)
    access.require_judge(actor, offer.purchase, gates)
    access.require_declared(actor, offer)
    if not offer.is_received:
        raise DomainError(f"There is no open offer from {offer} to judge.")


def _require_gates(gates: Collection[int]) -> None:
    if not set(gates) <= set(rules.NUMBERS):
        raise DomainError.at("gate", "The gates are numbered from 1 to 10.")
