import json
from datetime import timedelta

import pytest
from django.core import mail
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from core import encryption
from core.models import Entry, Job
from core.services import jobs
from messaging import tasks
from messaging.exports import posting
from messaging.models import Message
from messaging.services import destinations, sending
from pilots.services import appeals, reports
from procurement.models.rfp import Submission
from procurement.rules.gates import Result
from procurement.services import gates
from tengate.dashboard import waiting_messages
from tengate.recovery import stored_secrets
from tests.billing import build as billing
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build, vendors


def added(cast, receiver, kind="webhook", details_of=None, **more):
    hook = destinations.add(actor=cast.admin, name=kind, kind=kind, url=receiver.url(kind), **more)
    if details_of:
        destinations.share(actor=cast.lead, purchase=details_of, destination=hook, level="details")
    return hook


def sent(receiver):
    """What arrives after the scheduler's next turn."""
    receiver.received.clear()
    waiting_messages.announce()
    tasks.send_due()
    jobs.run_queued_here()
    return list(receiver.received)


def bodies(receiver):
    return [json.loads(each.body) for each in sent(receiver)]


def fail(cast, offer, gate=3):
    gates.judge(actor=cast.lead, offer=offer, gate=gate, result=Result.FAIL, note="Forged log")


@pytest.fixture
def offer(cast):
    return build.offer(cast, build.locked(cast))


def test_a_message_verifies_and_holds_no_name_or_outcome_until_a_lead_agrees(
    cast, api, web, receiver, offer, settings
):
    settings.MAIL_IS_SET_UP = True
    fail(cast, offer, 1)
    admin, purchase = api(cast.admin), offer.purchase
    new = {"name": "Ours", "kind": "webhook", "url": receiver.url("s3cret-path")}
    made = admin.post("/api/v1/webhooks/", new).json()
    fail(cast, offer, 2)

    [bare] = sent(receiver)

    assert Webhook(made["secret"]).verify(bare.body, bare.headers)["data"] == {
        "purchase": purchase.pk,
        "text": f"A gate was judged in purchase {purchase.pk}.",
        "url": f"{settings.SITE_URL}/purchases/{purchase.pk}/",
    }
    assert [each.to for each in mail.outbox if "now go to Ours" in each.subject] == [
        [cast.lead.email]
    ]
    sharing = f"/api/v1/purchases/{purchase.pk}/webhooks/{made['id']}/"
    assert api(cast.lead).put(sharing, {"level": "details"}).json()["level"] == "details"
    fail(cast, offer, 3)
    [full] = bodies(receiver)
    assert (full["data"]["title"], full["data"]["outcome"]) == ("Tote picking", "fail")
    assert "Forged" not in str(full)
    api(cast.lead).put(sharing, {"level": "nothing"})
    fail(cast, offer, 4)
    assert sent(receiver) == []

    shown = web(cast.admin).get(f"/webhooks/{made['id']}/").text
    for path in ("", f"{made['id']}/", f"{made['id']}/messages/"):
        shown += admin.get(f"/api/v1/webhooks/{path}").text
    assert bare.headers["webhook-id"] in shown
    assert [it for it in ("Tote", "Arcline", "s3cret", made["secret"]) if it in shown] == []
    with connection.cursor() as cursor:
        cursor.execute("SELECT url, secret FROM messaging_destination")
        assert all(map(encryption.is_encrypted, cursor.fetchone()))
    assert "s3cret" not in str([*Entry.objects.values("text"), *Job.objects.values()])


def test_a_step_is_sent_once_after_the_delay_and_a_sealed_bid_is_not(cast, receiver, time_machine):
    purchase = build.locked(cast)
    added(cast, receiver, details_of=purchase)
    [offer] = vendors.issued(cast, purchase, "Arcline Robotics")
    vendors.submit(vendors.portal(cast, offer), capture_rate="47.13")
    assert "47.13" in str(Submission.objects.values().get())
    vendors.pass_deadline(purchase)
    assert sent(receiver) == []

    time_machine.move_to(timezone.now() + timedelta(minutes=3))
    [step] = bodies(receiver)

    assert (step["type"], step["data"]["people"]) == ("step.waiting", ["Lead"])
    assert "Open" in step["data"]["text"]
    assert "47.13" not in str(step)
    assert sent(receiver) == []


