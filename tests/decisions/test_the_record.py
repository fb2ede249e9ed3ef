import hashlib
import json
import re
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from django.core.files.base import ContentFile
from pypdf import PdfReader

from core.errors import DomainError
from decisions.exports import keys, trail
from decisions.rules import findings
from decisions.services import proposals, statements
from procurement.models import Contract
from procurement.services import gates, team
from tests.decisions import build, example, pdfs
from tests.procurement import build as procurement
from tests.scorecards import build as scoring

NAMES = ["みなと製作所", "한빛 로보틱스", "Zażółć Gęślą", "<b>O'Neil & Søn</b>"]


def content(response):
    return b"".join(response.streaming_content)


def test_a_whole_purchase_is_sealed_as_one_readable_pdf(cast, web, own_key, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    purchase, offers = example.evidence(cast, NAMES)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.lead, roles=["lead", "reviewer"])
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.lead, roles=["lead"])
    team.reset_password(actor=cast.admin, person=cast.scorer1)

    record = build.sealed(cast, purchase, offers[:1])

    pdf = build.read(record.file)
    assert pdfs.verify(pdf, keys.certificate_path()) == pdfs.GOOD
    report = pdfs.poppler("pdfsig", pdf, "-nocert")
    assert "Total document signed" in report
    assert "Signature is Valid." in report
    first, *rest = pages = pdfs.pages(pdf)
    for words in (
        "Award to みなと製作所",
        "USD 65,867",
        build.REASON,
        "Administrator made a password reset link for First scorer.",
        "Lead held several roles: lead, reviewer.",
        "Signed by Approver",
        f"1 of {len(pages)}",
    ):
        assert words in first
    assert all(name in first for name in NAMES)
    cost = " ".join(rest).partition("Where a vendor charges for them")[2]
    assert " ".join(findings.LIMITS.split()) in pages[-1]
    assert sorted(NAMES, key=cost.index) == [NAMES[n] for n in (0, 2, 1, 3)]
    assert "The licence chain stops at a subcontractor." in " ".join(rest)
    assert set(re.findall(r"\d{4}, \d\d:\d\d (\w+)", " ".join(pages))) == {"JST"}
    assert re.findall(r"\b\d\d:\d\d\b(?! JST)", " ".join(pages)) == []
    reader = PdfReader(BytesIO(pdf))
    assert (reader.xmp_metadata.pdfaid_part, reader.xmp_metadata.pdfaid_conformance) == ("3", "B")
    assert len([item for item in reader.outline if not isinstance(item, list)]) == 12
    viewer = web(cast.viewer)
    bundle = ZipFile(BytesIO(content(viewer.get(f"/records/{record.pk}/bundle/"))))
    left_out = json.loads(bundle.read("manifest.json"))["not_included"]
    assert left_out == []
    assert len([name for name in bundle.namelist() if name.endswith("-episodes.csv")]) == 2
    assert '?page=2"> Next' in viewer.get(f"/purchases/{purchase.pk}/activity/").text


def test_other_alphabets_have_their_letters_and_typed_text_fetches_nothing(
    cast, web, tmp_path, caplog
):
    (own := tmp_path / "own.txt").write_text("from a local file")
    tricks = (
        f'<img src="{own.as_uri()}"> <link rel="attachment" href="{own.as_uri()}"> '
        f"![x]({own.as_uri()}) <style>@import '{own.as_uri()}';</style>"
    )
    purchase = procurement.started(cast, approach="informal", title=tricks[:200])
    spec = purchase.spec_draft.document
    section = spec.sections[0].model_copy(update={"text": tricks})
    spec = spec.model_copy(update={"sections": [section, *spec.sections[1:]]})
    procurement.specs.save_draft(actor=cast.lead, purchase=purchase, spec=spec, revision=1)
    procurement.specs.publish(actor=cast.lead, purchase=purchase, revision=2)
    offers = [procurement.offer(cast, purchase, name, residency=tricks) for name in NAMES[:3]]
    decision = build.proposed(cast, purchase, offers, reason=f"{tricks} {'Long. ' * 2000}")

    pdf = content(web(cast.viewer).get(f"/decisions/{decision.pk}/preview/"))

    # WeasyPrint logs each letter that no font has, and draws a box for it.
    assert [each.message for each in caplog.records if each.name.startswith("weasyprint")] == []
    assert pdfs.attached(pdf) == {}
    first, *rest = pdfs.pages(pdf)
    assert '<img src="file:' in first
    assert "Long. Long." in rest[int(re.search(r"In full on page (\d+)", first)[1]) - 2]
    assert "Signed by Nobody yet" in first
    assert "This purchase skipped the ten gates, scoring and the pilot." in first
    assert len(re.findall(r"Skipped\. [^.]+ in this purchase\.", " ".join(rest))) == 3
    assert " ".join(rest).count("Long.") == 2000
    assert pdfs.verify(pdf, None) == (1, [False] * 3, ["The file has no seal."])


