from datetime import timedelta
from decimal import Decimal as D
from importlib import import_module

import pytest
from django.apps import apps
from django.core import mail
from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.errors import DomainError, StaleEdit
from core.models import Entry
from decisions.selectors import vendor_history
from pilots import record
from pilots.exports import vendor_report
from pilots.models import Appeal, Delivery, LotAdjustment, Ruling
from pilots.selectors import appeals as finding
from pilots.selectors import episodes, orders, rejections
from pilots.services import appeals, evidence, lots, reports, results
from procurement.models import Offer, Purchase
from tengate.dashboard import summaries
from tests.conftest import run_queued_jobs
from tests.pilots import build, review_build
from tests.pilots.test_lots import awarded
from tests.procurement import vendors


def shared(cast, delivery):
    return reports.share(actor=cast.lead, delivery=build.settled(delivery))


def accepted(cast, lot):
    return lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Needed now")


def appealed(cast, delivery, number=None, **given):
    """The ids of new appeals on the first rejected episodes."""
    keys = list(rejections.appealable(delivery).values_list("pk", flat=True)[:number])
    given = {"episodes": keys, "reason": "The clip is fine"} | given
    return [each.pk for each in appeals.appeal(actor=cast.lead, delivery=delivery, **given)]


def ruled(cast, delivery, keys, upheld=True):
    given = {"appeals": keys, "upheld": upheld, "reason": "We looked again"}
    return appeals.rule(actor=cast.lead, delivery=delivery, **given)


def states(delivery):
    return list(delivery.appeals.with_state().values_list("state", flat=True))


def on_home(person):
    return [row.text for row in summaries.waiting(person) if "appeal" in row.text]


def shared_days_ago(delivery, days):
    Delivery.objects.filter(pk=delivery.pk).update(shared_at=timezone.now() - timedelta(days=days))
    return build.settled(delivery)


@pytest.fixture
def pilot(cast):
    """Half-hour episodes, of which ep_7, ep_8 and ep_9 are rejected."""
    return shared(cast, build.reported(cast, build.planned(cast, build.offer(cast)), 7, 3))


@pytest.fixture
def lot(cast):
    """100 hours, of which 68 are usable."""
    offer = build.offer(cast)
    build.planned(cast, offer)
    return build.lot(cast, awarded(cast, offer), 68, 32)


def test_a_vendor_appeals_many_and_the_lead_rules_on_them_at_once(cast, web, pilot, settings):
    settings.MAIL_IS_SET_UP = True
    Offer.objects.update(contact_email="sales@example.com")
    vendor, lead = vendors.portal(cast, pilot.offer), web(cast.lead)
    theirs, ours = f"{vendor.root}appeals/pilot/1/", f"/deliveries/{pilot.pk}/appeals/"
    assert "Choose the episodes" in vendor.post(theirs, {"reason": "In sync"}).text
    assert 'ep_8 of batch 1" checked' in vendor.post(theirs, {"episodes": ["1-8"]}).text

    sent = vendor.post(theirs, {"episodes": ["1-7", "1-8"], "reason": "<b>In sync"}, follow=True)

    assert "Your appeal on 2 episodes is sent" in sent.text
    assert on_home(cast.lead) == ["Rule on 2 appeals in pilot 1 from Arcline Robotics"]
    assert on_home(cast.reviewer) == []
    seen = lead.get(ours)
    assert "&lt;b&gt;In sync" in seen.text
    vendor.post(theirs, {"everything": "on", "reason": "It came after the lead's page"})
    everything = {"everything": "on", "latest": seen.context["form"].initial["latest"]}

    lead.post(ours, everything | {"upheld": "yes", "reason": "Our clock was off"})

    assert states(pilot) == ["upheld", "upheld", "waiting"]
    assert (build.settled(pilot).usable_hours, pilot.verdict) == (D("4.5"), "incomplete")
    [attempt] = record.section(pilot.purchase).attempts
    assert [each.reason for each in attempt.rulings] == ["Upheld on appeal: Our clock was off"] * 2
    assert not LotAdjustment.objects.exists()

    last = pilot.episodes.last()
    lead.post(f"/episodes/{last.pk}/appeal/", {"upheld": "no", "reason": "It is 80 ms late"})

    assert (on_home(cast.lead), build.settled(pilot).usable_hours) == ([], D("4.5"))
    assert "It is 80 ms late" in vendor.get(f"{theirs}1/9/").text
    assert len(vendor.get(f"{theirs}?appeal=upheld").context["rows"]) == 2
    assert "1 dismissed" in vendor.get(f"{vendor.root}appeals/").text
    run_queued_jobs()
    told = [each.body for each in mail.outbox if each.to == ["sales@example.com"]]
    assert "upheld your appeal on episodes ep_7 and ep_8 of pilot 1" in told[-2]
    assert "It is 80 ms late" in told[-1]


