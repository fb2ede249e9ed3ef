import json
from datetime import date
from decimal import Decimal as D

import pytest

from core.errors import DomainError
from pilots.rules import conventions, lots, requirements, trials, yield_tree
from pilots.rules.evidence import PilotInputs
from pilots.rules.figures import MetricDisplay
from pilots.rules.metrics import Metric, evaluate
from procurement.rules.spec import Requirement
from procurement.rules.terms import Terms

TERMS = {"usable_hours": 1000, "price": 40, "currency": "USD", "end_date": "2027-03-12"}


def grown(*percentages):
    rates = (D(each) / 100 for each in percentages)
    return yield_tree.tree(dict(zip(yield_tree.STAGES, rates, strict=True)))


@pytest.mark.parametrize(
    ("rates", "overall"),
    [
        ([90] * 6, "0.531"),
        ([95] * 6, "0.735"),
        ([99] * 6, "0.941"),
        ([95, 90, 92, 85, 97, 80], "0.519"),
        ([95, 90, 92, 85, 97, 90], "0.584"),
    ],
)
def test_the_yield_is_the_product_of_six_stages(rates, overall):
    assert round(grown(*rates).product, 3) == D(overall)


def test_the_worst_stage_is_named():
    assert grown(95, 90, 92, 85, 97, 80).worst == "robot_ready"


@pytest.mark.parametrize(
    ("terms", "payable", "owed"),
    [
        ({"recollection_threshold": 15}, 80, 20),
        ({}, 100, 0),
        ({"price_per": "usable_hour"}, 68, 32),
    ],
)
def test_payable_hours_follow_the_recollection_clause(terms, payable, owed):
    account = lots.account(D(100), D(68), Terms.parse(TERMS | terms))
    assert (account.payable_hours, account.owed_hours, account.amount) == (
        payable,
        owed,
        40 * payable,
    )


@pytest.mark.parametrize(
    ("hours", "finish", "holds"),
    [
        (200, date(2027, 3, 12), True),
        (199, date(2027, 3, 13), False),
        (1000, date(2027, 1, 10), True),
        (0, None, None),
    ],
)
def test_the_end_date_holds_if_the_pace_so_far_meets_it(hours, finish, holds):
    accepted = [(date(2027, 1, 10), D(hours))]
    found = lots.forecast(Terms.parse(TERMS), date(2027, 1, 1), accepted, date(2027, 1, 15))
    assert (found.finishes_on, found.holds) == (finish, holds)


@pytest.mark.parametrize(
    ("value", "text"), [("0.85", "85.0%"), ("0.84996", "84.996%"), ("0.8449", "84.5%")]
)
def test_a_figure_that_misses_its_threshold_never_reads_as_the_threshold(value, text):
    assert MetricDisplay(Metric(key="yield", threshold=D("0.85"), value=D(value))).value == text


@pytest.mark.parametrize(
    ("requirement", "measured", "met"),
    [
        ({"key": "control_rate", "comparison": "at_least", "value": 30}, 29.97, True),
        ({"key": "control_rate", "comparison": "exactly", "value": 30}, 29.97, True),
        ({"key": "control_rate", "comparison": "at_least", "value": 30}, 29, False),
        ({"key": "control_rate", "comparison": "at_least", "value": 30}, None, None),
        ({"key": "control_rate", "comparison": "at_least", "value": 50}, None, False),
        ({"key": "streams", "comparison": "all_of", "options": ["Actions"]}, 30, True),
        ({"key": "streams", "comparison": "all_of", "options": ["Depth", "Audio"]}, 30, False),
        ({"key": "streams", "comparison": "all_of", "options": ["Actions", "Audio"]}, 30, None),
    ],
)
def test_a_requirement_is_met_only_on_evidence(requirement, measured, met):
    report = {
        "facts": {"cameras": {}, "rate_hz": {"declared": 30, "measured": measured}},
        "streams": ["Actions"],
    }
    limit = Requirement.parse({"label": "Limit", "unit": "Hz", **requirement})
    (found,) = requirements.measure([limit], report, evaluate(PilotInputs()))
    assert found.meets_limit is met


def test_vendors_that_write_their_numbers_differently_are_told_apart():
    def ways(reach, grip, swing, rate):
        joint = conventions.Channel(False, -reach, reach)
        gripper = conventions.Channel(True, 0, grip)
        return conventions.describe([joint, gripper], [swing] * 5) | {"rate": f"{rate} Hz"}

    usual = ways(2.5, 1, 1, 30)
    assert conventions.differing([usual, ways(3.1, 0.9, 0.9, 29.97), {}]) == []
    assert conventions.differing([usual, ways(140, 100, -100, 15)]) == list(conventions.NAMES)


def test_a_multi_task_evaluation_is_broken_down_by_task():
    def arm(*successes):
        tasks = [
            {"task_group": "libero", "task_id": n, "metrics": {"successes": each}}
            for n, each in enumerate(successes)
        ]
        return trials.read_eval_info(json.dumps({"per_task": tasks}).encode(), "file")

    found = trials.from_rollouts(arm([True, True], [False]), arm([False, True], [False]))
    assert (found.overall.candidate.hits, found.overall.baseline.hits) == (2, 1)
    assert {name: each.candidate.total for name, each in found.tasks.items()} == {
        "libero 0": 2,
        "libero 1": 1,
    }


@pytest.mark.parametrize(
    "content",
    [b"", b"7", b"{}", b'{"per_episode": []}', b'{"per_episode": [{"success": "no"}]}'],
)
def test_what_is_no_evaluation_is_refused(content):
    with pytest.raises(DomainError):
        trials.read_eval_info(content, "file")


def test_a_seed_is_read_however_it_is_written():
    episodes = [{"seed": seed, "success": True} for seed in (7, 7.0, "7", None)]
    rollouts = trials.read_eval_info(json.dumps({"per_episode": episodes}).encode(), "file")
    assert [each.seed for each in rollouts] == [7, 7, 7, None]
