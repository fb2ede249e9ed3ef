"""What the rules say of the kept sample, with one thing in it changed."""

import json
from datetime import UTC, datetime

import pytest

from core.errors import DomainError
from decisions.rules import award, debrief, recompute, risks, verification
from decisions.rules.basis import RecordedEvent
from decisions.rules.findings import Findings
from decisions.rules.recompute import CHAIN_FILE, SNAPSHOT_FILE
from decisions.rules.snapshot import Snapshot
from pilots.rules import record
from pilots.rules.evidence import Count, Trials
from pilots.rules.measured import Measured
from pilots.rules.metrics import evaluate
from procurement.rules.comparison import Reading, RequirementTraces, Trace
from procurement.rules.flags import Flag, RaisedFlag
from procurement.rules.spec import Requirement, Section
from tests.decisions import pdfs

ATTACHED = pdfs.attached((pdfs.SAMPLE / "record.pdf").read_bytes())
CONTENT = Snapshot.parse(ATTACHED[SNAPSHOT_FILE]).content
BASIS, PROPOSAL = CONTENT.basis, CONTENT.proposal
AWARD = PROPOSAL.awards[0]
OFFER = BASIS.offer(AWARD.offer)
PILOT = BASIS.pilot(OFFER)
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
RATE = Requirement(key="rate", label="Rate", comparison="at_least", value=30, unit="Hz")


def but(document, **changes):
    return document.model_copy(update=changes)


def with_offer(**changes):
    return but(BASIS, offers=[but(o, **changes) if o is OFFER else o for o in BASIS.offers])


def with_pilot(**changes):
    return but(BASIS, pilots=but(BASIS.pilots, attempts=(but(PILOT, **changes),)))


def with_terms(**changes):
    return but(PROPOSAL, awards=[but(AWARD, terms=but(AWARD.terms, **changes))])


def added(basis=BASIS, proposal=PROPOSAL, table=CONTENT.requirements):
    usual = risks.list_risks(BASIS, PROPOSAL, CONTENT.requirements)
    return [each for each in risks.list_risks(basis, proposal, table) if each not in usual]


@pytest.mark.parametrize(("count", "words"), [(1, "once"), (3, "3 times")])
def test_amendments_are_counted(count, words):
    events = [RecordedEvent(at=NOON, by="The lead", summary="amended the spec")] * count

    assert added(but(BASIS, amendments=events)) == [f"The rules were amended {words}."]


@pytest.mark.parametrize(
    ("pilot", "expected"),
    [
        (None, ["Rate: offered as 20\xa0Hz, and must be at least 30\xa0Hz."]),
        (25, ["Rate: measured as 25\xa0Hz, and must be at least 30\xa0Hz."]),
        (30, []),
    ],
)
def test_a_missed_limit_is_stated_by_its_best_evidence(pilot, expected):
    measured = pilot and Reading(value=pilot, unit="Hz", meets=pilot >= 30)
    claim = Reading(value=20, unit="Hz", meets=False)
    trace = Trace(offer=OFFER.id, vendor=OFFER.vendor, claim=claim, pilot=measured)
    rows = [RequirementTraces(requirement=RATE, traces=[trace])]

    assert added(table=but(CONTENT.requirements, rows=rows)) == expected


@pytest.mark.parametrize(
    ("state", "ends", "words"),
    [
        ("suggested", False, "undecided"),
        ("confirmed", False, "confirmed"),
        ("dismissed", True, "dismissed"),
        ("dismissed", False, None),
    ],
)
def test_a_red_flag_is_left_out_only_if_it_is_a_dismissed_warning(state, ends, words):
    raised = RaisedFlag(flag=Flag(key="resale", title="Resale", ends=ends), state=state)

    assert added(with_offer(flags=[raised])) == [f"The red flag “Resale” is {words}."] * bool(words)


def test_a_gate_that_nobody_judged_is_named():
    gate = but(BASIS.gates[0], number=11, title="Support")

    found = added(but(BASIS, gates=[*BASIS.gates, gate]))

    assert found == ["Preferred gate 11 (Support) was not judged."]


def test_a_late_offer_is_a_risk():
    assert added(with_offer(lateness="2 days late")) == ["The offer came 2 days late."]


def test_an_unanswered_checklist_is_a_risk():
    found = added(with_offer(answers=but(OFFER.answers, values={})))

    assert any(each.endswith("of the pre-signature checklist are unanswered.") for each in found)


def test_a_question_that_reviewers_did_not_settle_is_named():
    share = {"comparison": "at_least", "value": 90, "unit": "%"}
    asked = Requirement(key="review_tidy", label="Tidy bench", question="Is it tidy?", **share)
    basis = with_pilot(
        measured=(
            *PILOT.measured,
            Measured(requirement=asked),
        )
    )
    spec = but(
        BASIS.spec, sections=[*BASIS.spec.sections, Section(heading="Bench", requirements=[asked])]
    )

    assert added(but(basis, spec=spec)) == [
        "Required, and not settled by the pilot’s reviewers: tidy bench."
    ]