def test_records_lots_appeals_and_invoices_are_sent_without_amounts(cast, receiver, web):
    offer = billing.contracted(cast)
    hook = added(cast, receiver, details_of=offer.purchase)
    lot = pilots.lot(cast, offer, 17, 3)
    reports.share(actor=cast.lead, delivery=lot)
    rejected = lot.episodes.filter(status="rejected").first()
    [made] = appeals.appeal(actor=cast.lead, delivery=lot, episodes=[rejected.pk], reason="Fine")
    appeals.rule(actor=cast.lead, delivery=lot, appeals=[made.pk], upheld=False, reason="No")
    billing.accept(cast, lot)
    billing.paid(cast.lead, billing.entered(cast.lead, offer))
    other, offers = decisions.informal(cast)
    destinations.share(actor=cast.lead, purchase=other, destination=hook, level="details")
    decisions.sealed(cast, other, offers)

    found = bodies(receiver)

    assert sorted((each["type"], each["data"]["outcome"]) for each in found) == [
        ("appeal.decided", "dismissed"),
        ("invoice.decided", "approved"),
        ("invoice.decided", "paid"),
        ("lot.decided", "accepted"),
        ("record.sealed", "sealed"),
    ]
    words = str([each["data"] for each in found])
    assert [it for it in ("1053", "1,053", "Needed now") if it in words] == []
    assert {web(cast.lead).get(each["data"]["url"]).status_code for each in found} == {200}


def test_users_words_stay_text_in_slack(cast, receiver):
    title = "<!channel> *now* <https://x.example|here> @here & :x:"
    offer = build.offer(cast, build.locked(cast, title=title), "<@U123> Robotics")
    added(cast, receiver, "slack", details_of=offer.purchase, events=["gate.decided"])
    fail(cast, offer)

    [body] = bodies(receiver)

    heading, line, link = (block["text"] for block in body["blocks"])
    assert heading == {
        "type": "plain_text",
        "text": "&lt;!channel&gt; *now* &lt;https://x.example|here&gt; @here &amp; :x:",
        "emoji": False,
    }
    assert (line["type"], "&lt;@U123&gt; Robotics" in line["text"]) == ("plain_text", True)
    assert link["text"].endswith(f"/offers/{offer.pk}/gates/3/|Open in Tengate>")
    assert body["text"] == f"A gate was judged in purchase {offer.purchase_id}."


@pytest.mark.parametrize("has_details", [False, True])
def test_gates_passed_together_are_one_slack_message_and_a_webhook_each(
    cast, receiver, offer, has_details
):
    for kind in ("slack", "webhook"):
        added(
            cast, receiver, kind, offer.purchase if has_details else None, events=["gate.decided"]
        )
    gates.pass_several(actor=cast.lead, offer=offer, gates=range(1, 9))

    arrived = sent(receiver)

    assert sorted(each.path for each in arrived) == ["/slack", *["/webhook"] * 8]
    [slack] = [json.loads(each.body) for each in arrived if each.path == "/slack"]
    *_, words, link = (block["text"]["text"] for block in slack["blocks"])
    assert slack["text"] == f"8 gate results were recorded in purchase {offer.purchase_id}."
    listed = [f"Lead judged gate {number} for {offer}: pass" for number in range(1, 6)]
    assert words.splitlines() == ([*listed, "and 3 more"] if has_details else [slack["text"]])
    assert link.endswith(f"/purchases/{offer.purchase_id}/|Open in Tengate>")


