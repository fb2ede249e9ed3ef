"""Returning one batch to the stage before the pipeline gate that it fails."""

from django.db import transaction
from django.db.models import Sum

from core.errors import DomainError
from core.models import User
from pilots.models import Batch, BatchReturn, Delivery, Episode, ReviewItem
from pilots.rules.pipeline import PipelineGate
from pilots.selectors import review_queue
from pilots.services import chunks, lots, results
from pilots.services.measuring import in_parts
from pilots.services.transactions import begin, log
from procurement.models import Role
from procurement.services import notices
from procurement.services.transactions import require_reason


def failed_gate(batch: Batch) -> PipelineGate:
    """The first gate that lets this batch be returned."""
    delivery = batch.delivery
    if batch.state == Batch.State.RETURNED:
        raise DomainError(f"{batch} is already returned.")
    if delivery.is_inspecting or batch.state != Batch.State.LISTED:
        raise DomainError("Wait until the batch has arrived and the inspection has finished.")
    for gate in delivery.pipeline_gates:
        if gate.faults_of(batch.number):
            return gate
    raise DomainError(f"{batch} has not failed a processing check, so it cannot be returned.")


@transaction.atomic
def return_batch(*, actor: User, batch: Batch, reason: str) -> BatchReturn:
    """It leaves every figure, and may come again as a new batch. The record prints it."""
    delivery = batch.delivery
    begin(actor, delivery, Role.LEAD)
    batch.refresh_from_db(fields=["state"])
    gate = failed_gate(batch)
    returned = BatchReturn.objects.create(
        batch=batch,
        gate=gate.key,
        faults=gate.faults_of(batch.number),
        microseconds=batch.episodes.counted().aggregate(sum=Sum("microseconds", default=0))["sum"],
        reason=require_reason(reason),
        made_by=actor,
    )
    batch.state = Batch.State.RETURNED
    batch.save(update_fields=["state"])
    batch.episodes.update(checked=Episode.Status.RETURNED, ruled="", rejected_in_review="")
    items = review_queue.sample(delivery).filter(episode__batch=batch)
    items.update(kind=ReviewItem.Kind.WITHDRAWN, state=ReviewItem.State.SETTLED)
    _count_freed_rows(delivery)
    chunks.judge_again(delivery)
    results.recompute(delivery)
    if delivery.is_lot:
        lots.recount_others(delivery)
    subject = f"{batch} of {delivery.title.lower()} was returned"
    text = f"{subject} to {gate.returns_to}, and does not count. {returned.reason}"
    notices.tell(delivery.offer, subject=subject, text=text)
    summary = f"returned batch {batch.number} of {delivery.in_words} to {gate.returns_to}"
    data = {"batch": batch.number, "faults": returned.faults, "reason": returned.reason}
    log(actor, delivery, "batch.returned", summary, **data)
    return returned


def _count_freed_rows(delivery: Delivery) -> None:
    """Those of a QA sheet that repeated a returned one alone. Judging does this for recordings."""
    for sheet in delivery.batches.filter(source=Batch.Source.SHEET, state=Batch.State.LISTED):
        earlier = delivery.episodes.counted().filter(batch__number__lt=sheet.number)
        repeats = sheet.episodes.filter(checked=Episode.Status.REPEAT)
        freed = repeats.exclude(name__in=earlier.values("name"))
        for status, indexes in sheet.declared.get("repeats", {}).items():
            for part in in_parts(indexes):
                freed.filter(index__in=part).update(checked=status)
