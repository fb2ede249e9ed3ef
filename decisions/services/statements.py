"""Errata and audit trails: sealed PDFs that need no approver."""

from django.core.files.base import ContentFile
from django.db import transaction

from core.errors import DomainError
from core.models import Entry, Job, User
from core.services import files, jobs
from core.services.runs import Run
from decisions.exports import keys, printing
from decisions.models import Decision, Record, Statement
from decisions.rules.snapshot import ChainEnd, EarlierRecord, StatementSnapshot
from procurement import access
from procurement.models import Purchase, Role
from procurement.services.transactions import begin, lock, log


@transaction.atomic
def issue_erratum(*, actor: User, record: Record, correction: str) -> Statement:
    """For wording. A changed figure needs a superseding record."""
    purchase = record.decision.purchase
    begin(actor, purchase, Role.LEAD, after_decision=True)
    if Record.objects.get(pk=record.pk).successor:
        raise DomainError(f"{record} is superseded. Correct the record that is in force.")
    if not (correction := correction.strip()):
        raise DomainError.at("correction", "Say what is wrong, and what is right.")
    if same := record.errata.filter(correction=correction).first():
        return same  # It cannot be taken back, so sending it twice must not issue two.
    reference = f"{record.decision.reference}-E{record.errata.count() + 1}"
    summary = f"issued erratum {reference}"
    entry = log(actor, purchase, "record.erratum_issued", summary, reason=correction)
    statement = Statement(corrects=record, reference=reference, correction=correction)
    return _queue(statement, actor, purchase, entry, "Sealing the erratum")


@transaction.atomic
def export_trail(*, actor: User, purchase: Purchase) -> Statement:
    """At any stage, and after a cancellation: the chain holds nothing that is still sealed."""
    lock(purchase)
    access.require(actor, purchase)
    trails = purchase.statements.filter(corrects=None)
    if pending := trails.filter(job__state__in=Job.PENDING).first():
        return pending
    reference = f"TG-{purchase.pk:04}-T{trails.count() + 1}"
    entry = log(actor, purchase, "trail.exported", f"exported audit trail {reference}")
    # An export changes nothing that a proposal rests on.
    checked = purchase.decisions.filter(state__in=Decision.LIVE, checked_length=entry.number - 1)
    checked.update(checked_length=entry.number)
    return _queue(Statement(reference=reference), actor, purchase, entry, "Sealing the audit trail")


def seal(run: Run) -> None:
    statement = Statement.objects.get(pk=run.args["statement"])
    if statement.file_id:
        return
    key, purchase, record = keys.load(), statement.purchase, statement.corrects
    entries = list(purchase.chain.entries.filter(number__lte=statement.chain_length))
    stated = StatementSnapshot(
        reference=statement.reference,
        title=purchase.title,
        issued_by=entries[-1].actor_name,
        issued_at=statement.issued_at,
        corrects=EarlierRecord(
            reference=record.decision.reference,
            sha256=record.file.sha256,
            reason=statement.correction,
        )
        if record
        else None,
        chain=ChainEnd(length=len(entries), head=entries[-1].hash),
    )
    sealed = printing.sealed(printing.statement(stated, entries), key, reason=str(statement))
    with files.stored(ContentFile(sealed, f"{stated.reference}.pdf")) as file, run.fenced():
        file.save()
        statement.file = file
        statement.save(update_fields=["file"])


def _queue(
    statement: Statement, actor: User, purchase: Purchase, entry: Entry, label: str
) -> Statement:
    statement.purchase, statement.chain_length = purchase, entry.number
    statement.issued_by, statement.issued_at = actor, entry.at
    statement.save()
    statement.job = jobs.enqueue(
        task="decisions.seal_statement",
        label=label,
        args={"statement": statement.pk},
        chain_id=purchase.chain_id,
    )
    statement.save(update_fields=["job"])
    return statement
