import pytest

from pilots.rules import pipeline
from pilots.rules.evidence import PilotInputs
from pilots.rules.metrics import evaluate
from pilots.rules.plan import CHECKS, Plan
from pilots.rules.tally import Loss, Tally


@pytest.mark.parametrize(
    ("checked", "lost", "holds"),
    [
        (1, 15, True),
        (1, 16, False),
        (0.9, 5, True),
        (0.9, 6, None),
        (0.01, 0, None),
        (0.2, 16, False),
    ],
)
def test_sync_is_not_found_to_hold_on_hours_that_no_check_reached(checked, lost, holds):
    report = {"checked_share": dict.fromkeys(CHECKS, checked)}
    tally = Tally(seconds=100, losses=(Loss(cause="desync", episodes=1, seconds=lost),))
    found = pipeline.findings(Plan(), report, evaluate(PilotInputs()), tally, ())
    assert found.get("sync", [None])[0] is holds
