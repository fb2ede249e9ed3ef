"""What the gates measure on a delivery, and the return of a batch that fails one."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.errors import DomainError
from core.services import sheet_files
from pilots import record
from pilots.rules import review_sheets, tables
from pilots.selectors import review_queue
from pilots.services import batches, returns, review_setup, stages
from sheets import SheetError
from tests.inspection import deliveries
from tests.pilots import build, review_build
from tests.procurement import vendors


def conditions(delivery):
    gates = build.settled(delivery).pipeline_gates
    return {each.key: each for gate in gates for each in gate.conditions}


def with_subtasks(folder, runs):
    """Give every episode the labels `runs`, as pairs of a name and a number of frames."""
    names = list(dict.fromkeys(name for name, _ in runs))
    column = pa.array([names.index(name) for name, frames in runs for _ in range(frames)])
    for path in folder.glob("data/*/*.parquet"):
        pq.write_table(pq.read_table(path).append_column("subtask_index", column), path)
    listed = [{"subtask_index": at, "subtask": name} for at, name in enumerate(names)]
    pq.write_table(pa.Table.from_pylist(listed), folder / "meta/subtasks.parquet")
    info = json.loads((folder / "meta/info.json").read_text())
    info["features"]["subtask_index"] = {"dtype": "int64", "shape": [1]}
    (folder / "meta/info.json").write_text(json.dumps(info))


def test_papers_and_timed_labels_are_measured_and_a_failing_batch_can_come_again(
    cast, web, api, tmp_path
):
    pilot = build.planned(cast, build.offer(cast), pipeline_gates=True, must_run=["structure"])

    def send(name, seed, runs):
        said = {"consent": "yes", "taxonomy_version": "v3"}
        options = {"episodes": 2, "cameras": (), "seed": seed, "labels": lambda n: said}
        with_subtasks(folder := deliveries.delivery(tmp_path / name, **options), runs)
        (folder / "LICENSE").write_text("For training")
        return build.upload(cast, pilot, deliveries.zipped(folder))

    steady = [("grasp the block", 110), ("lift", 10)]
    good = send("good", 0, steady)
    bad = send("bad", 1, [("grasp the block", 100), ("lift", 8), ("move", 2), ("lift", 10)])
    found = conditions(pilot)
    keys = ("consent", "licence", "taxonomy", "grasps", "flicker", "calibration")
    assert [found[key].holds for key in keys] == [True, True, True, True, False, None]
    assert [found[key].measured for key in keys] == [True] * 5 + [False]

    for holds in (False, True):
        stages.attest(
            actor=cast.lead, delivery=pilot, condition="licence", holds=holds, note="Read"
        )
        licence = conditions(pilot)["licence"]
        assert (licence.holds, licence.measured) == (holds, holds)
    with pytest.raises(DomainError, match="is measured"):
        stages.attest(actor=cast.lead, delivery=pilot, condition="flicker", holds=True, note="Fine")

    refused = api(cast.lead).post(f"/api/v1/batches/{good.pk}/return/", {"reason": "Low yield"})
    assert (
        refused.json()["error"]["message"]
        == "Batch 1 has not failed a processing check, so it cannot be returned."
    )
    lead, url = web(cast.lead), f"/batches/{bad.pk}/return/"
    assert url in lead.get(f"/deliveries/{pilot.pk}/pipeline/").text
    lead.post(url, {"reason": "The labels flicker"})
    assert (conditions(pilot)["flicker"].holds, pilot.tally.episodes) == (True, 2)
    [printed] = record.section(pilot.purchase).attempts[0].returns
    assert (printed.batch, printed.gate, printed.seconds) == (2, "delivery", 8)
    vendor = vendors.portal(cast, pilot.offer)
    assert "Returned to review" in vendor.get(f"{vendor.root}deliveries/").text

    send("repaired", 1, steady)
    assert conditions(pilot)["flicker"].holds
    assert (pilot.tally.episodes, pilot.tally.repeats) == (4, 0)

    def pre_label(*rows):
        file = review_build.sheet("episode,batch,class,confidence,start,end", rows)
        table = sheet_files.read(file, review_sheets.PRE_LABELS)
        review_setup.add_pre_labels(actor=cast.lead, delivery=pilot, table=table, file=file)

    with pytest.raises(SheetError, match="The end comes before the start"):
        pre_label("0,3,grasp,90%,2,1")
    pre_label("0,3,reach,90%,0,9", "0,3,grasp,60%,9,10")
    grasps = conditions(pilot)["grasps"]
    assert (grasps.holds, grasps.batches) == (False, (3,))


def test_a_returned_batch_takes_its_part_of_the_review_with_it(cast):
    pilot = review_build.delivered(cast, episodes=8, pipeline_gates=True, label_share=0)
    rows = [f"late_{n},60,yes,op_9,{'no' if n else 'yes'}" for n in range(8)]
    file = review_build.sheet("episode_id,duration_s,usable,operator,consent", rows)
    episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batch = batches.add_sheet(actor=cast.lead, delivery=pilot, episodes=episodes, file=file)
    consent = conditions(pilot)["consent"]
    assert consent.grounds == "Batch 2: it is missing or denied for 7 of 8 episodes."

    def judge(episode):
        return episode.batch == batch and {"usable": False}

    review_build.reviewed(cast, pilot, judge)
    assert pilot.result.metric("yield").value == 0.5
    returns.return_batch(actor=cast.lead, batch=batch, reason="No consent")
    assert build.settled(pilot).result.metric("yield").value == 1
    assert (review_queue.sample(pilot).count(), pilot.tally.losses) == (4, ())
    assert conditions(pilot)["consent"].holds is None


def test_a_corrected_sheet_counts_once_the_one_that_it_repeats_is_returned(cast):
    pilot = build.planned(cast, build.offer(cast), pipeline_gates=True)

    def send(*rows):
        file = review_build.sheet("episode_id,duration_s,usable,consent", rows)
        episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
        batch = batches.add_sheet(actor=cast.lead, delivery=pilot, episodes=episodes, file=file)
        build.settled(pilot)
        return batch

    bad = send("a,60,yes,pending", "b,60,yes,pending", "c,60,yes,pending")
    send("a,60,yes,yes", "b,60,no,yes", "c,60,,yes")
    send("a,60,no,yes")
    returns.return_batch(actor=cast.lead, batch=bad, reason="No consent")

    statuses = list(pilot.episodes.kept().values_list("status", flat=True))
    assert statuses == ["usable", "rejected", "unverified", "repeat"]
    assert (build.settled(pilot).tally.episodes, pilot.tally.repeats) == (3, 1)
