"""A change to the spec reaches the questions, the vendors and their workbooks."""

import pytest
from django.core.files.base import ContentFile

from procurement.models import Offer
from procurement.rules import bank_editing
from procurement.rules.spec import Spec
from procurement.selectors import costs, defaults, offer_eligibility
from procurement.services import banks, specs
from tests.procurement import build, vendors
from tests.procurement.reading import words
from tests.procurement.test_workbooks import download

PAYLOAD = {
    "key": "payload",
    "label": "Payload",
    "comparison": "at_least",
    "value": "3",
    "unit": "kg",
}
NO_RESALE, RESALE = "with no resale of this data", "with resale after a year of this data"


def drafted(cast, purchase, *, rights=None, add=(), **changed):
    """`changed` holds new fields of requirements, by key."""
    purchase.refresh_from_db()
    content = purchase.spec_draft.document.to_json()
    content["sections"][0]["requirements"] += add
    for section in content["sections"]:
        section["text"] = section["text"].replace(NO_RESALE, rights or NO_RESALE)
        for requirement in section["requirements"]:
            requirement |= changed.get(requirement["key"], {})
    spec, revision = Spec.parse(content), purchase.spec_draft.revision
    return specs.save_draft(actor=cast.lead, purchase=purchase, spec=spec, revision=revision)


def publish(cast, purchase, **changes):
    revision = drafted(cast, purchase, **changes).revision
    return specs.publish(
        actor=cast.lead, purchase=purchase, revision=revision, reason="Corvid asked"
    )


def with_offer(cast):
    """A vendor whose offer is opened."""
    purchase = build.locked(cast)
    [offer] = vendors.issued(cast, purchase, "Tessera Data")
    vendor = vendors.portal(cast, offer)
    form = vendors.checked(vendor)
    assert "Receipt" in vendor.post(f"{vendor.root}offer/submit/", form, follow=True).text
    vendors.opened(cast, purchase)
    return purchase, vendor


def fresh(offer):
    return Offer.objects.get(pk=offer.pk)


def claim(client, purchase, key):
    table = client.get(f"/purchases/{purchase.pk}/comparison/").context["claims"]
    return next(row for row in table.rows if row.requirement.key == key).traces[0].claim


@pytest.mark.parametrize("limit", [{}, {"sync_error": {"value": "5"}}])
def test_vendors_read_the_old_and_the_new_text(cast, settings, run_jobs, mailoutbox, limit):
    purchase, vendor = with_offer(cast)
    settings.MAIL_IS_SET_UP = True
    version = publish(cast, purchase, rights=RESALE, **limit)
    run_jobs()

    assert version.amendment.summary.endswith("the text of “Rights” changed")
    for told in (words(vendor.get(vendor.root)), mailoutbox[-1].body):
        assert NO_RESALE in told
        assert RESALE in told
        assert ("at most 5" in told) == bool(limit)
        assert "Corvid asked" not in told
    assert ("answers on: Synchronisation." in mailoutbox[-1].body) == bool(limit)


def test_a_vendor_is_not_shown_text_that_was_replaced_before_they_took_part(cast):
    purchase = build.locked(cast)
    publish(cast, purchase, rights=RESALE)
    vendor = vendors.portal(cast, *vendors.issued(cast, purchase, "Tessera Data"))
    page = words(vendor.get(vendor.root))
    assert "Spec version 2" in page
    assert NO_RESALE not in page


def test_vendors_can_pick_the_options_that_the_spec_names(cast, web):
    purchase = build.started(cast, approach="informal")
    streams = ["RGB video", "Wrist force"]
    publish(
        cast, purchase, delivery_format={"options": ["LeRobot v3"]}, streams={"options": streams}
    )
    # Choosing the standard questions again must not lose them.
    revision = banks.questions_revision(purchase)
    banks.set_questions(actor=cast.lead, purchase=purchase, bank=defaults.bank(), revision=revision)
    vendor = vendors.portal(cast, *vendors.issued(cast, purchase, "Tessera Data"))
    vendors.submit(vendor, delivery_format=["LeRobot v3"], streams=streams)
    vendors.opened(cast, purchase)

    assert claim(web(cast.lead), purchase, "streams").meets
    assert claim(web(cast.lead), purchase, "delivery_format").meets
    usual = build.offer(cast, build.published(cast, approach="informal"))
    assert (
        costs.offer_costing(fresh(vendor.offer)).cost.lines == costs.offer_costing(usual).cost.lines
    )


