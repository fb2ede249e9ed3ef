"""Backups between real installations: under load, across databases and versions, and at size."""

import json
import os
import shutil
import sqlite3
import subprocess
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from zipfile import ZipFile

import boto3
import pytest

import core.migrations
from tests.needs import missing
from tests.recovery.contents import files_under
from tests.servers import S3_KEYS, s3_server, wait_for
from tests.system.installation import Workspace, empty_workspace
from tests.trials.memory import measured

DATABASES = ("sqlite", "postgresql")
TEST_CLIENT = "import json; from django.conf import settings; settings.ALLOWED_HOSTS = ['*']\n"
FINGERPRINT = """
import hashlib, json
from tests.recovery.contents import every_row
print(hashlib.sha256(json.dumps(every_row(), sort_keys=True, default=repr).encode()).hexdigest())
"""
LATER = """
from django.db import migrations, models

def fill(apps, editor):
    apps.get_model("core", "ApiToken").objects.update(shouted=models.functions.Upper("label"))
    assert {succeeds}, "The data does not fit"

class Migration(migrations.Migration):
    atomic = False
    dependencies = [("core", "{last}")]
    operations = [
        migrations.RenameField("apitoken", "name", "label"),
        migrations.AddField("apitoken", "shouted", models.TextField(default="")),
        migrations.RemoveField("job", "note"),
        migrations.AddField("entry", "weight", models.IntegerField(default=1)),
        migrations.CreateModel("Later", [("id", models.BigAutoField(primary_key=True))]),
        migrations.RunPython(fill),
    ]
"""


@pytest.fixture
def empty(tmp_path):
    """`empty("sqlite")` or `empty("postgresql")` is another empty workspace."""
    with ExitStack() as stack:

        def make(database):
            (folder := tmp_path / f"{database}-{len(list(tmp_path.iterdir()))}").mkdir()
            if database == "sqlite":
                return Workspace(folder)
            if "DATABASE_URL" not in os.environ:
                missing("DATABASE_URL is not set")
            return stack.enter_context(empty_workspace(folder))

        yield make


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("example"))
    known = workspace.python(
        TEST_CLIENT + "open_workspace(migrate=True)\n"
        "from tests.recovery import example; print(json.dumps(example.fill()))"
    )
    workspace.known, workspace.backup = json.loads(known), workspace.folder / "backup.zip"
    said(workspace, "backup", workspace.backup)
    return workspace


