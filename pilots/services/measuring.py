"""The jobs that open a batch and measure it. Each may run twice, and writes the same."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.urls import reverse

import inspection
from core.errors import DomainError
from core.services.runs import Run
from inspection.steps.samples import narrowed
from pilots.models import Batch, Chunk, DatasetCheck, Episode, Reading
from pilots.rules import compliance_fields
from pilots.rules.readings import microseconds, short
from pilots.services import chunks, hub, results, sources
from pilots.services.transactions import log
from procurement.services import notices

T = TypeVar("T")
#: A larger write would hold SQLite's one lock for too long.
ROWS_A_WRITE = 1000
LABELS = ("task", "site", "operator", "rig")


def in_parts(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[at : at + ROWS_A_WRITE] for at in range(0, len(items), ROWS_A_WRITE))


def open_batch(run: Run, chunk: Chunk) -> None:
    batch = chunk.batch
    assert batch is not None
    if batch.source == Batch.Source.SHEET:
        _open_sheet(run, chunk, batch)
        return
    if batch.state == Batch.State.FAILED:
        with chunks.writing(run, chunk):
            _set_state(batch, Batch.State.ARRIVED)
    try:
        if not batch.path:
            _fetch(run, chunk, batch)
        run.progress(0, 0, "Listing the episodes")
        profile = inspection.Profile.from_json(chunk.delivery.profile)
        opened = inspection.open_delivery(batch.root, profile, fingerprints=False)
        opened = narrowed(opened, hub.sample_of(batch))
    except (DomainError, inspection.InspectionError):
        with chunks.writing(run, chunk):
            _not_opened(batch)
        raise
    stated = compliance_fields.stated(entry.labels for entry in opened.episodes)
    for entries in in_parts(opened.episodes):
        episodes = [
            Episode(
                delivery=chunk.delivery,
                batch=batch,
                index=entry.index,
                name=short(entry.id),
                microseconds=microseconds(entry.hours),
                **{name: short(getattr(entry, name)) for name in LABELS},
            )
            for entry in entries
        ]
        documents = [entry.to_json() for entry in entries]
        with chunks.writing(run, chunk):
            if not batch.episodes.filter(index=entries[0].index).exists():
                Episode.objects.bulk_create(episodes)
                Reading.objects.bulk_create(
                    Reading(episode=episode, entry=document)
                    for episode, document in zip(episodes, documents, strict=True)
                )
    with chunks.writing(run, chunk):
        batch.declared, batch.papers = opened.declared, stated
        chunks.add_rows(batch)
        chunks.add(batch, Chunk.Step.FILES)
        _listed(chunk, batch, len(opened.episodes))


def measure_rows(run: Run, chunk: Chunk) -> None:
    readings = []
    for reading, rows in _measure(run, chunk, inspection.measure_rows):
        reading.rows, reading.filmed = rows, bool(rows.get("cameras"))
        readings.append(reading)
    with chunks.writing(run, chunk):
        save_all(readings, "rows", "filmed")
        chunks.finish(chunk)


def measure_video(run: Run, chunk: Chunk) -> None:
    readings = []
    for reading, video in _measure(run, chunk, inspection.measure_video):
        reading.video = video
        readings.append(reading)
        run.progress(len(readings), chunk.size)
    with chunks.writing(run, chunk):
        save_all(readings, "video")
        chunks.finish(chunk)


def hash_files(run: Run, chunk: Chunk) -> None:
    batch = chunk.batch
    assert batch is not None

    def progress(done: int, total: int) -> None:
        if done % 200 == 0:
            run.progress(done, total)

    found = inspection.verify_files(batch.root, progress)
    names = (line.partition("  ")[2] for line in found["manifest"].splitlines())
    batch.papers = compliance_fields.with_files(batch.papers, names)
    with chunks.writing(run, chunk):
        batch.files = {key: found[key] for key in ("hash", "files", "bytes", "checksums")}
        batch.sha256 = batch.sha256 or found["hash"]
        batch.save(update_fields=["files", "sha256", "papers"])
        chunks.finish(chunk)


def save_all(rows: Sequence[Reading] | Sequence[Episode], *fields: str) -> None:
    """An upsert, which is many times faster than `bulk_update`."""
    if rows:
        manager: Any = type(rows[0]).objects
        key = manager.model._meta.pk.name
        manager.bulk_create(rows, update_conflicts=True, unique_fields=[key], update_fields=fields)


def _measure(
    run: Run, chunk: Chunk, measure: Callable[..., Iterator[T]]
) -> Iterator[tuple[Reading, T]]:
    assert chunk.batch is not None
    if not chunk.batch.root.exists():
        raise DomainError(f"The files of {str(chunk.batch).lower()} are not on this worker's disk.")
    readings = list(Reading.objects.filter(pk__in=chunk.episode_ids).order_by("pk"))
    entries = [inspection.Entry.from_json(reading.entry) for reading in readings]
    profile = inspection.Profile.from_json(chunk.delivery.profile)
    return zip(readings, measure(chunk.batch.root, entries, profile), strict=True)


def _fetch(run: Run, chunk: Chunk, batch: Batch) -> None:
    """Bring the files to a folder of the batch's own."""
    copy = target = batch.folder / "copy"
    archive: Path | None = batch.sent_file
    if batch.source == Batch.Source.S3:
        archive = lone_archive(sources.copy_from_s3(batch.name, copy, run.progress))
    elif batch.source == Batch.Source.HUB:
        # A hash, so that nothing about the draw bears on those for review.
        seed = hashlib.sha256(f"hub:{chunk.delivery.seed}".encode()).hexdigest()
        hub.fetch(batch, copy, seed, run.progress)
        archive = None
    if archive:
        run.progress(0, 0, "Unpacking")
        # Each attempt has its own folder, because the worker before may still be alive.
        target = batch.folder / f"unpacked-{run.job.attempt}"
        with archive.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if batch.source == Batch.Source.UPLOAD and batch.sha256 not in ("", digest):
            raise DomainError(f"{batch.name} does not have the SHA-256 that its sender gave.")
        batch.sha256 = digest
        unpack(batch, archive, target)
    with chunks.writing(run, chunk):
        batch.path = target.name
        batch.save(update_fields=["path", "sha256", "hub", "hub_token"])
    keep_only(batch, target)


