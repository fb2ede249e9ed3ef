"""Checking a dataset outside any purchase, and attaching it to an offer later."""

import os
import secrets
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction

from core.errors import DomainError
from core.models import Job, User
from core.services import jobs
from core.services.files import not_stored, upload_too_large
from inspection import InspectionError, Profile
from pilots.models import Batch, DatasetCheck, Delivery
from pilots.rules import acceptance
from pilots.services import batches, plans, sources
from procurement import access
from procurement.models import Offer, SpecVersion

TASK = "pilots.check_dataset"
State = DatasetCheck.State


@transaction.atomic
def start_upload(
    *, actor: User, name: str, size: int, resume_key: str = "", spec: SpecVersion | None = None
) -> DatasetCheck:
    """Announce a file, or take up the unfinished upload that has the same key and size."""
    fields = {"name": batches.announced(name, size), "size": size, "resume_key": resume_key}
    unfinished = actor.dataset_checks.filter(state=State.UPLOADING)
    check = unfinished.filter(**fields).first() if resume_key else None
    if check is None:
        if unfinished.count() >= batches.MOST_UNFINISHED:
            most = batches.MOST_UNFINISHED
            raise DomainError(f"{most} uploads are unfinished. Finish or delete one first.")
        check = DatasetCheck(
            owner=actor, source=Batch.Source.UPLOAD, state=State.UPLOADING, **fields
        )
    check.acceptance = _acceptance(actor, spec)
    check.save(update_fields=["acceptance"] if check.pk else None)
    return check


def receive(
    *, actor: User, check: DatasetCheck, offset: int, content: batches.Readable, sha256: str = ""
) -> DatasetCheck:
    """Take the next piece of an upload. The last one starts the inspection."""
    begin, arrived = partial(_begin, actor, check), partial(_queue, check)
    batches.take_piece(check, offset, content, sha256, begin=begin, arrived=arrived)
    return check


def add_location(
    *,
    actor: User,
    location: str,
    token: str = "",
    sample: int | None = None,
    seed: str = "",
    spec: SpecVersion | None = None,
) -> DatasetCheck:
    """A dataset on the Hub, a folder on the server, or a prefix in a bucket."""
    fields = sources.located(location, token, sample) | {"acceptance": _acceptance(actor, spec)}
    if sample:
        fields["seed"] = seed or str(secrets.randbelow(10**6))
    with transaction.atomic():
        return _queue(DatasetCheck.objects.create(owner=actor, **fields))


@transaction.atomic
def run_again(
    *,
    actor: User,
    check: DatasetCheck,
    spec: SpecVersion | None = None,
    file: File[Any] | None = None,
) -> DatasetCheck:
    """With the files that it has. Without `spec` or `file`, it keeps the spec that it had."""
    _begin(actor, check)
    check.refresh_from_db()
    if check.state == State.UPLOADING:
        raise DomainError("Finish the upload first.")
    if spec and file:
        raise DomainError.at("file", "Choose a spec or give a file, not both.")
    check.acceptance = (_read(file) if file else _acceptance(actor, spec)) or check.acceptance
    _queue(check).episodes.all().delete()
    return check


@transaction.atomic
def delete(*, actor: User, check: DatasetCheck) -> None:
    """A batch that was made from it keeps its files, and so does a folder on the server."""
    _begin(actor, check)
    check.refresh_from_db()
    jobs.cancel(Job.objects.filter(pk=check.job_id or 0))
    transaction.on_commit(partial(shutil.rmtree, check.folder, ignore_errors=True))
    check.delete()


def attach(*, actor: User, check: DatasetCheck, to: Delivery | Offer) -> Batch:
    """Make it a batch, which is inspected under that delivery's plan. An offer gets a sample."""
    with transaction.atomic():
        _begin(actor, check)
        check.refresh_from_db()
    if not check.report:
        raise DomainError("A dataset can be attached once it has been checked.")
    if not check.root.exists():
        raise DomainError(f"The recordings of {check} are no longer on this server.")
    held = Batch()
    fields = {
        name: getattr(check, name)
        for name in ("source", "name", "path", "size", "received", "sha256", "hub")
    }
    try:
        if check.source == Batch.Source.FOLDER:
            sources.allowed_folder(check.path)
        else:
            _link(check, held.folder / check.path)
        with transaction.atomic():
            delivery = to if isinstance(to, Delivery) else _sample(actor, to)
            return batches.add_held(actor=actor, delivery=delivery, uuid=held.uuid, **fields)
    except BaseException:
        shutil.rmtree(held.folder, ignore_errors=True)
        raise


def _link(check: DatasetCheck, target: Path) -> None:
    """Hard links take no room, and outlive the check."""
    try:
        shutil.copytree(check.root, target, copy_function=os.link)
    except OSError as error:
        raise DomainError(not_stored(check.name, error)) from error


def _sample(actor: User, offer: Offer) -> Delivery:
    kind = Delivery.Kind.SAMPLE
    return plans.latest(offer, kind) or plans.lock(actor=actor, offer=offer, kind=kind)


def _begin(actor: User, check: DatasetCheck) -> None:
    """Lock the row, and authorise."""
    if check.owner_id != actor.pk:
        raise PermissionDenied("Only the person who made this check can change it.")
    if not DatasetCheck.objects.select_for_update().filter(pk=check.pk).values_list("pk"):
        raise DomainError("This check was deleted.")


def _queue(check: DatasetCheck) -> DatasetCheck:
    jobs.cancel(Job.objects.filter(pk=check.job_id or 0))
    # The label names nothing, since operators read the list of jobs.
    check.job = jobs.enqueue(
        task=TASK, label="Checking a dataset", args={"check": check.pk}, queue=Job.Queue.INSPECTION
    )
    check.state, check.report = State.ARRIVED, {}
    check.save(update_fields=["job", "state", "report", "acceptance"])
    return check


def _acceptance(actor: User, spec: SpecVersion | None) -> dict[str, Any] | None:
    if spec is None:
        return None
    access.require_now(actor, spec.purchase)
    return acceptance.Acceptance.from_spec(spec.document).to_json()


def _read(file: File[Any]) -> dict[str, Any]:
    if file.size > settings.MAX_UPLOAD_BYTES:
        raise DomainError.at("file", upload_too_large())
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "spec"
        path.write_bytes(b"".join(file.chunks()))
        try:
            found = acceptance.load(path)
            Profile.from_json(found.profile)
        except (DomainError, InspectionError) as error:
            raise DomainError.at("file", f"{file.name} cannot be used. {error}") from error
    return found.to_json()
