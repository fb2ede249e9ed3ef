import csv
import json

import openpyxl
import pytest
from click.testing import CliRunner

from tengate.commands.pilot import command

EPISODES = "episode_id;duration_s;usable\n"


def test_the_sample_sheets_give_their_known_results(recordings):
    folder = recordings.parent / "sheets"
    flags = [f"--{name}={folder / name}.csv" for name in ("episodes", "labels", "trials")]
    result = CliRunner().invoke(command, [*flags, "--json"])
    data = json.loads(result.stdout, parse_float=lambda text: round(float(text), 3))
    assert (result.exit_code, data["verdict"], data["yield"]["value"]) == (1, "fail", 0.84)
    for key, figures in (
        ("label_accuracy", [0.973, 0.933, 0.99]),
        ("policy_delta", [0.2, 0.02, 0.364]),
    ):
        assert [data[key][part] for part in ("value", "low", "high")] == figures


@pytest.mark.parametrize(
    ("flag", "text", "code", "words"),
    [
        ("episodes", EPISODES, 1, "No hours are recorded."),
        ("episodes", EPISODES + "a;10;no", 1, "Pilot: fail."),
        ("episodes", EPISODES + "a;1;yes\na;1;yes", 2, "Row 3, episode_id: “a” is already"),
        ("episodes", EPISODES + "a;-1;yes", 2, "Row 2, duration_s: “-1” is below 0."),
        ("episodes", EPISODES + "a;1,234;yes", 2, "--answer decimal=comma"),
        ("labels", "id,vendor_label,audit_label\n1,Ｌift.,lift\n2,-1,1", 1, "50.00%"),
        ("trials", "policy,success\ncandidate,1", 1, "Policy success delta is not measured."),
        ("trials", "policy,success,pair\ncandidate,1,a\nbaseline,0,b", 2, "Row 2, pair:"),
        ("trials", "policy,success,pair\ncandidate,1,a\nbaseline,0,a", 1, "mid-p 0.5000"),
    ],
)
def test_thin_or_bad_evidence_never_passes(tmp_path, flag, text, code, words):
    (tmp_path / "sheet").write_text(text)
    result = CliRunner().invoke(command, [f"--{flag}", str(tmp_path / "sheet")])
    assert result.exit_code == code
    assert words in result.output


#: Separator, encoding, decimal mark, and the words for true and false.
LOCALES = {
    "German": (";", "cp1252", ",", "WAHR", "FALSCH"),
    "French, as UTF-8": (";", "utf-8-sig", ",", "VRAI", "FAUX"),
    "Spanish": (";", "cp1252", ",", "VERDADERO", "FALSO"),
    "Russian": (";", "cp1251", ",", "ИСТИНА", "ЛОЖЬ"),
    "Polish": (";", "cp1250", ",", "PRAWDA", "FAŁSZ"),
    "Japanese": (",", "cp932", ".", "TRUE", "FALSE"),
    "Dutch, as Unicode text": ("\t", "utf-16", ",", "WAAR", "ONWAAR"),
    "workbook": None,
}


@pytest.mark.parametrize("locale", LOCALES)
def test_the_sample_sheets_give_the_same_as_excel_saves_them(recordings, tmp_path, locale):
    def judged(paths, *answers):
        flags = [f"--{name}={path}" for name, path in paths.items()]
        return CliRunner().invoke(command, [*flags, *answers, "--json"]).stdout

    names = ("episodes", "labels", "trials")
    plain = {name: recordings.parent / "sheets" / f"{name}.csv" for name in names}
    saved = {name: tmp_path / f"{name}.{'csv' if LOCALES[locale] else 'xlsx'}" for name in names}
    for name in names:
        rows = [list(map(typed, row)) for row in csv.reader(plain[name].read_text().splitlines())]
        save(rows, saved[name], LOCALES[locale])

    # The words for true and false are all that is not ASCII here: too little to tell these two by.
    told = [f"--answer=encoding={LOCALES[locale][1]}"] if locale in ("Russian", "Polish") else []
    assert judged(saved, *told) == judged(plain)


def typed(cell):
    return float(cell) if cell.isdecimal() else {"yes": True, "no": False}.get(cell, cell)


def save(rows, path, locale):
    if locale is None:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
        return
    separator, encoding, mark, true, false = locale

    def shown(cell):
        if isinstance(cell, bool):
            return true if cell else false
        return f"{cell:.2f}".replace(".", mark) if isinstance(cell, float) else cell

    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(map(shown, row) for row in rows)
