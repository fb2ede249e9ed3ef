"""What a probe trains on, and which probes a page shows."""

from collections.abc import Iterable
from dataclasses import replace

from django.db.models import QuerySet

from core.db.prefetching import prefetch
from inspection import probe as findings
from pilots.models import Delivery, Episode
from pilots.selectors import episodes
from procurement.models import Purchase
from training.models import Probe
from training.selectors import withdrawals

COUNTED = (Delivery.State.OPEN, Delivery.State.ACCEPTED)
RELATED = ("reference", "baseline", "job", "started_by")


def trainable(delivery: Delivery) -> QuerySet[Episode]:
    """The usable episodes that have recordings, and whose consent was not withdrawn."""
    recorded = episodes.usable(delivery).filter(reading__isnull=False)
    return recorded.exclude(withdrawals.covered(delivery.offer))


def obstacle(delivery: Delivery) -> str:
    """Why it cannot be probed now, if it cannot."""
    if delivery.purchase.state == Purchase.State.CANCELLED:
        return "This purchase was cancelled."
    if delivery.state not in COUNTED:
        return f"{delivery.title} is {delivery.get_state_display().lower()}."
    if delivery.is_inspecting:
        return "Wait for the inspection to finish: a probe trains on the usable episodes."
    if not trainable(delivery).exists():
        return "A probe trains on usable recordings, and there are none yet."
    return ""


def latest_of_whole(delivery: Delivery) -> Probe | None:
    """The last finished probe that added all its data to a baseline. Reads through `.all()`."""
    found = [each for each in delivery.probes.all() if each.content and each.baseline_id]
    return found[-1] if found else None


def by_vendor(deliveries: Iterable[Delivery]) -> list[Probe]:
    counted = prefetch([each for each in deliveries if each.state in COUNTED], "probes")
    return prefetch(filter(None, map(latest_of_whole, counted)), *RELATED)


def compared(probes: Iterable[Probe]) -> str:
    """Which deliveries clearly differ, among probes with one reference and baseline."""
    return findings.compared(
        [
            replace(whole, name=f"{each.delivery.offer} · {each.delivery.title}")
            for each in probes
            if each.result and (whole := each.result.whole)
        ]
    )
