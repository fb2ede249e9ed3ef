"""The RFP as a workbook, and the answers in one that comes back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sheets
from core.documents import plain
from procurement.rules.gates import Gate
from procurement.rules.questions import NO, YES, Answers, Bank, Kind, Part
from procurement.rules.spec import Spec
from sheets import Column, Fault, SheetError, Tab
from sheets.columns import FormattedAmount, fold

COLUMNS = (Column("answer", "raw", blank=True), Column("key", blank=True, unique=True))
# A part's key has no full stop, so these cannot clash with one.
CURRENCY, REFERENCE, VERSION = "rfp.currency", "rfp.reference", "rfp.version"
WITHHELD = "Will not state"
HOW = {
    Kind.PERCENTAGE: "A percentage, with its sign: 85%",
    Kind.MONEY: "An amount",
    Kind.YES_NO: "Yes or No",
    Kind.TEXT: "Text",
    Kind.FILE: "Send the file with this workbook",
}


@dataclass(frozen=True)
class FilledWorkbook:
    answers: Answers
    #: Of the purchase and the spec that it was exported from; None where the row was removed.
    reference: str | None
    spec_version: int | None


def write(
    *,
    title: Sequence[str],
    reference: str,
    spec: Spec,
    spec_version: int,
    bank: Bank,
    currency: str,
    gates: Sequence[tuple[Gate, str]],
) -> bytes:
    """`gates` pairs each with its level in words."""
    advice = f"Fill in the Answer column. To decline, write “{WITHHELD}”. Don't edit Key."
    rows: list[Sequence[str]] = [
        ("Currency", "For every price below", currency, "A code such as USD or EUR", "", CURRENCY),
        *_question_rows(bank, spec),
        ("For the buyer", "Reference", reference, "Leave as it is", "", REFERENCE),
        ("", "Version of the spec", str(spec_version), "Leave as it is", "", VERSION),
    ]
    answer = "Answer (type yours in this column)"
    headings = ("Question", "Item", answer, "How to fill it in", "Our spec", "Key")
    single = {p.key: p.choices for p in bank.parts if p.kind in (Kind.CHOICE, Kind.YES_NO)}
    choices = {
        (index, answer): [*single[key], WITHHELD]
        for index, (*_, key) in enumerate(rows)
        if key in single
    }
    tabs = [
        Tab("Answers", headings, rows, title=[*title, advice], choices=choices),
        Tab(
            "Spec",
            ("Section", "Text or requirement", "Limit", "Level", "Verified by"),
            _spec_rows(spec),
            title=[f"{spec.title}, version {spec_version}"],
        ),
    ]
    if gates:
        listed = [
            (f"{gate.number}. {gate.title}", level, gate.question, "\n".join(gate.evidence))
            for gate, level in gates
        ]
        tabs.append(Tab("Gates", ("Gate", "Level", "What we ask", "Evidence to send"), listed))
    return sheets.write_xlsx(*tabs)


def _question_rows(bank: Bank, spec: Spec) -> Iterator[Sequence[str]]:
    for number, question in enumerate(bank.questions, start=1):
        heading = f"{number}. {question.title}\n{question.text}"
        for part in question.parts:
            wanted = spec.requirement(part.requirement)
            # An empty text, and not None, makes the cell keep "85%" or "1,250" as it is typed.
            yield heading, part.label, "", _how(part), wanted.limit if wanted else "", part.key
            heading = ""


def _how(part: Part) -> str:
    if part.options:
        many = "Any of these, with semicolons between" if part.kind == Kind.CHOICES else "One of"
        return f"{many}: {'; '.join(part.options)}"
    how = HOW.get(part.kind, "A number")
    return f"{how} ({part.unit_label})" if part.unit else how


def _spec_rows(spec: Spec) -> Iterator[Sequence[str]]:
    if spec.summary:
        yield "Summary", spec.summary
    for section in spec.sections:
        yield section.heading, section.text
        for item in section.requirements:
            yield "", item.label, item.limit, item.level.label, item.verification


def read(table: sheets.Table, bank: Bank, settled: Mapping[str, str]) -> FilledWorkbook:
    """`settled` holds the replies to earlier `sheets.Ambiguous` questions."""
    rows = {row["key"]: row for row in table.rows if row["key"]}
    said = {key: str(row["answer"]) for key, row in rows.items() if row["answer"] is not None}
    currency = said.get(CURRENCY, "").upper()
    if not re.fullmatch("[A-Z]{3}", currency):
        raise SheetError("The row Currency needs the code of the prices' currency, such as USD.")
    known = {CURRENCY, REFERENCE, VERSION, *(part.key for part in bank.parts)}
    faults = [
        Fault(row.number, "Key", f"No question has the key “{row['key'] or ''}”.")
        for row in table.rows
        if row["answer"] is not None and row["key"] not in known
    ]
    values: dict[str, str | list[str]] = {}
    withheld = []
    for question in bank.questions:
        for part in (part for part in question.parts if part.key in said):
            row = rows[part.key]
            if fold(said[part.key]) == fold(WITHHELD):
                withheld.append(question.key)
                continue
            is_capture = part.key.startswith("capture_rate")
            unit = said.get("price_basis", "") if is_capture else part.unit_label
            try:
                if value := _Cell(row, part, settled).value(currency, unit):
                    values[part.key] = part.clean(value)
            except ValueError as error:
                faults.append(Fault(row.number, part.label, str(error)))
            except sheets.Ambiguous:
                raise
            except SheetError as error:
                faults += [Fault(row.number, part.label, fault.message) for fault in error.faults]
    if faults:
        raise SheetError.from_faults(faults)
    if not values and not withheld:
        raise SheetError("No question is answered. Is this the workbook that the vendor filled in?")
    version = re.fullmatch(r"(\d{1,6})(\.0)?", said.get(VERSION, ""))
    answers = Answers(currency=currency, values=values, withheld=withheld).checked(bank)
    return FilledWorkbook(answers, said.get(REFERENCE), int(version[1]) if version else None)


@dataclass(frozen=True)
class _Cell:
    row: sheets.Row
    part: Part
    settled: Mapping[str, str]

    def value(self, currency: str, charged: str) -> str | list[str] | None:
        """None where the cell says that nothing is stated, such as with a dash."""
        part, text = self.part, str(self.row["answer"])
        if fold(text) in ("na", "notstated") or not text.strip("-–—"):
            return text if text in part.options else None
        match part.kind:
            case Kind.PERCENTAGE:
                # Named so, a bare 0.9 is asked about: it may be 90% or 0.9%.
                share = self._parse("share", name=f"{part.label}, as a percentage")
                return None if share is None else plain(share * 100)
            case Kind.NUMBER:
                number = self._parse("number", units={part.unit: 1} if part.unit else {})
                return None if number is None else plain(number)
            case Kind.MONEY:
                money = self._parse("money")
                if money and isinstance(self.row["answer"], FormattedAmount):
                    _require_format(money, currency)
                return None if money is None else _amount(money, currency, charged)
            case Kind.YES_NO:
                return {True: YES, False: NO}.get(self._parse("boolean"))
            case Kind.CHOICES:
                return self._several(self._parse("text"))
            case Kind.FILE:
                return None
        return self._parse("text")

    def _parse(self, kind: Any, name: str = "", **options: Any) -> Any:
        column = Column(name or self.part.label, kind, blank=True, **options)
        return sheets.parse(self.row["answer"], column, row=self.row.number, answers=self.settled)

    def _several(self, text: str) -> list[str]:
        whole = {option.casefold() for option in self.part.options}
        pieces = [piece.strip() for piece in re.split("[;\n]", text)]
        split = [[piece] if piece.casefold() in whole else piece.split(",") for piece in pieces]
        return [item.strip() for items in split for item in items if item.strip()]


def _require_format(money: sheets.Money, currency: str) -> None:
    if not money.may_be_in(currency):
        raise ValueError(
            f"This cell is formatted as {money.currency}, but the row Currency says {currency}."
        )


def _amount(money: sheets.Money, currency: str, charged: str) -> str:
    """A cell may repeat the currency and the unit, but never contradict them."""
    if not money.may_be_in(currency):
        raise ValueError(f"This is in {money.currency}, but the row Currency says {currency}.")
    per = {"h": "hour", "hr": "hour"}.get(money.per or "", money.per)
    if per and per not in fold(charged):
        asked = f"“{charged}”" if charged else "as one amount"
        raise ValueError(f"This is priced per {per}, but the row is charged {asked}.")
    return plain(money.amount)


Filled = FilledWorkbook