def test_an_episode_is_appealed_and_ruled_on_once_unless_it_is_rejected_anew(cast, pilot):
    first, second, third = pilot.episodes.filter(status="rejected")
    one, two = appealed(cast, pilot, episodes=[first.pk, first.pk, second.pk])
    with pytest.raises(DomainError, match=r"Already appealed: episode ep_7\."):
        appealed(cast, pilot, episodes=[first.pk, third.pk])
    with pytest.raises(DomainError, match="Only the rejected episodes of pilot 1"):
        appealed(cast, pilot, episodes=[pilot.episodes.first().pk])

    ruled(cast, pilot, [one], upheld=False)

    with pytest.raises(StaleEdit, match=r"No longer waiting for a ruling: episode ep_7\."):
        ruled(cast, pilot, [one, two])
    with pytest.raises(DomainError, match="Already appealed"):
        appealed(cast, pilot, episodes=[first.pk])
    with pytest.raises(PermissionDenied):
        appeals.rule(actor=cast.reviewer, delivery=pilot, appeals=[two], upheld=True, reason="Yes")
    assert states(pilot) == ["dismissed", "waiting"]

    ruled(cast, pilot, [two])
    evidence.overrule(actor=cast.lead, episode=second, usable=False, reason="A face is in view")
    appealed(cast, pilot, episodes=[second.pk])

    assert Appeal.objects.last().finding == "A face is in view"
    evidence.overrule(actor=cast.lead, episode=second, usable=True, reason="It is a poster")
    assert (states(pilot), on_home(cast.lead)) == (["dismissed", "upheld", "lapsed"], [])


def test_the_period_runs_from_the_sharing_and_a_mail_counts_from_its_day(cast, web, lot):
    vendor, today = vendors.portal(cast, lot.offer), timezone.localdate()
    with pytest.raises(DomainError, match="has not been shared"):
        appealed(cast, lot, 1)
    shared_days_ago(shared(cast, lot), 14)
    page, form = f"{vendor.root}appeals/lot/1/1/99/", {"reason": "My long reason"}
    assert vendor.post(f"{vendor.root}appeals/lot/1/1/98/", form).status_code == 302

    accepted(cast, shared_days_ago(lot, 15))

    late = vendor.post(page, form).text
    assert "The appeal period ended on" in late
    assert "My long reason" in late
    assert "Send the appeal" not in vendor.get(page).text
    for day, fault in ((today, "period ended"), (today - timedelta(days=16), "Give a day")):
        with pytest.raises(DomainError, match=fault):
            appealed(cast, lot, 1, received_on=day)
    mailed = form | {"episodes": ["1-99"], "received_on": today - timedelta(days=1)}
    web(cast.lead).post(f"/deliveries/{lot.pk}/appeals/enter/", mailed)
    assert [each.entered_by for each in lot.appeals.all()] == [None, cast.lead]
    ruled(cast, lot, [each.pk for each in lot.appeals.all()])
    assert build.settled(lot).adjusted_usable_hours == 70


