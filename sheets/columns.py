"""The columns that a caller expects, and how headings are matched to them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Literal

#: What a file holds in one cell. Text files hold only text.
Cell = str | bool | int | float | date | time | timedelta
Kind = Literal["text", "number", "integer", "share", "money", "boolean", "choice", "date", "raw"]

_UNIT = re.compile(r"\s*(?:[(\[]([^()\[\]]*)[)\]]|(%))\s*$")


#: The currencies that a sign may stand for, where it is several.
SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}


class FormattedAmount(float):
    """A workbook's number, whose format shows it with a currency's sign or code."""

    sign: str


@dataclass(frozen=True)
class Money:
    amount: Decimal
    #: An ISO code; the sign itself where currencies share it (¥, kr); None if not written.
    currency: str | None = None
    #: What followed a slash or "per", folded: "h" in "$40/h".
    per: str | None = None
    #: The currency as it was shown: "$", where `currency` is USD.
    sign: str = field(default="", compare=False)

    def may_be_in(self, code: str) -> bool:
        """Whether nothing that was written contradicts this currency."""
        shared = SHARED_SIGNS.get(self.sign) or SHARED_SIGNS.get(self.currency or "", ())
        return self.currency in (None, code) or code in shared


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "text"
    aliases: Sequence[str] = ()
    #: The heading may be absent. Its cells may then be blank too.
    optional: bool = False
    #: A cell may be blank, and is then None.
    blank: bool = False
    unique: bool = False
    minimum: Decimal | int | None = None
    maximum: Decimal | int | None = None
    #: For a choice: each value, with its other spellings.
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: For a number: the units that a cell or heading may name, each with its factor.
    units: Mapping[str, Decimal | int] = field(default_factory=dict)


@dataclass(frozen=True)
class Heading:
    column: Column
    index: int
    text: str
    #: What the heading held in brackets: "min" in "Duration (min)".
    unit: str = ""


def fold(text: str) -> str:
    """Letters and digits alone, so that "Episode ID" is `episode_id`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def match(cells: Sequence[Cell], columns: Sequence[Column]) -> list[Heading]:
    """The headings in a row. A column's own name wins over its aliases."""
    texts = [(i, c.strip()) for i, c in enumerate(cells) if isinstance(c, str) and 0 < len(c) < 200]
    readings = []
    for index, text in texts:
        unit = _UNIT.search(text)
        stem = fold(text[: unit.start()]) if unit else None
        readings.append((index, text, fold(text), stem, (unit[1] or unit[2] or "") if unit else ""))
    found: list[Heading] = []
    for by_alias in (False, True):
        taken = {heading.index for heading in found}
        for column in columns:
            if any(heading.column is column for heading in found):
                continue
            names = set(map(fold, column.aliases if by_alias else [column.name]))
            found += [
                Heading(column, index, text, unit.strip())
                for index, text, whole, stem, unit in readings
                if index not in taken and (whole in names or stem in names)
            ]
    return found
