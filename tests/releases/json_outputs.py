"""What each command prints with `--json`, from real runs."""

import threading
from pathlib import Path
from wsgiref.simple_server import make_server

from click.testing import CliRunner
from django.core.wsgi import get_wsgi_application

from core.models import User
from inspection.export.output_folder import MANIFEST
from procurement.selectors import defaults
from procurement.services import links
from tengate.cli import main
from tengate.demo.cast import NAMES
from tests.cast import Cast
from tests.decisions.pdfs import SAMPLE
from tests.inspection import deliveries, reaching
from tests.pilots import build
from tests.procurement.vendors import PASSPHRASE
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
    batch = deliveries.delivery(folder / "batch")
    return _training(workspace, folder) | {
        "cost": _run(workspace, "cost", "quotes.csv"),
        "inspect": _run(workspace, "inspect", batch, "--jobs", 1),
        "pilot": _run(workspace, "pilot", *sheets, "--loader-days", 1),
        "verify": _run(workspace, "verify", SAMPLE / "record.pdf", *trust),
    }


def _training(workspace, folder):
    """With the options and faults that add keys."""
    (folder / "spec.yaml").write_text(defaults.starter("teleoperated").to_yaml())
    lot = deliveries.delivery(
        folder / "lot",
        episodes=3,
        faults={2: "nan"},
        camera_lag_ms=66,
        labels=lambda number: {"operator": f"op-{number}"},
    )
    wrong = reaching.takes(200, 6, rig="B", reversed_gripper=True)
    reference, baseline, candidate = (
        reaching.written(folder / name, takes)
        for name, takes in {
            "reference": reaching.takes(0, 12),
            "baseline": reaching.takes(20, 3),
            "candidate": reaching.takes(100, 10, rig="A") + wrong,
        }.items()
    )
    own = ("--reference", reference, "--baseline", baseline)
    options = ("--fix-lag", "--hold-out", "operator=op-0", "--jobs", 1)
    return {
        "inspect --spec": _run(workspace, "inspect", lot, "--spec", "spec.yaml", "--jobs", 1),
        "export": _run(workspace, "export", lot, "set", *options),
        "export manifest": (folder / "set" / MANIFEST).read_text(),
        "probe": _run(workspace, "probe", candidate, *own, "--by", "rig"),
    }


def send(folder):
    """In a workspace's process, to a server of its own there. It starts sooner than `serve`."""
    cast = Cast(*(User.objects.create(name=key, email=f"{key}@sending.example") for key in NAMES))
    offer = build.planned(cast, build.offer(cast)).offer
    path = links.grant(actor=cast.lead, offer=offer).get_absolute_url()
    links.choose_passphrase(offer=offer, passphrase=PASSPHRASE)
    batch = deliveries.delivery(Path(folder, "sent"), episodes=1, cameras=())
    with make_server("127.0.0.1", 0, get_wsgi_application()) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        arguments = ["send", str(batch), f"http://127.0.0.1:{server.server_port}{path}", "--json"]
        variables = {"TENGATE_PASSPHRASE": PASSPHRASE, "no_proxy": "*", "NO_PROXY": "*"}
        done = CliRunner().invoke(main, arguments, env=variables, catch_exceptions=False)
        server.shutdown()
    assert done.exit_code == 0, done.output
    return done.stdout


def on_a_workspace(folder):
    workspace, other = Workspace(folder), Workspace(folder / "other")
    other.folder.mkdir()
    found = {
        "demo": _run(workspace, "demo"),
        "backup": _run(workspace, "backup", "backup.zip"),
        "restore": _run(other, "restore", folder / "backup.zip"),
        "send": other.python(f"from {__name__} import send; print(send({str(folder)!r}))"),
    }
    # So that the check has a fault to print.
    min(path for path in (folder / "data/files").rglob("*") if path.is_file()).unlink()
    return found | {"check": _run(workspace, "check", "--deliveries")}
