"""What people tell of the stages that Tengate cannot measure: counts, and gates' conditions."""

from collections.abc import Mapping

from django.db import transaction

from core.errors import DomainError
from core.models import User
from core.revisions import is_repeat
from pilots.access import HANDLERS
from pilots.models import Attestation, Delivery, StageCount
from pilots.rules import yield_tree
from pilots.rules.evidence import Count
from pilots.selectors import unit_costs
from pilots.services import results
from pilots.services.transactions import begin, log


@transaction.atomic
def count(
    *,
    actor: User,
    delivery: Delivery,
    counts: Mapping[str, Count | None],
    earliest_check: str | None = None,
    revision: int | None = None,
) -> None:
    """A stage that is left out keeps its counts, and None clears them."""
    begin(actor, delivery, *HANDLERS)
    stored = {
        row.stage: Count(hits=row.came_out, total=row.went_in)
        for row in unit_costs.stage_counts(delivery)
    }
    same = earliest_check in (None, delivery.earliest_check) and all(
        stored.get(stage) == each for stage, each in counts.items()
    )
    if is_repeat(revision, delivery.counts_revision, "The yield tree", unchanged=same):
        return
    if not delivery.plan.yield_tree:
        raise DomainError("The plan does not follow the six stages. Amend it to switch that on.")
    if earliest_check and earliest_check not in yield_tree.PLACES:
        raise DomainError.at("earliest_check", f"Choose one of {', '.join(yield_tree.PLACES)}.")
    for stage, each in counts.items():
        if each is not None:
            yield_tree.checked_count(stage, each.total, each.hits)
        elif stage not in stored:
            continue
        went_in, came_out = (0, 0) if each is None else (each.total, each.hits)
        StageCount.objects.create(
            delivery=delivery, stage=stage, went_in=went_in, came_out=came_out, made_by=actor
        )
    if earliest_check is not None:
        delivery.earliest_check = earliest_check
        delivery.save(update_fields=["earliest_check"])
    summary = f"updated the yield tree of {delivery.in_words}"
    log(actor, delivery, "stages.counted", summary, counts=counts, place=delivery.earliest_check)


def open_to_findings(delivery: Delivery) -> dict[str, str]:
    """The words of each gate's condition and contract's term that a person may judge, by key."""
    conditions = [each for gate in delivery.pipeline_gates for each in gate.conditions]
    terms = [each for each in delivery.terms if each.judged_by == "person"]
    return {each.key: each.text for each in conditions if each.accepts_attestation} | {
        each.key: f"{each.name}: {each.agreed}" for each in terms
    }


@transaction.atomic
def attest(
    *,
    actor: User,
    delivery: Delivery,
    condition: str,
    holds: bool,
    note: str,
    revision: int | None = None,
) -> None:
    begin(actor, delivery, *HANDLERS)
    text = open_to_findings(delivery).get(condition)
    if text is None:
        keys = [each.key for gate in delivery.pipeline_gates for each in gate.conditions]
        if condition in keys or any(each.key == condition for each in delivery.terms):
            raise DomainError("This condition is measured, so a finding can't replace it.")
        raise DomainError("This condition is not in the plan’s processing checks or the contract.")
    last = delivery.attestations.filter(condition=condition).last()
    same = bool(last and (last.holds, last.note) == (holds, note.strip()))
    if is_repeat(revision, delivery.finding_revisions[condition], "The finding", unchanged=same):
        return
    if not note.strip():
        raise DomainError.at("note", "Say what you checked.")
    Attestation.objects.create(
        delivery=delivery, condition=condition, holds=holds, note=note.strip(), made_by=actor
    )
    results.recompute(delivery)
    summary = f"{'confirmed' if holds else 'denied'} for {delivery.in_words}: "
    summary += text[0].lower() + text[1:200]
    log(actor, delivery, "pipeline.attested", summary, key=condition, holds=holds, reason=note)