def test_a_record_gets_an_erratum_and_is_superseded_by_one_that_names_it(
    cast, api, own_key, run_jobs, short_records
):
    purchase = procurement.locked(cast)
    offer = procurement.cleared_offer(cast, purchase, "../Arcline")
    gates.add_evidence(actor=cast.lead, offer=offer, gate=2, upload=ContentFile(b"log", "a b.txt"))
    first = build.sealed(cast, purchase, [offer], pilot_justification="Known to us")
    erratum = statements.issue_erratum(actor=cast.lead, record=first, correction="Read “tote”.")
    run_jobs()
    viewer = api(cast.viewer)

    bundle = ZipFile(BytesIO(content(viewer.get(f"/api/v1/records/{first.pk}/bundle/"))))

    name = first.decision.reference
    assert bundle.namelist() == [
        f"{name}.pdf",
        f"{name}-E1.pdf",
        "evidence/_Arcline/836ff184-a_b.txt",
        "certificates.pem",
        "manifest.json",
        "SHA256SUMS",
    ]
    for line in bundle.read("SHA256SUMS").decode().splitlines():
        assert hashlib.sha256(bundle.read(line[66:])).hexdigest() == line[:64]
    sealed = bundle.read(f"{erratum.reference}.pdf")
    assert pdfs.verify(sealed, keys.certificate_path()) == pdfs.GOOD
    assert pdfs.attached(sealed)["snapshot.json"]["corrects"]["sha256"] == first.file.sha256

    proposals.reopen(actor=cast.lead, purchase=purchase, reason="A slip")
    proposals.keep_record(actor=cast.lead, purchase=purchase)
    proposals.reopen(actor=cast.lead, purchase=purchase, reason="The price was mistyped")
    gates.add_evidence(actor=cast.lead, offer=offer, gate=1, upload=ContentFile(b"new", "new.txt"))
    with pytest.raises(DomainError, match="needs a superseding record"):
        proposals.keep_record(actor=cast.lead, purchase=purchase)
    gates.remove_evidence(actor=cast.lead, evidence=offer.evidence.get(gate=2), reason="Misfiled")
    bundle = ZipFile(BytesIO(content(viewer.get(f"/api/v1/records/{first.pk}/bundle/"))))
    left_out = json.loads(bundle.read("manifest.json"))["not_included"]
    assert [each["name"] for each in left_out] == ["a b.txt"]
    keys.rotate()
    second = build.sealed(
        cast, purchase, [offer], terms={"price": "38"}, pilot_justification="Known to us"
    )

    assert f"This supersedes record {name}." in pdfs.pages(build.read(second.file))[0]
    contracts = [(each.terms.price, each.end_reason) for each in Contract.objects.all()]
    assert contracts == [(40, f"Superseded by record {second.decision.reference}"), (38, "")]
    upload = {"file": ContentFile(build.read(first.file), "first.pdf")}
    reply = api(cast.outsider).post("/api/v1/verification/", upload, format="multipart")
    checked = reply.data.serializer.instance
    assert checked.findings.is_good
    assert (reply.json()["superseded"], reply.json()["errata"], checked.is_member) == (
        True,
        1,
        False,
    )


def test_the_trail_is_filtered_and_exported_without_what_is_still_sealed(
    cast, web, own_key, run_jobs
):
    purchase = scoring.locked(cast)
    offer = procurement.offer(cast, purchase, "=Arcline")
    round = scoring.start_round(cast, purchase, [offer])
    scoring.submit(cast.scorer1, round, {offer: [4] * 10}, note="The log looks copied")
    viewer, url = web(cast.viewer), f"/purchases/{purchase.pk}/activity/"

    def shown(**filters):
        return [entry.action for entry in viewer.get(url, filters).context["page"]]

    assert shown(topic="Spec and amendments") == ["spec.published"]
    assert shown(words="GAVE approver") == ["team.roles_set"]
    assert shown(person=cast.scorer1.pk, topic="RFP and offers") == []
    assert shown(until="2001-01-01") == []
    assert sum(len(shown(topic=topic)) for topic in trail.TOPICS) == len(shown())

    viewer.post(f"{url}export/")
    run_jobs()

    pdf = content(viewer.get(viewer.get(url).context["exported"].get_absolute_url()))
    sheet = openpyxl.load_workbook(BytesIO(content(viewer.get(f"{url}sheet/")))).active
    rows = list(sheet.values)[1:]
    assert pdfs.verify(pdf, keys.certificate_path()) == pdfs.GOOD
    assert len(rows) == len(pdfs.attached(pdf)["audit-chain.json"]["entries"]) == len(shown())
    assert "First scorer submitted" in " ".join(pdfs.pages(pdf))
    assert "copied" not in f"{pdfs.pages(pdf)} {pdfs.attached(pdf)} {rows}"
