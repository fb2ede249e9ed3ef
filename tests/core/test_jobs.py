from datetime import timedelta

import pytest
from django.db import InterfaceError, transaction
from django.utils import timezone
from kombu.exceptions import OperationalError

from core.errors import DomainError
from core.models import Job
from core.services import jobs, runs
from tengate.celery import app
from tests.procurement import build

pytestmark = pytest.mark.django_db


@pytest.fixture
def woken(monkeypatch):
    """The ids of the jobs for which the broker was asked to wake a worker."""
    ids = []
    monkeypatch.setattr(app, "send_task", lambda task, args, **options: ids.extend(args))
    return ids


def enqueue(**options):
    return jobs.enqueue(task="example", label="Reading the delivery", args={}, **options)


def age(job, field):
    Job.objects.filter(pk=job.pk).update(**{field: timezone.now() - timedelta(minutes=2)})


def state(job):
    job.refresh_from_db()
    return job.state


def test_a_worker_is_woken_only_once_the_change_has_committed(transactional_db, woken):
    with transaction.atomic():
        enqueue()
        transaction.set_rollback(True)
    with transaction.atomic():
        job = enqueue()
        assert woken == []

    assert woken == [job.pk]
    assert list(Job.objects.all()) == [job]


def test_a_broker_that_is_down_loses_no_job(transactional_db, monkeypatch, woken):
    def refuse(*args, **options):
        raise OperationalError("Connection refused")

    with monkeypatch.context() as patch:
        patch.setattr(app, "send_task", refuse)
        job = enqueue()
    jobs.sweep()
    assert woken == []

    age(job, "woken_at")
    jobs.sweep()

    assert woken == [job.pk]


def test_a_task_delivered_twice_runs_once():
    job, calls = enqueue(), []

    runs.execute(job.pk, calls.append)
    runs.execute(job.pk, calls.append)

    assert len(calls) == 1
    assert state(job) == "done"


def test_a_worker_that_was_given_up_on_can_no_longer_write(woken):
    job = enqueue()
    old = runs.claim(job.pk)
    age(job, "heartbeat_at")
    jobs.sweep()
    new = runs.claim(job.pk)

    with pytest.raises(runs.Superseded), old.fenced():
        pytest.fail("The old attempt got in")
    with pytest.raises(runs.Superseded):
        old.progress(9, 10)
    new.progress(1, 10, "Episode 1 of 10")

    assert woken == [job.pk]
    assert (state(job), job.attempt, job.done) == ("running", 2, 1)


def test_a_job_that_keeps_killing_its_worker_fails_in_the_end(woken):
    job, states = enqueue(), []
    for _ in range(3):
        runs.claim(job.pk)
        age(job, "heartbeat_at")
        jobs.sweep()
        states.append(state(job))

    assert states == ["queued", "queued", "failed"]
    assert job.error.startswith("The worker stopped 3 times")


def test_a_job_that_waits_behind_a_running_one_is_not_woken_again(woken):
    running = enqueue()
    age(running, "woken_at")
    runs.claim(running.pk)
    age(enqueue(), "woken_at")
    other_queue = enqueue(queue=Job.Queue.INSPECTION)
    age(other_queue, "woken_at")

    jobs.sweep()

    assert woken == [other_queue.pk]


def test_a_job_that_a_later_one_has_passed_is_woken_again(woken):
    passed = enqueue()
    age(passed, "woken_at")
    runs.claim(enqueue().pk)

    jobs.sweep()

    assert woken == [passed.pk]


def test_a_job_that_loses_the_database_is_tried_again_but_not_for_ever(woken):
    def work(run):
        raise InterfaceError("the connection is closed")

    job = enqueue()
    runs.execute(job.pk, work)
    jobs.sweep()
    assert (state(job), woken) == ("queued", [])
    age(job, "woken_at")
    jobs.sweep()
    assert woken == [job.pk]

    for _ in range(9):
        runs.execute(job.pk, work)

    assert (state(job), job.error) == ("failed", "The database stopped answering.")


def test_a_retry_by_hand_gets_as_many_attempts_and_as_short_pauses_as_a_new_job(woken):
    def work(run):
        raise runs.Postponed("The mail server is down.", attempts=3)

    def attempt():
        runs.execute(job.pk, work)
        return state(job)

    job = enqueue()
    assert [attempt() for _ in range(3)] == ["queued", "queued", "failed"]
    Job.objects.update(created_at=timezone.now() - timedelta(days=3))

    jobs.retry(job)

    assert [attempt() for _ in range(3)] == ["queued", "queued", "failed"]
    assert job.woken_at < timezone.now() + timedelta(minutes=1)


def test_a_cancelled_job_stops_at_its_next_report():
    job, reached = enqueue(), []

    def work(run):
        jobs.cancel(Job.objects.all())
        run.progress(1, 2)
        reached.append("the end")

    runs.execute(job.pk, work)

    assert (state(job), reached) == ("cancelled", [])


def test_a_failure_keeps_its_cause_and_a_lead_can_try_again(cast, web, api):
    def work(run):
        raise DomainError("The archive is cut short.")

    job = enqueue(chain_id=build.started(cast).chain_id)
    assert "Waiting for a worker" in web(cast.viewer).get(f"/jobs/{job.pk}/").text
    runs.execute(job.pk, work)

    assert web(cast.viewer).get(f"/jobs/{job.pk}/")["HX-Refresh"] == "true"
    seen = api(cast.viewer).get(f"/api/v1/jobs/{job.pk}/").json()
    assert (seen["state"], seen["error"]) == ("failed", "The archive is cut short.")
    web(cast.lead).post(f"/jobs/{job.pk}/retry/")
    assert (state(job), job.error) == ("queued", "")
    assert api(cast.lead).post(f"/api/v1/jobs/{job.pk}/retry/").status_code == 400


def test_an_unforeseen_error_fails_the_job_with_its_name():
    job = enqueue()

    runs.execute(job.pk, lambda run: {}["frames"])

    assert (state(job), job.error) == ("failed", "KeyError: 'frames'")
