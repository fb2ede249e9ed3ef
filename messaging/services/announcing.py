"""Turning decisions and waiting steps into messages.

Both are read from what every member of the purchase sees, the audit chain and the steps' own
words, so a message can hold nothing sealed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import groupby

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from core.models import Entry
from core.services import audit
from core.services.mail import absolute
from messaging.models import ChainPosition, Destination, KnownStep, Sharing
from messaging.rules.events import DECISIONS, IDS, WAITING, Event, combined
from messaging.selectors import with_levels
from messaging.services import sending
from procurement.models import Purchase


@dataclass(frozen=True)
class WaitingStep:
    purchase: int
    topic: str
    stage: str
    text: str
    url: str
    people: list[str]


def announce_decisions() -> None:
    behind = Q(announced=None) | Q(announced__length__lt=F("chain__length"))
    for purchase in Purchase.objects.filter(behind).defer("questions"):
        with transaction.atomic():
            chain = audit.hold(purchase.chain_id)
            position, _ = ChainPosition.objects.get_or_create(purchase=purchase)
            new = chain.entries.filter(number__gt=position.length, action__in=DECISIONS)
            _announce(purchase, [_decision(purchase, entry) for entry in new])
            position.length = chain.length
            position.save()


def announce_steps(steps: Iterable[WaitingStep]) -> None:
    """`steps` is all that wait now. One that is done within the mail's delay is never sent."""
    waiting = {(step.purchase, step.topic): step for step in steps}
    rows = KnownStep.objects.values_list("purchase", "topic", "pk")
    known = {(purchase, topic): pk for purchase, topic, pk in rows}
    if done := [pk for key, pk in known.items() if key not in waiting]:
        KnownStep.objects.filter(pk__in=done).delete()
    new = [KnownStep(purchase_id=key[0], topic=key[1]) for key in waiting if key not in known]
    KnownStep.objects.bulk_create(new, ignore_conflicts=True)
    old_enough = timezone.now() - timedelta(seconds=settings.MAIL_DELAY_SECONDS)
    due = KnownStep.objects.filter(announced=False, since__lte=old_enough)
    in_order = due.select_related("purchase").order_by("purchase_id", "pk")
    for purchase, its_rows in groupby(in_order, lambda row: row.purchase):
        with transaction.atomic():
            audit.hold(purchase.chain_id)
            events = []
            for row in its_rows:
                step = waiting.get((purchase.pk, row.topic))
                if step and due.filter(pk=row.pk).update(announced=True):
                    events.append(_waiting(row, step))
            _announce(purchase, events)


def _announce(purchase: Purchase, events: Sequence[Event]) -> None:
    """Under the purchase's lock, so that a lead's change of mind cannot cross it."""
    if not events:
        return
    levels = (Sharing.Level.LINK, Sharing.Level.DETAILS)
    for destination in with_levels(purchase.pk).filter(is_active=True, level__in=levels):
        told = [
            event if destination.level == Sharing.Level.DETAILS else replace(event, details={})
            for event in events
            if event.type in destination.events and event.at >= destination.created_at
        ]
        for event in combined(told) if destination.kind == Destination.Kind.SLACK else told:
            sending.queue(destination, event)


def _waiting(row: KnownStep, step: WaitingStep) -> Event:
    details = {
        "title": row.purchase.title,
        "text": f"Waiting for {', '.join(step.people)}: {step.text}",
        "url": absolute(step.url),
        "stage": step.stage,
        "people": step.people,
    }
    url = absolute(row.purchase.get_absolute_url())
    return Event(WAITING, row.since, url, row.purchase_id, details)


def _decision(purchase: Purchase, entry: Entry) -> Event:
    (kind, outcome), data = DECISIONS[entry.action], entry.content["data"]
    ids = {name: data[name] for name in IDS if name in data}
    details = ids | {
        "title": purchase.title,
        "text": f"{entry.actor_name} {entry.summary}",
        "url": absolute(_page(purchase, ids)),
        "outcome": data["result"] if entry.action == "gate.judged" else outcome,
    }
    return Event(kind, entry.at, absolute(purchase.get_absolute_url()), purchase.pk, details)


def _page(purchase: Purchase, ids: dict[str, int]) -> str:
    for name in ("invoice", "delivery"):
        if name in ids:
            return reverse(name, args=[ids[name]])
    if "gate" in ids:
        return reverse("gate", args=[ids["offer"], ids["gate"]])
    if "offer" in ids:
        return reverse("gate_review", args=[ids["offer"]])
    return reverse("decision", args=[purchase.pk])
