"""Threads with connections of their own. On PostgreSQL only the purchase's lock orders them."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import pytest
from django.db import connection, transaction

from core.errors import DomainError
from core.models import Entry
from scorecards.models import Round, Scorecard
from scorecards.services import marks
from tests.scorecards import build

pytestmark = pytest.mark.usefixtures("transactional_db")


def at_once(*tasks):
    """What each task returned or raised."""
    barrier = Barrier(len(tasks))

    def run(task):
        try:
            barrier.wait()
            return task()
        except DomainError as error:
            return error.message
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def test_two_scorers_who_submit_at_once_open_the_marks_exactly_once(cast, round, offers):
    people = (cast.scorer1, cast.scorer2)
    for person in people:
        build.mark(person, round, dict.fromkeys(offers, [4] * 10))
    done = {person: Event() for person in people}

    def submitting(person, other):
        # Each holds its commit back for the other, so that without the lock neither would see
        # the other's submission, and the marks would never open.
        with transaction.atomic():
            marks.submit(actor=person, round=Round.objects.get(pk=round.pk))
            done[person].set()
            done[other].wait(0.5)

    assert at_once(lambda: submitting(*people), lambda: submitting(*people[::-1])) == [None, None]
    assert not Round.objects.get().is_blind
    actions = list(
        Entry.objects.filter(chain=round.purchase.chain_id).values_list("action", flat=True)
    )
    assert actions[-3:] == ["scoring.submitted", "scoring.submitted", "scoring.round_opened"]


def test_an_autosave_that_races_a_submit_cannot_change_a_submitted_mark(cast, round, offers):
    build.mark(cast.scorer1, round, dict.fromkeys(offers, [4] * 10))
    submitted, saved = Event(), Event()

    def submitting():
        with transaction.atomic():
            marks.submit(actor=cast.scorer1, round=Round.objects.get(pk=round.pk))
            submitted.set()
            saved.wait(0.5)

    def autosaving():
        # It starts while the submission is written but not committed, and so sees a draft.
        submitted.wait(30)
        build.mark(cast.scorer1, Round.objects.get(pk=round.pk), {offers[0]: {"price": 0}})
        saved.set()

    assert at_once(submitting, autosaving) == [
        None,
        "You have submitted these marks, and submitted marks never change.",
    ]
    cards = Scorecard.objects.filter(scorer=cast.scorer1)
    assert [(card.own_marks["price"].mark, card.draft) for card in cards] == [(4, {}), (4, {})]
