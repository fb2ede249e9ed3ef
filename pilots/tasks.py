from celery import shared_task

from core.errors import DomainError
from core.services.runs import Run, job_task
from inspection import InspectionError
from pilots.models import Chunk
from pilots.services import checking, checks, chunks, judging, measuring, pruning

STEPS = {
    Chunk.Step.OPEN: measuring.open_batch,
    Chunk.Step.ROWS: measuring.measure_rows,
    Chunk.Step.JUDGE: judging.judge,
    Chunk.Step.VIDEO: measuring.measure_video,
    Chunk.Step.FILES: measuring.hash_files,
}


@job_task(chunks.TASK)
def inspect(run: Run) -> None:
    # A worker may die between its last write and the job's end: the chunk is then done already.
    chunk = Chunk.objects.filter(pk=run.args["chunk"], done_at=None).first()
    if chunk is None:
        return
    if chunk.batch:
        chunk.batch.delivery = chunk.delivery
    try:
        STEPS[Chunk.Step(chunk.step)](run, chunk)
    except InspectionError as error:
        raise DomainError(str(error)) from error


@job_task(checks.TASK)
def check_dataset(run: Run) -> None:
    checking.check_dataset(run)


@shared_task(name="pilots.prune")
def prune() -> None:
    pruning.prune()