def test_a_message_is_retried_with_the_same_id_and_can_be_sent_again(
    cast, api, receiver, offer, time_machine
):
    hook, receiver.status = added(cast, receiver, events=["gate.decided"]), 503
    fail(cast, offer)
    tries = sent(receiver)
    for pause in sending.PAUSES:
        assert sent(receiver) == []
        time_machine.move_to(timezone.now() + pause + timedelta(seconds=1))
        [again] = sent(receiver)
        Webhook(hook.secret).verify(again.body, again.headers)
        tries.append(again)
    message = Message.objects.get()
    assert (message.state, [each.status for each in message.attempts.all()]) == (
        "failed",
        [503] * 8,
    )

    receiver.status, script = 200, api(cast.admin)
    for _ in range(2):
        assert script.post(f"/api/v1/webhook-messages/{message.pk}/retry/").status_code == 202
    tries += sent(receiver)

    assert (len(tries), len({(each.headers["webhook-id"], each.body) for each in tries})) == (9, 1)
    assert Message.objects.get().state == "delivered"
    time_machine.move_to(timezone.now() + timedelta(days=31))
    sending.prune()
    assert not Message.objects.exists()


def test_a_message_that_failed_once_is_shown_as_to_be_retried(cast, web, receiver, offer):
    hook, receiver.status = added(cast, receiver, events=["gate.decided"]), 500
    fail(cast, offer)
    sent(receiver)

    assert "Will retry" in web(cast.admin).get(hook.get_absolute_url()).text


def test_details_that_a_lead_takes_back_are_not_retried(cast, api, receiver, offer):
    hook, receiver.status = added(cast, receiver, details_of=offer.purchase), 500
    fail(cast, offer)
    sent(receiver)

    destinations.share(actor=cast.lead, purchase=offer.purchase, destination=hook, level="link")

    retry = reverse("api:message_retry", args=[Message.objects.get(state="cancelled").pk])
    assert api(cast.admin).post(retry).status_code == 400
    assert sent(receiver) == []


@pytest.mark.parametrize(
    ("status", "said"), [(307, "not followed"), (302, "not followed"), (410, "paused")]
)
def test_a_redirect_is_not_followed_and_410_pauses(cast, receiver, status, said):
    hook, receiver.status = added(cast, receiver), status
    message = destinations.send_test(actor=cast.admin, destination=hook)

    assert [each.path for each in sent(receiver)] == ["/webhook"]
    assert said in message.attempts.get().outcome
    hook.refresh_from_db()
    assert (Message.objects.get().state, hook.is_active) == ("failed", status != 410)


def test_a_receiver_that_never_answers_is_given_up_on(cast, receiver, monkeypatch):
    monkeypatch.setattr(posting, "TIME_LIMIT_SECONDS", 0.2)
    receiver.status = None
    message = destinations.send_test(actor=cast.admin, destination=added(cast, receiver))

    sent(receiver)

    assert message.attempts.get().outcome == "No answer came within 0.2 seconds."


def test_what_happens_while_an_address_is_paused_is_not_sent(cast, api, receiver, offer):
    script, path = api(cast.admin), f"/api/v1/webhooks/{added(cast, receiver).pk}/"
    before = script.get(path).json()
    paused = script.put(path, before | {"is_active": False}).json()
    assert script.put(path, before | {"name": "Stale"}).json()["error"]["code"] == "stale"
    fail(cast, offer)

    assert sent(receiver) == []
    assert script.put(path, paused | {"is_active": True}).json()["is_active"]
    assert sent(receiver) == []


def test_a_replaced_secret_signs_for_one_more_day(cast, receiver, time_machine):
    hook = added(cast, receiver)
    old, new = hook.secret, destinations.replace_secret(actor=cast.admin, destination=hook).secret

    def verifies(secret):
        destinations.send_test(actor=cast.admin, destination=hook)
        [message] = sent(receiver)
        try:
            return bool(Webhook(secret).verify(message.body, message.headers))
        except WebhookVerificationError:
            return False

    assert (verifies(old), verifies(new)) == (True, True)
    time_machine.move_to(timezone.now() + timedelta(hours=25))
    assert (verifies(old), verifies(new)) == (False, True)


def test_a_wrong_encryption_key_is_named(cast, receiver, settings, tmp_path):
    message = destinations.send_test(actor=cast.admin, destination=added(cast, receiver))
    settings.DATA_DIR = tmp_path

    assert sent(receiver) == []
    assert "another key" in message.attempts.get().outcome
    assert "does not open 1 of" in next(stored_secrets.faults())
