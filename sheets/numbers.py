"""Numbers as people write them: 1 234,5 · $1,234.50 · 85% · 4.55E+02 · 455 s."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from sheets.columns import Cell
from sheets.errors import quoted

_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[^\d.,+\-()]*?(?:(?<=[a-z])\. )?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[eE](?P<exponent>[-+]?\d{1,2}))?"
    r" ?(?P<after>[^\d,+\-()]*)",
    re.ASCII,
)
_SIGNS = {
    **{"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB"},
    **{"C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "S$": "SGD", "HK$": "HKD"},
    **{"R$": "BRL", "ZŁ": "PLN", "KČ": "CZK", "円": "JPY", "元": "CNY", "RMB": "CNY", "₪": "ILS"},
    **{"₺": "TRY", "₱": "PHP", "₫": "VND", "฿": "THB", "₴": "UAH", "¥": "¥", "KR": "kr"},
}


@dataclass(frozen=True, slots=True)
class ParsedNumber:
    """A number's value under each decimal mark that can explain it, and the text around it."""

    point: Decimal | None
    comma: Decimal | None
    affix: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark that this number proves."""
        return "point" if self.comma is None else "comma" if self.point is None else None


def scan(cell: Cell) -> ParsedNumber:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        # Spreadsheets keep 15 digits; more would turn 0.85 into 0.8499999999999999.
        number = Decimal(f"{cell:.15g}")
        if number.is_finite():
            return ParsedNumber(number, number)
    text = unicodedata.normalize("NFKC", cell) if isinstance(cell, str) and len(cell) < 80 else ""
    if text.isascii() and text.isdigit():
        return ParsedNumber(Decimal(text), Decimal(text))
    if found := _NUMBER.fullmatch(text.replace("−", "-").replace("’", "'")):
        sign = "-" if "-" in (found["sign"], found["inner_sign"]) else ""
        point, comma = (
            Decimal(f"{sign}{digits}E{found['exponent'] or 0}") if digits else None
            for digits in (_digits(found["digits"], ".", ","), _digits(found["digits"], ",", "."))
        )
        if point is not None or comma is not None:
            return ParsedNumber(point, comma, f"{found['before']} {found['after']}".strip())
    raise ValueError(f"{quoted(cell)} is not a number.")


def _digits(text: str, mark: str, group: str) -> str | None:
    whole, _, fraction = text.partition(mark)
    # Groups of two before the last are the Indian way: 12,34,567.
    grouped = rf"\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    if not re.fullmatch(grouped, whole) or (fraction and not fraction.isdigit()):
        return None
    return f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction}"


def currency(text: str) -> str | None:
    """The currency that a sign or code names."""
    text = text.strip(" .").upper()
    return _SIGNS.get(text) or (text if len(text) == 3 and text in _codes() else None)


@cache
def _codes() -> frozenset[str]:
    from babel.numbers import list_currencies  # Slow to import, and most sheets never need it.

    return frozenset(list_currencies())


# Released names.
Written = ParsedNumber
