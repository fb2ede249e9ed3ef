from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from core.errors import DomainError
from decisions import access
from decisions.rules import award, recompute
from decisions.selectors import decision_content
from decisions.services import proposals
from procurement.models import Purchase
from procurement.rules.contract_rates import RateCard
from procurement.rules.gates import Result
from procurement.selectors import defaults
from procurement.services import flags, gates, team
from tests.decisions import build
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.scorecards import build as scoring


def refusal(cast, purchase, offers, **options):
    with pytest.raises(DomainError) as caught:
        build.proposed(cast, purchase, offers, **options)
    return caught.value


def test_a_failed_gate_a_hold_and_an_ending_flag_each_block_an_award(cast):
    purchase = procurement.locked(cast)
    failed, held = (procurement.offer(cast, purchase, name) for name in ("Failed", "Held"))
    flagged = procurement.cleared_offer(cast, purchase, "Flagged")
    gates.judge(actor=cast.lead, offer=failed, gate=8, result=Result.FAIL, note="No consent")
    gates.pass_several(actor=cast.lead, offer=held, gates=[1, 2, 3, 5, 6, 8, 9])
    flags.decide(
        actor=cast.lead, offer=flagged, flag="broad_reuse", confirmed=True, reason="Resale"
    )

    error = refusal(cast, purchase, [failed, held, flagged], pilot_justification="No time")

    assert error.fields["awards.0.offer"] == "Failed cannot be awarded. Failed required gate 8."
    assert error.fields["awards.1.offer"] == "Held cannot be awarded. On hold for gate 7."
    assert error.fields["awards.2.offer"].startswith("Flagged cannot be awarded. Has the red flag")
    assert build.proposed(cast, purchase, []).order.headline == "No award"


def test_a_knock_out_blocks_and_departing_from_rank_or_pilot_needs_a_justification(cast):
    purchase, (first, knocked_out, second) = scoring.example(cast)
    scoring.shortlist(cast, purchase, [first, second])
    pilots.failed(cast, second)
    basis = decision_content.CurrentPurchase(purchase).basis

    assert award.blocks(basis, basis.offer(knocked_out.pk)) == [
        "Licensing, consent and provenance is marked 2, under the knock-out of 3"
    ]
    assert award.to_justify(basis, [basis.offer(first.pk)]) == {
        "pilot_justification": "Arcline Robotics was not piloted."
    }
    assert refusal(cast, purchase, [second]).fields == {
        "rank_justification": "Arcline Robotics ranked first, and is passed over. "
        "Say why the award is still right.",
        "pilot_justification": "The pilot of Corvid Data failed. Say why the award is still right.",
    }
    content = build.proposed(
        cast, purchase, [second], rank_justification="Capacity", pilot_justification="Rig mended"
    ).content
    assert [text for _, text in content.justifications] == ["Capacity", "Rig mended"]
    assert content.risks[0] == "Usable-hour yield: claimed as 88%; the pilot showed 70%."


def test_terms_are_proposed_from_the_pilot_and_carry_the_gates_conditions(cast, api):
    purchase = procurement.locked(cast)
    offer = procurement.offer(cast, purchase, committed_yield="95")
    gates.pass_several(actor=cast.lead, offer=offer, gates=[1, 2, 3, 4, 6, 7, 8, 9, 10])
    note = {"result": Result.PASS_WITH_NOTE, "note": "Three sites", "is_condition": True}
    gates.judge(actor=cast.lead, offer=offer, gate=5, **note)
    pilots.passed(cast, offer)
    lead, root = api(cast.lead), f"/api/v1/purchases/{purchase.pk}"

    terms = lead.get(f"{root}/decision-readiness/").json()["offers"][0]["proposed_terms"]

    assert terms == {
        "usable_hours": "1000",
        "weekly_hours": "90",
        "end_date": str(timezone.localdate() + timedelta(weeks=12)),
        "price": "40",
        "price_per": "raw_hour",
        "currency": "USD",
        "committed_yield": "90",
        "recollection_threshold": "15",
        "label_accuracy": "97",
        "delivery_format": "LeRobot",
        "conditions": ["Gate 5: Three sites"],
        "may_reaudit": True,
        "appeal_days": 14,
        "rate_card": RateCard(qa_rate=5).to_json(),
    }
    agreed = terms | {"usable_hours": "900", "price": "36", "conditions": ["Weekly logs"]}
    body = {"awards": [{"offer": offer.pk, "terms": agreed}], "reason": "It passed."}
    order = lead.post(f"{root}/decisions/", body).json()["order"]
    # 1,000 raw hours, at 36 for capture and 5 for QA.
    assert order["total"] == "41000"
    assert order["awards"][0]["terms"]["conditions"] == ["Gate 5: Three sites", "Weekly logs"]
    assert purchase.decisions.get().content.risks[:2] == [
        "The contract price is 36.00, against 40.00 in the offer.",
        "The spec needs 1,000 usable hours; 900 are ordered.",
    ]


