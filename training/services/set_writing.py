"""The jobs that write a training set and remove one. Each may run twice, and does the same."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import IO

from django.core.files import File

from core.errors import DomainError
from core.services import files
from core.services.runs import Postponed, Run
from inspection import InspectionError, export
from inspection.episodes import Json
from inspection.export import manifest
from inspection.export.output_folder import MANIFEST, OutputFolder
from inspection.steps.running import Progress, cores
from pilots.models import Delivery
from pilots.rules.readings import short
from sheets.words import count
from training.models import SetEpisode, TrainingSet
from training.rules.set_options import SetOptions
from training.selectors import sets
from training.services.sets import log

State = TrainingSet.State
ROWS_A_WRITE = 1000


def writer_options(chosen: SetOptions) -> export.Options:
    names, share = tuple(chosen.hold_out_names), chosen.hold_out_percent / 100
    return export.Options(
        fix_lag=chosen.fix_lag,
        blend=chosen.blend,
        trim_idle=chosen.trim_idle,
        hold_out=export.HoldOut(chosen.hold_out_by, names, share) if chosen.hold_out_by else None,
        cameras=tuple(chosen.cameras),
        task=chosen.task or export.Options.task,
    )


def plan(
    deliveries: Sequence[Delivery], options: export.Options, first: Sequence[export.Item] = ()
) -> export.Plan:
    """Of the usable episodes whose consent stands. The deliveries may be of several vendors."""
    items = list(first)
    for delivery in deliveries:
        if delivery.is_inspecting:
            raise DomainError(f"{delivery} is being inspected. Try again when that has finished.")
        if delivery.state == Delivery.State.SENT_BACK:
            raise DomainError(f"{delivery} was sent back, so it cannot be trained on.")
        items += export.prepare(sets.candidates(delivery), options)
    made = export.make_plan(items, options)
    for origin in dict.fromkeys(item.origin for item in made.items):
        if not origin.root.exists():
            raise DomainError(f"{origin.name}: the recordings are not on this worker’s disk.")
    return replace(made, notes=[*made.notes, *(n for d in deliveries for n in sets.notes(d))])


def write(run: Run) -> None:
    training_set = TrainingSet.objects.get(pk=run.args["training_set"])
    if training_set.state != State.WRITING:
        return
    try:
        # A worker may have died between the last file and the rows that say so.
        _finish(
            run,
            training_set,
            OutputFolder(training_set.folder).finished() or _write(run, training_set),
        )
    except export.MixedRobots as error:
        mixed = {"message": str(error), "groups": error.groups, "can_merge": error.can_merge}
        with run.fenced():
            training_set.state, training_set.mixed = State.MIXED, mixed
            training_set.save(update_fields=["state", "mixed"])
    except export.FolderBusy as error:
        raise Postponed("Another worker is still writing it.", attempts=20) from error
    except InspectionError as error:
        raise DomainError(str(error)) from error
    finally:
        # Files may have been written while the other job removed them.
        if TrainingSet.objects.filter(pk=training_set.pk, state=State.DELETED).exists():
            shutil.rmtree(training_set.folder, ignore_errors=True)


def _write(run: Run, training_set: TrainingSet) -> Json:
    run.progress(0, 0, "Choosing the episodes")
    options = writer_options(training_set.options)
    options = replace(options, group=training_set.group, merge=training_set.merge)
    deliveries = list(training_set.deliveries.select_related("offer__vendor", "contract"))
    return export.write(
        plan(deliveries, options),
        training_set.folder,
        name=str(training_set),
        about={
            "purchase": str(training_set.purchase),
            "training_set": training_set.pk,
            "made_by": str(training_set.made_by),
            "made_at": training_set.made_at.isoformat(timespec="seconds"),
        },
        # The other cores are left to inspections and pages.
        jobs=max(cores() // 2, 1),
        progress=job_progress(run),
    )


def job_progress(run: Run) -> Progress:
    last = ("", 0.0)

    def tell(stage: str, done: int, total: int) -> None:
        nonlocal last
        if stage != last[0] or time.monotonic() - last[1] > 1:
            last = (stage, time.monotonic())
            run.progress(done, total, f"{stage}: {done:,} of {total:,}" if total > 1 else stage)

    return tell


def _finish(run: Run, training_set: TrainingSet, summary: Json) -> None:
    size = sum(path.stat().st_size for path in training_set.folder.rglob("*") if path.is_file())
    with (training_set.folder / MANIFEST).open("rb") as file:
        _note_episodes(run, training_set, summary, file)
        with files.stored(File(file, MANIFEST)) as stored, run.fenced():
            stored.save()
            training_set.state, training_set.size = State.READY, size
            training_set.summary, training_set.manifest = summary, stored
            training_set.save(update_fields=["state", "size", "summary", "manifest"])
            text = (
                f"wrote {training_set.in_words}, of {count(summary['total_episodes'], 'episode')}"
            )
            log(None, training_set, "training_set.written", text, manifest=stored.sha256)


def _note_episodes(run: Run, training_set: TrainingSet, summary: Json, file: IO[bytes]) -> None:
    deliveries = {origin["name"]: origin["delivery_id"] for origin in summary["origins"]}
    rows = manifest.read_rows(file, "episodes")
    while part := list(islice(rows, ROWS_A_WRITE)):
        episodes = [
            SetEpisode(
                training_set=training_set,
                index=row["episode_index"],
                delivery_id=deliveries[row["origin"]],
                name=short(row["id"]),
                **{name: short(row[name]) for name in ("site", "operator", "fingerprint")},
            )
            for row in part
        ]
        with run.fenced():
            SetEpisode.objects.bulk_create(episodes, ignore_conflicts=True)


def remove(run: Run) -> None:
    folder = TrainingSet.objects.get(pk=run.args["training_set"]).folder
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        raise DomainError(f"Some files in {folder} could not be removed.")
