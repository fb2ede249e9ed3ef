import random
from decimal import Decimal
from fractions import Fraction

import pytest

from scorecards.rules import editing, marks, sensitivity, totals
from scorecards.rules.rubric import Rubric
from scorecards.selectors import presets
from tests.scorecards.build import EXAMPLE, KEYS, RUBRIC, changed, weighted

A, B, C = EXAMPLE
MARKS = {name: dict(zip(KEYS, row, strict=True)) for name, row in EXAMPLE.items()}


def cases(count=200):
    """Seeded rubrics, each with the marks of some offers."""
    for seed in range(count):
        chance = random.Random(seed)
        cuts = sorted(chance.sample(range(1, 1000), chance.randint(1, 11)))
        tenths = [high - low for low, high in zip([0, *cuts], [*cuts, 1000], strict=True)]
        rubric = weighted(*(Decimal(share) / 10 for share in tenths))
        offers = {
            f"Vendor {number}": {key: chance.randint(0, 5) for key in rubric.weights}
            for number in range(chance.randint(2, 6))
        }
        yield chance, rubric, offers


def test_the_worked_example():
    assert [str(totals.total(RUBRIC.weights, MARKS[x])) for x in MARKS] == ["78.8", "89.4", "77.8"]
    running = sensitivity.qualified(RUBRIC, MARKS)
    assert list(running) == [A, C]
    flip = sensitivity.smallest_flip(RUBRIC, running)
    assert (flip.criterion, flip.weight, round(flip.ties_at, 1)) == (
        "throughput",
        10,
        Decimal("12.2"),
    )
    assert (flip.winner, flip.rival) == (A, C)


def test_raising_a_mark_never_lowers_a_total_and_omitting_one_never_raises_it():
    for _, rubric, offers in cases():
        given = offers["Vendor 0"]
        total = totals.total(rubric.weights, given)
        for key in given:
            assert totals.total(rubric.weights, given | {key: min(5, given[key] + 1)}) >= total
            assert totals.total(rubric.weights, {k: given[k] for k in given if k != key}) <= total


def test_the_order_of_offers_and_criteria_changes_nothing():
    for chance, rubric, offers in cases(60):
        criteria = chance.sample(rubric.criteria, len(rubric.criteria))
        other = rubric.model_copy(update={"criteria": criteria})
        shuffled = dict(chance.sample(list(offers.items()), len(offers)))
        before = {name: totals.total(rubric.weights, offers[name]) for name in offers}
        after = {name: totals.total(other.weights, shuffled[name]) for name in shuffled}
        assert (after, totals.ranks(after)) == (before, totals.ranks(before))
        assert sensitivity.smallest_flip(rubric, shuffled) == sensitivity.smallest_flip(
            rubric, offers
        )


def test_the_smallest_flip_is_where_a_search_finds_the_winner_changing():
    def winners(rubric, offers, key, weight):
        scale = (100 - Fraction(weight)) / (100 - Fraction(rubric.weights[key]))
        weights = {k: Fraction(w) * scale for k, w in rubric.weights.items()} | {
            key: Fraction(weight)
        }
        sums = {name: sum(weights[k] * given[k] for k in given) for name, given in offers.items()}
        return [name for name in sums if sums[name] == max(sums.values())]

    step, flips = Decimal("0.001"), 0
    for _, rubric, offers in cases(60):
        top, flip = (
            sensitivity.winners(rubric.weights, offers),
            sensitivity.smallest_flip(rubric, offers),
        )
        if len(top) > 1:
            assert flip is None
            continue
        # Totals are linear in the weight, so a winner at both ends of a range wins all through it.
        reach = abs(flip.ties_at - flip.weight) - step if flip else 100
        for key, weight in rubric.weights.items():
            for end in (max(0, weight - reach), min(100, weight + reach)):
                assert winners(rubric, offers, key, end) == top
        if flip:
            flips += 1
            past = flip.ties_at + step.copy_sign(flip.ties_at - flip.weight)
            assert winners(rubric, offers, flip.criterion, min(100, max(0, past))) != top
    assert flips > 30


def test_full_marks_on_one_criterion_alone_give_its_weight():
    weights = weighted(25, 75).weights
    first, second = weights
    assert totals.total(weights, {first: 5, second: 0}) == totals.total(weights, {first: 5}) == 25
    assert totals.total(weights, {first: 0, second: 5}) == totals.total(weights, {second: 5}) == 75


def test_equal_totals_share_a_rank():
    given = {"a": Decimal("80.0"), "b": Decimal(80), "c": Decimal("79.99")}
    assert totals.ranks(given) == {"a": 1, "b": 1, "c": 3}


@pytest.mark.parametrize(
    ("given", "flags"),
    [
        ((4, 5), []),
        ((1, 2), []),
        ((3, 5), ["A gap of 2"]),
        ((2, 3), ["Both sides of the knock-out"]),
        ((4, 3, 1), ["A gap of 3", "Both sides of the knock-out"]),
    ],
)
def test_wide_gaps_and_split_knock_outs_are_flagged(given, flags):
    assert marks.flags(RUBRIC.criterion("licensing"), given) == flags


def test_the_price_suggestion_runs_between_the_anchors():
    costs = ["0", "40", "45", "45.01", "65", "85", "85.01", "900"]
    assert [RUBRIC.suggested_price_mark(Decimal(x)) for x in costs] == [5, 5, 5, 4, 3, 1, 0, 0]


def test_the_presets_are_whole_and_survive_export():
    found = presets.rubrics()
    for preset in found.values():
        assert editing.with_anchors(preset, Decimal(1), Decimal(2)).gaps() == []
        assert Rubric.from_yaml(preset.to_yaml()) == preset
    assert list(RUBRIC.weights.values()) == [15, 12, 12, 11, 11, 10, 10, 8, 6, 5]
    assert [c.key for c in RUBRIC.criteria if c.knock_out == 3] == [
        "data_quality",
        "calibration",
        "licensing",
    ]
    heavier = {
        name: [key for key in KEYS if preset.weights[key] > RUBRIC.weights[key]]
        for name, preset in found.items()
    }
    assert heavier == {
        "balanced": [],
        "early_stage": ["modality"],
        "scaling": ["data_quality", "throughput"],
    }


def test_an_inapplicable_criterion_gives_up_its_weight():
    without = changed(RUBRIC, "operators", applies=False)
    assert without.gaps() == ["The weights add up to 95, and must make 100."]
    scaled = editing.scaled(without)
    assert scaled.gaps() == []
    assert totals.total(scaled.weights, dict.fromkeys(KEYS, 5)) == 100
    assert list(editing.scaled(weighted(1, 1, 1)).weights.values()) == [
        Decimal("33.4"),
        *[Decimal("33.3")] * 2,
    ]