def said(workspace, *arguments):
    done = workspace.run(*arguments, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def query(workspace, sql):
    code = "import json; from django.db import connection; cursor = connection.cursor()\n"
    return json.loads(
        workspace.python(f"{code}cursor.execute({sql!r}); print(json.dumps([*cursor]))")
    )


def upgrade(workspace, *, succeeds=True):
    """From now on, the workspace runs a later version: this one, and one more migration."""
    later = workspace.folder / "later_core"
    shutil.copytree(Path(core.migrations.__file__).parent, later, dirs_exist_ok=True)
    last = max(path.stem for path in later.glob("0*.py"))
    (later / "9999_later.py").write_text(LATER.format(last=last, succeeds=succeeds))
    (workspace.folder / "later_settings.py").write_text(
        "from tengate.settings import *\nMIGRATION_MODULES = {'core': 'later_core'}"
    )
    workspace.env |= {
        "DJANGO_SETTINGS_MODULE": "later_settings",
        "PYTHONPATH": str(workspace.folder),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def test_from_sqlite_to_postgresql_and_back(example, empty, tmp_path):
    backup, before = example.backup, example.python(FINGERPRINT)
    for database in reversed(DATABASES):
        target = empty(database)

        said(target, "restore", backup)

        assert target.python(FINGERPRINT) == before
        said(target, "backup", backup := tmp_path / f"from-{database}.zip")
        target.python(
            f"{TEST_CLIENT}from tests.recovery import example\n"
            f"example.assert_usable({example.known!r})"
        )
        assert said(target, "check", "--deliveries")["checked"]["records"] == 2


def test_stored_files_move_into_a_bucket_and_out_again(example, empty, tmp_path):
    target, (key, secret) = empty("sqlite"), S3_KEYS.values()
    with s3_server(target.folder) as address:
        bucket = boto3.resource(
            "s3",
            "us-east-1",
            endpoint_url=address,
            aws_access_key_id=key,
            aws_secret_access_key=secret,
        ).create_bucket(Bucket="files")
        target.env |= {
            "TENGATE_FILES_S3": "s3://files/tengate",
            "TENGATE_FILES_S3_ENDPOINT": address,
            "TENGATE_FILES_S3_ACCESS_KEY": key,
            "TENGATE_FILES_S3_SECRET_KEY": secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

        said(target, "restore", example.backup)

        assert len(list(bucket.objects.all())) == said(target, "check")["checked"]["files"] == 2
        said(target, "backup", tmp_path / "again.zip")
    with ZipFile(tmp_path / "again.zip") as again:
        for name, content in files_under(example.folder / "data" / "files").items():
            assert again.read(f"files/{name}") == content
    down = target.run("backup", tmp_path / "never.zip")
    assert (down.returncode, (tmp_path / "never.zip").exists()) == (2, False)
    assert "the file store cannot be reached" in down.stderr


@pytest.mark.parametrize("database", DATABASES)
def test_a_backup_under_load_holds_one_moment(example, empty, tmp_path, database):
    source, target, acknowledged, stop = empty(database), empty("sqlite"), [], threading.Event()
    source.env["TENGATE_API_RATE"] = "100000/min"
    said(source, "restore", example.backup)

    def write(writer):
        while not stop.is_set():
            body = {"title": f"Writer {writer}, after {len(acknowledged)}"}
            token = example.known["token"]
            status, _ = server.request("POST", "/api/v1/purchases/", token=token, body=body)
            acknowledged.append((status, body["title"]))

    with source.serve() as server:
        writers = [threading.Thread(target=write, args=[n]) for n in range(3)]
        for writer in writers:
            writer.start()
        try:
            wait_for(lambda: len(acknowledged) > 5, "the first writes")
            before = {title for _, title in list(acknowledged)}
            said(source, "backup", tmp_path / "busy.zip")
            assert said(source, "check")["ok"]
            assert "already running" in source.run("restore", example.backup).stderr
        finally:
            stop.set()
            for writer in writers:
                writer.join()

    said(target, "restore", tmp_path / "busy.zip")
    purchases = query(target, "SELECT title FROM procurement_purchase")
    kept = {title for (title,) in purchases}
    assert {status for status, _ in acknowledged} == {201}
    assert before < kept
    assert {title for _, title in acknowledged} - kept
    # Each purchase is written with its chain, which lies in two other tables.
    assert said(target, "check")["checked"]["chains"] == len(purchases) + 1


@pytest.mark.parametrize("database", DATABASES)
def test_a_later_version_restores_it_wholly_or_not_at_all(example, empty, database):
    target = empty(database)
    upgrade(target)
    target.python(
        "open_workspace(migrate=True); from django.db import connection\n"
        "connection.cursor().execute('CREATE TABLE not_ours AS SELECT 1 AS kept')"
    )

    upgrade(target, succeeds=False)
    failed = target.run("restore", example.backup)
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert "Nothing was restored" in failed.stderr
    assert "The data does not fit" in failed.stderr
    for part in ("files", "deliveries", "keys"):
        assert files_under(target.folder / "data" / part) == {}

    upgrade(target)
    said(target, "restore", example.backup)
    tokens = query(target, "SELECT label, shouted FROM core_apitoken")
    assert tokens == [["Training script", "TRAINING SCRIPT"]]
    assert query(target, "SELECT kept FROM not_ours") == [[1]]
    assert said(target, "check")["ok"]

    said(target, "backup", later := target.folder / "later.zip")
    assert "from a later version" in empty("sqlite").run("restore", later).stderr


def test_an_upgrade_first_copies_the_embedded_database(example, empty):
    workspace = empty("sqlite")
    shutil.copytree(example.folder / "data", data := workspace.folder / "data")
    workspace.python("open_workspace(migrate=True)")
    assert not (data / "backups").exists()
    upgrade(workspace)
    # The new version can still back up the old tables.
    assert said(workspace, "backup", workspace.folder / "before.zip")["files"] == 2

    with workspace.serve() as server:
        [copy] = (data / "backups").iterdir()
        assert str(copy) in server.log.read_text()

    with closing(sqlite3.connect(copy)) as old:
        assert old.execute("SELECT name FROM core_apitoken").fetchall() == [("Training script",)]
    assert query(workspace, "SELECT label FROM core_apitoken") == [["Training script"]]


@pytest.fixture(scope="module")
def large(example, tmp_path_factory):
    """The example with 60,000 more episodes, each with its reading and a file."""
    workspace = Workspace(tmp_path_factory.mktemp("large"))
    shutil.copytree(example.folder / "data", workspace.folder / "data")
    workspace.python("""
from pilots.models import Episode, Reading
model = Reading.objects.select_related("episode__batch").first()
batch = model.episode.batch
copied = {name: getattr(model, name) for name in ("entry", "rows", "findings")}
for first in range(100, 60_100, 1000):
    made = Episode.objects.bulk_create(
        Episode(delivery_id=batch.delivery_id, batch=batch, index=n, name=f"episode_{n}")
        for n in range(first, first + 1000)
    )
    Reading.objects.bulk_create(Reading(episode=episode, **copied) for episode in made)
    (folder := batch.root / str(first)).mkdir()
    for episode in made:
        (folder / episode.name).write_text(episode.name)
""")
    small = measured(example, "backup", workspace.folder / "small.zip")
    workspace.backup = workspace.folder / "large.zip"
    workspace.growth = measured(workspace, "backup", workspace.backup).megabytes - small.megabytes
    return workspace


@pytest.mark.parametrize("database", DATABASES)
def test_sixty_thousand_episodes_take_little_memory_and_survive_a_kill(
    example, large, empty, database
):
    small, target = measured(empty(database), "restore", example.backup), empty(database)
    with subprocess.Popen([target.program, "restore", large.backup], env=target.env) as killed:
        wait_for(lambda: any(target.folder.glob("data/deliveries/*/.restoring/*/*")), "unpacking")
        killed.kill()

    restored = measured(target, "restore", large.backup)
    again = measured(target, "backup", target.folder / "again.zip")

    assert (restored.status, again.status) == (0, 0), restored.output + again.output
    with ZipFile(large.backup) as first, ZipFile(target.folder / "again.zip") as second:
        assert first.getinfo("tables/pilots.reading.jsonl").file_size > 100_000_000
        [tar] = [name for name in first.namelist() if name.endswith(".tar")]
        assert first.getinfo(tar).CRC == second.getinfo(tar).CRC
    assert query(target, "SELECT count(*) FROM pilots_reading") == [[60_002]]
    assert large.growth < 30
    assert max(restored.megabytes, again.megabytes) - small.megabytes < 30
