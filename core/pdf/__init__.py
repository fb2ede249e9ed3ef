"""PDFs from templates that extend pdf/base.html."""

import gc
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import Any, TypeVar
from xml.etree import ElementTree

from django.conf import settings
from django.http import FileResponse
from django.template.loader import render_to_string
from django.utils import timezone

from core.errors import DomainError
from core.http.requests import attachment
from core.pdf import fonts

PAPER_SIZES = ("A4", "Letter")
SVG = "{http://www.w3.org/2000/svg}"
NO_PANGO = fonts.NO_PANGO
#: How many lines of a long list are laid out at once.
PART_LINES = 600
LETTER = re.compile(r"[^\W\d_]")
RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
#: Between such a letter and punctuation, unless the next letter runs right to left too.
NAME_END = re.compile(rf"(?<={RIGHT_TO_LEFT})(?=[,:;]| [·(])(?![\W\d]*{RIGHT_TO_LEFT})")
Row = TypeVar("Row")


@dataclass(frozen=True)
class Attachment:
    name: str
    description: str
    content: bytes


def render(
    template: str, context: Mapping[str, object], *, attachments: Sequence[Attachment] = ()
) -> bytes:
    """A PDF/A-3b file. It is slow, so call it outside any transaction."""
    return _write(_lay_out(template, context), attachments)


def render_list(
    template: str,
    context: Mapping[str, object],
    rows: Sequence[Row],
    *,
    lines: Callable[[Row], int],
    attachments: Sequence[Attachment] = (),
) -> bytes:
    """Like `render` for a list of any length, of which only some pages are laid out at a time.

    The template gets a part of the `rows`, and gives each the id `row-0`, `row-1` and so on. It
    leaves out its opening when it is `continued`. `lines` estimates the height of a row.
    """
    parts: list[bytes] = []
    start = pages = 0
    while start < len(rows) or not parts:
        part = _first_rows(rows[start:], lines)
        is_last = start + len(part) == len(rows)
        style = "" if is_last and not parts else _part_style(pages)
        document = _lay_out(template, {**context, "rows": part, "continued": bool(parts)}, style)
        page_count, row_count = len(document.pages), len(part)
        if not is_last:
            page_count, row_count = _last_break(document.pages) or (page_count, row_count)
        document = document.copy(document.pages[:page_count])
        parts.append(_write(document, () if parts else attachments))
        start, pages = start + row_count, pages + page_count
        # A layout is full of reference cycles, and the collector would let several pile up.
        del document
        gc.collect()
    return _joined(parts) if len(parts) > 1 else parts[0]


def count_pages(template: str, context: Mapping[str, object]) -> int:
    return len(_lay_out(template, context).pages)


def response(template: str, context: Mapping[str, object], *, name: str) -> FileResponse:
    return attachment(BytesIO(render(template, context)), name)


def html(template: str, context: Mapping[str, object]) -> str:
    """What would be laid out, with every character as it was typed."""
    shared = {"organisation": settings.ORGANISATION, "printed_at": timezone.now()}
    return render_to_string(template, {**shared, **context})


def _lay_out(template: str, context: Mapping[str, object], style: str = "") -> Any:
    weasyprint = fonts.weasyprint()
    paper = settings.PAPER_SIZE.capitalize()
    if paper not in PAPER_SIZES:
        raise DomainError(f"TENGATE_PAPER_SIZE is “{settings.PAPER_SIZE}”. Use A4 or Letter.")
    page = weasyprint.HTML(string=fonts.printable(html(template, context)), url_fetcher=_fetcher())
    _style_charts(page.etree_element)
    _set_directions(page.etree_element)
    styles = [_page_style(paper), weasyprint.CSS(string=style)]
    try:
        return page.render(stylesheets=styles, font_config=fonts.configuration())
    # It is a BaseException, which would end the worker.
    except weasyprint.urls.FatalURLFetchingError as error:
        raise DomainError(f"A PDF may not load a file or an address. {error}.") from error


def _write(document: Any, attachments: Sequence[Attachment]) -> bytes:
    now = timezone.now()
    files = [
        fonts.weasyprint().Attachment(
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


def _first_rows(rows: Sequence[Row], lines: Callable[[Row], int]) -> Sequence[Row]:
    total = 0
    for count, row in enumerate(rows, start=1):
        total += lines(row)
        if total >= PART_LINES:
            return rows[:count]
    return rows


def _part_style(earlier_pages: int) -> str:
    """The pages are numbered on from the part before. Their total is not known yet."""
    return (
        "@page { @bottom-right { content: counter(page) } }"
        f"@page :first {{ counter-reset: page {earlier_pages + 1} }}"
    )


def _last_break(pages: Sequence[Any]) -> tuple[int, int] | None:
    """How many pages and rows precede the last page that begins with a new row.

    The next part starts with that row, so that no page is left half empty.
    """
    on_page = [
        [int(name.removeprefix("row-")) for name in page.anchors if name.startswith("row-")]
        for page in pages
    ]
    for index in range(len(pages) - 1, 0, -1):
        first = min(on_page[index], default=0)
        if first and first not in on_page[index - 1]:
            return index, first
    return None


def _joined(parts: Sequence[bytes]) -> bytes:
    """The first file, with its metadata and attachments, and then the pages of the others."""
    # Imported late, to keep it out of the start-up of every process.
    from pypdf import PdfReader, PdfWriter

    writer, target = PdfWriter(clone_from=BytesIO(parts[0])), BytesIO()
    writer.pdf_header = "%PDF-1.7"
    for part in parts[1:]:
        for page in PdfReader(BytesIO(part)).pages:
            writer.add_page(page)
    writer.write(target)
    return target.getvalue()


def _fetcher() -> Any:
    """The default one would read local files and the network."""
    return fonts.weasyprint().URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)


@cache
def _page_style(paper: str) -> Any:
    style = f"@page {{ size: {paper} }}\n{_stylesheet('print.css')}"
    return fonts.weasyprint().CSS(string=style, url_fetcher=_fetcher())


@cache
def _stylesheet(name: str) -> str:
    return (settings.ASSET_DIR / "static" / name).read_text(encoding="utf-8")


def _style_charts(root: Any) -> None:
    """WeasyPrint draws inline SVG as an image of its own, which the page's styles do not reach."""
    for svg in list(root.iter(f"{SVG}svg")):
        if "chart" in svg.get("class", "").split():
            ElementTree.SubElement(svg, f"{SVG}style").text = _stylesheet("print-charts.css")


def _set_directions(element: Any) -> None:
    """A typed paragraph runs the way of its first letter. WeasyPrint ignores `dir="auto"`."""
    if element.tag == "p" and "typed" in element.get("class", "").split():
        first = LETTER.search("".join(element.itertext()))
        if first and re.match(RIGHT_TO_LEFT, first[0]):
            element.set("dir", "rtl")
            return
    # Without a left-to-right mark, a figure that follows an Arabic name is printed before it.
    element.text = element.text and NAME_END.sub("\u200e", element.text)
    for child in element:
        _set_directions(child)
        child.tail = child.tail and NAME_END.sub("\u200e", child.tail)
