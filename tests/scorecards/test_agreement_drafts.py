"""What scorers type while they reconcile is kept, and agrees nothing until they save it."""

import pytest

from core.errors import StaleEdit
from scorecards import access
from scorecards.selectors import agreement_drafts
from scorecards.services import reconciliation
from tests.scorecards import build

TYPED = {"data_quality.mark": "4", "modality.reason": "Half a thought"}


@pytest.fixture
def offer(cast, round, offers):
    for scorer, row in ((cast.scorer1, [5, 5] + [4] * 8), (cast.scorer2, [4, 4] + [4] * 8)):
        build.submit(scorer, round, dict.fromkeys(offers, row))
    reconciliation.save_draft(actor=cast.scorer1, offer=offers[0], typed=TYPED, revision=None)
    return offers[0]


def draft(cast, offer):
    return agreement_drafts.draft_of(access.result(cast.scorer1, offer.pk))


def test_only_those_who_decide_see_the_draft_and_can_discard_it(cast, offer, web):
    url = f"/offers/{offer.pk}/marks/"
    pages = [web(person).get(url) for person in (cast.scorer2, cast.viewer)]
    assert ["Half a thought" in page.text for page in pages] == [True, False]

    web(cast.scorer2).post(url, build.as_shown(pages[0].context["form"]) | {"discard": ""})

    assert (draft(cast, offer).typed, offer.agreed_marks.count()) == ({}, 0)


def test_an_agreement_replaces_the_draft_of_its_criterion_alone(cast, offer):
    seen = draft(cast, offer).revision

    build.agree(cast.scorer2, offer, data_quality=5)

    assert draft(cast, offer).typed == {"modality.reason": "Half a thought"}
    with pytest.raises(StaleEdit):
        reconciliation.save_draft(actor=cast.scorer1, offer=offer, typed=TYPED, revision=seen)


def test_a_third_person_does_not_start_from_the_scorers_draft(cast, offer):
    reconciliation.refer(actor=cast.scorer1, offer=offer, referee=cast.approver, reason="Stuck")

    assert draft(cast, offer).typed == {}
