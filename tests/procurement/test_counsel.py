"""Counsel judges the gates given to it, and learns nothing of prices, marks or other gates."""

import hashlib
import io
import zipfile
from datetime import timedelta

import pytest
from django.core import mail
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone

from core.errors import DomainError
from pilots.exports import vendor_report
from pilots.services import lots, reports
from procurement.models import Purchase
from procurement.rules.gates import Result
from procurement.rules.questions import Answers
from procurement.selectors import counsel
from procurement.services import cancellation, evidence_requests, gates, offers, team
from scorecards.services import reconciliation
from tengate.dashboard import summaries, waiting_mail
from tests import looks
from tests.pilots import build as pilots
from tests.procurement import build
from tests.scorecards import build as scoring
from tests.scorecards.test_blindness import (  # noqa: F401
    addresses,
    crawl,
    pdf_as_its_source,
    searches,
    undone,
)


def appoint(cast, purchase, numbers=(7, 8)):
    """The outsider becomes counsel, with no other role anywhere."""
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.outsider, roles=["counsel"])
    for gate in numbers:
        gates.assign(actor=cast.lead, purchase=purchase, gate=gate, person=cast.outsider)
    return cast.outsider


def attach(cast, offer, gate, name, content):
    upload = ContentFile(content, name=name)
    return gates.add_evidence(actor=cast.lead, offer=offer, gate=gate, upload=upload)