def test_an_award_that_cannot_be_costed_says_what_is_missing(cast):
    purchase = procurement.published(cast, approach="informal")
    offer = procurement.offer(cast, purchase, committed_yield="")

    error = refusal(cast, purchase, [offer], terms={"committed_yield": None})

    assert error.fields == {
        "awards.0.terms.committed_yield": "The award to Arcline Robotics cannot be costed. "
        "The yield is not stated."
    }
    decision = build.proposed(cast, purchase, [offer], terms={"committed_yield": Decimal(90)})
    assert decision.order.total == 50_000


def test_signers_are_told_of_an_uncounted_cost_and_of_qa_that_cannot_be_verified(cast):
    purchase = procurement.published(cast, approach="informal")
    asked = [*defaults.bank().questions, *defaults.bank("outsourced-qa").questions]
    Purchase.objects.update(
        questions=defaults.bank().model_copy(update={"questions": asked}).to_json()
    )
    purchase = Purchase.objects.get()
    offer = procurement.offer(cast, purchase, egress_payer="The buyer")

    risks = " ".join(build.proposed(cast, purchase, [offer]).content.risks)

    assert "It may cost more. You pay for egress, and it is not counted" in risks
    assert "The vendor’s QA cannot be verified. The catalogue of checks: not stated." in risks


def test_signers_are_told_that_a_pilot_passed_on_far_fewer_hours_than_planned(cast):
    purchase = procurement.locked(cast)
    offer = procurement.cleared_offer(cast, purchase)
    pilots.with_evidence(cast, pilots.reported(cast, pilots.planned(cast, offer), seconds=36))

    risks = build.proposed(cast, purchase, [offer]).content.risks

    assert "The pilot held 1.0 of the 50 hours planned." in risks


def test_a_past_end_date_is_refused_and_paying_for_raw_hours_instead_is_a_risk(cast):
    purchase = procurement.published(cast, approach="informal")
    offer = procurement.offer(cast, purchase, price_basis="Per usable hour")

    assert refusal(cast, purchase, [offer], terms={"end_date": "2020-03-19"}).fields == {
        "awards.0.terms.end_date": "The end date, 19 Mar 2020, has passed."
    }
    risks = build.proposed(cast, purchase, [offer], terms={"price_per": "raw_hour"}).content.risks
    assert risks[0] == (
        "The offer is priced per usable hour, but the contract pays for every raw hour."
    )


def test_the_decision_is_due_once_no_pilot_is_unfinished(cast):
    first = pilots.offer(cast)
    purchase = first.purchase
    second = procurement.offer(cast, purchase, "Corvid Data")
    pilots.failed(cast, first)
    due = [("Propose the decision", [cast.lead])]
    assert build.next_steps(purchase) == due

    pilots.planned(cast, second)
    assert build.next_steps(purchase) == []

    gates.judge(actor=cast.lead, offer=second, gate=8, result=Result.FAIL, note="No consent")
    assert build.next_steps(purchase) == due

    # The new attempt has no yield yet, so the cost goes back to the claim.
    pilots.planned(cast, first)
    decision = build.proposed(cast, purchase, [first], pilot_justification="No time")
    assert decision.content.departures == {
        "pilot_justification": "The pilot of Arcline Robotics is incomplete."
    }
    assert decision.order.awards[0].cost.yield_source == "claimed"


