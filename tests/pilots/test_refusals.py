import io
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile

import inspection
from core.services import sheet_files
from pilots.models import Batch
from pilots.rules import review_sheets, tables, trials, yield_tree
from pilots.rules.evidence import Count
from pilots.rules.review_plan import ReviewAnswer
from pilots.selectors import review_queue
from pilots.services import (
    batches,
    chunks,
    clip_grouping,
    evidence,
    lots,
    plans,
    reports,
    returns,
    review_calibration,
    review_draws,
    review_setup,
    review_verdicts,
    sources,
    stages,
)
from procurement.services import team
from sheets import SheetError
from tests.core.unchanged import refused
from tests.pilots import build, review_build
from tests.procurement import build as procurement

URDF = """<robot name="arm"><link name="a"/><link name="b"/>
<joint name="elbow" type="revolute"><parent link="a"/><child link="b"/>
<limit lower="-1" upper="1" effort="1" velocity="1"/></joint></robot>"""


@pytest.fixture
def empty(cast):
    return build.planned(cast, build.offer(cast))


@pytest.fixture
def pilot(cast):
    return review_build.delivered(cast, episodes=6)


def by_lead(cast, delivery):
    return {"actor": cast.lead, "delivery": delivery}


def table(columns, heading, *rows):
    return sheet_files.read(review_build.sheet(heading, rows), columns)


def send(cast, batch, content):
    batches.receive(
        actor=cast.lead, batch=batch, offset=batch.received, content=io.BytesIO(content)
    )


@pytest.mark.parametrize(
    ("service", "given", "cause"),
    [
        (batches.start_upload, {"name": "a.zip", "size": 0}, "a.zip is empty."),
        (chunks.cancel, {}, "No inspection is running."),
        (chunks.resume, {}, "No part of the inspection has stopped."),
        (evidence.log_loader_time, {"hours": Decimal("1.005")}, "hours, to two places."),
        (evidence.log_loader_time, {"hours": Decimal(-1)}, "Give from 0 to 1,000 hours"),
        (
            evidence.waive,
            {"requirement": "sync_error", "reason": "Fine"},
            "a required limit that is missed",
        ),
        (reports.add_as_evidence, {"gates": [1]}, "Choose from gates 2 to 6 and 9."),
        (reports.add_as_evidence, {"gates": [2]}, "once the data has been inspected."),
        (review_calibration.call, {"episodes": 0}, "Choose from 1 to 100 episodes."),
        (review_calibration.close, {}, "No calibration round is open."),
        (review_verdicts.give, {"key": "x", "answer": ReviewAnswer()}, "not in your queue"),
        (review_setup.add_gold, {"table": None}, "Gold items are off."),
        (
            review_setup.add_pre_labels,
            {"table": None, "file": None},
            "does not route by pre-labels",
        ),
        (stages.count, {"counts": {"interaction": Count(hits=1, total=2)}}, "the six stages"),
        (
            stages.attest,
            {"condition": "x", "holds": True, "note": "Seen"},
            "condition is not in the plan",
        ),
    ],
)
def test_an_act_that_the_pilot_is_not_ready_for_is_refused(cast, empty, service, given, cause):
    with refused(cause):
        service(**by_lead(cast, empty), **given)


def test_a_plan_needs_a_spec_and_opens_no_lot(cast):
    offer = build.offer(cast)

    with refused("A plan opens a sample or a pilot.", "kind"):
        plans.lock(actor=cast.lead, offer=offer, kind="lot")
    offer.purchase = procurement.started(cast)
    with refused("Publish the spec first."):
        plans.propose(offer, "pilot")


def test_joints_are_matched_only_between_the_urdf_and_the_data(cast, empty):
    def confirm(joints):
        plans.confirm_joints(**by_lead(cast, empty), joints=joints, revision=empty.revision)

    with refused("Nothing in the plan has changed."):
        plans.amend(**by_lead(cast, empty), revision=empty.revision, reason="Why not")
    with refused("The plan has no URDF."):
        confirm({})
    plans.amend(**by_lead(cast, empty), revision=empty.revision, reason="It came", urdf=URDF)
    empty.refresh_from_db()
    assert empty.urdf == URDF
    empty.report = {"channels": ["state.0"]}
    empty.save(update_fields=["report"])

    with refused("Match at least one channel"):
        confirm({})
    with refused("no channel named “state.9”"):
        confirm({"state.9": inspection.Joint(joint="elbow")})
    with refused("no moving joint named “knee”"):
        confirm({"state.0": inspection.Joint(joint="knee")})


def test_clips_are_regrouped_by_a_whole_pattern_under_the_spec_in_force(cast, empty):
    given = by_lead(cast, empty) | {"revision": empty.revision, "reason": "Views", "previews": None}

    with refused("needs {episode} and {view}", "grouping"):
        clip_grouping.regroup(**given, grouping="{episode}")
    procurement.amended(cast, empty.purchase)
    with refused("The spec has changed."):
        clip_grouping.regroup(**given, grouping="{episode}_{view}")


