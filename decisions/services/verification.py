"""Checking an uploaded PDF, and what this installation knows of it."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File

from core.errors import DomainError
from core.models import User
from core.services.files import size_in_words
from decisions import access
from decisions.exports import keys, verifier
from decisions.models import Record, Statement
from decisions.rules.findings import Findings
from procurement import access as purchases

SECONDS = verifier.SECONDS


@dataclass(frozen=True)
class CheckedPdf:
    name: str
    findings: Findings
    #: None unless it is a decision record that was sealed here.
    record: Record | None
    is_member: bool
    #: None unless it is an erratum or an audit trail that was sealed here.
    statement: Statement | None = None

    @property
    def subject(self) -> Record | None:
        """The record that it is, or that it corrects."""
        return self.statement.corrects if self.statement else self.record

    @property
    def kind(self) -> str | None:
        if self.statement:
            return "erratum" if self.subject else "audit_trail"
        return "record" if self.record else None

    @property
    def superseded(self) -> bool | None:
        return bool(self.subject.successor) if self.subject else None

    @property
    def errata(self) -> int | None:
        return self.record.errata.count() if self.record else None


def check(user: User, upload: File[Any]) -> CheckedPdf:
    if (upload.size or 0) > settings.MAX_EVIDENCE_BYTES:
        limit = size_in_words(settings.MAX_EVIDENCE_BYTES)
        raise DomainError.at("file", f"The file is over the limit of {limit}.")
    digest = hashlib.sha256()
    with tempfile.NamedTemporaryFile(suffix=".pdf") as copy:
        for chunk in upload.chunks():
            copy.write(chunk)
            digest.update(chunk)
        copy.flush()
        findings = _verify(Path(copy.name))
    record = access.record_with_hash(digest.hexdigest())
    statement = access.statement_with_hash(digest.hexdigest())
    known = record.decision if record else statement
    mine = purchases.purchases(user).filter(pk=known.purchase_id if known else 0)
    return CheckedPdf(upload.name or "The file", findings, record, mine.exists(), statement)


def _verify(path: Path) -> Findings:
    trust = [keys.certificate_path()] if keys.certificates() else []
    try:
        return verifier.run(path, trust, seconds=SECONDS)
    except verifier.Refused as error:
        raise DomainError.at("file", error.message) from None
