from core.services.runs import Run, job_task
from training.services import probes, probing, running, runs, set_writing, sets


@job_task(sets.WRITE)
def write_set(run: Run) -> None:
    set_writing.write(run)


@job_task(sets.REMOVE)
def remove_set(run: Run) -> None:
    set_writing.remove(run)


@job_task(probes.TASK)
def probe(run: Run) -> None:
    probing.work(run)


@job_task(runs.TASK)
def training_run(run: Run) -> None:
    running.work(run)
