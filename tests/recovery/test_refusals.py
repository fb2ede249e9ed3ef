"""A file that cannot be restored gives one message and exit 2, and changes nothing."""

import io
import random
import tarfile
from zipfile import ZipFile

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from core.models import User
from decisions.exports import keys
from tests.recovery.contents import every_row, files_under, rewritten

USERS = "tables/core.user.jsonl"


def in_the_recordings(name, kind=tarfile.REGTYPE):
    def change(manifest, members):
        member = tarfile.TarInfo(name)
        member.type, member.linkname = kind, "../../.."
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
            tar.addfile(member)
        members[f"deliveries/{manifest['deliveries'][0]}.tar"] = packed.getvalue()

    return change


def listed(part, name, member):
    def change(manifest, members):
        manifest[part].append(name)
        members[member] = b"escaped"

    return change


def without_people(manifest, members):
    manifest["tables"]["core.user"]["rows"], members[USERS] = 0, b""


CHANGES = {
    "has format 2, from a later version": lambda m, _: m.update(format=2, tables=None),
    "lacks the migration core.9999_later": lambda m, _: m["migrations"].append("core.9999_later"),
    "migrations has a gap": lambda m, _: m["migrations"].remove("core.0001_initial"),
    "damaged at 'tengate-backup.json'": lambda m, _: m.pop("tables"),
    f"it lacks '{USERS}'": lambda _, members: members.pop(USERS),
    "'core.job' is not as its migrations define it": lambda m, _: m["tables"].pop("core.job"),
    f"damaged at '{USERS}'": lambda _, f: f.update({USERS: f[USERS].split(b"\n", 1)[1]}),
    "refuses a row of core.user": lambda _, f: f.update({USERS: f[USERS] * 200}),
    "refuses a reference in the backup": without_people,
    "'../escaped', which leads outside": listed("files", "../escaped", "files/../escaped"),
    "'../../escaped', which leads outside": listed("keys", "../../escaped", "keys/../../escaped"),
    "'../x', which leads outside": listed("deliveries", "../x", "deliveries/../x.tar"),
    "'a/../../../x', which leads outside": in_the_recordings("a/../../../x"),
    "a link or a device, 'link'": in_the_recordings("link", tarfile.SYMTYPE),
}


@pytest.fixture
def refused(tengate, folder):
    """`refused(file)` is the message."""
    keys.ensure()

    def restore(file):
        people, files = User.objects.count(), files_under(folder)
        done = tengate("restore", file, "--json")
        assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.output
        assert (User.objects.count(), files_under(folder)) == (people, files)
        return done.stderr

    return restore


def test_a_backup_that_was_altered(original, refused, tmp_path):
    rows = every_row()

    for message, change in CHANGES.items():
        assert message in refused(rewritten(original.backup, tmp_path / "altered.zip", change))

    assert every_row() == rows
    assert sorted(path.name for path in tmp_path.iterdir()) == ["altered.zip", "data"]


def test_a_file_that_is_cut_short_or_something_else(original, refused, tmp_path):
    file, whole = tmp_path / "file", original.backup.read_bytes()
    for content, message in [
        (whole[: len(whole) // 2], "cut short"),
        (whole[:-1], "cut short"),
        (b"", "not a backup"),
        (b"SQLite format 3\0", "not a backup"),
    ]:
        file.write_bytes(content)
        assert message in refused(file)
    with ZipFile(file, "w") as other:
        other.writestr("holiday.jpg", b"")
    assert "This zip is not a backup" in refused(file)


@pytest.mark.parametrize("part", ["files/", "deliveries/", "keys/", USERS])
def test_one_changed_bit_in_any_part(original, refused, tmp_path, part):
    content = bytearray(original.backup.read_bytes())
    with ZipFile(original.backup) as archive:
        info = [each for each in archive.infolist() if each.filename.startswith(part)][-1]
    # The local header is 30 bytes, the name, and 20 for Zip64.
    start = info.header_offset + 50 + len(info.filename)
    content[start + random.Random(part).randrange(info.compress_size - 1)] ^= 1
    (tmp_path / "changed.zip").write_bytes(content)

    assert f"damaged at '{info.filename}'" in refused(tmp_path / "changed.zip")


def test_an_installation_that_has_people(original, cast, refused):
    assert "never overwrites data" in refused(original.backup)


def test_a_stored_file_of_the_same_name_and_other_content(original, refused, folder):
    name = max(files_under(original.folder / "files"))
    (folder / "files" / name).parent.mkdir(parents=True)
    (folder / "files" / name).write_text("Somebody else's")

    assert f"holds {name} with other content" in refused(original.backup)


def test_a_database_from_a_later_version_is_not_started(tengate):
    MigrationRecorder(connection).record_applied("core", "9999_later")

    done = tengate("migrate")

    assert done.exit_code == 2
    assert "The database comes from a later version" in done.output
