"""Ordering more on a contract, and starting a purchase from an earlier one."""

import copy
import json
from datetime import timedelta
from decimal import Decimal as D

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from core.errors import DomainError, StaleEdit
from core.models import User
from decisions.exports import keys
from decisions.models import Decision, EarlierEvidence
from decisions.rules import recompute
from decisions.rules.further_orders import FurtherOrder
from decisions.selectors import decision_content
from decisions.services import debriefs, further_orders, proposals, repeat_purchases
from pilots.services import lots
from procurement.models import Contract, GateJudgement, Offer, Purchase
from procurement.rules.gates import Result
from procurement.rules.questions import Answers
from procurement.selectors import offer_eligibility
from procurement.services import gates, offers, specs, team
from scorecards import access as scorecards
from scorecards.services import rubrics
from tests.cast import PASSWORD
from tests.decisions import build, pdfs
from tests.decisions.build import form_values, words
from tests.procurement import build as procurement
from tests.scorecards import build as scoring

MORE = FurtherOrder(usable_hours=D(100), reason="The policy is still improving.")


@pytest.fixture
def delivered(cast, short_records):
    """A contract for 180 hours, all of them accepted at a yield of 90%."""
    purchase, (offer,) = build.informal(cast)
    build.sealed(
        cast,
        purchase,
        [offer],
        terms={"usable_hours": "180", "end_date": timezone.localdate() + timedelta(weeks=2)},
    )
    debriefs.release(actor=cast.lead, offer=offer)
    build.accepted_lot(cast, offer, 18, 2)
    return Offer.objects.get(pk=offer.pk)


def order(cast, offer, request=MORE):
    return further_orders.propose(actor=cast.lead, offer=offer, request=request)


def test_more_is_ordered_signed_sealed_and_verified(cast, web, api, delivered, run_jobs):
    purchase, lead, approver = delivered.purchase, web(cast.lead), web(cast.approver)
    first, before = decision_content.record_in_force(purchase), Contract.objects.get().terms
    url, overview = f"/offers/{delivered.pk}/order-more/", f"/purchases/{purchase.pk}/decision/"
    assert url in lead.get(overview).text
    typed = form_values(lead.get(url)) | {"usable_hours": "900", "reason": MORE.reason}
    soon = {"end_date": timezone.localdate() + timedelta(weeks=2)}
    assert "900 more hours at 90 a week take 10 weeks" in words(lead.post(url, typed | soon))

    page = lead.post(url, typed, follow=True)

    decision = Decision.objects.get(kind="further_order")
    # 1,000 raw hours at 40 for capture and 5 for QA.
    assert decision.further_order.added_cost == 45_000
    assert "900 more hours from Arcline Robotics" in words(page)
    assert "more than doubles the contract" in words(page)
    assert decision.get_absolute_url() in lead.get(overview).text
    assert build.next_steps(purchase)[0] == ("Sign or refuse the further order", [cast.approver])
    build.accepted_lot(cast, delivered, 5, 5)
    assert "grows from 180 to 1,080" in words(approver.get(build.signing_page(decision.pk)))
    keys.ensure()
    signature = {"content_hash": decision.content_hash, "password": PASSWORD}
    approver.post(build.signing_page(decision.pk), signature)
    run_jobs()

    record = Decision.objects.get(pk=decision.pk).record
    end = timezone.localdate() + timedelta(weeks=10)
    after = before.model_copy(update={"usable_hours": 1080, "end_date": end})
    assert [(row.state, row.terms) for row in Contract.objects.all()] == [
        ("amended", before),
        ("running", after),
    ]
    assert Purchase.objects.get().state == "decided"
    assert decision_content.record_in_force(purchase) == first
    assert ("Debrief the vendors", [cast.lead]) not in build.next_steps(purchase)
    assert words(lead.get(overview)).count("In force") == 2
    (award,) = api(cast.viewer).get("/api/v1/portfolio/awards/").json()["results"]
    assert award["award"]["terms"]["usable_hours"] == "1080"
    assert lead.get(f"/records/{record.pk}/bundle/").getvalue().startswith(b"PK")

    pdf = build.read(record.file)
    assert pdfs.verify(pdf, keys.certificate_path()) == pdfs.GOOD
    assert len(pages := pdfs.pages(pdf)) <= 2
    assert first.file.sha256 in "".join(pages).replace(" ", "")
    attached = pdfs.attached(pdf)
    for name, value, fault in (
        ("added_cost", "1", "do not follow from the contract and lots"),
        ("lots", [attached["snapshot.json"]["content"]["lots"][0] | {"id": 0}], "Lot 1 is not in"),
        ("rests_on", {"reference": "TG-9", "sha256": "0" * 64}, "TG-9 is not in the audit chain"),
    ):
        changed = copy.deepcopy(attached)
        changed["snapshot.json"]["content"][name] = value
        faults = recompute.faults({key: json.dumps(it).encode() for key, it in changed.items()})
        assert fault in " ".join(faults)

    # A later record starts from the larger contract, and supersedes the order too.
    proposals.reopen(actor=cast.lead, purchase=purchase, reason="A new price")
    proposing = lead.get(f"{overview}propose/?offer={delivered.pk}")
    assert form_values(proposing)[f"{delivered.pk}-usable_hours"] == "1080"
    later = build.sealed(cast, purchase, [delivered])
    assert (later.supersedes, record.successor) == (first, later)


