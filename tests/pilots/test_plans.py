from decimal import Decimal as D

import pytest

import inspection
from core import canonical
from core.errors import DomainError
from pilots import progress, record
from pilots.rules.record import faults
from pilots.services import evidence, plans
from procurement.models import Offer
from procurement.rules.gates import Result
from procurement.rules.spec import Spec
from procurement.selectors import comparison, costs
from procurement.services import gates, specs
from tests.pilots import build
from tests.procurement import build as procurement


def measurements(offer, source="pilot"):
    rows = offer.measurements.filter(source=source)
    return {row.requirement: (row.value, row.meets_limit) for row in rows}


def test_a_pilot_runs_through_the_api_on_the_sample_sheets(cast, api, run_jobs, recordings):
    offer, lead = build.offer(cast), api(cast.lead)
    proposed = lead.get(f"/api/v1/offers/{offer.pk}/proposed-plan/").json()
    assert proposed["plan"]["must_run"] == ["structure", "camera", "completeness"]
    assert proposed["resolution"][1] == (
        "About 300 audited labels can settle the accuracy: "
        "a pass at 98.9% or more, and a fail below 95.1%."
    )
    plan = proposed["plan"] | {"requirements": [], "review_share": 0}
    locked = lead.post(f"/api/v1/offers/{offer.pk}/deliveries/", {"plan": plan}).json()
    assert locked["plan"]["requirements"] == proposed["plan"]["requirements"]
    assert locked["verdict"] == "incomplete"

    root = f"/api/v1/deliveries/{locked['id']}/"
    for route, name in {
        "qa-sheets": "episodes",
        "label-audits": "labels",
        "trials": "trials",
    }.items():
        with (recordings.parent / "sheets" / f"{name}.csv").open("rb") as file:
            assert (
                lead.post(f"{root}{route}/", {"file": file}, format="multipart").status_code == 201
            )
    for hours in ("3", "5"):
        assert api(cast.reviewer).post(f"{root}loader-times/", {"hours": hours}).status_code == 201
    run_jobs()

    pilot = api(cast.viewer).get(root).json()
    assert [(m["value"], m["verdict"]) for m in pilot["result"]["metrics"]] == [
        ("0.84", "fail"),
        ("0.9733333333", "pass"),
        ("0.2", "pass"),
        ("1", "pass"),
    ]
    assert pilot["result"]["reasons"] == ["Usable-hour yield misses its threshold."]
    assert (pilot["hours"], pilot["self_reported"]) == ("50.000000", True)
    assert measurements(offer) == {
        "usable_yield": (D(84), False),
        "label_accuracy": (D("97.333333"), True),
        "distinct_sites": (2, False),
        "distinct_operators": (6, False),
        "distinct_tasks": (3, True),
        "largest_site_share": (D("51.079365"), False),
        "largest_operator_share": (D("19.01918"), True),
        "largest_task_share": (D("33.722222"), True),
    }
    cost = costs.offer_costing(offer).cost
    assert (cost.usable_yield, cost.yield_source) == (D("0.84"), "self-reported")
    [row] = comparison.traced_requirements(offer.purchase, [offer], keys=["usable_yield"]).rows
    assert row.traces[0].pilot.remark == "Self-reported"


def test_attempts_are_never_pooled_and_the_record_prints_them_all(cast):
    offer = build.offer(cast)
    first, second = build.failed(cast, offer), build.planned(cast, offer)
    assert measurements(offer) == {}
    with pytest.raises(DomainError, match="Pilot 2 of Arcline Robotics has no data yet"):
        build.planned(cast, offer)
    with pytest.raises(DomainError, match="A later attempt replaced it"):
        build.audited(cast, first)
    build.with_evidence(cast, build.reported(cast, second))
    build.reported(cast, build.planned(cast, offer, kind="sample"), 1, 1)
    assert measurements(offer)["usable_yield"] == (90, True)
    assert measurements(offer, "sample") == {"usable_yield": (50, False)}

    section = record.section(offer.purchase)
    assert [(each.number, each.counts, each.result.verdict) for each in section.attempts] == [
        (1, False, "fail"),
        (2, True, "pass"),
    ]
    assert canonical.digest(section) == canonical.digest(record.section(offer.purchase))
    sheets = sorted(file.name for file in record.files(offer.purchase))
    assert sheets == sorted(["episodes.csv", "labels.csv", "trials.csv"] * 2)
    assert faults(section) == record.blockers(offer.purchase) == []
    forged = section.to_json()
    forged["attempts"][0]["result"] = forged["attempts"][1]["result"]
    assert faults(type(section).parse(forged)) == [
        "Pilot 1 of Arcline Robotics: usable-hour yield does not follow from its inputs.",
        "Pilot 1 of Arcline Robotics recomputes as fail, not pass.",
    ]
    assert second.seed not in "".join(entry.text for entry in offer.purchase.chain.entries.all())