def test_an_upgrade_finds_when_a_report_was_shared_on_the_chain(pilot):
    Delivery.objects.update(shared_at=None)
    migration = import_module("pilots.migrations.0007_when_reports_were_shared")

    migration.from_the_audit_chain(apps, connection.schema_editor())

    assert build.settled(pilot).shared_at == Entry.objects.get(action="report.shared").at


def test_the_period_starts_again_only_when_more_is_rejected(cast, pilot):
    keys = appealed(cast, pilot, 1)
    ruled(cast, shared_days_ago(pilot, 20), keys)
    assert not finding.period(pilot).is_open

    evidence.overrule(actor=cast.lead, episode=pilot.episodes.first(), usable=False, reason="Blur")
    build.audited(cast, pilot)

    assert finding.period(build.settled(pilot)).last_day == timezone.localdate() + timedelta(14)


@pytest.mark.parametrize(("days", "is_open"), [(0, False), (3, False), (30, True)])
def test_a_lot_has_the_period_of_its_contract(cast, days, is_open):
    lot = build.lot(cast, awarded(cast, build.offer(cast), appeal_days=days), 2, 1)

    assert finding.period(shared_days_ago(shared(cast, lot), 20)).is_open == is_open


def test_an_appeal_after_acceptance_adjusts_the_lot_and_rewrites_nothing(cast, api, web, lot):
    lead, root = api(cast.lead), f"/api/v1/deliveries/{lot.pk}/appeals"
    as_accepted = accepted(cast, lot).computed
    rows = list(lot.episodes.values())
    rejected = [each["episode"] for each in lead.get(f"{root}/episodes/").json()["results"]]
    assert lead.get(f"{root}/period/").json()["is_open"]
    made = lead.post(f"{root}/", {"episodes": rejected[:17], "reason": "In sync"}).json()
    keys = [each["id"] for each in made["appeals"]]
    assert on_home(cast.lead) == ["Rule on 17 appeals in lot 1 from Arcline Robotics"]

    for part in (keys[:10], keys[10:]):
        reply = lead.post(f"{root}/rulings/", {"appeals": part, "upheld": True, "reason": "Yes"})
        assert {each["state"] for each in reply.json()["appeals"]} == {"upheld"}

    again = lead.post(f"{root}/rulings/", {"appeals": keys, "upheld": True, "reason": "Yes"})
    assert again.status_code == 409
    assert lead.post(f"{root}/", {"episodes": rejected[:1], "reason": "Again"}).status_code == 400
    assert (build.settled(lot).computed, list(lot.episodes.values())) == (as_accepted, rows)
    assert not Ruling.objects.exists()
    added = lead.get(f"{root}/adjustments/").json()["results"]
    assert [D(each["usable_hours"]) for each in added] == [10, 7]
    account = orders.account(lot)
    assert (account.usable_hours, account.payable_hours, account.owed_hours) == (85, 100, 0)
    order = orders.offer_order(lot.offer)
    assert (order.forecast.accepted_hours, order.lines[0].usable_share) == (85, D("0.85"))
    assert (
        "10.0\N{NO-BREAK SPACE}h more is usable" in web(cast.lead).get(lot.get_absolute_url()).text
    )
    assert episodes.usable(lot).count() == 85
    [dealing] = vendor_history.dealings(Purchase.objects.all())
    assert (dealing.accepted_hours, dealing.delivered_yield) == (85, 85)
    outcomes = [row.outcome for row in vendor_report.rejections(lot)]
    assert outcomes == ["Upheld on appeal"] * 17 + ["Rejected"] * 15
    everywhere = lead.get(f"/api/v1/purchases/{lot.purchase.pk}/appeals/?state=upheld").json()
    assert everywhere["count"] == 17


