from datetime import timedelta
from decimal import Decimal as D

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.errors import DomainError
from pilots import progress
from pilots.selectors import orders
from pilots.services import lots
from procurement.models import Contract, Purchase
from tests.pilots import build


def awarded(cast, offer, **terms):
    build.contract(offer, **terms)
    Purchase.objects.update(state="decided", closed_at=timezone.now())
    return offer


def test_lots_are_paid_by_the_contract_and_add_up_to_the_order(cast, api, web):
    offer, lead, pages = build.offer(cast), api(cast.lead), web(cast.lead)
    pilot = build.passed(cast, offer)
    refused = lead.post(f"/api/v1/offers/{offer.pk}/lots/").json()["error"]
    assert refused["message"] == "No contract with Arcline Robotics is in force."
    awarded(cast, offer, committed_yield=88)
    with pytest.raises(DomainError, match="The decision is signed"):
        build.audited(cast, pilot)

    def decide(lot, **body):
        return lead.post(f"/api/v1/deliveries/{lot.pk}/decision/", body)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert pages.get(f"/purchases/{offer.purchase_id}/lots/").status_code == 200
        return len(captured)

    good = build.lot(cast, offer, 88, 12)
    assert [step.text for step in progress.lot_steps(offer.purchase)] == [
        "Accept or send back lot 1 from Arcline Robotics"
    ]
    assert decide(good, accept=True).json()["state"] == "accepted"
    with_one = queries()
    poor = build.lot(cast, offer, 68, 32)
    assert list(decide(poor, accept=True).json()["error"]["fields"]) == ["reason"]
    pages.post(f"/deliveries/{poor.pk}/decision/", {"accept": "yes", "reason": "Needed now"})
    assert decide(build.lot(cast, offer, 54, 46), accept=False, reason="Desync").status_code == 200
    assert decide(good, accept=False, reason="Second thoughts").status_code == 400
    empty = lots.open_lot(actor=cast.lead, offer=offer)
    assert "not known yet" in decide(empty, accept=True, reason="Trust").json()["error"]["message"]
    assert queries() == with_one

    (order,) = (
        api(cast.viewer).get(f"/api/v1/purchases/{offer.purchase_id}/orders/").json()["results"]
    )
    assert order["lots"][1]["account"] == {
        "raw_hours": "100",
        "usable_hours": "68",
        "payable_hours": "80",
        "owed_hours": "20",
        "amount": "3200",
        "currency": "USD",
        "lines": [
            {
                "key": "capture",
                "name": "Capture",
                "hours": "80",
                "rate": "40",
                "basis": "80 payable hours at USD\N{NO-BREAK SPACE}40.00",
                "amount": "3200",
            }
        ],
        "total": "3200",
    }
    assert [line["drift"] for line in order["lots"]] == ["-2.00", "-22.00", "-36.00", None]
    assert (D(order["payable_hours"]), order["forecast"]["accepted_hours"]) == (180, "156")
    delivered = offer.measurements.filter(source="lots").values_list("requirement", "value")
    assert dict(delivered) == {
        "usable_yield": 70,
        "usable_hours": 156,
        "distinct_operators": 2,
        "largest_operator_share": 50,
        **dict.fromkeys(["distinct_sites", "largest_site_share"]),
        **dict.fromkeys(["distinct_tasks", "largest_task_share"]),
    }

    pages.post(f"/offers/{offer.pk}/contract/end/", {"reason": "The yield keeps falling"})
    with pytest.raises(DomainError, match="No contract"):
        lots.open_lot(actor=cast.lead, offer=offer)
    build.contract(offer, price=99)
    assert orders.offer_order(offer).amounts == {"USD": 7200}


def test_a_lot_keeps_the_pilots_baseline_and_no_episode_is_paid_twice(cast):
    offer, small = build.offer(cast), {"cameras": ()}
    pilot = build.planned(cast, offer, must_run=["structure"])
    build.inspected(cast, pilot, episodes=5, seed=1, **small)
    awarded(cast, offer)
    first = build.inspected(cast, lots.open_lot(actor=cast.lead, offer=offer), episodes=2, **small)
    second = build.inspected(cast, lots.open_lot(actor=cast.lead, offer=offer), episodes=3, **small)
    assert second.profile["baseline"] == pilot.report["baseline"]
    assert pilot.report["baseline"]["action_lag_ms"]
    assert (second.tally.episodes, second.tally.repeats) == (1, 2)

    lots.decide(actor=cast.lead, lot=first, accept=False, reason="No cameras")

    assert (build.settled(second).tally.episodes, second.tally.repeats) == (3, 0)

    build.inspected(cast, second, episodes=1, seed=1, **small)
    assert (second.tally.episodes, second.tally.repeats) == (3, 1), "The pilot has paid for it."


