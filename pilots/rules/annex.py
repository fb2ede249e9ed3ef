"""A contract annex as text, from which the page, the PDF and the DOCX are all drawn."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import Field

from core.documents import Document

Row = tuple[str, ...]


class AnnexBlock(Document):
    kind: Literal["heading", "paragraph", "markdown", "facts", "table"]
    text: str = ""
    #: Of a table.
    headings: Row = ()
    rows: tuple[Row, ...] = Field(default=(), description="The first cell names its row.")
    #: A table whose last column holds amounts, and whose last row is their total.
    adds_up: bool = False


class AnnexSection(Document):
    heading: str
    blocks: tuple[AnnexBlock, ...]


class Annex(Document):
    format: Literal["tengate-annex/1"] = "tengate-annex/1"
    title: str
    #: As in "Version 2 of the terms".
    version: str
    parties: tuple[Row, ...]
    notice: str
    sections: tuple[AnnexSection, ...]
    terms_hash: str = Field(description="Of the terms, spec and checks, whatever their wording.")
    #: A sentence that says who acknowledged it, and when. Empty until then.
    acknowledgement: str = ""


class AnnexChange(NamedTuple):
    name: str
    #: Empty for what was added, as `after` is for what was removed.
    before: str
    after: str


def changes(old: Annex, new: Annex) -> list[AnnexChange]:
    """The named rows and the spec's texts that differ, without the worked examples."""
    before, after = dict(_statements(old)), dict(_statements(new))
    return [
        AnnexChange(key[-1], before.get(key, ""), after.get(key, ""))
        for key in after | before
        if before.get(key) != after.get(key)
    ]


def _statements(annex: Annex) -> Iterator[tuple[Row, str]]:
    for section in annex.sections:
        under = section.heading
        for block in section.blocks:
            if block.kind == "heading":
                under = block.text
            elif block.kind == "markdown":
                yield (section.heading, under), block.text
            elif not block.adds_up:
                for name, *cells in block.rows:
                    yield (section.heading, under, name), "; ".join(filter(None, cells))