def test_a_further_order_is_refused_withdrawn_or_overtaken(cast, web, api, delivered):
    purchase, url = delivered.purchase, f"/api/v1/offers/{delivered.pk}/further-orders/"

    def refusal(**changes):
        reply = api(cast.lead).post(url, MORE.to_json() | changes, format="json")
        return json.dumps(reply.json()["error"])

    assert "usable_hours" in refusal(usable_hours="0")
    assert "has passed" in refusal(end_date="2001-01-01")
    assert "Give the reason" in refusal(reason=" ")
    made = api(cast.lead).post(url, MORE.to_json(), format="json").json()
    assert (made["kind"], made["order"]["usable_hours"]) == ("further_order", "280")
    assert "A further order is waiting" in refusal()
    with pytest.raises(DomainError, match="A further order is waiting"):
        proposals.reopen(actor=cast.lead, purchase=purchase, reason="A slip")
    refused = Decision.objects.get(pk=made["id"])
    build.sign(cast.approver, refused, signed=False, comment="No budget")
    assert "Refused. No budget" in words(web(cast.viewer).get(refused.get_absolute_url()))
    proposals.withdraw(actor=cast.lead, decision=order(cast, delivered), reason="Too early")

    proposals.reopen(actor=cast.lead, purchase=purchase, reason="A slip")
    assert "The purchase is reopened" in refusal()
    proposals.keep_record(actor=cast.lead, purchase=purchase)
    overtaken, root = order(cast, delivered), purchase.get_absolute_url()
    lots.end_contract(actor=cast.lead, offer=delivered, reason="They closed down")
    assert "can no longer be signed" in web(cast.approver).get(overtaken.get_absolute_url()).text
    assert "It can no longer be signed" in web(cast.lead).get(f"{root}decision/").text
    assert build.next_steps(purchase) == [
        ("Withdraw the further order, which can no longer be signed", [cast.lead])
    ]
    with pytest.raises(StaleEdit, match="The contract has ended"):
        build.sign(cast.approver, overtaken)
    assert "No contract with Arcline Robotics is in force" in refusal()
    assert Contract.objects.get().terms.usable_hours == 180


def test_a_further_order_needs_an_accepted_lot_and_lists_the_poor_ones(cast, short_records):
    purchase, (offer,) = build.informal(cast)
    build.sealed(cast, purchase, [offer])
    build.accepted_lot(cast, offer, 5, 5, accept=False)
    with pytest.raises(DomainError, match="rests on accepted lots"):
        order(cast, offer)
    build.accepted_lot(cast, offer, 7, 3)

    risks = order(cast, offer).further_order.risks

    assert risks[0] == "The lots’ yield is 60.0%, below the committed 88%."
    assert {"Sent back: lot 1.", "Accepted without passing: lot 2."} < set(risks)


@pytest.fixture
def earlier(cast):
    """Arcline passed every gate 400 days ago, one on a condition, and Corvid failed gate 8."""
    purchase = scoring.locked(cast)
    arcline, corvid = (procurement.offer(cast, purchase, n) for n in ("Arcline", "Corvid"))
    by_lead = {"actor": cast.lead, "offer": arcline}
    note = {"note": "Faces are blurred", "is_condition": True}
    gates.judge(**by_lead, gate=5, result=Result.PASS_WITH_NOTE, **note)
    gates.pass_several(**by_lead, gates=set(range(1, 11)) - {5})
    gates.add_evidence(**by_lead, gate=8, upload=ContentFile(b"Consent", "consent.txt"))
    gates.judge(actor=cast.lead, offer=corvid, gate=8, result=Result.FAIL, note="No consent")
    gates.assign(actor=cast.lead, purchase=purchase, gate=8, person=cast.viewer)
    GateJudgement.objects.update(
        judged_at=timezone.now() - timedelta(days=400), reconfirmed_at=timezone.now()
    )
    return purchase


