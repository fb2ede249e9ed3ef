"""An annex as a Word document, in named styles, so that it can be edited into a contract."""

import re
from collections.abc import Sequence
from io import BytesIO
from xml.etree.ElementTree import Element

import docx
from defusedxml import ElementTree
from django.conf import settings
from django.utils import timezone
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from core.templatetags.display import prose
from pilots.rules.annex import Annex, AnnexBlock, Row

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
PAPERS_MM = {"A4": (210, 297), "Letter": (215.9, 279.4)}
MARGIN_MM = 22
#: The share of the page's width that each column takes, by the number of columns.
COLUMNS = {2: (0.32, 0.68), 3: (0.27, 0.53, 0.2), 4: (0.29, 0.24, 0.13, 0.34)}
HEADING_POINTS = {"Title": 20, "Heading 1": 13, "Heading 2": 10.5}


def render(annex: Annex) -> bytes:
    document = _blank()
    about = document.core_properties
    about.title, about.comments = _clean(f"Contract annex: {annex.title}")[:255], ""
    about.author = about.last_modified_by = _clean(settings.ORGANISATION)[:255]
    about.created = about.modified = timezone.now()
    document.add_heading(_clean(f"Contract annex: {annex.title}"), 0)
    _table(document, (), [*annex.parties, ("Terms", annex.version)])
    for text in filter(None, (annex.notice, annex.acknowledgement)):
        document.add_paragraph().add_run(_clean(text)).italic = True
    for section in annex.sections:
        document.add_heading(_clean(section.heading), 1)
        for block in section.blocks:
            _block(document, block)
    footer = document.sections[0].footer.paragraphs[0]
    footer.text = f"SHA-256 of the terms before any edit: {annex.terms_hash} · Page "
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    target = BytesIO()
    document.save(target)
    return target.getvalue()


def _blank() -> Document:
    document = docx.Document()
    page = document.sections[0]
    width, height = PAPERS_MM.get(settings.PAPER_SIZE.capitalize(), PAPERS_MM["A4"])
    page.page_width, page.page_height = Mm(width), Mm(height)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_before = normal.paragraph_format.space_after = Pt(3)
    normal.paragraph_format.line_spacing = 1.05
    for name, points in HEADING_POINTS.items():
        font = document.styles[name].font
        font.size, font.color.rgb = Pt(points), RGBColor(0, 0, 0)
    document.styles["Footer"].font.size = Pt(7)
    return document


def _clean(text: str) -> str:
    return NOT_IN_XML.sub("", text)


def _block(document: Document, block: AnnexBlock) -> None:
    if block.kind == "heading":
        document.add_heading(_clean(block.text), 2)
    elif block.kind == "paragraph":
        document.add_paragraph(_clean(block.text))
    elif block.kind == "markdown":
        # The same HTML as the page and the PDF show. It is well-formed, and holds no user's tag.
        for element in ElementTree.fromstring(f"<div>{_clean(prose(block.text))}</div>"):
            _markdown(document, element)
    else:
        _table(document, block.headings, block.rows, adds_up=block.adds_up)


def _table(
    document: Document, headings: Row, rows: Sequence[Row], *, adds_up: bool = False
) -> None:
    every = [headings, *rows] if headings else rows
    size = len(every[0])
    table = document.add_table(0, size, "Table Grid")
    table.autofit = False
    room = (document.sections[0].page_width or 0) - Mm(2 * MARGIN_MM)
    for column, share in zip(table.columns, COLUMNS.get(size, [1 / size] * size), strict=True):
        column.width = Emu(int(room * share))
    for at, texts in enumerate(every):
        row, is_heading, is_last = table.add_row(), bool(headings) and at == 0, at == len(every) - 1
        for setting in ("w:cantSplit", *["w:tblHeader"] * is_heading):
            row._tr.get_or_add_trPr().append(OxmlElement(setting))
        for cell, text in zip(row.cells, texts, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(_clean(text)).bold = is_heading or (adds_up and is_last) or None
            paragraph.paragraph_format.keep_with_next = is_heading or (adds_up and not is_last)
        if adds_up:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    # Word joins two tables that have nothing between them.
    gap = document.add_paragraph().paragraph_format
    gap.space_before, gap.space_after, gap.line_spacing = Pt(0), Pt(0), Pt(4)


def _markdown(document: Document, element: Element, depth: int = 0) -> None:
    if element.tag in ("ul", "ol"):
        for number, item in enumerate(element, start=int(element.get("start", 1))):
            # Word would number each list on from the one before, so the numbers are text.
            is_bullet = element.tag == "ul"
            style = ("List Bullet" if is_bullet else "List") + ("", " 2", " 3")[min(depth, 2)]
            _runs(document.add_paragraph("" if is_bullet else f"{number}.\t", style), item)
            for inner in item:
                if inner.tag in ("ul", "ol"):
                    _markdown(document, inner, depth + 1)
    elif element.tag == "table":
        rows = [tuple("".join(cell.itertext()) for cell in row) for row in element.iter("tr")]
        _table(document, rows[0], rows[1:])
    elif element.tag == "blockquote":
        for inner in element:
            _markdown(document, inner, depth)
    elif element.tag == "pre":
        document.add_paragraph().add_run("".join(element.itertext())).font.name = "Consolas"
    elif element.tag != "hr":
        _runs(document.add_paragraph(), element)


def _runs(paragraph: Paragraph, element: Element, within: tuple[str, ...] = ()) -> None:
    def add(text: str | None) -> None:
        if text := (text or "").strip("\n").replace("\n", " "):
            run = paragraph.add_run(text)
            run.bold, run.italic = "strong" in within or None, "em" in within or None
            run.font.name = "Consolas" if "code" in within else None

    add(element.text)
    for at, child in enumerate(element):
        if child.tag == "br" or (child.tag == "p" and at):
            paragraph.add_run().add_break()
        if child.tag not in ("ul", "ol") or element.tag != "li" or within:
            _runs(paragraph, child, (*within, child.tag))
        if child.tag == "a" and child.get("href") != child.text:
            add(f" ({child.get('href')})")
        add(child.tail)