def keep_only(held: Batch | DatasetCheck, target: Path) -> None:
    """Remove the archive, and what earlier attempts left."""
    held.sent_file.unlink(missing_ok=True)
    for other in [held.folder / "copy", *held.folder.glob("unpacked-*")]:
        if other != target:
            shutil.rmtree(other, ignore_errors=True)


def lone_archive(folder: Path) -> Path | None:
    first, *others = folder.iterdir()
    return first if not others and inspection.is_archive(first) else None


def unpack(batch: Batch | DatasetCheck, archive: Path, target: Path) -> None:
    if not inspection.is_archive(archive):
        raise DomainError(f"{batch.name} is not a zip or tar archive.")
    # What `tengate send` was allowed to upload may be larger than a browser's upload.
    most = max(settings.MAX_DELIVERY_BYTES, batch.size)
    limits = inspection.Limits(most, settings.MAX_DELIVERY_FILES)
    try:
        inspection.unpack(archive, target, limits)
    except inspection.InspectionError:
        shutil.rmtree(target, ignore_errors=True)
        raise


def _open_sheet(run: Run, chunk: Chunk, batch: Batch) -> None:
    """An id that an earlier sheet has used is a repeat."""
    rows = json.loads(batch.sent_file.read_bytes())
    batch.papers = compliance_fields.stated([row.pop("papers") for row in rows])
    earlier = chunk.delivery.episodes.counted().filter(batch__number__lt=batch.number)
    seen = set(earlier.values_list("name", flat=True))
    episodes = [
        Episode(delivery=chunk.delivery, batch=batch, index=index, **row)
        for index, row in enumerate(rows)
    ]
    # Keep the sheet's verdict, which counts if the earlier sheet is returned.
    repeats: dict[str, list[int]] = {}
    for episode in episodes:
        if episode.name in seen:
            repeats.setdefault(episode.checked, []).append(episode.index)
            episode.checked = Episode.Status.REPEAT
    batch.declared = {"repeats": repeats}
    for part in in_parts(episodes):
        with chunks.writing(run, chunk):
            Episode.objects.bulk_create(part, ignore_conflicts=True)
    with chunks.writing(run, chunk):
        _listed(chunk, batch, len(episodes))


def _set_state(batch: Batch, state: Batch.State) -> None:
    batch.state = state
    batch.save(update_fields=["state"])
    results.recompute(batch.delivery)


def _not_opened(batch: Batch) -> None:
    """It leaves every figure, and can be tried again. The cause may name a path on the server."""
    delivery = batch.delivery
    if batch.episodes.exists():
        return
    # The last judging of another batch may have been waiting for this one.
    if delivery.chunks.filter(done_at__gt=batch.received_at).exists():
        chunks.judge_again(delivery)
    chunks.release(delivery)
    _set_state(batch, Batch.State.FAILED)
    summary = f"could not open batch {batch.number} ({batch.name}) of {delivery.in_words}"
    log(None, delivery, "batch.failed", summary, batch=batch.number)
    if batch.added_by_id is None:
        place = f"batch {batch.number} of {delivery.title.lower()}"
        text = (
            f"We could not open {batch.name}, which you sent as {place}. Check that it is a whole "
            "zip or tar archive of recordings, and send it again. Other batches are not affected."
        )
        notices.tell(delivery.offer, subject=f"We could not open {place}", text=text)
        event = f"sent {batch.name} as {place}, and it could not be opened"
        notices.tell_leads(delivery.offer, event, path=reverse("delivery_data", args=[delivery.pk]))


def _listed(chunk: Chunk, batch: Batch, count: int) -> None:
    delivery = chunk.delivery
    batch.state, batch.episode_count = Batch.State.LISTED, count
    batch.save(update_fields=["state", "episode_count", "declared", "papers"])
    chunks.finish(chunk)
    results.recompute(delivery)
    summary = f"found {count:,} episodes in batch {batch.number} of {delivery.in_words}"
    log(None, delivery, "batch.opened", summary, batch=batch.number, sha256=batch.sha256)
