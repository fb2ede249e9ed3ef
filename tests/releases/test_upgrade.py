"""A release's workspace opens whole and its work goes on. Never mend the sample."""

import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.releases.surface import RELEASES, ROOT
from tests.system.installation import Workspace

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)

#: It runs before any document is defined, so that every one of them has the field.
ADD_A_FIELD = """
import core.documents
class Document(core.documents.Document):
    added_later: str = "its default"
core.documents.Document = Document
"""
GO_ON = """
import pathlib, sys
from tengate.command_helpers.startup import open_workspace
open_workspace()
from tests.releases import after_upgrade
after_upgrade.run(pathlib.Path(sys.argv[1]))
"""


def succeeds(done):
    assert done.returncode == 0, done.stderr


def go_on(workspace, release, first=""):
    command = [sys.executable, "-c", first + GO_ON, release]
    succeeds(subprocess.run(command, env=workspace.env, cwd=ROOT, capture_output=True, text=True))


@pytest.mark.parametrize("first", ["", ADD_A_FIELD], ids=["as it is", "with a new field"])
def test_its_data_folder_is_upgraded(tmp_path, release, first):
    workspace = Workspace(tmp_path)
    with ZipFile(release / "data.zip") as archive:
        archive.extractall(workspace.env["TENGATE_DATA_DIR"])

    succeeds(workspace.run("migrate"))

    go_on(workspace, release, first)


def test_its_backup_is_restored_and_upgraded(workspace, release):
    """The rows are loaded into the release's own tables, and then migrated."""
    succeeds(workspace.run("restore", release / "backup.zip"))

    go_on(workspace, release)
