"""What a vendor sees of their rejected episodes, and what stays hidden."""

import io
import shutil
from decimal import Decimal as D

import openpyxl
import pytest
from playwright.sync_api import expect

from core.errors import DomainError
from inspection.synthetic import write_lerobot
from pilots.exports import vendor_report
from pilots.models import CopyPair, Episode
from pilots.selectors import episodes
from pilots.services import evidence, lots, review_verdicts
from procurement.services import links
from tests import looks
from tests.inspection import deliveries
from tests.inspection.test_copies import long, noisy
from tests.pilots import build, review_build
from tests.pilots.test_appeals import accepted, appealed, ruled, shared, states
from tests.pilots.test_copies import planned, statuses
from tests.pilots.test_lots import awarded
from tests.procurement import build as procurement
from tests.procurement import vendors


@pytest.fixture
def send(cast, tmp_path):
    def send(delivery, *takes):
        folder = write_lerobot(tmp_path / str(delivery.pk), takes)
        build.upload(cast, delivery, deliveries.zipped(folder))
        return build.settled(delivery)

    return send


def test_a_running_review_and_the_people_in_it_stay_hidden(cast):
    pilot = review_build.delivered(
        cast, episodes=4, review_share="1", label_share="0", review={"gold_share": "0.1"}
    )
    review_build.with_gold(cast, pilot, ["ep_3,no,"])
    vendor = vendors.portal(cast, shared(cast, review_build.drawn(cast, pilot)).offer)
    page = f"{vendor.root}appeals/pilot/1/"

    def reject_first(episode):
        return {"usable": episode.name != "ep_0", "note": "A note for the team"}

    item = pilot.review_items.get(kind="sample", episode__name="ep_0")
    given = review_build.answer(item, reject_first)
    review_verdicts.give(actor=cast.reviewer, delivery=pilot, key=item.key, answer=given)

    assert Episode.objects.get(name="ep_0").cause == "review"
    for query in ("", "?cause=review", "?name=ep_0", "?appeal=none"):
        text = vendor.get(page + query).text
        assert "Episode ep_" not in text
        assert "Rejected in review" not in text
    assert {vendor.get(f"{page}1/0/{part}").status_code for part in ("", "signals/")} == {404}
    hidden, usable = (vendor.post(page, {"episodes": k, "reason": "?"}) for k in ("1-0", "1-1"))
    assert hidden.context["form"].errors == usable.context["form"].errors != {}
    assert list(vendor_report.rejections(build.settled(pilot))) == []
    report = f"{vendor.root}deliveries/pilot/1/report/"
    printed = build.pdf_text(vendor.get(f"{report}pdf/").getvalue())
    assert "The review has not finished." in printed
    assert not any(words in printed for words in ("in review", "%", "hours went"))
    book = openpyxl.load_workbook(io.BytesIO(vendor.get(f"{report}sheet/").getvalue()))
    assert book["Metrics"].max_row == 1
    assert "In review" in vendor.get(f"{vendor.root}deliveries/").text

    review_build.work(cast.reviewer, pilot, reject_first)
    assert [row.episode.name for row in vendor.get(page).context["rows"]] == ["ep_0"]
    assert "75.0%" in build.pdf_text(vendor.get(f"{report}pdf/").getvalue())
    ruled(cast, pilot, appealed(cast, pilot), upheld=False)

    shown = vendor.get(page).text + vendor.get(f"{page}1/0/").text
    assert "Rejected in review" in shown
    people = [text for each in (cast.reviewer, cast.lead) for text in (each.name, each.email)]
    for secret in (*people, "A note for the team", "ep_3", item.key):
        assert secret not in shown


