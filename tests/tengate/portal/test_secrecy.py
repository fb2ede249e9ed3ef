import io
import re
import zipfile

import pytest
from django.urls import get_resolver
from pypdf import PdfReader

from core.models import Entry, Job, StoredFile
from procurement.models import Role
from procurement.models.rfp import Attachment
from procurement.services import cancellation, team
from tests.procurement import build, vendors
from tests.procurement.vendors import attach, portal, submit

SECRETS = ("Secretland", "4321.75", "hushed.txt", "hushed content")


@pytest.fixture
def sealed(cast):
    """A sealed offer with a file, beside a vendor who is drafting and an offer typed in."""
    purchase = build.locked(cast)
    offer, rival = vendors.issued(cast, purchase, "Arcline Robotics", "Tessera Data")
    build.offer(cast, purchase, "Northgate Capture")
    vendor = portal(cast, offer)
    attach(vendor, "2", "hushed.txt", b"hushed content")
    submit(vendor, residency="Secretland", capture_rate="4321.75")
    return offer, vendor, rival


def routes(resolver=None, prefix="/"):
    for item in (resolver or get_resolver()).url_patterns:
        path = prefix + str(item.pattern)
        if hasattr(item, "url_patterns"):
            yield from routes(item, path)
        else:
            yield path


def read(client, paths):
    """Everything that these addresses show."""
    texts = []
    for path in paths:
        reply = client.get(path)
        body = b"".join(reply.streaming_content) if reply.streaming else reply.content
        if body.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(body)) as book:
                body = b"".join(map(book.read, book.namelist()))
        elif body.startswith(b"%PDF"):
            body = "".join(
                page.extract_text() for page in PdfReader(io.BytesIO(body)).pages
            ).encode()
        texts.append(body.decode(errors="ignore"))
    return "\n".join(texts)


def leaked(text):
    return [secret for secret in SECRETS if secret in text.replace(",", "")]


def vendor_pages(client):
    paths = [path.replace("/vendor/<str:token>/", client.root) for path in routes()]
    files = [f"{client.root}evidence/{item.uuid}/" for item in Attachment.objects.all()]
    own = [path for path in paths if path.startswith(client.root)]
    return [path for path in own if "<" not in path and "pdf" not in path] + files


def test_nobody_on_the_team_reads_a_sealed_answer_or_file_by_any_route(cast, web, sealed):
    offer, *_ = sealed
    purchase = offer.purchase
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.lead, roles=list(Role))
    ids = {"purchase_id": purchase.pk, "offer_id": offer.pk, "vendor_id": offer.vendor_id}
    ids |= {"number": 2, "evidence_id": StoredFile.objects.get().pk}
    paths = [
        re.sub(r"<\w+:(\w+)>", lambda found: str(ids.get(found[1], found[0])), path)
        for path in routes()
        if "<" in path or path in ("/", "/portfolio/")
    ]
    paths = [path for path in paths if "<" not in path]
    assert len(paths) > 60
    lead = web(cast.lead)
    assert leaked(read(lead, paths)) == []
    assert leaked(str([*Entry.objects.values_list("text"), *Job.objects.values_list("args")])) == []
    assert (offer.revisions.count(), offer.evidence.count()) == (0, 0)

    vendors.opened(cast, purchase)
    opened = [offer.get_absolute_url(), offer.evidence.get().get_absolute_url()]
    assert leaked(read(lead, opened)) == list(SECRETS)


def test_a_vendor_sees_their_own_offer_and_nothing_of_another(cast, sealed):
    _, vendor, rival = sealed
    own = read(vendor, vendor_pages(vendor))
    assert leaked(own) == list(SECRETS)
    other = portal(cast, rival)
    seen = read(other, vendor_pages(other))
    assert leaked(seen) == []
    assert [name for name in ("Arcline", "Northgate", "sales1@") if name in seen] == []
    addresses = set(re.findall(r'(?:href|action)="(/[^"]*)"', own))
    allowed = (vendor.root, "/static/", "/manual/guides/")
    assert {url for url in addresses if not url.startswith(allowed)} == set()


def test_a_lead_who_resets_the_passphrase_and_walks_in_finds_nothing(cast, web, sealed):
    offer, vendor, _ = sealed
    pages = vendor_pages(vendor)
    web(cast.lead).post(f"/offers/{offer.pk}/link/reset/", {"reason": "They lost it"})
    intruder = portal(cast, offer)
    assert vendor.get(vendor.root).status_code == 302
    assert leaked(read(intruder, pages)) == []
    assert "Your offer is still valid" in intruder.get(intruder.root).text

    vendors.opened(cast, offer.purchase)
    offer.refresh_from_db()
    assert offer.answers.values["residency"] == "Secretland"
    with offer.evidence.get().file.content.open() as file:
        assert file.read() == b"hushed content"


def test_cancelling_revokes_links_tells_each_vendor_and_leaves_the_seal(
    cast, api, sealed, settings, run_jobs, mailoutbox
):
    offer, vendor, _ = sealed
    settings.MAIL_IS_SET_UP = True
    cancellation.cancel(actor=cast.lead, purchase=offer.purchase, reason="Northgate was too dear")
    run_jobs()
    assert [(m.to, m.subject) for m in mailoutbox] == [
        (["sales1@example.com"], "[Tengate] Cancelled: Tote picking"),
        (["sales2@example.com"], "[Tengate] Cancelled: Tote picking"),
    ]
    page = vendor.get(vendor.root)
    assert (page.status_code, "This purchase was cancelled" in page.text) == (410, True)
    assert "Northgate" not in page.text + mailoutbox[0].body
    assert "/vendor/" not in mailoutbox[0].body

    vendors.pass_deadline(offer.purchase)
    lead = api(cast.lead)
    for path in (f"purchases/{offer.purchase_id}/rfp/opening/", f"offers/{offer.pk}/link/"):
        assert "was cancelled" in lead.post(f"/api/v1/{path}").json()["error"]["message"]
    assert not offer.revisions.exists()