def test_an_upload_whose_start_is_lost_or_discarded_takes_no_more(cast, empty):
    batch = batches.start_upload(**by_lead(cast, empty), name="a.zip", size=4)
    send(cast, batch, b"ab")
    batch.sent_file.unlink()

    with refused("The first part of this upload is lost."):
        send(cast, batch, b"cd")
    with refused("Wait until every batch has arrived"):
        review_draws.draw(**by_lead(cast, empty))
    batches.discard(actor=cast.lead, batch=Batch.objects.get())
    with refused("This upload was discarded."):
        send(cast, batch, b"cd")


def test_a_piece_that_cannot_be_written_can_be_sent_again(cast, empty, monkeypatch):
    def fail(*args):
        raise OSError(5, "Input/output error")

    batch = batches.start_upload(**by_lead(cast, empty), name="a.zip", size=2)

    with monkeypatch.context() as patch, refused("a.zip"):
        patch.setattr(batches.storage, "write_at", fail)
        send(cast, batch, b"ab")
    send(cast, batch, b"ab")
    with refused("has already arrived in full."):
        send(cast, batch, b"ab")


def test_a_sheet_needs_rows_of_a_likely_length(cast, pilot):
    heading = "episode_id,duration_s,usable"

    with refused("The sheet holds no episodes."):
        batches.reported_episodes(table(tables.EPISODES, heading))
    with refused("cannot be longer than a day", error=SheetError):
        batches.reported_episodes(table(tables.EPISODES, heading, "a,86401,yes"))
    with refused("The sheet holds no labels."):
        evidence.read_label_audit(pilot, table(tables.LABELS, "item_id,vendor_label,audit_label"))
    with refused("The sheet holds no episodes."):
        review_setup.by_episode(pilot, table(review_sheets.GOLD, "episode_id,usable"))
    with refused("The sheet holds no counts.", error=SheetError):
        yield_tree.counts(table(yield_tree.COLUMNS, "stage,in,out"))
    with refused("“Out” can’t be more than “In”", error=SheetError):
        yield_tree.counts(table(yield_tree.COLUMNS, "stage,in,out", "interaction,1,2"))


@pytest.mark.parametrize(
    ("candidate", "field", "cause"),
    [
        (b" " * 101, "candidate", "over the limit"),
        (b'"\xff"', "candidate", "This file is not valid JSON."),
        (None, "baseline", "the same file as the candidate's"),
    ],
)
def test_evaluations_are_two_readable_files(cast, empty, settings, candidate, field, cause):
    settings.MAX_SHEET_BYTES = 100
    sound = b'{"per_episode": [{"episode_ix": 0, "success": true, "seed": 1}]}'

    with refused(cause, field):
        evidence.add_evaluations(
            **by_lead(cast, empty),
            candidate=ContentFile(candidate or sound),
            baseline=ContentFile(sound),
        )


def test_loader_time_is_removed_once_by_its_author_or_a_lead(cast, empty):
    own, other = (
        evidence.log_loader_time(actor=cast.reviewer, delivery=empty, hours=Decimal(hours))
        for hours in (1, 2)
    )
    leads = evidence.log_loader_time(**by_lead(cast, empty), hours=Decimal(4))

    with refused("Only a lead can remove", error=PermissionDenied):
        evidence.remove_loader_time(actor=cast.reviewer, entry=leads)
    evidence.remove_loader_time(actor=cast.reviewer, entry=own)
    evidence.remove_loader_time(actor=cast.lead, entry=other)
    with refused("This time is already removed."):
        evidence.remove_loader_time(actor=cast.lead, entry=other)
    assert list(empty.loader_times.all()) == [leads]
    assert build.settled(empty).result.metric("loader_days").value == 0.5


def test_a_returned_batch_takes_no_ruling_probe_or_second_return(cast):
    pilot = build.planned(cast, build.offer(cast), pipeline_gates=True)
    file = review_build.sheet(
        "episode_id,duration_s,usable,consent", ["a,60,yes,no", "b,60,yes,no"]
    )
    episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batch = batches.add_sheet(**by_lead(cast, pilot), episodes=episodes, file=file)
    build.settled(pilot)
    returns.return_batch(actor=cast.lead, batch=batch, reason="No consent")
    build.settled(pilot)

    with refused("is already returned."):
        returns.return_batch(actor=cast.lead, batch=batch, reason="No consent")
    with refused("batch was returned, so it never counts."):
        evidence.overrule(
            actor=cast.lead, episode=batch.episodes.first(), usable=True, reason="Good"
        )
    with refused("that is open.", "batch"):
        probe(cast, pilot, batch=batch)


def probe(cast, delivery, **scope):
    file = build.trials_sheet()
    results = trials.from_table(sheet_files.read(file, tables.TRIALS))
    evidence.add_trials(**by_lead(cast, delivery), trials=results, file=file, **scope)


def test_a_probe_has_one_scope(cast, pilot):
    with refused("not of both.", "source"):
        probe(cast, pilot, batch=pilot.batches.get(), source="operator:op_0")


