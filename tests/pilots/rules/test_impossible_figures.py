from decimal import Decimal

import pytest

from core.errors import DomainError
from pilots.rules.evidence import Count, Durations, SampledPool
from pilots.rules.measured import Measured
from pilots.rules.plan import Plan
from pilots.rules.requirements import is_no_worse
from pilots.rules.review_plan import ReviewAnswer
from procurement.rules.spec import Requirement

POOL = {"episodes": 2, "drawn": 1, "drawn_s": 60, "usable_s": 60, "squares": 3600}


@pytest.mark.parametrize(
    ("document", "figures", "cause"),
    [
        (Durations, {"total_s": 10, "usable_s": 6, "unverified_s": 5}, "more than the total"),
        (Count, {"hits": 3, "total": 2}, "more hits than attempts"),
        (SampledPool, POOL | {"drawn": 3}, "larger than the whole"),
        (SampledPool, POOL | {"usable_s": 61}, "larger than the whole"),
    ],
)
def test_a_part_is_never_larger_than_its_whole(document, figures, cause):
    with pytest.raises(DomainError, match=cause):
        document.parse(figures)


@pytest.mark.parametrize(
    ("limit", "value", "covered"), [(30, 25, True), (30, 29, False), (60, 25, False)]
)
def test_the_waiver_of_an_exact_limit_covers_only_the_same_miss(limit, value, covered):
    def measured(limit, value):
        exact = Requirement(key="rate", label="Rate", comparison="exactly", value=limit)
        return Measured(requirement=exact, value=Decimal(value))

    assert is_no_worse(measured(limit, value), measured(30, 25)) is covered


def test_a_plan_without_a_limit_on_sync_has_no_tolerance():
    assert Plan().sync_tolerance_ms is None


def test_a_label_alone_is_not_worded_as_a_verdict():
    assert ReviewAnswer(label="grasp").in_words == ""
