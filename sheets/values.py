"""One cell to one typed value. A `ValueError` says what is wrong with the cell."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from sheets.columns import Cell, Column, FormattedAmount, Heading, Money, fold
from sheets.errors import Ambiguous, quoted
from sheets.numbers import ParsedNumber, currency, scan

NUMERIC = ("number", "integer", "share", "money")
#: A bare share from here up is no fraction. Below it, 1.4 may be a workbook's 140%.
SURELY_PERCENT = 5

_YES = (
    "yes y true t 1 1.0 pass passed ok success ✓ ✔ ✅ ja wahr oui vrai sí si sim verdadero "
    "verdadeiro vero waar sant sand tosi prawda pravda igaz doğru да истина 是 はい"
)
_NO = (
    "no n false f 0 0.0 fail failed failure ✗ ✘ ❌ nein falsch non faux não falso nee onwaar "
    "falskt falsk usann epätosi fałsz nepravda hamis yanlış нет ложь 否 いいえ"
)
_BOOLEANS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_NOT_STATED = {"n/a", "na", "-", "–", "—", "not stated", "will not state"}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff]")


def is_boolean(text: str) -> bool:
    return text.casefold() in _BOOLEANS


def is_no(text: str) -> bool:
    return _BOOLEANS.get(text.casefold()) is False


def clean(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
        cell = re.sub("\r\n?", "\n", re.sub("[\xa0\u202f]", " ", cell))
    # The writer guards a CSV's text with an apostrophe.
    return cell[1:].strip() if cell.startswith(("'=", "'+", "'-", "'@")) else cell.strip()


@dataclass
class Conventions:
    """What the user has answered, and what the sheet as a whole shows about its numbers."""

    answers: Mapping[str, str]
    #: The decimal marks that some number proves.
    marks: set[str] = field(default_factory=set)
    comma_separated: bool = False
    #: The numbers without a percent sign in each share column.
    bare_shares: dict[str, list[Decimal]] = field(default_factory=dict)
    _percent: dict[str, bool] = field(default_factory=dict)

    def observe(self, heading: Heading, cells: Sequence[Cell]) -> None:
        for cell in set(cells):
            with suppress(ValueError):
                written = scan(cell)
                if written.mark:
                    self.marks.add(written.mark)
                if heading.column.kind == "share" and not written.affix and _ungrouped(written):
                    self.bare_shares.setdefault(heading.column.name, []).append(_ungrouped(written))

    def ask(self, key: str, question: str, options: Mapping[str, str]) -> str:
        answer = self.answers.get(key) or self.answers.get(key.partition(":")[0])
        if answer is None or answer not in options:
            raise Ambiguous(key, question, options)
        return answer

    def number(self, written: ParsedNumber, cell: Cell, place: str) -> Decimal:
        point, comma = written.point, written.comma
        if point is None or comma is None or point == comma:
            return _ungrouped(written)
        if "decimal" not in self.answers:
            if len(self.marks) == 1:
                return point if "point" in self.marks else comma
            if self.comma_separated and not self.marks and "," not in str(cell):
                return point
        options = {
            "point": f"{point.normalize():f} (the decimal mark is a point)",
            "comma": f"{comma.normalize():f} (the decimal mark is a comma)",
        }
        answer = self.ask("decimal", f"{place}Which number is {quoted(cell)}?", options)
        return point if answer == "point" else comma

    def in_percent(self, heading: Heading) -> bool:
        """Whether a share column's bare numbers run to 100 and not to 1."""
        name = heading.column.name
        if name not in self._percent:
            bare = self.bare_shares.get(name) or [Decimal(0)]
            headed = "%" in heading.unit or "percent" in heading.text.lower()
            answered = bool({"shares", f"shares:{name}"} & set(self.answers))
            if answered or (headed and 0 < max(bare) < SURELY_PERCENT):
                top = max(bare).normalize()
                options = {"fraction": f"{(top * 100).normalize():f}%", "percent": f"{top:f}%"}
                question = f"Under {quoted(heading.text)}, how much is {top:f}?"
                self._percent[name] = self.ask(f"shares:{name}", question, options) == "percent"
            else:
                self._percent[name] = headed or min(bare) >= SURELY_PERCENT
        return self._percent[name]


def convert(cell: Cell, heading: Heading, conventions: Conventions, place: str = "") -> Any:
    column = heading.column
    may_be_blank = column.blank or column.optional
    if cell == "":
        if may_be_blank:
            return None
        raise ValueError("This cell is blank.")
    if column.kind == "raw":
        return cell
    if column.kind == "text":
        return _text(cell)
    if may_be_blank and column.kind != "choice" and str(cell).lower() in _NOT_STATED:
        return None
    if column.kind == "boolean":
        if (answer := _BOOLEANS.get(_text(cell).lower())) is None:
            raise ValueError(f"{quoted(cell)} is neither yes nor no.")
        return answer
    if column.kind == "choice":
        return _choice(cell, column)
    if column.kind == "date":
        return _date(cell, conventions, place)
    if column.kind == "share":
        return _share(cell, heading, conventions)
    if column.kind == "money":
        return _money(cell, heading, conventions, place)
    number = _within(_quantity(cell, heading, conventions, place), cell, column)
    if column.kind == "integer" and number != int(number):
        raise ValueError(f"{quoted(cell)} is not a whole number.")
    return int(number) if column.kind == "integer" else number


