import random
from decimal import Decimal

import pytest

from core import canonical
from core.errors import DomainError
from pilots.rules import coverage, review_questions, stream_requirements
from pilots.rules.review_plan import ReviewAnswer
from pilots.rules.review_questions import AnsweredPool
from procurement.rules.spec import Requirement


def limit(key, comparison, value, unit="%", **fields):
    stated = {"key": key, "label": "Limit", "comparison": comparison, "value": value, "unit": unit}
    return Requirement.parse(stated | fields)


SITES = limit("distinct_sites", "at_least", 3, "")
SHARE = limit("largest_site_share", "at_most", 50)
HANDS = limit("review_hands", "at_least", 90, question="Are the hands in view?")


@pytest.mark.parametrize(
    ("item", "groups", "value", "met"),
    [
        (SITES, [("A", 1, 1), ("B", 1, 1), ("C", 1, 1), ("", 9, 9)], 3, True),
        (SITES, [("Site A", 1, 1), ("site_a", 1, 1), ("B", 1, 1)], 2, False),
        (SITES, [("A", 1, 1), ("B", 1, 1), ("Unknown", 1, 1)], 2, None),
        (SITES, [("A", 1, 1), ("n/a", 1, 1)], 1, False),
        (SITES, [("", 9, 9)], None, None),
        (limit("distinct_sites", "exactly", 3, "sites"), [("A", 1, 1), ("", 5, 5)], 1, None),
        (SHARE, [("A", 9, 50), ("B", 1, 50)], 50, True),
        (SHARE, [("A", 1, 51), ("B", 9, 29), ("", 1, 20)], 51, False),
        (SHARE, [("A", 1, 40), ("B", 1, 40), ("", 1, 20)], 40, None),
        (SHARE, [("A", 1, 30), ("B", 1, 30), ("C", 1, 30), ("", 1, 10)], 30, True),
        (SHARE, [("A", 3, 0), ("B", 1, 0)], 75, False),
        (SHARE, [("-", 9, 9)], None, None),
    ],
)
def test_coverage_is_met_only_whatever_the_unnamed_episodes_are(item, groups, value, met):
    found = coverage.measure(item, coverage.Spread.from_groups(groups))
    assert (found.value, found.meets_limit) == (value, met)
    assert bool(coverage.unsettled([found])) is (met is None)


def test_the_largest_task_is_not_named_to_a_blind_auditor():
    spread = coverage.Spread.from_groups([("open the drawer", 1, 1)])
    assert coverage.measure(limit("largest_task_share", "at_most", 50), spread).note == ""


def report(streams=None, unknown=0, unread=(), files=()):
    facts = {"episodes": {"measured": 10}}
    if streams is not None:
        facts |= {
            "streams": {role: {"episodes": number} for role, number in streams.items()},
            "streams_unknown": {"episodes": unknown},
            "not_inspected": [{"name": name, "role": "other"} for name in unread],
            "files_not_inspected": [
                {"role": role, "count": 1, "examples": [name]} for name, role in files
            ],
        }
    return {"facts": facts, "streams": ["RGB video"]}


@pytest.mark.parametrize(
    ("inspected", "met"),
    [
        (report({"inertial": 10}), True),
        (report({"inertial": 2}), False),
        (report({}), False),
        (report({}, unknown=10), None),
        (report({}, unread=["/head/motion"]), None),
        (report({}, files=[("all_imu.csv", "inertial")]), None),
        # A plan that was locked without the completeness check.
        (report(), None),
    ],
)
def test_an_inertial_stream_is_missing_only_if_it_could_not_be_overlooked(inspected, met):
    item = limit("streams", "all_of", None, "", options=["RGB video", "Inertial"])
    assert stream_requirements.streams(item, inspected).meets_limit is met


@pytest.mark.parametrize(
    ("inspected", "value", "met"),
    [
        (report({}), 0, True),
        (report({"audio": 1}, unknown=5), 10, False),
        (report({}, unknown=1), None, None),
        (report({}, files=[("extras/room.WAV", "audio")]), 10, False),
        (report({}, files=[("audio_policy.txt", "audio")]), 0, True),
    ],
)
def test_no_audio_is_met_only_once_every_file_was_opened(inspected, value, met):
    found = stream_requirements.audio(limit("audio_share", "at_most", 0), inspected["facts"])
    assert (found.value, found.meets_limit) == (value, met)


def answered(episodes, **replies):
    return AnsweredPool(episodes, [reply for reply, n in replies.items() for _ in range(n)])


@pytest.mark.parametrize(
    ("pools", "figure", "interval", "met"),
    [
        ([answered(1000, yes=95, no=5)], "95%", "88.8 to 97.8%", True),
        ([answered(1000, yes=80, no=20)], "80%", "71.1 to 86.7%", False),
        ([answered(1000, yes=85, no=5, unclear=10)], "85%", "76.7 to 97.8%", None),
        ([answered(20, yes=19, no=1)], "95%", "", True),
        # The routed episodes count for themselves alone.
        ([answered(950, yes=50), answered(50, no=50)], "95%", "88.2 to 95%", True),
        ([AnsweredPool(100, [None] * 10)], "not known", "", None),
    ],
)
def test_a_question_is_judged_on_its_share_of_yes_answers(pools, figure, interval, met):
    found = review_questions.measure(HANDS, review_questions.yes_share(pools))
    assert (found.figure, found.interval, found.meets_limit) == (figure, interval, met)


def test_routed_episodes_alone_give_no_share():
    assert review_questions.yes_share([answered(950), answered(50, no=50)]) is None


def test_the_interval_covers_the_true_share():
    chance, covered = random.Random(1), 0
    ordinary, static = ["yes"] * 480 + ["no"] * 120, ["yes"] * 200 + ["no"] * 200
    for _ in range(500):
        pools = [
            AnsweredPool(600, chance.sample(ordinary, 60)),
            AnsweredPool(400, chance.sample(static, 20)),
        ]
        low, high = review_questions.yes_share(pools).interval
        covered += low <= Decimal(68) <= high
    assert covered >= 465


@pytest.mark.parametrize(
    "changes", [{"unit": "ms"}, {"comparison": "exactly"}, {"key": "usable_yield"}]
)
def test_a_question_needs_a_share_and_a_key_of_its_own(changes):
    with pytest.raises(DomainError, match="question for reviewers"):
        Requirement.parse(HANDS.to_json() | changes)


def test_documents_without_questions_keep_their_hashes():
    assert "question" not in canonical.jsonable(SITES)
    assert list(ReviewAnswer(usable=True).to_json()) == ["usable", "reason", "label", "note"]