def test_a_returned_batch_is_named():
    back = record.RecordedReturn(batch=2, gate="raw", seconds=60, reason="Blurred", by="The lead")

    assert added(with_pilot(returns=(back,))) == [
        "The pilot leaves out batch 2, which failed a processing check."
    ]


def test_a_waived_metric_is_named():
    metrics = (but(PILOT.result.metric("label_accuracy"), verdict="waived"),)

    found = added(with_pilot(result=but(PILOT.result, metrics=metrics)))

    assert found == ["The pilot’s plan waived label accuracy."]


def test_paying_by_the_raw_hour_without_recollection_is_a_risk():
    found = added(proposal=with_terms(recollection_threshold=None, price_per="raw_hour"))

    assert "No recollection clause: rejected hours are paid for in full." in found


def test_an_offer_is_awarded_once():
    with pytest.raises(DomainError, match="An offer can be awarded only once"):
        award.Proposal.parse(PROPOSAL.to_json() | {"awards": [AWARD.to_json()] * 2})


def test_an_award_needs_an_offer_of_this_purchase_and_its_currency():
    unknown = but(PROPOSAL, awards=[but(AWARD, offer=0)])

    assert "no such offer in the running" in award.faults(BASIS, unknown)["awards.0.offer"]
    assert award.faults(BASIS, with_terms(currency="CHF")) == {
        "awards.0.terms.currency": f"The offer is in {OFFER.answers.currency}."
    }


@pytest.mark.parametrize(
    ("text", "rival"),
    [("Tote Works Europe was slow.", None), ("Tote Works was quick.", "Tote Works")],
)
def test_a_vendors_own_name_is_not_taken_for_a_rival_within_it(text, rival):
    basis = but(BASIS, absent=[("Tote Works", "Declined")])

    assert debrief.rival_in(text, basis, but(OFFER, vendor="Tote Works Europe")) == rival


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"counts": False}, "only the latest attempt may count"),
        (
            {"plan": but(PILOT.plan, thresholds=but(PILOT.plan.thresholds, loader_days=99))},
            "was not judged by the thresholds of its plan",
        ),
        (
            {"plan": but(PILOT.plan, review_share=1), "inputs": but(PILOT.inputs, review=None)},
            "leaves out the review that its plan asks for",
        ),
    ],
)
def test_a_pilot_that_departs_from_its_plan_does_not_recompute(changes, fault):
    assert any(fault in each for each in record.faults(with_pilot(**changes).pilots))


def recomputed(*path, value):
    files = json.loads(json.dumps(ATTACHED))
    place = files[SNAPSHOT_FILE]
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return recompute.faults({name: json.dumps(each).encode() for name, each in files.items()})


def test_a_file_without_its_inputs_does_not_recompute():
    assert recompute.faults({SNAPSHOT_FILE: b"{}"}) == [f"The file does not carry {CHAIN_FILE}."]


def test_a_later_format_asks_for_an_upgrade():
    assert recomputed("format", value="tengate-record/99") == [recompute.NEWER]


def test_the_chain_must_be_that_of_the_purchase():
    other = "00000000-0000-4000-8000-000000000000"

    assert "The audit chain is of another purchase." in recomputed(
        "content", "purchase", value=other
    )


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        (["rubric_hash"], "f" * 64, "does not show the rubric being locked"),
        (["scorecards", 0, "commitment"], "f" * 64, "are not in the audit chain"),
    ],
)
def test_the_scoring_must_be_in_the_chain(path, value, fault):
    found = recomputed("content", "basis", "scoring", *path, value=value)

    assert any(fault in each for each in found)


def test_an_ending_flag_must_show_in_the_ranking():
    raised = RaisedFlag(flag=Flag(key="resale", title="Resale", ends=True), state="confirmed")

    found = recompute.results(but(CONTENT, basis=with_offer(flags=[raised])))

    assert f"{OFFER.vendor}: the ranking does not follow from the gates and red flags." in found


def test_nothing_else_is_checked_of_a_file_that_is_not_intact():
    found = verification.verify(b"This is no PDF.", [])

    skipped = ["Not checked, because the file is not intact."]
    assert found.faults
    assert not found.is_good
    assert [tuple(line) for line in found.lines] == [
        ("Intact", False, found.faults),
        ("Trusted", None, skipped),
        ("Recomputed", None, skipped),
    ]


@pytest.mark.parametrize(("trusted", "words"), [(True, "a trusted"), (False, "an unknown")])
def test_a_timestamp_says_whether_its_authority_is_trusted(trusted, words):
    found = Findings(
        intact=True, trusted=True, recomputed=True, timestamp=NOON, timestamp_trusted=trusted
    )

    assert (
        found.lines[1].sentences[-1] == f"Timestamped at 2026-03-02 12:00 UTC by {words} authority."
    )


def test_trials_without_a_clear_effect_are_a_risk_though_they_pass():
    trials = Trials(baseline=Count(hits=30, total=50), candidate=Count(hits=33, total=50))
    inputs = but(PILOT.inputs, trials=trials)

    assert added(with_pilot(inputs=inputs, result=evaluate(inputs))) == [
        "The pilot did not show that the policy improves. "
        "No clear effect: 60% → 66%, 50 trials each."
    ]
