"""Every workbook that Tengate exports, opened by a real spreadsheet program."""

import shutil
import subprocess

import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from procurement.models import Purchase, Vendor
from sheets import XLSX_TYPE
from tengate.cli import main
from tests.access.test_routes import TABLE, Visitor, quick_pdfs  # noqa: F401
from tests.inspection import deliveries
from tests.needs import missing

pytestmark = pytest.mark.django_db

FORMULA = "=1+1 Größe 数据"


def downloads(world):
    """By route. The table of routes is complete, so a new export is found without being listed."""
    visitors = {role: Visitor(world, role) for role in ("lead", "vendor")}
    for route, method, scene, allowed in TABLE:
        for role, visitor in visitors.items():
            if method == "GET" and allowed[role] == "ok":
                response = visitor.send(route, method, scene)
                if response.get("Content-Type") == XLSX_TYPE:
                    yield route.replace(":", "-"), response.body
                break


def cells(path):
    with CalamineWorkbook.from_path(path) as book:
        tabs = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    return {
        (name, row, column): cell
        for name, rows in tabs.items()
        for row, values in enumerate(rows)
        for column, cell in enumerate(values)
    }


def test_libreoffice_finds_the_same_tabs_and_cells_in_every_workbook(world, tmp_path):
    office = shutil.which("soffice") or missing("LibreOffice's soffice is not on PATH")
    offer = Purchase.objects.get(pk=world.scenes["decision"]["purchase_id"]).offers.first()
    Vendor.objects.filter(pk=offer.vendor_id).update(name=FORMULA)
    for name, content in downloads(world):
        (tmp_path / f"{name}.xlsx").write_bytes(content)
    folder = deliveries.delivery(tmp_path / "delivery", episodes=2)
    arguments = ["inspect", str(folder), "--no-video", "--sheet", str(tmp_path / "inspect.xlsx")]
    CliRunner().invoke(main, arguments, catch_exceptions=False)
    workbooks = sorted(tmp_path.glob("*.xlsx"))
    assert {path.stem.removeprefix("api-") for path in workbooks} >= {
        "bank_sheet",
        "comparison_workbook",
        "delivery_report_sheet",
        "inspect",
        "portal_report_sheet",
        "questions_sheet",
        "ranking_workbook",
        "rfp_workbook",
        "trail_sheet",
    }

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved"]
    subprocess.run([office, profile, *convert, *workbooks], check=True, capture_output=True)

    for path in workbooks:
        # LibreOffice saves fifteen digits.
        expected = {
            place: pytest.approx(cell, rel=1e-13) if isinstance(cell, float) else cell
            for place, cell in cells(path).items()
        }
        assert cells(tmp_path / "saved" / path.name) == expected, path.name
    assert FORMULA in cells(tmp_path / "saved" / "comparison_workbook.xlsx").values()