def test_nothing_of_another_vendor_or_of_a_report_that_is_not_shared_is_shown(cast, send):
    offer = build.offer(cast)
    rival = procurement.cleared_offer(cast, offer.purchase, "Rival Data")
    theirs = shared(cast, send(planned(cast, rival), long(0), noisy(long(0)), long(0)))
    own = send(planned(cast, offer), long(0), noisy(long(0)))
    appealed(cast, theirs, reason="Rival words")
    vendor = vendors.portal(cast, offer)
    page = f"{vendor.root}appeals/pilot/1/"
    parts = ("", "1/1/", "1/1/signals/", "1/1/pair/signals/", "1/0/signals/")
    assert {vendor.get(page + part).status_code for part in parts} == {404}

    shared(cast, own)

    shown = [vendor.get(page + part) for part in parts]
    assert {each.status_code for each in shown} == {200}
    assert "Original" in shown[1].text
    assert ["<svg" in each.text for each in shown[2:]] == [True] * 3
    assert "Rival" not in "".join(each.text for each in shown)
    assert [vendor.get(f"{page}1/{n}/").status_code for n in (0, 2)] == [404, 404]
    with pytest.raises(DomainError, match="Only the rejected episodes"):
        appealed(cast, own, episodes=[theirs.episodes.last().pk])
    with pytest.raises(DomainError, match="An exact repeat cannot be appealed: episode 2"):
        appealed(cast, theirs, episodes=[theirs.episodes.last().pk])

    CopyPair.objects.filter(episode__delivery=own).update(original=theirs.episodes.first())
    assert "Original" not in vendor.get(f"{page}1/1/").text
    assert "<svg" not in vendor.get(f"{page}1/1/pair/signals/").text

    shutil.rmtree(own.batches.get().folder)
    assert "cannot be shown" in vendor.get(f"{page}1/1/signals/").text


def test_a_copy_that_is_upheld_counts_once_though_it_came_in_two_lots(cast, send):
    offer = build.offer(cast)
    planned(cast, offer)
    awarded(cast, offer)
    first = send(lots.open_lot(actor=cast.lead, offer=offer), long(0), noisy(long(0)))
    accepted(cast, first)
    second = send(lots.open_lot(actor=cast.lead, offer=offer), long(1), noisy(long(0)))
    again = appealed(cast, shared(cast, second))
    copy = first.episodes.last()

    [ruling] = ruled(cast, first, appealed(cast, first))

    hours = round(copy.seconds / D(3600), 6)
    assert (ruling.adjustment.raw_hours, ruling.adjustment.usable_hours) == (hours, hours)
    assert copy in episodes.usable(first)
    printed = " ".join(build.pdf_text(vendor_report.as_pdf(first)).split())
    assert "After acceptance, appeals added 12.0 s" in printed
    for _ in ("before it is judged again", "and after"):
        with pytest.raises(DomainError, match="counted elsewhere, so dismiss episode 1"):
            ruled(cast, second, again)
        assert statuses(second) == ["usable", "repeat"]


def test_a_vendor_plays_a_rejected_episode_and_appeals_and_the_lead_upholds(
    browse, transactional_db, cast
):
    pilot = build.inspected(cast, build.planned(cast, build.offer(cast)))
    for episode in episodes.usable(pilot)[:2]:
        evidence.overrule(actor=cast.lead, episode=episode, usable=False, reason="The tote fell")
    link = links.grant(actor=cast.lead, offer=shared(cast, pilot).offer)
    vendor, faults = browse(None), []
    vendor.goto(link.get_absolute_url())
    for field in vendor.locator("input[type=password]").all():
        field.fill(vendors.PASSPHRASE)
    field.press("Enter")
    vendor.get_by_role("link", name="Appeals").click()
    vendor.get_by_role("link", name="Pilot 1 · Rejected episodes").click()
    vendor.get_by_role("link", name="Episode 0").click()
    expect(vendor.get_by_role("group", name="Signals over time")).to_be_visible()
    expect(vendor.locator("video").first).to_have_js_property("readyState", 4)
    faults += looks.faults(vendor, "portal-episode")
    vendor.get_by_role("link", name="Pilot 1 · Rejected episodes").click()
    for name in ("0", "1"):
        vendor.get_by_label(f"Appeal episode {name} of").check()
    vendor.get_by_label("Why should they count?").fill("The tote stays upright")
    faults += looks.faults(vendor, "portal-rejected")
    vendor.get_by_role("button", name="Send the appeal").click()
    expect(vendor.get_by_text("Your appeal on 2 episodes is sent")).to_be_visible()

    lead = browse(cast.lead)
    lead.get_by_role("link", name="Rule on 2 appeals").click()
    lead.get_by_label("Rule on every appeal").check()
    lead.get_by_role("radio", name="Uphold").check()
    lead.get_by_label("Reason").fill("It does")
    faults += looks.faults(lead, "appeals")
    lead.get_by_role("button", name="Send the ruling").click()
    expect(lead.get_by_text("You upheld 2 appeals")).to_be_visible()

    assert (states(pilot), faults) == (["upheld"] * 2, [])
