import hashlib
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone

from core import canonical
from core.models import Entry, StoredFile
from procurement.models import Purchase
from procurement.models.rfp import Attachment, Submission
from procurement.selectors import offer_eligibility, offer_events
from procurement.services import offers
from tests.procurement import build, vendors
from tests.procurement.vendors import attach, checked, portal, submit, typed

AUTOSAVE = {"X-Autosave": "1"}


@pytest.fixture
def offer(cast):
    return vendors.issued(cast, build.locked(cast), "Arcline Robotics")[0]


def test_a_draft_keeps_gaps_and_slips_and_only_submitting_demands_everything(cast, offer):
    vendor = portal(cast, offer)
    edit = f"{vendor.root}offer/"
    slip = {"revision": 0, "currency": "USD", "answer-sync_error": "6,5", "withheld-reuse": "on"}
    assert vendor.post(edit, slip, headers=AUTOSAVE).json() == {"revision": 1}
    form = vendor.get(edit).context["form"]
    assert (form["answer-sync_error"].value(), form["withheld-reuse"].value()) == ("6,5", True)
    assert vendor.get(f"{edit}submit/").url == edit

    other_tab = vendor.post(edit, typed(0, capture_rate="77"))
    assert "The draft was changed elsewhere" in other_tab.text
    assert 'value="77"' in other_tab.text
    page = vendor.post(edit, typed(1, committed_yield=140), follow=True)
    assert "Give a percentage from 0 to 100." in page.text
    assert "is not a currency code" in vendor.post(edit, typed(2, currency="ABC"), follow=True).text

    page = vendor.post(edit, typed(3, committed_yield=""), follow=True)
    assert "Submit the offer" not in page.text
    forced = vendor.post(f"{edit}submit/", {"seen": page.context["seen"]})
    assert "Answer these, or tick “Will not state”: Committed yield." in forced.text
    assert not Submission.objects.exists()

    page = vendor.post(edit, typed(4, committed_yield="") | {"withheld-yield": "on"}, follow=True)
    vendor.post(f"{edit}submit/", {"seen": page.context["seen"]})
    assert Submission.objects.get().bid.answers.withheld == ["yield"]


def test_two_tabs_pressing_at_once_make_one_offer_and_one_receipt(transactional_db, cast, offer):
    vendor = portal(cast, offer)
    form = checked(vendor)

    def press(tab):
        try:
            return tab.post(f"{vendor.root}offer/submit/", form, follow=True).text
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        pages = list(pool.map(press, [copy(vendor), copy(vendor)]))
    receipt = str(Submission.objects.get())
    assert [receipt in page for page in pages] == [True, True]
    assert Entry.objects.filter(action="offer.submitted").count() == 1


def test_only_what_was_checked_is_sealed_and_only_the_latest_is_opened(cast, web, offer):
    vendor, purchase = portal(cast, offer), offer.purchase
    attach(vendor, "2", "old.txt", b"old")
    submit(vendor, capture_rate="55")
    vendor.post(f"{vendor.root}evidence/{Attachment.objects.get().uuid}/remove/")
    assert "changes that you have not submitted" in vendor.get(vendor.root).text
    seen_before_the_file = checked(vendor, capture_rate="44")
    attach(vendor, "7", "origin.csv", b"site,date")
    assert "already attached" in attach(vendor, "7", "again.csv", b"site,date").text
    assert (
        "Check this page again"
        in vendor.post(f"{vendor.root}offer/submit/", seen_before_the_file).text
    )
    submit(vendor, capture_rate="44")
    checked(vendor, capture_rate="33")
    attach(vendor, "-", "unsent.txt", b"draft")

    vendors.opened(cast, purchase)
    offer.refresh_from_db()
    assert [row.answers.values["capture_rate"] for row in offer.revisions.all()] == ["44"]
    assert [(e.gate, e.file.name, e.file.sha256) for e in offer.evidence.all()] == [
        (7, "origin.csv", hashlib.sha256(b"site,date").hexdigest())
    ]
    sealed = Entry.objects.filter(action="offer.submitted").last().content["data"]
    salt = Entry.objects.get(action="offer.unsealed").content["data"]["salt"]
    assert canonical.commitment(Submission.objects.last().content, salt) == sealed["commitment"]
    assert "contact them" in vendor.post(f"{vendor.root}offer/", typed(3)).text


