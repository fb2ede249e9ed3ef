"""The comparison, the costs and the offer's page agree with the ranking on who is out."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.procurement import build
from tests.procurement.reading import words
from tests.scorecards import build as scoring

OUT = "Out of the running"
LOW = scoring.EXAMPLE["Borealis Capture"]


def test_a_confirmed_mark_under_the_minimum_shows_wherever_offers_are_compared(cast, web):
    purchase, (arcline, borealis, corvid) = scoring.example(cast)
    viewer, root = web(cast.viewer), f"/purchases/{purchase.pk}"

    costs, comparison = viewer.get(f"{root}/costs/"), words(viewer.get(f"{root}/comparison/"))

    assert words(costs).count(OUT) == 1
    assert f"Borealis Capture at 88.0% claimed yield {OUT}" in words(costs)
    assert [each.offer for each in costs.context["pair"].pair()] == [arcline.pk, corvid.pk]
    assert f"Status In the running {OUT} Licensing" in comparison
    assert comparison.count("In the running") == 2
    assert OUT in words(viewer.get(borealis.get_absolute_url()))
    assert OUT not in words(viewer.get(arcline.get_absolute_url()))


def test_a_mark_that_is_sealed_or_not_confirmed_knocks_nobody_out(cast, web):
    purchase = scoring.locked(cast)
    offer = build.cleared_offer(cast, purchase, "Borealis Capture")
    round, root = scoring.start_round(cast, purchase, [offer]), f"/purchases/{purchase.pk}"

    def shown():
        pages = (f"{root}/costs/", f"{root}/comparison/", offer.get_absolute_url())
        return [OUT in words(web(cast.lead).get(page)) for page in pages]

    for scorer in (cast.scorer1, cast.scorer2):
        scoring.submit(scorer, round, {offer: LOW})
        assert shown() == [False] * 3
    scoring.confirm(offer, cast.scorer1, cast.scorer2)
    assert shown() == [True] * 3


def test_more_scored_offers_take_no_more_queries(cast, web):
    purchase, lead = scoring.locked(cast), web(cast.lead)

    def queries_after_scoring(*names):
        offers = [build.cleared_offer(cast, purchase, name) for name in names]
        scoring.scored(cast, purchase, dict.fromkeys(offers, LOW))
        with CaptureQueriesContext(connection) as made:
            for page in ("costs", "comparison"):
                assert OUT in lead.get(f"/purchases/{purchase.pk}/{page}/").text
        return len(made)

    assert queries_after_scoring("A") == queries_after_scoring("B", "C")
