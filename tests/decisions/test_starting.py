"""Starting a purchase from five answers, and sharing with another."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.utils import timezone

from decisions.services import new_purchases, repeat_purchases, shared_purchases
from procurement.models import Purchase, Role
from procurement.rules import needs
from procurement.rules.gates import Result
from procurement.rules.questions import Answers
from procurement.selectors import costs, defaults, gate_doubts, spec_draft
from procurement.services import criteria, gates, offers, specs, team
from tests.procurement import build

TODAY = date(2027, 1, 4)


def text_of(spec):
    return " ".join(section.text for section in spec.sections)


@pytest.mark.parametrize("key", defaults.STARTERS)
def test_every_starter_takes_the_robot_the_hours_and_the_day(key):
    starter = defaults.starter(key)
    given = needs.Needs(key, "UR5e *long* <arm>", Decimal(600), date(2027, 4, 19))

    spec = needs.filled_spec(given, starter, "hybrid", TODAY)

    assert r": UR5e \*long\* \<arm>. " in text_of(spec) + " "
    assert "by 19 April 2027." in text_of(spec)
    assert "weeks of" not in text_of(spec)
    assert "fixed-base" not in text_of(spec)
    # Fifteen weeks, of which five go to choosing the vendor.
    assert [spec.requirement(k).value for k in ("usable_hours", "weekly_hours")] == [600, 60]
    assert spec.gaps() == []
    assert needs.filled_spec(needs.Needs(key), starter, "hybrid", TODAY) == starter


@pytest.mark.parametrize(
    ("hours", "days", "weekly"), [("160", None, 10), ("100", 3, 100), ("1.5", 3, "1.5")]
)
def test_the_weekly_rate_follows_the_hours_and_never_exceeds_them(hours, days, weekly):
    given = needs.Needs("two_arm", "", Decimal(hours), days and TODAY + timedelta(days))

    spec = needs.filled_spec(given, defaults.starter("two_arm"), "hybrid", TODAY)

    assert spec.requirement("weekly_hours").value == Decimal(weekly)


@pytest.mark.parametrize(
    ("hours", "budget", "currency", "approach"),
    [
        (10, 1000, "USD", "informal"),
        (200, 15_000, "USD", "pilot_first"),
        (200, 30_000, "usd", "hybrid"),
        (200, 2_000_000, "JPY", "pilot_first"),
        (1000, None, "USD", "hybrid"),
    ],
)
def test_the_approach_follows_the_size_and_no_yen_is_read_as_a_dollar(
    hours, budget, currency, approach
):
    given = needs.Needs("teleoperated", hours=Decimal(hours), budget=budget and Decimal(budget))

    assert needs.advice(given, defaults.starter("teleoperated"), currency).approach == approach


def test_five_answers_fill_the_spec_approach_budget_and_cost_assumptions(cast, api):
    client, day = api(cast.lead), timezone.localdate() + timedelta(weeks=13)
    answers = {"starter": "two_arm", "robot": "ALOHA 2", "hours": 200, "budget": 20000}

    made = client.post("/api/v1/purchases/", answers | {"needed_by": str(day)}).json()

    purchase = Purchase.objects.get()
    assert made["title"] == "Two-arm teleoperation, ALOHA 2, 200 h"
    assert made["approach"] == "pilot_first"
    assert purchase.spec_draft.document.requirement("weekly_hours").value == 20
    assert purchase.budget.amount == 20000
    assert spec_draft.new_questions(purchase) == []
    specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    assumed = costs.assumptions(purchase)
    assert (assumed.usable_hours, assumed.terabytes) == (200, 9)


def test_the_released_fields_start_what_they_did(cast, api):
    made = api(cast.lead).post("/api/v1/purchases/", {"title": "Totes"}).json()

    purchase = Purchase.objects.get()
    assert (made["title"], made["approach"]) == ("Totes", "hybrid")
    assert purchase.spec_draft.document == defaults.starter("teleoperated")
    assert not purchase.cost_plans.exists()


def test_a_bad_answer_is_named_and_starts_nothing(cast, api, web):
    client, spec = api(cast.lead), defaults.starter("annotation").to_json()
    for body, field in [
        ({}, "title"),
        ({"hours": "0.5"}, "hours"),
        ({"hours": 5, "budget": -1}, "budget"),
        ({"hours": 5, "needed_by": "2020-01-01"}, "needed_by"),
        ({"hours": 5, "spec": spec}, "hours"),
    ]:
        assert list(client.post("/api/v1/purchases/", body).json()["error"]["fields"]) == [field]
    page = web(cast.lead).post("/purchases/start/", {"starter": "two_arm", "currency": "USD"})

    assert "Give the hours." in page.text
    assert not Purchase.objects.exists()


def test_two_purchases_share_team_vendors_and_gates_7_and_8_as_they_go(cast, api):
    first = build.locked(cast)
    theirs = build.offer(cast, first)
    gates.assign(actor=cast.lead, purchase=first, gate=8, person=cast.viewer)
    gates.pass_several(actor=cast.lead, offer=theirs, gates=[2, 7])
    second = new_purchases.start(
        actor=cast.lead, starter="egocentric", hours=Decimal(500), shares_with=first
    )
    ours = second.offers.get()

    assert second.team == first.team
    assert second.assignments_revision == first.assignments_revision
    assert not second.spec_draft.document.needs_actions
    assert (ours.vendor, ours.current, ours.judgements.count()) == (theirs.vendor, None, 0)
    assert [each.gate for each in ours.earlier_judgements.all()] == [7]

    consent = ContentFile(b"Signed by each operator", name="consent.txt")
    gates.add_evidence(actor=cast.lead, offer=theirs, gate=8, upload=consent)
    gates.judge(actor=cast.viewer, offer=theirs, gate=8, result=Result.PARTIAL, note="Half")
    build.offer(cast, first, "Corvid Capture")
    team.set_roles(actor=cast.lead, purchase=second, person=cast.reviewer, roles=[Role.VIEWER])
    path, body = f"/api/v1/purchases/{second.pk}/sharing/", {"shares_with": first.pk}

    assert api(cast.lead).post(path, body).json() == {"people": 0, "vendors": 1, "gate_results": 1}
    assert api(cast.lead).post(path, body).json() == {"people": 0, "vendors": 0, "gate_results": 0}
    assert second.team[cast.reviewer] == [Role.VIEWER]

    specs.publish(actor=cast.lead, purchase=second, revision=1)
    criteria.lock(actor=cast.lead, purchase=second, required_gates=[7, 8], rubric_hash="")
    answers = Answers(currency="USD", values={"consent_records": "For each person and episode"})
    offers.enter_answers(actor=cast.lead, offer=ours, answers=answers)
    assert gate_doubts.doubts(ours)[8] == "Partial in another purchase"
    repeat_purchases.reconfirm(actor=cast.lead, offer=ours, gates=[7, 8])
    assert [each.result for each in ours.judgements.all()] == ["pass", "partial"]
    assert [each.file.name for each in ours.evidence.all()] == ["consent.txt"]


def test_only_a_lead_of_both_purchases_can_share(cast, api):
    source = build.started(cast)
    own = new_purchases.start(actor=cast.viewer, title="Mine")

    with pytest.raises(PermissionDenied):
        shared_purchases.share(actor=cast.viewer, purchase=own, source=source)
    body = {"title": "Mine too", "shares_with": source.pk}
    assert api(cast.outsider).post("/api/v1/purchases/", body).status_code == 404
    assert Purchase.objects.count() == 2