def _text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{Decimal(f'{cell:.15g}'):f}" if isinstance(cell, float) else str(cell)


def _choice(cell: Cell, column: Column) -> str:
    text = fold(_text(cell)) or _text(cell)
    for value, spellings in column.choices.items():
        if any(text == (fold(name) or name) for name in (value, *spellings)):
            return value
    raise ValueError(f"{quoted(cell)} is not one of: {', '.join(column.choices)}.")


def _ungrouped(written: ParsedNumber) -> Decimal:
    return min((n for n in (written.point, written.comma) if n is not None), key=abs)


def _within(number: Decimal, cell: Cell, column: Column) -> Decimal:
    if number and not -24 <= number.adjusted() < 15:
        raise ValueError(f"{quoted(cell)} is too large or too small a number.")
    if column.minimum is not None and number < column.minimum:
        raise ValueError(f"{quoted(cell)} is below {column.minimum}.")
    if column.maximum is not None and number > column.maximum:
        raise ValueError(f"{quoted(cell)} is above {column.maximum}.")
    return number if number else Decimal(0)


def _quantity(cell: Cell, heading: Heading, conventions: Conventions, place: str) -> Decimal:
    units = {name.casefold(): factor for name, factor in heading.column.units.items()}
    if "s" in units:
        if isinstance(cell, timedelta):
            return Decimal(str(cell.total_seconds())) * units["s"]
        text = cell.isoformat() if isinstance(cell, time) else str(cell)
        if clock := re.fullmatch(r"(\d{1,4}):([0-5]\d):([0-5]\d(?:\.\d{1,9})?)", text):
            return (int(clock[1]) * 3600 + int(clock[2]) * 60 + Decimal(clock[3])) * units["s"]
    written = scan(cell)
    unit = (written.affix or (heading.unit if units else "")).casefold()
    if unit and unit not in units and unit != heading.unit.casefold():
        raise ValueError(f"{quoted(cell)} is not a number in a unit that this column takes.")
    if unit and units and unit not in units:
        raise ValueError(f"The heading's unit {quoted(unit)} is not one of: {', '.join(units)}.")
    return conventions.number(written, cell, place) * units.get(unit, 1)


def _share(cell: Cell, heading: Heading, conventions: Conventions) -> Decimal:
    written = scan(cell)
    if written.affix.lower() not in ("", "%", "percent", "per cent"):
        raise ValueError(f"{quoted(cell)} is not a share. Write it like 85% or 0.85.")
    share = _ungrouped(written)  # No share has thousands.
    if written.affix or conventions.in_percent(heading):
        share /= 100
    if not 0 <= share <= 1:
        raise ValueError(f"{quoted(cell)} is not between 0 and 100%. Write it like 85% or 0.85.")
    return _within(share, cell, heading.column)


def _money(cell: Cell, heading: Heading, conventions: Conventions, place: str) -> Money:
    written = scan(cell)
    sign, per = _price_unit(written.affix)
    codes = {currency(part) for part in sign.split()}
    if None in codes or len(codes) > 1:
        raise ValueError(f"{quoted(cell)} is not an amount of money.")
    headed_sign, headed_per = _price_unit(heading.unit)
    amount = _within(conventions.number(written, cell, place), cell, heading.column)
    sign = sign.strip() or headed_sign.strip()
    code = codes.pop() if codes else currency(sign)
    money = Money(amount, code, per or headed_per, sign)
    if not isinstance(cell, FormattedAmount):
        return money
    shown = replace(money, currency=currency(cell.sign), sign=cell.sign)
    if money.may_be_in(shown.currency or ""):
        return shown
    if shown.may_be_in(code or ""):
        return money
    raise ValueError(f"This cell is formatted as {cell.sign}, but its heading says {sign}.")


def _price_unit(text: str) -> tuple[str, str | None]:
    sign, *per = re.split(r"/|\b(?:per|an?) ", text, maxsplit=1)
    return sign, fold(per[0]) if per else None


def _date(cell: Cell, conventions: Conventions, place: str) -> date:
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    text = str(cell)
    with suppress(ValueError):
        return datetime.fromisoformat(text.replace("/", "-")).date()
    readings = {}
    if parts := re.fullmatch(r"(\d\d?)[./-](\d\d?)[./-](\d{4})", text):
        first, second, year = map(int, parts.groups())
        for order, month, day in (("day-first", second, first), ("month-first", first, second)):
            with suppress(ValueError):
                readings[order] = date(year, month, day)
    if not readings:
        raise ValueError(f"{quoted(cell)} is not a date. Write it like 2030-01-31.")
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    options = {order: f"{day.day} {day:%B %Y}" for order, day in readings.items()}
    return readings[conventions.ask("dates", f"{place}Which day is {quoted(cell)}?", options)]
