"""The job that fetches and inspects a dataset check, as `tengate inspect` would."""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.db import transaction

import inspection
from core.errors import DomainError
from core.services.runs import Run, Superseded
from inspection.reports.not_inspected import ROLES
from inspection.steps.running import Measurements, measure
from pilots.models import Batch, CheckedEpisode, DatasetCheck, Episode
from pilots.rules import precheck
from pilots.rules.acceptance import Acceptance
from pilots.rules.readings import short
from pilots.services import hub, measuring, sources


def check_dataset(run: Run) -> None:
    check = DatasetCheck.objects.filter(pk=run.args["check"], job=run.job).first()
    if check is None or check.report:
        return
    folder = check.folder
    try:
        _inspect(run, check)
    except inspection.InspectionError as error:
        raise DomainError(str(error)) from error
    finally:
        # It may have been deleted while files were still being written.
        if not DatasetCheck.objects.filter(pk=check.pk).exists():
            shutil.rmtree(folder, ignore_errors=True)


def _inspect(run: Run, check: DatasetCheck) -> None:
    if not check.path:
        _fetch(run, check)
    if not check.root.exists():
        raise DomainError("The recordings are not on this server.")

    def progress(stage: str, done: int, total: int) -> None:
        if done % (total // 200 + 1) == 0:
            run.progress(done, total, stage)

    profile = inspection.Profile.from_json(check.profile)
    found = measure(check.root, profile, jobs=1, progress=progress, sample=hub.sample_of(check))
    run.progress(0, 0, "Judging the episodes")
    judged: dict[str, Any] | None = None
    if check.acceptance:
        against = precheck.judge(found, Acceptance.model_validate(check.acceptance))
        report, judged = against.report, against.to_json()
    else:
        report = inspection.judge(found.episodes, declared=found.declared, files=found.files)
    episodes = _episodes(check, found, report)
    for part in measuring.in_parts(episodes):
        with _writing(run, check):
            CheckedEpisode.objects.bulk_create(part, ignore_conflicts=True)
    document = report.to_json(episodes=False) | {
        "streams": [ROLES[role] for role in report.facts.get("streams", {})],
        "episodes": len(episodes),
        "outcomes": Counter(each.outcome for each in episodes),
        "causes": Counter(each.cause for each in episodes if each.cause),
        "against_spec": judged,
    }
    _save(run, check, report=document)


def _episodes(
    check: DatasetCheck, found: Measurements, report: inspection.Report
) -> list[CheckedEpisode]:
    episodes = []
    for (entry, rows, _), result in zip(found.episodes, report.episodes, strict=True):
        alone = Episode.Status.USABLE if result.usable else Episode.Status.REJECTED
        episodes.append(
            CheckedEpisode(
                dataset=check,
                index=entry.index,
                name=short(entry.id),
                task=short(entry.task),
                seconds=None if result.hours is None else result.hours * 3600,
                outcome=result.status if isinstance(result, precheck.PlannedResult) else alone,
                cause="" if result.usable else result.cause or "",
                entry=entry.to_json(),
                cameras=[each["name"] for each in rows.get("cameras", []) if not each["absent"]],
                findings={name: each.to_json() for name, each in result.checks.items()},
            )
        )
    return episodes


def _fetch(run: Run, check: DatasetCheck) -> None:
    copy = target = check.folder / "copy"
    archive = None
    if check.source == Batch.Source.HUB:
        hub.fetch(check, copy, check.seed, run.progress)
    elif check.source == Batch.Source.S3:
        archive = measuring.lone_archive(sources.copy_from_s3(check.name, copy, run.progress))
    elif not check.sent_file.exists():
        raise DomainError("The uploaded file is not on this server. Upload it again.")
    elif inspection.is_archive(check.sent_file) and not check.name.endswith(".zarr.zip"):
        archive = check.sent_file
    else:
        # One recording, whose name tells its format.
        copy.mkdir(exist_ok=True)
        recording = copy / (check.name.lstrip(".")[-100:] or "file")
        recording.unlink(missing_ok=True)
        os.link(check.sent_file, recording)
        check.sha256 = _sha256(recording)
    if archive:
        run.progress(0, 0, "Unpacking")
        check.sha256 = _sha256(archive)
        target = check.folder / f"unpacked-{run.job.pk}-{run.job.attempt}"
        measuring.unpack(check, archive, target)
    check.path = target.name
    _save(run, check, path=check.path, sha256=check.sha256, hub=check.hub, hub_token="")
    measuring.keep_only(check, target)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _save(run: Run, check: DatasetCheck, **fields: Any) -> None:
    with _writing(run, check):
        DatasetCheck.objects.filter(pk=check.pk).update(**fields)


@contextmanager
def _writing(run: Run, check: DatasetCheck) -> Iterator[None]:
    """The check first, then the job, as in the services: the same order cannot deadlock."""
    with transaction.atomic():
        if not DatasetCheck.objects.select_for_update().filter(pk=check.pk).values_list("pk"):
            raise Superseded
        with run.fenced():
            yield
