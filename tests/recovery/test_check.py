"""`tengate check` against somebody who edits the database and the data folder directly."""

import json
from pathlib import Path

from django.db import connection, transaction

from core import canonical
from core.db import triggers
from core.models import Chain, Entry, StoredFile
from decisions.exports import keys
from decisions.models import Decision, Record
from pilots.models import Batch


def drop(name, table):
    with connection.cursor() as cursor:
        on = f" ON {table}" if connection.vendor == "postgresql" else ""
        cursor.execute(f"DROP TRIGGER {name}{on}")


def rewrite_history(chain):
    """With every later hash computed again, so that the chain alone shows nothing."""
    previous = "0" * 64
    for entry in chain.entries.all():
        text = canonical.dumps(
            json.loads(entry.text) | {"summary": "did well", "previous": previous}
        )
        previous = canonical.hash_text(text)
        Entry.objects.filter(pk=entry.pk).update(text=text, hash=previous)
    Chain.objects.filter(pk=chain.pk).update(head=previous)


def test_each_edit_of_the_database_is_named(restored, tengate):
    chain = Record.objects.get().decision.purchase.chain
    second = chain.entries.filter(number=2)
    edits = {
        "Audit entry 3 does not follow": lambda: second.update(text=second.get().text + " "),
        "The columns of audit entry 2 differ": lambda: second.update(actor=None),
        f"entries, not the stated {chain.length}": lambda: chain.entries.last().delete(),
        "no longer holds the head that it seals": lambda: rewrite_history(chain),
        "but no record has that hash": lambda: Record.objects.all().delete(),
        "is not the one that it seals": lambda: Decision.objects.update(text="{}"),
    }
    for message, edit in edits.items():
        with transaction.atomic():
            for name, (table, _) in triggers.expected().items():
                drop(name, table)
            edit()
            connection.check_constraints()
            triggers.install()

            done = tengate("check", "--json")

            assert (done.exit_code, done.said["ok"]) == (1, False)
            [fault] = done.said["faults"]
            assert message in fault["fault"]
            transaction.set_rollback(True)


def test_every_fault_in_the_data_folder_is_named_at_once(restored, tengate):
    record, datasheet = Record.objects.get(), StoredFile.objects.get(name="datasheet.bin")
    with Path(record.file.content.path).open("ab") as pdf:
        pdf.write(b"\n")
    Path(datasheet.content.path).unlink()
    keys.key_path().unlink()
    next(Batch.objects.get().root.rglob("*.parquet")).write_text("Other rows")
    drop("core_entry_no_delete", "core_entry")

    done = tengate("check", "--deliveries")

    assert done.exit_code == 1
    faults = done.stdout.split("Faults:\n")[1].splitlines()
    expected = [
        "Trigger core_entry_no_delete: Nothing stops DELETE on core_entry.",
        f"({record.file.content.name}): Its content is not what was stored",
        f"File datasheet.bin ({datasheet.content.name}): It is missing",
        "The signing key is missing",
        f"{record}: Something was added to the file",
        "are not those that were inspected",
    ]
    for fault, words in zip(faults, expected, strict=True):
        assert words in fault


def test_a_record_sealed_by_another_key_is_named(restored, tengate):
    keys.certificate_path().unlink()
    keys.rotate()

    [fault] = tengate("check", "--json").said["faults"]

    assert "not a key of this installation" in fault["fault"]


def test_a_trigger_that_was_switched_off_is_named_and_installed_again(restored, tengate):
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ALTER TABLE core_entry DISABLE TRIGGER core_entry_no_update")
    else:
        drop("core_entry_no_update", "core_entry")

    [fault] = tengate("check", "--json").said["faults"]
    triggers.install()

    assert (fault["subject"], triggers.missing()) == ("Trigger core_entry_no_update", {})
