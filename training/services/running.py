"""The job of a training run: write the datasets, run the command, keep the results."""

import shutil
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from core import outages
from core.errors import DomainError
from core.models import Job
from core.services.runs import Postponed, Run
from training.models import TrainingRun
from training.rules.run_log import RunLog
from training.rules.runners import Provenance, Runner
from training.selectors import runners, runs
from training.services import run_datasets, run_process, run_results

INSPECTION_WAITS = 40


def work(job: Run) -> None:
    run = TrainingRun.objects.filter(job=job.job, finished_at=None).first()
    if run is None:
        return
    if not (runner := runners.registered().get(run.runner)):
        raise DomainError(f"The machine that took the run has no runner named “{run.runner}”.")
    for each in (run.delivery, *run.earlier_lots.all()):
        if each.is_inspecting:
            raise Postponed(f"{each.title} is being inspected.", attempts=INSPECTION_WAITS)
    if obstacle := runs.obstacle(run.delivery):
        raise DomainError(obstacle)
    chosen_at = timezone.now()
    with _folder(job.job) as folder:
        trained_on = run_datasets.write(job, run, folder)
        provenance = Provenance(
            command=runner.command,
            time_limit=runner.time_limit,
            machine=socket.gethostname(),
            **trained_on,
        )
        with job.fenced():
            run.content, run.log = provenance.to_json(), ""
            run.save(update_fields=["content", "log"])
        try:
            _execute(job, run, runner, folder)
            run_results.require_output(folder, evaluates=runner.evaluates)
        except DomainError:
            run_results.keep_checkpoints(job, run, folder)
            raise
        run_results.keep(job, run, folder, chosen_at=chosen_at, evaluates=runner.evaluates)


@contextmanager
def _folder(job: Job) -> Iterator[Path]:
    """Each attempt has its own. Those that killed workers left behind are removed first."""
    parent = settings.DATA_DIR.resolve() / "training-runs"
    found = list(parent.glob("*"))
    running = Job.objects.filter(queue=Job.Queue.PROBE, state=Job.State.RUNNING)
    in_use = {_folder_name(each) for each in running}
    for each in found:
        if each.name not in in_use:
            shutil.rmtree(each, ignore_errors=True)
    folder = parent / _folder_name(job)
    (folder / "output").mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _folder_name(job: Job) -> str:
    return f"{job.pk}-{job.attempt}"


def _execute(job: Run, run: TrainingRun, runner: Runner, folder: Path) -> None:
    # Only Tengate's own paths and a whole number are added to the administrator's command.
    command = [*runner.command, "--seed", f"{run.seed:d}"]
    for name in ("baseline", "candidate", "output"):
        command += [f"--{name}", str(folder / name)]
    log = RunLog()

    def save_log() -> None:
        if (text := log.text) != run.log:
            TrainingRun.objects.filter(pk=run.pk, job__attempt=job.job.attempt).update(log=text)
            run.log = text

    def report() -> None:
        try:
            save_log()
            job.progress(*log.progress)
        except outages.DATABASE_ERRORS:
            # A restart of the database must not cost hours of training.
            connection.close()

    try:
        code = run_process.execute(
            command,
            folder=folder,
            variables=runner.environment,
            seconds=runner.time_limit_minutes * 60,
            on_output=log.add,
            on_tick=report,
        )
    except run_process.OutOfTime:
        raise DomainError(f"It was stopped at its time limit of {runner.time_limit}.") from None
    except OSError as error:
        raise DomainError(f"{command[0]} could not be started: {error.strerror}.") from error
    finally:
        save_log()
    if code < 0:
        raise DomainError(f"The command was ended by a signal: {signal.strsignal(-code)}.")
    if code:
        raise DomainError(f"The command ended with exit code {code}. Its log may say why.")
