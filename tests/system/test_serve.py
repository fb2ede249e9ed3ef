import socket

import psutil

from tests.servers import free_port, wait_for

QUEUE_A_JOB = """
from core.services import jobs
args = {"to": "lead@example.com", "subject": "Hello", "body": "Hello"}
for queue in ("general", "inspection"):
    jobs.enqueue(task="core.send_mail", label="Mail", args=args, queue=queue)
"""
#: As a killed worker leaves a job: running, with no message in the broker.
ABANDON_A_JOB = """
from django.utils import timezone
from core.models import Job
Job.objects.create(
    task="core.send_mail", label="Mail", args=args, state="running", attempt=1,
    heartbeat_at=timezone.now(),
)
"""
AWAIT_THE_JOBS = """
from tests.servers import wait_for
wait_for(lambda: not Job.objects.filter(state__in=Job.PENDING).exists(), "the workers")
print(list(Job.objects.values_list("queue", "state", "attempt")))
"""


def gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return wait_for(lambda: all(map(is_gone, processes)), "the processes to end", seconds=20)


def test_serve_runs_jobs_recovers_lost_ones_restarts_what_dies_and_leaves_nothing(workspace):
    workspace.env["TENGATE_JOB_HEARTBEAT_SECONDS"] = "0.5"
    with workspace.serve() as site:
        assert site.url.startswith("http://127.0.0.1:")
        assert site.request("GET", "/healthz") == (200, {"status": "ok"})
        assert site.request("GET", site.setup_link.removeprefix(site.url))[0] == 200

        jobs = workspace.python(QUEUE_A_JOB + ABANDON_A_JOB + AWAIT_THE_JOBS)
        assert jobs.strip() == str(
            [("general", "done", 1), ("inspection", "done", 1), ("general", "done", 2)]
        )

        second = workspace.run("serve", "--port", free_port())
        assert second.returncode == 2
        assert "already running" in second.stderr

        site.processes("web")[0].kill()
        wait_for(lambda: "web process stopped" in site.log.read_text(), "the restart")
        assert site.request("GET", "/healthz")[0] == 200
        processes = site.processes()

    assert site.process.returncode == 0
    assert gone(processes)
    assert "Traceback" not in site.log.read_text()


def test_nothing_outlives_a_killed_supervisor(installation):
    wait_for(lambda: len(installation.processes("general")) > 1, "the worker's pool")
    processes = installation.processes()

    installation.process.kill()

    assert gone(processes)


def test_a_port_in_use_is_named_without_a_traceback(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = workspace.run("serve", "--port", port)

    assert done.returncode == 2
    assert done.stderr == (
        f"Error: Cannot listen on 127.0.0.1, port {port}: Address already in use. "
        "Choose another with --host or --port.\n"
    )
