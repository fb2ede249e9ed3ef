"""Reading a PDF as its recipients would: with poppler, and with `tengate verify`."""

import json
import shutil
import subprocess
import tempfile
from io import BytesIO
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from cryptography.hazmat.primitives.serialization import Encoding
from pypdf import PdfReader, PdfWriter

from decisions.exports import keys, printing, verifier
from decisions.rules import seal, verification
from tengate.cli import main
from tests.needs import missing

SAMPLE = Path(__file__).parent / "sample"
SCHEMA = Path(__file__).parents[2] / "docs" / "record-1.schema.json"


def poppler(tool, pdf, *options, then=()):
    if not shutil.which(tool):
        missing(f"poppler's {tool} is not on PATH")
    with tempfile.NamedTemporaryFile(suffix=".pdf") as file:
        file.write(pdf)
        file.flush()
        command = [tool, *options, file.name, *then]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def pages(pdf):
    """Each page's words, on one line."""
    text = poppler("pdftotext", pdf, "-raw", then=["-"])
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def attached(pdf):
    return {name: json.loads(f[0]) for name, f in PdfReader(BytesIO(pdf)).attachments.items()}


def sealed_page():
    writer, target = PdfWriter(), BytesIO()
    writer.add_blank_page(100, 100)
    writer.write(target)
    return printing.sealed(target.getvalue(), keys.load(), reason="Test")


def trusting(*certificates):
    return seal.certificates(b"".join(each.public_bytes(Encoding.PEM) for each in certificates))


def verify(pdf, trust):
    """The command's exit code, its three answers, and its faults."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "record.pdf").write_bytes(pdf)
        options = ["--trust", str(trust)] if trust else []
        result = CliRunner().invoke(main, ["verify", "--json", str(path), *options])
    found = json.loads(result.stdout)
    return (
        result.exit_code,
        [found[k] for k in ("intact", "trusted", "recomputed")],
        found["faults"],
    )


def verify_here(pdf, trust):
    """As `verify`, in this process, for a test that has changed the rules."""
    with mock.patch.object(verifier, "run", _run_here):
        return verify(pdf, trust)


def _run_here(pdf, trust, **limits):
    trusted = [each for path in trust for each in seal.certificates(path.read_bytes())]
    return verification.verify(pdf.read_bytes(), trusted)


GOOD = (0, [True, True, True], [])
