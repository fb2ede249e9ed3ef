import smtplib
from threading import Event

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.db import OperationalError

from core import encryption
from core.models import ApiToken, Job
from core.services import files, jobs, mail, people, runs, second_factor, sso, tokens
from tests.cast import PASSWORD
from tests.core.unchanged import refused, unchanged

pytestmark = pytest.mark.django_db


def enqueue(**args):
    return jobs.enqueue(task="example", label="Reading the delivery", args=args)


def ended(job, work):
    runs.execute(job.pk, work)
    job.refresh_from_db()
    return job.state, job.error


def full_database():
    error = OperationalError("could not extend file")
    error.__cause__ = Exception()
    error.__cause__.sqlstate = "53100"
    return error


def test_the_link_for_the_first_administrator_serves_nothing_else():
    token = people.offer_setup().token
    claims = sso.Claims("https://id.example.com", "1", "lead@example.com", True, None)

    with refused("it sets no password"):
        people.choose_password(token=token, password=PASSWORD)
    with refused("The first administrator starts with a password."):
        sso.join(token=token, claims=claims)


def test_an_invitation_creates_no_first_administrator(cast):
    link = people.invite(actor=cast.admin, name="Guest", email="guest@example.com").link

    with refused("already has an administrator"):
        people.create_first_admin(
            token=link.token, name="Guest", email="other@example.com", password=PASSWORD
        )


def test_asking_for_what_already_holds_logs_nothing(cast):
    with unchanged():
        people.set_active(actor=cast.admin, person=cast.lead, active=True)
        second_factor.set_required(actor=cast.admin, required=False)


def test_somebody_who_is_deactivated_gets_no_reset_link(cast):
    people.set_active(actor=cast.admin, person=cast.lead, active=False)

    with refused("is deactivated. Reactivate them first."):
        people.issue_reset(actor=cast.admin, person=cast.lead)


def test_a_token_is_revoked_by_its_owner_alone_and_once(cast):
    secret = tokens.create(actor=cast.lead, name="Script", days=1)
    token = ApiToken.objects.get()

    with refused("somebody else's", error=PermissionDenied):
        tokens.revoke(actor=cast.admin, token=token)
    tokens.revoke(actor=cast.lead, token=token)
    with unchanged():
        tokens.revoke(actor=cast.lead, token=token)
    assert tokens.use(secret) is None


def test_recovery_codes_need_a_second_factor(cast):
    with refused("You have no second factor."):
        second_factor.renew_recovery_codes(actor=cast.lead, password=PASSWORD)


def test_a_second_factor_set_up_meanwhile_is_not_replaced(cast, monkeypatch):
    TOTP.activate(cast.lead, generate_totp_secret())
    # The proof was checked before the other set-up ended.
    monkeypatch.setattr(second_factor.identity, "require_for_set_up", lambda person: None)

    with refused("You have a second factor already."):
        second_factor.turn_on(actor=cast.lead, secret=generate_totp_secret(), first_code="000000")


def test_a_waiting_job_is_not_tried_again():
    job = enqueue()

    with refused("Only a job that failed or was cancelled"):
        jobs.retry(job)


def test_a_job_says_that_the_disk_is_full():
    def work(run):
        raise full_database()

    message = "The server's disk is full. Make room, then try again."
    assert ended(enqueue(), work) == (Job.State.FAILED, message)


def test_a_file_that_the_database_has_no_room_for_is_removed():
    written = []

    def save():
        with files.stored(ContentFile(b"a", "a.txt")) as row:
            written.extend([row.content.storage, row.content.name])
            assert row.content.storage.exists(row.content.name)
            raise full_database()

    with pytest.raises(OperationalError):
        save()

    storage, name = written
    assert not storage.exists(name)


@pytest.mark.parametrize(
    ("code", "state", "cause"),
    [(550, Job.State.FAILED, "refused the message"), (450, Job.State.QUEUED, "did not take it")],
)
def test_mail_to_a_refused_address_waits_only_if_the_refusal_may_pass(
    monkeypatch, code, state, cause
):
    def refuse(*, to, **message):
        raise smtplib.SMTPRecipientsRefused({to: (code, b"No such mailbox")})

    monkeypatch.setattr(mail, "deliver", refuse)
    job = enqueue(to="lead@example.com", subject="Hello", body=encryption.encrypt("Hello"))

    found, error = ended(job, mail.send_queued)

    assert found == state
    assert cause in error
    assert "No such mailbox" in error


def test_the_end_of_a_job_is_recorded_once_the_database_is_back(transactional_db, monkeypatch):
    job = Job.objects.create(task="example", label="Reading", args={})
    mine, failures = runs.Run._mine, [OperationalError("gone")]

    def flaky(run):
        if failures:
            raise failures.pop()
        return mine(run)

    monkeypatch.setattr(runs.Run, "_mine", flaky)

    assert ended(job, lambda run: None) == (Job.State.DONE, "")
    assert (failures, job.attempt) == ([], 1)


def test_a_worker_stops_waiting_for_a_database_that_stays_away(monkeypatch):
    def gone(run):
        raise OperationalError("gone")

    job = enqueue()
    monkeypatch.setattr(runs.Run, "_mine", gone)
    monkeypatch.setattr(runs, "HOLD_SECONDS", -1)

    with pytest.raises(OperationalError):
        runs.execute(job.pk, lambda run: None)
    job.refresh_from_db()
    assert job.state == Job.State.RUNNING


def test_a_missed_heartbeat_is_logged_and_the_job_goes_on(settings, monkeypatch, caplog):
    def work(run):
        beats, twice = [], Event()

        def gone():
            beats.append(run)
            if len(beats) == 2:
                twice.set()
            raise OperationalError("gone")

        with monkeypatch.context() as patch:
            patch.setattr(run, "_mine", gone)
            with run._heartbeat():
                assert twice.wait(30)

    job = enqueue()
    settings.JOB_HEARTBEAT_SECONDS = 0.01

    work(runs.claim(job.pk))

    assert f"Job {job.pk} missed a heartbeat: gone" in caplog.text
