"""Reads a file from standard input, and writes its text as JSON or one of its pages as a JPEG."""

import email
import email.policy
import io
import json
import pickle
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from sheets import document_text, grids, workbook_process
from sheets.documents import DAMAGED, Block, Contents
from sheets.encodings import decode
from sheets.errors import SheetError
from sheets.process_limits import cap_memory

MAX_PAGES = 100
MAX_BLOCKS = 3_000
MAX_CHARACTERS = 300_000
MAX_COLUMNS = 40
MAX_WORKBOOK_BYTES = 20_000_000
PAGE_PIXELS = 1500
SCAN = "It is a scan or a picture, with no text to read."
UNKNOWN = "Tengate reads PDF, Word (.docx), spreadsheets, text and saved mail (.eml)."
TOO_LONG = "It is too long to read whole. Only its first part was read."
_PICTURES = ("PNG", "JPEG", "TIFF", "WEBP")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_MAIL = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:MIME-Version|Message-ID):", re.IGNORECASE)


def read(data: bytes, name: str, *, is_attachment: bool = False) -> Contents:
    try:
        found = _read(data, name.lower(), is_attachment)
    except (SheetError, workbook_process.Refused) as error:
        return Contents([], problem=str(error))
    except (MemoryError, ImportError):
        raise
    # A damaged file fails in many ways, and a panic in Rust is not even an Exception.
    except BaseException:
        return Contents([], problem=DAMAGED)
    return found if found.blocks or found.problem else replace(found, problem="It holds no text.")


def _read(data: bytes, name: str, is_attachment: bool) -> Contents:
    if not data:
        return Contents([])
    if _is_pdf(data):
        return _pdf(data)
    if _PICTURE.match(data):
        return Contents([], 1, SCAN)
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.namelist()
            kind = archive.read("mimetype") if "mimetype" in parts else b""
        if any(part.startswith("word/") for part in parts):
            return _limited(_word(data))
        if b"spreadsheet" in kind or any(part.startswith("xl/") for part in parts):
            return _limited(_workbook(data))
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        if name.endswith((".xls", ".xlsx")):
            return _limited(_workbook(data))
    elif not is_attachment and (name.endswith(".eml") or _MAIL.match(data[:9000].decode("latin1"))):
        return _mail(data)
    elif not data.startswith(b"{\\rtf"):
        with suppress(SheetError):
            text = decode(data, None)[0].lstrip("\ufeff").rstrip("\x1a")
            if name.endswith((".csv", ".tsv")):
                return _limited(_separated(data))
            is_html = name.endswith((".html", ".htm"))
            return _limited(
                document_text.blocks(document_text.from_html(text) if is_html else text)
            )
    return Contents([], problem=UNKNOWN)


def _is_pdf(data: bytes) -> bool:
    return data.lstrip()[:5] == b"%PDF-"


def _limited(found: Iterable[Block]) -> Contents:
    """Tidies the cells, numbers the tables, and stops at the limits."""
    kept: list[Block] = []
    size = tables = 0
    for block in found:
        cells = [_tidy(cell) for cell in block.cells[:MAX_COLUMNS]]
        if not any(cells):
            continue
        size += sum(map(len, cells))
        if size > MAX_CHARACTERS or len(kept) == MAX_BLOCKS:
            return Contents(kept, problem=TOO_LONG)
        if block.table and not (kept and kept[-1].table and kept[-1].part == block.part):
            tables += 1
        kept.append(replace(block, cells=cells, table=tables if block.table else 0))
    return Contents(kept)


