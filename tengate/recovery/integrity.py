"""Whether the installation still holds what its hashes, chains and seals say that it holds."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.core.files.storage import default_storage
from django.db import IntegrityError, connection

import inspection
from core import canonical
from core.db import triggers
from core.errors import DomainError
from core.models import Chain, Entry, StoredFile
from core.services import audit
from decisions.exports import keys
from decisions.models import Decision, Record, Statement
from decisions.rules import recompute, seal
from decisions.rules.snapshot import SNAPSHOT_FILE
from pilots.models import Batch
from procurement.models import Purchase
from tengate.recovery import recordings, states, stored_secrets


@dataclass
class Report:
    #: How many of each kind.
    checked: dict[str, int] = field(default_factory=dict)
    #: Each has a `kind`, a `subject` and a `fault`.
    faults: list[dict[str, str]] = field(default_factory=list)
    #: What was not checked, and why.
    notes: list[str] = field(default_factory=list)

    def add(self, kind: str, subject: str, faults: Iterator[str]) -> None:
        self.checked[kind] = self.checked.get(kind, 0) + 1
        self.faults += [{"kind": kind, "subject": subject, "fault": fault} for fault in faults]


def check(*, deliveries: bool = False) -> Report:
    """It changes nothing, and may run while others write."""
    _require_current()
    report = Report(dict.fromkeys(("chains", "files", "records", "triggers"), 0))
    report.add("databases", "The database", _database())
    absent = triggers.missing()
    for name, (table, verb) in triggers.expected().items():
        fault = f"Nothing stops {verb.upper()} on {table}. `tengate serve` installs it again."
        report.add("triggers", f"Trigger {name}", iter([fault] if name in absent else []))
    titles = dict(Purchase.objects.values_list("chain", "title"))
    for pk in Chain.objects.order_by("pk").values_list("pk", flat=True):
        subject = f"Audit chain of “{titles[pk]}”" if pk in titles else "Audit chain of people"
        with states.snapshot():
            report.add("chains", subject, _chain(pk))
    for file in StoredFile.objects.order_by("pk"):
        report.add("files", f"File {file.name} ({file.content.name})", _file(file))
    if keys.certificate_path().exists() or Record.objects.exists():
        report.add("keys", "The signing key", _key())
    if encryption_faults := list(stored_secrets.faults()):
        report.add("keys", "The encryption key", iter(encryption_faults))
    for record in Record.objects.select_related("file", "decision__purchase"):
        report.add("records", str(record), _record(record))
    for statement in Statement.objects.select_related("file", "purchase"):
        if statement.file:
            faults = _sealed(statement.file, statement.purchase, statement.reference)
            report.add("records", str(statement), faults)
    _batches(report, read=deliveries)
    return report


def _require_current() -> None:
    if not states.has_people():
        raise DomainError(
            "There is nothing to check: this installation has no people. "
            "Are TENGATE_DATA_DIR and DATABASE_URL those of the server?"
        )
    states.require_known(states.applied(), "The database")
    if states.applied() != states.known():
        raise DomainError("The database is not migrated to this version. Run `tengate serve`.")


def _database() -> Iterator[str]:
    """PostgreSQL keeps references whole by itself. A SQLite file can be edited without."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA integrity_check(10)")
        yield from (f"SQLite finds damage: {text}" for (text,) in cursor.fetchall() if text != "ok")
    try:
        connection.check_constraints()
    except IntegrityError as error:
        yield str(error)


def _chain(pk: int) -> Iterator[str]:
    if fault := audit.first_fault(pk):
        yield fault
        return
    chain = Chain.objects.get(pk=pk)
    records = Record.objects.filter(decision__purchase__chain=chain)
    kept = set(records.values_list("file__sha256", flat=True))
    for entry in chain.entries.iterator():
        if entry.number > chain.length:
            yield f"Audit entry {entry.number} lies beyond the chain's stated end."
        elif not _agrees_with_its_text(entry, chain):
            yield f"The columns of audit entry {entry.number} differ from its hashed text."
        elif entry.action == "record.sealed" and entry.content["data"]["sha256"] not in kept:
            yield f"Audit entry {entry.number} {entry.summary}, but no record has that hash."


