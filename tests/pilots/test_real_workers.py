import json

import psutil

from tests.inspection import deliveries
from tests.servers import wait_for

SET_UP = """
import json
from core.services import tokens
from tests import cast as people
from tests.pilots import build
cast = people.create()
pilot = build.planned(cast, build.offer(cast))
sample = build.planned(cast, pilot.offer, kind="sample")
print(json.dumps([tokens.create(actor=cast.lead, name="Tests", days=1), pilot.pk, sample.pk]))
"""
WAKE_EVERY_JOB_AGAIN = """
from core.models import Job
from tengate.celery import app
for job in Job.objects.filter(queue="inspection"):
    app.send_task(job.task, args=[job.pk], queue=job.queue)
print(sum(job.losses for job in Job.objects.all()))
"""


def decoding_worker(site):
    """The pool process that has a decoder running, if one has."""
    parent, *others = site.processes("inspection")
    try:
        return next((p for p in others if p.ppid() == parent.pid and p.children()), None)
    except psutil.NoSuchProcess:
        return None


def test_a_killed_worker_and_a_task_delivered_twice_change_no_total(workspace, tmp_path):
    folder = deliveries.delivery(tmp_path / "in" / "pilot", episodes=9, faults={2: "frozen"})
    workspace.env["TENGATE_DELIVERY_ROOTS"] = str(folder.parent)
    workspace.env["TENGATE_JOB_HEARTBEAT_SECONDS"] = "0.7"
    with workspace.serve() as site:
        token, disturbed, undisturbed = json.loads(workspace.python(SET_UP))

        def call(pk, path="", body=None):
            url = f"/api/v1/deliveries/{pk}/{path}"
            status, reply = site.request("POST" if body else "GET", url, token=token, body=body)
            assert status in (200, 201), reply
            return reply

        def totals(pk):
            wait_for(lambda: call(pk, "inspection/")["state"] != "running", "the inspection")
            found = call(pk)
            assert not found["is_inspecting"], call(pk, "inspection/")
            return found["inputs"]["durations"], found["tally"], found["report"]

        call(disturbed, "locations/", {"location": str(folder)})
        wait_for(lambda: decoding_worker(site), "a decoder").kill()
        call(undisturbed, "locations/", {"location": str(folder)})
        wait_for(lambda: call(disturbed, "inspection/")["video"]["done"] == 9, "the lost chunk")
        assert int(workspace.python(WAKE_EVERY_JOB_AGAIN)) >= 1

        expected = totals(undisturbed)
        assert expected[0] == {"total_s": "36", "usable_s": "32", "unverified_s": "0"}
        assert totals(disturbed) == expected
