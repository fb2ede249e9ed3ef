"""Home asks each person only for the review that waits for them."""

from pilots.services import review_calibration, review_setup
from tengate.dashboard import summaries
from tests.pilots import review_build as build

PILOT = "pilot 1 from Arcline Robotics"
REVIEW, RULE = f"Review the sample of {PILOT}", f"Rule on the disputed episodes of {PILOT}"


def asked(step, *people):
    return [step in [row.text for row in summaries.waiting(person)] for person in people]


def test_a_reviewer_who_has_finished_is_not_asked_again_and_disputes_are_announced(cast):
    delivery = build.drawn(cast, build.delivered(cast, episodes=8))
    delivery.review_items.update(passes=2)
    second = build.second_reviewer(delivery)
    build.work(cast.reviewer, delivery)
    assert asked(REVIEW, cast.reviewer, second, cast.lead) == [False, True, True]

    build.work(second, delivery, lambda episode: {"usable": False})
    assert asked(REVIEW, cast.reviewer, second, cast.lead) == [False, False, False]
    assert asked(RULE, cast.reviewer, second, cast.lead) == [False, False, True]


def test_a_calibration_round_waits_for_those_who_have_not_done_it(cast):
    delivery = build.reviewed(cast, build.delivered(cast, episodes=8))
    review_calibration.call(actor=cast.lead, delivery=delivery, episodes=2)
    step = f"Label the calibration episodes of {PILOT}"
    assert asked(step, cast.reviewer, cast.lead, cast.viewer) == [True, True, False]
    build.work(cast.reviewer, delivery)
    assert asked(step, cast.reviewer, cast.lead) == [False, True]
    review_calibration.close(actor=cast.lead, delivery=delivery)
    assert asked(step, cast.lead) == [False]


def test_labels_that_wait_are_announced_and_the_lead_hears_if_nobody_can_audit_them(cast):
    delivery = build.drawn(cast, build.delivered(cast, episodes=8, review_share="0"))
    assert asked(REVIEW, cast.reviewer) == [True]
    for person in (cast.reviewer, cast.lead):
        review_setup.abstain(actor=person, delivery=delivery)
    assert asked(REVIEW, cast.reviewer, cast.lead) == [False, False]
    assert asked(f"Add a reviewer to finish the review of {PILOT}", cast.lead) == [True]