def test_a_purchase_starts_with_the_team_vendors_and_criteria_of_an_earlier_one(
    cast, web, api, earlier
):
    User.objects.filter(pk=cast.reviewer.pk).update(is_active=False)
    lead, url = web(cast.lead), f"/purchases/{earlier.pk}/repeat/"
    assert url in lead.get(earlier.get_absolute_url()).text

    lead.post(url, form_values(lead.get(url)) | {"title": "Phase 3"})

    purchase = Purchase.objects.get(title="Phase 3")
    assert purchase.team == {p: roles for p, roles in earlier.team.items() if p != cast.reviewer}
    assert [(str(o), o.state) for o in purchase.offers.all()] == [
        ("Arcline", "awaited"),
        ("Corvid", "awaited"),
    ]
    assert [(each.gate, each.person) for each in purchase.gate_assignments.all()] == [
        (8, cast.viewer)
    ]
    assert (purchase.spec, purchase.criteria, purchase.bank) == (None, None, earlier.bank)
    specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    revision = scorecards.draft(purchase).revision
    locked = rubrics.lock(actor=cast.lead, purchase=purchase, revision=revision)
    assert purchase.spec.document == earlier.spec.document
    assert locked.rubric_hash == earlier.criteria.rubric_hash
    assert locked.required_gates == earlier.criteria.required_gates
    assert not GateJudgement.objects.filter(offer__purchase=purchase).exists()
    offers.remove_vendor(actor=cast.lead, offer=purchase.offers.last())

    url, body = f"/api/v1/purchases/{earlier.pk}/repeats/", {"title": "Alone", "with_team": False}
    wrong = api(cast.lead).post(url, body | {"vendors": [0]}, format="json")
    assert "vendors" in wrong.json()["error"]["fields"]
    body |= {"vendors": [earlier.offers.last().pk], "approach": "informal"}
    alone = Purchase.objects.get(pk=api(cast.lead).post(url, body, format="json").json()["id"])
    assert (list(alone.team), list(map(str, alone.offers.all()))) == ([cast.lead], ["Corvid"])


def test_earlier_gate_results_count_only_once_a_person_reconfirms_them(cast, web, api, earlier):
    purchase = repeat_purchases.start(
        actor=cast.lead, earlier=earlier, title="Phase 3", approach="pilot_first"
    )
    specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    rubrics.lock(actor=cast.lead, purchase=purchase, revision=scorecards.draft(purchase).revision)
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.viewer, roles=["counsel"])
    offer, lead, counsel = purchase.offers.first(), web(cast.lead), api(cast.viewer)
    answers = Answers(currency="USD", values=procurement.ANSWERS)
    offers.enter_answers(actor=cast.lead, offer=offer, answers=answers)
    url, then = f"/offers/{offer.pk}/gates/earlier/", timezone.localdate() - timedelta(days=400)
    dated = f"{then.day} {then:%b %Y}"

    def verdict():
        return offer_eligibility.gate_verdict(Offer.objects.get(pk=offer.pk)).outcome

    assert url in lead.get(f"/offers/{offer.pk}/gates/").text
    assert f"{dated}, by {cast.lead}" in words(lead.get(url))
    assert lead.get(EarlierEvidence.objects.get().get_absolute_url()).getvalue() == b"Consent"
    assert [each["gate"] for each in counsel.get(f"/api/v1{url}").json()["results"]] == [8]
    assert counsel.post(f"/api/v1{url}", {"gates": [7, 8]}, format="json").status_code == 403
    assert "Tick the results that still hold" in lead.post(url, {}).text
    gates.judge(actor=cast.lead, offer=offer, gate=10, result=Result.PARTIAL, note="Thin")
    assert "Gate 10 has a result already" in lead.post(url, {"gates": [1, 10]}).text
    assert (offer.judgements.count(), verdict()) == (1, "hold")

    for _ in range(2):
        assert counsel.post(f"/api/v1{url}", {"gates": [8]}, format="json").status_code == 204
    lead.post(url, {"gates": [1, 2, 3, 4, 5, 6, 7, 9]})

    judged = {each.gate: each for each in offer.judgements.all()}
    assert (judged[8].judged_by, judged[8].note) == (
        cast.viewer,
        f"Reconfirms the result of {dated}.",
    )
    assert (judged[5].note, judged[5].is_condition) == ("Faces are blurred", True)
    assert [(each.gate, str(each)) for each in offer.evidence.all()] == [(8, "consent.txt")]
    assert verdict() == "proceed"


def test_a_further_order_does_not_count_a_contract_that_was_ended(cast, api, short_records):
    purchase, (kept, ended) = build.informal(cast, "Arcline Robotics", "Corvid Data")
    build.sealed(cast, purchase, [kept, ended])
    build.accepted_lot(cast, kept)
    lots.end_contract(actor=cast.lead, offer=ended, reason="Too slow")
    lead, url = api(cast.lead), f"/api/v1/offers/{kept.pk}/further-orders/"
    assert "at least 0.01" in lead.post(url, {"usable_hours": "1e-30", "reason": "More"}).text

    whole = lead.post(url, {"usable_hours": "100", "reason": "More"}).json()["order"]

    assert [each["ended"] for each in whole["awards"]] == [False, True]
    assert (whole["usable_hours"], whole["total"]) == ("600", whole["awards"][0]["cost"]["total"])
