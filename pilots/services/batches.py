"""Adding data to a delivery. An actor of None is the vendor, through their link."""

import fcntl
import hashlib
import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import PureWindowsPath
from typing import Any, Protocol

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from core.backends import storage
from core.errors import DomainError, StaleEdit
from core.models import Job, User
from core.services import jobs
from core.services.files import not_stored, size_in_words, stored
from pilots.access import HANDLERS
from pilots.models import Batch, Chunk, DatasetCheck, Delivery, Episode
from pilots.rules import compliance_fields
from pilots.rules.readings import short
from pilots.services import chunks, results, sources
from pilots.services.transactions import begin, log
from procurement.services import notices
from sheets import Fault, SheetError, Table

PIECE_BYTES = 8_000_000
LONGEST_EPISODE_S = 86_400
MOST_UNFINISHED = 20
REPORTED = {
    True: Episode.Status.USABLE,
    False: Episode.Status.REJECTED,
    None: Episode.Status.UNVERIFIED,
}


class DamagedPiece(DomainError):
    """It changed on its way here, so sending it again may succeed."""

    code = "damaged"


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@transaction.atomic
def start_upload(
    *, actor: User | None, delivery: Delivery, name: str, size: int, resume_key: str = ""
) -> Batch:
    """Announce an archive, or take up the unfinished upload that has the same key and size."""
    begin(actor, delivery, *HANDLERS)
    name = announced(name, size)
    same = delivery.batches.filter(name=name, size=size, resume_key=resume_key, added_by=actor)
    if resume_key and (unfinished := same.filter(state=Batch.State.UPLOADING).first()):
        return unfinished
    if actor is None:
        _require_room(delivery, size)
    fields = {"size": size, "resume_key": resume_key, "state": Batch.State.UPLOADING}
    batch = _create(actor, delivery, Batch.Source.UPLOAD, name, **fields)
    results.recompute(delivery)
    return batch


def announced(name: str, size: int) -> str:
    """The name to keep for an upload, if its size is allowed."""
    name = _file_name(name)
    if size < 1:
        raise DomainError.at("size", f"{name} is empty.")
    if size > settings.MAX_DELIVERY_BYTES:
        limit = size_in_words(settings.MAX_DELIVERY_BYTES)
        raise DomainError.at(
            "size",
            f"{name} is {size_in_words(size)}, over the limit of {limit} for an upload. "
            "Send it in several batches, with tengate send, or by folder or S3.",
        )
    return name


@transaction.atomic
def start_sending(
    *, delivery: Delivery, name: str, size: int, files: int, sha256: str, resume_key: str
) -> Batch:
    """Announce what `tengate send` uploads for the vendor, which may exceed a browser's limit.

    The same content gives the same batch, finished or not. `resume_key` names the sender's folder:
    an unfinished upload of what it held before is discarded, since nobody could finish it.
    """
    begin(None, delivery)
    name, theirs = _file_name(name), _kept(delivery).filter(added_by=None)
    if same := theirs.exclude(state=Batch.State.FAILED).filter(sha256=sha256, size=size).first():
        return same
    if files > settings.MAX_DELIVERY_FILES:
        raise DomainError(
            f"{name} holds {files:,} files, over the limit of {settings.MAX_DELIVERY_FILES:,} for "
            "one batch. Send it in parts."
        )
    for outdated in theirs.filter(state=Batch.State.UPLOADING, resume_key=resume_key):
        discard(actor=None, batch=outdated)
    _require_room(delivery, size)
    fields = {"size": size, "sha256": sha256, "resume_key": resume_key}
    batch = _create(
        None, delivery, Batch.Source.UPLOAD, name, state=Batch.State.UPLOADING, **fields
    )
    results.recompute(delivery)
    return batch


def receive(
    *, actor: User | None, batch: Batch, offset: int, content: Readable, sha256: str = ""
) -> Batch:
    """Take the next piece of an upload. The last one starts the inspection."""
    authorise = partial(begin, actor, batch.delivery, *HANDLERS)
    arrived = partial(_arrived, actor, batch)
    take_piece(batch, offset, content, sha256, begin=authorise, arrived=arrived)
    return batch


