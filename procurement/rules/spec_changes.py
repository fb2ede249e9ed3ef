"""What differs between two specs, word by word, to be read side by side."""

import re
from difflib import SequenceMatcher

from core.documents import Document
from procurement.rules.spec import Requirement, Section, Spec, changed_requirements

#: Sections under different headings are one section if this much of their text is the same.
SAME_SECTION = 0.6


class Words(Document):
    model_config = Document.model_config | {"str_strip_whitespace": False}

    text: str
    changed: bool


class SpecChange(Document):
    place: str
    #: Empty on the side that lacks it.
    old: list[Words]
    new: list[Words]
    #: Whether it alters what an offer must meet, and so cannot pass as wording.
    is_substantial: bool = False

    @property
    def in_plain_text(self) -> str:
        old, new = ("".join(run.text for run in side) for side in (self.old, self.new))
        return f"{self.place}\nBefore: {old or '(not there)'}\nNow: {new or '(removed)'}"


def between(old: Spec, new: Spec) -> list[SpecChange]:
    pairs = _paired(old.sections, new.sections)
    limits = changed_requirements(old, new)
    rows = [
        ("Title", old.title, new.title, False),
        ("In one line", old.summary, new.summary, False),
        ("Robot actions", _actions(old), _actions(new), True),
    ]
    for before, after in pairs:
        section = after or before
        assert section is not None
        rows.append((section.heading or "Untitled section", *_texts(before, after), False))
        gone = [r for r in (before.requirements if before else []) if not new.requirement(r.key)]
        for item in [*(after.requirements if after else []), *gone]:
            sides = _terms(old.requirement(item.key)), _terms(new.requirement(item.key))
            rows.append((item.label or "Unnamed requirement", *sides, item.key in limits))
    kept = [before for before, after in pairs if before and after]
    rows.append(
        (
            "Order of sections",
            ", ".join(item.heading for item in old.sections if item in kept),
            ", ".join(item.heading for item in kept),
            False,
        )
    )
    if old != new and all(row[1] == row[2] for row in rows):
        rows.append(("Places of requirements", _outline(old), _outline(new), False))
    return [_change(*row) for row in rows if row[1] != row[2]]


def _paired(old: list[Section], new: list[Section]) -> list[tuple[Section | None, Section | None]]:
    """In the new order, with what was removed last."""
    left = list(old)
    found: dict[int, Section] = {}
    for same in (lambda a, b: a.heading == b.heading, _is_renamed):
        for at, section in enumerate(new):
            if at not in found and (match := next((s for s in left if same(s, section)), None)):
                found[at] = left.pop(left.index(match))
    return [*((found.get(at), s) for at, s in enumerate(new)), *((s, None) for s in left)]


def _is_renamed(old: Section, new: Section) -> bool:
    return SequenceMatcher(None, old.text.split(), new.text.split()).quick_ratio() >= SAME_SECTION


def _actions(spec: Spec) -> str:
    return "Needed" if spec.needs_actions else "Not needed"


def _texts(old: Section | None, new: Section | None) -> tuple[str, str]:
    if old and new and old.heading == new.heading:
        return old.text, new.text
    before, after = (f"{item.heading}\n{item.text}" if item else "" for item in (old, new))
    return before, after


def _terms(item: Requirement | None) -> str:
    if item is None:
        return ""
    method = f"\nVerified by: {item.verification}" if item.verification else ""
    return f"{item.label}: {item.limit} ({item.level}){method}"


def _outline(spec: Spec) -> str:
    return "\n".join(
        f"{section.heading}: {', '.join(item.label for item in section.requirements)}"
        for section in spec.sections
        if section.requirements
    )


def _change(place: str, old: str, new: str, is_substantial: bool) -> SpecChange:
    before, after = (re.findall(r"\S+\s*", text) for text in (old, new))
    left: list[Words] = []
    right: list[Words] = []
    for step, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        left += _words("".join(before[a:b]), changed=step != "equal")
        right += _words("".join(after[c:d]), changed=step != "equal")
    return SpecChange(place=place, old=left, new=right, is_substantial=is_substantial)


def _words(text: str, *, changed: bool) -> list[Words]:
    """The space after the last word is left unmarked."""
    end = len(text.rstrip()) if changed else 0
    runs = (Words(text=text[:end], changed=True), Words(text=text[end:], changed=False))
    return [run for run in runs if run.text]
