from decimal import Decimal

import pytest

from procurement.rules import planning


def ends(span):
    return span and (span.low, span.high)


@pytest.mark.parametrize(
    ("hours", "budget", "shortlist", "can_pilot", "open_data", "approach"),
    [
        (19, 1000, 0, True, False, "informal"),
        (20, 1000, 0, True, False, "pilot_first"),
        (19, 30_000, 0, True, False, "hybrid"),
        (500, 25_000, 0, True, False, "pilot_first"),
        (500, 25_001, 0, True, False, "hybrid"),
        (500, 90_000, 2, True, False, "pilot_first"),
        (500, 90_000, 3, True, False, "hybrid"),
        (500, 90_000, 2, False, False, "rfp"),
        (60, 1000, 0, True, True, "informal"),
    ],
)
def test_the_approach_follows_volume_budget_and_shortlist(
    hours, budget, shortlist, can_pilot, open_data, approach
):
    advice = planning.advise(
        hours=Decimal(hours),
        budget=Decimal(budget),
        shortlist=shortlist,
        can_pilot=can_pilot,
        open_data=open_data,
    )

    assert advice.approach == approach
    assert ends(advice.top_up_hours) == ((6, 18) if open_data else None)


@pytest.mark.parametrize(
    ("hours", "vendors", "layers", "monthly", "outsourced"),
    [
        (49, 1, 2, (441, 833), None),
        (50, 1, 3, (250, 600), None),
        (300, 1, 3, (1500, 3600), None),
        (301, 1, 3, (1505, 3612), (1505, 3612)),
        (10, 2, 3, (50, 120), None),
    ],
)
def test_the_qa_stack_grows_with_volume_and_vendors(hours, vendors, layers, monthly, outsourced):
    stack = planning.qa_stack(monthly_hours=Decimal(hours), vendors=vendors)

    assert (len(stack.layers), ends(stack.monthly)) == (layers, monthly)
    assert (ends(stack.outsourced_monthly), stack.audits_conventions) == (outsourced, vendors > 1)


@pytest.mark.parametrize(
    ("answers", "verdict"),
    [
        ("yyyyy", False),
        ("yyyyn", False),
        ("yyyy?", False),
        ("nn???", True),
        ("yyyn?", None),
        ("?????", None),
    ],
)
def test_two_bad_answers_make_procurement_the_bottleneck(answers, verdict):
    values = [{"y": True, "n": False}.get(letter) for letter in answers]

    diagnosis = planning.diagnose(**dict(zip(planning.SYMPTOMS, values, strict=True)))

    assert (diagnosis.is_bottleneck, len(diagnosis.remedies)) == (verdict, answers.count("n"))