def _agrees_with_its_text(entry: Entry, chain: Chain) -> bool:
    columns = {
        "chain": str(chain.uuid),
        "number": entry.number,
        "at": canonical.jsonable(entry.at),
        "action": entry.action,
    }
    return (
        entry.hash == canonical.hash_text(entry.text)
        and all(entry.content.get(name) == value for name, value in columns.items())
        and entry.content.get("actor", {}).get("id") == entry.actor_id
    )


def _file(file: StoredFile) -> Iterator[str]:
    digest, size = hashlib.sha256(), 0
    try:
        with default_storage.open(file.content.name) as content:
            while block := content.read(recordings.BLOCK):
                digest.update(block)
                size += len(block)
    except FileNotFoundError:
        # Unless its vendor has just taken it out of a draft.
        if StoredFile.objects.filter(pk=file.pk).exists():
            yield "It is missing from the storage."
    except OSError as error:
        yield f"It cannot be read: {error.strerror or error}."
    else:
        if (digest.hexdigest(), size) != (file.sha256, file.size):
            yield "Its content is not what was stored: the SHA-256 or the size differs."


def _key() -> Iterator[str]:
    if not keys.certificate_path().exists():
        yield f"{keys.certificate_path()} is missing, so no record can be trusted."
        return
    try:
        keys.load()
    except DomainError as error:
        yield error.message
    except ValueError:
        yield f"{keys.certificate_path()} is damaged."


def _record(record: Record) -> Iterator[str]:
    decision = record.decision
    yield from _sealed(record.file, decision.purchase, decision.reference, decision)


def _sealed(
    file: StoredFile, purchase: Purchase, reference: str, decision: Decision | None = None
) -> Iterator[str]:
    try:
        trust = seal.certificates(keys.published())
    except DomainError:
        trust = []
    try:
        with default_storage.open(file.content.name) as content:
            found = seal.check(content.read(), trust)
    except OSError:
        yield "Its PDF cannot be read."
        return
    except seal.BrokenSeal as error:
        yield str(error)
        return
    if not found.trusted:
        yield f"It was sealed by “{found.sealed_by}”, which is not a key of this installation."
    if faults := recompute.faults(found.attachments):
        yield from faults
        return
    stated: dict[str, Any] = json.loads(found.attachments[SNAPSHOT_FILE])
    if stated["reference"] != reference:
        yield f"Its PDF is that of {stated['reference']}."
    length, head = stated["chain"]["length"], stated["chain"]["head"]
    entry = Entry.objects.filter(chain=purchase.chain_id, number=length).first()
    if entry is None or canonical.hash_text(entry.text) != head:
        yield f"The audit chain no longer holds the head that it seals, at entry {length}."
    if decision and canonical.hash_text(decision.text) != stated["content_hash"]:
        yield "The decision in the database is not the one that it seals."


def _batches(report: Report, *, read: bool) -> None:
    batches = Batch.objects.exclude(source=Batch.Source.SHEET).exclude(path="")
    for batch in batches.select_related("delivery__offer"):
        subject = f"{batch} of {batch.delivery.in_words}"
        if read and batch.files:
            report.add("deliveries", subject, _recordings(batch))
        elif not batch.root.exists():
            report.notes.append(f"{subject}: {_absent(batch)}")


def _recordings(batch: Batch) -> Iterator[str]:
    if not batch.root.exists():
        yield _absent(batch)
    elif inspection.verify_files(batch.root)["hash"] != batch.files["hash"]:
        yield f"The files in {batch.root} are not those that were inspected."


def _absent(batch: Batch) -> str:
    origin = "" if batch.source == Batch.Source.FOLDER else f" ({batch.name})"
    return f"Its recordings{origin} are not in {batch.root}. The results are kept."
