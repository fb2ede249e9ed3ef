from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from core.models import Job, User
from core.services import jobs, runs
from tengate.demo import clock


def days_old(moment):
    return round((datetime.now(UTC) - moment) / timedelta(days=1), 2)


def test_what_is_made_while_the_clock_is_set_back_is_dated_then():
    with clock.adjustable():
        clock.days_ago(30)
        made = User().created_at
        shown = timezone.template_localtime(made, use_tz=True)

    assert days_old(made) == 30
    assert shown.tzinfo == timezone.get_current_timezone()
    assert days_old(timezone.now()) == 0


def test_the_clock_cannot_be_set_back_outside_the_demo():
    clock.days_ago(30)

    assert days_old(timezone.now()) == 0


@pytest.mark.django_db
def test_a_server_does_not_take_the_demos_jobs_for_lost():
    with clock.adjustable():
        clock.days_ago(30)
        running = jobs.enqueue(task="example", label="Example", args={})
        waiting = jobs.enqueue(task="example", label="Example", args={}, queue=Job.Queue.INSPECTION)
        runs.claim(running.pk)
    before = list(Job.objects.values())

    jobs.sweep()

    assert list(Job.objects.values()) == before
    assert days_old(waiting.created_at) == 30
