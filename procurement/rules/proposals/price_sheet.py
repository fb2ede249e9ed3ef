"""A vendor's own price table, read by the meaning that a person gives its columns and rows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from core.documents import Document, plain
from core.errors import DomainError
from procurement.rules.proposals import figures, statements, suggestions
from procurement.rules.proposals.suggestions import Reading, Suggestion
from procurement.rules.proposals.vocabulary import Vocabulary
from procurement.rules.questions import Bank, Kind, Part
from procurement.rules.quote import Tier
from sheets.documents import Block

Meaning = Literal["", "item", "unit", "price", "volume", "discount"]
MEANINGS = {
    "": "Not used",
    "item": "Item",
    "unit": "Unit",
    "price": "Price",
    "volume": "From hours",
    "discount": "Discount",
}
MAX_ROWS = 200
_NUMBER = re.compile(rf"({figures.DIGITS})([kK]\b)?")
_UP_TO = re.compile(r"(?:^\W*|[(:] ?)(?:<|≤|up to|under|below|first|less)", re.IGNORECASE)
_NEGATIVE = re.compile(r"\(.*\)|\W{0,2}[-−].*")


class PriceMapping(Document):
    #: The number of the table in the file, from 1.
    table: int = 1
    #: One for each column. Several prices are tiers, whose headings give the hours.
    columns: list[Meaning]
    #: The key of the price that a row states, by the row's number from 1. Left out, it is guessed.
    rows: dict[str, str] = {}


@dataclass(frozen=True)
class Prices:
    reading: Reading
    tiers: list[Tier]
    #: The key that each row was read as, by its number.
    rows: dict[str, str]


def tables(blocks: Sequence[Block]) -> dict[int, list[tuple[int, Block]]]:
    """The rows of each table, each with its index among the blocks."""
    found = defaultdict(list)
    for index, block in enumerate(blocks):
        if block.table:
            found[block.table].append((index, block))
    return {number: rows[:MAX_ROWS] for number, rows in found.items()}


def price_parts(bank: Bank) -> list[Part]:
    return [part for part in bank.parts if part.kind == Kind.MONEY]


def guess(blocks: Sequence[Block], table: int, words: Vocabulary) -> PriceMapping:
    rows = [block.cells for _, block in tables(blocks)[table]]
    header = next((row for row in rows if statements.is_header(row, words)), [])
    columns: list[Meaning] = [""] * max(map(len, rows))
    for index, name in enumerate(header):
        if re.search(r"discount|rebate", name, re.IGNORECASE):
            columns[index] = "discount"
        elif words.has("price", name) or re.search(r"\d|[$€£]", name):
            columns[index] = "" if words.has("total", name) else "price"
        elif words.has("quantity", name):
            columns[index] = "" if name.lower().startswith("q") or "volume" in columns else "volume"
        elif re.match(r"unit|per\b|basis|uom|currency", name, re.IGNORECASE):
            columns[index] = "unit"
        elif words.words["column"].match(name) and "item" not in columns:
            columns[index] = "item"
    return PriceMapping(table=table, columns=columns)


def read(blocks: Sequence[Block], mapping: PriceMapping, bank: Bank, words: Vocabulary) -> Prices:
    rows = tables(blocks).get(mapping.table)
    if not rows:
        raise DomainError.at("table", f"The file has no table {mapping.table}.")
    if not {"price", "discount"} & set(mapping.columns):
        raise DomainError.at("columns", "Choose the column that holds the prices.")
    if unknown := set(mapping.rows.values()) - {"", *(part.key for part in price_parts(bank))}:
        raise DomainError.at("rows", f"No question asks for the price “{min(unknown)}”.")
    whole = "\n".join(block.text for _, block in rows)
    mark, currency = figures.decimal_mark(whole), figures.currency_in(whole, words).strip("¥")
    steps: dict[str, list[tuple[Decimal, Suggestion]]] = defaultdict(list)
    found, discounts, keys = [], {}, {}
    header: list[str] = []
    bands: dict[str, _Bands] = defaultdict(lambda: _Bands(mark))
    item = unit = ""
    for number, (index, block) in enumerate(rows, 1):
        if statements.is_header(block.cells, words):
            header = block.cells
            continue
        cells = _by_meaning(block.cells, header, mapping)
        # A tier's row often leaves the item to the row above.
        if named := " ".join(cell for cell, _ in cells["item"]):
            item, unit = named, ""
        unit = " ".join(cell for cell, _ in cells["unit"]) or unit
        volume = cells["volume"][0][0] if cells["volume"] else ""
        discounted_from = bands["discount"].start(volume)
        for cell, column in cells["discount"]:
            if discounted_from and (share := _amount(cell, mark, number, words)):
                is_fraction = share < 1 and "%" not in cell + column
                discounts[discounted_from] = share if is_fraction else share / 100
        for cell, column in cells["price"]:
            if not _is_price(cell, mark, words):
                continue
            if (price := _amount(cell, mark, number, words)) is None:
                continue
            said = f"{item} {column if not re.search(r'[0-9]', column) else ''}"
            key, per = _identify(said, f"{unit} {re.sub(figures.DIGITS, '', cell)}", bank, words)
            key = keys[str(number)] = mapping.rows.get(str(number), key)
            if not key:
                continue
            if figures.currency_in(f"{cell} {unit}", words).strip("¥") not in ("", currency):
                raise DomainError(f"Row {number} is not in {currency}. An offer has one currency.")
            start = bands[key].start(column if mapping.columns.count("price") > 1 else volume)
            value = plain(price * suggestions.PER.get(per, 1))
            steps[key].append((start, Suggestion(key, value, block.text, index, currency)))
            if key.startswith("capture_rate") and per in suggestions.BASES:
                found.append(Suggestion("price_basis", suggestions.BASES[per], block.text, index))
    for prices in steps.values():
        least = min(start for start, _ in prices)
        found += [price for start, price in prices if start == least]
    reading = suggestions.settle(found, bank, currency)
    discounts = _discounts(steps, reading) | discounts
    if any(share > 1 for share in discounts.values()):
        raise DomainError("A discount is over 100%. Check the column that you chose for it.")
    tiers = [Tier(from_hours=start, discount=share) for start, share in sorted(discounts.items())]
    return Prices(reading, tiers, keys)


def _by_meaning(
    cells: Sequence[str], header: Sequence[str], mapping: PriceMapping
) -> dict[str, list[tuple[str, str]]]:
    found: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for index, (cell, meaning) in enumerate(zip(cells, mapping.columns, strict=False)):
        if cell:
            column = header[index] if index < len(header) else ""
            found[meaning].append((_narrow(cell), _narrow(column)))
    return found


def _narrow(text: str) -> str:
    """Full-width digits become plain ones."""
    return unicodedata.normalize("NFKC", text)


def _is_price(cell: str, mark: str, words: Vocabulary) -> bool:
    """A credit is none, nor is a figure in another unit, such as "10%" or "first 100 h"."""
    units = {figure.dimension for figure in figures.find(cell, words, mark)}
    return units <= {"money"} and not _NEGATIVE.fullmatch(cell)


def _amount(cell: str, mark: str, row: int, words: Vocabulary) -> Decimal | None:
    """None for words, such as "on request", and for a range, even an open one: "from $15"."""
    cell = figures.without_exponents(cell)
    found = list(_NUMBER.finditer(cell))
    if len(found) != 1 or len(cell.split()) > 5 or cell[found[0].end() :].startswith("+"):
        return None
    before = re.sub(r"[^a-z<>≤≥]+$|(?:usd|eur|gbp)\W*$", "", cell[: found[0].start()].lower())
    if any(words.has(name, before) for name in ("opening", "floor", "ceiling")):
        return None
    if (value := figures.number(found[0][1], mark)) is None:
        raise DomainError(f"Row {row}: “{cell}” can be read in two ways. Type that price yourself.")
    return value * (1000 if found[0][2] else 1)


@dataclass
class _Bands:
    """The volume tiers of one price, read in the table's order."""

    mark: str
    #: Where the last tier of the form "up to 500" ended.
    end: Decimal = Decimal(0)

    def start(self, text: str) -> Decimal:
        """500 for "500–999". "Up to 999" begins where the tier before it ended, or else at 0."""
        if not (found := _NUMBER.search(re.sub(r"(?i)tier ?\d", "", text))):
            return Decimal(0)
        read = figures.number(found[1], self.mark) or figures.number(found[1], "comma")
        hours = (read or Decimal(0)) * (1000 if found[2] else 1)
        if not _UP_TO.search(text):
            return hours
        start, self.end = self.end if self.end < hours else Decimal(0), hours
        return start


