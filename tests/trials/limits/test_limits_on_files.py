"""At the default limits, a hostile file is refused by name, with little memory and work."""

import tarfile
import zipfile

import pytest

from tests.inspection import deliveries
from tests.system.installation import Workspace
from tests.trials.limits import bombs
from tests.trials.limits.bombs import MB
from tests.trials.memory import measured

HEADINGS = b"vendor,rate,yield"
#: Each is the file, the limit that it passes, and the megabytes that refusing it may take.
SHEETS = {
    "large": (lambda: bytes(60 * MB), "50,000,000 bytes", 200),
    "long": (lambda: HEADINGS + b"\nA,1,1" * 1_000_001, "1,000,000 rows", 400),
    "blank": (lambda: HEADINGS + b"\n" * (49 * MB), "3,000,000 rows", 500),
    "wide": (lambda: HEADINGS + b"," * (49 * MB), "16,384 columns", 300),
    "wide and long": (lambda: HEADINGS + b"," * 16_000 + b"\nA" * MB, "20,000,000 cells", 300),
    "one huge cell": (lambda: HEADINGS + b"\n" + b"A" * (49 * MB), "131,072 characters", 500),
    "padded xlsx": (bombs.padded, "500,000,000 bytes", 100),
    "far corner": (bombs.far_corner, "20,000,000 cells", 100),
    "shared text": (lambda: bombs.one_text_many_times(10_000), "200,000,000 bytes", 1000),
    "more shared text": (lambda: bombs.one_text_many_times(MB), "bytes of memory", 1000),
    "repeated ods": (lambda: bombs.repeated_ods(MB, 90), "bytes of memory", 1000),
    "endless ods": (lambda: bombs.repeated_ods(MB, 16_000), "20,000,000 cells", 100),
}
ARCHIVES = {
    "zip of 60 GB": (lambda: bombs.overlapping_zip(6000, 10 * MB), "50,000,000,000 bytes", 200),
    "zip of 3 million": (lambda: bombs.overlapping_zip(3 * MB, 1), "500,000 files", 300),
    "bzip2 zip": (lambda: bombs.zipped({"a": bytes(MB)}, zipfile.ZIP_BZIP2), "Deflate", 200),
    "deep zip": (lambda: bombs.zipped({"a/" * 900 + "a": b""}), "100 levels", 200),
    "tar of 60 GB": (lambda: bombs.tar(tarfile.REGTYPE, 6 * 10**10), "50,000,000,000 bytes", 200),
    "bzip2 tar": (lambda: bombs.bzip2_tar(tarfile.REGTYPE, 10**11), "50,000,000,000 bytes", 200),
    "long name": (lambda: bombs.tar(tarfile.GNUTYPE_LONGNAME, 10**9), "1,000,000 bytes", 200),
    "pax header": (lambda: bombs.tar(tarfile.XHDTYPE, 10**9), "1,000,000 bytes", 200),
}


@pytest.mark.parametrize("case", [*SHEETS, *ARCHIVES])
def test_a_bomb_is_refused(tmp_path, case):
    make, limit, megabytes = (SHEETS | ARCHIVES)[case]
    (file := tmp_path / "upload").write_bytes(make())

    done = measured(Workspace(tmp_path), "cost" if case in SHEETS else "inspect", file)

    assert (done.status, limit in done.output) == (2, True), done.output
    assert done.megabytes < megabytes
    assert done.processor_seconds < 10


def test_a_huge_frame_is_refused_before_it_is_decoded(tmp_path):
    folder = deliveries.delivery(tmp_path / "delivery", episodes=1)
    usual = measured(Workspace(tmp_path), "inspect", folder, "--json")
    bombs.video(next(folder.rglob("*.mp4")), 12_000, 9_000)

    done = measured(Workspace(tmp_path), "inspect", folder, "--json")

    assert (done.status, "8,192 pixels a side" in done.output) == (1, True), done.output
    assert done.megabytes < usual.megabytes + 50


def test_the_offline_commands_take_the_limits_on_sheets_from_the_same_variables(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.env["TENGATE_MAX_SHEET_ROWS"] = "2"
    (sheet := tmp_path / "quotes.csv").write_bytes(HEADINGS + b"\nA,1,1" * 3)

    assert "limit of 2 rows" in workspace.run("cost", sheet).stderr
