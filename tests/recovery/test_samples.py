"""Backups by earlier releases. If this fails, mend the migration or the restore, not the sample."""

import json
from datetime import datetime, timedelta

import pytest
import time_machine

from tests.recovery import example
from tests.recovery.make_sample import HASHERS, SAMPLES


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.zip")), ids=lambda path: path.stem)
def test_it_restores_and_works(transactional_db, tengate, settings, sample):
    known = json.loads(sample.with_suffix(".json").read_text())
    settings.PASSWORD_HASHERS = HASHERS

    done = tengate("restore", sample)

    assert done.exit_code == 0, done.output
    # Its token and its vendor's link expire.
    with time_machine.travel(datetime.fromisoformat(known["made_at"]) + timedelta(hours=1)):
        example.assert_usable(known)
        assert tengate("check", "--deliveries", "--json").said["faults"] == []