def test_a_sampled_rejection_gives_back_the_same_hours_before_and_after_acceptance(cast):
    offer = build.offer(cast)
    build.planned(cast, offer, review_share="0.25")
    lot = review_build.more(cast, lots.open_lot(actor=cast.lead, offer=awarded(cast, offer)), 40)
    verdicts = iter([False] * 3 + [True] * 100)
    review_build.reviewed(cast, lot, lambda episode: {"usable": next(verdicts)})
    keys, before = appealed(cast, shared(cast, lot), 2), lot.usable_hours
    with transaction.atomic():
        ruled(cast, lot, keys)
        while_open = lot.usable_hours
        transaction.set_rollback(True)

    accepted(cast, lot)
    for key in keys:
        ruled(cast, lot, [key])

    # Each of the 10 drawn minutes stands for 4.
    assert (before * 60, while_open * 60) == pytest.approx((28, 36), abs=D("0.001"))
    assert build.settled(lot).usable_hours == before
    assert lot.adjusted_usable_hours == pytest.approx(while_open, abs=D("0.000002"))
    assert [each.estimated_hours for each in lot.adjustments.all()] == [D("0.05")] * 2


def test_a_recompute_keeps_what_was_upheld(cast, lot):
    ruled(cast, shared(cast, lot), appealed(cast, lot, 2))
    results.recompute(lot)
    ruled(cast, accepted(cast, build.settled(lot)), appealed(cast, lot, 3))

    accepted(cast, build.lot(cast, lot.offer, 10, 0))

    assert (build.settled(lot).usable_hours, lot.adjusted_usable_hours) == (70, 73)
    assert lot.offer.measurements.get(source="lots", requirement="usable_hours").value == 83


def test_appeals_lapse_when_the_lot_is_sent_back(cast, web, lot):
    keys = appealed(cast, shared(cast, lot), 2)
    assert "2 appeals</a> are waiting" in web(cast.lead).get(f"/deliveries/{lot.pk}/decision/").text

    lots.decide(actor=cast.lead, lot=lot, accept=False, reason="Too much is lost")

    assert (states(lot), on_home(cast.lead)) == (["lapsed"] * 2, [])
    for refused in (lambda: ruled(cast, lot, keys), lambda: appealed(cast, lot, 1)):
        with pytest.raises(DomainError, match="This lot was sent back"):
            refused()


def test_a_pilot_that_a_signed_record_rests_on_cannot_change(cast, pilot):
    keys, signed = appealed(cast, pilot, 1), record.section(pilot.purchase)

    awarded(cast, pilot.offer)

    assert states(pilot) == ["lapsed"]
    for refused in (lambda: ruled(cast, pilot, keys), lambda: appealed(cast, pilot, 1)):
        with pytest.raises(DomainError, match="This pilot is closed"):
            refused()
    assert record.section(pilot.purchase) == signed
    Purchase.objects.update(state="open", closed_at=None)
    assert states(pilot) == ["waiting"]


def test_appeals_lapse_when_another_attempt_takes_the_pilots_place(cast, pilot):
    keys = appealed(cast, pilot, 1)

    later = shared(cast, build.reported(cast, build.planned(cast, pilot.offer), 1, 1))

    assert states(pilot) == ["lapsed"]
    with pytest.raises(DomainError, match="A later attempt"):
        ruled(cast, pilot, keys)
    with pytest.raises(DomainError, match="Choose only appeals in pilot 2"):
        ruled(cast, later, keys)


def test_the_lists_take_as_many_queries_for_more_appeals(cast, web, lot):
    vendor, lead = vendors.portal(cast, shared(cast, lot).offer), web(cast.lead)

    def queries(number):
        ruled(cast, lot, appealed(cast, lot, 2 * number)[:number], upheld=False)
        on_home(cast.lead)
        with CaptureQueriesContext(connection) as captured:
            assert vendor.get(f"{vendor.root}appeals/lot/1/").status_code == 200
            assert lead.get(f"/deliveries/{lot.pk}/appeals/").status_code == 200
        return len(captured)

    queries(1)
    assert queries(1) == queries(8)