def take_piece(
    upload: Batch | DatasetCheck,
    offset: int,
    content: Readable,
    sha256: str,
    *,
    begin: Callable[[], object],
    arrived: Callable[[], object],
) -> None:
    """`begin` locks and authorises. `arrived` runs in the transaction of the last piece."""
    piece = content.read(PIECE_BYTES + 1)
    if not 0 < len(piece) <= PIECE_BYTES:
        raise DomainError(f"Send from 1 to {PIECE_BYTES:,} bytes at a time.")
    if sha256 and hashlib.sha256(piece).hexdigest() != sha256:
        raise DamagedPiece("The piece does not have the SHA-256 that was given. Send it again.")
    _expect(upload, offset, len(piece), begin)
    try:
        upload.folder.mkdir(parents=True, exist_ok=True)
        with upload.sent_file.open("ab") as file:
            # The file's lock keeps two senders apart while the database's lock is not held.
            fcntl.flock(file, fcntl.LOCK_EX)
            _expect(upload, offset, len(piece), begin)
            if upload.sent_file.stat().st_size < offset:
                raise DomainError("The first part of this upload is lost. Discard it and resend.")
            storage.write_at(upload.sent_file, offset, piece)
            with transaction.atomic():
                _expect(upload, offset, len(piece), begin)
                upload.received += len(piece)
                upload.received_at = timezone.now()
                upload.save(update_fields=["received", "received_at"])
                if upload.received == upload.size:
                    arrived()
    except OSError as error:
        raise DomainError(not_stored(upload.name, error)) from error


def add_location(
    *, actor: User, delivery: Delivery, location: str, token: str = "", sample: int | None = None
) -> Batch:
    """A folder is read where it lies. What is in a bucket or on the Hub is copied first."""
    with transaction.atomic():
        begin(actor, delivery, *HANDLERS)
    return add_held(actor=actor, delivery=delivery, **sources.located(location, token, sample))


@transaction.atomic
def add_held(*, actor: User, delivery: Delivery, source: str, name: str, **fields: Any) -> Batch:
    """Recordings that need no upload. `fields` are the batch's."""
    begin(actor, delivery, *HANDLERS)
    if delivery.is_lot and fields.get("hub", {}).get("sample_size"):
        raise DomainError.at("sample", "A lot is paid by its hours, so all of it is inspected.")
    # Two uploads may share a name.
    mark = {"name": name}
    if source == Batch.Source.UPLOAD:
        mark = {"sha256": fields["sha256"]}
    if same := _kept(delivery).filter(**mark).first():
        raise DomainError.at("location", f"This is already batch {same.number}.")
    return _arrived(actor, _create(actor, delivery, source, name, **fields))


def reported_episodes(table: Table) -> list[dict[str, Any]]:
    """The rows of a QA sheet as the fields of episodes."""
    if not table.rows:
        raise DomainError("The sheet holds no episodes.")
    if faults := [
        Fault(row.number, "duration_s", "An episode cannot be longer than a day.")
        for row in table.rows
        if row["duration_s"] > LONGEST_EPISODE_S
    ]:
        raise SheetError.from_faults(faults)
    return [
        {
            "name": short(row["episode_id"]),
            "microseconds": round(row["duration_s"] * 10**6),
            "checked": REPORTED[row["usable"]],
            "failed": short(row["reason"]) if row["usable"] is False else "",
            "rig": short(row["device"]),
            **{name: short(row[name]) for name in ("task", "site", "operator")},
            "papers": {name: row[name] for name in compliance_fields.KINDS if row[name]},
        }
        for row in table.rows
    ]


def add_sheet(
    *, actor: User, delivery: Delivery, episodes: list[dict[str, Any]], file: File[Any]
) -> Batch:
    """The vendor's own QA sheet, in place of data that is held elsewhere."""
    held, digest = Batch(), hashlib.sha256(b"".join(file.chunks())).hexdigest()
    held.folder.mkdir(parents=True)
    try:
        held.sent_file.write_text(json.dumps(episodes))
        with stored(file) as sheet, transaction.atomic():
            begin(actor, delivery, *HANDLERS)
            if same := _kept(delivery).filter(sha256=digest).first():
                raise DomainError(f"This sheet is already batch {same.number}.")
            lots = _paid_for(delivery)
            opened = [each for each in lots if each.is_lot]
            sheets = Batch.objects.filter(
                source=Batch.Source.SHEET, delivery__in=[delivery, *opened]
            )
            if sheets.filter(state=Batch.State.ARRIVED).exists():
                raise DomainError("The previous sheet is still being read. Try again in a moment.")
            _refuse_those_of(lots, episodes)
            sheet.save()
            name = _file_name(file.name)
            fields = {"uuid": held.uuid, "sha256": digest, "sheet": sheet}
            return _arrived(actor, _create(actor, delivery, Batch.Source.SHEET, name, **fields))
    except BaseException:
        shutil.rmtree(held.folder, ignore_errors=True)
        raise


@transaction.atomic
def discard(*, actor: User | None, batch: Batch) -> None:
    """Only before its episodes are listed, so that poor results cannot be removed."""
    delivery = batch.delivery
    begin(actor, delivery, *HANDLERS)
    if batch.episode_count or batch.episodes.exists():
        raise DomainError(f"{batch} has been opened, so it counts. To start over, use a new plan.")
    summary = f"discarded batch {batch.number} ({batch.name}) of {delivery.in_words} unopened"
    remove(batch)
    # A last judging, or another batch, may have been waiting for this one.
    chunks.judge_again(delivery)
    results.recompute(delivery)
    log(actor or str(delivery.offer), delivery, "batch.discarded", summary)


