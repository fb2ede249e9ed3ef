"""Writes each proposal in its own format, reads it back, and compares with its labels.

A model wrote the proposals and their labels. In `text`, a line with ` | ` is a row of a table.
`answers` has every answer that the text states, apart from free text.
"""

import csv
import html
import io
from dataclasses import dataclass, field
from email.message import EmailMessage
from itertools import groupby
from pathlib import Path

import yaml

from procurement.rules.proposals.suggestions import suggest
from procurement.rules.proposals.vocabulary import Vocabulary
from procurement.rules.questions import Bank
from sheets import document_process

HERE = Path(__file__).parent
DATA = HERE.parents[1] / "procurement" / "data"
FITTED = ("first", "second", "third", "fourth")
#: It shows how new wording fares, for as long as no rule is written for it.
HELD_OUT = "fifth"
SETS = (*FITTED, HELD_OUT)


@dataclass
class Rates:
    stated: int = 0
    right: int = 0
    suggested: int = 0
    wrong: int = 0
    faults: list[str] = field(default_factory=list)


def written(text, kind, columns=1):
    rows = [[cell.strip() for cell in line.split("|")] for line in text.splitlines()]
    runs = [(wide, list(run)) for wide, run in groupby(rows, lambda row: len(row) > 1)]
    saved = io.BytesIO()
    if kind == "pdf":
        import weasyprint

        style = f"<style>body {{ columns: {columns} }}</style>" if columns > 1 else ""
        return weasyprint.HTML(string=style + _html(runs)).write_pdf()
    if kind == "eml":
        message = EmailMessage()
        message["From"], message["Subject"] = "sales@example.com", "Our proposal"
        message.set_content(*((_html(runs), "html") if "|" in text else (text,)))
        return message.as_bytes()
    if kind == "docx":
        import docx

        document = docx.Document()
        for is_table, run in runs:
            table = document.add_table(0, len(run[0])) if is_table else None
            for row in run:
                if not is_table:
                    document.add_paragraph(row[0])
                    continue
                for cell, value in zip(table.add_row().cells, row, strict=True):
                    cell.text = value
        document.save(saved)
    elif kind == "xlsx":
        import xlsxwriter

        with xlsxwriter.Workbook(saved, {"strings_to_numbers": True}) as book:
            tab = book.add_worksheet("Quote")
            for number, row in enumerate(rows):
                tab.write_row(number, 0, row)
    elif kind == "csv":
        lines = io.StringIO()
        csv.writer(lines, delimiter=";").writerows(rows)
        return lines.getvalue().encode()
    return saved.getvalue() or text.encode()


def _html(runs):
    parts = ["<style>td { padding: 2px 12px }</style>"]
    for is_table, run in runs:
        tag = "td" if is_table else "p"
        lines = ["".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) for row in run]
        parts += [f"<table><tr>{'<tr>'.join(lines)}</table>"] if is_table else lines
    return "".join(parts)


def proposals(name):
    return yaml.load((HERE / f"{name}.yaml").read_bytes(), yaml.BaseLoader)


def measure(name):
    bank = Bank.from_yaml((DATA / "questions" / "default.yaml").read_bytes())
    words = Vocabulary.from_data(yaml.safe_load((DATA / "proposal_words.yaml").read_bytes()))
    numeric, rates = {part.key for part in bank.parts if part.kind.is_numeric}, Rates()
    for proposal in proposals(name):
        file, wanted = proposal["file"], proposal["answers"]
        saved = written(proposal["text"], file.split(".")[1], int(proposal.get("columns", 1)))
        contents = document_process.read(saved, file)
        found = {item.key: item for item in suggest(contents.blocks, bank, words).suggestions}
        rates.suggested += len(found)
        rates.stated += len(numeric & wanted.keys())
        for key, item in found.items():
            if item.value == wanted.get(key):
                rates.right += key in numeric
            else:
                rates.wrong += 1
                rates.faults.append(f"wrong in {file}: {key} = {item.value}, from “{item.quote}”")
        rates.faults += [f"missed in {file}: {k}" for k in wanted if k in numeric - found.keys()]
    return rates
