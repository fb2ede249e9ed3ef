import random
from decimal import Decimal

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from core import canonical
from procurement.rules.gates import Result
from procurement.services import gates
from scorecards import progress, record
from scorecards.rules.record import ScoringSection, faults
from scorecards.selectors import ranking, results
from tests.procurement import build as early
from tests.scorecards import build

A, B, C = build.EXAMPLE


def test_a_total_rests_on_no_other_offer_and_on_no_order_of_entry(cast):
    chance, purchase = (
        random.Random(4),
        build.locked(cast, rubric=build.weighted(Decimal("33.3"), Decimal("41.7"), 25)),
    )
    offers = [early.offer(cast, purchase, f"Vendor {number}") for number in range(4)]
    given = {offer: [chance.randint(0, 5) for _ in range(3)] for offer in offers}
    seen = {}
    for size in (4, 3, 2, 1):
        with transaction.atomic():
            chosen = chance.sample(offers, size)
            build.scored(cast, purchase, {offer: given[offer] for offer in chosen})
            totals = {
                x.vendor: x.total for x in ranking.scored_offers(results.loaded(purchase)) if x.rank
            }
            transaction.set_rollback(True)
        seen = seen or totals
        assert totals == {str(offer): seen[str(offer)] for offer in chosen}


def test_the_record_recomputes_and_names_what_was_altered(cast):
    purchase, _ = build.example(cast)
    section = record.section(purchase)
    assert (faults(section), record.blockers(purchase)) == ([], [])
    assert canonical.dumps(section) == canonical.dumps(record.section(purchase))
    assert section.rubric_hash == purchase.criteria.rubric_hash

    for path, value, fault in [
        ("offers.1.total", "79", f"{C}: the total does not follow from the marks."),
        ("offers.1.rank", 1, f"{C}: the rank does not follow from the totals."),
        ("offers.2.knock_outs", [], f"{B}: the knock-outs do not follow from the marks."),
        (
            "offers.0.lines.0.given.1.mark",
            5,
            f"{A}: Data quality SLAs does not rest on two submitted marks.",
        ),
        ("offers.0.lines", [], f"{A}: the marks do not cover the rubric."),
        (
            "scorecards.0.marks.price.note",
            "",
            f"{A}: the marks of First scorer are not those submitted.",
        ),
        ("rubric.title", "Other", "The rubric is not the one that was locked."),
        ("flip", None, "The weight that changes the winner does not follow from the marks."),
        ("agreement.equal", 29, "The scorers' agreement does not follow from their marks."),
    ]:
        content = place = section.to_json()
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
        for part in parents:
            place = place[part]
        place[last] = value
        assert faults(ScoringSection.parse(content)) == [fault]


def test_the_pages_follow_the_offers_at_a_fixed_cost_in_queries(
    cast, web, django_assert_num_queries
):
    purchase, (a, _, _) = build.example(cast)
    client, root = web(cast.lead), purchase.get_absolute_url()

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert [client.get(root + x).status_code for x in ("scoring/", "ranking/")] == [
                200,
                200,
            ]
        return len(captured)

    assert "rank 1" in client.get(f"{root}ranking/what-if/?throughput=20").text
    assert (
        "Give a criterion some weight"
        in client.get(f"{root}ranking/what-if/", dict.fromkeys(build.KEYS, 0)).text
    )
    queries()
    few = queries()
    more = [early.offer(cast, purchase, name) for name in ("Tessera Data", "Umber Labs")]
    assert "This ranking is provisional" in client.get(f"{root}ranking/").text
    build.scored(cast, purchase, dict.fromkeys(more, [4] * 10))
    assert "Tessera Data and Umber Labs are tied" in client.get(f"{root}ranking/").text
    assert queries() == few

    gates.judge(actor=cast.lead, offer=a, gate=8, result=Result.FAIL, note="Forged", revision=1)
    loaded = type(purchase).objects.prefetch_related(*progress.PREFETCH).get(pk=purchase.pk)
    with django_assert_num_queries(0):
        assert progress.stages(loaded)[1].summary == "Tessera Data and Umber Labs tie for first"
        found = [(item.vendor, item.rank, item.excluded) for item in ranking.scored_offers(loaded)]
    assert found[2:] == [(C, 3, []), (B, None, []), (A, None, ["Failed required gate 8"])]
