from decimal import Decimal as D

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from pilots.rules import statistics
from pilots.rules.evidence import PilotInputs
from pilots.rules.metrics import evaluate

GOOD = {
    "durations": {"total_s": 100, "usable_s": 85},
    "labels": {"hits": 291, "total": 300},
    "trials": {"both": 20, "candidate_only": 12, "baseline_only": 3, "neither": 15},
    "loader_days": 1,
}


def judge(**changes):
    return evaluate(PilotInputs.parse(PilotInputs.parse(GOOD | changes).to_json()))


@pytest.mark.parametrize("counts", [(40, 50, 30, 50), (17, 20, 14, 20), (0, 9, 5, 5)])
def test_intervals_agree_with_statsmodels(counts):
    wilson = proportion_confint(*counts[:2], method="wilson")
    assert statistics.wilson(*counts[:2]) == pytest.approx(wilson)
    newcombe = confint_proportions_2indep(*counts, method="newcomb")
    assert statistics.newcombe(*counts) == pytest.approx(newcombe)


def test_the_paired_interval_gives_newcombes_published_figures():
    assert statistics.newcombe_paired(36, 12, 2, 0) == pytest.approx((0.0569, 0.3404), abs=1e-4)
    assert statistics.newcombe_paired(20, 12, 2, 16) == pytest.approx((0.0562, 0.3292), abs=1e-4)


def test_agreement_is_corrected_for_chance():
    counts = [[85, 4], [3, 8]]
    assert float(statistics.agreement(counts)) == 0.93
    assert round(float(statistics.kappa(counts)), 3) == 0.656
    assert statistics.kappa([[5, 0], [0, 0]]) is None


def test_exactly_on_the_thresholds_passes():
    result = judge()
    labels = result.metric("label_accuracy")
    assert result.verdict == "pass"
    assert (round(labels.low, 4), round(labels.high, 4)) == (D("0.9440"), D("0.9841"))
    assert (labels.straddles, labels.more_samples) == (True, None)
    assert round(result.metric("policy_delta").mid_p, 4) == D("0.0213")


def test_the_advised_sample_is_the_least_that_settles_it():
    total = 50 + judge(labels={"hits": 50, "total": 50}).metric("label_accuracy").more_samples
    assert statistics.wilson(total - 1, total - 1)[0] < 0.97 <= statistics.wilson(total, total)[0]


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"thresholds": {"demand_confidence": ["label_accuracy"]}}, "incomplete"),
        ({"trials": None}, "incomplete"),
        ({"trials": None, "thresholds": {"waived": ["policy_delta"]}}, "pass"),
        ({"trials": None, "loader_days": "1.01"}, "fail"),
        ({"durations": {"total_s": 100, "usable_s": 80, "unverified_s": 5}}, "incomplete"),
        ({"durations": {"total_s": 100, "usable_s": 80, "unverified_s": 4}}, "fail"),
        ({"breaches": [{"key": "sync", "description": "66 ms late"}]}, "fail"),
        ({"breaches": [{"key": "sync", "description": "66 ms late", "waiver": "Fixed"}]}, "pass"),
    ],
)
def test_the_verdict_follows_the_plan_and_the_evidence(changes, verdict):
    assert judge(**changes).verdict == verdict