def test_an_approver_who_also_scores_reads_no_offer_early_without_declaring(cast):
    purchase = scoring.locked(cast, approach="rfp")
    offer = procurement.offer(cast, purchase)
    gates.judge(actor=cast.lead, offer=offer, gate=8, result=Result.FAIL, note="No consent")
    roles = ["approver", "scorer"]
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.approver, roles=roles)
    assert not access.may_read(cast.approver, purchase)

    build.proposed(cast, purchase, [])

    assert access.may_read(cast.approver, purchase)


def test_what_is_stale_or_unscored_blocks_any_proposal(cast, web):
    purchase = scoring.locked(cast, approach="rfp")
    offer = procurement.cleared_offer(cast, purchase)
    round = scoring.start_round(cast, purchase, [offer])
    scoring.submit(cast.scorer1, round, {offer: [4] * 10}, note="The log looks copied")
    procurement.amended(cast, purchase)

    message = refusal(cast, purchase, []).message

    assert "Arcline Robotics: The spec changed after the answers on" in message
    assert "The marks of Arcline Robotics are not final" in message
    page = web(cast.viewer).get(f"/purchases/{purchase.pk}/decision/").text
    assert "Nothing can be proposed yet" in page
    assert "Not scored" in page
    assert "looks copied" not in page


def test_somebody_other_than_the_author_must_sign_and_one_proposal_waits_at_a_time(cast):
    purchase, offers = build.informal(cast)
    decision = build.proposed(cast, purchase, offers)

    assert "Withdraw it first" in refusal(cast, purchase, []).message

    proposals.withdraw(actor=cast.lead, decision=decision, reason="Too early")
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.approver, roles=[])
    team.set_roles(actor=cast.lead, purchase=purchase, person=cast.lead, roles=["lead", "approver"])

    assert "an approver other than the decision's author" in refusal(cast, purchase, []).message


def test_a_split_meets_the_specs_volume_with_its_contracts_together(cast):
    purchase, offers = build.informal(cast, "Arcline Robotics", "Corvid Data")

    content = build.proposed(cast, purchase, offers).content

    (row,) = [row for row in content.requirements.rows if row.requirement.key == "usable_hours"]
    assert [(t.contract.value, t.contract.meets) for t in row.traces] == [(500, True)] * 2
    assert content.order.headline == "Split between Arcline Robotics and Corvid Data"
    assert content.order.usable_hours == 1000


def test_what_an_inspection_and_lots_measured_recomputes(cast, short_records):
    offer = pilots.offer(cast)
    purchase = offer.purchase
    attempt = pilots.inspected(cast, pilots.planned(cast, offer), episodes=2)
    pilots.with_evidence(cast, pilots.waive_all(cast, attempt))
    build.sealed(cast, purchase, [offer], pilot_justification="A small pilot")
    pilots.lot(cast, offer, 80, 20)
    proposals.reopen(actor=cast.lead, purchase=purchase, reason="The price was mistyped")

    content = build.proposed(cast, purchase, [offer], pilot_justification="A small pilot").content

    traces = {row.requirement.key: row.traces[0] for row in content.requirements.rows}
    assert (traces["camera_count"].pilot.value, traces["usable_yield"].lots.value) == (1, 80)
    assert content.order.awards[0].cost.yield_source == "self-reported"
    assert list(recompute.results(content)) == []


def test_a_vendor_whose_pilot_failed_is_not_ticked_for_the_award(cast, web):
    offer = pilots.offer(cast)
    pilots.failed(cast, offer)

    page = web(cast.lead).get(f"/purchases/{offer.purchase.pk}/decision/")

    assert (page.context["ticked"], "Continue to the terms" in page.text) == ([], True)
