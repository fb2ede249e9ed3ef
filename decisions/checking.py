"""Checking an uploaded PDF, and what this installation knows of it."""

import hashlib
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.files import File

from core.errors import DomainError
from core.models import User
from core.services.files import size_in_words
from decisions import access, keys
from decisions.models import Record
from decisions.rules.findings import Findings
from procurement import access as purchases

#: A crafted PDF can keep a validator busy for minutes.
SECONDS = 60


@dataclass(frozen=True)
class Checked:
    name: str
    findings: Findings
    #: None unless it is a decision record that was sealed here.
    record: Record | None
    is_member: bool

    @property
    def superseded(self) -> bool | None:
        return hasattr(self.record, "superseded_by") if self.record else None

    @property
    def errata(self) -> int | None:
        return self.record.errata.count() if self.record else None


def check(user: User, upload: File[Any]) -> Checked:
    if (upload.size or 0) > settings.MAX_EVIDENCE_BYTES:
        limit = size_in_words(settings.MAX_EVIDENCE_BYTES)
        raise DomainError.at("file", f"The file is over the limit of {limit}.")
    digest = hashlib.sha256()
    with tempfile.NamedTemporaryFile(suffix=".pdf") as copy:
        for chunk in upload.chunks():
            copy.write(chunk)
            digest.update(chunk)
        copy.flush()
        findings = _verify(copy.name)
    record = access.record_with_hash(digest.hexdigest())
    mine = purchases.purchases(user).filter(pk=record.decision.purchase_id if record else 0)
    return Checked(upload.name or "The file", findings, record, mine.exists())


def _verify(path: str) -> Findings:
    """By the public command, in a process of its own that can be stopped."""
    trust = ["--trust", str(keys.certificate_path())] if keys.certificates() else []
    command = [sys.executable, "-m", "tengate", "verify", "--json", path, *trust]
    try:
        done = subprocess.run(command, capture_output=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        message = f"Checking was stopped at the limit of {SECONDS} seconds."
        raise DomainError.at("file", message) from None
    if not done.stdout:
        cause = "This is not a PDF." if done.returncode == 2 else "The file could not be checked."
        raise DomainError.at("file", cause)
    return Findings.parse(json.loads(done.stdout))
