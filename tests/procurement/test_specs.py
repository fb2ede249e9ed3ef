from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import DatabaseError, transaction
from pypdf import PdfReader

from core.errors import DomainError, StaleEdit
from procurement.forms.specs import SpecForm
from procurement.models import Offer, Purchase, SpecDraft, SpecVersion
from procurement.selectors import defaults, offer_eligibility
from procurement.services import specs
from tests.procurement import build


def editor_values(draft):
    return {key: value for key, value in SpecForm(None, draft=draft).initial.items() if value}


def test_publishing_refuses_gaps_stale_drafts_and_substance_passed_off_as_wording(cast):
    purchase = build.published(cast)
    lead = {"actor": cast.lead, "purchase": purchase}
    first = purchase.spec.document

    with pytest.raises(DomainError, match="same as version 1"):
        specs.publish(**lead, revision=1, reason="None")
    specs.save_draft(**lead, spec=build.with_limit(first, "sync_error", None), revision=1)
    with pytest.raises(DomainError, match="has no limit"):
        specs.publish(**lead, revision=2, reason="Unfinished")
    specs.save_draft(**lead, spec=build.with_limit(first, "sync_error", "5"), revision=2)
    with pytest.raises(StaleEdit):
        specs.publish(**lead, revision=2, reason="Unseen")
    with pytest.raises(DomainError, match="Give the reason"):
        specs.publish(**lead, revision=3)
    with pytest.raises(DomainError, match="more than wording"):
        specs.publish(**lead, revision=3, reason="A slip", wording_only=True)
    with pytest.raises(DatabaseError), transaction.atomic():
        SpecVersion.objects.update(content={})

    assert [item.document for item in SpecVersion.objects.all()] == [first]


def test_an_amendment_stales_the_answers_that_it_affects_and_a_correction_none(cast, web):
    purchase = build.locked(cast)
    offer = build.offer(cast, purchase)
    lead = {"actor": cast.lead, "purchase": purchase}
    retitled = purchase.spec.document.model_copy(update={"title": "Tote demonstrations"})
    specs.save_draft(**lead, spec=retitled, revision=1)
    specs.publish(**lead, revision=2, reason="A clearer title", wording_only=True)
    assert not offer_eligibility.stale_questions(Offer.objects.get(pk=offer.pk))

    build.amended(cast, purchase)

    assert set(offer_eligibility.stale_questions(Offer.objects.get(pk=offer.pk))) == {"sync"}
    viewer, url = web(cast.viewer), f"/purchases/{purchase.pk}/spec/compare/"
    assert [item.place for item in viewer.get(url).context["changes"]] == ["Camera-to-joint offset"]
    assert viewer.get(url, {"old": 1, "new": "draft"}).context["changes"][0].place == "Title"
    assert viewer.get(url, {"old": 9}).status_code == 404


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("140", "“Usable-hour yield” needs a percentage from 0 to 100."),
        ("0.1234567", "“Usable-hour yield”: Ensure that there are no more than 6 decimal places."),
    ],
)
def test_a_faulty_limit_is_named_and_what_was_typed_is_kept(cast, web, limit, message):
    purchase = build.started(cast)
    typed = editor_values(purchase.spec_draft) | {"r-usable_yield-limit": limit, "title": "Kept"}

    reply = web(cast.lead).post(f"/purchases/{purchase.pk}/spec/edit/", typed)

    assert reply.context["form"].errors == {"r-usable_yield-limit": [message]}
    assert 'value="Kept"' in reply.text
    assert SpecDraft.objects.get().revision == 1


def test_yaml_goes_out_and_comes_back_after_a_preview(cast, web, api):
    purchase = build.published(cast)
    lead, url = web(cast.lead), f"/purchases/{purchase.pk}/spec/"
    exported = lead.get(f"{url}1/yaml/").getvalue()
    edited = exported.replace(b"- LeRobot", b"- HDF5, documented")

    refused = lead.post(f"{url}replace/", {"file": SimpleUploadedFile("a.yaml", b"title: [")})
    assert "This is not valid YAML" in refused.text
    preview = lead.post(f"{url}replace/", {"file": SimpleUploadedFile("a.yaml", edited)})
    assert [item.place for item in preview.context["changes"]] == ["Format"]
    assert SpecDraft.objects.get().revision == 1
    confirmation = preview.context["confirmation"].initial
    assert [lead.post(f"{url}replace/", confirmation).status_code for _ in range(2)] == [302, 302]
    older = confirmation | {"spec": exported.decode()}
    assert "changed elsewhere" in lead.post(f"{url}replace/", older).text

    # A pass through the editor leaves the option with a comma whole.
    lead.post(f"{url}edit/", editor_values(SpecDraft.objects.get()))
    assert SpecDraft.objects.get().document.requirement("delivery_format").options == [
        "HDF5, documented"
    ]

    lead.post(f"{url}replace/", lead.get(f"{url}replace/?discard").context["confirmation"].initial)
    assert SpecDraft.objects.get().document == purchase.spec.document

    client, body = api(cast.lead), {"file": SimpleUploadedFile("a.yaml", edited), "revision": 3}
    assert (
        client.post(f"/api/v1{url}draft/import/", body, format="multipart").json()["revision"] == 4
    )
    assert client.get(f"/api/v1{url}draft/yaml/").getvalue() == edited
    (change,) = client.get(f"/api/v1{url}changes/?old=1").json()["changes"]
    assert (change["place"], change["is_substantial"]) == ("Format", True)


