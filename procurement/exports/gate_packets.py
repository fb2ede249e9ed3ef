"""Gates and their evidence as one zip, for a law firm that has no account."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Sequence
from zipfile import ZipFile

from django.http import FileResponse
from django.utils.text import slugify

from core import pdf
from core.errors import DomainError
from core.http.requests import attachment
from procurement.models import Purchase
from procurement.rules.gates import in_words
from procurement.selectors.counsel import OfferMaterial

COVER = "packet.pdf"


def download(purchase: Purchase, material: Sequence[OfferMaterial]) -> FileResponse:
    if not material:
        raise DomainError("There is no offer or gate for you to export yet.")
    gates = [each.line.gate for each in material[0].gates]
    files = {
        item: f"{number}-{_safe(str(each.offer))}/gate-{item.gate}/"
        f"{item.file.sha256[:8]}-{_safe(item.file.name)}"
        for number, each in enumerate(material, start=1)
        for gate in each.gates
        for item in gate.line.evidence
    }
    which = in_words([gate.number for gate in gates])
    context = {
        "purchase": purchase,
        "gates": gates,
        "which": which,
        "material": material,
        "paths": files,
    }
    cover = pdf.render("procurement/counsel/pdf.html", context)
    hashes = {COVER: hashlib.sha256(cover).hexdigest()}
    target = tempfile.TemporaryFile()  # noqa: SIM115 (The response closes it.)
    with ZipFile(target, "w") as archive:
        archive.writestr(COVER, cover)
        for path, file in {path: item.file for item, path in files.items()}.items():
            with file.content.open("rb") as source, archive.open(path, "w", force_zip64=True) as to:
                shutil.copyfileobj(source, to)
            hashes[path] = file.sha256
        archive.writestr("SHA256SUMS", "".join(f"{h}  {path}\n" for path, h in hashes.items()))
    target.seek(0)
    return attachment(
        target, f"{slugify(f'{purchase.title[:60]} {which}', allow_unicode=True)}.zip"
    )


def _safe(name: str) -> str:
    """One part of a path, on any system. The end is kept, since it holds a file's type."""
    return re.sub(r"[^\w.-]+", "_", name)[-60:].strip(".") or "_"
