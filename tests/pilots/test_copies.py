import io

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from core.errors import DomainError
from inspection.synthetic import write_lerobot
from pilots.exports import vendor_report
from pilots.models import CopyPair, Delivery
from pilots.services import chunks, evidence, lots
from tests import looks
from tests.inspection import deliveries
from tests.inspection.test_copies import long, noisy, rows
from tests.pilots import build
from tests.pilots.test_lots import awarded


@pytest.fixture
def send(cast, tmp_path):
    def send(delivery, *takes):
        folder = tmp_path / f"{delivery.pk}-{delivery.batches.count()}"
        build.upload(cast, delivery, deliveries.zipped(write_lerobot(folder, takes)))
        return build.settled(delivery)

    return send


def planned(cast, offer=None, **changes):
    return build.planned(cast, offer or build.offer(cast), must_run=["structure"], **changes)


def statuses(delivery):
    return list(build.settled(delivery).episodes.values_list("status", flat=True))


def test_an_altered_copy_in_another_batch_is_a_repeat_until_it_is_overruled(cast, send, api):
    pilot = send(send(planned(cast), long(0), long(1)), noisy(long(1)), long(0))
    _, original, altered, exact = pilot.episodes.all()
    assert statuses(pilot) == ["usable", "usable", "repeat", "repeat"]
    report = CalamineWorkbook.from_filelike(io.BytesIO(vendor_report.as_sheet(pilot)))
    *_, of_altered, of_exact = report.get_sheet_by_index(0).to_python()
    assert of_altered[-1].startswith("It is an altered copy of episode 1 of batch 1:")
    assert of_exact[-1] == "It is an exact copy of episode 0 of batch 1."
    client = api(cast.viewer)
    pair = client.get(f"/api/v1/episodes/{altered.pk}/").json()["pair"]
    assert (pair["original"], pair["likeness"], pair["certain"]) == (original.pk, "altered", True)
    assert client.get(f"/api/v1/deliveries/{pilot.pk}/copies/").json()["results"][0] == pair

    evidence.overrule(actor=cast.lead, episode=altered, usable=True, reason="Another take")

    assert (build.settled(pilot).tally.episodes, pilot.tally.repeats) == (3, 1)
    with pytest.raises(DomainError, match="never counts"):
        evidence.overrule(actor=cast.lead, episode=exact, usable=True, reason="Another take")
    assert statuses(send(pilot, long(2))) == ["usable", "usable", "usable", "repeat", "usable"]


def test_a_plan_that_does_not_enforce_the_check_counts_altered_copies(cast, send):
    pilot = send(planned(cast, enforced=["structure"]), long(0), noisy(long(0)), long(0))

    assert (statuses(pilot), CopyPair.objects.count()) == (["usable", "usable", "repeat"], 2)


def test_a_plan_locked_without_the_check_finds_only_exact_copies(cast, send):
    pilot = planned(cast, enforced=["structure"])
    Delivery.objects.update(checks=["structure"])

    send(build.settled(pilot), long(0), noisy(long(0)), long(0))

    assert (statuses(pilot), CopyPair.objects.count()) == (["usable", "usable", "repeat"], 0)


def test_a_lot_is_compared_with_the_pilot_and_with_lots_that_were_not_sent_back(cast, send):
    offer = build.offer(cast)
    send(planned(cast, offer), long(0))
    awarded(cast, offer)
    first = send(lots.open_lot(actor=cast.lead, offer=offer), long(1))
    second = lots.open_lot(actor=cast.lead, offer=offer)

    send(second, noisy(long(0)), rows(long(1), slice(50, None)), long(2))

    assert statuses(second) == ["repeat", "repeat", "usable"]
    named = [row.reason.partition(":")[0] for row in vendor_report.rejections(second)]
    assert named == [
        "It is an altered copy of episode 0 of pilot 1, batch 1",
        "It is a part of episode 0 of lot 1, batch 1",
    ]

    lots.decide(actor=cast.lead, lot=first, accept=False, reason="No cameras")

    assert (statuses(second), CopyPair.objects.count()) == (["repeat", "usable", "usable"], 1)


def test_lots_that_arrive_out_of_order_pay_for_no_altered_copy(cast, send):
    offer = build.offer(cast)
    planned(cast, offer)
    awarded(cast, offer)
    first = send(lots.open_lot(actor=cast.lead, offer=offer), long(1))
    second = send(lots.open_lot(actor=cast.lead, offer=offer), long(0))
    send(first, noisy(long(0)))

    lots.decide(actor=cast.lead, lot=second, accept=True, reason="Needed now")

    assert statuses(first) == ["usable", "repeat"]


def test_a_second_pilot_counts_what_the_first_held_and_says_so(cast, send):
    offer = build.offer(cast)
    first = send(planned(cast, offer), long(0))

    second = send(planned(cast, offer), noisy(long(0)))

    assert statuses(second) == ["usable"]
    assert CopyPair.objects.get().original == first.episodes.get()


def test_the_episodes_of_another_offer_are_never_compared(cast, send):
    send(planned(cast), long(0))
    other = build.offer(cast)
    planned(cast, other)
    lot = lots.open_lot(actor=cast.lead, offer=awarded(cast, other))

    send(lot, long(0))
    chunks.judge_again(lot)

    assert (statuses(lot), CopyPair.objects.count()) == (["usable"], 0)


def test_a_lead_compares_a_pair_side_by_side_and_clears_it(browse, cast, send):
    original, part = deliveries.take(0, frames=210), deliveries.take(0, frames=210)
    part.pictures["front"] = part.pictures["front"][60:]
    pilot = send(planned(cast), original, rows(part, slice(60, None)))
    page = browse(cast.lead)
    page.goto(f"{pilot.get_absolute_url()}episodes/")
    page.get_by_role("link", name="Review the copies").click()
    expect(page.get_by_role("row").last).to_contain_text("Episode 0")
    assert looks.faults(page, "copies") == []

    page.goto(pilot.episodes.last().get_absolute_url())
    page.get_by_role("link", name="Compare them side by side").click()

    expect(page.get_by_text("0.0 to 5.0 s matches the original from 2.0 s")).to_be_visible()
    both = page.get_by_role("group", name="Both episodes over time")
    expect(both.locator("figure")).to_have_count(6, timeout=60_000)
    expect(page.get_by_role("group", name="Signals over time")).to_have_count(2, timeout=60_000)
    assert looks.faults(page, "pair") == []
    page.get_by_role("button", name="Play both").click()
    own, theirs = page.locator("video").evaluate_all("all => all.map(v => v.currentTime)")
    assert theirs - own == pytest.approx(2, abs=0.5)

    page.get_by_label("Usable").check()
    page.get_by_label("Reason").fill("The vendor showed both takes")
    page.get_by_role("button", name="Overrule").click()

    expect(page.get_by_text("That was overruled.")).to_be_visible()
    assert statuses(pilot) == ["usable", "usable"]
