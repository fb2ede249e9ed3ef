"""The figures in a sentence: each number with its unit, and the clause that speaks of it."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from procurement.rules.proposals.vocabulary import Unit, Vocabulary
from sheets import numbers

DIGITS = r"\d{1,3}(?:[ ']\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
_NUMBER = re.compile(rf"(?<![\w.,/#])(?<![A-Za-z]-)(?P<digits>{DIGITS})(?P<thousands>[kK]\b)?")
_SIGN = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩円元]|zł|\b[A-Z]{3}\b"
_BREAK = re.compile(
    r"[;,] | [-–—+·•] |—|[()]| (?=(?:and|but|while|whereas|with|plus|versus|vs|against|rather than"
    r"|instead of|(?:up|down) from|compared|although|though) )"
)
_RANGE = re.compile(r" ?(?:[-–—~/]|to|or|through) ?", re.IGNORECASE)


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    #: In the dimension's base unit. None where the digits can be read in two ways.
    value: Fraction | None
    #: Blank for a bare number.
    dimension: str = ""
    currency: str = ""
    is_range: bool = False
    #: The span of the words that say what it is.
    clause: tuple[int, int] = (0, 0)


def normalised(text: str, words: Vocabulary) -> str:
    """With numbers in digits, and phrases such as "net 30" spelled as a number and a unit."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("‐", "-")
    text = without_exponents(text)
    names = "|".join(words.numbers)
    tens = "|".join(name for name, value in words.numbers.items() if value >= 20)
    text = re.sub(
        rf"\b(?:({tens})[- ](?=(?:{names})\b))?({names})\b(?![- ](?:off|time|of)\b)(?: \(\d+\))?",
        lambda found: str(sum(words.numbers[name.lower()] for name in found.groups() if name)),
        text,
        flags=re.IGNORECASE,
    )
    for old, new in words.rewrites:
        text = old.sub(new, text)
    return text


def without_exponents(text: str) -> str:
    return re.sub(r"\b\d(?:\.\d+)?[eE][-+]\d\d?\b", lambda m: f"{Decimal(m[0]):f}", text)


def decimal_mark(text: str) -> str:
    """The one that the file's own numbers prove: "point", "comma", or "" for neither or both."""
    marks = set()
    # One digit after a point may be a section's number, or a version.
    for digits in re.findall(r"(?<![\w.,])\d[\d.,]*(?:,\d{1,2}|\.\d\d)(?![\d]|[.,]\d)", text):
        with suppress(ValueError):
            marks.add(numbers.scan(digits).mark or "")
    return marks.pop() if len(marks) == 1 else ""


def number(digits: str, mark: str) -> Decimal | None:
    try:
        read = numbers.scan(digits)
    except ValueError:
        return None
    if read.mark or read.point == read.comma:
        return read.comma if read.mark == "comma" else read.point
    # English has thousands in 1,200. Only the rest of the file can say what 1.200 is.
    return read.comma if mark == "comma" else read.point if mark or "," in digits else None


def currency_in(text: str, words: Vocabulary) -> str:
    for sign in re.findall(_SIGN, text):
        if code := _currency(sign, words):
            return code
    return next((code for code, names in words.currencies.items() if names.search(text)), "")


def _currency(sign: str, words: Vocabulary) -> str:
    """Only listed codes count, since ALL, TOP and RUB are also words."""
    code = numbers.currency(sign) or ""
    return code if code in words.currencies or code == "¥" else ""


def find(text: str, words: Vocabulary, mark: str) -> list[Figure]:
    found = [_figure(text, match, words, mark) for match in _NUMBER.finditer(text)]
    for index in range(1, len(found)):
        low, high = found[index - 1 : index + 1]
        gap, lead = text[low.end : high.start], text[: low.start].lower()
        is_between = gap == " and " and lead.endswith("between ")
        is_alike = len({low.dimension, high.dimension} - {""}) < 2
        if is_alike and (is_between or _RANGE.fullmatch(gap)):
            found[index - 1 : index + 1] = [replace(f, is_range=True) for f in (low, high)]
    found = [f if f.dimension else _by_label(text, f, words) for f in found]
    return _with_clauses(text, [figure for figure in found if figure.dimension])


