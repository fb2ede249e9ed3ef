"""Page one, the bundle and the checks say what is so, and no more."""

import hashlib
import re
from datetime import date
from decimal import Decimal as D
from io import BytesIO
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile

from core.models import Job
from core.services import jobs
from decisions.exports import printing
from decisions.rules import debrief, schedule
from decisions.services import sealing, statements
from procurement.rules.terms import Terms
from tengate.cli import main
from tests.decisions import build, pdfs
from tests.decisions.build import words
from tests.decisions.test_risks import BASIS, OFFER, but
from tests.pilots import build as pilots


@pytest.mark.parametrize(
    ("text", "rival"),
    [
        ("we chose kestrel", "Kestrel Data"),
        ("see kestrel-data.example", "Kestrel Data"),
        ("we chose ox\nlabs", "Ox Labs"),
        ("Your data was as strong as an ox.", None),
    ],
)
def test_a_rival_is_named_in_any_case(text, rival):
    basis = but(BASIS, absent=[("Kestrel Data", "Declined"), ("Ox Labs", "Declined")])

    assert debrief.rival_in(text, basis, OFFER) == rival


@pytest.mark.parametrize(
    ("end", "accepted", "expected"),
    [
        ("2027-03-12", 0, ""),
        ("2027-03-06", 0, ""),
        ("2027-03-05", 0, "750 hours at 75 a week take 10 weeks, and 5 Mar 2027 is 9 weeks away."),
        ("2027-02-19", 225, ""),
        ("2026-12-31", 180, "The end date, 31 Dec 2026, has passed, with 570 more hours to come."),
        ("2026-12-31", 750, ""),
        (None, 800, "750 hours are ordered, and 800 are accepted."),
    ],
)
def test_a_schedule_is_judged_by_the_hours_still_to_come(end, accepted, expected):
    terms = Terms(usable_hours=750, weekly_hours=75, end_date=end, price=40, currency="USD")

    found = schedule.warning(terms, date(2027, 1, 1), D(accepted))

    assert found.removeprefix("The end date cannot be met: ") == expected


def test_page_one_of_a_split_has_both_prices_its_dates_and_its_commercial_risks(cast, monkeypatch):
    monkeypatch.setattr(printing, "RECORD", printing.PAGE_ONE)
    purchase, offers = build.informal(cast, "Arcline Robotics", "Corvid Data")
    terms = {"price": "44", "end_date": "2099-06-30", "recollection_threshold": None}
    decision = build.proposed(cast, purchase, offers, terms=terms)

    (page,) = pdfs.pages(sealing.preview(decision))

    assert "Cost per usable hour" in page
    assert "As offered, USD per usable hour" in page
    assert page.count("30 Jun 2099") == 2
    assert decision.content.risks[:4] == [
        f"{offer}: {risk}"
        for offer in offers
        for risk in (
            "The contract price is 44.00, against 40.00 in the offer.",
            "No recollection clause: rejected hours are paid for in full.",
        )
    ]


@pytest.mark.parametrize("hour", ["raw", "usable"])
def test_a_threshold_is_shown_only_with_a_price_per_raw_hour(cast, web, monkeypatch, hour):
    monkeypatch.setattr(printing, "RECORD", printing.PAGE_ONE)
    purchase, (offer,) = build.informal(cast)
    terms = {"price_per": f"{hour}_hour", "recollection_threshold": "13"}
    record = build.sealed(cast, purchase, [offer], terms=terms)
    urls = [f"/purchases/{purchase.pk}/{page}/" for page in ("decision", "lots")]

    shown = [words(web(cast.lead).get(url)) for url in urls]
    shown += pdfs.pages(build.read(record.file))

    assert f"capture costs USD 40.00 per {hour} hour" in shown[-1]
    clause = re.compile("bove 13% rejected|more than 13% of hours are rejected")
    assert [bool(clause.search(text)) for text in shown] == [hour == "raw"] * 3


def test_the_bundle_has_the_qa_sheets_and_an_erratum_is_known(cast, web, api, short_records):
    offer = pilots.offer(cast)
    batch = pilots.passed(cast, offer).batches.get()
    record, viewer = build.sealed(cast, offer.purchase, [offer]), web(cast.viewer)
    erratum = statements.issue_erratum(actor=cast.lead, record=record, correction="A typo")
    jobs.run_queued_here()
    erratum.refresh_from_db()

    bundle = ZipFile(BytesIO(viewer.get(f"/records/{record.pk}/bundle/").getvalue()))
    assert batch.sha256 in [hashlib.sha256(bundle.read(n)).hexdigest() for n in bundle.namelist()]

    upload = ContentFile(build.read(erratum.file), "erratum.pdf")
    reference = record.decision.reference
    said = f"This is erratum {reference}-E1, to record {reference}. No later record supersedes"
    checked = words(viewer.post("/verify/", {"file": upload}))
    assert said in checked
    assert "This file is genuine and unchanged." in checked
    longer = ContentFile(build.read(erratum.file) + b"More", "erratum.pdf")
    assert "This file could not be verified." in words(viewer.post("/verify/", {"file": longer}))
    upload.seek(0)
    found = api(cast.outsider).post("/api/v1/verification/", {"file": upload}, format="multipart")
    assert (found.json()["kind"], found.json()["superseded"]) == ("erratum", False)


def test_the_offline_check_says_that_it_cannot_see_a_later_record():
    said = CliRunner().invoke(main, ["verify", str(pdfs.SAMPLE / "record.pdf")]).stdout

    assert "In force - Not checked. A file cannot show whether a later" in " ".join(said.split())


def test_try_again_is_offered_to_those_who_may(cast, web, own_key):
    purchase, _ = build.informal(cast)
    export = statements.export_trail(actor=cast.viewer, purchase=purchase).job
    other = jobs.enqueue(task="example", label="Example", args={}, chain_id=purchase.chain_id)
    Job.objects.filter(pk__in=[export.pk, other.pk]).update(state=Job.State.FAILED)
    viewer, url = web(cast.viewer), f"/purchases/{purchase.pk}/activity/"
    assert f"/jobs/{export.pk}/retry/" in viewer.get(url).text

    assert viewer.post(f"/jobs/{export.pk}/retry/").status_code == 302
    jobs.run_queued_here()

    assert "The latest export is" in viewer.get(url).text
    assert viewer.post(f"/jobs/{other.pk}/retry/").status_code == 403
    purchase.statements.update(job=other, file=None)
    assert "Try again" not in viewer.get(url).text
    assert "Try again" in web(cast.lead).get(url).text
