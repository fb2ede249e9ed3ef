"""The kept workspace's contract: its annex, lots, appeals, invoices, training and webhooks."""

import json
import tempfile
from decimal import Decimal
from pathlib import Path
from unittest import mock

from django.conf import settings
from django.core.files.base import ContentFile

from billing.services import approval, budgets
from decisions.rules.further_orders import FurtherOrder
from decisions.services import debriefs, further_orders, proposals, statements
from messaging.models import Sharing
from messaging.services import announcing, destinations
from pilots.selectors import annexes as annex_selectors
from pilots.services import annexes, appeals, evidence, lots
from procurement.models import Offer
from tests.billing import build as billing
from tests.conftest import run_queued_jobs
from tests.decisions import build as decisions
from tests.inspection import deliveries, reaching
from tests.messaging.receiver import receiving
from tests.pilots import build as pilots
from tests.pilots import review_build as reviews
from tests.procurement import vendors
from training.rules.set_options import SetOptions
from training.services import probes, runs, sets, withdrawals

#: An administrator's program. It fails unless it is called as training-runs.md says.
RUNNER = """
while [ $# -gt 0 ]; do
  case $1 in
    --seed) seed=$2 ;;
    --baseline | --candidate) test -f "$2/meta/info.json" || exit 1 ;;
    --output) output=$2 ;;
    *) exit 2 ;;
  esac
  shift 2
done
cd "$output" && mkdir baseline candidate || exit 3
echo "$seed" | tee baseline/weights > candidate/weights
echo 'progress: 1/1 Trained'
printf '%s\\n' policy,pair,success baseline,1,no candidate,1,yes > trials.csv
"""
RUNNERS = {
    "runners": {
        "ours": {"title": "Ours", "command": ["sh", "-c", RUNNER, "sh"], "time_limit_minutes": 2}
    }
}


def fill(cast):
    """Returns the purchase, which ends reopened, and what `after_upgrade_contract` needs."""
    purchase, (offer, loser) = decisions.informal(
        cast, "Arcline Robotics", "Corvid Data", title="Paying"
    )
    terms = {"appeal_days": 30, "conditions": ["A fifth of the hours show recovery."]}
    record = decisions.sealed(cast, purchase, [offer], terms=terms)
    offer = Offer.objects.get(pk=offer.pk)
    debriefs.release(actor=cast.lead, offer=Offer.objects.get(pk=loser.pk), message="Thank you.")
    statements.issue_erratum(actor=cast.lead, record=record, correction="The title lacks a word.")
    vendors.portal(cast, offer)
    _acknowledge(cast, offer)

    lot = decisions.accepted_lot(cast, offer, 7, 3)
    known = {"offer": offer.pk, "appeal": _appeals(cast, lot).pk}
    with tempfile.TemporaryDirectory() as scratch:
        known |= _training(cast, offer, Path(scratch))
    more = FurtherOrder(usable_hours=200, reason="It helps")
    decisions.seal(further_orders.propose(actor=cast.lead, offer=offer, request=more))
    offer = Offer.objects.get(pk=offer.pk)
    _acknowledge(cast, offer)
    with receiving(settings) as receiver:
        known |= _invoices(cast, offer, lot, receiver)

    proposals.reopen(actor=cast.lead, purchase=purchase, reason="To look at the price again")
    superseding = decisions.proposed(cast, purchase, [offer], terms=terms | {"price": "38"})
    return purchase, known | {"superseding": superseding.pk}


def _acknowledge(cast, offer):
    annexes.send(actor=cast.lead, offer=offer)
    terms_hash = annex_selectors.status(Offer.objects.get(pk=offer.pk)).terms_hash
    annexes.acknowledge(offer=offer, terms_hash=terms_hash, name="Account manager")


def _appeals(cast, lot):
    """One upheld, one dismissed, and the one that is returned, which waits."""
    rejected = list(lot.episodes.filter(status="rejected").values_list("pk", flat=True))
    *ruled, waiting = appeals.appeal(actor=None, delivery=lot, episodes=rejected, reason="In sync")
    for each, upheld in zip(ruled, (True, False), strict=True):
        appeals.rule(actor=cast.lead, delivery=lot, appeals=[each.pk], upheld=upheld, reason="Seen")
    return waiting


