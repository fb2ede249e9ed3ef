from decimal import Decimal as D

import pytest

from core.errors import DomainError, StaleEdit
from procurement import costs
from procurement.rules.cost import all_in, cents
from procurement.rules.rate_card import CostAdjustment, Costing, CostPlan
from procurement.services import costs as service
from tests.procurement import build
from tests.procurement.measured import measure

PLAIN = {"qa_rate": "", "recollection_payer": "The buyer"}


def adjust(cast, offer, **changes):
    adjustment = CostAdjustment(**changes)
    service.adjust(actor=cast.lead, offer=offer, adjustment=adjustment, reason="From their email")


def test_the_worked_example_comes_from_answers_and_recomputes_from_its_inputs(cast):
    purchase = build.locked(cast)
    rates = {"language_rate": "10", "mask_rate": "20", "storage_share": "4", "egress_price": "90"}
    terms = {"recollection_payer": "The buyer", "egress_payer": "The buyer"}
    offer = build.offer(cast, purchase, committed_yield="75", **rates, **terms)
    plan = CostPlan(terabytes=30, full_reads=2, triage=25)
    service.save_plan(actor=cast.lead, purchase=purchase, plan=plan)

    stored = Costing.parse(costs.of(offer).to_json())

    assert cents(stored.cost.total) == D("90866.67")
    assert all_in(stored.quote, stored.assumptions) == stored.cost
    with pytest.raises(StaleEdit):
        service.save_plan(actor=cast.lead, purchase=purchase, plan=CostPlan())


def test_dollars_yen_and_episodes_are_not_ranked_until_converted(cast):
    purchase = build.locked(cast)
    terms = {"committed_yield": "100", **PLAIN}
    build.offer(cast, purchase, "Dollars", **terms)
    build.offer(cast, purchase, "Yen", currency="JPY", capture_rate="5000", **terms)
    each = build.offer(
        cast, purchase, "Episodes", price_basis="Per episode", capture_rate="0.90", **terms
    )
    assert [(c.cost.vendor, c.cost.rank, c.cost.missing) for c in costs.of_purchase(purchase)] == [
        ("Dollars", 1, ()),
        ("Yen", None, ("No exchange rate from JPY to USD is given.",)),
        ("Episodes", None, ("A price per episode needs the length of an episode.",)),
    ]

    plan = CostPlan(exchange_rates=[{"currency": "JPY", "rate": "0.007", "on": "2030-01-01"}])
    service.save_plan(actor=cast.lead, purchase=purchase, plan=plan)
    adjust(cast, each, episode_seconds=90)

    ranked = [c.cost for c in costs.of_purchase(purchase)]
    assert [(c.vendor, c.rank, c.per_usable_hour) for c in ranked] == [
        ("Yen", 1, 35),
        ("Episodes", 2, 36),
        ("Dollars", 3, 40),
    ]


def test_the_best_founded_yield_is_used_and_named(cast):
    offer = build.offer(cast, build.locked(cast), committed_yield="100", **PLAIN)

    def used():
        cost = costs.of(offer).cost
        return cost.yield_source, cost.per_usable_hour

    measure(offer, "usable_yield", "10", "%", meets=False, source="sample")
    assert used() == ("claimed", 40)
    adjust(cast, offer, assumed_yield="0.8")
    assert used() == ("assumed", 50)
    measure(offer, "usable_yield", "50", "%", meets=False)
    assert used() == ("piloted", 80)
    measure(offer, "usable_yield", "40", "%", meets=False, source="lots")
    assert used() == ("delivered", 100)


def test_a_yield_of_0_or_140_or_a_gap_gives_a_message_and_never_a_number(cast):
    purchase = build.locked(cast)
    for answers, message in [
        ({"committed_yield": "0"}, "A yield of 0 gives no usable hours."),
        ({"committed_yield": ""}, "The yield is not stated."),
        ({"capture_rate": ""}, "The rate is not stated."),
        ({"price_basis": ""}, "It is not stated whether the rate is per hour or per episode."),
    ]:
        cost = costs.of(build.offer(cast, purchase, message, **answers)).cost
        assert (cost.missing, cost.per_usable_hour) == ((message,), None)
    with pytest.raises(DomainError, match="Give a percentage from 0 to 100"):
        build.offer(cast, purchase, committed_yield="140")


def test_each_term_of_an_offer_reaches_its_cost(cast):
    purchase = build.locked(cast)
    plan = CostPlan(task_mix={"standard": "0.5", "complex": "0.5"}, terabytes=10)
    service.save_plan(actor=cast.lead, purchase=purchase, plan=plan)
    for number, (answers, total) in enumerate(
        [
            ({}, 50_000),
            ({"recollection_payer": "The vendor for all"}, 40_000),
            ({"recollection_payer": "", "recollection_threshold": "0"}, 40_000),
            ({"price_basis": "Per usable hour"}, 40_000),
            ({"capture_rate_complex": "80"}, 75_000),
            ({"delivery_format": ["HDF5"]}, 60_000),
            ({"egress_price": "90"}, 50_000),
            ({"egress_price": "90", "egress_payer": "The buyer"}, 50_900),
            ({"setup_fee": "1500", "subtask_rate": "12"}, 54_500),
        ]
    ):
        offer = build.offer(cast, purchase, f"V{number}", committed_yield="80", **PLAIN | answers)
        assert costs.of(offer).cost.total == total, answers
