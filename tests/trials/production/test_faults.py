"""Each part of the running system is taken away: nothing acknowledged is lost, or done twice."""

import hashlib
import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil

from tests.servers import wait_for
from tests.trials.production.stack import APPLICATION, on_a_small_disk
from tests.trials.production.world import archive

SEALING = "SELECT {} FROM core_job j JOIN decisions_decision d ON job_id = j.id WHERE d.id = %s"


@contextmanager
def held_at_its_last_write(stack):
    """The worker has drawn, sealed and stored the PDF, and waits for a lock in order to commit."""
    with stack.database(autocommit=True) as watcher:
        holder = stack.database()
        try:
            holder.execute("LOCK decisions_record IN SHARE MODE")
            yield lambda: wait_for(
                lambda: watcher.execute(
                    "SELECT 1 FROM pg_locks WHERE NOT granted "
                    "AND relation = 'decisions_record'::regclass"
                ).fetchone(),
                "the worker to seal",
            )
        finally:
            holder.close()


@contextmanager
def adding_evidence(stack, world, lead, prefix):
    """Uploads until one fails. Afterwards each that was acknowledged must be there, once."""
    acknowledged = []

    def add():
        for name in (f"{prefix}-{number}.txt" for number in itertools.count()):
            if (reply := lead.add_evidence(world.offer, name, name)).status_code != 201:
                return name, reply
            acknowledged.append(name)
        return None

    with ThreadPoolExecutor(1) as pool:
        adding = pool.submit(add)
        wait_for(lambda: len(acknowledged) >= 3 or adding.done(), "some uploads")
        yield adding
    # Nobody knows whether the last one arrived, so it is sent again.
    last, _ = adding.result()
    again = lead.add_evidence(world.offer, last, last)
    assert again.status_code == 201 or "already has that file" in again.text
    stored = stack.rows(
        "SELECT name, e.id FROM procurement_evidence e JOIN core_storedfile f ON f.id = file_id "
        "WHERE name LIKE %s ORDER BY e.id",
        f"{prefix}-%",
    )
    assert [name for name, _ in stored] == [*acknowledged, last]
    assert len(stored) > 3
    for name, evidence in stored:
        assert lead.get(f"/api/v1/evidence/{evidence}/file/").text == name
    logged = stack.rows("SELECT count(*) FROM core_entry WHERE text LIKE %s", f"%added {prefix}-%")
    assert logged == [(len(stored),)]


def becomes_healthy(browser):
    wait_for(lambda: browser.get("/healthz").json() == {"status": "ok"}, "/healthz to be ok")


def test_web_is_killed_in_the_middle_of_uploads(stack, world, visit, tmp_path):
    sender, content = visit("lead"), archive(tmp_path / "pilot", episodes=3)
    states = [sender.announce(world.delivery, "pilot.zip", content)]

    def send():
        while (reply := sender.send_piece(states[-1], content, 20)).ok:
            states.append(reply.json())

    with ThreadPoolExecutor(1) as pool:
        pool.submit(send)
        wait_for(lambda: len(states) > 2, "some pieces")
        with adding_evidence(stack, world, visit("lead"), "killed") as adding:
            stack.kill("web")
            assert adding.result()[1].status_code == 502
            pool.shutdown()
            stack.start("web")

    batch = sender.announce(world.delivery, "pilot.zip", content)
    assert batch["id"] == states[0]["id"]
    assert batch["received"] - states[-1]["received"] in (0, 20)
    assert sender.send_piece(batch, content, len(content)).ok
    batch = sender.opened(batch)
    assert (batch["sha256"], batch["episode_count"]) == (hashlib.sha256(content).hexdigest(), 3)


def test_a_worker_is_killed_while_sealing_and_another_takes_over(stack, world, visit, sealed_once):
    proposal = world.proposals.pop()
    with held_at_its_last_write(stack) as arrival:
        visit("approver").sign(proposal)
        arrival()
        stack.start("worker-2")
        stack.kill("worker")

    sealed_once(proposal)

    assert stack.rows(SEALING.format("attempt, losses"), proposal["id"]) == [(2, 1)]
    stack.start("worker")
    assert stack.stop("worker-2") == 0


def test_a_job_runs_after_each_idle_pool_process_is_killed(stack, world, visit):
    lead = visit("lead")
    sealed = "SELECT state FROM core_job WHERE task LIKE %s ORDER BY id DESC LIMIT 1"
    pool = psutil.Process(stack.processes["worker"].pid).children()
    assert len(pool) == 2

    for process in pool:
        process.kill()
        lead.api("POST", f"purchases/{world.asking}/activity/exports/")
        wait_for(lambda: stack.rows(sealed, "%seal_statement") == [("done",)], "the job", 60)


