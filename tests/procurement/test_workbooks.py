import hashlib

from django.core.files.base import ContentFile

from procurement.services import offers
from tests.procurement import build
from tests.procurement.vendors import filled_workbook, hidden


def download(client, purchase):
    reply = client.get(f"/api/v1/purchases/{purchase.pk}/rfp/workbook/")
    return b"".join(reply.streaming_content)


def test_an_import_asks_previews_and_keeps_the_file(cast, web):
    purchase, lead = build.locked(cast), web(cast.lead)
    offer = build.offer(cast, purchase)
    book = filled_workbook(download(lead, purchase), {"committed_yield": 0.9, "capture_rate": 35})
    path = f"/offers/{offer.pk}/import/"
    page = lead.post(path, {"file": ContentFile(book, "reply.xlsx")})
    question = page.context["sheet"].question
    assert [option.label for option in question.options] == ["90%", "0.9%"]
    form = {"ticket": hidden(page, "ticket"), f"answer:{question.key}": "fraction"}
    assert "USD\xa035.00" in lead.post(path, form).text
    form |= {"confirm": "", "replaces": 1}
    assert "Give the reason" in lead.post(path, form).text
    assert offer.revisions.count() == 1
    for _ in range(2):
        assert lead.post(path, form | {"reason": "Second round"}).status_code == 302
    offer.refresh_from_db()
    assert (offer.current.number, offer.current.source) == (2, "workbook")
    assert offer.answers.values == {"committed_yield": "90", "capture_rate": "35"}
    assert offer.evidence.get().file.sha256 == hashlib.sha256(book).hexdigest()


def test_a_workbook_of_another_purchase_or_an_overtaken_spec_is_refused(cast, api):
    purchase, lead = build.locked(cast), api(cast.lead)
    offer = offers.add_vendor(actor=cast.lead, purchase=purchase, name="Tessera Data")
    blank = download(lead, purchase)

    def send(book, **more):
        file = ContentFile(filled_workbook(book, build.ANSWERS | more), "reply.xlsx")
        return lead.post(f"/api/v1/offers/{offer.pk}/workbook/", {"file": file}, "multipart").json()

    foreign = send(download(lead, build.published(cast)))
    assert foreign["error"]["message"] == "This workbook was made for another purchase."
    build.amended(cast, purchase)
    assert "has since affected: Synchronisation." in send(blank)["error"]["message"]
    assert (offer.revisions.count(), offer.evidence.count()) == (0, 0)
    assert send(blank, **{"rfp.version": 2})["answers"]["values"] == build.ANSWERS
