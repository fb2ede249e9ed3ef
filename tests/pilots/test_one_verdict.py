"""A pilot and an episode each have one verdict, which every page, reply and PDF shows."""

import re
from decimal import Decimal

import pytest
from django.urls import reverse

from core.errors import DomainError
from core.services import sheet_files
from decisions import progress as decision_progress
from pilots import progress, record
from pilots.exports import vendor_report
from pilots.rules import review_sheets
from pilots.rules.evidence import PilotInputs
from pilots.rules.metrics import evaluate
from pilots.selectors import review_queue
from pilots.services import evidence, plans, review_verdicts
from procurement.models import Purchase
from procurement.progress.steps import State
from procurement.services import flags
from tests.pilots import build, review_build
from tests.procurement import build as procurement


def outcomes(pilot):
    return {row.measured.requirement.key: row.outcome for row in pilot.requirement_results}


def rule(person, pilot, episode, *, usable):
    evidence.overrule(actor=person, episode=episode, usable=usable, reason="Watched it twice")
    pilot.refresh_from_db()
    episode.refresh_from_db()


def stages(pilot):
    purchase = Purchase.objects.get(pk=pilot.purchase.pk)
    return progress.stages(purchase)[0], decision_progress.stages(purchase)[0]


def test_a_waived_or_inconclusive_metric_does_not_fail_as_a_requirement(cast, web, api):
    limits = {"waived": ["yield"], "demand_confidence": ["label_accuracy"]}
    pilot = build.reported(cast, build.planned(cast, build.offer(cast), thresholds=limits), 84, 16)
    build.with_evidence(cast, pilot, labels=100)

    reply = api(cast.lead).get(reverse("api:delivery", args=[pilot.pk])).json()

    assert (reply["verdict"], reply["inputs"]["breaches"]) == ("incomplete", [])
    rows = {row["key"]: row["outcome"] for row in reply["requirement_results"]}
    assert (rows["usable_yield"], rows["label_accuracy"]) == ("waived", "inconclusive")
    assert 'class="status bad' not in web(cast.lead).get(pilot.get_absolute_url()).text


def test_the_plans_threshold_is_the_one_limit_and_a_looser_one_is_pointed_out(cast, web):
    pilot = build.planned(cast, build.offer(cast), thresholds={"usable_yield": "0.7"})
    build.with_evidence(cast, build.reported(cast, pilot, 71, 29))

    assert (pilot.verdict, outcomes(pilot)["usable_yield"]) == ("pass", "met")
    page = web(cast.lead).get(pilot.get_absolute_url()).text
    assert "Set by the plan. The spec asks for at least 85%." in page
    warning = "yield passes at 70% under this plan, although the spec requires at least 85%."
    assert warning in web(cast.lead).get(reverse("delivery_plan", args=[pilot.pk])).text
    assert warning in web(cast.lead).get(reverse("pilot_plan", args=[pilot.offer_id])).text


def test_a_finished_review_stands_when_one_more_episode_becomes_usable(cast):
    pilot = build.planned(cast, build.offer(cast), review_share="0.5", label_share="0.5")
    rows = [
        f"ep_{n},60,{'yes,' if n else 'no,blur'},{review_build.TASKS[n % 3]}" for n in range(41)
    ]
    wrong = {"usable": False, "label": review_build.TASKS[0]}
    review_build.reviewed(cast, build.from_rows(cast, pilot, rows), lambda e: e.index % 2 and wrong)
    pilot.refresh_from_db()
    before = pilot.result

    rule(cast.lead, pilot, pilot.episodes.get(name="ep_0"), usable=True)

    assert (before.verdict, pilot.verdict) == ("fail", "fail")
    assert pilot.result.metric("label_accuracy") == before.metric("label_accuracy")
    gained = pilot.result.metric("yield").value - before.metric("yield").value
    assert gained == pytest.approx(Decimal(1) / 41)
    assert "The review so far stands, with 1 more usable episode to draw from." in (
        pilot.result.reasons
    )
    assert "The review sample must be extended to cover 1 more usable episode." in pilot.reasons
    review_build.drawn(cast, pilot)
    assert (pilot.verdict, pilot.inputs.labels.total) == ("fail", 20)
    assert len(review_build.work(cast.reviewer, pilot)) == 1
    assert pilot.inputs.labels.total == 21


def test_an_audit_of_earlier_episodes_alone_passes_no_pilot(cast):
    limits = {"waived": ["policy_delta", "loader_days"]}
    pilot = review_build.delivered(cast, review_share=0, thresholds=limits, hours="0.5")
    assert review_build.reviewed(cast, pilot).verdict == "pass"

    assert review_build.more(cast, pilot, 40, first=40).verdict == "incomplete"
    assert review_build.drawn(cast, pilot).verdict == "incomplete"
    review_build.work(cast.reviewer, pilot)
    assert pilot.verdict == "pass"


