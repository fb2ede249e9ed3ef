"""Setting up where messages go, and what each purchase tells each destination."""

import base64
import secrets
from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from core.revisions import require_revision
from core.services import audit, mail
from messaging.access.webhooks import require_admin
from messaging.models import Destination, Message, Sharing
from messaging.rules import addresses
from messaging.rules.events import TEST, TYPES, Event
from messaging.selectors import with_levels
from messaging.services import sending
from procurement import access
from procurement.models import Membership, Purchase, Role
from procurement.services import transactions

#: How long a replaced secret still signs, so that the receiver can change over.
OVERLAP = timedelta(hours=24)
UNSENT = (Message.State.PENDING, Message.State.FAILED)


@transaction.atomic
def add(
    *, actor: User, name: str, kind: str, url: str, events: Collection[str] = tuple(TYPES)
) -> Destination:
    _begin(actor)
    host = addresses.host_of(url, settings.WEBHOOK_PRIVATE_HOSTS)
    if same := Destination.objects.filter(url=url).first():
        raise DomainError.at("url", f"“{same}” already has this address.")
    destination = Destination.objects.create(
        name=_name(name),
        kind=kind,
        url=url,
        host=host,
        secret=_new_secret() if kind == Destination.Kind.WEBHOOK else "",
        events=_types(events),
    )
    _log(actor, destination, "added", "added")
    _tell_leads(actor, destination)
    return destination


@transaction.atomic
def change(
    *,
    actor: User,
    destination: Destination,
    name: str,
    events: Collection[str],
    is_active: bool,
    revision: int | None = None,
) -> Destination:
    _begin(actor, destination)
    wanted = (_name(name), _types(events), is_active)
    if wanted != (destination.name, destination.events, destination.is_active):
        require_revision(revision, destination.revision, f"“{destination}”")
        destination.name, destination.events, destination.is_active = wanted
        destination.save(update_fields=["name", "events", "is_active"])
        _log(actor, destination, "changed", "changed")
    return destination


@transaction.atomic
def replace_secret(*, actor: User, destination: Destination) -> Destination:
    _begin(actor, destination)
    if destination.kind != Destination.Kind.WEBHOOK:
        raise DomainError("Slack messages are not signed, so there is no secret.")
    destination.old_secret, destination.secret = destination.secret, _new_secret()
    destination.old_secret_until = timezone.now() + OVERLAP
    destination.save(update_fields=["secret", "old_secret", "old_secret_until"])
    _log(actor, destination, "secret_replaced", "replaced the secret of")
    return destination


@transaction.atomic
def remove(*, actor: User, destination: Destination) -> None:
    _begin(actor, destination)
    _log(actor, destination, "removed", "removed")
    destination.delete()


@transaction.atomic
def send_test(*, actor: User, destination: Destination) -> Message:
    _begin(actor, destination)
    return sending.queue(destination, Event(TEST, timezone.now(), mail.absolute("/")))


@transaction.atomic
def send_again(*, actor: User, message: Message) -> Message:
    _begin(actor, message.destination)
    if not (message.destination.is_active or message.type == TEST):
        raise DomainError(f"“{message.destination}” is paused. Switch it on first.")
    if not Message.objects.filter(pk=message.pk, state__in=UNSENT).update(state="pending"):
        raise DomainError("Only a message that waits or has failed can be sent again.")
    message.refresh_from_db()
    sending.start(message)
    return message


@transaction.atomic
def share(*, actor: User, purchase: Purchase, destination: Destination, level: str) -> None:
    """A lead's choice, also in a cancelled purchase, whose invoices go on."""
    transactions.lock(purchase)
    access.require_now(actor, purchase, Role.LEAD)
    if with_levels(purchase.pk).filter(pk=destination.pk, level=level).exists():
        return
    Sharing.objects.update_or_create(
        purchase=purchase, destination=destination, defaults={"level": level}
    )
    unsent = destination.messages.filter(purchase=purchase, state__in=UNSENT)
    if level != Sharing.Level.DETAILS:
        too_much = unsent if level == Sharing.Level.NOTHING else unsent.filter(has_details=True)
        too_much.update(state=Message.State.CANCELLED)
    summary = f"chose to send {Sharing.Level(level).label.lower()} to “{destination}”"
    data = {"destination": destination.pk, "host": destination.host, "level": level}
    transactions.log(actor, purchase, "messages.shared", summary, **data)


def _begin(actor: User, destination: Destination | None = None) -> None:
    audit.lock_installation()
    require_admin(actor)
    if destination:
        try:
            destination.refresh_from_db()
        except Destination.DoesNotExist as error:
            raise DomainError(f"“{destination}” has been removed.") from error


def _name(name: str) -> str:
    if not name.strip():
        raise DomainError.at("name", "Give it a name.")
    return " ".join(name.split())


def _types(events: Collection[str]) -> list[str]:
    if chosen := [each for each in TYPES if each in events]:
        return chosen
    raise DomainError.at("events", "Choose at least one.")


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def _log(actor: User, destination: Destination, action: str, verb: str) -> None:
    audit.append(
        actor=actor,
        chain_id=audit.lock_installation().pk,
        action=f"destination.{action}",
        summary=f"{verb} the address “{destination}” at {destination.host}",
        data={"destination": destination.pk, "active": destination.is_active},
    )


def _tell_leads(actor: User, destination: Destination) -> None:
    leading = Membership.objects.filter(role=Role.LEAD, person__is_active=True)
    led: dict[User, list[tuple[Purchase, str]]] = {}
    for each in leading.exclude(purchase__state="cancelled").select_related("purchase"):
        url = mail.absolute(reverse("purchase_messages", args=[each.purchase_id]))
        led.setdefault(each.person, []).append((each.purchase, url))
    for person, purchases in led.items():
        if person.has_joined and person.wants_mail:
            context = {"actor": actor, "destination": destination, "purchases": purchases}
            mail.send_later(to=person.email, template="destination_added", context=context)
