"""Against the kept sample, which every later version must still verify."""

import json
import os
import subprocess
import sys
import zlib
from copy import deepcopy
from io import BytesIO

import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile
from pypdf import PdfWriter
from pypdf.generic import NameObject

from core import pdf
from core.errors import DomainError
from core.models import User
from core.rules import versions
from decisions.exports import keys, printing
from decisions.rules import recompute
from decisions.rules.snapshot import Snapshot
from decisions.services import verification
from tengate.cli import main
from tests.decisions import pdfs
from tests.decisions.pdfs import SCHEMA

RECORD = (pdfs.SAMPLE / "record.pdf").read_bytes()
ATTACHED = pdfs.attached(RECORD)
TRUST = pdfs.SAMPLE / "certificates.pem"
CHANGED = "The file was changed after it was sealed."
ADDED = "Something was added to the file, or taken from it, after it was sealed."


def test_the_kept_sample_verifies_without_django_or_a_data_folder(tmp_path):
    script = (
        "import atexit, sys; from tengate.cli import main; "
        "atexit.register(lambda: print('django' in sys.modules)); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "verify", pdfs.SAMPLE / "record.pdf", "--trust", TRUST],
        env=os.environ | {"TENGATE_DATA_DIR": str(tmp_path / "data")},
        capture_output=True,
        text=True,
    )

    assert (done.returncode, done.stderr) == (0, "")
    answers = [line.split()[:2] for line in done.stdout.splitlines() if "  yes " in line]
    assert answers == [["Intact", "yes"], ["Trusted", "yes"], ["Recomputed", "yes"]]
    assert done.stdout.endswith("False\n")
    assert not (tmp_path / "data").exists()


def with_byte_changed(at):
    return RECORD[:at] + (b"2" if RECORD[at : at + 1] == b"1" else b"1") + RECORD[at + 1 :]


def retitled():
    writer, target = PdfWriter(BytesIO(RECORD), incremental=True), BytesIO()
    writer.add_metadata({"/Title": "Another title"})
    writer.write(target)
    assert target.getvalue().startswith(RECORD)
    return target.getvalue()


SIGNATURE = RECORD.rindex(b"/Contents <") + len(b"/Contents <")


def with_longer_envelope():
    """The signature's own bytes are not signed. This one takes in two bytes of its padding."""
    start, end = SIGNATURE + 4, SIGNATURE + 8
    return RECORD[:start] + b"%04X" % (int(RECORD[start:end], 16) + 2) + RECORD[end:]


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda: with_byte_changed(2000), CHANGED),
        (with_longer_envelope, CHANGED),
        (lambda: with_byte_changed(RECORD.index(b">", SIGNATURE) - 1), CHANGED),
        (lambda: RECORD + b"\n", ADDED),
        (lambda: RECORD + b"x" * 5000 + b"\n%%EOF\n", ADDED),
        (retitled, ADDED),
        (lambda: RECORD[: RECORD.index(b"%%EOF") + 6], "The file has no seal."),
        (lambda: RECORD[:-900], "The file is damaged or cut short, so its seal cannot be read."),
    ],
    ids=["page", "envelope", "padding", "appended", "junk", "incremental", "unsigned", "cut"],
)
def test_a_file_that_is_not_as_sealed_is_refused(damage, fault):
    assert pdfs.verify(damage(), TRUST) == (1, [False, False, False], [fault])


