"""The record of the demo's signed purchase, which `tests.decisions.make_sample` renews."""

import pytest

from decisions.rules.recompute import SNAPSHOT_FILE
from decisions.rules.snapshot import Snapshot
from tests.decisions import pdfs

RECORD = (pdfs.SAMPLE / "measured-record.pdf").read_bytes()


def test_it_verifies():
    assert pdfs.verify(RECORD, pdfs.SAMPLE / "measured-certificates.pem") == pdfs.GOOD


def test_page_one_rests_on_measurements_and_states_their_scale():
    first = pdfs.pages(RECORD)[0]

    assert "one minute of simulated recordings" in first
    assert "self-reported" not in first
    assert "not measured" not in first


def test_the_vendor_that_quoted_less_lags_and_costs_more_per_usable_hour():
    basis = Snapshot.parse(pdfs.attached(RECORD)[SNAPSHOT_FILE]).content.basis
    offers = {each.vendor: each for each in basis.offers}
    winner, cheaper = offers["Arcline Robotics"], offers["Corvid Data"]
    measured = {each.requirement.key: each.value for each in basis.pilot(cheaper).measured}

    assert cheaper.costing.quote.rate < winner.costing.quote.rate
    assert cheaper.costing.cost.per_usable_hour > winner.costing.cost.per_usable_hour
    assert cheaper.answers.number("sync_error") == 4
    assert float(measured["sync_error"]) == pytest.approx(66, abs=4)
