import itertools

import pytest

from procurement.rules.gates import NUMBERS, Outcome, Result, verdict
from procurement.selectors import defaults

LEVELS = {gate.number: gate.level for gate in defaults.gates()}
PASSED = dict.fromkeys(NUMBERS, Result.PASS)
EXAMPLE = PASSED | {
    3: Result.NOT_CLAIMED,
    5: Result.PASS_WITH_NOTE,
    7: Result.OUTSTANDING,
    8: Result.FAIL,
    10: Result.PARTIAL,
}


@pytest.mark.parametrize(
    ("since_passed", "needs_actions", "outcome", "cause"),
    [
        ([], False, Outcome.DO_NOT_PROCEED, "gate 8"),
        ([8], False, Outcome.HOLD, "gate 7"),
        ([7, 8], False, Outcome.PROCEED, ""),
        ([7, 8], True, Outcome.DO_NOT_PROCEED, "gate 3"),
    ],
)
def test_the_video_only_example(since_passed, needs_actions, outcome, cause):
    results = EXAMPLE | dict.fromkeys(since_passed, Result.PASS)
    found = verdict(results, LEVELS, needs_actions=needs_actions)
    assert (found.outcome, found.cause, found.reported) == (outcome, cause, [10])


def test_a_gate_that_is_not_judged_is_never_a_pass():
    found = verdict({}, LEVELS, needs_actions=True)
    assert (found.outcome, found.cause) == (Outcome.HOLD, "gates 1, 2, 3, 5, 6, 7, 8 and 9")


def test_preferred_gates_never_block():
    results = [result for result in Result if result != Result.NOT_CLAIMED]
    for labels, datasheet in itertools.product(results, repeat=2):
        found = verdict(PASSED | {4: labels, 10: datasheet}, LEVELS, needs_actions=True)
        assert found.outcome == Outcome.PROCEED
