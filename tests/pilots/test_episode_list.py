"""The list's filters and warnings, and the order of an episode's checks."""

import json
from importlib import import_module
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from pilots.exports import vendor_report
from pilots.rules import timeline
from pilots.rules.plan import CHECKS
from pilots.rules.plots import Band
from pilots.rules.tally import ESTIMATED, OTHERS
from pilots.selectors import episode_findings, episode_rows, episodes
from pilots.services import appeals, evidence, reports, results
from tests.inspection import deliveries
from tests.inspection.pauses import paused
from tests.pilots import build, review_build


def stutters(take):
    """Every fourth frame repeats the one before it."""
    for clip in take.pictures.values():
        clip[3::4] = clip[2::4]


def faulty(cast, **plan):
    """Episode 1 is frozen, 2 repeats frames, and 3 has a gap that the plan does not enforce."""
    pilot = build.planned(cast, build.offer(cast), **{"enforced": ["camera"]} | plan)
    return build.inspected(cast, pilot, episodes=4, faults={1: "frozen", 2: stutters, 3: "gap"})


def found(cast, delivery, **filters):
    return [each.index for each in episodes.episodes(cast.viewer, delivery, filters)]


def test_warnings_show_in_both_views_on_the_episode_and_in_the_api(cast, web, api):
    pilot = faulty(cast)
    lead, path = web(cast.lead), f"/deliveries/{pilot.pk}/episodes/"
    _, frozen, stuttering, _ = pilot.episodes.all()

    for view, element in (("sheet", "contact-sheet"), ("table", "episode-table")):
        page = lead.get(path, {"view": view, "warning": "camera"})
        assert [row.episode for row in page.context["rows"]] == [stuttering]
        for words in (element, "Usable, 1 warning", "<strong>Camera</strong> front repeats"):
            assert words in page.text
    assert "Usable, 1 warning" in lead.get(stuttering.get_absolute_url()).text
    rows = api(cast.viewer).get(f"/api/v1{path}").json()["results"]
    warned = [[each["check"] for each in row["warnings"]] for row in rows]
    assert (warned[0], warned[2], warned[3][0]) == ([], ["camera"], "timestamps")
    assert "camera" not in warned[1]
    assert found(cast, pilot, warning="any") == [at for at, names in enumerate(warned) if names]

    evidence.overrule(actor=cast.lead, episode=frozen, usable=True, reason="The arm is out of view")
    assert found(cast, pilot, warning="camera") == [1, 2]
    assert found(cast, pilot, warning="nonsense") == found(cast, pilot, idle="nonsense") == []


def test_each_loss_leads_to_as_many_episodes_as_it_counts(cast, web, monkeypatch):
    monkeypatch.setattr(results, "MOST_SLICES", 3)
    causes = ["blur"] * 4 + [""] * 3 + ["dark"] * 2 + ["glare", "smoke"]
    rows = [f"ep_{n},{60 - n},no,{cause},pick" for n, cause in enumerate(causes)]
    pilot = build.planned(cast, build.offer(cast))
    pilot = build.from_rows(cast, pilot, [*rows, "good,60,yes,,pick"])
    viewer, path = web(cast.viewer), f"/deliveries/{pilot.pk}/episodes/"

    counted = {loss.cause or episodes.NO_CAUSE: loss.episodes for loss in pilot.tally.losses}

    assert counted == {"blur": 4, episodes.NO_CAUSE: 3, "dark": 2, OTHERS: 2}
    for cause, number in counted.items():
        assert len(viewer.get(path, {"cause": cause}).context["rows"]) == number
    assert found(cast, pilot, outcome="usable") == [11]
    assert '<option value="glare" selected>' in viewer.get(path, {"cause": "glare"}).text


def test_idle_time_and_unverified_hours_can_be_found(cast):
    pilot = build.planned(cast, build.offer(cast), max_pause_s=2, must_run=["camera"])
    faults = {1: paused(60, 150), 3: paused(0, 240)}
    pilot = build.inspected(cast, pilot, frames=240, cameras=(), faults=faults)

    first = episode_rows.of_delivery(pilot.episodes.all(), is_blind=False)[0]
    assert first.issues[0] == ("Not checked:", "Camera")
    assert found(cast, pilot, idle="25") == [1, 3]
    assert found(cast, pilot, idle="50") == [3]
    assert found(cast, pilot, idle="long") == [1]
    assert {1, 3} <= set(found(cast, pilot, idle="any"))
    assert {loss.cause: found(cast, pilot, cause=loss.cause) for loss in pilot.tally.losses} == {
        "idle": [1, 3],
        "(unverified)": [0, 1, 2, 4],
    }


def test_the_estimated_loss_leads_to_the_episodes_that_nobody_reviewed(cast):
    pilot = review_build.delivered(cast)
    reviewed = review_build.work(
        cast.reviewer, review_build.drawn(cast, pilot), lambda each: {"usable": each.index % 2 == 0}
    )

    seen = {item.episode.index for item in reviewed if item.asks_usable}
    assert found(cast, pilot, cause=ESTIMATED) == sorted(set(range(40)) - seen)


def with_another_task(folder):
    """Makes the metadata check quote “Fold the towel”. Returns the task that the episodes list."""
    tasks = folder / "meta" / "tasks.jsonl"
    listed = json.loads(tasks.read_text().splitlines()[0])["task"]
    written = [{"task_index": 0, "task": "Fold the towel"}, {"task_index": 1, "task": listed}]
    tasks.write_text("\n".join(map(json.dumps, written)))
    return listed


