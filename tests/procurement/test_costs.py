import json
from decimal import Decimal as D

import pytest
from click.testing import CliRunner

from core.errors import DomainError, StaleEdit
from procurement.rules.cost import all_in, cents
from procurement.rules.questions import Answers
from procurement.rules.rate_card import CostAdjustment, Costing, CostPlan
from procurement.selectors import costs
from procurement.services import costs as service
from procurement.services import offers
from tengate.commands.cost import command
from tests.procurement import build
from tests.procurement.measured import measure
from tests.procurement.reading import words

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

    stored = Costing.parse(costs.offer_costing(offer).to_json())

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
        cost = costs.offer_costing(offer).cost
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
        cost = costs.offer_costing(build.offer(cast, purchase, message, **answers)).cost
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
        assert costs.offer_costing(offer).cost.total == total, answers


def test_the_command_gives_the_pages_figures_from_the_exported_workbook(cast, web, tmp_path):
    purchase = build.locked(cast, currency="EUR")
    card = {"language_rate": "10", "mask_rate": "20", "storage_share": "4", "setup_fee": "1500"}
    card |= {"egress_payer": "The buyer", "egress_price": "90", "delivery_format": ["HDF5"]}
    full = build.offer(cast, purchase, "=1+1", capture_rate_complex="61", **card)
    own = [{"name": per, "amount": 3, "per": per} for per in ("once", "raw_hour", "rejected_hour")]
    adjust(cast, full, tiers=[{"from_hours": 500, "discount": "0.07"}], own_lines=own)
    measure(full, "usable_yield", "71.234567", "%", meets=False)
    each = build.offer(
        cast, purchase, "Yen", currency="JPY", price_basis="Per episode", capture_rate="125"
    )
    adjust(cast, each, episode_seconds=70, assumed_yield="1")
    build.offer(cast, purchase, "Unranked", committed_yield="")
    plan = CostPlan(
        usable_hours=750,
        task_mix={"standard": "0.7", "complex": "0.3"},
        exchange_rates=[
            {"currency": "JPY", "rate": "0.006125", "on": "2030-01-02"},
            {"currency": "USD", "rate": "0.925", "on": "2030-01-02"},
        ],
        terabytes=30,
        full_reads=2,
        conversion_share="0.15",
        triage=25,
        own_lines=[{"name": "Relabelling", "amount": "1.25", "per": "usable_hour"}],
    )
    service.save_plan(actor=cast.lead, purchase=purchase, plan=plan)
    lead, book = web(cast.lead), tmp_path / "comparison.xlsx"
    book.write_bytes(lead.get(f"/purchases/{purchase.pk}/comparison/workbook/").getvalue())

    result = json.loads(CliRunner().invoke(command, [str(book), "--json"]).stdout)

    ranked = [costing.cost for costing in costs.of_purchase(purchase) if costing.cost.rank]
    figures = [(cost.vendor, str(cents(cost.per_usable_hour))) for cost in ranked]
    assert [(quote["vendor"], quote["per_usable_hour"]) for quote in result["quotes"]] == figures
    assert (result["currency"], figures[0]) == ("EUR", ("Yen", "40.66"))
    page = lead.get(f"/purchases/{purchase.pk}/costs/").text
    assert [figure in page for _, figure in figures] == [True, True]


def test_labels_alone_are_costed_without_a_capture_rate(cast):
    card = PLAIN | {
        "price_basis": "",
        "capture_rate": "",
        "language_rate": "9",
        "subtask_rate": "12",
    }
    labels = build.offer(cast, build.locked(cast, starter="annotation"), **card)
    video = build.offer(cast, build.locked(cast, starter="egocentric"), **card)
    assert costs.offer_costing(labels).cost.per_usable_hour == 12
    assert costs.offer_costing(video).cost.missing == ("The rate is not stated.",)


def test_a_withheld_price_is_named_beside_the_figure_that_leaves_it_out(cast, web):
    purchase = build.locked(cast)
    assert costs.uncounted(build.offer(cast, purchase, "Open")) == []
    offer = offers.add_vendor(actor=cast.lead, purchase=purchase, name="Coy")
    answers = Answers(currency="USD", values=build.ANSWERS | PLAIN, withheld=["rates"])
    offers.enter_answers(actor=cast.lead, offer=offer, answers=answers)
    for path in (f"/purchases/{purchase.pk}/comparison/", offer.get_absolute_url()):
        page = words(web(cast.lead).get(path))
        assert page.count("May cost more The vendor will not state some of its prices") == 1
    assert "May cost more Coy: " in words(web(cast.lead).get(f"/purchases/{purchase.pk}/costs/"))