def test_a_reply_one_second_late_from_another_zone_is_refused_and_its_draft_kept(
    cast, api, settings, monkeypatch
):
    settings.TIME_ZONE = "Europe/Berlin"
    purchase, lead = build.locked(cast), api(cast.lead)
    prompt, late = (
        offers.add_vendor(actor=cast.lead, purchase=purchase, name=name)
        for name in ("Arcline Robotics", "Tessera Data")
    )
    deadline = datetime.now(ZoneInfo("Asia/Tokyo")).replace(microsecond=0) + timedelta(days=1)
    lead.post(f"/api/v1/purchases/{purchase.pk}/rfp/", {"deadline": deadline.isoformat()})
    first, second = portal(cast, prompt), portal(cast, late)
    forms = checked(first), checked(second, capture_rate="41.5")

    # Where this vendor sits, it is still many hours before the deadline by the wall clock.
    there = deadline.astimezone(ZoneInfo("America/Los_Angeles"))
    monkeypatch.setattr(timezone, "now", lambda: there)
    assert first.post(f"{first.root}offer/submit/", forms[0]).status_code == 302
    monkeypatch.setattr(timezone, "now", lambda: there + timedelta(seconds=1))
    refusal = second.post(f"{second.root}offer/submit/", forms[1]).text
    here = deadline.astimezone(ZoneInfo("Europe/Berlin"))
    assert f"This was not submitted. The deadline was {here.day} {here:%b %Y, %H:%M %Z}." in refusal
    assert 'value="41.5"' in second.get(f"{second.root}offer/").text
    assert [item.offer for item in Submission.objects.all()] == [prompt]

    assert lead.post(f"/api/v1/purchases/{purchase.pk}/rfp/opening/").status_code == 200
    admission = {"until": (deadline + timedelta(hours=1)).isoformat(), "reason": "One second"}
    lead.post(f"/api/v1/offers/{late.pk}/admission/", admission)
    second.post(f"{second.root}offer/submit/", forms[1])
    late.refresh_from_db()
    assert (late.state, late.lateness) == ("received", "after_opening")
    assert late.answers.values["capture_rate"] == "41.5"
    admitted = offer_events.recorded_entries(purchase)[-1]
    assert (admitted.action, admitted.content["data"]["reason"]) == (
        "offer.admitted_late",
        "One second",
    )


def test_an_amendment_is_told_and_only_its_stale_answers_can_change(
    cast, web, offer, settings, run_jobs, mailoutbox
):
    vendor, purchase = portal(cast, offer), offer.purchase
    submit(vendor)
    settings.MAIL_IS_SET_UP = True
    build.amended(cast, purchase, "sync_error", "5")
    run_jobs()
    assert [(m.to, m.subject) for m in mailoutbox] == [
        (["sales1@example.com"], "[Tengate] The spec is amended: Tote picking")
    ]
    home = vendor.get(vendor.root).text
    assert "The spec was amended after you submitted" in home
    assert "A faster policy" not in home + mailoutbox[0].body

    vendors.opened(cast, purchase)
    offer.refresh_from_db()
    assert offer_eligibility.stale_questions(offer) == {"sync"}
    page, change = f"{vendor.root}offer/reconfirm/", typed(sync_error="4", capture_rate="1")
    assert "The spec changed again" in vendor.post(page, change | {"spec_version": 1}).text
    assert vendor.post(page, change | {"spec_version": 2}).url == vendor.root
    offer.refresh_from_db()
    assert offer.answers.values == build.ANSWERS | {"sync_error": "4"}
    assert (offer_eligibility.stale_questions(offer), offer.current.changed) == (set(), ["sync"])


def test_a_question_that_asks_for_a_file_is_answered_by_the_file(cast, web, api, settings):
    purchase = build.published(cast, approach="informal")
    part = {"key": "datasheet", "label": "Datasheet", "kind": "file"}
    purchase.questions["questions"].append(
        {"key": "sheet", "title": "Datasheet", "text": "Send it.", "parts": [part]}
    )
    Purchase.objects.update(questions=purchase.questions)
    own, typed_in = vendors.issued(cast, purchase, "Arcline Robotics", "Tessera Data")
    vendor = portal(cast, own)
    page = vendor.post(f"{vendor.root}offer/", typed(datasheet="made-up.pdf"), follow=True)
    assert [question.key for question in page.context["gaps"]] == ["sheet"]
    attach(vendor, "sheet", "first.pdf", b"1")
    attach(vendor, "sheet", "second.pdf", b"2")
    settings.MAX_EVIDENCE_BYTES = 4
    assert "over the limit of 4 bytes" in attach(vendor, "sheet", "third.pdf", b"12345").text
    submit(vendor)

    entry = typed() | {"replaces": 0, "answer-datasheet": ContentFile(b"3", "mailed.pdf")}
    web(cast.lead).post(f"/offers/{typed_in.pk}/enter/", entry)
    newer = {"question": "sheet", "file": ContentFile(b"4", "new.pdf"), "replaces": 1}
    api(cast.lead).post(
        f"/api/v1/offers/{typed_in.pk}/files/", newer | {"reason": "Newer"}, "multipart"
    )
    vendors.opened(cast, purchase)
    assert [
        (item.answers.values["datasheet"], [(e.question, str(e)) for e in item.evidence.all()])
        for item in Purchase.objects.get().offers.all()
    ] == [
        ("second.pdf", [("sheet", "second.pdf")]),
        ("new.pdf", [("sheet", "mailed.pdf"), ("sheet", "new.pdf")]),
    ]
    assert StoredFile.objects.count() == 3


def test_the_check_warns_of_a_rate_without_its_basis_and_of_a_second_submission(cast, offer):
    vendor = portal(cast, offer)

    def notices():
        text = vendor.get(f"{vendor.root}offer/submit/").text
        return "Say whether your capture rate is" in text, "already submitted an offer" in text

    checked(vendor, price_basis="")
    assert notices() == (True, False)
    submit(vendor, final=True)
    assert notices() == (False, True)
    assert "You marked it as final" in vendor.get(vendor.root).text
