from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from procurement.models import Offer
from scorecards import record
from tests.procurement import build as procurement
from tests.scorecards import build


def scored_with_counts(cast, web, size):
    """The queries of each page and read, in a purchase of that many offers."""
    purchase = build.locked(cast)
    offers = [procurement.offer(cast, purchase, f"Vendor {at}") for at in range(size)]
    round = build.start_round(cast, purchase, offers)
    scorer, counts = web(cast.scorer1), {}

    def count(when, *routes):
        for route, *args in routes:
            with CaptureQueriesContext(connection) as queries:
                assert scorer.get(reverse(route, args=args)).status_code == 200
            counts[when, route] = len(queries)

    given = {offer: [3 + at % 2] * 10 for at, offer in enumerate(offers)}
    build.mark(cast.scorer1, round, given)
    always = [(route, purchase.pk) for route in ("scoring", "ranking", "api:scoring_rounds")]
    count(
        "blind",
        *always,
        ("marks_by_offer", round.pk, offers[0].pk),
        ("marks_by_criterion", round.pk, "price"),
        ("marks_submit", round.pk),
        ("api:marks", round.pk),
    )
    for person in (cast.scorer1, cast.scorer2):
        build.submit(person, round, given)
    for offer in offers:
        build.confirm(offer, cast.scorer1, cast.scorer2)
    count("confirmed", *always, ("reconcile", offers[0].pk), ("api:ranking", purchase.pk))
    with CaptureQueriesContext(connection) as queries:
        assert len(record.section(purchase).offers) == size
    return counts | {"record": len(queries)}


def test_scoring_makes_as_many_queries_for_five_offers_as_for_two(cast, web):
    assert scored_with_counts(cast, web, 5) == scored_with_counts(cast, web, 2)


def test_confirming_an_offer_reads_no_other_offer(cast):
    purchase = build.locked(cast)
    offers = [procurement.offer(cast, purchase, name) for name in build.EXAMPLE]
    round = build.start_round(cast, purchase, offers)
    for person in (cast.scorer1, cast.scorer2):
        build.submit(person, round, dict(zip(offers, build.EXAMPLE.values(), strict=True)))
    read = set()

    def note(instance, **signal):
        read.add(instance.pk)

    post_init.connect(note, sender=Offer)
    try:
        build.confirm(offers[1], cast.scorer1, cast.scorer2)
    finally:
        post_init.disconnect(note, sender=Offer)

    assert read == {offers[1].pk}
