import os

import psutil
from django.db import connection

from core.models import Job
from core.services import tokens
from pilots.selectors import inspection_status
from tests.inspection import deliveries
from tests.pilots import build
from tests.servers import wait_for

WAKE_EVERY_JOB_AGAIN = """
from core.models import Job
from tengate.celery import app
for job in Job.objects.filter(queue="inspection"):
    app.send_task(job.task, args=[job.pk], queue=job.queue)
"""


def decoding_worker(site):
    """The worker that has a decoder running, if one has."""
    try:
        workers = (p for p in site.processes("inspection") if p.ppid() == site.process.pid)
        return next((p for p in workers if p.children()), None)
    except psutil.NoSuchProcess:
        return None


def this_database():
    """Serving it spares a migration, and lets the test watch without a stream of requests."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{name}"


def test_a_killed_worker_and_a_task_delivered_twice_change_no_total(
    transactional_db, cast, workspace, tmp_path
):
    # With no labels to audit, the pilot shows its totals by task, as the sample does.
    disturbed = build.planned(cast, build.offer(cast), label_share=0)
    undisturbed = build.planned(cast, disturbed.offer, kind="sample")
    token = tokens.create(actor=cast.lead, name="Tests", days=1)
    folder = deliveries.delivery(tmp_path / "in" / "pilot", episodes=9, faults={2: "frozen"})
    workspace.env["DATABASE_URL"] = this_database()
    workspace.env["TENGATE_DELIVERY_ROOTS"] = str(folder.parent)
    workspace.env["TENGATE_JOB_HEARTBEAT_SECONDS"] = "0.7"
    with workspace.serve() as site:

        def call(delivery, path="", body=None):
            url = f"/api/v1/deliveries/{delivery.pk}/{path}"
            status, reply = site.request("POST" if body else "GET", url, token=token, body=body)
            assert status in (200, 201), reply
            return reply

        def totals(delivery):
            wait_for(
                lambda: inspection_status.status(delivery).state != "running", "the inspection"
            )
            found = call(delivery)
            assert not found["is_inspecting"], call(delivery, "inspection/")
            # Each delivery has episodes of its own, so compare their places and not their ids.
            places = dict(delivery.episodes.values_list("pk", "index"))
            for points in found["report"]["lag_series"]["cameras"].values():
                for point in points:
                    point["episode"] = places[point["episode"]]
            return found["inputs"]["durations"], found["tally"], found["report"]

        call(disturbed, "locations/", {"location": str(folder)})
        wait_for(lambda: decoding_worker(site), "a decoder").kill()
        call(undisturbed, "locations/", {"location": str(folder)})
        wait_for(lambda: inspection_status.status(disturbed).video.done == 9, "the lost chunk")
        assert Job.objects.filter(losses__gte=1).exists()
        workspace.python(WAKE_EVERY_JOB_AGAIN)

        expected = totals(undisturbed)
        assert expected[0] == {"total_s": "36", "usable_s": "32", "unverified_s": "0"}
        assert totals(disturbed) == expected