def test_an_amended_spec_blocks_signing_until_the_plan_follows_it(cast):
    offer = build.offer(cast)
    pilot, purchase = build.passed(cast, offer), offer.purchase
    procurement.amended(cast, purchase, "usable_yield", "92")
    assert record.blockers(purchase) == [
        "An amendment of the spec has overtaken the plan of pilot 1 of Arcline Robotics."
    ]
    assert [step.text for step in progress.stages(purchase)[0].steps] == [
        "Update the plan for pilot 1 from Arcline Robotics to match the amended spec"
    ]
    with pytest.raises(DomainError, match="Give the reason"):
        plans.amend(actor=cast.lead, delivery=pilot, revision=1, reason=" ")

    plans.amend(actor=cast.lead, delivery=pilot, revision=1, reason="The spec moved")

    assert (pilot.verdict, record.blockers(purchase)) == ("fail", [])
    assert purchase.amendments.last().summary == (
        "Changed the plan for pilot 1 of Arcline Robotics (thresholds, requirements) "
        "after data arrived"
    )


def test_a_waiver_covers_nothing_worse(cast):
    offer, key = build.offer(cast), "largest_task_share"
    draft = offer.purchase.spec_draft
    content = draft.document.to_json()
    limits = [each for section in content["sections"] for each in section["requirements"]]
    next(each for each in limits if each["key"] == key)["level"] = "required"
    lead = {"actor": cast.lead, "purchase": offer.purchase}
    draft = specs.save_draft(**lead, spec=Spec.parse(content), revision=draft.revision)
    specs.publish(**lead, revision=draft.revision, reason="More variety")
    pilot = build.planned(cast, Offer.objects.get(pk=offer.pk))

    def add(first, picks, pours):
        tasks = enumerate(["pick"] * picks + ["pour"] * pours, start=first)
        return build.from_rows(cast, pilot, [f"ep_{n},60,yes,,{task}" for n, task in tasks])

    [reason] = build.with_evidence(cast, add(0, 7, 3)).result.reasons
    assert reason.startswith("Largest share of one task: measured 70%; needs at most 60%.")
    evidence.waive(actor=cast.lead, delivery=pilot, requirement=key, reason="New rig")
    assert pilot.verdict == "pass"

    assert add(10, 1, 1).inputs.breaches[0].waiver == "New rig"
    worse = add(20, 8, 0).result.reasons[0]
    assert worse.startswith("Largest share of one task: measured 80%; needs at most 60%.")
    assert worse.endswith("The waiver was for 70%, against at most 60%.")
    assert build.waive_all(cast, pilot, "Still new").inputs.breaches[0].waiver == "Still new"


def test_an_offer_that_failed_a_required_gate_gets_no_pilot(cast):
    offer = procurement.offer(cast, procurement.locked(cast))
    gates.judge(actor=cast.lead, offer=offer, gate=2, result=Result.FAIL, note="Blurred")
    with pytest.raises(DomainError, match=r"out of the running\. Failed required gate 2"):
        build.planned(cast, offer)


def test_the_form_keeps_what_was_typed_and_locks_nothing_while_it_previews(cast, web):
    offer, lead = build.offer(cast), web(cast.lead)
    url = f"/offers/{offer.pk}/pilots/plan/"
    form = lead.get(url).context["form"]
    typed = {field.name: field.value() for field in form if field.value() not in (None, False)}
    typed |= {"policy_delta": "5", "label_share": "1", "waived": ["loader_days"]}

    preview = lead.post(url, typed, headers={"HX-Request": "true"})
    said = " ".join(preview.text.split())
    assert "about 60 labels. That is too few to be sure of a pass" in said
    assert "A result of 87.9% or more is a clear pass. Below 82.1% is a clear fail." in said
    assert "50 trials per policy can show a change of about 19 points or more." in said
    refused = lead.post(url, typed | {"urdf": build.labels_sheet()})
    assert list(refused.context["form"].errors) == ["urdf"]
    assert not offer.deliveries.exists()

    review = lead.get(url).context["review"]
    typed |= {field.name: field.value() for field in review if field.value() not in (None, False)}
    assert lead.post(url, typed | {"gold_share": "80"}).context["review"].errors
    lead.post(url, typed | {"passes": 2})
    assert offer.deliveries.get().plan.review.passes == 2
    assert not offer.purchase.amendments.exists()
    limits = offer.deliveries.get().plan.thresholds
    assert (limits.policy_delta, limits.waived) == (D("0.05"), ("loader_days",))


def test_a_stored_plan_leaves_no_field_to_a_default_that_an_upgrade_could_change(cast):
    pilot = plans.lock(actor=cast.lead, offer=build.offer(cast))
    pilot.refresh_from_db()

    assert set(pilot.planned) == pilot.plan.model_fields_set == set(type(pilot.plan).model_fields)
    assert pilot.checks == pilot.planned["enforced"] == list(inspection.CHECKS)
