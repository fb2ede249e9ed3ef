"""Asking for a training set, settling what it holds, and deleting its files."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import Job, User
from core.services import jobs
from inspection.export.splits import folded
from pilots.access import HANDLERS
from pilots.models import Delivery
from procurement import access
from procurement.models import Offer, Role
from procurement.services import transactions
from sheets.words import some
from training.models import TrainingSet
from training.rules.set_options import SetOptions
from training.selectors import sets

WRITE, REMOVE = "training.write_set", "training.remove_set"
State = TrainingSet.State


@transaction.atomic
def request(
    *,
    actor: User,
    offer: Offer,
    deliveries: Sequence[int] | None = None,
    options: SetOptions | None = None,
) -> TrainingSet:
    """`deliveries` are keys of the offer's pilots and lots. None means every accepted lot."""
    transactions.begin(actor, offer.purchase, *HANDLERS, after_decision=True)
    chosen, options = _deliveries(offer, deliveries), options or SetOptions()
    _check_hold_out(actor, chosen, options)
    made = TrainingSet.objects.create(
        offer=offer,
        number=offer.training_sets.count() + 1,
        chosen=options.to_json(),
        made_by=actor,
    )
    made.deliveries.set(chosen)
    _queue(made)
    summary = f"asked for {made.in_words}, from {some([d.title.lower() for d in chosen])}"
    log(actor, made, "training_set.requested", summary, deliveries=[d.pk for d in chosen])
    return made


def _deliveries(offer: Offer, keys: Sequence[int] | None) -> list[Delivery]:
    if keys is None:
        found = list(sets.whole_contract(offer))
        if not found:
            raise DomainError.at("deliveries", f"{offer} has no accepted lot with recordings.")
    else:
        found = [each for each in sets.with_recordings(offer) if each.pk in keys]
        if not found or len(found) < len(set(keys)):
            message = (
                f"Choose pilots or lots of {offer} that have recordings and were not sent back."
            )
            raise DomainError.at("deliveries", message)
    for each in found:
        if each.is_inspecting:
            raise DomainError.at("deliveries", f"{each.title} has not been fully inspected yet.")
    return found


def _check_hold_out(actor: User, deliveries: list[Delivery], options: SetOptions) -> None:
    """The job would find the same faults, but later, and away from the form."""
    by = options.hold_out_by
    if not by:
        if options.hold_out_names:
            raise DomainError.at("hold_out_by", "Choose what the names to hold out stand for.")
        return
    if by == "task" and (blind := sets.blind_to(actor, deliveries)):
        message = f"The tasks are hidden from you until you have audited {blind.title.lower()}."
        raise DomainError.at("hold_out_by", message)
    labels = sets.labels(deliveries, by)
    known = set(map(folded, labels))
    if len(known) < 2:
        named = f"only {labels[0]}" if labels else "none"
        message = f"That needs at least two {by}s, and the usable episodes name {named}."
        raise DomainError.at("hold_out_by", message)
    if unknown := [name for name in options.hold_out_names if folded(name[:200]) not in known]:
        message = f"No usable episode has the {by} {some(unknown)}. There are {some(labels, 10)}."
        raise DomainError.at("hold_out_names", message)
    if known <= set(map(folded, options.hold_out_names)):
        raise DomainError.at("hold_out_names", f"Leave at least one {by} to train on.")


@transaction.atomic
def repeat(*, actor: User, training_set: TrainingSet) -> TrainingSet:
    """A new set from the same deliveries and options, with the episodes that are usable now."""
    offer = training_set.offer
    keys = list(sets.sources(offer).filter(training_sets=training_set).values_list("pk", flat=True))
    return request(actor=actor, offer=offer, deliveries=keys, options=training_set.options)


@transaction.atomic
def choose(*, actor: User, training_set: TrainingSet, group: int | None) -> TrainingSet:
    """Where robots or conventions differ: write one group, or with None merge them all."""
    _begin(actor, training_set, *HANDLERS)
    if training_set.state != State.MIXED:
        raise DomainError(f"{training_set.title} is not waiting for a choice.")
    if group is None and not training_set.mixed["can_merge"]:
        message = "Episodes with different channels, cameras or rates cannot be merged."
        raise DomainError.at("group", message)
    if group is not None and not 1 <= group <= len(training_set.mixed["groups"]):
        raise DomainError.at("group", f"There is no group {group}.")
    training_set.group, training_set.merge = group, group is None
    _queue(training_set)
    act = "merged episodes that differ" if group is None else f"chose group {group}"
    log(actor, training_set, "training_set.chosen", f"{act} for {training_set.in_words}")
    return training_set


@transaction.atomic
def delete(*, actor: User, training_set: TrainingSet) -> TrainingSet:
    """Stop the writing and remove the files, also after a cancellation. The manifest is kept."""
    transactions.lock(training_set.purchase)
    training_set.refresh_from_db()
    access.require_now(actor, training_set.purchase, Role.LEAD)
    if training_set.state == State.DELETED:
        return training_set
    jobs.cancel(Job.objects.filter(pk=training_set.job_id or 0))
    training_set.state = State.DELETED
    training_set.deleted_by, training_set.deleted_at = actor, timezone.now()
    training_set.job = _enqueue(training_set, REMOVE, "Deleting", Job.Queue.GENERAL)
    training_set.save()
    log(actor, training_set, "training_set.deleted", f"deleted {training_set.in_words}")
    return training_set


def _begin(actor: User, training_set: TrainingSet, *needed: Role) -> None:
    transactions.begin(actor, training_set.purchase, *needed, after_decision=True)
    training_set.refresh_from_db()


def _queue(training_set: TrainingSet) -> None:
    training_set.state = State.WRITING
    training_set.job = _enqueue(training_set, WRITE, "Writing", Job.Queue.INSPECTION)
    training_set.save()


def _enqueue(training_set: TrainingSet, task: str, verb: str, queue: Job.Queue) -> Job:
    return jobs.enqueue(
        task=task,
        label=f"{verb} {training_set.in_words}"[:200],
        args={"training_set": training_set.pk},
        chain_id=training_set.purchase.chain_id,
        queue=queue,
    )


def log(
    actor: User | None, training_set: TrainingSet, action: str, summary: str, **data: object
) -> None:
    purchase = training_set.purchase
    transactions.log(actor, purchase, action, summary, training_set=training_set.pk, **data)
