"""An annex as a download. The caller has the right to read it."""

from io import BytesIO
from typing import Literal

from django.http import FileResponse, Http404
from django.utils.text import slugify

from core import pdf
from core.http.requests import attachment
from pilots.exports import annex_content
from pilots.selectors.annexes import AnnexStatus

Suffix = Literal["pdf", "docx"]


def download(status: AnnexStatus, suffix: Suffix, acknowledgement: object = None) -> FileResponse:
    """As it stands, or as it was at the acknowledgement with that number."""
    if acknowledgement is None:
        annex = annex_content.current(status)
    elif rows := [
        row for row in status.acknowledgements if str(row.number) == str(acknowledgement)
    ]:
        annex = annex_content.acknowledged(rows[0])
    else:
        raise Http404
    if suffix == "pdf":
        content = pdf.render("pilots/annex/pdf.html", {"annex": annex, "vendor": status.offer})
    else:
        # Imported late, to keep it out of the start-up of every process.
        from pilots.exports import annex_docx

        content = annex_docx.render(annex)
    name = slugify(f"annex {str(status.offer)[:60]} {annex.terms_hash[:8]}", allow_unicode=True)
    return attachment(BytesIO(content), f"{name}.{suffix}")
