"""Starting a purchase from an earlier one, and reconfirming that one's gate results."""

from collections.abc import Collection

from django.db import transaction

from core.errors import DomainError, StaleEdit
from core.models import User
from core.templatetags.display import day
from decisions import access
from decisions.models import EarlierJudgement
from procurement import access as purchase_access
from procurement.models import GateJudgement, Offer, Purchase, Role, Stage
from procurement.rules.gates import Result, in_words
from procurement.selectors import offer_eligibility
from procurement.services import gates as judging
from procurement.services import offers, purchases, team
from procurement.services.transactions import begin, log
from scorecards import access as scoring_access
from scorecards.selectors import results
from scorecards.services import rubrics


@transaction.atomic
def start(
    *,
    actor: User,
    earlier: Purchase,
    title: str,
    vendors: Collection[int] | None = None,
    with_team: bool = True,
    approach: str | None = None,
) -> Purchase:
    """The spec and criteria come as drafts. No offer, mark or verdict is carried over.

    `vendors` are ids of the earlier purchase's offers. None takes them all.
    """
    purchase_access.require_now(actor, earlier, Role.LEAD)
    access.require_reader(actor, earlier)
    if earlier.spec is None:
        raise DomainError("This purchase has no published spec to start from.")
    known = {offer.pk: offer for offer in earlier.offers.all()}
    if not set(vendors or ()) <= set(known):
        raise DomainError.at("vendors", "Choose among the offers of the earlier purchase.")
    purchase = purchases.start(
        actor=actor,
        title=title,
        spec=earlier.spec.document,
        approach=approach or earlier.approach,
        tops_up_open_data=earlier.tops_up_open_data,
        currency=earlier.currency,
    )
    purchase.questions = earlier.questions
    purchase.save(update_fields=["questions"])
    summary = f"took the spec, questions and criteria from “{earlier}”"
    log(actor, purchase, "purchase.repeated", summary, earlier=str(earlier.chain.uuid))
    if with_team:
        _copy_team(actor, earlier, purchase)
    if earlier.criteria and purchase.has_stage(Stage.CRITERIA):
        rubrics.save_draft(
            actor=actor,
            purchase=purchase,
            revision=scoring_access.draft(purchase).revision,
            required_gates=earlier.criteria.required_gates,
            rubric=results.rubric_of(earlier),
        )
    for pk, offer in known.items():
        if vendors is None or pk in vendors:
            _copy_vendor(actor, offer, purchase)
    return purchase


@transaction.atomic
def reconfirm(*, actor: User, offer: Offer, gates: Collection[int]) -> None:
    """Make earlier results the actor's own, with their files. It never overwrites a result."""
    purchase = offer.purchase
    begin(actor, purchase, stage=Stage.GATES)
    purchase_access.require_any_gate(actor, purchase)
    if not gates:
        raise DomainError.at("gates", "Tick the results that still hold.")
    offered = {each.gate: each for each in offer.earlier_judgements.all()}
    if unknown := sorted(set(gates) - set(offered)):
        raise DomainError.at("gates", f"There is no earlier result for {in_words(unknown)}.")
    judged = {each.gate: each for each in offer.judgements.all()}
    for gate in sorted(set(gates)):
        earlier, present = offered[gate], judged.get(gate)
        if present is None:
            _adopt(actor, offer, earlier)
        elif (present.result, present.note) != (earlier.result, _note(earlier)):
            raise StaleEdit(f"Gate {gate} has a result already, so nothing was reconfirmed.")


def _adopt(actor: User, offer: Offer, earlier: EarlierJudgement) -> None:
    judging.judge(
        actor=actor,
        offer=offer,
        gate=earlier.gate,
        result=Result(earlier.result),
        note=_note(earlier),
        is_condition=earlier.is_condition,
    )
    held = set(offer.evidence.filter(gate=earlier.gate).values_list("file__sha256", flat=True))
    files = [each.file for each in earlier.evidence.all()]
    for file in files:
        if file.sha256 not in held:
            offer.evidence.create(gate=earlier.gate, file=file, added_by=actor)
    log(
        actor,
        offer.purchase,
        "gate.carried_over",
        f"reconfirmed the result of {day(earlier.judged_at)} on gate {earlier.gate} for {offer}",
        offer=offer.pk,
        gate=earlier.gate,
        judged_at=earlier.judged_at,
        files=[file.sha256 for file in files],
    )


def _note(earlier: EarlierJudgement) -> str:
    """With its date, for the record. A condition's note goes into the contract, so has none."""
    if earlier.is_condition:
        return earlier.note
    return f"{earlier.note}\nReconfirms the result of {day(earlier.judged_at)}.".strip()


def _copy_team(actor: User, earlier: Purchase, purchase: Purchase) -> None:
    for person, roles in earlier.team.items():
        if person.is_active:
            team.set_roles(actor=actor, purchase=purchase, person=person, roles=roles)
    if purchase.has_stage(Stage.GATES):
        for each in earlier.gate_assignments.filter(person__is_active=True):
            judging.assign(actor=actor, purchase=purchase, gate=each.gate, person=each.person)


def _copy_vendor(actor: User, earlier: Offer, purchase: Purchase) -> None:
    offer = offers.add_vendor(
        actor=actor,
        purchase=purchase,
        name=str(earlier),
        contact_name=earlier.contact_name,
        contact_email=earlier.contact_email,
    )
    if not purchase.has_stage(Stage.GATES):
        return
    # A result that a later change overtook was no longer believed even there.
    for each in earlier.judgements.exclude(gate__in=offer_eligibility.stale_gates(earlier)):
        offer_result(each, offer)


def offer_result(result: GateJudgement, offer: Offer) -> None:
    """Put another purchase's result, with its files, where this one's judge can reconfirm it."""
    copy = offer.earlier_judgements.create(
        source=result.offer.purchase.title,
        gate=result.gate,
        result=result.result,
        note=result.note,
        is_condition=result.is_condition,
        judged_by_id=result.judged_by_id,
        judged_at=result.judged_at,
    )
    for evidence in result.offer.evidence.filter(gate=result.gate):
        copy.evidence.create(file_id=evidence.file_id, added_at=evidence.added_at)
