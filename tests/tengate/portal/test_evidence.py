from django.core.files.base import ContentFile

from core.models import Entry
from procurement.models import Purchase
from procurement.rules.gates import Result
from procurement.rules.questions import Answers
from procurement.selectors import rfp_status
from procurement.services import evidence_requests, gates, offers
from tests.procurement import build, vendors


def files(**contents):
    return [ContentFile(content, f"{name}.txt") for name, content in contents.items()]


def drafting(cast):
    """The last question, `sheet`, asks for a file."""
    purchase = build.published(cast, approach="informal")
    part = {"key": "datasheet", "label": "Datasheet", "kind": "file"}
    question = {"key": "sheet", "title": "Datasheet", "text": "Send it.", "parts": [part]}
    purchase.questions["questions"].append(question)
    Purchase.objects.update(questions=purchase.questions)
    [offer] = vendors.issued(cast, purchase, "Arcline Robotics")
    return offer, vendors.portal(cast, offer)


def test_a_second_reply_adds_to_the_first(cast, web):
    offer = build.offer(cast, build.locked(cast))
    evidence_requests.request(actor=cast.lead, offer=offer, gates=[7], message="Records, please.")
    vendor = vendors.portal(cast, offer)
    url = f"{vendor.root}evidence/gate/7/"
    vendor.post(url, {"uploads": files(leeds=b"1"), "note": "One site."})
    gates.judge(actor=cast.lead, offer=offer, gate=7, result=Result.OUTSTANDING, note="One only")
    assert "Send more" in vendor.get(f"{vendor.root}evidence/").text
    assert "is added to that reply" in vendor.get(url).text

    for _ in range(2):
        vendor.post(url, {"uploads": files(leeds=b"1", york=b"2"), "note": "The other."})

    assert [str(each) for each in offer.evidence.all()] == ["leeds.txt", "york.txt"]
    assert offer.evidence_requests.get().reply == "One site.\n\nThe other."
    assert Entry.objects.filter(action="evidence.sent").count() == 2
    assert [each.gate for each in rfp_status.unjudged_replies(offer)] == [7]
    assert "The other." in web(cast.lead).get(f"/offers/{offer.pk}/gates/7/").text


def test_a_refused_file_is_named_and_the_others_are_attached(cast):
    offer, vendor = drafting(cast)
    uploads = files(first=b"1", twin=b"1", blank=b"", last=b"3")
    page = vendor.post(f"{vendor.root}evidence/", {"place": "-", "uploads": uploads}, follow=True)
    assert [str(each) for each in offer.attachments.all()] == ["first.txt", "last.txt"]
    assert (
        "twin.txt was left out. The same file is already attached there, as first.txt" in page.text
    )
    assert "blank.txt is empty" in page.text
    assert "last.txt is attached" in page.text


def test_several_files_for_a_question_do_not_replace_each_other(cast):
    offer, vendor = drafting(cast)
    page = vendor.post(
        f"{vendor.root}evidence/", {"place": "sheet", "uploads": files(a=b"1", b=b"2")}
    )
    assert "This question takes one file" in page.text
    assert not offer.attachments.exists()


def test_draft_files_stay_on_the_vendors_page_when_the_lead_types_the_offer_in(cast, web):
    offer, vendor = drafting(cast)
    vendors.attach(vendor, "-", "consent.txt", b"Signed")
    answers = Answers(currency="USD", values=build.ANSWERS)
    offers.enter_answers(actor=cast.lead, offer=offer, answers=answers)

    page = vendor.get(f"{vendor.root}evidence/").text
    link = f"{vendor.root}evidence/{offer.attachments.get().uuid}/"
    assert [text in page for text in ("consent.txt", "Not sent", link)] == [True] * 3
    assert vendor.get(link).getvalue() == b"Signed"
    assert "consent.txt" not in web(cast.lead).get(offer.get_absolute_url()).text


def test_files_that_went_with_the_offer_are_listed_once(cast):
    offer, vendor = drafting(cast)
    vendors.attach(vendor, "sheet", "consent.txt", b"Signed")
    vendors.submit(vendor)
    vendors.opened(cast, offer.purchase)
    page = vendor.get(f"{vendor.root}evidence/").text
    assert (page.count("consent.txt"), "Not sent" in page) == (1, False)