def unzip(reply):
    with zipfile.ZipFile(io.BytesIO(reply.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def offer(cast):
    offer = build.offer(cast, build.locked(cast), licence_chain="Each operator assigns <b>all</b>")
    appoint(cast, offer.purchase)
    attach(cast, offer, 7, "consent form.txt", b"I agree")
    attach(cast, offer, 2, "calibration.txt", b"Within 2 mm")
    return offer


@pytest.mark.usefixtures("pdf_as_its_source")
def test_nothing_that_counsel_gets_depends_on_prices_marks_or_other_gates(
    cast, web, api, run_jobs, settings, time_machine, monkeypatch
):
    time_machine.move_to(timezone.now(), tick=False)
    settings.MAIL_IS_SET_UP, settings.MAIL_DELAY_SECONDS = True, 0
    monkeypatch.setattr(waiting_mail, "AT_WORK", timedelta(0))
    purchase = scoring.locked(cast)
    lawyer = appoint(cast, purchase, [7, 9])
    # A role elsewhere takes away the refusal of every route, and leaves that of each purchase.
    other = build.started(cast, title="Another")
    team.set_roles(actor=cast.lead, purchase=other, person=lawyer, roles=["viewer"])
    clients = {lawyer: (web(lawyer), api(lawyer))}
    clients[lawyer][0].get(reverse("second_factor"))
    run_jobs()

    def world(price, mark, result):
        with undone():
            offer = build.offer(cast, purchase, capture_rate=price, egress_price=price)
            mine = attach(cast, offer, 7, "consent.txt", b"I agree")
            hidden = attach(cast, offer, 2, f"rates-{price}.txt", price.encode())
            gates.judge(actor=cast.lead, offer=offer, gate=2, result=result, note=price)
            evidence_requests.request(actor=cast.lead, offer=offer, gates=[2], message=price)
            scoring.scored(cast, purchase, {offer: [mark] * 10})
            waiting_mail.send_due()
            run_jobs()
            ids = {"purchase_id": purchase.pk, "offer_id": offer.pk, "vendor_id": offer.vendor_id}
            urls = addresses(ids | {"number": 9, "evidence_id": mine.pk, "key": "price"})
            urls |= addresses(
                ids | {"number": 2, "evidence_id": hidden.pk}, ["number", "evidence_id"]
            )
            seen = crawl(clients, urls | searches("Arcline", "Tote", "41", "77"))
            seen["mail"] = [(it.subject, it.body) for it in mail.outbox if lawyer.email in it.to]
            cancellation.cancel(actor=cast.lead, purchase=purchase, reason=f"{price} is too dear")
            after = [
                url
                for url, name in urls.items()
                if name.endswith(("gates", "purchase", "purchases"))
            ]
            return seen | {("cancelled", *key): it for key, it in crawl(clients, after).items()}

    cheap, dear = world("41.25", 5, Result.PASS_WITH_NOTE), world("77.75", 3, Result.PARTIAL)

    assert "Judge the gates for Arcline Robotics" in cheap["mail"][0][1]
    assert "Ireland" in cheap["Outsider", reverse("api:gate_packet", args=[purchase.pk])]
    assert "41.25" not in str(cheap)
    assert [place for place in cheap if cheap[place] != dear[place]] == []


def test_a_teams_own_question_puts_no_price_beside_a_gate(cast, offer):
    bank = offer.purchase.questions
    for question in bank["questions"]:
        question["gates"] = [7]
    Purchase.objects.filter(pk=offer.purchase_id).update(questions=bank)
    offer.purchase.refresh_from_db()

    shown = {line.label for it in counsel.unpriced_answers(offer, 7) for line in it.lines}

    assert {"Who pays for egress", "Pilot offered"} <= shown
    assert not shown & {"Capture is charged", "Capture, standard tasks", "QA"}


def test_counsel_judges_asks_and_reconfirms_through_the_api(cast, api, offer):
    client, root = api(cast.outsider), f"/api/v1/offers/{offer.pk}"

    assert client.put(f"{root}/gates/7/", {"result": "pass"}).status_code == 200
    assert client.put(f"{root}/gates/2/", {"result": "pass"}).status_code == 403
    asked = client.post(
        reverse("api:evidence_requests", args=[offer.pk]), {"gates": [8], "message": "Licence"}
    )
    assert (asked.status_code, asked.json()["url"]) == (201, "")
    offer.refresh_from_db()
    revised = Answers(currency="USD", values=offer.answers.values | {"licence_chain": "Otherwise"})
    offers.enter_answers(actor=cast.lead, offer=offer, answers=revised, replaces=1, reason="Call")
    [row] = client.get(reverse("api:counsel_gates", args=[offer.purchase_id])).json()["results"]
    assert [(it["gate"]["number"], it["gate"]["stale"]) for it in row["gates"]] == [
        (7, True),
        (8, False),
    ]
    assert row["gates"][1]["requests"][0]["message"] == "Licence"
    stands = client.post(f"{root}/gates/reconfirmation/")
    assert (stands.status_code, stands.content) == (204, b"")


def test_the_packet_holds_the_gates_and_their_files_with_hashes(cast, api, offer):
    rival = build.offer(cast, offer.purchase, "../Borealis: Data")
    attach(cast, rival, 8, "licence.txt", b"Yours")
    attach(cast, rival, 7, "licence.txt", b"Yours")
    note = "Two operators have not signed"
    gates.judge(actor=cast.outsider, offer=offer, gate=7, result=Result.PARTIAL, note=note)

    files = unzip(api(cast.lead).get(reverse("api:gate_packet", args=[offer.purchase_id])))

    agree, yours = (hashlib.sha256(text).hexdigest()[:8] for text in (b"I agree", b"Yours"))
    assert list(files) == [
        "packet.pdf",
        f"1-Arcline_Robotics/gate-7/{agree}-consent_form.txt",
        f"2-_Borealis_Data/gate-7/{yours}-licence.txt",
        f"2-_Borealis_Data/gate-8/{yours}-licence.txt",
        "SHA256SUMS",
    ]
    sums = files.pop("SHA256SUMS").decode().splitlines()
    assert sums == [f"{hashlib.sha256(it).hexdigest()}  {name}" for name, it in files.items()]
    text = pilots.pdf_text(files["packet.pdf"])
    for said in (note, "Each operator assigns <b>all</b>", "gates 7 and 8", "Borealis"):
        assert said in text
    assert "USD" not in text
    assert "calibration.txt" not in text


@pytest.mark.usefixtures("pdf_as_its_source")
def test_a_packet_takes_only_what_its_maker_may_read(cast, api, web, offer):
    url, rival = (
        reverse("api:gate_packet", args=[offer.purchase_id]),
        build.offer(cast, offer.purchase, "Borealis"),
    )
    lead, lawyer = api(cast.lead), api(cast.outsider)

    files = unzip(lead.get(url, {"gates": "2", "offers": offer.pk}))
    assert list(files.values())[1] == b"Within 2 mm"
    assert str(rival).encode() not in files["packet.pdf"]
    assert lawyer.get(url, {"gates": "2,7"}).status_code == 403
    for query, words in (
        ({"gates": "11"}, "from 1 to 10"),
        ({"gates": "7 and 8"}, "commas"),
        ({"offers": "999999"}, "Offer 999999 is not among"),
    ):
        assert words in lead.get(url, query).json()["error"]["message"]
    page = reverse("gate_packet", args=[offer.purchase_id])
    assert (
        "not one of the available"
        in web(cast.outsider).get(page, {"gates": 2, "offers": offer.pk}).text
    )
    assert "Choose at least one gate" in web(cast.lead).get(page, {"download": ""}).text


@pytest.mark.usefixtures("pdf_as_its_source")
def test_an_accepted_lots_report_becomes_evidence_without_its_prices(cast):
    offer = pilots.offer(cast)
    pilots.passed(cast, offer)
    pilots.contract(offer)
    lot = pilots.lot(cast, offer)
    lots.decide(actor=cast.lead, lot=lot, accept=True, reason="Needed now")
    lot.refresh_from_db()

    [evidence] = reports.add_as_evidence(actor=cast.lead, delivery=lot, gates=[2])

    assert b"USD" in vendor_report.as_pdf(lot)
    with evidence.file.content.open("rb") as file:
        assert b"USD" not in file.read()


def test_finance_holds_no_gate(cast, offer):
    purchase, person = offer.purchase, cast.outsider
    team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=["finance"])

    assert not purchase.gate_assignments.exists()
    with pytest.raises(DomainError, match="is finance, and sees no gates"):
        gates.assign(actor=cast.lead, purchase=purchase, gate=7, person=person)


def test_a_scorer_who_becomes_counsel_loses_their_steps_and_settles_no_deadlock(cast):
    purchase = scoring.locked(cast)
    scoring.start_round(cast, purchase, [build.offer(cast, purchase)])
    assert summaries.waiting(cast.scorer1).exists()
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.scorer1, roles=["counsel"])
    assert not summaries.waiting(cast.scorer1).exists()

    other = scoring.locked(cast)
    lawyer, offer = appoint(cast, other), build.offer(cast, other)
    scoring.scored(cast, other, {offer: [4] * 10})
    referees = reconciliation.referees(reconciliation.access.result(cast.lead, offer.pk))
    assert cast.viewer in referees
    assert lawyer not in referees