def test_a_record_sealed_by_another_key_is_untrusted(own_key):
    assert pdfs.verify(RECORD, keys.certificate_path()) == (1, [True, False, True], [])
    assert pdfs.verify(RECORD, None) == (1, [True, False, True], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_certificates_are_read_as_windows_saves_them(encoding, tmp_path):
    (saved := tmp_path / "saved.pem").write_text(TRUST.read_text(), encoding, newline="\r\n")

    assert pdfs.verify(RECORD, saved) == pdfs.GOOD


def edited(path, value):
    """The sample's attachments, with one value of its snapshot changed."""
    files = deepcopy(ATTACHED)
    *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    place = files["snapshot.json"]
    for step in steps:
        place = place[step]
    place[last] = value
    return {name: json.dumps(data).encode() for name, data in files.items()}


def test_a_correctly_sealed_record_whose_total_is_wrong_is_not_recomputed(own_key):
    files = edited("content.basis.scoring.offers.0.total", "88.8")
    attachments = [pdf.Attachment(name, "", data) for name, data in files.items()]
    drawn = pdf.render("pdf/base.html", {}, attachments=attachments)

    code, answers, faults = pdfs.verify(
        printing.sealed(drawn, keys.load(), reason="Test"), keys.certificate_path()
    )

    assert (code, answers) == (1, [True, True, False])
    assert "Arcline Robotics: the total does not follow from the marks." in faults


ROWS = ATTACHED["snapshot.json"]["content"]["requirements"]["rows"]
KEYS = [row["requirement"]["key"] for row in ROWS]
YIELD = f"content.requirements.rows.{KEYS.index('usable_yield')}"
ROW = "the row for “Usable-hour yield” does not recompute"


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        ("content.proposal.reason", "Another", "The content is not what the approvers signed."),
        ("content.order.total", "60000", "The total of the award does not follow from its terms."),
        ("content.basis.offers.0.judgements.0.result", "fail", "the gates does not follow"),
        ("content.basis.offers.1.costing.cost.total", "1", "the cost does not follow"),
        ("content.basis.offers.1.answers.values.capture_rate", "1", "the cost does not follow"),
        ("content.basis.offers.2.costing.quote.usable_yield", "0.9", "the pilot that counts"),
        ("content.basis.offers.2.costing.quote.yield_source", "delivered", "the pilot that counts"),
        ("content.departures", {"rank_justification": "None"}, "The stated departures"),
        ("content.requirements.rows", [], "does not cover the spec and the offers"),
        (f"{YIELD}.traces.2.contradicted_by", [], f"Corvid Data: {ROW}"),
        (f"{YIELD}.traces.2.pilot.value", "71", f"Corvid Data: {ROW}"),
        (f"{YIELD}.traces.3.claim.meets", True, f"Dunlin Teleoperation: {ROW}"),
        (f"{YIELD}.traces.0.contract.value", "95", f"Arcline Robotics: {ROW}"),
        ("signatures.0.at", "2020-01-01T00:00:00Z", "The signature of Approver is not in"),
        ("signatures.0.comment", "Gladly", "The signature of Approver is not in"),
        ("signatures", [], "Not every approver who was asked has signed."),
        ("content.basis.scoring.offers.1.rank", 1, "the rank does not follow"),
        ("content.basis.pilots.attempts.1.result.verdict", "pass", "recomputes as fail"),
        ("content.rules", versions.LATEST + 1, "later version of Tengate"),
        ("signatures.0.signer.id", 999, "The signature of Approver is not in the audit chain."),
        ("signatures", [], "Nobody but the decision's author has signed."),
        ("chain.head", "0" * 64, "The audit chain does not end in the stated hash."),
        ("content", None, "The attached inputs cannot be used"),
    ],
)
def test_each_result_is_recomputed_from_the_inputs(path, value, fault):
    assert fault in " ".join(recompute.faults(edited(path, value)))


def test_input_that_cannot_be_used_gets_one_message(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Not a PDF")
    record = str(pdfs.SAMPLE / "record.pdf")

    results = [
        CliRunner().invoke(main, ["verify", "--json", *arguments])
        for arguments in ([str(notes)], [record, "--trust", str(notes)])
    ]

    assert [(each.exit_code, each.stdout, each.stderr) for each in results] == [
        (2, "", f"Error: {notes}: This is not a PDF.\n"),
        (2, "", f"Error: {notes}: This file holds no certificate.\n"),
    ]


def test_checking_an_upload_stops_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(verification, "SECONDS", 0.01)

    with pytest.raises(DomainError) as caught:
        verification.check(User(), ContentFile(RECORD, "record.pdf"))

    assert caught.value.message == "Checking was stopped at the limit of 0.01 seconds."


def test_a_file_that_unpacks_past_the_memory_limit_is_refused_by_name(own_key, tmp_path):
    writer, target = PdfWriter(), BytesIO()
    writer.add_blank_page(100, 100)
    writer.add_attachment("snapshot.json", b"")
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(bytes(10**6)) for _ in range(300)) + packer.flush()
    file = writer.root_object["/Names"]["/EmbeddedFiles"]["/Names"][1].get_object()
    file[NameObject("/UF")] = file["/F"]
    file["/EF"]["/F"].set_data(packed)
    file["/EF"]["/F"][NameObject("/Filter")] = NameObject("/FlateDecode")
    writer.write(target)
    sealed = printing.sealed(target.getvalue(), keys.load(), reason="Test")
    (bomb := tmp_path / "bomb.pdf").write_bytes(sealed)

    result = CliRunner().invoke(main, ["verify", "--max-memory-mb", "250", str(bomb)])

    refusal = f"Error: {bomb}: Checking was stopped at the limit of 250 MB of memory.\n"
    assert (result.exit_code, result.stderr) == (2, refusal)


def test_the_published_schema_is_that_of_the_code():
    assert json.loads(SCHEMA.read_text()) == Snapshot.model_json_schema(mode="serialization")
