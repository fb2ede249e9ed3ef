import hashlib
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from statistics import fmean, stdev

import pytest

from pilots.rules import sampling, statistics
from pilots.rules.evidence import Durations, PilotInputs, Reviewed, SampledPool, Thresholds
from pilots.rules.metrics import evaluate
from pilots.rules.review_plan import ClassRule, ReviewPlan
from pilots.rules.routing import PreLabel, Router
from pilots.rules.sampling import Candidate

SITES = [Candidate(f"1/ep_{n}", ("north" if n < 70 else "south",)) for n in range(100)]


def pool(episodes, lengths, usable):
    return SampledPool(
        episodes=episodes,
        drawn=len(lengths),
        drawn_s=sum(lengths),
        usable_s=sum(usable),
        squares=sum(length**2 for length in lengths),
    )


def yield_of(review, *, total=6000, usable=6000, unverified=0, **thresholds):
    time = Durations(total_s=total, usable_s=usable, unverified_s=unverified)
    inputs = PilotInputs(thresholds=Thresholds(**thresholds), durations=time, review=review)
    return evaluate(PilotInputs.parse(inputs.to_json())).metric("yield")


def test_a_draw_takes_each_stratums_share_by_the_published_ranking():
    def first(members, count):
        names = [each.id for each in members]
        return sorted(names, key=lambda n: hashlib.sha256(f"s\nm\n{n}".encode()).digest())[:count]

    drawn = sampling.draw(reversed(SITES), 10, seed="s", manifest="m")
    assert drawn == first(SITES[:70], 7) + first(SITES[70:], 3)
    assert sampling.draw(SITES, 10, seed="t", manifest="m") != drawn
    assert sampling.draw(SITES, 10, seed="s", manifest="n") != drawn
    assert sampling.draw([], 3, seed="s", manifest="m") == []


def test_strata_too_small_for_a_place_still_have_their_chance():
    lone = [Candidate(str(n), (f"operator {min(n, 6)}",)) for n in range(10)]
    draws = [sampling.draw(lone, 3, seed=str(seed), manifest="m") for seed in range(3000)]
    assert {len(drawn) for drawn in draws} == {3}
    times = Counter(name for drawn in draws for name in drawn)
    assert [times[each.id] / 3000 for each in lone] == pytest.approx([0.3] * 10, abs=0.03)


def test_a_free_text_label_hides_among_eight_others():
    labels = [f"task {n}" for n in range(500)]
    offered = sampling.choices("task 77", labels, "key")
    assert (len(offered), "task 77" in offered, offered) == (9, True, sorted(offered))


def test_equal_episodes_give_wilsons_interval_on_the_time_that_passed_the_checks():
    review = Reviewed(
        stage="finished", rejected_s=10, unseen_s=4900, pools=(pool(5000, [1] * 100, [1] * 90),)
    )
    metric = yield_of(review, usable=5000, usable_yield="0.7")
    assert (metric.value, metric.verdict, metric.straddles) == (Decimal("0.75"), "pass", True)
    expected = [end * 5 / 6 for end in statistics.wilson(90, 100)]
    assert [float(metric.low), float(metric.high)] == pytest.approx(expected)
    unsure = yield_of(review, usable=5000, usable_yield="0.7", demand_confidence=["yield"])
    assert unsure.verdict == "inconclusive"
    assert yield_of(review, usable=5000, usable_yield="0.75").verdict == "pass"
    assert yield_of(review, usable=5000, unverified=900).verdict == "not_measured"


def test_the_estimate_weighs_hours_and_each_pools_chance():
    pools = (pool(20, [30, 10], [10]), pool(100, [10], [10]))
    review = Reviewed(stage="finished", rejected_s=30, unseen_s=1350, pools=pools)
    rate = Fraction(9 * 10 + 99 * 10, 9 * 40 + 99 * 10)
    assert rate == Fraction(4, 5)
    assert yield_of(review, total=2000, usable=1400).value == Decimal("0.55")


