"""A file as statements: its sentences, and each cell of a table with its row's label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from procurement.rules.proposals import figures
from procurement.rules.proposals.vocabulary import Vocabulary
from sheets.documents import Block

_SENTENCE = re.compile(
    r"(?<=[.!?])(?<!approx\.)(?<!incl\.)(?<!e\.g\.)(?<!vs\.)(?<!Rs\.)(?<![Nn]o\.)"
    r" +(?=[A-Z\d$€£“\"(])"
)
_BARE = re.compile(figures.DIGITS)
_BARE_ANSWER = re.compile(rf"(?:(?:A|Answer|Response): )?({figures.DIGITS})\.?")
_FIRST_TIER = re.compile(r"[01](?:[.,]0{1,2})?\b(?![.,' ]\d)|up to|<", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"^(?:\w+ )?\d{1,2}(?:\.\d+)*[.):]? (?=[A-Z])")
#: Anything longer is not prose, and would be slow to search.
MAX_LENGTH = 800


@dataclass(frozen=True)
class Statement:
    text: str
    #: As the file has it.
    quote: str
    #: The index of its block.
    block: int
    #: The heading or question that it stands under.
    heading: str = ""
    #: The sentence before it, where it refers back to that.
    earlier: str = ""


def statements(blocks: Sequence[Block], words: Vocabulary) -> Iterator[Statement]:
    heading, reach = "", 0
    columns: list[str] = []
    for index, block in enumerate(blocks):
        if block.is_quoted:
            continue
        filled = [cell for cell in block.cells if cell]
        if index and block.table != blocks[index - 1].table and not block.page:
            columns = []
        if len(filled) == 1:
            earlier = ""
            for sentence in _SENTENCE.split(filled[0]):
                if len(sentence) <= MAX_LENGTH and not sentence.endswith("?"):
                    back = earlier if words.has("refers_back", sentence) else ""
                    text = figures.normalised(sentence, words)
                    # A number alone has its unit in the question.
                    if reach and (bare := _BARE_ANSWER.fullmatch(text)) and heading[-1] in "?:":
                        text = f"{heading[:-1].rpartition(': ')[2]}: {bare[1]}"
                    yield Statement(text, sentence, index, heading if reach else "", back)
                earlier = sentence
            if _is_heading(filled[0], words):
                # A question is answered at once. A heading covers several paragraphs.
                heading, reach = filled[0], 1 if filled[0].endswith("?") else 6
            else:
                reach = max(0, reach - 1)
        elif is_header(block.cells, words):
            columns = block.cells
        elif len(block.text) <= MAX_LENGTH:
            # A PDF has no empty cells, so a short row's columns are not known.
            above = columns if len(columns) == len(block.cells) else [""] * len(block.cells)
            for text in _row(block.cells, above, words):
                said = figures.normalised(text, words)
                yield Statement(said, block.text, index, heading if reach else "")


def _is_heading(text: str, words: Vocabulary) -> bool:
    """A short line that holds a figure is an item of a list."""
    title = _SECTION_NUMBER.sub("", text)
    is_title = len(title.split()) <= 7 and not re.search(r"[.,]$|(?<![A-Za-z\d])\d", title)
    is_title = is_title and (": " not in title or words.has("past_work", title))
    return len(text) < 300 and (text.endswith(("?", ":")) or is_title)


def is_header(cells: Sequence[str], words: Vocabulary) -> bool:
    filled = [cell for cell in cells if cell]
    if any(_BARE.fullmatch(cell.strip("$€£% ")) or len(cell) > 45 for cell in filled):
        return False
    named = sum(bool(words.words["column"].match(cell)) for cell in filled)
    tiers = sum(words.has("band", cell) and not re.search(r"[$€£] ?\d|%", cell) for cell in filled)
    has_digits = any(re.search(r"\d", cell) for cell in filled)
    return tiers >= 2 or (not has_digits and named >= 2)


def _row(cells: Sequence[str], columns: Sequence[str], words: Vocabulary) -> Iterator[str]:
    pairs = [(cell, column) for cell, column in zip(cells, columns, strict=True) if cell]
    pairs = [pair for pair in pairs if not words.has("code", pair[1])] or pairs
    items = [pair for pair in pairs if words.has("item", pair[1])]
    if items and words.has("price", pairs[0][1]):
        pairs = [items[0], *(pair for pair in pairs if pair != items[0])]
    elif _BARE.fullmatch(pairs[0][0]) and len(pairs) > 2:
        pairs = pairs[1:]  # The row's number.
    if any(words.has("unit_price", column) for column in columns):
        pairs = [pair for pair in pairs if not words.has("total", pair[1])] or pairs
    (label, _), *rest = pairs
    for cell, column in rest:
        if words.has("quantity", column) and re.match(r"\D{0,6}\d", cell):
            label += "" if _FIRST_TIER.match(cell) else _tier(cell, column)
    rest = [pair for pair in rest if not words.has("quantity", pair[1])]
    values = [pair for pair in rest if re.search(r"\d", pair[0])]
    whole = " ".join([*cells, *columns])
    is_price = words.has("price", whole) or bool(figures.currency_in(whole, words))
    notes = " ".join(
        f"per {cell}"
        if is_price and column.lower() in ("unit", "per", "uom") and _needs_per(cell, words)
        else cell
        for cell, column in rest
        if (cell, column) not in values and not words.has("not_ours", column)
    )
    for cell, column in values:
        # A list price stands, unless the row has a price to replace it.
        column = re.sub(r"(?i)^list ", "", column) if len(values) == 1 else column
        yield f"{label} {column}: {cell} {notes}".strip()
    if not values:
        yield f"{label}: {notes}"


def _tier(cell: str, column: str) -> str:
    starts_none = re.match(r"q(?:ty|uantity)|max|to\b", column, re.IGNORECASE)
    return "" if starts_none else " volume discount"


def _needs_per(cell: str, words: Vocabulary) -> bool:
    return bool(words.words["billed_unit"].match(cell))
