"""Freeing the disk of uploads that nobody finished, and previews that nobody plays."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from pilots.models import Batch, DatasetCheck
from pilots.services import batches, checks, results
from pilots.services.transactions import log, reread
from procurement.services import transactions

IDLE = timedelta(days=7)


def prune() -> None:
    before = timezone.now() - IDLE
    abandoned = Batch.objects.filter(state=Batch.State.UPLOADING, received_at__lt=before)
    for batch in abandoned.select_related("delivery__offer__purchase"):
        delivery = batch.delivery
        with transaction.atomic():
            transactions.lock(delivery.purchase)
            if not abandoned.filter(pk=batch.pk).exists():
                continue
            reread(delivery)
            batches.remove(batch)
            # What is closed keeps the result with which it closed.
            if delivery.is_open:
                results.recompute(delivery)
            summary = f"discarded {batch.name} of {delivery.in_words}, "
            log(None, delivery, "batch.discarded", f"{summary}unfinished for {IDLE.days} days")
    unfinished = DatasetCheck.objects.filter(state="uploading", received_at__lt=before)
    for check in unfinished.select_related("owner"):
        with transaction.atomic():
            if unfinished.select_for_update().filter(pk=check.pk).values_list("pk"):
                checks.delete(actor=check.owner, check=check)
    for preview in (settings.DATA_DIR / "deliveries").glob("*/previews/*"):
        with suppress(FileNotFoundError):
            if preview.stat().st_mtime < before.timestamp():
                preview.unlink()