def test_no_view_tells_a_blind_auditor_a_task_not_even_in_a_warning(cast, web, api, tmp_path):
    folder = deliveries.delivery(tmp_path / "batch", episodes=2)
    listed = with_another_task(folder)
    pilot = build.planned(cast, build.offer(cast), review_share=1, label_share=1)
    build.upload(cast, pilot, deliveries.zipped(folder))
    path = f"/deliveries/{build.settled(pilot).pk}/episodes/"
    one = pilot.episodes.first().get_absolute_url()

    def texts(person):
        pages = [web(person).get(each).text for each in (path, f"{path}?view=table", one)]
        return pages + [api(person).get(f"/api/v1{each}").text for each in (path, one)]

    assert all("Fold the towel" in text for text in texts(cast.viewer))
    for text in [*texts(cast.lead), web(cast.lead).get(f"{path}rulings/?all=1&usable=no").text]:
        assert episode_findings.WITHHELD in text
        assert "Fold the towel" not in text
        assert listed not in text


def test_no_rejection_or_appeal_tells_a_blind_auditor_a_task(cast, web, api, tmp_path):
    """Both rejected episodes have the wrong task, and the metadata check itself rejects one."""
    folder = deliveries.delivery(tmp_path / "batch", episodes=3, faults={0: "frozen"})
    listed = with_another_task(folder)
    [path] = folder.rglob("episode_000001.parquet")
    rows = pq.read_table(path)
    at = rows.column_names.index("episode_index")
    pq.write_table(rows.set_column(at, "episode_index", pa.array([0] * len(rows))), path)
    pilot = build.planned(cast, build.offer(cast), review_share=1, label_share=1)
    build.upload(cast, pilot, deliveries.zipped(folder))
    pilot = reports.share(actor=cast.lead, delivery=build.settled(pilot))
    frozen, misnumbered, _ = pilot.episodes.all()
    assert (frozen.cause, misnumbered.cause) == ("camera", "metadata")
    assert "Fold the towel" in frozen.reading.findings["metadata"]["reason"]
    keys = [frozen.pk, misnumbered.pk]
    appeals.appeal(actor=cast.lead, delivery=pilot, episodes=keys, reason="They are fine")

    lead, root = web(cast.lead), f"/api/v1/deliveries/{pilot.pk}"
    assert episode_findings.WITHHELD in lead.get(frozen.get_absolute_url()).text
    pages = [reverse(name, args=[pilot.pk]) for name in ("appeals", "appeal_enter")]
    texts = [lead.get(each).text for each in pages]
    texts.append("".join(lead.get(reverse("episode_appeal", args=[pk])).text for pk in keys))
    texts += [api(cast.lead).get(f"{root}/{end}/").text for end in ("appeals", "appeals/episodes")]
    for text in [*texts, str(list(vendor_report.rejections(pilot)))]:
        assert "have episode_index 0" in text
        assert "Fold the towel" not in text
        assert listed not in text


def test_the_warning_filter_agrees_with_the_findings_also_after_an_upgrade(cast):
    pilot = faulty(cast)
    warned = {
        row.episode.index: {each.check for each in row.warnings}
        for row in episode_rows.of_delivery(pilot.episodes.all(), is_blind=False)
    }
    expected = {check: [at for at in warned if check in warned[at]] for check in CHECKS}
    expected["any"] = [at for at in warned if warned[at]]
    assert (2 in expected["camera"], 1 in expected["camera"]) == (True, False)
    assert {check: found(cast, pilot, warning=check) for check in expected} == expected

    judged = list(pilot.episodes.values_list("flagged"))
    pilot.episodes.update(flagged="")
    migration = import_module("pilots.migrations.0013_flagged_checks")
    migration.copy_from_readings(apps, SimpleNamespace(connection=connection))
    assert list(pilot.episodes.values_list("flagged")) == judged


@pytest.mark.parametrize("view", ["sheet", "table"])
def test_the_queries_do_not_grow_with_the_page(cast, web, view):
    counts = []
    for size in (2, 5):
        pilot = build.inspected(cast, build.planned(cast, build.offer(cast)), episodes=size)
        lead, path = web(cast.lead), f"/deliveries/{pilot.pk}/episodes/?view={view}"
        lead.get(path)
        with CaptureQueriesContext(connection) as queries:
            assert len(lead.get(path).context["rows"]) == size
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_failures_come_before_warnings_and_those_before_the_rest():
    outcomes = {"structure": "pass", "camera": "warn", "gripper": "not_checked", "idle": "fail"}
    findings = {key: {"outcome": it, "reason": "", "frames": []} for key, it in outcomes.items()}

    ordered = [each.check for each in episode_findings.worst_first(findings)]

    assert ordered == ["idle", "camera", "gripper", "structure"]


def test_marks_that_touch_become_one_and_failures_get_the_first_lane():
    bands = [
        Band("camera", "warn", "0.0", "30.0", 0, 3),
        Band("camera", "warn", "10.0", "3.0", 1, 1),
        Band("gripper", "fail", "20.0", "3.0", 2, 2),
        Band("camera", "warn", "30.0", "10.0", 3, 4),
        Band("camera", "warn", "90.0", "3.0", 9, 9),
    ]

    gripper, camera = timeline.lanes(bands)

    assert gripper.marks == [bands[2]]
    assert camera.marks == [Band("camera", "warn", "0.0", "40.0", 0, 4), bands[4]]
