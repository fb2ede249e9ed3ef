"""A long trail and a padded record, each under a cap on memory and time."""

import json
import re
import subprocess
import sys

import pytest
from django.core.files import File

from decisions.rules import seal
from decisions.services import verification
from tests.decisions import pdfs

RECORD = (pdfs.SAMPLE / "record.pdf").read_bytes()


def test_a_trail_of_20000_entries_is_exported_whole_in_bounded_memory(tmp_path):
    target = tmp_path / "trail.pdf"
    command = [sys.executable, "-m", "tests.trials.limits.long_trail", "20000", target]

    done = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=600)

    print(taken := json.loads(done.stdout))
    assert taken["pdf"]["peak_mb"] < 600
    printed = re.findall(r"judged gate (\d+)", " ".join(pdfs.pages(target.read_bytes())))
    assert printed == [str(index) for index in range(20_000)]
    assert pdfs.verify(target.read_bytes(), target.with_suffix(".pem")) == pdfs.GOOD


@pytest.mark.parametrize("ending", [b"", b"\n%%EOF\n", RECORD[-40:]], ids=["none", "eof", "own"])
def test_a_record_with_190_mb_appended_is_answered_well_within_the_limit(
    ending, cast, tmp_path, monkeypatch
):
    monkeypatch.setattr(verification, "SECONDS", 15)
    (padded := tmp_path / "padded.pdf").write_bytes(RECORD + b"x" * 190_000_000 + ending)

    with padded.open("rb") as upload:
        assert verification.check(cast.viewer, File(upload)).findings.faults == [seal.ADDED]
    padded.unlink()
