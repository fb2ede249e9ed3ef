import random
from collections import Counter
from decimal import Decimal as D

import pytest

from procurement.rules.cost import (
    all_in,
    break_even,
    break_even_yield,
    cents,
    compare,
    payable,
    rig_amortisation,
)
from procurement.rules.quote import Assumptions, Quote

PLAIN = Assumptions()


def quote(rate=40, usable_yield="0.75", **more):
    return Quote(vendor="A", rate=rate, usable_yield=usable_yield, **more)


def test_the_worked_example_adds_up():
    passes = [{"name": "Language", "rate": 10}, {"name": "Masks", "rate": 20, "share": "0.25"}]
    offer = quote(qa_rate=5, passes=passes, storage_share="0.04", egress_per_tb=90)
    cost = all_in(offer, Assumptions(terabytes=30, full_reads=2, triage=25))
    lines = " ".join(str(cents(line.total)) for line in cost.lines)
    assert lines == "53333.33 6666.67 10000.00 5000.00 2133.33 5400.00 8333.33"
    assert (cents(cost.total), cents(cost.per_usable_hour)) == (D("90866.67"), D("90.87"))


@pytest.mark.parametrize(
    ("offer", "assumed", "total"),
    [
        (quote(recollect_above="0.15"), {}, "47058.82"),
        (quote(recollect_above=0), {}, "40000"),
        (quote(unit="usable_hour", needs_conversion=True), {}, "48000"),
        (quote(30, "0.9"), {"usable_hours": 1}, "33.33"),
        (quote(50, "0.7"), {"usable_hours": 1}, "71.43"),
        (quote(0, passes=[{"name": "All", "rate": 38}]), {"usable_hours": 10_000}, "380000"),
        (quote("0.9", 1, unit="raw_episode", episode_seconds=90), {}, "36000"),
        (quote(40, 1, rates={"hard": 60}), {"task_mix": {"easy": "0.75", "hard": "0.25"}}, "45000"),
        (quote(40, 1, tiers=[{"from_hours": 1000, "discount": "0.1"}]), {}, "36000"),
        (
            quote(5000, 1, currency="JPY", fees=[{"name": "Set-up", "amount": 1000}]),
            {
                "exchange_rates": [{"currency": "JPY", "rate": "0.007", "on": "2030-01-01"}],
                "own_lines": [{"name": "Relabelling", "amount": 2, "per": "usable_hour"}],
            },
            "37007",
        ),
    ],
)
def test_each_term_moves_the_total(offer, assumed, total):
    assert cents(all_in(offer, Assumptions(**assumed)).total) == D(total)


def test_ties_share_a_rank_and_what_cannot_be_costed_has_none():
    odd = [quote(currency="JPY"), quote(unit="raw_episode"), quote(1, 0), quote(1, None)]
    costs = compare([*odd, quote(40, "0.6"), quote(60, "0.9")], PLAIN)
    assert [cost.rank for cost in costs] == [1, 1, None, None, None, None]


def test_break_even_rig_and_lot_examples():
    assert break_even(quote(32, "0.7"), quote(46, "0.9"), PLAIN) == 17
    assert break_even(quote(50, "0.7"), quote(46, "0.9"), PLAIN) is None
    rig = {"price": D(20_000), "hours": D(8), "days": 22, "months": 18}
    assert cents(rig_amortisation(shifts=2, utilisation=D("0.7"), **rig)) == D("4.51")
    assert cents(rig_amortisation(shifts=1, utilisation=D("0.5"), **rig)) == D("12.63")
    lot = payable(D(100), D(68), D("0.15"))
    assert lot.to_json() == {"payable_hours": "80", "owed_hours": "20"}


def test_a_better_yield_or_a_clause_never_costs_more():
    draw = random.Random(7).randint
    for _ in range(200):
        rate, good, clause = draw(1, 90), D(draw(1, 99)) / 100, D(draw(0, 100)) / 100
        assumed = Assumptions(triage=draw(0, 40), usable_hours=draw(1, 9000))
        base = all_in(quote(rate, good), assumed)
        assert all_in(quote(rate, good + D("0.01")), assumed).total < base.total
        assert all_in(quote(rate, good, recollect_above=clause), assumed).total <= base.total
        assert abs(sum(line.total for line in base.lines) - base.total) < D("1e-15")


def drawn_quote(draw):
    return quote(
        draw.randint(1, 90),
        D(draw.randint(30, 100)) / 100,
        unit=draw.choice(["raw_hour", "usable_hour"]),
        recollect_above=draw.choice([None, 0, 1, D(draw.randint(1, 50)) / 100]),
        qa_rate=draw.randint(0, 12),
        storage_share=D(draw.randint(0, 6)) / 100,
        needs_conversion=draw.random() < 0.3,
        fees=[{"name": "Set-up", "amount": draw.randint(0, 9000)}],
    )


def test_at_a_break_even_two_quotes_cost_the_same():
    draw, seen = random.Random(11), Counter()
    for _ in range(200):
        one, other = drawn_quote(draw), drawn_quote(draw)
        assumed = Assumptions(triage=draw.choice([0, 25]))
        rival = all_in(other, assumed).total
        if (triage := break_even(one, other, assumed)) is not None:
            at = Assumptions(triage=triage)
            assert abs(all_in(one, at).total - all_in(other, at).total) < D("1e-9")
            seen["triage"] += 1

        def total_at(good, one=one, assumed=assumed):
            return all_in(one.model_copy(update={"usable_yield": good}), assumed).total

        if good := break_even_yield(one, other, assumed):
            assert abs(total_at(good) - rival) < D("1e-9")
            seen["yield"] += 1
        else:
            assert (total_at(D(1)) > rival) == (total_at(D("0.0001")) > rival)
            seen["none"] += 1
    assert min(seen[kind] for kind in ("triage", "yield", "none")) > 30


def test_an_absurd_quote_is_unranked_and_the_others_are_not():
    costs = compare([quote("1e30", "1e-30"), quote()], PLAIN)
    assert [(cost.rank, cost.missing) for cost in costs] == [
        (1, ()),
        (None, ("Its figures are too large or too small.",)),
    ]
