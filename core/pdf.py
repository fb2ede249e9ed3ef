"""PDFs from templates that extend pdf/base.html."""

import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from types import ModuleType
from typing import Any
from xml.etree import ElementTree

from django.conf import settings
from django.http import FileResponse
from django.template.loader import render_to_string
from django.utils import timezone

from core.errors import DomainError
from core.views.http import attachment

PAPER_SIZES = ("A4", "Letter")
SVG = "{http://www.w3.org/2000/svg}"
NO_PANGO = (
    "PDFs cannot be made, because the Pango library is not installed on the server. Install it "
    "with “apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0” or "
    "“brew install pango”, and start Tengate again."
)
_thread = threading.local()


@dataclass(frozen=True)
class Attachment:
    name: str
    description: str
    content: bytes


def render(
    template: str, context: Mapping[str, object], *, attachments: Sequence[Attachment] = ()
) -> bytes:
    """A PDF/A-3b file. It is slow, so call it outside any transaction."""
    document, now = _lay_out(template, context), timezone.now()
    files = [
        _weasyprint().Attachment(
            file_obj=BytesIO(item.content),
            name=item.name,
            description=item.description,
            created=now,
            modified=now,
            relationship="Data",
        )
        for item in attachments
    ]
    return document.write_pdf(attachments=files, pdf_variant="pdf/a-3b")


def count_pages(template: str, context: Mapping[str, object]) -> int:
    return len(_lay_out(template, context).pages)


def response(template: str, context: Mapping[str, object], *, name: str) -> FileResponse:
    return attachment(BytesIO(render(template, context)), name)


def _lay_out(template: str, context: Mapping[str, object]) -> Any:
    weasyprint = _weasyprint()
    paper = settings.PAPER_SIZE.capitalize()
    if paper not in PAPER_SIZES:
        raise DomainError(f"TENGATE_PAPER_SIZE is “{settings.PAPER_SIZE}”. Use A4 or Letter.")
    shared = {"organisation": settings.ORGANISATION, "printed_at": timezone.now()}
    source = render_to_string(template, {**shared, **context})
    page = weasyprint.HTML(string=source, url_fetcher=_fetcher())
    _style_charts(page.etree_element)
    try:
        return page.render(stylesheets=[_page_style(paper)], font_config=_fonts())
    # It is a BaseException, which would end the worker.
    except weasyprint.urls.FatalURLFetchingError as error:
        raise DomainError(f"A PDF may not load a file or an address. {error}.") from error


def _weasyprint() -> ModuleType:
    """Imported on first use: it takes a second, and all else works without Pango."""
    try:
        import weasyprint
    except OSError as error:
        raise DomainError(NO_PANGO) from error
    # WeasyPrint leaves its own colour profile for the collector to close.
    warnings.filterwarnings("ignore", r"unclosed file .*sRGB2014\.icc", ResourceWarning)
    return weasyprint


def _fetcher() -> Any:
    """The default one would read local files and the network."""
    return _weasyprint().URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)


def _fonts() -> Any:
    """Finding and loading fonts is slow, and Pango cannot share them between threads."""
    if not hasattr(_thread, "fonts"):
        _thread.fonts = _weasyprint().text.fonts.FontConfiguration()
    return _thread.fonts


@cache
def _page_style(paper: str) -> Any:
    style = f"@page {{ size: {paper} }}\n{_stylesheet('print.css')}"
    return _weasyprint().CSS(string=style, url_fetcher=_fetcher())


@cache
def _stylesheet(name: str) -> str:
    return (settings.ASSET_DIR / "static" / name).read_text(encoding="utf-8")


def _style_charts(root: Any) -> None:
    """WeasyPrint draws inline SVG as an image of its own, which the page's styles do not reach."""
    for svg in list(root.iter(f"{SVG}svg")):
        if "chart" in svg.get("class", "").split():
            ElementTree.SubElement(svg, f"{SVG}style").text = _stylesheet("print-charts.css")
