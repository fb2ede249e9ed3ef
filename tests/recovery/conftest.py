import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.core.cache import cache
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.test import override_settings

from decisions.exports import printing
from tengate.cli import main
from tengate.recovery import backup, states
from tests.recovery import example
from tests.recovery.contents import every_row


@dataclass
class Original:
    backup: Path
    folder: Path
    known: dict
    rows: dict


@pytest.fixture(scope="session")
def recorded_migrations(django_db_setup, django_db_blocker):
    """Under `--no-migrations` the tables are there, but nothing says so."""
    with override_settings(MIGRATION_MODULES={}), django_db_blocker.unblock():
        for name in states.known() - states.applied():
            MigrationRecorder(connection).record_applied(*name.split("."))


@pytest.fixture(scope="session")
def original(recorded_migrations, django_db_blocker, tmp_path_factory):
    """The example, backed up and then undone, so that each test starts on an empty database."""
    folder = tmp_path_factory.mktemp("original")
    with (
        override_settings(DATA_DIR=folder, MEDIA_ROOT=folder / "files", MIGRATION_MODULES={}),
        pytest.MonkeyPatch.context() as patch,
        django_db_blocker.unblock(),
        transaction.atomic(),
    ):
        patch.setattr(printing, "RECORD", printing.PAGE_ONE)
        patch.setattr(printing, "FIRST_PAGE_LIMITS", printing.FIRST_PAGE_LIMITS[-1:])
        known = example.fill()
        backup.write(folder / "backup.zip")
        rows = every_row()
        transaction.set_rollback(True)
    return Original(folder / "backup.zip", folder, known, rows)


@pytest.fixture
def folder(settings, tmp_path):
    """An empty data folder."""
    settings.DATA_DIR = tmp_path / "data"
    settings.MEDIA_ROOT = settings.DATA_DIR / "files"
    settings.DATA_DIR.mkdir()
    cache.clear()
    return settings.DATA_DIR


@pytest.fixture
def tengate(recorded_migrations, db, folder, settings, monkeypatch):
    """Runs the command in this process. With `--json`, the result has what it `said`."""
    settings.MIGRATION_MODULES = {}
    # It would wait for the writes of every other test that is running.
    monkeypatch.setattr("os.sync", lambda: None)

    def run(*arguments):
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        done.said = json.loads(done.stdout) if "--json" in arguments and done.stdout else None
        return done

    return run


@pytest.fixture
def restored(original, tengate):
    done = tengate("restore", original.backup)
    assert done.exit_code == 0, done.output
