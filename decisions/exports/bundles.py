"""The evidence bundle: a record with its errata and the files whose hashes it prints."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO
from zipfile import ZipFile

import pilots.record
from core.models import StoredFile
from decisions.exports import keys
from decisions.models import Record
from decisions.rules.basis import RecordedEvidence
from pilots.rules.record import RecordedFile
from procurement.models import Evidence

FORMAT = "tengate-bundle/1"


def bundle_file(record: Record) -> tuple[IO[bytes], str]:
    """A zip in a temporary file, which closing removes, and its name."""
    reference = record.decision.reference
    target = tempfile.TemporaryFile()  # noqa: SIM115 (The response closes it.)
    with ZipFile(target, "w") as archive:
        hashes = {}
        for path, file in dict(_files(record)).items():
            with file.content.open("rb") as source, archive.open(path, "w", force_zip64=True) as to:
                shutil.copyfileobj(source, to)
            hashes[path] = file.sha256
        archive.writestr("certificates.pem", certificates := keys.published())
        hashes["certificates.pem"] = hashlib.sha256(certificates).hexdigest()
        manifest = {
            "format": FORMAT,
            "record": reference,
            "files": [{"path": path, "sha256": sha256} for path, sha256 in hashes.items()],
            "not_included": [
                {"vendor": vendor, "name": file.name, "sha256": file.sha256}
                for vendor, file in _printed(record)
                if file.sha256 not in hashes.values()
            ],
        }
        archive.writestr("manifest.json", json.dumps(manifest, indent=2, ensure_ascii=False))
        archive.writestr("SHA256SUMS", "".join(f"{h}  {path}\n" for path, h in hashes.items()))
    target.seek(0)
    return target, f"{reference}-evidence.zip"


def _files(record: Record) -> Iterator[tuple[str, StoredFile]]:
    """Recordings stay out, since one delivery can run to many gigabytes."""
    purchase = record.decision.purchase
    yield record.file.name, record.file
    for erratum in record.errata.select_related("file"):
        if erratum.file:
            yield erratum.file.name, erratum.file
    rows = Evidence.objects.filter(offer__purchase=purchase).select_related("file")
    stored = [row.file for row in rows] + pilots.record.files(purchase)
    kept = {file.sha256: file for file in stored}
    for vendor, file in _printed(record):
        if file.sha256 in kept:
            path = f"evidence/{_safe(vendor)}/{file.sha256[:8]}-{_safe(file.name)}"
            yield path, kept[file.sha256]


def _printed(record: Record) -> list[tuple[str, RecordedEvidence | RecordedFile]]:
    if record.decision.is_further_order:
        return []
    basis = record.decision.content.basis
    return [
        *((offer.vendor, file) for offer in basis.offers for file in offer.evidence),
        *((each.vendor, file) for each in basis.pilots.attempts for file in each.files),
    ]


def _safe(name: str) -> str:
    """One part of a path, on any system."""
    return re.sub(r"[^\w.-]+", "_", name)[-60:].strip(".") or "_"