def _identify(item: str, unit: str, bank: Bank, words: Vocabulary) -> tuple[str, str]:
    """The price that a row names, and what it is charged for."""
    text = words.words["aside"].sub(" ", item)
    units = f"per {unit.strip()}" if words.words["billed_unit"].match(unit.strip()) else unit
    whole = f"{text}: {units}"
    per = suggestions.basis(whole, figures.Figure(0, 0, None, clause=(0, len(whole))), words)
    rules = [r for r in words.figures if r.dimension == "money" and (not r.per or per in r.per)]
    key = next((rule.key for rule in rules if rule.fits(whole, whole)), "")
    return key if any(part.key == key for part in price_parts(bank)) else "", per


def _discounts(
    steps: dict[str, list[tuple[Decimal, Suggestion]]], reading: Reading
) -> dict[Decimal, Decimal]:
    """The cost model has one discount on all capture, so the standard tasks' prices set it."""
    bases = [item for item in reading.suggestions if item.key.startswith("capture_rate")]
    if not bases or not (base := Decimal(str(bases[0].value))):
        return {}
    prices = {start: Decimal(str(item.value)) for start, item in steps[bases[0].key]}
    if any(price > base for price in prices.values()):
        raise DomainError("The price rises with the volume. Check the columns that you chose.")
    return {start: round(1 - price / base, 6) for start, price in prices.items() if price < base}