def test_an_option_added_by_amendment_can_be_picked_when_reconfirming(cast, web):
    purchase, vendor = with_offer(cast)
    publish(cast, purchase, delivery_format={"options": ["LeRobot v3", "zarr"]})
    [part] = [part for part in purchase.bank.parts if part.key == "delivery_format"]
    assert part.options[-2:] == ["LeRobot v3", "Our own format only"]
    assert {"Zarr", "rosbag1"} <= set(part.options)

    form = {"spec_version": 2, "answer-delivery_format": ["LeRobot v3"]}
    vendor.post(f"{vendor.root}offer/reconfirm/", form)
    assert claim(web(cast.lead), purchase, "delivery_format").meets


def test_an_added_requirement_is_asked_and_the_lock_says_what_it_fixes(cast, web):
    purchase, lead = (
        build.started(cast, starter="annotation", approach="pilot_first"),
        web(cast.lead),
    )
    known = defaults.known_requirements()["distinct_sites"].to_json()
    drafted(cast, purchase, add=[PAYLOAD, known])
    assert "Vendors will also be asked about: Payload, Sites." in words(
        lead.get(f"/purchases/{purchase.pk}/spec/publish/")
    )
    publish(cast, purchase)
    assert [item.title for item in purchase.bank.questions[15:]] == ["Payload", "Sites"]

    page = words(lead.get(f"/purchases/{purchase.pk}/criteria/lock/"))
    assert "This also locks the 17 questions for the vendors." in page
    usual = build.published(cast, approach="pilot_first")
    page = words(lead.get(f"/purchases/{usual.pk}/criteria/lock/"))
    assert "Vendors are not asked about: Usable hours, Sites," in page


def test_a_question_that_the_lead_dropped_does_not_come_back(cast):
    purchase = build.started(cast)
    publish(cast, purchase, add=[PAYLOAD])
    bank = bank_editing.with_questions(purchase.bank, purchase.bank.questions[:15])
    banks.set_questions(actor=cast.lead, purchase=purchase, bank=bank, revision=2)
    publish(cast, purchase, rights=RESALE)
    assert purchase.bank == defaults.bank()


def test_a_requirement_added_by_amendment_is_put_to_vendors_who_have_answered(cast, web):
    purchase, vendor = with_offer(cast)
    grip = {"key": "grip", "label": "Grip", "comparison": "one_of", "options": ["Soft", "soft"]}
    publish(cast, purchase, add=[PAYLOAD, grip])
    path = f"{vendor.root}offer/reconfirm/"
    assert "Answer these, or tick" in words(vendor.post(path, {"spec_version": 2}))
    assert offer_eligibility.stale_questions(fresh(vendor.offer)) == {"own_payload", "own_grip"}

    vendor.post(path, {"spec_version": 2, "answer-own_payload": "2", "answer-own_grip": "Soft"})
    assert offer_eligibility.stale_questions(fresh(vendor.offer)) == set()
    assert claim(web(cast.lead), purchase, "payload").meets is False
    assert claim(web(cast.lead), purchase, "grip").meets


@pytest.mark.parametrize("cell", ["", "latest", 7])
def test_a_workbook_that_names_no_version_is_asked_about(cast, web, cell):
    purchase, lead = build.locked(cast), web(cast.lead)
    offer = build.offer(cast, purchase)
    book = vendors.filled_workbook(download(lead, purchase), build.ANSWERS | {"rfp.version": cell})
    book = vendors.filled_workbook(book, {"capture_rate": 35})
    path = f"/offers/{offer.pk}/import/"
    assert lead.post(path, {"file": ContentFile(book, "old.xlsx")}).context["sheet"].is_read
    build.amended(cast, purchase)

    page = lead.post(path, {"file": ContentFile(book, "old.xlsx")})
    assert "does not say which version of the spec it answers" in words(page)
    form = {"ticket": vendors.hidden(page, "ticket"), "confirm": "", "replaces": 1, "reason": "New"}
    lead.post(path, form)
    assert "Synchronisation" in words(lead.post(path, form | {"answer:rfp.version": "1"}))
    assert offer_eligibility.stale_questions(fresh(offer)) == {"sync"}

    assert lead.post(path, form | {"answer:rfp.version": "2"}).status_code == 302
    assert offer_eligibility.stale_questions(fresh(offer)) == set()


@pytest.mark.parametrize(
    ("unit", "asked"), [("s", "sync_error"), ("frames", "own_camera_to_joint_offset")]
)
def test_a_limit_in_a_unit_that_its_question_cannot_give_is_asked_again(cast, unit, asked):
    purchase = build.locked(cast)
    publish(cast, purchase, sync_error={"value": "1", "unit": unit})
    assert [p.key for p in purchase.bank.parts if p.requirement == "sync_error"] == [asked]
