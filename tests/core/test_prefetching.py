import pytest
from django.db.models import prefetch_related_objects

from core.db.prefetching import fetch, prefetch
from procurement.models import Offer, Purchase
from tengate.dashboard.overview import LOOKUPS
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build, vendors
from tests.scorecards import build as scoring


def loaded(row, above=()):
    """Its columns and everything that it has loaded, as plain data."""
    if row is None or any(row is each for each in above):
        return row and f"{row._meta.label} {row.pk}, the same instance as above"
    columns = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    ones = {name: loaded(it, (*above, row)) for name, it in row._state.fields_cache.items()}
    lists = getattr(row, "_prefetched_objects_cache", {})
    many = {name: [loaded(it, (*above, row)) for it in rows] for name, rows in lists.items()}
    return repr(columns), ones, many, row._state.db, row._state.adding


def test_it_loads_what_django_loads(cast):
    _, [first, *_] = scoring.example(cast)
    pilots.passed(cast, pilots.offer(cast))
    decisions.proposed(cast, *decisions.informal(cast))
    vendors.issued(cast, build.locked(cast), "Arcline Robotics")
    scoring.agree(cast.scorer1, first, price={"comment": "Fair"})
    theirs = list(Purchase.objects.all())
    prefetch_related_objects(theirs, *LOOKUPS)

    ours = prefetch(Purchase.objects.all(), *LOOKUPS)

    assert len(ours) == 4
    assert list(map(loaded, ours)) == list(map(loaded, theirs))


def test_what_is_loaded_is_not_read_again_and_can_be_filtered(cast, django_assert_num_queries):
    purchase = build.locked(cast)
    mine = build.offer(cast, purchase)
    build.offer(cast, build.locked(cast))
    prefetch([purchase], "offers", "rfp")

    with django_assert_num_queries(1):
        prefetch([purchase], "rfp", "offers__judgements")
        assert [(offer, offer.purchase) for offer in purchase.offers.all()] == [(mine, purchase)]
    assert list(purchase.offers.filter(state=Offer.State.RECEIVED)) == [mine]


@pytest.mark.parametrize("missing", [0, 2**31, 2**63, 10**30])
def test_an_id_that_no_row_has_finds_nothing(cast, web, missing):
    purchase = build.started(cast)

    assert fetch(Purchase, [purchase.pk, missing]) == [purchase]
    assert web(cast.lead).get(f"/purchases/{missing}/").status_code == 404
