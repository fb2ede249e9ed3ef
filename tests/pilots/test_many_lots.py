import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from core.services import audit
from pilots.services import lots
from procurement.models import Measurement
from tengate.tasks import renew_summaries
from tests.access.test_routes import ROUTES, TABLE
from tests.pilots import build
from tests.pilots.test_lots import awarded

#: Routes that can show lots, or what they add up to.
SHOWS_LOTS = re.compile("lot|order|deliver|vendor|dealing|track|comparison|^purchase$")


def add_lots(cast, offer):
    """One that is accepted, one that is sent back and one that stays open."""
    lots.decide(actor=cast.lead, lot=build.lot(cast, offer), accept=True, reason="Good")
    lots.decide(actor=cast.lead, lot=build.lot(cast, offer, 5, 5), accept=False, reason="Desync")
    return build.lot(cast, offer)


def queries(client, paths, before_each):
    counts = {}
    for path in paths:
        before_each()
        with CaptureQueriesContext(connection) as captured:
            response = client.get(path)
        if response.status_code == 200:
            counts[path] = len(captured)
    return counts


def test_no_page_makes_more_queries_for_more_lots(cast, web):
    offer = build.offer(cast)
    build.passed(cast, offer)
    lot = add_lots(cast, awarded(cast, offer, weekly_hours=10))
    values = {
        "purchase_id": offer.purchase_id,
        "offer_id": offer.pk,
        "vendor_id": offer.vendor_id,
        "delivery_id": lot.pk,
    }
    paths = [
        reverse(route, kwargs={name: values[name] for name in ROUTES[route]})
        for route, method, _, cells in TABLE
        if method == "GET" and cells["lead"] == "ok" and SHOWS_LOTS.search(route)
        if "pdf" not in route
        if ROUTES[route] and set(ROUTES[route]) <= values.keys()
    ]
    paths += ["/", "/purchases/", "/portfolio/", "/api/v1/vendors/"]
    lead = web(cast.lead)

    def with_stale_summaries():
        return queries(lead, paths, lambda: audit.lock(offer.purchase.chain_id))

    renew_summaries()
    few = with_stale_summaries()
    add_lots(cast, offer)

    assert {lot.get_absolute_url(), reverse("lots", args=[offer.purchase_id])} <= few.keys()
    assert with_stale_summaries() == few


def test_a_lots_page_makes_no_more_queries_for_more_that_is_measured(cast, web):
    offer = awarded(cast, build.offer(cast))
    lead, paths = web(cast.lead), [build.lot(cast, offer).get_absolute_url()]
    few = queries(lead, paths, renew_summaries)
    requirements = offer.purchase.spec.document.requirements
    for each in requirements:
        Measurement.objects.create(offer=offer, source="sample", requirement=each.key, value=1)

    assert queries(lead, paths, renew_summaries) == few
    assert few[paths[0]] < 20