def _figure(text: str, match: re.Match[str], words: Vocabulary, mark: str) -> Figure:
    read = number(match["digits"], mark)
    value = None if read is None else Fraction(read) * (1000 if match["thousands"] else 1)
    start, end = match.span()
    before = re.search(rf"({_SIGN}) ?\$?$", text[:start])
    after = re.match(rf" ?({_SIGN}|[a-z]+\b)", text[end:])
    following = after and currency_in(after[1], words)
    if before and (code := _currency(before[1], words)):
        if after and following and before[1] == "$":
            code, end = following, end + after.end()
        return Figure(before.start(), end, value, "money", code)
    if after and following:
        return Figure(start, end + after.end(), value, "money", following)
    rest = text[end:]
    # Up to three words may describe what is counted: "12 dedicated bimanual rigs".
    for lead in list(re.finditer(r"^\+?[- ]?|(?<=[\w]) ", rest[:60]))[:4]:
        skipped = rest[: lead.end()]
        if re.search(r"[^\w +/-]|(?<![A-Za-z\d])\d", skipped) or words.has("ends_count", skipped):
            break
        for unit in words.units:
            if named := unit.words.match(rest[lead.end() :]):
                scaled = None if value is None else value * unit.scale
                return Figure(start, end + lead.end() + named.end(), scaled, unit.dimension)
    return Figure(start, end, value)


def _by_label(text: str, figure: Figure, words: Vocabulary) -> Figure:
    """A bare number takes its unit from its label, as in "Offset (ms): 8" or "Rigs: 12"."""
    label = re.search(r"([^;:]*)(?::|=| is| of) ?$", text[: figure.start])
    rest = text[figure.end :]
    if not label or figure.value is None or re.match(r"[-/:]\w|[a-z]", rest):
        return figure
    is_field = label[0].rstrip().endswith((":", "="))
    if not is_field and not words.has("counted", label[1]):
        return figure
    if is_field and (code := currency_in(f"{label[1]} {rest}", words)):
        return replace(figure, dimension="money", currency=code)
    if is_field and words.has("price", label[1]):
        return replace(figure, dimension="money")
    bracketed = " ".join(re.findall(r"\((.*?)\)", label[1]))
    unit = _first_unit(bracketed, words) or _first_unit(label[1], words)
    # A spreadsheet holds 85% as 0.85.
    if is_field and 0 < figure.value < 1 and (not unit or unit.dimension in ("share", "hours")):
        is_unclear = unit and unit.dimension == "share"
        return replace(figure, dimension="share", value=None if is_unclear else figure.value * 100)
    if unit:
        return replace(figure, dimension=unit.dimension, value=figure.value * unit.scale)
    return replace(figure, dimension="count")


def _first_unit(text: str, words: Vocabulary) -> Unit | None:
    text = re.sub(r"(?:\bper |\ban? |\beach |/ ?)\w+|'s\b", "", text, flags=re.IGNORECASE)
    places = [(m.start(), n) for n, u in enumerate(words.units) if (m := u.words.search(text))]
    return words.units[min(places)[1]] if places else None


def _with_clauses(text: str, found: list[Figure]) -> list[Figure]:
    """Words between two figures go to the later one, from the first break between them."""
    cuts = [0]
    groups: list[list[Figure]] = []
    for figure in found:
        if groups:
            last = groups[-1][-1]
            parted = _BREAK.search(text, last.end, figure.start)
            if not parted and all(f.dimension != figure.dimension for f in groups[-1]):
                groups[-1].append(figure)
                continue
            cuts.append(parted.start() if parted else last.end)
        groups.append([figure])
    # What follows "but" or a semicolon says something else.
    tail = found and re.compile(r"; |,? (?:but|although|whereas) ").search(text, found[-1].end)
    cuts.append(tail.start() if tail else len(text))
    return [
        replace(figure, clause=(cuts[index], cuts[index + 1]))
        for index, group in enumerate(groups)
        for figure in group
    ]