@pytest.mark.parametrize("ruled_out_first", [False, True])
def test_a_lead_can_overrule_the_reviewers(cast, web, ruled_out_first):
    pilot = review_build.delivered(cast, episodes=4, review_share=1, label_share=1)
    episode = pilot.episodes.get(name="ep_0")
    review_build.drawn(cast, pilot)
    if ruled_out_first:
        rule(cast.lead, pilot, episode, usable=False)
    review_build.work(cast.reviewer, pilot, lambda each: {"usable": each != episode})
    with pytest.raises(DomainError, match="Only a lead can change their verdict"):
        rule(cast.reviewer, pilot, episode, usable=True)

    answer = {"usable": "yes", "reason": "The drawer does open"}
    page = web(cast.lead).post(episode.get_absolute_url(), answer, follow=True).text

    pilot.refresh_from_db()
    assert "The episode now counts as usable." in page
    assert "Rejected in review" not in page
    assert (pilot.result.metric("yield").value, pilot.tally.losses) == (1, ())
    assert pilot.inputs.labels.hits == 4
    assert record.section(pilot.purchase).attempts[0].rulings[-1].reason == answer["reason"]


def test_the_hours_lost_in_the_vendors_report_add_up_after_a_sampled_review(cast):
    pilot = build.planned(cast, build.offer(cast), review_share="0.25", label_share=0)
    states = ["yes,"] * 80 + ["no,blur"] * 16 + [","] * 4
    build.from_rows(cast, pilot, [f"ep_{n},1800,{state},pick" for n, state in enumerate(states)])
    drawn = review_queue.waiting(cast.reviewer, review_build.drawn(cast, pilot))
    names = drawn.values_list("episode__name", flat=True)
    rows = [f"{name},{'yes,' if at % 4 else 'no,task failed'}" for at, name in enumerate(names)]
    table = sheet_files.read(review_build.sheet("id,usable,reason", rows), review_sheets.AUDIT)
    review_verdicts.import_audit(actor=cast.reviewer, delivery=pilot, table=table)

    text = " ".join(build.pdf_text(vendor_report.as_pdf(pilot)).split())

    assert {loss.label: loss.hours for loss in pilot.tally.losses} == {
        "blur": 8,
        "Estimated from the review, among episodes not reviewed": Decimal("7.5"),
        "Rejected in review": Decimal("2.5"),
        "Unverified": 2,
    }
    assert (pilot.usable_hours, pilot.tally.lost_hours) == (30, 20)
    amounts = re.findall(r"−?\d+\.\d\d(?= h\b)", text)
    assert amounts == ["50.00", "−8.00", "−7.50", "−2.50", "−2.00", "30.00"]
    assert (text.count("Task not completed"), text.count("Another reason")) == (5, 0)


def test_causes_past_the_first_hundred_are_kept_together(cast):
    rows = [f"ep_{n},36,no,fault {n},pick" for n in range(110)]
    pilot = build.from_rows(cast, build.planned(cast, build.offer(cast)), rows)

    assert (pilot.tally.losses[0].label, pilot.tally.losses[0].episodes) == ("Other causes", 10)
    assert pilot.tally.lost_hours == pilot.hours


@pytest.mark.parametrize("rejected", [0, 5])
def test_a_pilot_that_is_far_short_of_its_hours_is_in_progress(cast, rejected):
    pilot = build.planned(cast, build.offer(cast))
    build.with_evidence(cast, build.reported(cast, pilot, 5 - rejected, rejected, seconds=30))

    piloting, deciding = stages(pilot)

    assert (piloting.state, deciding.steps) == (State.ACTIVE, [])
    assert piloting.summary == f"Arcline Robotics: {pilot.verdict}ing so far"
    assert piloting.steps[0].text.startswith("Add the rest of the data for pilot 1")

    plan = pilot.plan.model_copy(update={"hours": Decimal("0.04")})
    plans.amend(actor=cast.lead, delivery=pilot, revision=1, reason="That is all", plan=plan)
    piloting, deciding = stages(pilot)
    assert (piloting.state, deciding.steps[0].text) == (State.DONE, "Propose the decision")


def test_a_proposal_is_not_suggested_while_an_amendment_would_refuse_it(cast):
    pilot = build.passed(cast, build.offer(cast))
    procurement.amended(cast, pilot.purchase)

    assert stages(pilot)[1].steps == []


def test_nobody_is_asked_to_finish_the_pilot_of_an_offer_that_is_out(cast):
    pilot = review_build.delivered(cast)
    assert stages(pilot)[0].steps
    flags.decide(actor=cast.lead, offer=pilot.offer, flag="no_pilot", confirmed=True, reason="So")

    assert stages(pilot)[0].steps == []


def test_a_tiny_audit_is_told_how_many_labels_would_settle_it():
    labels = evaluate(PilotInputs.parse({"labels": {"hits": 1, "total": 1}})).metrics[1]

    assert labels.note.endswith("About 124 more labels would settle it.")


def test_side_by_side_shows_each_verdict_and_what_is_self_reported(cast, web):
    purchase = build.passed(cast, build.offer(cast)).purchase
    build.failed(cast, procurement.cleared_offer(cast, purchase, "Tessera Data"))

    page = web(cast.lead).get(reverse("pilots", args=[purchase.pk])).text

    row = page.partition('<th scope="row">Verdict</th>')[2].partition("</tr>")[0]
    assert re.findall("Pass|Fail|Self-reported", row) == [
        *("Pass", "Self-reported"),
        *("Fail", "Self-reported"),
    ]
