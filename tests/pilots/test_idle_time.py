"""Idle time in pilots and lots, and the plan's limit on pauses."""

from decimal import Decimal

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from inspection import Profile, Thresholds
from pilots.exports import vendor_report
from pilots.models import Delivery
from pilots.rules.metrics import evaluate
from pilots.selectors import episodes, orders
from pilots.services import evidence, lots, plans
from tests import looks
from tests.inspection.pauses import paused
from tests.pilots import build, review_build

pytestmark = pytest.mark.django_db
# Five episodes of 8 s. One has a pause of 3 s, and in another nothing moves.
BATCH = {"frames": 240, "cameras": (), "faults": {1: paused(60, 150), 3: paused(0, 240)}}


def near(seconds):
    return pytest.approx(Decimal(seconds), abs=Decimal("0.25"))


def inspected(cast, offer=None, **plan):
    plan = {"must_run": ["structure"]} | plan
    return build.inspected(cast, build.planned(cast, offer or build.offer(cast), **plan), **BATCH)


def amended(cast, pilot, *, profile=None, **changes):
    plan = pilot.plan.model_copy(update=changes)
    plans.amend(
        actor=cast.lead, delivery=pilot, revision=pilot.revision, reason="Agreed", plan=plan,
        profile=profile,
    )  # fmt: skip
    return build.settled(pilot)


def test_without_a_limit_pauses_are_reported_and_count_in_full(cast):
    pilot = inspected(cast)

    assert pilot.inputs.durations.usable_s == 32
    assert pilot.tally.idle_s == near(11)
    assert [(loss.cause, loss.seconds) for loss in pilot.tally.losses] == [("idle", 8)]


def test_a_limit_lowers_every_figure_alike(cast, client):
    pilot = inspected(cast, max_pause_s=1)
    usable, episode = pilot.inputs.durations.usable_s, pilot.episodes.get(index=1)

    assert usable == near(30)
    assert (pilot.inputs.durations.total_s, pilot.tally.long_pause_s) == (40, 32 - usable)
    assert evaluate(pilot.inputs).metric("yield").value == usable / 40
    assert pilot.report["usable_hours"] * 3600 == pytest.approx(float(usable))
    assert [(x.cause, x.episodes, x.seconds) for x in pilot.tally.losses] == [
        ("idle", 2, 40 - usable)
    ]
    assert pilot.tally.slices["task"][0].usable_s == usable
    assert sum(each.usable_seconds for each in pilot.episodes.all()) == usable
    assert [e.index for e in episodes.episodes(cast.lead, pilot, {"cause": "idle"})] == [1, 3]
    rows = list(vendor_report.rejections(pilot))
    assert [row.outcome for row in rows] == ["Usable in part", "Rejected"]
    assert sum(row.seconds for row in rows) == 40 - usable
    assert "Pauses stop counting after 1 s" in build.pdf_text(vendor_report.as_pdf(pilot))

    client.force_login(cast.lead)
    for page in (pilot.get_absolute_url(), episode.get_absolute_url()):
        assert "Pauses stop counting after 1 s" in client.get(page).text
    assert "Stop counting after 1 s" in client.get(reverse("delivery_plan", args=[pilot.pk])).text


def test_the_limit_can_be_amended_and_the_plan_overrides_the_profile(cast):
    pilot = inspected(cast)

    pilot = amended(cast, pilot, profile=Profile(thresholds=Thresholds(max_pause_s=2)))
    assert pilot.inputs.durations.usable_s == near(31)
    pilot = amended(cast, pilot, max_pause_s=Decimal(0))
    assert pilot.inputs.durations.usable_s == near(29)
    pilot = amended(cast, pilot, max_pause_s=None, profile=Profile())
    assert pilot.inputs.durations.usable_s == 32


def test_a_plan_locked_without_the_check_gains_it_with_a_limit(cast):
    pilot = build.planned(cast, build.offer(cast), enforced=["structure"], must_run=["structure"])
    Delivery.objects.filter(pk=pilot.pk).update(checks=["structure"])
    pilot = build.inspected(cast, Delivery.objects.get(pk=pilot.pk), **BATCH)
    assert (pilot.inputs.durations.usable_s, pilot.idle_hours) == (40, None)

    pilot = amended(cast, pilot, max_pause_s=Decimal(1))

    assert pilot.inputs.durations.usable_s == near(31)


def test_review_and_rulings_take_a_pause_off_only_once(cast):
    pilot = inspected(cast, max_pause_s=1, review_share=1, label_share=0)
    evidence.overrule(
        actor=cast.lead, episode=pilot.episodes.get(index=3), usable=True, reason="It waits"
    )
    review_build.reviewed(
        cast,
        build.settled(pilot),
        lambda each: each.index == 1 and {"usable": False, "reason": "other"},
    )
    pilot.refresh_from_db()

    assert pilot.result.metric("yield").value == Decimal(25) / 40
    assert {x.cause: x.seconds for x in pilot.tally.losses} == {"review": 8, "idle": 7}


def test_a_lot_inherits_the_limit_and_is_paid_less(cast):
    offer = build.offer(cast)
    build.planned(cast, offer, max_pause_s=1, must_run=["structure"])
    build.contract(offer, price_per="usable_hour")

    lot = build.inspected(cast, lots.open_lot(actor=cast.lead, offer=offer), **BATCH)

    assert orders.account(lot).payable_hours * 3600 == near(30)


def test_a_lead_sets_the_limit_on_the_page_and_the_api_shows_it(browse, cast, api):
    pilot = inspected(cast)
    page = browse(cast.lead)
    page.goto(reverse("plan_amend", args=[pilot.pk]))
    page.get_by_label("Longest pause that counts").fill("1.5")
    page.get_by_label("Reason").fill("Waiting is not work")
    assert looks.faults(page, "pause-form") == []
    page.get_by_label("Longest pause that counts").press("Enter")
    expect(page.get_by_text("The plan is amended.")).to_be_visible()
    episode = build.settled(pilot).episodes.get(index=1)

    page.reload()
    expect(page.get_by_text("Pauses stop counting after 1.5 s")).to_be_visible()
    assert looks.faults(page, "pause-results") == []
    page.get_by_role("link", name="Idle time").click()
    expect(page.get_by_text("of long pauses")).to_be_visible()
    page.goto(episode.get_absolute_url())
    assert looks.faults(page, "pause-episode") == []

    client = api(cast.viewer)
    delivery = client.get(f"/api/v1/deliveries/{pilot.pk}/").json()
    assert delivery["plan"]["max_pause_s"] == "1.5"
    assert Decimal(delivery["idle_hours"]) * 3600 == near(11)
    shown = client.get(f"/api/v1/episodes/{episode.pk}/").json()
    times = [Decimal(shown[f"{name}_seconds"]) for name in ("idle", "long_pause", "usable")]
    assert times == [near(3), near("1.5"), near("6.5")]
