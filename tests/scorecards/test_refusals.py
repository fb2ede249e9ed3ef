"""A refused or repeated request changes nothing, and a refusal names its cause."""

import pytest

from procurement.services import team
from procurement.services.offers import add_vendor
from scorecards.models import Scorecard
from scorecards.services import changes, declarations, marks, reconciliation, rounds, rubrics
from tests.core.unchanged import unchanged
from tests.procurement import build as early
from tests.procurement.refusals import refused
from tests.scorecards import build

FOURS = [4] * len(build.KEYS)


def ask(cast, round, offers, **people):
    return changes.ask(actor=cast.lead, round=round, offers=offers, reason="On leave", **people)


def open_marks(cast, round, offers):
    for person in (cast.scorer1, cast.scorer2):
        build.submit(person, round, dict.fromkeys(offers, FOURS))


def recuse(person, offer):
    declarations.declare(actor=person, purchase=offer.purchase, conflicts={offer.pk: "Shares"})


def test_a_change_needs_offers_and_a_free_scorer_to_stand_in(cast, round, offers):
    with refused("Choose the offers concerned.", field="offers"):
        ask(cast, round, [])
    with refused("Say who is replaced.", field="scorer"):
        ask(cast, round, offers, replacement=cast.reviewer)
    with refused(f"Give {cast.viewer} the scorer role first, under Team.", field="replacement"):
        ask(cast, round, offers, scorer=cast.scorer2, replacement=cast.viewer)
    recuse(cast.reviewer, offers[1])
    with refused(
        f"{cast.reviewer} has a conflict of interest with {offers[1]}.", field="replacement"
    ):
        ask(cast, round, offers, scorer=cast.scorer2, replacement=cast.reviewer)


def test_a_lead_who_is_the_only_approver_cannot_ask_for_a_change(cast, round, offers):
    for person, roles in ((cast.lead, ["lead", "approver"]), (cast.approver, ["viewer"])):
        team.set_roles(actor=cast.lead, purchase=round.purchase, person=person, roles=roles)
    with refused("This needs an approver other than you. Add one to the team first."):
        ask(cast, round, offers[:1])


@pytest.mark.parametrize(("confirm", "state"), [(True, "confirmed"), (False, "declined")])
def test_a_change_is_asked_for_once_and_decided_once(cast, round, offers, confirm, state):
    change = ask(cast, round, offers[:1])
    with refused("This request already waits for an approver."):
        ask(cast, round, offers[:1])
    changes.decide(actor=cast.approver, change=change, confirm=confirm)
    with refused(f"This request was {state} already."):
        changes.decide(actor=cast.approver, change=change, confirm=not confirm)


def test_a_third_scorer_can_be_taken_off_but_not_a_second(cast, round):
    offer = early.offer(cast, round.purchase, "Borealis Capture")
    second = build.start_round(
        cast, round.purchase, [offer], [cast.scorer1, cast.scorer2, cast.reviewer]
    )
    change = ask(cast, second, [offer], scorer=cast.reviewer)
    assert change.summary == f"take {cast.reviewer} off Borealis Capture in round 2"
    changes.decide(actor=cast.approver, change=change, confirm=True)
    assert {card.scorer: card.state for card in Scorecard.objects.filter(round=second)} == {
        cast.scorer1: Scorecard.State.ACTIVE,
        cast.scorer2: Scorecard.State.ACTIVE,
        cast.reviewer: Scorecard.State.REPLACED,
    }
    with refused("Borealis Capture needs somebody in their place.", field="replacement"):
        ask(cast, second, [offer], scorer=cast.scorer2)


def test_an_open_round_takes_no_more_marks_reminders_or_drops(cast, round, offers):
    open_marks(cast, round, offers)
    with refused("You have submitted your marks already."):
        marks.submit(actor=cast.scorer1, round=round)
    with refused("No scorer has marks to submit in this round."):
        rounds.remind(actor=cast.lead, round=round)
    with refused("The marks of this round are open, so no offer can be dropped from it."):
        ask(cast, round, offers[:1])
    recuse(cast.scorer2, offers[0])
    with refused(
        f"The marks on {offers[0]} are open. To have it marked afresh, start a new round."
    ):
        ask(cast, round, offers[:1], scorer=cast.scorer2, replacement=cast.reviewer)


def test_an_offer_that_is_not_in_is_neither_marked_nor_put_in_a_round(cast, round):
    purchase, scorers = round.purchase, [cast.scorer1, cast.scorer2]
    awaited = add_vendor(actor=cast.lead, purchase=purchase, name="Borealis Capture")
    with refused("That offer is not yours to mark in this round."):
        build.mark(cast.scorer1, round, {awaited: FOURS})
    with refused("Choose the offers to score.", field="offers"):
        rounds.start(actor=cast.lead, purchase=purchase, offers=[], scorers=scorers)
    with refused("There is no open offer from Borealis Capture to score.", field="offers"):
        rounds.start(actor=cast.lead, purchase=purchase, offers=[awaited], scorers=scorers)


def test_a_declaration_is_on_offers_of_this_purchase(cast, round, offers):
    other = add_vendor(actor=cast.lead, purchase=early.started(cast), name="Borealis Capture")
    for conflicts in ({}, {offers[0].pk: "Shares", other.pk: ""}):
        with refused("Name the offers of this purchase that you are declaring on."):
            declarations.declare(actor=cast.scorer1, purchase=round.purchase, conflicts=conflicts)


def test_only_open_marks_on_the_rubrics_criteria_are_reconciled(cast, round, offers):
    offer = offers[0]
    with refused(f"{offer} has no open marks to reconcile. Being scored blind."):
        reconciliation.refer(actor=cast.scorer1, offer=offer, referee=cast.viewer, reason="Stuck")
    open_marks(cast, round, offers)
    with refused("The rubric has no criterion “colour”."):
        build.agree(cast.scorer1, offer, price={"comment": "Fair"}, colour=3)


def test_a_referral_sent_twice_is_made_once(cast, round, offers):
    build.submit(cast.scorer1, round, dict.fromkeys(offers, FOURS))
    build.submit(cast.scorer2, round, dict.fromkeys(offers, [3] * len(FOURS)))
    referral = {"offer": offers[0], "referee": cast.viewer, "reason": "Stuck"}
    reconciliation.refer(actor=cast.scorer1, **referral)
    with unchanged():
        reconciliation.refer(actor=cast.scorer1, **referral)


def test_marks_are_confirmed_and_shortlisted_once_and_then_have_no_deadlock(cast, round, offers):
    offer = offers[0]
    open_marks(cast, round, offers)
    build.confirm(offer, cast.scorer1)
    with unchanged():
        build.confirm(offer, cast.scorer1)
    build.confirm(offer, cast.scorer2)
    with refused("The marks are confirmed, so there is no deadlock."):
        reconciliation.refer(actor=cast.scorer1, offer=offer, referee=cast.viewer, reason="Stuck")
    build.shortlist(cast, round.purchase, [offer])
    with unchanged():
        build.shortlist(cast, round.purchase, [offer])
    assert offer.shortlisted


def test_a_saved_rubric_needs_a_name(cast):
    with refused("Give the rubric a name.", field="name"):
        rubrics.save_to_library(actor=cast.lead, name=" ", rubric=build.RUBRIC)
