import re
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
from django.urls import reverse

from tengate.serving.web import HealthFirst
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
from core.models import Job
from tests.servers import wait_for
wait_for(lambda: not Job.objects.filter(state__in=Job.PENDING).exists(), "the workers")
print(list(Job.objects.values_list("queue", "state", "attempt")))
"""
RETRY_MAIL_THAT_USED_ITS_ATTEMPTS = """
from core.models import Job
from core.services import jobs, mail
from tests.servers import wait_for
args = {"to": "lead@example.com", "subject": "Hello", "body": "Hello"}
jobs.retry(
    Job.objects.create(task="core.send_mail", args=args, state="failed", attempt=mail.ATTEMPTS)
)
tried = Job.objects.filter(attempt__gt=mail.ATTEMPTS).exclude(state="running")
print(wait_for(tried.first, "the attempt").state)
"""
MAKE_A_TOKEN = """
from core.models import User
from core.services import tokens
person = User.objects.create(name="Lead", email="lead@example.com")
print(tokens.create(actor=person, name="Tests", days=1))
"""


def problems(site):
    status, health = site.request("GET", "/healthz")
    assert status == 200
    return health.get("problems", {})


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


def test_workers_end_when_idle_and_jobs_still_run_after_a_waiting_one_is_killed(installation):
    def workers():
        return installation.processes("general") + installation.processes("inspection")

    wait_for(lambda: not workers(), "the first workers to end")
    assert problems(installation) == {}
    installation.workspace.python(QUEUE_A_JOB + AWAIT_THE_JOBS)

    waiting = workers()
    assert len(waiting) >= 2
    for worker in waiting:
        worker.kill()
    jobs = installation.workspace.python(QUEUE_A_JOB + AWAIT_THE_JOBS)

    assert jobs.strip() == str([("general", "done", 1), ("inspection", "done", 1)] * 2)
    wait_for(lambda: not problems(installation), "/healthz to be ok")


def test_pages_stay_up_while_the_scheduler_keeps_dying(installation):
    def pauses():
        said = r"scheduler process stopped \(-9\)\. Starting it again(.*)\."
        return re.findall(said, installation.log.read_text())

    for deaths in range(1, 6):
        [scheduler] = wait_for(lambda: installation.processes("scheduler"), "the scheduler")
        scheduler.kill()
        wait_for(lambda deaths=deaths: len(pauses()) == deaths, "the supervisor to notice")

    assert pauses() == ["", " in 1 s", " in 2 s", " in 4 s", " in 8 s"]
    assert problems(installation) == {"scheduler": "Scheduled tasks are not running."}
    assert installation.request("GET", "/accounts/login/")[0] == 200
    wait_for(lambda: not problems(installation), "the scheduler to be tried again")


def test_health_is_not_ok_while_no_worker_has_connected(workspace):
    workspace.env["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    workspace.env["TENGATE_JOB_HEARTBEAT_SECONDS"] = "0.5"

    with workspace.serve() as site:
        assert problems(site)["workers"] == "No worker is taking general or inspection jobs."


def test_mail_that_is_retried_by_hand_waits_through_the_next_outage(workspace):
    workspace.env["EMAIL_URL"] = f"smtp://127.0.0.1:{free_port()}"

    with workspace.serve() as site:
        assert workspace.python(RETRY_MAIL_THAT_USED_ITS_ATTEMPTS).strip() == "queued"
        assert problems(site) == {"mail": "Mail is waiting for the mail server."}


def test_a_health_check_goes_before_the_pages_that_wait():
    dispatcher = HealthFirst()
    for path in ("/", "/purchases/", reverse("health")):
        dispatcher.add_task(SimpleNamespace(requests=[SimpleNamespace(path=path)]))

    assert [task.requests[0].path for task in dispatcher.queue] == ["/healthz", "/", "/purchases/"]


def test_web_processes_count_one_limit_and_answer_beside_many_idle_connections(workspace):
    workspace.env["TENGATE_API_RATE"] = "30/hour"
    with workspace.serve("--web-processes", "2") as site, ExitStack() as connections:
        token, statuses = workspace.python(MAKE_A_TOKEN).strip(), Counter()
        for _ in range(400):
            address = ("127.0.0.1", urlsplit(site.url).port)
            connections.enter_context(socket.create_connection(address))

        def ask(_):
            return site.request("GET", "/api/v1/purchases/", token=token)[0]

        # While one is suspended, the other answers everything.
        for process in site.processes("web"):
            process.suspend()
            with ThreadPoolExecutor(4) as pool:
                statuses.update(pool.map(ask, range(20)))
            process.resume()

    assert statuses == {200: 30, 429: 10}


def test_nothing_outlives_a_killed_supervisor(installation):
    installation.workspace.python(QUEUE_A_JOB + AWAIT_THE_JOBS)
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


def test_an_idle_server_has_not_loaded_the_libraries_that_only_jobs_need(workspace):
    code = (
        "from tengate.serving.supervisor import preload; preload(); import sys; print(*sys.modules)"
    )

    loaded = set(workspace.python(code).split())

    assert "training.views.sets" in loaded
    assert loaded & {"pyarrow", "av", "scipy", "h5py", "weasyprint", "openpyxl"} == set()