def test_a_ruling_must_change_the_verdict(cast, pilot):
    with refused("This episode already counts as usable."):
        evidence.overrule(
            actor=cast.lead, episode=pilot.episodes.first(), usable=True, reason="Good"
        )


def test_a_report_is_shared_once_and_a_pilot_is_not_accepted(cast, pilot):
    reports.share(**by_lead(cast, pilot))

    with refused("can already read this report."):
        reports.share(**by_lead(cast, pilot))
    with refused("Only a lot is accepted or sent back."):
        lots.decide(actor=cast.lead, lot=pilot, accept=True)


def test_a_lot_is_opened_one_at_a_time_and_keeps_the_contracts_thresholds(cast):
    offer = build.offer(cast)
    build.contract(offer)
    lot = lots.open_lot(actor=cast.lead, offer=offer)
    agreed = lot.plan.thresholds
    looser = agreed.model_copy(update={"usable_yield": Decimal("0.1")})
    plan = lot.plan.model_copy(update={"thresholds": looser, "label_share": Decimal("0.5")})

    with refused("is still waiting for its data."):
        lots.open_lot(actor=cast.lead, offer=offer)
    plans.amend(**by_lead(cast, lot), revision=lot.revision, reason="More labels", plan=plan)

    lot = type(lot).objects.get(pk=lot.pk)
    assert (lot.plan.thresholds, lot.plan.label_share) == (agreed, Decimal("0.5"))


def test_a_verdict_says_whether_the_episode_is_usable(cast):
    pilot = review_build.drawn(cast, review_build.delivered(cast, episodes=6, review_share=1))
    item = review_queue.next_item(cast.reviewer, pilot)

    with refused("Say whether this episode is usable.", "usable"):
        review_verdicts.give(
            actor=cast.reviewer, delivery=pilot, key=item.key, answer=ReviewAnswer()
        )


def test_one_calibration_round_is_open_at_a_time(cast, pilot):
    review_build.second_reviewer(pilot)
    review_build.drawn(cast, pilot)
    review_calibration.call(**by_lead(cast, pilot), episodes=1)

    with refused("is still open."):
        review_calibration.call(**by_lead(cast, pilot), episodes=1)


def test_a_rubric_has_limits_and_gold_keeps_to_its_classes(cast, settings):
    pilot = review_build.delivered(cast, episodes=6, review={"gold_share": "0.1"})
    version = review_setup.ReviewRubric.in_force(pilot.purchase).version
    given = by_lead(cast, pilot) | {"version": version, "reason": "Clearer"}

    with refused("of up to 200 characters each.", "classes"):
        review_setup.amend_rubric(**given, guidance="Look", classes=["x" * 201])
    with refused("guidance would be over the limit"):
        review_setup.amend_rubric(
            **given, guidance="x" * (settings.MAX_TEXT_CHARACTERS + 1), classes=[]
        )
    review_setup.amend_rubric(**given, guidance="Look", classes=["grasp"])
    with refused("The rubric lists no such class.", error=SheetError):
        review_build.with_gold(cast, pilot, ["ep_0,yes,lift"])


def test_counts_are_for_known_stages_and_a_finding_needs_a_note(cast):
    pilot = review_build.delivered(cast, episodes=6, yield_tree=True, pipeline_gates=True)
    given, counted = by_lead(cast, pilot), Count(hits=1, total=2)

    with refused("Choose one of", "earliest_check"):
        stages.count(**given, counts={}, earliest_check="moon")
    with refused("Counts are for these stages"):
        stages.count(**given, counts={"moon": counted})
    with refused("Say what you checked.", "note"):
        stages.attest(**given, condition=min(stages.open_to_findings(pilot)), holds=True, note=" ")
    stages.count(**given, counts={"interaction": counted, "robot_ready": None})
    assert list(stages.StageCount.objects.values_list("stage", flat=True)) == ["interaction"]


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "is not a folder"), ("a\0b", "cannot be read")]
)
def test_a_folder_must_be_there(db, settings, tmp_path, name, cause):
    settings.DELIVERY_ROOTS = [tmp_path]

    with refused(cause, "location"):
        sources.allowed_folder(f"{tmp_path}/{name}")


def test_a_sheet_waits_for_the_one_before(cast, empty):
    def add(first):
        file = build.episodes_sheet(2, 0, first=first)
        episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
        batches.add_sheet(**by_lead(cast, empty), episodes=episodes, file=file)

    add(0)
    Batch.objects.update(state=Batch.State.ARRIVED)

    with refused("The previous sheet is still being read."):
        add(10)


def test_labels_that_are_not_there_cannot_be_audited(cast, empty):
    build.reported(cast, empty, 4, 0)

    with refused("The episodes carry no label or task to audit."):
        review_draws.draw(**by_lead(cast, empty))


def test_a_calibration_round_needs_two_people(cast, empty):
    team.set_roles(actor=cast.lead, purchase=empty.purchase, person=cast.reviewer, roles=["viewer"])

    with refused("A calibration round needs two people."):
        review_calibration.call(**by_lead(cast, empty))
