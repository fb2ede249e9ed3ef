"""Lines of text as paragraphs and table rows: wrapped lines are joined, and columns are split."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import pairwise
from statistics import median

from sheets.documents import Block

_COLUMNS = re.compile(r" *[\t|] *| {3,}| ?\.{4,} ?")
_RULE = re.compile(r"[-=+|:_* \t]{3,}")
_BULLET = re.compile(r"(?:[-*•▪◦–#]+|\d{1,2}[.)])\s+")
_LABEL = re.compile(r"[A-Z][^:.]{0,45}:\s")
_UNFINISHED = re.compile(r"(?:,|\b(?:of|at|is|are|the|an?|to|and|or|for|per|than|in|with|by))$")
#: A line shorter than this was ended by its author, not by wrapping.
_WRAPPED = 58


def blocks(text: str, page: int = 0) -> Iterator[Block]:
    """Each row has the table number 1. The caller numbers the tables."""
    lines: list[str] = []
    quoted = was_quoted = is_history = False
    wrapped = _wrapped_length(text) if page else _WRAPPED
    for raw in [*text.splitlines(), ""]:
        is_history = is_history or bool(re.match(r"-+ ?Original Message", raw, re.IGNORECASE))
        quoted = is_history or raw.startswith(">")
        line = re.sub(r"^>[> ]*", "", raw).replace("**", "").strip()
        if _RULE.fullmatch(line):
            continue
        bullet = _BULLET.match(line)
        cells = _COLUMNS.split(line[bullet.end() if bullet else 0 :].strip("| "))
        continues = lines and line and not bullet and _continues(lines[-1], line, wrapped)
        if lines and (len(cells) > 1 or not continues or quoted != was_quoted):
            yield Block([" ".join(lines)], page=page, is_quoted=was_quoted)
            lines = []
        if len(cells) > 1:
            yield Block(cells, table=1, page=page, is_quoted=quoted)
        elif line:
            lines.append(cells[0])
        was_quoted = quoted


def _wrapped_length(page: str) -> float:
    """A page in narrow columns wraps sooner. Lines that break in mid-sentence show where."""
    pairs = pairwise(line.strip() for line in page.splitlines())
    broken = [len(a) for a, b in pairs if len(a) > 15 and b[:1].islower() and "\t" not in a + b]
    return min(_WRAPPED, 0.75 * median(broken)) if len(broken) > 1 else _WRAPPED


def _continues(before: str, line: str, wrapped: float) -> bool:
    if _LABEL.match(line) or before.endswith("?"):
        return False
    if _UNFINISHED.search(before):
        return len(before) > 0.44 * wrapped
    return len(before) >= (0.68 if line[0].islower() else 1) * wrapped


class _Html(HTMLParser):
    BREAKS = frozenset({"p", "div", "br", "li", "h1", "h2", "h3", "h4", "dt"})

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.is_hidden = self.in_row = False
        self.quotes = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.is_hidden = tag in ("style", "script", "title")
        self.quotes += tag == "blockquote"
        if tag in ("tr", "blockquote") or (tag in self.BREAKS and not self.in_row):
            self.pieces.append("\n\n" + ">" * self.quotes)
        elif tag in ("td", "th") or tag in self.BREAKS:
            self.pieces.append(" " if tag in self.BREAKS else "|")
        self.in_row = self.in_row or tag == "tr"

    def handle_endtag(self, tag: str) -> None:
        self.is_hidden = False
        self.in_row = self.in_row and tag not in ("tr", "table")
        if tag in ("blockquote", "table"):
            self.quotes = max(0, self.quotes - (tag == "blockquote"))
            self.pieces.append("\n\n" + ">" * self.quotes)

    def handle_data(self, data: str) -> None:
        if not self.is_hidden:
            self.pieces.append(re.sub(r"\s+", " ", data))


def from_html(html: str) -> str:
    parser = _Html()
    parser.feed(html)
    parser.close()
    return "".join(parser.pieces)
