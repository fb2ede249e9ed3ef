"""The characters of a record that no font covers, and where they stand, to warn before signing."""

import unicodedata
from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.conf import settings

from core.errors import DomainError
from core.pdf import fonts
from decisions.exports import printing
from decisions.rules.further_orders import FurtherOrderSnapshot
from decisions.rules.snapshot import Snapshot

PLACES = 3
#: Characters on each side.
EXCERPT = 30


@dataclass(frozen=True)
class Place:
    section: str
    excerpt: str


@dataclass(frozen=True)
class Character:
    character: str
    places: list[Place] = field(default_factory=list)

    @property
    def code(self) -> str:
        return fonts.code(self.character)

    @property
    def name(self) -> str:
        return unicodedata.name(self.character, "").lower()


def in_text(text: str) -> list[Character]:
    try:
        return [Character(each) for each in fonts.unprintable(text)]
    # Without Pango nothing is printed, and sealing says so.
    except DomainError:
        return []


def in_record(stated: Snapshot | FurtherOrderSnapshot) -> list[Character]:
    """The template is filled in only if the content has any, which is rare."""
    found = in_text(settings.ORGANISATION + "".join(_strings(stated.to_json())))
    if not found:
        return []
    record = _Passages()
    record.feed(printing.record_html(stated))
    by_character = {each.character: each for each in found}
    for section, text in record.passages:
        for character in by_character.keys() & set(text):
            places = by_character[character].places
            if len(places) < PLACES:
                place = Place(section, _excerpt(text, text.index(character)))
                if all(place.excerpt != each.excerpt for each in places):
                    places.append(place)
    # The others are only in the attached JSON, which needs no font.
    return [each for each in found if each.places]


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []


def _excerpt(text: str, at: int) -> str:
    start, end = max(at - EXCERPT, 0), at + 1 + EXCERPT
    words = " ".join(fonts.printable(text[start:end]).split())
    return ("…" if text[:start].strip() else "") + words + ("…" if text[end:].strip() else "")


class _Passages(HTMLParser):
    """Each piece of text in the body, with the title of its section."""

    def __init__(self) -> None:
        super().__init__()
        self.passages: list[tuple[str, str]] = []
        self.section, self.tag = "Summary", ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tag = tag

    def handle_endtag(self, tag: str) -> None:
        self.tag = ""

    def handle_data(self, data: str) -> None:
        if self.tag == "h2":
            self.section = data.strip()
        if self.tag != "title":
            self.passages.append((self.section, data))
