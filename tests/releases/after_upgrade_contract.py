"""Goes on with the contract of `example_contract`."""

import json
import shutil
from decimal import Decimal

from django.conf import settings
from standardwebhooks import Webhook

from billing.models import Invoice
from core.services import jobs
from decisions.models import Decision
from decisions.selectors import decision_content
from decisions.services import proposals
from messaging.models import Destination, Message
from messaging.services import sending
from pilots.models import Appeal, Delivery
from pilots.rules import acceptance
from pilots.services import appeals
from procurement.models import Offer
from tests.billing import build as billing
from tests.decisions import build as decisions
from tests.messaging.receiver import receiving
from tests.releases.differences import differences
from training.models import Probe, TrainingRun, TrainingSet
from training.services import runs


def run(cast, lead_api, release, known):
    the_undelivered_message_is_sent_with_its_signature(known)
    the_queued_set_holds_what_the_first_did(lead_api, known)
    the_runner_runs_again(cast, release, known)
    the_acceptance_file_opens(release, known)
    the_queried_invoice_is_paid_less_its_credit_note(cast, known)
    the_waiting_appeal_adds_hours_to_bill(cast, known)
    the_superseding_proposal_outlasts_a_new_lot(cast, known)


def the_undelivered_message_is_sent_with_its_signature(known):
    assert [each.url.rpartition("/")[2] for each in Destination.objects.all()] == ["hook", "slack"]
    with receiving(settings) as receiver:
        # The port that it names is no longer ours.
        Destination.objects.filter(pk=known["webhook"]).update(url=receiver.url())
        sending.start_due()
        jobs.run_queued_here()
    [sent] = receiver.received
    assert sent.body.decode() == known["webhook_body"]
    Webhook(known["webhook_secret"]).verify(sent.body, sent.headers)
    assert not Message.objects.exclude(state=Message.State.DELIVERED).exists()


def the_queued_set_holds_what_the_first_did(lead_api, known):
    """Writing a set again is also how its files come back after a restore."""
    jobs.run_queued_here()
    again, first = TrainingSet.objects.filter(offer=known["offer"])
    assert (first.pk, again.has_files) == (known["training_set"], True), again.job.error
    then, now = (
        json.loads(lead_api.get(f"/api/v1/training-sets/{each.pk}/manifest/json/").getvalue())
        for each in (first, again)
    )
    for key in ("episodes", "left_out", "splits", "options"):
        assert then[key], key
        assert not (found := list(differences(then[key], now[key], key))), found
    for path in ("manifest/csv/", "card.md", "dataset.tar")[: 3 if first.has_files else 2]:
        reply = lead_api.get(f"/api/v1/training-sets/{first.pk}/{path}")
        assert (reply.status_code, bool(reply.getvalue())) == (200, True), path


def the_runner_runs_again(cast, release, known):
    """Its file is a setting, which a backup leaves out."""
    shutil.copyfile(release / "runners.yaml", settings.RUNNERS_FILE)
    first = TrainingRun.objects.get(pk=known["run"])
    again = runs.start(
        actor=cast.lead,
        delivery=first.delivery,
        runner=first.runner,
        own_episodes=first.own_episodes,
    )
    jobs.run_queued_here()
    again = TrainingRun.objects.get(pk=again.pk)
    assert again.trials, again.job.error or again.not_imported
    then, now = (each.trials.content["overall"] for each in (first, again))
    assert not (found := list(differences(then, now))), found
    assert again.provenance.candidate == first.provenance.candidate


def the_acceptance_file_opens(release, known):
    found = acceptance.load(release / "acceptance.json")
    plan = Probe.objects.get(pk=known["probe"]).delivery.plan
    assert (found.kind, found.requirements, found.enforced) == (
        "lot",
        plan.requirements,
        plan.enforced,
    )


def the_queried_invoice_is_paid_less_its_credit_note(cast, known):
    invoice = Invoice.objects.get(pk=known["invoice"])
    assert billing.matched(invoice).to_pay == Decimal(known["to_pay"])
    billing.paid(cast.lead, invoice)
    assert not Invoice.objects.filter(offer=invoice.offer, paid_on=None).exists()


def the_waiting_appeal_adds_hours_to_bill(cast, known):
    appeal = Appeal.objects.get(pk=known["appeal"])
    lot, before = appeal.delivery, appeal.delivery.adjusted_usable_hours
    appeals.rule(actor=cast.lead, delivery=lot, appeals=[appeal.pk], upheld=True, reason="Seen")
    assert Delivery.objects.get(pk=lot.pk).adjusted_usable_hours == before + 10
    assert lot.pk in [each.lot for each in billing.account(lot.offer).unbilled]


def the_superseding_proposal_outlasts_a_new_lot(cast, known):
    """It is then withdrawn, so that the purchase can keep its record."""
    decisions.accepted_lot(cast, Offer.objects.get(pk=known["offer"]), 1, 1)
    decision = Decision.objects.get(pk=known["superseding"])
    assert (change := decision_content.change_since(decision)) == "", change
    proposals.withdraw(actor=cast.lead, decision=decision, reason="The price was right")