@pytest.mark.usefixtures("pdf_as_its_source")
def test_counsel_goes_from_home_to_a_judgement_and_a_packet(browse, cast, offer):
    page = browse(cast.outsider)
    assert page.get_by_role("navigation", name="Main").get_by_role("link").all_inner_texts() == [
        "Home",
        "Purchases",
    ]
    faults = looks.faults(page, "counsel-home")
    page.get_by_role("link", name="Judge the gates for Arcline Robotics").click()
    page.get_by_role("link", name="7. Provenance").click()
    page.get_by_role("link", name="consent form.txt", exact=True).wait_for()
    faults += looks.faults(page, "counsel-gate")
    assert page.get_by_role("navigation", name="This purchase").get_by_role(
        "link"
    ).all_inner_texts() == ["Your gates"]
    assert page.get_by_role("link", name="Previous").count() == 0
    for gate in ("Gate 7", "Gate 8"):
        page.get_by_role("heading", name=gate).wait_for()
        page.locator("input[value=pass]").check()
        page.get_by_role("button", name="Save and continue").click()
    page.get_by_role("heading", name="Your gates").wait_for()
    faults += looks.faults(page, "counsel-gates")
    page.get_by_role("link", name="Export a packet").click()
    page.get_by_label("8. Permissions").uncheck()
    faults += looks.faults(page, "counsel-packet")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the packet").click()

    assert download.value.suggested_filename == "tote-picking-gate-7.zip"
    assert [item.gate for item in offer.judgements.filter(judged_by=cast.outsider)] == [7, 8]
    assert faults == []
