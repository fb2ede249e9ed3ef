"""Any file that a person sends, as paragraphs and table rows. It is read in a capped subprocess."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any, Self

from sheets.errors import SheetError
from sheets.process_limits import python_command

MAX_MEMORY = 600_000_000
MAX_SECONDS = 45
DAMAGED = "It is damaged, or protected by a password."


@dataclass(frozen=True)
class Block:
    """A paragraph, which has one cell, or a row of a table."""

    cells: list[str]
    #: The rows of one table share this number. A paragraph has 0.
    table: int = 0
    page: int = 0
    #: The tab of a workbook, or the attachment of a mail.
    part: str = ""
    #: An earlier message that a mail repeats.
    is_quoted: bool = False

    @property
    def text(self) -> str:
        return " | ".join(filter(None, self.cells))


@dataclass(frozen=True)
class Contents:
    blocks: list[Block]
    #: How many pages `draw_page` can draw.
    pages: int = 0
    #: Why all or part of the file was not read.
    problem: str = ""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls([Block(**block) for block in data["blocks"]], data["pages"], data["problem"])


def read(data: bytes, name: str) -> Contents:
    """A file that cannot be read gives no blocks and a `problem`, never an error."""
    try:
        return Contents.from_json(json.loads(_run("serve_text", data, name)))
    except SheetError as error:
        return Contents([], problem=error.message)


def draw_page(data: bytes, number: int) -> bytes:
    """One page of a PDF or of a picture, as a JPEG. The first is 1."""
    return _run("serve_page", data, str(number))


def _run(function: str, data: bytes, argument: str) -> bytes:
    command = python_command("sheets.document_process", function, str(MAX_MEMORY), argument)
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise SheetError(f"Reading it was stopped at the limit of {MAX_SECONDS} seconds.") from None
    if b"MemoryError" in done.stderr or b"memory allocation of" in done.stderr:
        raise SheetError(f"It needs over the limit of {MAX_MEMORY // 10**6} MB of memory.")
    if done.returncode:
        raise SheetError(DAMAGED)
    return done.stdout