def test_an_unfinished_review_can_fail_the_yield_but_never_pass_it():
    waiting = Reviewed(stage="reviewing")
    assert (yield_of(waiting).verdict, yield_of(waiting).value) == ("not_measured", None)
    assert yield_of(waiting, usable=5040).verdict == "fail"
    empty = Reviewed(stage="finished", unseen_s=6000, pools=(pool(10, [0], [0]),))
    assert yield_of(empty).verdict == "not_measured"


@pytest.mark.parametrize(("reviewed", "population", "runs"), [(30, 300, 1500), (600, 3000, 300)])
def test_the_sampled_yield_is_unbiased_and_covered_when_routed_episodes_are_worse(
    reviewed, population, runs
):
    chance = random.Random(reviewed)
    # Sites differ in quality and in length, and long episodes fail more often.
    episodes = {}
    for n in range(population):
        site = n % 5
        length = round(chance.lognormvariate(3 + site / 8, 0.5))
        good = chance.random() < 0.97 - 0.03 * site - 0.05 * (length > 40)
        episodes[Candidate(str(n), (str(site), str(n % 7)))] = (length, good)
    routed = [(chance.randint(10, 60), chance.random() < 0.4) for _ in range(population // 8)]
    by_id = {each.id: facts for each, facts in episodes.items()}
    everything = [*episodes.values(), *routed]
    pooled, passed = (sum(length for length, _ in part) for part in (by_id.values(), everything))
    total = passed + passed // 10
    truth = sum(length for length, good in everything if good) / total

    errors, naive, covered = [], [], 0
    for seed in range(runs):
        names = sampling.draw(episodes, reviewed, seed=str(seed), manifest="m")
        drawn = [by_id[name] for name in names]
        lengths = [length for length, _ in drawn]
        rejected = sum(length for length, good in [*drawn, *routed] if not good)
        review = Reviewed(
            stage="finished",
            routed=len(routed),
            rejected_s=rejected,
            unseen_s=pooled - sum(lengths),
            pools=(pool(population, lengths, [length for length, good in drawn if good]),),
        )
        metric = yield_of(review, total=total, usable=passed)
        errors.append(float(metric.value) - truth)
        covered += metric.low <= truth <= metric.high
        naive.append((1 - rejected / (sum(lengths) + passed - pooled)) * passed / total - truth)

    assert abs(fmean(errors)) < 3 * stdev(errors) / runs**0.5
    assert covered / runs >= 0.93
    # Mixing the routed into the estimate would have cost the vendor over ten points.
    assert fmean(naive) < -0.1


def test_routing_goes_by_risk_then_confidence_then_rarity():
    rules = (ClassRule(name="Pour", confidence="0.95", passes=3),)
    known = [PreLabel(name, None, "ordinary") for name in ["pick"] * 150 + ["pour"] * 49 + ["fold"]]
    router = Router(ReviewPlan(routing=True, route_warnings=True, classes=rules), known)

    def route(name, confidence, tier="ordinary", **options):
        return router.route(PreLabel(name, confidence and Decimal(confidence), tier), **options)

    assert route("pick", "1", "dangerous") == ("routed", "dangerous", 2)
    assert route("pick", "1", "contact") == ("routed", "contact", 1)
    assert route("pick", "0.8") == ("ordinary", "", 1)
    assert route("pick", "0.79") == route("pick", None) == ("routed", "unsure", 1)
    assert route("pour", "0.9") == ("routed", "unsure", 3)
    assert route("POUR", "0.95") == ("ordinary", "", 3)
    assert route("fold", "1", "static") == ("routed", "rare", 1)
    assert route("pick", "1", "static") == ("static", "", 1)
    assert route("pick", "1", warned=True) == ("routed", "warning", 1)
    assert router.route(None) == ("routed", "unlabelled", 1)
    assert Router(ReviewPlan(), []).route(None, warned=True) == ("ordinary", "", 1)
