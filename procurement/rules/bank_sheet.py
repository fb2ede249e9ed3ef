"""A bank as a sheet: one row for each answer field, under its question."""

import re
from collections.abc import Iterator, Mapping
from textwrap import shorten
from typing import Any

from core.documents import MAX_TEXT
from core.errors import DomainError
from procurement.rules.bank_editing import new_key, require_standard
from procurement.rules.lists import joined, listed
from procurement.rules.questions import MAX_PARTS, Bank, Kind, Part, Question
from sheets import Column, Fault, Row, SheetError, Tab, Table

SPELLINGS = {
    Kind.NUMBER: ["numeric", "integer"],
    Kind.PERCENTAGE: ["percent", "%"],
    Kind.MONEY: ["price", "currency"],
    Kind.CHOICE: ["single choice"],
    Kind.CHOICES: ["multiple choice"],
    Kind.TEXT: ["free text"],
    Kind.FILE: ["upload", "attachment"],
}
COLUMNS = [
    Column("question", aliases=["questions", "title"], blank=True),
    Column("wording", aliases=["text", "description"], optional=True),
    Column("field", aliases=["answer", "label"], optional=True),
    Column(
        "kind",
        "choice",
        aliases=["type", "answer type"],
        optional=True,
        choices={kind: [kind.label, *SPELLINGS.get(kind, [])] for kind in Kind},
    ),
    Column("unit", optional=True),
    Column("options", aliases=["choices"], optional=True),
    Column("gates", aliases=["gate"], optional=True),
    Column("criteria", aliases=["criterion"], optional=True),
    Column("requirement", optional=True),
    Column("red_flags", optional=True),
    Column("question_key", optional=True),
    Column("field_key", optional=True, unique=True),
]
#: What a question's first row says. Its later rows repeat these, or leave them blank.
SHARED = ("wording", "gates", "criteria", "question_key")


def tab(bank: Bank) -> Tab:
    headings = [column.name.replace("_", " ").capitalize() for column in COLUMNS]
    rows = [
        [
            question.title,
            question.text,
            part.label,
            part.kind.label,
            part.unit,
            joined(part.options),
            ", ".join(map(str, question.gates)),
            joined(question.criteria),
            part.requirement,
            joined(f"{option} = {flag}" for option, flag in part.flags.items()),
            question.key,
            part.key,
        ]
        for question in bank.questions
        for part in question.parts
    ]
    return Tab("Questions", headings, rows)


def questions(table: Table, standard: Mapping[str, Part]) -> list[Question]:
    """All of them, or a `SheetError` that names each faulty row."""
    if not table.rows:
        raise SheetError("The sheet has headings, but no question under them.")
    if len(table.rows) > MAX_PARTS:
        raise SheetError(f"The sheet is over the limit of {MAX_PARTS} answer fields for a bank.")
    taken = {row[name] for row in table.rows for name in ("question_key", "field_key")}
    found, faults = [], []
    for rows in _grouped(table.rows):
        parts = []
        for row in rows:
            try:
                parts.append(_part(row, rows[0], taken))
                require_standard(parts[-1:], standard)
            except DomainError as error:
                faults.append(Fault(row.number, "", error.message))
        faults += _disagreements(rows)
        try:
            if len(parts) == len(rows):
                found.append(_question(rows[0], parts, taken))
        except DomainError as error:
            faults.append(Fault(rows[0].number, "", error.message))
    if faults:
        raise SheetError.from_faults(faults)
    return found


def _grouped(rows: list[Row]) -> list[list[Row]]:
    """By title and not by position, so that a sorted sheet reads the same."""
    groups: dict[object, list[Row]] = {}
    keys: dict[str, str] = {}
    name = None
    for row in rows:
        if title := (row["question"] or "").casefold():
            keys[title] = row["question_key"] or keys.get(title, "")
            name = keys[title] or title
        groups.setdefault(name, []).append(row)
    return list(groups.values())


def _disagreements(rows: list[Row]) -> Iterator[Fault]:
    first = rows[0]
    for row in rows[1:]:
        for name in ("question", *SHARED):
            if row[name] and row[name].casefold() != (first[name] or "").casefold():
                message = f"This differs from row {first.number}, which starts the same question."
                yield Fault(row.number, name, f"{message} Make them alike, or leave this blank.")


def _question(row: Row, parts: list[Part], taken: set[str]) -> Question:
    if not row["question"]:
        raise DomainError("The question is blank.")
    title = _short(row["question"])
    values = {
        "key": row["question_key"] or _unused(title, taken),
        "title": title,
        "text": row["wording"] or ("" if title == row["question"] else row["question"]),
        "parts": parts,
        # A spreadsheet that writes decimal commas turns "2,3" into the number 2.3.
        "gates": re.findall(r"[^\s,;.]+", row["gates"] or ""),
        "criteria": listed(row["criteria"] or ""),
    }
    return Question.parse(values)


def _part(row: Row, first: Row, taken: set[str]) -> Part:
    if any(len(cell or "") > MAX_TEXT for cell in row.values.values()):
        raise DomainError(f"A cell is over the limit of {MAX_TEXT:,} characters.")
    label = row["field"] or _short(first["question"] or "Answer")
    flags = [item.rpartition("=") for item in listed(row["red_flags"] or "")]
    if not row["kind"] and row["unit"]:
        raise DomainError("There is a unit, but no kind. Say number, percentage or money.")
    values: dict[str, Any] = {
        "key": row["field_key"]
        or _unused(f"{first['question']} {row['field'] or 'answer'}", taken),
        "label": label,
        "kind": row["kind"] or (Kind.CHOICE if row["options"] else Kind.TEXT),
        "unit": row["unit"] or "",
        "options": listed(row["options"] or ""),
        "requirement": row["requirement"] or "",
        "flags": {option: flag for option, _, flag in flags},
    }
    return Part.parse(values)


def _short(text: str) -> str:
    return text if len(text) <= 200 else shorten(text, 60, placeholder="…")


def _unused(words: str, taken: set[str]) -> str:
    taken.add(key := new_key(words, taken))
    return key