def _tidy(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _pdf(data: bytes) -> Contents:
    import pypdfium2

    document = pypdfium2.PdfDocument(data)
    texts = [_page_text(page.get_textpage()) for page in islice(document, MAX_PAGES)]
    found = _limited(b for n, text in enumerate(texts, 1) for b in document_text.blocks(text, n))
    problem = TOO_LONG if len(document) > MAX_PAGES else found.problem
    if blank := [str(n) for n, text in enumerate(texts, 1) if not text.strip()]:
        problem = problem or f"These pages have no text to read: {', '.join(blank)}."
    return Contents(found.blocks, len(texts), problem if found.blocks else SCAN)


def _page_text(page: Any) -> str:
    """With a tab where a gap is wide enough to part two columns, and a blank line at a tall one."""
    from pypdfium2.raw import FPDFText_GetUnicode

    pieces, last, space = [], None, ""
    for index in range(min(page.count_chars(), MAX_CHARACTERS)):
        letter = chr(FPDFText_GetUnicode(page, index))
        if letter.isspace():
            space = "\n" if letter in "\r\n" or space == "\n" else " "
            continue
        left, bottom, right, top = page.get_charbox(index, loose=True)
        if last and space == "\n" and last[1] - top > 0.7 * (top - bottom):
            space = "\n\n"
        elif last and space != "\n" and left - last[0] > 0.8 * (top - bottom):
            space = "\t"
        pieces.append(space + letter)
        last, space = (right, bottom), ""
    return "".join(pieces)


def _word(data: bytes) -> Iterator[Block]:
    import docx
    from docx.table import Table

    for item in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(item, Table):
            for row in item.rows:
                # A merged cell comes once for each column that it spans.
                texts = [cell.text for cell in row.cells]
                spans = zip(texts, ["", *texts], strict=False)
                yield Block([text if text != left else "" for text, left in spans], table=1)
        else:
            # `item.text` leaves out tracked insertions.
            runs = item._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]")
            yield from document_text.blocks("".join(run.text for run in runs))


def _workbook(data: bytes) -> Iterator[Block]:
    for tab, parts in workbook_process.read(data, MAX_WORKBOOK_BYTES, True)["tabs"].items():
        for part in parts:
            for row in pickle.loads(zlib.decompress(part)):
                cells = [f"{cell:.12g}" if isinstance(cell, float) else str(cell) for cell in row]
                yield Block(cells, table=1, part=tab)


def _separated(data: bytes) -> Iterator[Block]:
    readings: list[list[Sequence[Any]]] = []
    for grid in grids.open_grids(data, None, len(data)):
        with suppress(SheetError):
            readings.append(list(islice(grid.rows(), MAX_BLOCKS + 1)))
    if not readings:
        raise workbook_process.Refused("A quotation mark is never closed.")

    def regularity(rows: list[Sequence[Any]]) -> tuple[int, int]:
        widths = [len(row) for row in rows if len(row) > 1]
        return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))

    # The comma comes first, and loses a tie: it is also found in prices.
    return (Block(list(row), table=1) for row in max(reversed(readings), key=regularity))


def _mail(data: bytes) -> Contents:
    message = email.message_from_bytes(data, policy=email.policy.default)
    found = [
        Block([f"{n}: {message[n]}"], is_quoted=True) for n in ("From", "Subject") if message[n]
    ]
    if body := message.get_body(("html", "plain")):
        content = body.get_payload(decode=True)
        assert isinstance(content, bytes)
        text = decode(content, body.get_content_charset())[0] if content else ""
        is_html = body.get_content_subtype() == "html"
        found += document_text.blocks(document_text.from_html(text) if is_html else text)
    problems = []
    for part in message.walk():
        if (name := part.get_filename()) and isinstance(
            sent := part.get_payload(decode=True), bytes
        ):
            name, attached = _tidy(name), read(sent, name, is_attachment=True)
            found += [replace(block, part=name, page=0) for block in attached.blocks]
            if attached.problem and part.get_content_disposition() != "inline":
                problems.append(f"{name}: {attached.problem}")
    whole = _limited(found)
    return replace(whole, problem=whole.problem or " ".join(problems))


def serve_text() -> None:
    cap_memory(int(sys.argv[1]))
    json.dump(asdict(read(sys.stdin.buffer.read(), sys.argv[2])), sys.stdout)


def serve_page() -> None:
    cap_memory(int(sys.argv[1]))
    data = sys.stdin.buffer.read()
    if _is_pdf(data):
        import pypdfium2

        page = pypdfium2.PdfDocument(data)[int(sys.argv[2]) - 1]
        picture = page.render(scale=PAGE_PIXELS / max(page.get_size())).to_pil()
    else:
        from PIL import Image, ImageOps

        picture = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=_PICTURES))
        picture.thumbnail((PAGE_PIXELS, PAGE_PIXELS))
    drawn = io.BytesIO()
    picture.convert("RGB").save(drawn, "JPEG", quality=85)
    sys.stdout.buffer.write(drawn.getvalue())
