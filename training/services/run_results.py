"""Keeps what a runner wrote, and imports its trials."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.http import Http404
from django.utils import timezone

import sheets
from core.errors import DomainError
from core.services import files
from core.services.runs import Run
from inspection.export.output_folder import MANIFEST
from pilots.models import TrialSet
from pilots.rules import tables, trials
from pilots.selectors import imported_evidence
from pilots.services import evidence
from pilots.services.transactions import log
from training.exports.tar_file import TarFile
from training.models import RunFile, TrainingRun

ARMS = ("baseline", "candidate")
SHEET = "output/trials.csv"


def require_output(folder: Path, *, evaluates: bool) -> None:
    """Checkpoints alone are worth keeping, also where trials were due."""
    missing = [arm for arm in ARMS if not _checkpoint_files(folder / "output" / arm)]
    if missing and not evaluates:
        raise DomainError(f"The command ended without a checkpoint of the {missing[0]}.")
    if missing and not (folder / SHEET).is_file():
        raise DomainError("The command ended without writing trials.csv in its output folder.")


def keep(job: Run, run: TrainingRun, folder: Path, *, chosen_at: datetime, evaluates: bool) -> None:
    """Hours of training are never thrown away because their trials cannot be imported."""
    with _storing(job, run, folder, "finished", f"finished {run.in_words}"):
        try:
            if evaluates:
                run.trials = _import(run, folder / SHEET, chosen_at)
        except DomainError as error:
            run.not_imported = error.message
        except sheets.SheetError as error:
            run.not_imported = f"The runner’s trials.csv cannot be used. {error}"
        except (PermissionDenied, Http404):
            run.not_imported = f"{run.started_by} may no longer add trials to this purchase."
        run.finished_at = timezone.now()
        run.save(update_fields=["trials", "not_imported", "finished_at"])


def keep_checkpoints(job: Run, run: TrainingRun, folder: Path) -> None:
    """Of a command that failed, as it may in the evaluation, after all its training."""
    if any(_checkpoint_files(folder / "output" / arm) for arm in ARMS):
        with _storing(job, run, folder, "failed", f"kept the files of the failed {run.in_words}"):
            pass


@contextmanager
def _storing(job: Run, run: TrainingRun, folder: Path, event: str, summary: str) -> Iterator[None]:
    """The files replace those of an earlier attempt. The block commits with them."""
    job.progress(0, 0, "Storing the results")
    with ExitStack() as stack:
        kept = {}
        for kind, ending, content in _contents(folder):
            with content:
                file = File(content, f"run-{run.pk}-{kind}.{ending}")
                file.size = content.seek(0, io.SEEK_END)
                kept[kind] = stack.enter_context(files.stored(file))
        with job.fenced():
            run.files.all().delete()
            for kind, stored in kept.items():
                stored.save()
                RunFile.objects.create(run=run, kind=kind, file=stored)
            hashes = {kind: stored.sha256 for kind, stored in kept.items()}
            facts = {"run": run.pk, "runner": run.runner, "seed": run.seed, "files": hashes}
            log(None, run.delivery, f"training_run.{event}", summary, **facts)
            yield


def _contents(folder: Path) -> Iterator[tuple[str, str, IO[bytes]]]:
    for arm in ARMS:
        checkpoint = folder / "output" / arm
        if names := _checkpoint_files(checkpoint):
            yield f"{arm}-checkpoint", "tar", io.BufferedReader(TarFile(checkpoint, names, arm))
    if _has_content(folder / SHEET):
        yield "trials", "csv", (folder / SHEET).open("rb")
    for arm in ARMS:
        if _has_content(manifest := folder / arm / MANIFEST):
            yield f"{arm}-manifest", "json", manifest.open("rb")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _checkpoint_files(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def _import(run: TrainingRun, path: Path, chosen_at: datetime) -> TrialSet:
    if not _has_content(path):
        raise DomainError("The runner wrote no trials.")
    if later := imported_evidence.later_batch(run.delivery, chosen_at):
        raise DomainError(f"{later} came during the run, so the candidate was not trained on it.")
    link = ""
    # An address such as http://tengate:8000 does not count as a link.
    with suppress(DomainError):
        link = evidence.checked_link(settings.SITE_URL + run.get_absolute_url())
    with path.open("rb") as content:
        limit = settings.MAX_SHEET_BYTES
        table = sheets.read(content.read(limit + 1), tables.TRIALS, max_bytes=limit)
        run.started_by.refresh_from_db()
        return evidence.add_trials(
            actor=run.started_by,
            delivery=run.delivery,
            trials=trials.from_table(table),
            file=File(content, f"training run {run.number} ({run.runner}, seed {run.seed}).csv"),
            link=link,
        )
