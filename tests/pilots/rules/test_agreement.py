from decimal import Decimal

from pilots.rules import agreement, statistics
from pilots.rules.agreement import Accuracy
from pilots.rules.review_plan import ReviewAnswer

YES, NO = ReviewAnswer(usable=True), ReviewAnswer(usable=False, reason="unsafe")


def test_two_reviewers_of_the_worked_example_agree_on_93_in_100_with_a_kappa_of_656():
    pairs = [(1, 1)] * 85 + [(1, 0)] * 4 + [(0, 1)] * 3 + [(0, 0)] * 8
    found = agreement.between_reviewers(pairs)
    assert (found.raw, round(found.kappa, 3)) == (Decimal("0.93"), Decimal("0.656"))
    assert float(found.kappa) == round(float(statistics.kappa([[85, 4], [3, 8]])), 6)
    assert (found.meets(Decimal("0.93")), found.meets(Decimal("0.931"))) == (True, False)
    assert (found.clears(Decimal("0.85")), found.clears(Decimal("0.9"))) == (True, False)


def test_three_passes_make_three_pairs_and_one_pass_makes_none():
    found = agreement.between_reviewers([("a", "a", "b"), ("b",)])
    assert (found.episodes, found.pairs.hits, found.pairs.total) == (1, 1, 3)
    assert agreement.between_reviewers([("a",)]) is None
    assert agreement.between_reviewers([("a", "a")] * 5).kappa is None


def test_reasons_and_spelling_make_no_disagreement():
    assert agreement.unanimous([NO, ReviewAnswer(usable=False, reason="other", note="Dark")])
    assert agreement.unanimous([ReviewAnswer(label="Pick  up."), ReviewAnswer(label="pick up")])
    assert not agreement.unanimous([YES, NO])


def test_a_bad_latest_stretch_is_drift_and_a_single_slip_is_not():
    tired = Accuracy.from_answers([True] * 25 + [False, True] * 5)
    assert [(each.hits, each.total) for each in tired.stretches] == [
        (5, 5),
        (10, 10),
        (10, 10),
        (5, 10),
    ]
    assert tired.drifts
    assert not Accuracy.from_answers([True] * 34 + [False]).drifts
    assert (Accuracy.from_answers([]).share, Accuracy.from_answers([]).weight) == (
        None,
        Decimal("0.5"),
    )


def test_one_accurate_reviewer_can_outvote_two_poor_ones():
    good, poor = (
        Accuracy.from_answers([True] * 18).weight,
        Accuracy.from_answers([True, False, False] * 6).weight,
    )
    assert agreement.weighted_vote([(YES, poor), (NO, good), (YES, poor)]) == NO
    assert agreement.weighted_vote([(YES, good), (NO, good)]) is None
