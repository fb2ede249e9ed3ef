"""Keep what this version promises, in a folder of its name: `python -m tests.releases.keep`.

docs/releases.md says when to run it. It adds what the folder lacks and replaces nothing.
"""

import gzip
import json
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import django

from tests.decisions.make_sample import open_scratch_workspace
from tests.recovery.make_sample import HASHERS, stated_version


def keep_surface(release):
    from tests.releases import json_outputs, python_names, surface

    with tempfile.TemporaryDirectory() as scratch:
        outputs = json_outputs.offline(Path(scratch)) | json_outputs.on_a_workspace(Path(scratch))
    found = surface.commands() | surface.printed_keys(outputs) | surface.settings()
    found |= surface.tasks() | surface.routes() | surface.api(surface.openapi()) | surface.events()
    surface.write(release, found | python_names.present())


def keep_workspace(release):
    from django.apps import apps
    from django.conf import settings
    from django.db import connection
    from django.test.utils import setup_test_environment

    from core.models import Job
    from procurement.models import SpecVersion
    from tengate.recovery import backup, states
    from tests.releases import answers, example, tables
    from training.models import Probe

    setup_test_environment()
    settings.PASSWORD_HASHERS = HASHERS
    known = example.fill()
    assert not (failed := list(Job.objects.exclude(error="").values("task", "error"))), failed
    models = {each._meta.label_lower: each for each in apps.get_models(include_auto_created=True)}
    rows = {label: each._base_manager.count() for label, each in states.carried(models).items()}
    if unfilled := tables.unfilled(rows):
        sys.exit(f"Add a row to the example, or a reason to tables.py, for: {' '.join(unfilled)}")
    said = json.dumps(answers.gather(known["token"]), indent=1)
    (release / "answers.json.gz").write_bytes(gzip.compress(said.encode()))
    (release / "known.json").write_text(json.dumps(known, indent=1) + "\n")
    spec = SpecVersion.objects.get(purchase__decisions=known["decision"])
    exports = {
        "spec.yaml": f"purchases/{spec.purchase_id}/spec/versions/{spec.number}/yaml/",
        "acceptance.json": f"deliveries/{Probe.objects.get().delivery_id}/acceptance/",
    }
    for name, path in exports.items():
        reply = answers.api(known["token"]).get(f"/api/v1/{path}")
        assert reply.status_code == 200, path
        (release / name).write_bytes(reply.getvalue())
    (release / "runners.yaml").write_bytes(settings.RUNNERS_FILE.read_bytes())
    backup.write(release / "backup.zip", overwrite=True)
    # Closing moves the write-ahead log into the database's file.
    connection.close()
    with ZipFile(release / "data.zip", "w", ZIP_LZMA) as archive:
        for path in sorted(settings.DATA_DIR.rglob("*")):
            archive.write(path, path.relative_to(settings.DATA_DIR))


def keep_methods(release):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from decisions.rules.snapshot import RULES
    from tests.releases import methods

    kept = json.dumps({"rules": RULES, "cases": methods.record()}, indent=1, ensure_ascii=False)
    (release / "methods.json.gz").write_bytes(gzip.compress(kept.encode()))


def keep_first_fields():
    """A document that is listed already keeps its line, or its hashes would change."""
    from core.documents import Document
    from tests.releases import python_names

    python_names.present()
    target = Path(__file__).parents[2] / "core/first_fields.json"
    fields = {each.__name__: list(each.model_fields) for each in Document.__subclasses__()}
    fields |= json.loads(target.read_text())
    lines = [f' "{name}": {json.dumps(fields[name])}' for name in sorted(fields)]
    target.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main():
    release = Path(__file__).with_name(stated_version())
    release.mkdir(exist_ok=True)
    open_scratch_workspace()
    keep_first_fields()
    if not (release / "methods.json.gz").exists():
        # It runs pytest, which takes over Django's set-up and writes to the data folder.
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            apart.submit(keep_methods, release).result()
    if not (release / "surface.txt").exists():
        keep_surface(release)
    if not (release / "data.zip").exists():
        keep_workspace(release)


if __name__ == "__main__":
    main()
