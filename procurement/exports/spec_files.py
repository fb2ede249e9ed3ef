"""A spec as a file. The caller has the right to read it."""

from io import BytesIO

from django.http import FileResponse
from django.utils.text import slugify

from core import canonical
from core import pdf as pdfs
from core.http.requests import attachment
from procurement.models import SpecDraft, SpecVersion


def pdf(source: SpecVersion | SpecDraft) -> FileResponse:
    """Safe to send to a vendor: it names no person, purchase or reason."""
    context = {
        "document": source.document,
        "version": source if isinstance(source, SpecVersion) else None,
        "watermark": "" if isinstance(source, SpecVersion) else "Draft",
        "hash": canonical.digest(source.document),
    }
    return pdfs.response("procurement/specs/pdf.html", context, name=f"{_name(source)}.pdf")


def yaml(source: SpecVersion | SpecDraft) -> FileResponse:
    return attachment(BytesIO(source.document.to_yaml().encode()), f"{_name(source)}.yaml")


def _name(source: SpecVersion | SpecDraft) -> str:
    return slugify(f"{source.document.title[:60]} spec {source}", allow_unicode=True)
