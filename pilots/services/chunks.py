"""Cutting an inspection into chunks, and handing them to workers a few at a time."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import Job, User
from core.services import jobs
from core.services.runs import Run, Superseded
from pilots.access import HANDLERS
from pilots.models import Batch, Chunk, Delivery, Reading
from pilots.services.transactions import begin, log, reread

Step = Chunk.Step
TASK = "pilots.inspect"
ROWS_A_CHUNK = 250
VIDEOS_A_CHUNK = 8
#: Chunks grow beyond their size rather than beyond this number, to keep the transaction short.
MOST_CHUNKS = 1000


def add(batch: Batch, step: Chunk.Step, episode_ids: Sequence[int] | None = None) -> None:
    """One chunk for the whole batch, or as many as its episodes need."""
    parts: list[Sequence[int]] = [[]]
    if episode_ids is not None:
        least = VIDEOS_A_CHUNK if step == Step.VIDEO else ROWS_A_CHUNK
        size = max(least, -(-len(episode_ids) // MOST_CHUNKS))
        parts = [episode_ids[at : at + size] for at in range(0, len(episode_ids), size)]
    Chunk.objects.bulk_create(
        Chunk(delivery=batch.delivery, batch=batch, step=step, episode_ids=part, size=len(part))
        for part in parts
    )


def add_rows(batch: Batch) -> None:
    add(batch, Step.ROWS, list(batch.episodes.values_list("pk", flat=True)))


def release(delivery: Delivery) -> None:
    """Queue the next chunks: as many as are running, so that every worker finds one.

    Queueing them all would make the next delivery's rows wait behind hours of this one's video.
    """
    running = Job.objects.filter(queue=Job.Queue.INSPECTION, state=Job.State.RUNNING).count()
    room = max(running, 2) - delivery.chunks.filter(job__state=Job.State.QUEUED).count()
    for chunk in delivery.chunks.filter(job=None).defer("episode_ids")[: max(room, 0)]:
        chunk.job = jobs.enqueue(
            task=TASK,
            label=f"{chunk} of {delivery.in_words}"[:200],
            args={"chunk": chunk.pk},
            chain_id=delivery.purchase.chain_id,
            queue=Job.Queue.INSPECTION,
        )
        chunk.save(update_fields=["job"])


def judge_again(delivery: Delivery) -> None:
    if Reading.objects.filter(episode__delivery=delivery).exists():
        _add_judging(delivery)
    release(delivery)


def measure_again(delivery: Delivery) -> None:
    """After a change in how the recordings are read."""
    listed = delivery.batches.filter(state=Batch.State.LISTED).exclude(source=Batch.Source.SHEET)
    if gone := next((batch for batch in listed if not batch.root.exists()), None):
        raise DomainError(
            f"This change has the recordings read again, and those of {str(gone).lower()} are not "
            "on this server. Put them back first."
        )
    obsolete = delivery.chunks.filter(step__in=[Step.ROWS, Step.VIDEO])
    jobs.cancel(Job.objects.filter(pk__in=obsolete.values("job")))
    obsolete.delete()
    Reading.objects.filter(episode__delivery=delivery).update(video=None)
    for batch in listed:
        add_rows(batch)


@contextmanager
def writing(run: Run, chunk: Chunk) -> Iterator[None]:
    """A transaction for results, while this worker holds the job and the delivery is open."""
    with run.fenced():
        reread(chunk.delivery)
        chunk.delivery.purchase.refresh_from_db(fields=["state"])
        is_open = chunk.delivery.is_open
        if is_open:
            yield
        else:
            stop(chunk.delivery)
    if not is_open:
        raise Superseded


def finish(chunk: Chunk) -> None:
    """Inside `writing`: count the chunk as done, and add whatever was waiting for it."""
    delivery, batch = chunk.delivery, chunk.batch
    chunk.done_at = timezone.now()
    chunk.save(update_fields=["done_at"])
    if batch:
        left = delivery.chunks.unfinished().exclude(step=Step.JUDGE)
        rows_read = (
            chunk.step == Step.ROWS and not left.filter(batch=batch, step=Step.ROWS).exists()
        )
        if rows_read:
            filmed = list(batch.episodes.filter(reading__filmed=True).values_list("pk", flat=True))
            # In random order, so that the part that is decoded stands for the whole.
            add(batch, Step.VIDEO, random.sample(filmed, len(filmed)))
        due = rows_read or not left.exists() or (chunk.step == Step.VIDEO and _doubled(batch))
        if due and batch.source != Batch.Source.SHEET:
            _add_judging(delivery)
    release(delivery)


def stop(delivery: Delivery) -> int:
    return jobs.cancel(Job.objects.filter(pk__in=delivery.chunks.values("job")))


def restart(delivery: Delivery, *states: Job.State) -> int:
    stopped = Job.objects.filter(pk__in=delivery.chunks.values("job"), state__in=states)
    found = list(stopped)
    for job in found:
        jobs.retry(job)
    release(delivery)
    return len(found)


@transaction.atomic
def cancel(*, actor: User, delivery: Delivery) -> None:
    """What is measured is kept."""
    begin(actor, delivery, *HANDLERS)
    if not delivery.is_inspecting or not stop(delivery):
        raise DomainError("No inspection is running.")
    log(actor, delivery, "inspection.cancelled", f"stopped inspecting {delivery.in_words}")


@transaction.atomic
def resume(*, actor: User, delivery: Delivery) -> None:
    begin(actor, delivery, *HANDLERS)
    if not restart(delivery, Job.State.CANCELLED, Job.State.FAILED):
        raise DomainError("No part of the inspection has stopped.")
    log(actor, delivery, "inspection.resumed", f"resumed inspecting {delivery.in_words}")


def _add_judging(delivery: Delivery) -> None:
    """One that has yet to start will see everything that this one would."""
    waiting = delivery.chunks.filter(step=Step.JUDGE, done_at=None)
    if not (waiting.filter(job=None) | waiting.filter(job__state=Job.State.QUEUED)).exists():
        Chunk.objects.create(delivery=delivery, step=Step.JUDGE)


def _doubled(batch: Batch) -> bool:
    """Whether the decoded part has doubled. Judging reads every episode, so it runs only then."""
    done = batch.chunks.filter(step=Step.VIDEO).exclude(done_at=None).count()
    return done >= 2 and done.bit_count() == 1
