"""Backup, restore and check as one trip. tests/trials/recovery does it between servers."""

import shutil
import stat
from zipfile import ZipFile

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, models

from core.models import StoredFile
from core.services import people
from decisions.exports import keys
from pilots.models import Batch, Episode
from procurement.models.rfp import Attachment
from tengate.recovery import backup, recordings
from tests.recovery import example
from tests.recovery.contents import every_row, files_under


def test_everything_comes_back_exactly_and_works(original, tengate, folder):
    # As after a first start, on a database whose sequences are new.
    keys.ensure()
    own_key = keys.key_path().read_bytes()
    people.offer_setup()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)

    done = tengate("restore", original.backup, "--json")

    assert (done.exit_code, done.said["files"], done.said["deliveries"]) == (0, 2, 1)
    assert every_row() == original.rows
    for part in ("files", "deliveries", "keys"):
        assert files_under(folder / part) == files_under(original.folder / part) != {}
    assert stat.S_IMODE(keys.key_path().stat().st_mode) == 0o600
    assert own_key in files_under(folder / "replaced").values()
    example.assert_usable(original.known)
    checked = tengate("check", "--deliveries", "--json")
    assert (checked.exit_code, checked.said["faults"], checked.said["notes"]) == (0, [], [])
    expected = {"chains": 4, "files": 3, "records": 2, "deliveries": 1}
    assert checked.said["checked"].items() >= expected.items()


def test_files_that_survived_are_kept_and_one_cut_short_is_completed(original, tengate, folder):
    shutil.copytree(original.folder, folder, dirs_exist_ok=True)
    cut = next(path for path in (folder / "files").rglob("*") if path.is_file())
    cut.write_bytes(cut.read_bytes()[:5])

    assert tengate("restore", original.backup).exit_code == 0
    assert files_under(folder) == files_under(original.folder)


def test_a_backup_is_private_and_replaces_no_file_unasked(restored, tengate, tmp_path, settings):
    target = tmp_path / "backup.zip"
    target.write_text("Last night's")

    refused = tengate("backup", target)
    assert (refused.exit_code, target.read_text()) == (2, "Last night's")
    assert "pass --overwrite" in refused.stderr

    assert tengate("backup", target, "--overwrite").exit_code == 0
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    with ZipFile(target) as archive:
        assert not [name for name in archive.namelist() if "session" in name]
        assert not any(settings.SECRET_KEY.encode() in archive.read(n) for n in archive.namelist())


def test_a_backup_that_fails_leaves_the_last_one_alone(restored, tengate, tmp_path, monkeypatch):
    def full(path, target):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(recordings, "pack", full)
    (target := tmp_path / "backups" / "backup.zip").parent.mkdir()
    target.write_text("Last night's")

    done = tengate("backup", target, "--overwrite")

    assert (done.exit_code, files_under(target.parent)) == (2, {"backup.zip": b"Last night's"})
    assert done.stderr == "Error: No backup was written: No space left on device.\n"


def test_a_file_deleted_with_its_row_is_no_loss_but_a_lost_one_is_named(
    restored, original, tengate, tmp_path, monkeypatch
):
    lost = StoredFile.objects.get(sha256=original.known["record"]).content
    lost.storage.delete(lost.name)
    copy = backup._stored_file

    def while_a_vendor_removes_theirs(name, target):
        for attachment in Attachment.objects.all():
            attachment.discard()
            lost.storage.delete(attachment.file.content.name)
        copy(name, target)

    monkeypatch.setattr(backup, "_stored_file", while_a_vendor_removes_theirs)

    done = tengate("backup", tmp_path / "backup.zip", "--json")

    assert (done.exit_code, done.said["missing"]) == (1, [f"The stored file {lost.name}"])
    assert done.said["files"] == 0


def test_recordings_that_are_left_out_are_named_and_their_results_stand(
    restored, tengate, tmp_path, folder, web
):
    on_request = tengate("backup", tmp_path / "small.zip", "--no-deliveries", "--json").said
    Batch.objects.update(source="folder", name="/mnt/pilot", path=str(tmp_path / "unmounted"))
    registered = tengate("backup", tmp_path / "registered.zip", "--json").said

    assert (on_request["deliveries"], len(on_request["left_out"])) == (0, 1)
    assert (registered["deliveries"], registered["left_out"][0][-12:]) == (0, "(/mnt/pilot)")
    checked = tengate("check", "--json")
    assert checked.exit_code == 0
    assert f"are not in {tmp_path / 'unmounted'}" in checked.said["notes"][0]
    assert tengate("check", "--deliveries").exit_code == 1
    episode = Episode.objects.first()
    lead = web(episode.delivery.locked_by)
    assert lead.get(episode.delivery.get_absolute_url()).status_code == 200
    assert lead.get(episode.get_absolute_url()).status_code == 200


def test_an_installation_without_people_is_neither_backed_up_nor_passed(tengate, tmp_path):
    for done in (tengate("backup", tmp_path / "backup.zip"), tengate("check")):
        assert (done.exit_code, done.stdout) == (2, "")
        assert "has no people" in done.stderr
    assert not (tmp_path / "backup.zip").exists()


def test_no_decimal_has_more_digits_than_sqlite_keeps():
    fields = [field for model in apps.get_models() for field in model._meta.fields]

    assert max(f.max_digits for f in fields if isinstance(f, models.DecimalField)) <= 15
