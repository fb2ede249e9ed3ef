"""Adding the buyer's own episodes, and asking for a probe."""

from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction

from core.errors import DomainError
from core.models import Job, User
from core.services import jobs
from core.services.files import stored
from pilots.access import HANDLERS
from pilots.models import Delivery
from pilots.services import sources
from pilots.services.evidence import checked_link
from pilots.services.transactions import log, reread
from procurement.models import Purchase
from procurement.services import transactions
from training.models import Probe, ProbeDataset
from training.selectors import probes

TASK = "training.probe"


def add_dataset(
    *, actor: User, purchase: Purchase, name: str, file: File[Any] | None = None, location: str = ""
) -> ProbeDataset:
    """From an archive or one recording, or from a folder on the server."""
    if (file is None) == (not location):
        raise DomainError.at("file", "Give either a file or a folder on the server.")
    if not (name := name.strip()):
        raise DomainError.at("name", "Give these episodes a name.")
    limit = settings.MAX_EVIDENCE_BYTES
    storing = nullcontext() if file is None else stored(file, max_bytes=limit)
    with storing as kept, transaction.atomic():
        transactions.begin(actor, purchase, *HANDLERS, after_decision=True)
        if purchase.probe_datasets.filter(name=name).exists():
            raise DomainError.at("name", f"This purchase already has episodes named “{name}”.")
        folder = str(sources.allowed_folder(location)) if location else ""
        if kept:
            kept.save()
        added = ProbeDataset.objects.create(
            purchase=purchase, name=name, file=kept, folder=folder, added_by=actor
        )
        facts = {"dataset": added.pk, "sha256": kept.sha256 if kept else ""}
        transactions.log(
            actor, purchase, "probe_dataset.added", f"added “{name}” for probes", **facts
        )
        return added


@transaction.atomic
def start(
    *,
    actor: User,
    delivery: Delivery,
    reference: ProbeDataset,
    baseline: ProbeDataset | None = None,
    camera: str = "",
    link: str = "",
) -> Probe:
    """Also after the decision or a lot's acceptance, since a probe decides nothing."""
    purchase = delivery.purchase
    transactions.begin(actor, purchase, *HANDLERS, after_decision=True)
    reread(delivery)
    if obstacle := probes.obstacle(delivery):
        raise DomainError(obstacle)
    if delivery.probes.filter(job__state__in=Job.PENDING).exists():
        raise DomainError("A probe of this data is already running. Wait for its result.")
    for field, dataset in (("reference", reference), ("baseline", baseline)):
        if dataset and dataset.purchase_id != purchase.pk:
            raise DomainError.at(field, "Choose episodes that were added to this purchase.")
    if baseline == reference:
        raise DomainError.at("baseline", "The reference is held out, so it cannot be the baseline.")
    link = checked_link(link)
    job = jobs.enqueue(
        task=TASK,
        label=f"Probing {delivery.title.lower()}",
        args={},
        chain_id=purchase.chain_id,
        queue=Job.Queue.INSPECTION,
    )
    probe = Probe.objects.create(
        delivery=delivery,
        reference=reference,
        baseline=baseline,
        camera=camera,
        link=link,
        job=job,
        started_by=actor,
    )
    log(actor, delivery, "probe.started", f"started a probe of {delivery.in_words}", probe=probe.pk)
    return probe
