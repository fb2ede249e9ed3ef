"""Every script prints, what no font covers is warned of, and each sealed file is PDF/A."""

import re
import shutil
import subprocess

from core import pdf
from decisions.exports import keys
from decisions.services import statements
from tests.cast import PASSWORD
from tests.decisions import build, pdfs
from tests.needs import missing

SCRIPTS = {
    "Thai": "หุ่นยนต์",
    "Devanagari": "रोबोट क्षमता",
    "Arabic": "شركة الروبوتات",
    "Hebrew": "חברת הרובוטים",
    "Bengali": "বাংলা",
    "Tamil": "தமிழ்",
    "Ethiopic": "አማርኛ",
    "CJK": "みなと製作所 한빛",
    "Emoji": "🤖 👩🏽\u200d🔬 🇹🇭 ❤\ufe0f",
}
EVERY_SCRIPT = " ".join(SCRIPTS.values())
#: Unassigned, so that no font will ever be found for it.
UNCOVERED = "\U000efffd"


def test_every_kind_of_sealed_pdf_is_valid_pdfa_in_every_script(cast, clock, tmp_path, monkeypatch):
    if not shutil.which("verapdf"):
        missing("verapdf is not on PATH")
    monkeypatch.setattr(pdf, "PART_LINES", 60)
    text = f"{EVERY_SCRIPT} {UNCOVERED} bell\x07 line\u2028break"
    purchase, offers = build.informal(
        cast, SCRIPTS["Arabic"], SCRIPTS["Thai"], title=f"Totes 🤖 {UNCOVERED}"
    )
    record = build.sealed(cast, purchase, offers[:1], reason=text)
    erratum = statements.issue_erratum(actor=cast.lead, record=record, correction=text)
    build.lengthen_trail(cast, purchase, 70, reason=text)
    files = {"trail": build.exported_trail(cast, purchase), "record": build.read(record.file)}
    erratum.refresh_from_db()
    files["erratum"] = build.read(erratum.file)

    for name, content in files.items():
        (tmp_path / f"{name}.pdf").write_bytes(content)
        embedded = pdfs.poppler("pdffonts", content)
        assert [script for script in SCRIPTS if script not in embedded] == [], name
        assert set(re.findall(r"U\+\w+", " ".join(pdfs.pages(content)))) == {"U+EFFFD", "U+0007"}
    paths = [tmp_path / f"{name}.pdf" for name in files]
    done = subprocess.run(["verapdf", "-f", "3b", *paths], capture_output=True, text=True)
    assert re.findall(r'isCompliant="(\w+)"', done.stdout) == ["true"] * 3, done.stdout
    assert pdfs.attached(files["record"])["snapshot.json"]["content"]["proposal"]["reason"] == text
    assert pdfs.verify(files["trail"], keys.certificate_path()) == pdfs.GOOD


def test_a_trail_laid_out_in_parts_has_the_pages_of_one_laid_out_whole(cast, own_key, monkeypatch):
    purchase, _ = build.informal(cast)
    build.lengthen_trail(cast, purchase, 60)
    build.lengthen_trail(cast, purchase, 1, reason="Longer than a page.\n" * 90)
    build.lengthen_trail(cast, purchase, 120)
    whole = pdfs.pages(build.exported_trail(cast, purchase))
    monkeypatch.setattr(pdf, "PART_LINES", 170)

    in_parts = pdfs.pages(build.exported_trail(cast, purchase))

    def events(pages):
        return [re.findall(r"judged gate \d+|Longer than", page) for page in pages]

    assert events(in_parts) == events(whole)
    assert sum(map(len, events(whole))) == 60 + 1 + 90 + 120
    numbers = [re.search(r"-T2 (\d+)$", page)[1] for page in in_parts]
    assert numbers == [str(number + 1) for number in range(len(whole))]


def test_a_character_that_no_font_covers_is_named_before_signing(cast, web, api):
    purchase, offers = build.informal(cast)
    proposal = build.proposal(purchase, offers, reason=f"{EVERY_SCRIPT}{' ' * 30}<b>{UNCOVERED}.")

    made = api(cast.lead).post(f"/api/v1/purchases/{purchase.pk}/decisions/", proposal.to_json())

    place = {"section": "Summary", "excerpt": "…<b>[U+EFFFD]."}
    warning = [{"character": UNCOVERED, "code": "U+EFFFD", "name": "", "places": [place]}]
    read = api(cast.approver).get(f"/api/v1/decisions/{made.json()['id']}/").json()
    assert read["unprintable"] == warning
    approver = web(cast.approver)
    for url in (f"/purchases/{purchase.pk}/decision/", build.signing_page(read["id"])):
        page = approver.get(url).text
        assert "1 character can’t be printed" in page
        assert "Summary: “<bdi>…&lt;b&gt;[U+EFFFD].</bdi>”" in page


def test_a_signer_is_warned_once_of_such_a_character_in_their_comment(cast, web):
    decision = build.proposed(cast, *build.informal(cast), reason=EVERY_SCRIPT)
    approver, url = web(cast.approver), build.signing_page(decision.pk)
    form = {"content_hash": decision.content_hash, "password": PASSWORD, "comment": UNCOVERED}
    assert "be printed" not in approver.get(url).text

    page = approver.post(url, form).text

    assert "No font on the server has U+EFFFD" in page
    assert not decision.approvals.exists()
    approver.post(url, form | {"warned": re.search('name="warned" value="(.*?)"', page)[1]})
    assert decision.approvals.get().comment == UNCOVERED
