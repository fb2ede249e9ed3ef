"""Samples, pilots and lots, built through the services."""

import io
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

from django.core.files.base import ContentFile

from core.services import sheet_files
from pilots.rules import tables, trials
from pilots.services import batches, evidence, lots, plans, stages
from procurement.models import Contract
from procurement.rules.terms import Terms
from tests.conftest import run_queued_jobs
from tests.inspection import deliveries
from tests.procurement import build as procurement


def offer(cast, name="Arcline Robotics"):
    """An offer that has cleared the gates, in a new purchase that goes straight to a pilot."""
    return procurement.cleared_offer(cast, procurement.locked(cast), name)


def planned(cast, offer, *, kind="pilot", urdf=None, **changes):
    """A locked plan: the proposed one without human review, with `changes` to its fields."""
    proposed = plans.propose(offer, kind)
    plan = type(proposed).parse(proposed.to_json() | {"review_share": 0} | changes)
    return plans.lock(actor=cast.lead, offer=offer, kind=kind, plan=plan, urdf=urdf)


def upload(cast, delivery, archive):
    """Send an archive. Its jobs are left queued."""
    content = Path(archive).read_bytes()
    batch = batches.start_upload(
        actor=cast.lead, delivery=delivery, name=Path(archive).name, size=len(content)
    )
    while batch.received < batch.size:
        piece = io.BytesIO(content[batch.received : batch.received + batches.PIECE_BYTES])
        batches.receive(actor=cast.lead, batch=batch, offset=batch.received, content=piece)
    return batch


def inspected(cast, delivery, **options):
    """Upload and inspect a generated batch; the options are those of `deliveries.delivery`.

    Its one small camera breaches the starter spec: see `waive_all`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = deliveries.delivery(Path(scratch) / "batch", **options)
        upload(cast, delivery, deliveries.zipped(folder))
    return settled(delivery)


def settled(delivery):
    run_queued_jobs()
    delivery.refresh_from_db()
    return delivery


def episodes_sheet(usable=90, rejected=10, *, seconds=1800, first=0):
    """By default 50 hours, of which 90% are usable."""
    rows = [
        f"ep_{first + n},{seconds},{'yes,' if n < usable else 'no,camera desync'},op_{n % 2}"
        for n in range(usable + rejected)
    ]
    return _sheet("episodes.csv", "episode_id,duration_s,usable,reason,operator", rows)


def labels_sheet(hits=146, total=150):
    rows = [f"item_{n},grasp,{'grasp' if n < hits else 'lift'}" for n in range(total)]
    return _sheet("labels.csv", "item_id,vendor_label,audit_label", rows)


def trials_sheet(candidate=40, baseline=30, each=50):
    rows = [
        f"{policy},{'stack tote' if n % 2 else 'open drawer'},{'yes' if n < won else 'no'}"
        for policy, won in (("candidate", candidate), ("baseline", baseline))
        for n in range(each)
    ]
    return _sheet("trials.csv", "policy,task,success", rows)


def reported(cast, delivery, *counts, **options):
    """Add a vendor's QA sheet: the quick way to a yield. The arguments are `episodes_sheet`'s."""
    file = episodes_sheet(*counts, **options)
    episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batches.add_sheet(actor=cast.lead, delivery=delivery, episodes=episodes, file=file)
    return settled(delivery)


def from_rows(cast, delivery, rows):
    """Add a QA sheet whose rows each give an id, seconds, yes or no, a reason and a task."""
    file = _sheet("episodes.csv", "episode_id,duration_s,usable,reason,task", rows)
    episodes = batches.reported_episodes(sheet_files.read(file, tables.EPISODES))
    batches.add_sheet(actor=cast.lead, delivery=delivery, episodes=episodes, file=file)
    return settled(delivery)


def audited(cast, delivery, hits=146, total=150):
    file = labels_sheet(hits, total)
    table = sheet_files.read(file, tables.LABELS)
    evidence.add_label_audit(actor=cast.lead, delivery=delivery, table=table, file=file)
    return delivery


def with_evidence(cast, delivery, labels=150):
    """146 of 150 labels, 40/50 against 30/50, and half a day of loader time: three passes."""
    file = trials_sheet()
    results = trials.from_table(sheet_files.read(file, tables.TRIALS))
    evidence.add_trials(actor=cast.lead, delivery=delivery, trials=results, file=file)
    evidence.log_loader_time(actor=cast.lead, delivery=delivery, hours=Decimal(4))
    return audited(cast, delivery, labels - 4, labels)


def waive_all(cast, delivery, reason="The pilot rig is a stand-in"):
    for breach in delivery.inputs.breaches:
        evidence.waive(actor=cast.lead, delivery=delivery, requirement=breach.key, reason=reason)
    return delivery


def passed(cast, offer):
    """A pilot that passes with a yield of 90%, from sheets."""
    return with_evidence(cast, reported(cast, planned(cast, offer)))


def failed(cast, offer):
    """A pilot that fails on its yield of 70%, from sheets."""
    return with_evidence(cast, reported(cast, planned(cast, offer), 70, 30))


def contract(offer, **terms):
    """The row that a sealed record leaves: 1,000 hours at 40 a raw hour, with t = 15%."""
    agreed = {"usable_hours": 1000, "price": 40, "currency": "USD"}
    agreed |= {"committed_yield": 85, "recollection_threshold": 15, **terms}
    return Contract.objects.create(offer=offer, content=Terms.parse(agreed).to_json())


def lot(cast, offer, usable=90, rejected=10, **options):
    """An open lot under the offer's contract, from a QA sheet of one-hour episodes."""
    opened = lots.open_lot(actor=cast.lead, offer=offer)
    usual = {"seconds": 3600, "first": 1000 * opened.number}
    return vouched(cast, reported(cast, opened, usable, rejected, **usual | options))


def vouched(cast, lot):
    """With a finding in favour of each term that Tengate cannot measure."""
    for term in lot.terms:
        if term.judged_by == "person":
            stages.attest(
                actor=cast.lead, delivery=lot, condition=term.key, holds=True, note="Seen"
            )
    return lot


def pdf_text(content):
    return subprocess.run(
        ["pdftotext", "-", "-"], input=content, capture_output=True, check=True
    ).stdout.decode()


def _sheet(name, heading, rows):
    return ContentFile("\n".join([heading, *rows]).encode(), name=name)