def test_a_lot_is_not_paid_for_before_its_review_has_finished(cast):
    offer = awarded(cast, build.offer(cast))
    lot = build.lot(cast, offer, 6, 4)
    assert (lot.verdict, lot.usable_hours, orders.account(lot)) == ("fail", 6, None)
    with pytest.raises(DomainError, match="not known yet"):
        lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Needed now")


def test_lots_that_arrive_out_of_order_pay_for_no_episode_twice(cast):
    offer, small = build.offer(cast), {"cameras": (), "episodes": 1}
    build.planned(cast, offer, must_run=["structure"])
    awarded(cast, offer)
    first = build.inspected(cast, lots.open_lot(actor=cast.lead, offer=offer), seed=1, **small)
    second = build.inspected(cast, lots.open_lot(actor=cast.lead, offer=offer), **small)
    build.inspected(cast, first, **small)

    lots.decide(actor=cast.lead, lot=second, accept=True, reason="Needed now")

    with pytest.raises(DomainError, match="not known yet"):
        lots.decide(actor=cast.lead, lot=first, accept=True, reason="Needed too")
    assert (build.settled(first).tally.episodes, first.tally.repeats) == (1, 1)


def test_a_sheet_that_repeats_another_lot_is_refused_until_that_is_sent_back(cast):
    offer = awarded(cast, build.offer(cast))
    first, second = build.lot(cast, offer, 3, 0), lots.open_lot(actor=cast.lead, offer=offer)
    with pytest.raises(DomainError, match=r"Lot 1 already holds 2 of these .* “ep_1001”"):
        build.reported(cast, second, 4, 0, seconds=3600, first=1001)
    assert build.reported(cast, second, 1, 0, seconds=1800, first=1000).hours == D("0.5")

    lots.decide(actor=cast.lead, lot=first, accept=False, reason="Desync")

    assert build.reported(cast, second, 4, 0, seconds=3600, first=1001).hours == D("4.5")


def test_a_sheet_that_repeats_the_pilot_is_refused(cast):
    offer = build.offer(cast)
    build.reported(cast, build.planned(cast, offer), 3, 0)
    lot = lots.open_lot(actor=cast.lead, offer=awarded(cast, offer))
    with pytest.raises(DomainError, match="Pilot 1 already holds 3 of these"):
        build.reported(cast, lot, 4, 0)


def test_a_lot_meets_its_terms_only_once_each_is_judged(cast, web, api):
    offer, today = build.offer(cast), timezone.localdate()
    build.planned(cast, offer)
    awarded(cast, offer, weekly_hours=40, end_date=today, conditions=["Faces are blurred"])
    Contract.objects.update(starts_at=timezone.now() - timedelta(days=15))
    lot = build.reported(cast, lots.open_lot(actor=cast.lead, offer=offer), 79, 0, seconds=3600)
    url = f"/api/v1/deliveries/{lot.pk}/terms/"
    assert {term["key"]: term["holds"] for term in api(cast.viewer).get(url).json()["terms"]} == {
        "yield": True,
        "format": None,
        "weekly": False,
        "end": True,
        "condition-1": None,
        "reaudit": None,
    }
    assert lot.result.reasons == (
        "Weekly rate is not met. 79.0 hours with the accepted lots; 80.0 were due after 2 weeks.",
        "Format is not judged.",
        "Condition 1 is not judged.",
    )

    build.reported(cast, lot, 1, 0, seconds=3600, first=100)
    page = web(cast.lead).get(f"/deliveries/{lot.pk}/decision/").text
    assert (lot.verdict, "This lot meets" in page) == ("incomplete", False)

    def find(term, holds=True):
        script, finding = api(cast.reviewer), {"term": term, "holds": holds, "note": "Looked"}
        revision = script.get(url).json()["revisions"].get(term, 0)
        reply = script.post(url, finding | {"revision": revision})
        return reply.status_code, build.settled(lot).verdict

    assert [find("weekly"), find("format"), find("condition-1", False), find("condition-1")] == [
        (400, "incomplete"),
        (200, "incomplete"),
        (200, "fail"),
        (200, "pass"),
    ]
