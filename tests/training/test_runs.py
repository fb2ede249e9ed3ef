"""Training runs, with a small real command."""

import io
import json
import re
import sys
import tarfile
from decimal import Decimal

import psutil
import pytest

from core.models import Entry, Job
from core.services import jobs
from pilots.selectors import orders
from pilots.services import lots
from tests.inspection import deliveries
from tests.pilots import build
from tests.pilots.test_lots import awarded
from tests.pilots.test_real_workers import this_database
from tests.servers import wait_for
from tests.system.test_serve import gone
from tests.training.runners import STAND_IN, own_episodes, register, run_scene
from training.models import TrainingRun
from training.rules import run_log
from training.services import run_process, runs, withdrawals


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.RUNNERS_FILE = tmp_path / "runners.yaml"


def filled(cast, delivery, episodes, seed=0):
    return build.inspected(cast, delivery, episodes=episodes, frames=60, seed=seed)


def finished(**arguments):
    run = runs.start(**arguments)
    jobs.run_queued_here()
    return TrainingRun.objects.get(pk=run.pk)


def body(response):
    return b"".join(response.streaming_content)


def test_each_lot_is_compared_with_those_before_it(cast, api, web, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("TENGATE_SECRET_KEY", "a secret")
    register(settings.RUNNERS_FILE, works={"environment": {"MUJOCO_GL": "egl"}})
    offer, lead = build.offer(cast), api(cast.lead)
    build.passed(cast, offer)
    offer = awarded(cast, offer)
    first, second = (
        filled(cast, lots.open_lot(actor=cast.lead, offer=offer), 2, seed) for seed in (0, 10)
    )
    for lot in (first, second):
        lots.decide(actor=cast.lead, lot=build.settled(lot), accept=True, reason="Agreed")
    before = (second.verdict, orders.account(second))
    own = own_episodes(cast, offer.purchase, tmp_path / "own", "Ours; $(typed)")

    def start(lot, **given):
        url = f"/api/v1/deliveries/{lot.pk}/training-runs/"
        return lead.post(url, {"runner": "works"} | given, format="json")

    assert "needs something to train on" in start(first).text
    assert "has registered" in start(second, runner="sh").text
    assert "A valid integer is required" in start(second, seed="1 --typed").text
    assert "added to this purchase" in start(second, own_episodes=own.pk + 1).text
    start(first, own_episodes=own.pk, seed=7)
    url = f"/api/v1/training-runs/{start(second, own_episodes=own.pk, seed=7).json()['id']}/"
    assert "has not finished" in start(second).text
    jobs.run_queued_here()

    run = lead.get(url).json()
    assert (run["job"]["error"], run["not_imported"], run["earlier_lots"]) == ("", "", [first.pk])
    assert [run["provenance"][arm]["episodes"] for arm in ("baseline", "candidate")] == [4, 6]
    trials = second.trial_sets.get()
    paired = {"both": 4, "candidate_only": 2, "baseline_only": 0, "neither": 4}
    assert (trials.pk, trials.content["overall"]) == (run["trials"], paired)
    assert trials.link.endswith(f"/training-runs/{run['id']}/")
    second.refresh_from_db()
    assert (second.verdict, orders.account(second)) == before
    hashes = {each["kind"]: each["file"]["sha256"] for each in run["files"]}
    assert (len(hashes), hashes["trials"]) == (5, trials.file.sha256)
    entry = Entry.objects.filter(action="training_run.finished").last()
    assert entry.content["data"]["files"] == hashes

    checkpoint = body(lead.get(f"{url}files/candidate-checkpoint/"))
    with tarfile.open(fileobj=io.BytesIO(checkpoint)) as tar:
        assert tar.extractfile("candidate/weights").read() == b"6 episodes, seed 7"
    log = body(lead.get(f"{url}files/log/")).decode()
    assert "typed" not in log
    seen = json.loads(log)["environment"]
    assert (seen["MUJOCO_GL"], seen["HF_HUB_OFFLINE"]) == ("egl", "1")
    added = {"PATH", "PYTHONUNBUFFERED", "HF_HUB_OFFLINE", "MUJOCO_GL", "LC_CTYPE"}
    assert set(seen) <= {*run_process.INHERITED, *added}
    assert list((settings.DATA_DIR / "training-runs").iterdir()) == []
    assert "already finished" in lead.post(f"{url}stop/").text
    page = web(cast.viewer).get(f"/deliveries/{second.pk}/training-runs/").text
    for words in ("20% → 40%", "40% → 60%", "“Ours; $(typed)” and lot 1"):
        assert words in page
    assert "MUJOCO_GL" not in page


def test_a_run_says_what_went_wrong_and_keeps_what_was_trained(cast, web, settings, tmp_path):
    pilot, pages = filled(cast, build.planned(cast, build.offer(cast)), 2), web(cast.lead)
    tab = f"/deliveries/{pilot.pk}/training-runs/"
    assert "needs to register a runner" in pages.get(tab).text
    settings.RUNNERS_FILE.write_text("runners:\n  act:\n    title: ACT\n    command: train it")
    assert "Line 4, command: Input should be a valid list" in web(cast.admin).get("/runners/").text
    absent = {"command": [str(tmp_path / "absent")]}
    register(settings.RUNNERS_FILE, absent=absent, hangs={"time_limit_minutes": 0.002})
    own = own_episodes(cast, pilot.purchase, tmp_path / "own")

    def outcome(runner, own=own):
        run = finished(actor=cast.lead, delivery=pilot, runner=runner, own_episodes=own)
        return pages.get(run.get_absolute_url()).text

    page = outcome("fails")
    assert "exit code 1" in page
    assert "&lt;b&gt;CUDA&lt;/b&gt; is out of memory" in page
    assert "could not be started: No such file" in outcome("absent")
    assert "its time limit of 0.002 minutes" in outcome("hangs")
    assert "without writing trials.csv" in outcome("idles")
    page = outcome("errs")
    assert "Each trial needs a pair" in page
    assert "Candidate checkpoint" in page
    assert "try them on your robot" in outcome("only_trains")
    other = own_episodes(cast, pilot.purchase, tmp_path / "other", "Other", cameras=("side",))
    assert "which differ in cameras" in outcome("works", other)
    same = own_episodes(cast, pilot.purchase, tmp_path / "same", "Same", seed=0)
    assert "adds no episode that the baseline lacks" in outcome("works", same)
    assert not pilot.trial_sets.exists()

    waiting = runs.start(actor=cast.lead, delivery=pilot, runner="works", own_episodes=own)
    more = deliveries.delivery(tmp_path / "more", episodes=1, frames=60, seed=30)
    build.upload(cast, pilot, deliveries.zipped(more))
    jobs.run_queued_here()
    waiting.job.refresh_from_db()
    assert (waiting.job.state, waiting.job.error) == ("queued", "Pilot 1 is being inspected.")


def test_trials_count_for_a_pilot_unless_a_batch_came_meanwhile(
    cast, settings, tmp_path, monkeypatch
):
    register(settings.RUNNERS_FILE)
    pilot = filled(cast, build.planned(cast, build.offer(cast), trials_per_policy=10), 3)
    own = own_episodes(cast, pilot.purchase, tmp_path / "own")
    given = {"actor": cast.lead, "delivery": pilot, "runner": "works", "own_episodes": own}
    first = finished(**given)
    pilot.refresh_from_db()
    assert pilot.result.metric("policy_delta").value == Decimal("0.3")
    execute = run_process.execute

    def with_another_batch(*arguments, **options):
        filled(cast, pilot, 2, seed=20)
        return execute(*arguments, **options)

    monkeypatch.setattr(run_process, "execute", with_another_batch)
    second = finished(**given, seed=2)

    assert "Batch 2 came during the run" in second.not_imported
    assert (pilot.trial_sets.get(), second.files.count()) == (first.trials, 5)


def test_checkpoints_outlast_a_failed_evaluation_until_a_retry_replaces_them(
    cast, web, settings, tmp_path
):
    register(settings.RUNNERS_FILE)
    pilot = filled(cast, build.planned(cast, build.offer(cast)), 2)
    pages = web(cast.lead)
    start = f"/deliveries/{pilot.pk}/training-runs/new/"
    assert "Add your own episodes first" in pages.get(start).text
    own = own_episodes(cast, pilot.purchase, tmp_path / "own")
    assert "Start the run" in pages.get(start).text

    run = finished(actor=cast.lead, delivery=pilot, runner="fails_late", own_episodes=own)

    page = pages.get(run.get_absolute_url()).text
    assert ("exit code 1" in page, "They may be incomplete" in page) == (True, True)
    assert (run.finished_at, run.trials, run.files.count()) == (None, None, 4)
    checkpoint = body(pages.get(f"{run.get_absolute_url()}files/candidate-checkpoint/"))
    assert b"4 episodes, seed 1000" in checkpoint
    assert len(Entry.objects.get(action="training_run.failed").content["data"]["files"]) == 4

    register(
        settings.RUNNERS_FILE, fails_late={"command": [sys.executable, str(STAND_IN), "works"]}
    )
    jobs.retry(run.job)
    jobs.run_queued_here()
    run.refresh_from_db()
    assert (run.trials, run.files.count()) == (pilot.trial_sets.get(), 5)


def test_a_withdrawal_names_the_runs_that_trained_on_its_episodes(
    cast, api, web, settings, tmp_path
):
    register(settings.RUNNERS_FILE)
    pilot = build.planned(cast, build.offer(cast))
    build.inspected(
        cast, pilot, episodes=3, frames=60, labels=lambda n: {"operator": f"Operator {n}"}
    )
    own, pages = own_episodes(cast, pilot.purchase, tmp_path / "own"), web(cast.lead)
    given = {"actor": cast.lead, "delivery": pilot, "runner": "works", "own_episodes": own}
    before = finished(**given)
    withdrawal = withdrawals.withdraw(
        actor=cast.lead, offer=pilot.offer, by="operator", name="Operator 1", reason="A mail"
    )
    during = finished(**given)

    def named():
        return api(cast.lead).get(f"/api/v1{withdrawal.get_absolute_url()}").json()["training_runs"]

    def warns(run):
        return "consent was later withdrawn" in pages.get(run.get_absolute_url()).text

    assert [run.provenance.candidate.episodes for run in (before, during)] == [5, 4]
    assert (named(), warns(before), warns(during)) == ([before.pk], True, False)
    assert before.get_absolute_url() in pages.get(withdrawal.get_absolute_url()).text
    assert str(withdrawal) == "Operator 1"
    activity = f"/purchases/{pilot.purchase.pk}/activity/"
    found = pages.get(activity, {"topic": "Training and consent"}).text
    assert ("started training run 2" in found, "consent was withdrawn" in found) == (True, True)

    withdrawals.lift(actor=cast.lead, withdrawal=withdrawal, reason="Given again")
    after = finished(**given)
    assert (named(), warns(before)) == ([before.pk, after.pk], False)


def test_the_page_opens_for_a_run_without_a_baseline(cast, web, settings):
    settings.DATA_DIR.mkdir()
    pilot = build.planned(cast, build.offer(cast))
    run_scene(cast, {"delivery_id": pilot.pk})

    assert "Not recorded" in web(cast.lead).get(f"/deliveries/{pilot.pk}/training-runs/").text


def processes_in(log):
    found = re.search(r"processes (\d+) (\d+)\n", log)
    return found and [psutil.Process(int(pid)) for pid in found.groups()]


def test_the_time_limit_ends_a_command_that_ignores_signals_and_all_that_it_started(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(run_process, "GRACE_SECONDS", 0.1)
    log, started = run_log.RunLog(), []

    def on_output(output):
        log.add(output)
        started[:] = started or processes_in(log.text) or []

    with pytest.raises(run_process.OutOfTime):
        run_process.execute(
            ["sh", "-c", "trap '' TERM; sleep 300 & echo processes $$ $!; wait"],
            folder=tmp_path,
            variables={},
            seconds=1,
            on_output=on_output,
            on_tick=lambda: None,
        )

    assert len(started) == 2
    assert gone(started)


def test_a_real_worker_shows_progress_and_leaves_nothing_when_killed_or_stopped(
    transactional_db, cast, workspace, settings, tmp_path
):
    settings.DATA_DIR = workspace.folder / "data"
    settings.MEDIA_ROOT = settings.DATA_DIR / "files"
    pilot = filled(cast, build.planned(cast, build.offer(cast)), 2)
    own = own_episodes(cast, pilot.purchase, tmp_path / "own")
    workspace.env["TENGATE_RUNNERS_FILE"] = str(register(settings.RUNNERS_FILE))
    workspace.env["DATABASE_URL"] = this_database()
    workspace.env["TENGATE_JOB_HEARTBEAT_SECONDS"] = "0.7"
    given = {"actor": cast.lead, "delivery": pilot, "own_episodes": own}

    def running(run, other_than=None):
        def found():
            run.refresh_from_db()
            assert run.job.is_pending, run.job.error
            is_new = run.log != other_than and run.job.note == "Training the baseline"
            return is_new and processes_in(run.log)

        return wait_for(found, "the command")

    with workspace.serve() as site:
        run = runs.start(runner="hangs", **given)
        first = running(run)
        assert (run.job.queue, run.job.done, run.job.total) == ("probe", 1, 4)
        first[0].parent().kill()
        assert gone(first)
        second = running(run, other_than=run.log)
        runs.stop(actor=cast.lead, run=run)
        assert gone(second)

        run = runs.start(runner="works", **given)
        wait_for(lambda: not Job.objects.get(pk=run.job_id).is_pending, "the run")
        run.refresh_from_db()
        assert (run.job.error, run.trials.content["overall"]["candidate_only"]) == ("", 2)
        assert list((workspace.folder / "data/training-runs").iterdir()) == []
        assert "Traceback" not in site.log.read_text()


def test_a_log_is_plain_text_of_a_bounded_size():
    log = run_log.RunLog()
    for piece in (b"10%\r90%\r\n\x1b[1mcaf\xc3", b"\xa9\x00\x1b[0m\nprogress: 9/4 Done\n\xff"):
        log.add(piece)
    assert (log.text, log.progress) == ("90%\ncafé\n�", (4, 4, "Done"))

    log.add(b"line\n" * run_log.MOST_CHARACTERS + b"last")
    assert len(log.text) == len(run_log.CUT) + run_log.MOST_CHARACTERS
    assert log.text.endswith("line\nlast")