def test_health_names_the_services_that_are_killed(stack, visit):
    browser = visit()
    down = {
        "workers": "No worker is taking inspection jobs.",
        "scheduler": "Scheduled tasks are not running.",
    }
    stack.kill("inspector")
    stack.kill("scheduler")

    wait_for(lambda: browser.get("/healthz").json().get("problems") == down, "/healthz", 30)

    stack.start("inspector", "scheduler")
    becomes_healthy(browser)


def test_redis_goes_down_and_comes_back_empty(stack, world, visit, sealed_once):
    browser, lost, unsent = visit(), world.proposals.pop(), world.proposals.pop()
    # One wake-up dies with Redis, and the other never reaches it.
    assert stack.stop("worker") == 0
    visit("approver").sign(lost)
    stack.kill("redis")
    visit("approver").sign(unsent)

    assert browser.sign_in("lead").url == f"{stack.url}/"
    assert browser.get(world.vendor_link).status_code == 200
    health = browser.get("/healthz")
    assert (health.status_code, "redis" in health.json()["problems"]) == (200, True)
    guesses = [visit().sign_in("outsider", "wrong").text for _ in range(6)]
    assert ["Too many failed" in page for page in guesses] == [False] * 5 + [True]
    alive = [stack.folder / f"tmp-{name}/alive" for name in ("inspector", "scheduler")]
    for file in alive:
        file.unlink()
    time.sleep(11)
    assert not stack.is_healthy("inspector")
    assert not stack.is_healthy("scheduler")

    stack.start("redis", "worker")

    for proposal in (lost, unsent):
        sealed_once(proposal)
        assert stack.rows(SEALING.format("attempt"), proposal["id"]) == [(1,)]
    wait_for(lambda: all(map(stack.is_healthy, APPLICATION)), "every service to be healthy")
    becomes_healthy(browser)


def test_postgresql_is_restarted_under_uploads_and_sealing(stack, world, visit, sealed_once):
    browser, proposal = visit(), world.proposals.pop()
    browser.sign_in("lead")
    with held_at_its_last_write(stack) as arrival:
        visit("approver").sign(proposal)
        arrival()
        with adding_evidence(stack, world, visit("lead"), "restarted") as adding:
            stack.stop("postgres")

            refusal = adding.result()[1]
            assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "unavailable")
            page = browser.get("/")
            assert (page.status_code, "database is not answering" in page.text) == (503, True)
            assert not stack.is_healthy("web")

            stack.start("postgres")

    sealed_once(proposal)
    assert stack.rows(SEALING.format("attempt, losses"), proposal["id"]) == [(2, 0)]
    assert browser.get("/").url == f"{stack.url}/"
    becomes_healthy(browser)


def test_mail_that_met_an_outage_is_delivered_once(stack, world, visit):
    def notices():
        found = [it for it in stack.mail.received if b"We have cancelled" in it.content]
        return sorted(address for it in found for address in it.rcpt_tos)

    lead = visit("lead")
    stack.mail.stop()
    lead.api("POST", f"purchases/{world.asking}/cancellation/", json={"reason": "No budget"})
    tried_twice = "SELECT 1 FROM core_job WHERE task = 'core.send_mail' AND attempt > 1"
    wait_for(lambda: stack.rows(tried_twice), "a second attempt")
    assert "mail" in lead.get("/healthz").json()["problems"]

    stack.mail.start()

    becomes_healthy(lead)
    assert notices() == ["sales1@example.com", "sales2@example.com"]
    assert stack.rows("SELECT DISTINCT state FROM core_job WHERE task = 'core.send_mail'") == [
        ("done",)
    ]


def test_an_upload_that_fills_the_web_servers_disk_is_refused_through_the_proxy(
    stack, world, visit
):
    lead, content = visit("lead"), bytes(40_000_000)
    assert stack.stop("web") == 0
    stack.start("web", within=on_a_small_disk(stack.folder / "tmp-web", "4m"))

    refusal = lead.add_evidence(world.offer, "large.bin", content)

    assert refusal.status_code == 507
    assert refusal.json()["error"]["code"] == "disk_full"
    assert lead.add_evidence(world.offer, "small.bin", content[:3_000_000]).status_code == 201
    assert stack.stop("web") == 0
    stack.start("web")
    assert lead.add_evidence(world.offer, "large.bin", content).status_code == 201


def test_after_the_faults_every_chain_file_and_record_checks_out(stack, world):
    checked = stack.exec.run("check", "--json")

    assert (checked.returncode, json.loads(checked.stdout)["faults"]) == (0, [])


def test_what_the_faults_logged_is_json_without_a_password(stack):
    logs = "".join(map(stack.log, APPLICATION))

    assert [line for line in logs.splitlines() if not line.startswith('{"time"')] == []
    assert all("level" in json.loads(line) for line in logs.splitlines())
    assert stack.settings["REDIS_PASSWORD"] not in logs
    assert stack.settings["POSTGRES_PASSWORD"] not in logs
