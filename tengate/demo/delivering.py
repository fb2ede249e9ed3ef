"""What follows the demo's award: lots, invoices, an appeal, a probe and a training set."""

from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from django.core.files.base import ContentFile
from django.utils import timezone

from billing.models import Invoice
from billing.rules.invoices import NewInvoice, NewInvoiceLine
from billing.services import approval, budgets, entry
from pilots.models import Delivery
from pilots.selectors import orders, rejections
from pilots.services import appeals, lots, plans, reports, review_draws
from procurement.models import Offer
from procurement.rules.cost import cents
from tengate.demo import clock, piloting, working
from tengate.demo.cast import Cast
from tengate.demo.instructions import BLOCK_TASKS, SITES
from tengate.demo.story import SIGNED, Archives
from training.models import Probe, TrainingSet
from training.services import probes, sets

PO_NUMBER = "PO-20417"


def first_lot(cast: Cast, offer: Offer, archive: Path) -> Delivery:
    """A few recordings, to prove the pipeline before the weekly lots begin."""
    clock.days_ago(SIGNED - 1)
    finance = cast["finance"]
    budgets.set_budget(actor=finance, purchase=offer.purchase, amount=Decimal(72_000))
    budgets.set_purchase_order(actor=finance, offer=offer, number=PO_NUMBER)
    clock.days_ago(28)
    lot = _inspected(cast, lots.open_lot(actor=cast.lead, offer=offer), archive)
    return lots.decide(actor=cast.lead, lot=lot, accept=True)


def probe(cast: Cast, pilot: Delivery, archives: Archives) -> Probe:
    clock.days_ago(27)
    reference, baseline = (
        probes.add_dataset(
            actor=cast.lead,
            purchase=pilot.purchase,
            name=name,
            file=ContentFile(archives(key).read_bytes(), f"{key}.zip"),
        )
        for key, name in (("reference", "Our held-out episodes"), ("baseline", "Our own data"))
    )
    started = probes.start(actor=cast.lead, delivery=pilot, reference=reference, baseline=baseline)
    working.run_jobs(pilot.purchase)
    return started


def weekly_lots(cast: Cast, first: Delivery) -> Invoice:
    """Four at full size, from the vendor's QA sheets. Returns the invoice that overbills."""
    offer, finance = first.offer, cast["finance"]
    second = _reported(cast, offer, days=24, rejection=0.06)
    clock.days_ago(22)
    paid = _invoice(cast, "AR-1041", first, second)
    clock.days_ago(21)
    approval.approve(actor=finance, invoice=paid)
    third = _reported(cast, offer, days=17, rejection=0.05)
    clock.days_ago(15)
    approval.approve(actor=finance, invoice=_invoice(cast, "AR-1058", third))
    clock.days_ago(14)
    approval.pay(actor=finance, invoice=paid, reference="Transfer 88213")
    reason = "One rig drifted out of sync. The rest is needed now, and the vendor will recollect."
    poor = _reported(cast, offer, days=10, rejection=0.23, reason=reason)
    _reported(cast, offer, days=3, rejection=0.08)
    return _invoice(cast, "AR-1077", poor, bills_raw_hours=True)


def training_set(cast: Cast, *deliveries: Delivery) -> TrainingSet:
    clock.days_ago(2)
    offer = deliveries[0].offer
    made = sets.request(actor=cast.lead, offer=offer, deliveries=[each.pk for each in deliveries])
    working.run_jobs(offer.purchase)
    return made


def appealed_lot(cast: Cast, offer: Offer, archive: Path) -> Delivery:
    """It waits for the lead, as does one of the vendor's two appeals."""
    clock.days_ago(2)
    lot = lots.open_lot(actor=cast.lead, offer=offer, is_replacement=True)
    _set_review(cast, lot, Decimal(1), "This lot comes as recordings, so we review them.")
    reports.share(actor=cast.lead, delivery=_inspected(cast, lot, archive))
    clock.days_ago(1)
    dismissed, _ = appeals.appeal(
        actor=cast.lead,
        delivery=lot,
        episodes=list(rejections.appealable(lot).values_list("pk", flat=True)),
        reason="The block reaches the tote in both episodes, and the joint data is complete.",
    )
    reason = "The wrist camera is frozen during the grasp, which is what we train on."
    appeals.rule(actor=cast.lead, delivery=lot, appeals=[dismissed.pk], upheld=False, reason=reason)
    return lot


def _inspected(cast: Cast, lot: Delivery, archive: Path) -> Delivery:
    piloting.upload(cast, lot, archive)
    working.run_jobs(lot.purchase)
    review_draws.draw(actor=cast.lead, delivery=lot)
    piloting.review(cast, lot)
    piloting.audit(cast, lot, right=297)
    piloting.attest(cast, lot)
    return lot


def _reported(
    cast: Cast, offer: Offer, *, days: int, rejection: float, reason: str = ""
) -> Delivery:
    clock.days_ago(days)
    lot = lots.open_lot(actor=cast.lead, offer=offer)
    _set_review(cast, lot, Decimal(0), "This lot comes as a QA sheet, with nothing to watch.")
    piloting.report(cast, lot, rejection=rejection, episodes=800, tasks=BLOCK_TASKS, sites=SITES)
    piloting.audit(cast, lot, right=296)
    piloting.attest(cast, lot)
    return lots.decide(actor=cast.lead, lot=lot, accept=True, reason=reason)


def _set_review(cast: Cast, lot: Delivery, share: Decimal, reason: str) -> None:
    if lot.plan.review_share != share:
        plan = lot.plan.model_copy(update={"review_share": share})
        plans.amend(actor=cast.lead, delivery=lot, revision=lot.revision, reason=reason, plan=plan)


def _invoice(cast: Cast, number: str, *billed: Delivery, bills_raw_hours: bool = False) -> Invoice:
    """`bills_raw_hours` charges for capture that the vendor must recollect at its own cost."""
    lines = []
    for lot in billed:
        account = orders.account(lot)
        assert account
        for line in account.lines:
            hours, amount = line.hours, line.amount
            if bills_raw_hours and line.key == "capture":
                hours, amount = account.raw_hours, cents(account.raw_hours * line.rate)
            quantity = hours and round(hours, 4)
            fields = {"kind": line.key, "lot": lot.pk, "amount": amount, "quantity": quantity}
            lines += [NewInvoiceLine.parse(fields)] if amount else []
    today = timezone.localdate()
    invoice = NewInvoice(
        number=number,
        date=today,
        due_date=today + timedelta(days=30),
        po_number=PO_NUMBER,
        lines=tuple(lines),
    )
    return entry.enter(actor=cast["finance"], offer=billed[0].offer, entry=invoice)