def _archive(folder, episodes):
    return deliveries.zipped(reaching.written(folder, episodes))


def _recorded_lot(cast, offer, archive, **options):
    """Without cameras, to be small, so a person has to find its episodes usable."""
    lot = lots.open_lot(actor=cast.lead, offer=offer, **options)
    pilots.upload(cast, lot, archive)
    for episode in pilots.settled(lot).episodes.exclude(status__in=["usable", "repeat"]):
        evidence.overrule(actor=cast.lead, episode=episode, usable=True, reason="Rows suffice")
    reviews.reviewed(cast, pilots.vouched(cast, lot))
    return billing.accept(cast, lot)


def _training(cast, offer, scratch):
    lead = cast.lead
    with_a_copy = [*reaching.takes(100, 2, operator="Left"), reaching.take(100, operator="Left")]
    _recorded_lot(cast, offer, _archive(scratch / "first", with_a_copy), is_replacement=True)
    takes = reaching.takes(200, 3, operator="Right") + reaching.takes(300, 1, operator="Gone")
    lot = _recorded_lot(cast, offer, _archive(scratch / "second", takes))
    withdrawals.withdraw(actor=lead, offer=offer, by="operator", name="Gone", reason="By mail")
    reference, baseline = (
        probes.add_dataset(
            actor=lead,
            purchase=offer.purchase,
            name=name,
            file=ContentFile(_archive(scratch / name, takes).read_bytes(), f"{name}.zip"),
        )
        for name, takes in (("Held out", reaching.takes(0, 8)), ("In use", reaching.takes(20, 2)))
    )
    settings.RUNNERS_FILE.write_text(json.dumps(RUNNERS, indent=1) + "\n")
    options = SetOptions(hold_out_by="operator", hold_out_names=["Left"])
    made = {
        "training_set": sets.request(actor=lead, offer=offer, options=options),
        "probe": probes.start(actor=lead, delivery=lot, reference=reference, baseline=baseline),
        "run": runs.start(actor=lead, delivery=lot, runner="ours", own_episodes=baseline),
    }
    with mock.patch("socket.gethostname", return_value="worker"):
        run_queued_jobs()
    return {name: each.pk for name, each in made.items()}


def _invoices(cast, offer, lot, receiver):
    """One is paid. One has a credit note and a query, whose message is undelivered."""
    lead, accounts = cast.lead, billing.finance(offer.purchase)
    budgets.set_budget(actor=lead, purchase=offer.purchase, amount=Decimal(80_000))
    budgets.set_purchase_order(actor=lead, offer=offer, number="PO-7", deposit=Decimal(500))
    deposit = billing.line(None, 500, "deposit")
    billing.paid(accounts, billing.entered(lead, offer, deposit, with_file=True))

    by_admin = {"actor": cast.admin, "events": ["invoice.decided"]}
    hook = destinations.add(**by_admin, name="Ledger", kind="webhook", url=receiver.url())
    destinations.share(
        actor=lead, purchase=offer.purchase, destination=hook, level=Sharing.Level.DETAILS
    )
    destinations.send_test(actor=cast.admin, destination=hook)
    run_queued_jobs()

    due = sum(each.amount for each in billing.account(offer).unbilled if each.lot == lot.pk)
    deduction = billing.line(None, 500, "deposit_deduction")
    invoice = billing.entered(None, offer, billing.line(lot, due + 100), deduction)
    approval.query(actor=accounts, invoice=invoice, reason="It is 100 too much.")
    billing.entered(None, offer, billing.line(lot, 100), credits=invoice.pk)
    receiver.status = 503
    announcing.announce_decisions()
    run_queued_jobs()
    destinations.add(**by_admin, name="Buying", kind="slack", url=receiver.url("slack"))
    return {
        "invoice": invoice.pk,
        "to_pay": str(due - 500),
        "webhook": hook.pk,
        "webhook_secret": hook.secret,
        "webhook_body": receiver.received[-1].body.decode(),
    }