def test_the_pdf_takes_two_pages_and_tells_a_vendor_nothing_of_the_purchase(cast, web):
    purchase = build.published(cast, title="Project Heron")
    build.amended(cast, purchase)

    reply = web(cast.viewer).get(f"/purchases/{purchase.pk}/spec/2/pdf/")

    pages = PdfReader(BytesIO(reply.getvalue())).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert (len(pages), reply.filename) == (2, "teleoperated-manipulation-spec-version-2.pdf")
    assert "at most 5 ms" in text
    assert "Heron" not in text
    assert "A faster policy" not in text


def test_any_member_comments_and_the_author_or_a_lead_resolves(cast, web, api):
    purchase = build.started(cast)
    url, text = f"/purchases/{purchase.pk}/spec/", "<b>60 fps</b> for the wrist?"
    web(cast.viewer).post(f"{url}draft/", {"section": "Cameras and sync", "text": text})
    own = api(cast.scorer1).post(f"/api/v1{url}comments/", {"text": "Too long"}).json()
    first = purchase.spec_comments.first()

    assert "&lt;b&gt;60 fps&lt;/b&gt;" in web(cast.lead).get(f"{url}edit/").text
    assert web(cast.scorer1).post(f"/spec-comments/{first.pk}/resolve/").status_code == 403
    assert web(cast.outsider).post(f"/spec-comments/{first.pk}/resolve/").status_code == 404
    api(cast.scorer1).post(f"/api/v1/spec-comments/{own['id']}/resolution/")
    assert "1 comment is still open" in web(cast.lead).get(f"{url}publish/").text
    web(cast.lead).post(f"/spec-comments/{first.pk}/resolve/")

    listed = api(cast.viewer).get(f"/api/v1{url}comments/").json()["results"]
    assert [(item["text"], item["resolved_by"]) for item in listed] == [
        (text, cast.lead.pk),
        ("Too long", cast.scorer1.pk),
    ]
    assert "2 resolved" in web(cast.viewer).get(url).text


def test_a_version_is_tied_to_a_model_release_even_after_signing(cast, web, api):
    purchase = build.published(cast)
    Purchase.objects.update(state=Purchase.State.DECIDED, closed_at=purchase.created_at)
    lead, client, url = web(cast.lead), api(cast.lead), f"/purchases/{purchase.pk}/spec/"

    for name in ("picker-2.0", "picker-2.0", "slip"):
        lead.post(f"{url}1/releases/", {"name": name})
    lead.post(f"/model-releases/{purchase.spec.releases.last().pk}/untie/")
    tied = client.post(f"/api/v1{url}versions/1/releases/", {"name": "picker-2.1"}).json()

    assert "Model releases: picker-2.0, picker-2.1" in web(cast.viewer).get(url).text
    assert client.delete(f"/api/v1/model-releases/{tied['id']}/").status_code == 204
    (version,) = client.get(f"/api/v1{url}versions/").json()["results"]
    assert [item["name"] for item in version["releases"]] == ["picker-2.0"]


def test_a_member_reuses_a_version_in_a_purchase_of_their_own(cast, web, api):
    earlier = build.published(cast)
    build.amended(cast, earlier)
    url = f"/purchases/{earlier.pk}/spec/"
    settings = {"title": "Drawers", "approach": "rfp", "currency": "EUR"}

    assert web(cast.outsider).post(f"{url}1/reuse/", settings).status_code == 404
    page = web(cast.viewer).post(f"{url}1/reuse/", settings, follow=True)
    assert f"Copied the spec and the questions from “{earlier}”." in page.text
    api(cast.viewer).post(f"/api/v1{url}versions/2/reuse/", settings)

    second, first, _ = Purchase.objects.all()
    assert (list(first.team), first.spec, first.currency) == ([cast.viewer], None, "EUR")
    assert first.spec_draft.document == defaults.starter("teleoperated")
    assert second.spec_draft.document == earlier.spec.document
