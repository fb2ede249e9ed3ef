"""A spec as a file. The caller has the right to read it."""

from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.files import File
from django.http import FileResponse
from django.utils.text import slugify

from core import canonical
from core import pdf as pdfs
from core.errors import DomainError
from core.views.http import attachment
from procurement.models import SpecDraft, SpecVersion
from procurement.rules.spec import Spec


def pdf(source: SpecVersion | SpecDraft) -> FileResponse:
    """Fit for a vendor: it names no person, purchase or reason."""
    context = {
        "document": source.document,
        "version": source if isinstance(source, SpecVersion) else None,
        "watermark": "" if isinstance(source, SpecVersion) else "Draft",
        "hash": canonical.digest(source.document),
    }
    return pdfs.response("procurement/specs/pdf.html", context, name=f"{_name(source)}.pdf")


def yaml(source: SpecVersion | SpecDraft) -> FileResponse:
    return attachment(BytesIO(source.document.to_yaml().encode()), f"{_name(source)}.yaml")


def read(file: File[Any]) -> Spec:
    try:
        return Spec.from_yaml(
            file.read(settings.MAX_BODY_BYTES + 1),
            max_bytes=settings.MAX_BODY_BYTES,
            max_depth=settings.MAX_BODY_DEPTH,
            max_text=settings.MAX_TEXT_CHARACTERS,
        )
    except DomainError as error:
        raise DomainError.at("file", f"This cannot be read as a spec. {error.message}") from error


def _name(source: SpecVersion | SpecDraft) -> str:
    return slugify(f"{source.document.title[:60]} spec {source}", allow_unicode=True)
