import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction

from core import canonical
from core.db import triggers
from core.models import Chain, Entry
from core.rules.chain import GENESIS, first_fault
from core.services import audit


def append(chain, actor=None, **data):
    with transaction.atomic():
        return audit.append(actor=actor, chain_id=chain.pk, action="a.b", summary="did", data=data)


@pytest.fixture
def chain(db):
    chain = Chain.objects.create()
    for number in range(3):
        append(chain, price=Decimal(f"4{number}.50"))
    chain.refresh_from_db()
    return chain


def texts(chain):
    return list(chain.entries.values_list("text", flat=True))


def test_an_entry_stores_the_canonical_text_that_was_hashed(chain):
    first, second, last = chain.entries.all()

    assert first.text == json.dumps(json.loads(first.text), sort_keys=True, separators=(",", ":"))
    assert first.content["data"] == {"price": "40.5"}
    assert first.content["previous"] == GENESIS
    assert second.content["previous"] == first.hash == canonical.hash_text(first.text)
    assert (chain.length, chain.head) == (3, last.hash)
    assert audit.first_fault(chain.pk) is None


def test_an_entry_keeps_the_name_that_its_actor_had(chain, cast):
    entry = append(chain, cast.lead)
    cast.lead.name = "Former lead"
    cast.lead.save()

    assert Entry.objects.get(pk=entry.pk).actor_name == "Lead"


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (lambda t: [t[0].replace("40.5", "30.5"), *t[1:]], "Audit entry 2 does not follow"),
        (lambda t: [*t[:2], t[2].replace("42.5", "32.5")], "does not end in the stated hash"),
        (lambda t: [t[0], t[2]], "Audit entry 2 does not follow"),
        (lambda t: [t[1], t[0], t[2]], "Audit entry 1 does not follow"),
        (lambda t: t[:2], "holds 2 entries, not the stated 3"),
        (lambda t: [t[0], "[]", t[2]], "Audit entry 2 cannot be read"),
    ],
)
def test_a_changed_chain_is_found_out(chain, tamper, fault):
    assert fault in first_fault(tamper(texts(chain)), length=chain.length, head=chain.head)


@pytest.mark.parametrize("sql", ["UPDATE core_entry SET text = '{}'", "DELETE FROM core_entry"])
def test_the_database_refuses_to_change_an_entry(chain, sql):
    before = texts(chain)

    with pytest.raises(DatabaseError, match="core_entry is append-only"), transaction.atomic():
        connection.cursor().execute(sql)

    assert texts(chain) == before


def test_migrating_puts_back_a_trigger_that_was_dropped(transactional_db):
    table = " ON core_entry" if connection.vendor == "postgresql" else ""
    connection.cursor().execute(f"DROP TRIGGER core_entry_no_update{table}")
    assert list(triggers.missing()) == ["core_entry_no_update"]

    call_command("migrate", verbosity=0)

    assert triggers.missing() == {}


def test_writers_at_the_same_time_make_one_whole_chain(transactional_db):
    chain = Chain.objects.create()

    def write(writer):
        try:
            for number in range(10):
                append(chain, writer=writer, number=number)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))

    assert chain.entries.count() == 40
    assert audit.first_fault(chain.pk) is None


def test_a_float_has_no_canonical_form():
    with pytest.raises(TypeError):
        canonical.dumps({"yield": 0.85})


def test_a_commitment_depends_on_its_salt():
    assert canonical.commitment(3, "a") == canonical.commitment(3, "a")
    assert canonical.commitment(3, "a") not in (canonical.commitment(3, "b"), canonical.digest(3))
