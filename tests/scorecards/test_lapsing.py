"""A request to change a round lapses once it can no longer be done as it was asked."""

from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from core.errors import DomainError
from scorecards.models import Round
from scorecards.services import changes
from tests.scorecards import build

FOURS = [4] * 10


def ask(cast, round, offers, **who):
    return changes.ask(actor=cast.lead, round=round, offers=offers, reason="Away", **who)


def state(change):
    change.refresh_from_db()
    return change.state


def submit(round, offers, *people):
    for person in people:
        build.submit(person, round, dict.fromkeys(offers, FOURS))


@pytest.mark.parametrize("replacing", [False, True])
def test_a_request_lapses_when_the_round_finishes(cast, web, round, offers, replacing):
    who = {"scorer": cast.scorer2, "replacement": cast.reviewer} if replacing else {}
    asked = ask(cast, round, offers[:1], **who)
    submit(round, offers, cast.scorer1)
    assert state(asked) == "asked"
    submit(round, offers, cast.scorer2)

    assert state(asked) == "lapsed"
    page = web(cast.approver).get(asked.get_absolute_url()).text
    assert asked.lapse_cause in page
    assert "Confirm the change" not in page
    with pytest.raises(DomainError, match="This request has lapsed"):
        changes.decide(actor=cast.approver, change=asked, confirm=True)
    assert not round.scorecards.exclude(state="active", deputy=None).exists()
    for offer in offers:
        build.confirm(offer, cast.scorer1, cast.scorer2)
    assert build.steps(round.purchase) == [("Choose the shortlist for pilots", ["Lead"])]


def test_a_request_to_replace_a_scorer_lapses_when_they_submit(cast, round, offers):
    asked = ask(cast, round, offers, scorer=cast.scorer2, replacement=cast.reviewer)
    submit(round, offers, cast.scorer2)
    assert state(asked) == "lapsed"
    assert asked.lapse_cause == "Second scorer has submitted their marks."


def test_a_request_lapses_when_another_makes_it_impossible(cast, round, offers):
    who = {"scorer": cast.scorer2, "replacement": cast.reviewer}
    same, other = (ask(cast, round, [offer], **who) for offer in offers)
    changes.decide(actor=cast.approver, change=ask(cast, round, offers[:1]), confirm=True)
    assert (state(same), state(other)) == ("lapsed", "asked")


def test_a_request_for_a_deputy_says_so_and_lapses_when_the_marks_are_confirmed(
    cast, round, offers
):
    submit(round, offers, cast.scorer1, cast.scorer2)
    asked = ask(cast, round, offers, scorer=cast.scorer2, replacement=cast.reviewer)
    assert asked.summary.startswith("make Reviewer the deputy of Second scorer on")
    build.confirm(offers[0], cast.scorer1, cast.scorer2)
    assert state(asked) == "asked"
    build.confirm(offers[1], cast.scorer1, cast.scorer2)
    assert state(asked) == "lapsed"


def test_an_upgrade_lapses_the_requests_that_an_opened_round_left_waiting(cast, round, offers):
    lapse = import_module("scorecards.migrations.0004_lapse_waiting_drops").lapse
    asked = ask(cast, round, offers[:1])
    lapse(apps, None)
    assert state(asked) == "asked"
    Round.objects.update(opened_at=timezone.now())
    lapse(apps, None)
    assert state(asked) == "lapsed"