def remove(batch: Batch) -> None:
    """Inside the caller's transaction."""
    jobs.cancel(Job.objects.filter(pk__in=batch.chunks.values("job")))
    transaction.on_commit(partial(shutil.rmtree, batch.folder, ignore_errors=True))
    batch.delete()


def _kept(delivery: Delivery) -> QuerySet[Batch]:
    return delivery.batches.exclude(state=Batch.State.RETURNED)


def _paid_for(delivery: Delivery) -> list[Delivery]:
    """For a lot: the vendor's pilots, and its other lots that are paid for or may yet be."""
    lots = delivery.offer.deliveries.exclude(kind=Delivery.Kind.SAMPLE).exclude(pk=delivery.pk)
    counting = lots.exclude(state=Delivery.State.SENT_BACK).only("kind", "number", "offer")
    return list(counting) if delivery.is_lot else []


def _refuse_those_of(lots: list[Delivery], episodes: list[dict[str, Any]]) -> None:
    """A row has no fingerprint, and ids may start again in each lot, so its length counts too."""
    rows = {(each["name"], each["microseconds"]) for each in episodes}
    for lot in lots:
        if again := rows.intersection(lot.episodes.kept().values_list("name", "microseconds")):
            raise DomainError(
                f"{lot.title} already holds {len(again):,} of these episodes, with the same id and "
                f"length, such as “{min(again)[0]}”. Take them out, or they would be paid twice."
            )


def _require_room(delivery: Delivery, size: int) -> None:
    """For the vendor, whose link must not be able to fill the buyer's disk."""
    theirs = delivery.batches.filter(added_by=None)
    if theirs.filter(state=Batch.State.UPLOADING).count() >= MOST_UNFINISHED:
        raise DomainError(f"{MOST_UNFINISHED} uploads are unfinished. Finish or discard one first.")
    # An archive may unpack to many times its size.
    held = sum(max(each.size, each.files.get("bytes", 0)) for each in theirs)
    if held + size > settings.MAX_VENDOR_BYTES:
        raise DomainError.at(
            "size",
            f"With the {size_in_words(held)} already sent, this is over the limit of "
            f"{size_in_words(settings.MAX_VENDOR_BYTES)} for one {delivery.kind}. Ask the buyer.",
        )


def _file_name(name: str | None) -> str:
    # The Windows flavour splits on both kinds of slash.
    return "".join(filter(str.isprintable, PureWindowsPath(name or "").name))[-255:] or "file"


@transaction.atomic
def _expect(
    upload: Batch | DatasetCheck, offset: int, length: int, begin: Callable[[], object]
) -> None:
    begin()
    now = type(upload).objects.filter(pk=upload.pk).values_list("state", "received").first()
    if now is None:
        raise DomainError("This upload was discarded.")
    upload.state, upload.received = now
    if upload.state != Batch.State.UPLOADING:
        raise StaleEdit(f"{upload} has already arrived in full.")
    if offset != upload.received:
        raise StaleEdit(f"The next piece starts at byte {upload.received}, not {offset}.")
    if offset + length > upload.size:
        raise DomainError(f"This is more than the {upload.size:,} bytes that were announced.")


def _create(actor: User | None, delivery: Delivery, source: str, name: str, **fields: Any) -> Batch:
    if _kept(delivery).exists() and delivery.self_reported != (source == Batch.Source.SHEET):
        raise DomainError(
            f"{delivery.as_subject} cannot mix a vendor's QA sheet with recordings: "
            "the same episode could count twice."
        )
    last = delivery.batches.aggregate(last=Max("number"))["last"] or 0
    return Batch.objects.create(
        delivery=delivery, number=last + 1, source=source, name=name, added_by=actor, **fields
    )


def _arrived(actor: User | None, batch: Batch) -> Batch:
    delivery = batch.delivery
    batch.state = Batch.State.ARRIVED
    batch.save(update_fields=["state"])
    chunks.add(batch, Chunk.Step.OPEN)
    chunks.restart(delivery, Job.State.CANCELLED)
    results.recompute(delivery)
    summary = f"added {batch.name} to {delivery.in_words} as batch {batch.number}"
    log(actor or str(delivery.offer), delivery, "batch.added", summary, source=batch.source)
    if batch.added_by is None:
        event = f"sent batch {batch.number} of {delivery.title.lower()}"
        notices.tell_leads(delivery.offer, event, path=delivery.get_absolute_url())
    return batch
