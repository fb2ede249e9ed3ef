"""What each command prints with `--json`, from real runs."""

from tests.decisions.pdfs import SAMPLE
from tests.inspection import deliveries
from tests.pilots import build
from tests.system.installation import Workspace


def _run(workspace, *arguments):
    done = workspace.run(*arguments, "--json")
    assert done.returncode in (0, 1), done.stderr
    assert done.stdout, done.stderr
    return done.stdout


def offline(folder):
    workspace, sheets = Workspace(folder), []
    (folder / "quotes.csv").write_text("vendor,rate,yield\nArcline,40,90%\n")
    for sheet in (build.episodes_sheet(), build.labels_sheet(), build.trials_sheet()):
        (folder / sheet.name).write_bytes(sheet.read())
        sheets += [f"--{sheet.name.removesuffix('.csv')}", sheet.name]
    trust = ("--trust", SAMPLE / "certificates.pem")
    return {
        "cost": _run(workspace, "cost", "quotes.csv"),
        "inspect": _run(workspace, "inspect", deliveries.delivery(folder / "batch"), "--jobs", 1),
        "pilot": _run(workspace, "pilot", *sheets, "--loader-days", 1),
        "verify": _run(workspace, "verify", SAMPLE / "record.pdf", *trust),
    }


def on_a_workspace(folder):
    workspace, other = Workspace(folder), Workspace(folder / "other")
    other.folder.mkdir()
    found = {
        "demo": _run(workspace, "demo"),
        "backup": _run(workspace, "backup", "backup.zip"),
        "restore": _run(other, "restore", folder / "backup.zip"),
    }
    # So that the check has a fault to print.
    min(path for path in (folder / "data/files").rglob("*") if path.is_file()).unlink()
    return found | {"check": _run(workspace, "check", "--deliveries")}
