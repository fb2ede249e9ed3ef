"""Bytes to text.

Statistical detectors need more than the one accented name that a sheet often has. So each
legacy encoding is tried, and kept if the words that it gives could be words of its script.
"""

import codecs
import re

from sheets.errors import Ambiguous, SheetError, quoted
from sheets.values import is_boolean

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SIGNS = "€£¥°µ²³±×–—‘’“”„«»…·®©™№\xa0"
_WORD = re.compile(rf"[A-Za-z]*(?:[^\x00-\x7f{_SIGNS}][A-Za-z]*)+")
_LATIN = r"(?!.*[^A-Za-z]{4})(?!.*[a-z][À-Þ])[A-Za-zÀ-ÖØ-öø-ŷŹ-ž]+"
_HAN = "\u4e00-\u9fff\u3000-\u303f\uff01-\uff5e"
#: Encoding, its name for people, and what a word in it looks like.
_LEGACY = (
    ("cp1252", "Western European", _LATIN),
    ("cp1250", "Central European", _LATIN),
    ("mac_roman", "Western European, Mac", _LATIN),
    ("cp1251", "Cyrillic", "[Ѐ-ЯҐ]?[а-џґ]+|[Ѐ-ЯҐ]+"),
    ("cp932", "Japanese", f"[A-Za-z]*[{_HAN}\u3040-\u30ff]{{2,}}[A-Za-z]*"),
    ("gbk", "Simplified Chinese", f"[A-Za-z]*[{_HAN}]{{2,}}[A-Za-z]*"),
    ("cp950", "Traditional Chinese", f"[A-Za-z]*[{_HAN}]{{2,}}[A-Za-z]*"),
    ("cp949", "Korean", "[A-Za-z]*[가-힣]+[A-Za-z]*"),
)
#: The everyday characters of an encoding that would take almost any bytes.
_EVERYDAY = {"gbk": "gb2312", "cp949": "iso2022_kr", "cp932": "shift_jis"}


def decode(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, and a note if its encoding had to be worked out."""
    if encoding := encoding or _declared(data):
        try:
            return data.decode(encoding), None
        except LookupError:
            raise SheetError(f"{quoted(encoding)} is not a known encoding.") from None
        except UnicodeError:
            raise SheetError(f"The file is not valid {encoding} text.") from None
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", data[:4096])) > 4 or data.startswith(b"%PDF"):
        raise SheetError("This is not a sheet. Save it as CSV, TSV, XLSX or ODS.")
    try:
        return data.decode(), None
    except UnicodeDecodeError:
        encoding, name = _legacy(data)
        return data.decode(encoding), f"The text was read as {name} ({encoding})."


def _declared(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:200]
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if head[start::2].count(0) > len(head) / 4 > 2 * head[1 - start :: 2].count(0):
            return encoding
    return None


def _legacy(data: bytes) -> tuple[str, str]:
    lines = [line[:500] for line in data.splitlines() if not line.isascii()][:200]
    possible, likely = {}, []
    for encoding, name, pattern in _LEGACY:
        try:
            data.decode(encoding)
        except UnicodeDecodeError:
            continue
        sample = b"\n".join(lines).decode(encoding, "ignore")
        words = _WORD.findall(sample)
        possible[encoding] = (name, " ".join(words[:3]))
        # Excel writes true and false in its own language, and FAŁSZ would pass as FA£SZ.
        if any(len(word) > 3 and is_boolean(word) for word in words):
            return encoding, name
        letters = "".join(words)
        everyday = _EVERYDAY.get(encoding, encoding)
        if letters.encode(everyday, "ignore").decode(everyday) == letters and all(
            re.fullmatch(pattern, word) for word in words
        ):
            if pattern is _LATIN and not all(re.search("[A-Za-z]|^.$", word) for word in words):
                continue
            likely.append(encoding)
    # Western European is by far the commonest; the note says that it was taken.
    if len(likely) == 1 or "cp1252" in likely:
        return likely[0], possible[likely[0]][0]
    order = sorted(possible, key=lambda encoding: encoding not in likely)
    raise Ambiguous(
        "encoding",
        "The file does not say which encoding it is in. Which of these reads correctly?",
        {key: f"{possible[key][0]}: {quoted(possible[key][1])}" for key in order},
    )
